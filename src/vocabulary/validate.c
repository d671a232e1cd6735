#include "vocabulary/validate.h"

#include "base/compiler.h"

#include <sd3/profile.h>

#include <string.h>

static const struct refusal accepted = {SD3_OK, NULL};
static const struct refusal past_the_end = {SD3_E_RANGE, "the range goes past address 2^64"};

static struct refusal either(struct refusal first, struct refusal second)
{
    return first.status ? first : second;
}

static struct refusal unless(bool acceptable, sd3_status status, const char *cause)
{
    return acceptable ? accepted : (struct refusal){status, cause};
}

static struct refusal check_site(uint32_t site)
{
    return unless(site < SD3_MAX_SITES, SD3_E_LIMIT, "too many sites: ids must be below 4000000");
}

static struct refusal check_loop(uint32_t loop)
{
    return unless(loop < SD3_MAX_LOOPS, SD3_E_LIMIT, "too many loops: ids must be below 500000");
}

static struct refusal check_begin(uint32_t loop, size_t depth)
{
    return either(check_loop(loop), unless(depth < SD3_MAX_DEPTH, SD3_E_LIMIT,
                                           "loops are nested more than 1000000 deep"));
}

static struct refusal check_range(uint64_t address, uint64_t size)
{
    return size == 0 || size - 1 <= ~address ? accepted : past_the_end;
}

static struct refusal check_access(uint32_t site, uint64_t address, uint64_t size)
{
    return either(
        either(check_site(site), check_range(address, size)),
        unless(size <= SD3_MAX_ACCESS_SIZE, SD3_E_LIMIT, "one access is larger than 2^48 bytes"));
}

static struct refusal check_hazard(const sd3_event *event, size_t depth)
{
    if (event->size >= SD3_HAZARD_LATE_FREE)
        return (struct refusal){SD3_E_ARGUMENT, "not a kind of hazard that a tracer can report"};
    return either(check_site(event->id),
                  unless(depth > 0 || event->size != SD3_HAZARD_EARLY_EXIT, SD3_E_UNBALANCED,
                         "an early exit outside every loop"));
}

struct refusal sd3i_validate_event(const sd3_event *event, size_t depth)
{
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        return check_access(event->id, event->address, event->size);
    case SD3_ITER:
        return unless(depth > 0, SD3_E_UNBALANCED, "'iter' outside every loop");
    case SD3_BEGIN:
        return check_begin(event->id, depth);
    case SD3_END_LOOP:
        return unless(depth > 0, SD3_E_UNBALANCED, "'end' without a matching 'begin'");
    case SD3_ALLOC:
        return either(check_site(event->id), check_range(event->address, event->size));
    case SD3_FREE:
        return check_range(event->address, event->size);
    case SD3_HAZARD:
        return check_hazard(event, depth);
    case SD3_THREAD:
        return unless(event->id < SD3_MAX_THREADS, SD3_E_LIMIT,
                      "too many threads: ids must be below 1000000");
    case SD3_UNWATCHED:
        return check_loop(event->id);
    case SD3_INDEX:
        return unless(depth > 0, SD3_E_UNBALANCED, "'index' outside every loop");
    case SD3_CALL:
        return check_site(event->id);
    case SD3_RETURN:
        return either(check_site(event->id),
                      unless(event->size <= 1, SD3_E_ARGUMENT, "a return's size must be 0 or 1"));
    case SD3_GAP:
    case SD3_ACCESS_GAP:
    case SD3_THREAD_END:
    case SD3_WORK:
    case SD3_CUT_SHORT:
        return accepted;
    default:
        return (struct refusal){SD3_E_ARGUMENT, "unknown kind of event"};
    }
}

static struct refusal check_stream(const sd3_stream *stream, uint64_t iterations)
{
    if (stream->kind > SD3_WRITE)
        return (struct refusal){SD3_E_ARGUMENT, "a stream must be a read or a write"};
    if (iterations == 0 || stream->size == 0)
        return check_site(stream->site);

    uint64_t final_address;
    if (__builtin_add_overflow((__int128_t)stream->step * (iterations - 1), stream->address,
                               &final_address))
        return (struct refusal){SD3_E_RANGE, "a stream steps out of the address space"};
    return check_access(stream->site, max_u64(stream->address, final_address), stream->size);
}

static struct refusal check_strided_loop(const sd3_strided_loop *loop, size_t depth)
{
    if (loop->stream_count > SD3_MAX_STREAMS)
        return (struct refusal){SD3_E_LIMIT, "a strided loop has more than 4096 streams"};
    if (loop->iterations > SD3_MAX_ITERATIONS)
        return (struct refusal){SD3_E_LIMIT, "a strided loop has more than 2^40 iterations"};
    if (loop->stream_count && !loop->streams)
        return (struct refusal){SD3_E_ARGUMENT, "a strided loop's streams are NULL"};

    struct refusal refusal = loop->loop == SD3_NO_LOOP ? accepted : check_begin(loop->loop, depth);
    for (uint32_t i = 0; i < loop->stream_count && !refusal.status; i++)
        refusal = check_stream(&loop->streams[i], loop->iterations);
    return refusal;
}

/* The loops that are open at some event of a nest. Level 0 is no loop. */
struct nest_check {
    size_t depth;
    struct {
        bool repeats;   /* Its SD3_ITER has passed. */
        uint64_t trips; /* 1 until then. */
        uint64_t times; /* That an event directly inside it happens. */
    } levels[SD3_MAX_NEST_DEPTH + 1];
};

static ALWAYS_INLINE bool has_stray_step(const struct nest_check *check,
                                         const sd3_nest_event *event)
{
    int64_t stray = 0;
    for (size_t level = check->depth; level < SD3_MAX_NEST_DEPTH; level++)
        stray |= event->steps[level];
    for (size_t level = 0; level < check->depth; level++)
        stray |= check->levels[level + 1].repeats ? 0 : event->steps[level];
    return stray != 0;
}

static struct refusal check_nest_access(const struct nest_check *check, const sd3_nest_event *event)
{
    if (has_stray_step(check, event))
        return (struct refusal){SD3_E_ARGUMENT, "an access steps with no loop that repeats it"};
    __int128_t low = event->address, high = event->address;
    for (size_t level = 0; level < check->depth; level++) {
        *(event->steps[level] < 0 ? &low : &high) +=
            (__int128_t)event->steps[level] * ((__int128_t)check->levels[level + 1].trips - 1);
    }
    if (check->levels[check->depth].times == 0 || event->size == 0)
        return check_site(event->id);
    if (low < 0 || high > UINT64_MAX)
        return (struct refusal){SD3_E_RANGE, "a stream steps out of the address space"};
    return check_access(event->id, (uint64_t)high, event->size);
}

static struct refusal check_nest_trips(struct nest_check *check, uint64_t trips)
{
    if (check->levels[check->depth].repeats)
        return (struct refusal){SD3_E_UNBALANCED, "a loop of a nest has a second 'iter'"};
    check->levels[check->depth].repeats = true;
    check->levels[check->depth].trips = trips;
    if (trips > SD3_MAX_ITERATIONS ||
        (__uint128_t)check->levels[check->depth].times * trips > SD3_MAX_NEST_TRIPS)
        return (struct refusal){SD3_E_LIMIT,
                                "a nest's loop has more than 2^40 trips, or 2^50 in all"};
    check->levels[check->depth].times *= trips;
    return accepted;
}

static struct refusal check_nest_event(struct nest_check *check, const sd3_nest_event *event,
                                       size_t depth)
{
    switch (event->kind) {
    case SD3_BEGIN:
        if (check->depth == SD3_MAX_NEST_DEPTH)
            return (struct refusal){SD3_E_LIMIT, "a nest is more than 8 loops deep"};
        check->levels[check->depth + 1] = check->levels[check->depth];
        check->depth++;
        check->levels[check->depth].repeats = false;
        return check_begin(event->id, depth + check->depth - 1);
    case SD3_ITER:
        return check_nest_trips(check, event->size);
    case SD3_END_LOOP:
        return unless(check->levels[check->depth--].repeats, SD3_E_UNBALANCED,
                      "a loop of a nest has no 'iter'");
    case SD3_READ:
    case SD3_WRITE:
        return check_nest_access(check, event);
    case SD3_INDEX:
        return unless(!has_stray_step(check, event), SD3_E_ARGUMENT,
                      "an index steps with no loop that repeats it");
    case SD3_CALL:
    case SD3_RETURN:
        return sd3i_validate_event(&(sd3_event){event->kind, event->id, 0, event->size}, depth);
    default:
        return (struct refusal){SD3_E_ARGUMENT,
                                "a nest holds only loops, reads, writes, indices and calls"};
    }
}

static struct refusal check_nest(const sd3_nest *nest, size_t depth)
{
    static const struct refusal not_one_loop = {SD3_E_UNBALANCED,
                                                "a nest must be exactly one loop"};
    if (nest->count > SD3_MAX_NEST_EVENTS)
        return (struct refusal){SD3_E_LIMIT, "a nest has more than 8192 events"};
    if (!nest->events)
        return (struct refusal){SD3_E_ARGUMENT, "a nest's events are NULL"};
    if (nest->count == 0 || nest->events[0].kind != SD3_BEGIN)
        return not_one_loop;

    struct nest_check check = {.levels[0].times = 1};
    for (size_t i = 0; i < nest->count; i++) {
        struct refusal refusal = check_nest_event(&check, &nest->events[i], depth);
        if (refusal.status)
            return refusal;
        if (check.depth == 0)
            return i + 1 == nest->count ? accepted : not_one_loop;
    }
    return not_one_loop;
}

static struct refusal check_pattern_event(const sd3_pattern_event *event, uint32_t operand_count)
{
    if (event->address_operand > operand_count || event->size_operand > operand_count)
        return (struct refusal){SD3_E_ARGUMENT, "an event uses an operand that its pattern lacks"};
    bool size_is_kind = event->kind == SD3_HAZARD || event->kind == SD3_RETURN;
    if (event->kind == SD3_THREAD || event->kind == SD3_THREAD_END ||
        (size_is_kind && event->size_operand))
        return (struct refusal){
            SD3_E_ARGUMENT,
            "a pattern cannot change threads, or vary the kind of a hazard or a return"};
    sd3_event bare = {event->kind, event->id, 0, size_is_kind ? event->size : 0};
    return either(sd3i_validate_event(&bare, 1), check_site(event->id));
}

static struct refusal check_pattern(uint32_t id, const sd3_pattern *pattern)
{
    if (id >= SD3_MAX_PATTERNS)
        return (struct refusal){SD3_E_LIMIT, "too many patterns: ids must be below 64000000"};
    if (pattern->event_count > SD3_MAX_PATTERN_EVENTS || pattern->operand_count > SD3_MAX_OPERANDS)
        return (struct refusal){SD3_E_LIMIT, "a pattern has more than 128 events or 256 operands"};
    if (!pattern->events || !pattern->event_count || pattern->site_operand > pattern->operand_count)
        return (struct refusal){SD3_E_ARGUMENT, "a pattern lacks events, or its site operand"};

    struct refusal refusal = accepted;
    for (uint32_t i = 0; i < pattern->event_count && !refusal.status; i++)
        refusal = check_pattern_event(&pattern->events[i], pattern->operand_count);
    return refusal;
}

static struct refusal check_texts(const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (texts[i] && strnlen(texts[i], SD3_MAX_TEXT + 1) > SD3_MAX_TEXT)
            return (struct refusal){SD3_E_LIMIT, "a name is longer than 65535 bytes"};
    return accepted;
}

static struct refusal check_site_info(const sd3_site_info *info)
{
    const char *const texts[] = {info->name, info->file, info->function, info->variable};
    if (!sd3_operator_name(info->update) || info->flags >= 2 * SD3_SITE_MACHINE_CODE)
        return (struct refusal){SD3_E_ARGUMENT, "a site has an unknown operator or flag"};
    if (info->object > SD3_MAX_SITES || info->loop > SD3_MAX_LOOPS)
        return (struct refusal){SD3_E_LIMIT, "a site refers to an id past the limit"};
    return check_texts(texts, COUNT_OF(texts));
}

static struct refusal check_loop_info(const sd3_loop_info *info)
{
    const char *const texts[] = {info->name, info->file, info->function};
    if (info->parent > SD3_MAX_LOOPS)
        return (struct refusal){SD3_E_LIMIT, "a loop's parent has an id past the limit"};
    if (info->flags > SD3_LOOP_ALL_FLAGS)
        return (struct refusal){SD3_E_ARGUMENT, "a loop has an unknown flag"};
    return either(check_texts(texts, COUNT_OF(texts)),
                  unless(sd3_form_name(info->form), SD3_E_ARGUMENT, "unknown form of loop"));
}

static struct refusal check_variable_info(const sd3_variable_info *info)
{
    if (!info->name || !*info->name)
        return (struct refusal){SD3_E_ARGUMENT, "a variable needs a name"};
    if (!sd3_role_name(info->role) || !sd3_operator_name(info->op) ||
        info->flags > SD3_VARIABLE_ALL_FLAGS)
        return (struct refusal){SD3_E_ARGUMENT, "a variable has an unknown role, operator or flag"};
    if (info->role == SD3_ROLE_REDUCTION && info->op == SD3_OP_NONE)
        return (struct refusal){SD3_E_ARGUMENT, "a reduction needs an operator"};
    if (info->object > SD3_MAX_SITES)
        return (struct refusal){SD3_E_LIMIT, "a variable's object has an id past the limit"};
    const char *const texts[] = {info->name, info->step};
    return check_texts(texts, COUNT_OF(texts));
}

static struct refusal check_openmp_info(const sd3_openmp_info *info)
{
    bool has_operator = info->kind == SD3_OPENMP_REDUCTION || info->kind == SD3_OPENMP_SECTION;
    if (!sd3_openmp_kind_name(info->kind) || info->flags > SD3_OPENMP_ALL_FLAGS ||
        (has_operator && info->value > SD3_OP_OR))
        return (struct refusal){SD3_E_ARGUMENT,
                                "an OpenMP fact has an unknown kind, operator or flag"};
    if (info->kind != SD3_OPENMP_LOOP && info->kind < SD3_OPENMP_CRITICAL &&
        (!info->name || !*info->name))
        return (struct refusal){SD3_E_ARGUMENT, "this kind of OpenMP fact needs a name"};
    const char *const texts[] = {info->name, info->file, info->detail};
    return check_texts(texts, COUNT_OF(texts));
}

static struct refusal check_source_info(const sd3_source_info *info)
{
    const size_t digits = sizeof SD3_UNMATCHED_MD5 - 1;
    if (!info->file || !*info->file)
        return (struct refusal){SD3_E_ARGUMENT, "a source needs a file"};
    if (info->md5 && (strspn(info->md5, "0123456789abcdef") != digits || info->md5[digits]))
        return (struct refusal){SD3_E_ARGUMENT, "an MD5 digest needs 32 lower-case hex digits"};
    const char *const texts[] = {info->file, info->directory};
    return check_texts(texts, COUNT_OF(texts));
}

static struct refusal check_code_info(const sd3_code_info *info)
{
    if (info->site > SD3_MAX_SITES || info->loop > SD3_MAX_LOOPS)
        return (struct refusal){SD3_E_LIMIT, "code refers to an id past the limit"};
    if (info->routine >= SD3_MAX_SITES || info->callee >= SD3_MAX_SITES)
        return (struct refusal){SD3_E_LIMIT, "too many routines: numbers must be below 4000000"};
    return unless(info->ran <= (info->site != 0), SD3_E_ARGUMENT,
                  "'ran' is 0, or 1 for code that has a site");
}

struct refusal sd3i_validate_message(const sd3_message *message, size_t depth)
{
    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        return unless(message->as.events.items || message->as.events.count == 0, SD3_E_ARGUMENT,
                      "the events are NULL");
    case SD3_MESSAGE_STRIDED_LOOP:
        return check_strided_loop(&message->as.strided_loop, depth);
    case SD3_MESSAGE_NEST:
        return check_nest(&message->as.nest, depth);
    case SD3_MESSAGE_PATTERN:
        return check_pattern(message->id, &message->as.pattern);
    case SD3_MESSAGE_PACKED:
        return unless(message->as.packed.words || message->as.packed.count == 0, SD3_E_ARGUMENT,
                      "the packed records are NULL");
    case SD3_MESSAGE_REPEAT:
        return either(unless(message->as.repeat.times <= SD3_MAX_ITERATIONS, SD3_E_LIMIT,
                             "a repeat has more than 2^40 times"),
                      unless(message->as.repeat.play, SD3_E_ARGUMENT, "a repeat's block is NULL"));
    case SD3_MESSAGE_SITE:
        return either(check_site(message->id), check_site_info(&message->as.site));
    case SD3_MESSAGE_LOOP:
        return either(check_loop(message->id), check_loop_info(&message->as.loop));
    case SD3_MESSAGE_VARIABLE:
        return either(check_loop(message->id), check_variable_info(&message->as.variable));
    case SD3_MESSAGE_SOURCE:
        return check_source_info(&message->as.source);
    case SD3_MESSAGE_CODE:
        return check_code_info(&message->as.code);
    case SD3_MESSAGE_OPENMP:
        return either(unless(message->id < SD3_MAX_SITES, SD3_E_LIMIT,
                             "too many pragmas: ids must be below 4000000"),
                      check_openmp_info(&message->as.openmp));
    }
    return (struct refusal){SD3_E_ARGUMENT, "unknown kind of message"};
}
