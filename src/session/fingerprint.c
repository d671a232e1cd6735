#include "session/fingerprint.h"

#include "resources/account.h"

/* Patternless. The base is a primitive root, so that its powers repeat as late as any can. */
#define BASE UINT64_C(0x11342543de82ef9a)
#define WEIGHT_OF_ID UINT64_C(0xbf58476d1ce4e5b9)
#define WEIGHT_OF_SIZE UINT64_C(0x94d049bb133111eb)

enum {
    KIND_BITS = 5
};

/* The hash of a part of a nest is `hash + slopes[level] * trip`,
   summed over the loops around it. */
struct nest_form {
    uint64_t hash;
    uint64_t length;
    uint64_t power; /* BASE to the length. */
    uint64_t slopes[SD3_MAX_NEST_DEPTH];
};

/* The factors are residues, or sums of two. */
static ALWAYS_INLINE uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t addend)
{
    return residue((__uint128_t)a * b + addend);
}

static uint64_t multiply(uint64_t a, uint64_t b)
{
    return multiply_add(a, b, 0);
}

static uint64_t negated(uint64_t number)
{
    return FINGERPRINT_PRIME - number % FINGERPRINT_PRIME;
}

void sd3i_fingerprint_destroy(struct fingerprint *fingerprint)
{
    sd3i_free(fingerprint->others.items);
    sd3i_free(fingerprint->forms.items);
    sd3i_free(fingerprint->terms.items);
}

/* By kind: masks for the fields that it uses. Kinds that are not here are left out. */
static const struct kind_rule {
    uint64_t id;
    uint64_t range;
    uint64_t always; /* Otherwise it counts only if its range is not empty. */
} rules[1 << KIND_BITS] = {
    [SD3_READ] = {UINT64_MAX, UINT64_MAX},
    [SD3_WRITE] = {UINT64_MAX, UINT64_MAX},
    [SD3_ALLOC] = {UINT64_MAX, UINT64_MAX},
    [SD3_FREE] = {.range = UINT64_MAX},
    [SD3_BEGIN] = {UINT64_MAX, .always = true},
    [SD3_ITER] = {.always = true},
    [SD3_END_LOOP] = {.always = true},
    [SD3_THREAD_END] = {.always = true},
    [SD3_GAP] = {.always = true},
    [SD3_ACCESS_GAP] = {.always = true},
};

/* A thread that is passed over may send any kind. */
static ALWAYS_INLINE const struct kind_rule *rule_of(uint32_t kind)
{
    return &rules[kind % COUNT_OF(rules)];
}

/* False if the event is left out. */
static ALWAYS_INLINE bool find_coefficient(sd3_event event, uint64_t *coefficient)
{
    const struct kind_rule *rule = rule_of(event.kind);
    uint64_t shape = ((event.id & rule->id) << KIND_BITS | event.kind) * WEIGHT_OF_ID +
                     (event.size * WEIGHT_OF_SIZE & rule->range);
    *coefficient = residue((__uint128_t)shape + (event.address & rule->range));
    return (event.size & rule->range) | rule->always;
}

static ALWAYS_INLINE void add_event(struct digest *digest, sd3_event event)
{
    uint64_t coefficient;
    if (find_coefficient(event, &coefficient))
        *digest =
            (struct digest){multiply_add(digest->hash, BASE, coefficient), digest->length + 1};
}

static bool switch_thread(struct fingerprint *fingerprint, uint32_t thread)
{
    if (!ARRAY_RESERVE(fingerprint->others, max_u64(thread, fingerprint->thread) + 1))
        return false;
    fingerprint->others.items[fingerprint->thread] = fingerprint->current;
    fingerprint->current = fingerprint->others.items[thread];
    fingerprint->others.items[thread] = (struct digest){0};
    fingerprint->thread = thread;
    return true;
}

bool sd3i_fingerprint_events(struct fingerprint *fingerprint, const sd3_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct digest digest = fingerprint->current;
        for (; i < count && events[i].kind != SD3_THREAD; i++)
            add_event(&digest, events[i]);
        if (!fingerprint->only_thread || fingerprint->only_thread == SD3_REF(fingerprint->thread))
            fingerprint->current = digest;
        if (i < count && !switch_thread(fingerprint, events[i].id))
            return false;
    }
    return true;
}

bool sd3i_fingerprint_declare(struct fingerprint *fingerprint, const struct patterns *patterns,
                              uint32_t id)
{
    const struct pattern *pattern = &patterns->by_id.items[id];
    if (!ARRAY_RESERVE(fingerprint->forms, (size_t)id + 1) ||
        !ARRAY_RESERVE(fingerprint->terms, fingerprint->terms.count + pattern->event_count + 1))
        return false;
    struct record_form form = {.power = 1,
                               .first_term = (uint32_t)fingerprint->terms.count,
                               .is_linear = !pattern->site_operand};
    for (size_t i = pattern->event_count; i-- > 0;) {
        const sd3_pattern_event *e = &patterns->events.items[pattern->first_event + i];
        uint64_t coefficient;
        bool has_term = rule_of(e->kind)->range && e->address_operand;
        form.is_linear &= !rule_of(e->kind)->range || !e->size_operand;
        if (!find_coefficient((sd3_event){e->kind, e->id, has_term ? 0 : e->address, e->size},
                              &coefficient))
            continue;
        if (has_term)
            fingerprint->terms.items[fingerprint->terms.count++] = (struct address_term){
                e->address, form.power % FINGERPRINT_PRIME, e->address_operand};
        form.term_count += has_term;
        form.constant = multiply_add(coefficient, form.power, form.constant);
        form.power = multiply(form.power, BASE);
        form.length++;
    }
    fingerprint->forms.items[id] = form;
    return true;
}

void sd3i_fingerprint_packed(struct fingerprint *fingerprint, const struct patterns *patterns,
                             const uint64_t *record, const uint64_t *end)
{
    for (size_t words; record < end; record += words) {
        words = patterns->by_id.items[record[0]].words;
        if (LIKELY(fingerprint_try_record(fingerprint, record)))
            continue;
        sd3_event events[SD3_MAX_PATTERN_EVENTS];
        for (size_t i = 0, count = sd3i_patterns_expand(patterns, record, events); i < count; i++)
            add_event(&fingerprint->current, events[i]);
    }
}

/* For n trips of a body whose power is p: p^n, and the sums of p^(n-1-k) and of k times that. */
struct series {
    uint64_t power;
    uint64_t plain;
    uint64_t weighted;
};

static struct series sum_series(uint64_t power, uint64_t trips)
{
    struct series sum = {.power = 1};
    uint64_t done = 0;
    for (int bit = 63 - __builtin_clzll(trips | 1); bit >= 0; bit--) {
        sum = (struct series){
            multiply(sum.power, sum.power), multiply(sum.plain, sum.power + 1),
            multiply_add(sum.weighted, sum.power + 1, multiply(residue(done), sum.plain))};
        done *= 2;
        if (trips >> bit & 1)
            sum = (struct series){multiply(sum.power, power), multiply_add(sum.plain, power, 1),
                                  multiply_add(sum.weighted, power, done++)};
    }
    return sum;
}

static void append(struct nest_form *form, const struct nest_form *next, unsigned levels)
{
    form->hash = multiply_add(form->hash, next->power, next->hash);
    form->length += next->length;
    form->power = multiply(form->power, next->power);
    for (unsigned level = 0; level < levels; level++)
        form->slopes[level] = multiply_add(form->slopes[level], next->power, next->slopes[level]);
}

/* `steps` has `levels` items if the event is an access. */
static void append_event(struct nest_form *form, sd3_event event, const int64_t *steps,
                         unsigned levels)
{
    struct nest_form next = {.length = 1, .power = BASE};
    for (unsigned level = 0; level < levels && event.kind <= SD3_WRITE; level++)
        next.slopes[level] =
            steps[level] < 0 ? negated(-(uint64_t)steps[level]) : residue((uint64_t)steps[level]);
    if (find_coefficient(event, &next.hash))
        append(form, &next, levels);
}

/* Turns the form of one trip of the loop at `level` into that of all. */
static void run_trips(struct nest_form *form, unsigned level, uint64_t trips)
{
    struct series series = sum_series(form->power, trips);
    form->hash =
        multiply_add(form->hash, series.plain, multiply(form->slopes[level], series.weighted));
    form->length *= trips;
    form->power = series.power;
    for (unsigned outer = 0; outer < level; outer++)
        form->slopes[outer] = multiply(form->slopes[outer], series.plain);
}

static void add_form(struct digest *digest, const struct nest_form *form)
{
    *digest = (struct digest){multiply_add(digest->hash, form->power, form->hash),
                              digest->length + form->length};
}

void sd3i_fingerprint_nest(struct fingerprint *fingerprint, const sd3_nest *nest)
{
    /* The whole nest, and one trip of each loop whose SD3_ITER has come. */
    struct nest_form open[SD3_MAX_NEST_DEPTH + 1];
    uint64_t trips[SD3_MAX_NEST_DEPTH] = {0};
    struct nest_form *form = open;
    *form = (struct nest_form){.power = 1};
    unsigned depth = 0;
    for (const sd3_nest_event *e = nest->events; e < nest->events + nest->count; e++) {
        if (e->kind == SD3_BEGIN) {
            depth++;
        } else if (e->kind == SD3_ITER) {
            trips[form - open] = e->size;
            *++form = (struct nest_form){.power = 1};
        } else if (e->kind == SD3_END_LOOP) {
            form--;
            run_trips(form + 1, --depth, trips[form - open]);
            append(form, form + 1, depth);
        }
        append_event(form, (sd3_event){e->kind, e->id, e->address, e->size}, e->steps, depth);
    }
    add_form(&fingerprint->current, open);
}

void sd3i_fingerprint_bare_loop(struct fingerprint *fingerprint, const sd3_strided_loop *loop)
{
    struct nest_form form = {.power = 1};
    for (const sd3_stream *s = loop->streams; s < loop->streams + loop->stream_count; s++)
        append_event(&form, (sd3_event){s->kind, s->site, s->address, s->size}, &s->step, 1);
    run_trips(&form, 0, loop->iterations);
    add_form(&fingerprint->current, &form);
}

void sd3i_fingerprint_repeat(struct fingerprint *fingerprint, struct digest before, uint64_t times)
{
    struct nest_form block = {.length = fingerprint->current.length - before.length};
    block.power = sum_series(BASE, block.length).power;
    block.hash = multiply_add(negated(before.hash), block.power, fingerprint->current.hash);
    run_trips(&block, 0, times);
    add_form(&fingerprint->current, &block);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * WEIGHT_OF_ID;
    return (hash ^ hash >> 31) * WEIGHT_OF_SIZE;
}

static uint64_t of_thread(size_t thread, struct digest digest)
{
    return digest.length ? mix(mix(mix(0, thread), digest.length), digest.hash % FINGERPRINT_PRIME)
                         : 0;
}

/* Sums do not depend on which thread is the current one, nor on the room in an array. */
uint64_t sd3i_fingerprint_value(const struct fingerprint *fingerprint, const struct tally *tally)
{
    uint64_t events = of_thread(fingerprint->thread, fingerprint->current);
    for (size_t thread = 0; thread < fingerprint->others.capacity; thread++)
        events += of_thread(thread, fingerprint->others.items[thread]);
    uint64_t work = tally->thread.work, marks = 0;
    for (size_t thread = 0; thread < tally->threads.capacity; thread++)
        work += tally->threads.items[thread].work;
    for (size_t id = 0; id < tally->loops.capacity; id++) {
        const struct loop_tally *loop = &tally->loops.items[id];
        marks += mix(0, id) * (loop->totals.coverage != SD3_WATCHED);
        for (size_t i = 0; i < loop->hazards.count; i++)
            marks += mix(mix(0, id), loop->hazards.items[i]);
    }
    return mix(mix(events, work), marks);
}
