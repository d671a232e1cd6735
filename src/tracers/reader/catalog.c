#include "tracers/reader/catalog.h"

#include "tracers/reader/nests.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A description, cut into its arrays. */
struct module {
    struct description_header counts;
    const struct described_step *steps;
    const struct described_segment *segments;
    const struct described_site *sites;
    const struct described_loop *loops;
    const struct described_scalar *scalars;
    const struct described_openmp *openmp;
    const struct described_loan *loans;
    const struct described_source *sources;
    const struct described_code *code;
    const char *strings;
    ARRAY_OF(struct described_source) namesakes; /* Files whose names others have taken. */
    uint32_t *site_ids;
    uint32_t *loop_ids;
};

struct known_place {
    const char *identity;
    uint32_t id;
    union { /* What holds for all its copies. */
        struct {
            uint32_t flags;
            uint32_t needed_by;
        } site;
        struct loop_facts {
            uint32_t form;
            uint32_t flags;
            uint32_t fixed_levels;
            uint32_t affine_levels;
        } loop;
        bool is_described; /* Of a routine. */
    };
};

static const void *take(const char *bytes, size_t *offset, uint32_t count, size_t each, size_t size)
{
    const void *items = *offset <= size ? bytes + *offset : NULL;
    *offset += count * each;
    return items;
}

static bool open_module(struct module *module, const char *bytes, size_t size)
{
    struct description_header *counts = &module->counts;
    size_t offset = sizeof *counts;
    if (size < offset)
        return false;
    memcpy(counts, bytes, sizeof *counts);
    module->steps = take(bytes, &offset, counts->step_count, sizeof *module->steps, size);
    module->segments = take(bytes, &offset, counts->segment_count, sizeof *module->segments, size);
    module->sites = take(bytes, &offset, counts->site_count, sizeof *module->sites, size);
    module->loops = take(bytes, &offset, counts->loop_count, sizeof *module->loops, size);
    module->scalars = take(bytes, &offset, counts->scalar_count, sizeof *module->scalars, size);
    module->openmp = take(bytes, &offset, counts->openmp_count, sizeof *module->openmp, size);
    module->loans = take(bytes, &offset, counts->loan_count, sizeof *module->loans, size);
    module->sources = take(bytes, &offset, counts->source_count, sizeof *module->sources, size);
    module->code = take(bytes, &offset, counts->code_count, sizeof *module->code, size);
    module->strings = take(bytes, &offset, counts->string_bytes, 1, size);
    return offset <= size && counts->string_bytes && bytes[offset - 1] == '\0';
}

static const char *text_at(const struct module *module, uint32_t offset)
{
    return offset && offset < module->counts.string_bytes ? module->strings + offset : NULL;
}

static const char *file_at(const struct module *module, uint32_t offset)
{
    for (size_t i = 0; i < module->namesakes.count; i++)
        if (module->namesakes.items[i].file == offset)
            return text_at(module, module->namesakes.items[i].path);
    return text_at(module, offset);
}

static int compare_places(const void *a, const void *b)
{
    return strcmp(((const struct known_place *)a)->identity,
                  ((const struct known_place *)b)->identity);
}

/* A new place takes the id `*count`, and increments it. NULL if memory ran out. */
static struct known_place *intern_place(void **tree, uint32_t *count, const char *identity)
{
    struct known_place wanted = {.identity = identity ? identity : "", .id = *count};
    struct known_place **found = tfind(&wanted, tree, compare_places);
    if (found)
        return *found;
    size_t bytes = strlen(wanted.identity) + 1;
    struct known_place *place = malloc(sizeof *place + bytes);
    if (!place)
        return NULL;
    *place = wanted;
    place->identity = memcpy(place + 1, wanted.identity, bytes);
    if (!tsearch(place, tree, compare_places)) {
        free(place);
        return NULL;
    }
    ++*count;
    return place;
}

static bool translate(uint32_t *id, const uint32_t *ids, uint32_t count)
{
    if (*id >= count)
        return false;
    *id = ids[*id];
    return true;
}

static bool translate_ref(sd3_ref *ref, const uint32_t *ids, uint32_t count)
{
    if (*ref > count)
        return false;
    *ref = *ref ? SD3_REF(ids[SD3_REF_ID(*ref)]) : 0;
    return true;
}

/* An object comes before the sites that name it, and after all loops. */
static enum read_status add_site(struct catalog *catalog, struct module *module, uint32_t index,
                                 struct sink sink)
{
    const struct described_site *site = &module->sites[index];
    uint32_t new_id = catalog->site_count;
    struct known_place *known =
        intern_place(&catalog->sites, &catalog->site_count, text_at(module, site->place.identity));
    if (!known)
        return READ_NO_MEMORY;
    module->site_ids[index] = known->id;
    bool is_needed_sooner = site->needed_by - 1 < known->site.needed_by - 1; /* 0 is never. */
    if (known->id != new_id && !(site->flags & ~known->site.flags) && !is_needed_sooner)
        return READ_OK;
    known->site.flags |= site->flags;
    if (is_needed_sooner)
        known->site.needed_by = site->needed_by;
    sd3_site_info info = {.file = file_at(module, site->place.file),
                          .function = text_at(module, site->place.function),
                          .variable = text_at(module, site->variable),
                          .line = site->place.line,
                          .column = site->place.column,
                          .flags = known->site.flags,
                          .object = site->object,
                          .loop = site->loop,
                          .update = (sd3_operator)site->update,
                          .needed_by = known->site.needed_by};
    if (!translate_ref(&info.object, module->site_ids, index) ||
        !translate_ref(&info.loop, module->loop_ids, module->counts.loop_count))
        return READ_INVALID;
    return sink_apply(sink,
                      &(sd3_message){.kind = SD3_MESSAGE_SITE, .id = known->id, .as.site = info});
}

/* A pragma or a reordering must suit every copy. */
static struct loop_facts weaker_facts(struct loop_facts a, struct loop_facts b)
{
    return (struct loop_facts){a.form == b.form ? a.form : SD3_FORM_OTHER,
                               (a.flags & b.flags) | ((a.flags | b.flags) & SD3_LOOP_DOUBTS),
                               (uint32_t)min_u64(a.fixed_levels, b.fixed_levels),
                               (uint32_t)min_u64(a.affine_levels, b.affine_levels)};
}

/* A loop comes after its parent. */
static enum read_status add_loop(struct catalog *catalog, struct module *module, uint32_t index,
                                 struct sink sink)
{
    const struct described_loop *loop = &module->loops[index];
    uint32_t new_id = catalog->loop_count;
    struct known_place *known =
        intern_place(&catalog->loops, &catalog->loop_count, text_at(module, loop->place.identity));
    if (!known)
        return READ_NO_MEMORY;
    module->loop_ids[index] = known->id;
    struct loop_facts facts = {loop->form, loop->flags, loop->fixed_levels, loop->affine_levels};
    if (known->id != new_id) {
        facts = weaker_facts(facts, known->loop);
        if (memcmp(&facts, &known->loop, sizeof facts) == 0)
            return READ_OK;
    }
    known->loop = facts;
    sd3_loop_info info = {.file = file_at(module, loop->place.file),
                          .function = text_at(module, loop->place.function),
                          .line = loop->place.line,
                          .column = loop->place.column,
                          .form = (sd3_loop_form)facts.form,
                          .parent = loop->parent,
                          .flags = facts.flags,
                          .fixed_levels = facts.fixed_levels,
                          .affine_levels = facts.affine_levels};
    if (!translate_ref(&info.parent, module->loop_ids, index))
        return READ_INVALID;
    return sink_apply(sink,
                      &(sd3_message){.kind = SD3_MESSAGE_LOOP, .id = known->id, .as.loop = info});
}

static bool read_scalar(const struct module *module, uint32_t index, sd3_message *message)
{
    if (index >= module->counts.scalar_count)
        return false;
    const struct described_scalar *scalar = &module->scalars[index];
    if (scalar->loop >= module->counts.loop_count)
        return false;
    sd3_variable_info info = {.name = text_at(module, scalar->name),
                              .step = text_at(module, scalar->step),
                              .role = (sd3_variable_role)scalar->role,
                              .op = (sd3_operator)scalar->op,
                              .flags = scalar->flags,
                              .write_line = scalar->write_line,
                              .read_line = scalar->read_line,
                              .object = scalar->object};
    *message = (sd3_message){
        .kind = SD3_MESSAGE_VARIABLE, .id = module->loop_ids[scalar->loop], .as.variable = info};
    return translate_ref(&message->as.variable.object, module->site_ids, module->counts.site_count);
}

static enum read_status add_scalar(const struct module *module, uint32_t index, struct sink sink)
{
    sd3_message message;
    return read_scalar(module, index, &message) ? sink_apply(sink, &message) : READ_INVALID;
}

static enum read_status add_loan(struct catalog *catalog, const struct module *module,
                                 const struct described_loan *loan)
{
    const char *name = text_at(module, loan->name), *other = text_at(module, loan->other);
    bool is_hope = loan->kind >= LOAN_EXCLUSIVE_IF;
    sd3_message variable;
    if (!name || loan->kind > LOAN_NAMEABLE_IF || (loan->kind == LOAN_FORWARDS && !other) ||
        (is_hope && !read_scalar(module, loan->other, &variable)))
        return READ_INVALID;
    bool added = is_hope ? loans_add_hope(&catalog->loans, loan->kind, name, &variable)
                         : loans_add_fact(&catalog->loans, loan->kind, name, other);
    return added ? READ_OK : READ_NO_MEMORY;
}

static sd3_openmp_info openmp_info(const struct module *module, const struct described_openmp *fact)
{
    const struct openmp_numbers *numbers = &fact->numbers;
    return (sd3_openmp_info){text_at(module, fact->name),
                             file_at(module, fact->file),
                             text_at(module, fact->detail),
                             numbers->line,
                             numbers->column,
                             numbers->end_line,
                             numbers->end_column,
                             (sd3_openmp_kind)numbers->kind,
                             numbers->value,
                             numbers->flags};
}

static enum read_status add_openmp(struct catalog *catalog, const struct module *module,
                                   struct sink sink)
{
    uint32_t first_new = catalog->construct_count;
    enum read_status status = READ_OK;
    for (uint32_t i = 0; i < module->counts.openmp_count && !status; i++) {
        const struct described_openmp *fact = &module->openmp[i];
        const struct known_place *known = intern_place(
            &catalog->constructs, &catalog->construct_count, text_at(module, fact->identity));
        if (!known)
            return READ_NO_MEMORY;
        if (known->id >= first_new)
            status = sink_apply(sink, &(sd3_message){.kind = SD3_MESSAGE_OPENMP,
                                                     .id = known->id,
                                                     .as.openmp = openmp_info(module, fact)});
    }
    return status;
}

static enum read_status add_source(struct catalog *catalog, struct module *module,
                                   const struct described_source *source, struct sink sink)
{
    sd3_source_info info = {text_at(module, source->file), text_at(module, source->directory),
                            text_at(module, source->md5)};
    const char *name = info.file, *path = text_at(module, source->path);
    bool is_news;
    if (!name || !path)
        return READ_INVALID;
    if (!files_add(&catalog->files, &info, path, &is_news) ||
        (info.file != name && !ARRAY_PUSH(module->namesakes, *source)))
        return READ_NO_MEMORY;
    return is_news ? sink_apply(sink, &(sd3_message){SD3_MESSAGE_SOURCE, .as.source = info})
                   : READ_OK;
}

/* Turns an identity into a number, unless it is 0. False if memory ran out. */
static bool number_routine(struct catalog *catalog, const struct module *module, uint32_t *routine,
                           struct known_place **known)
{
    if (!*routine)
        return true;
    *known = intern_place(&catalog->routines, &catalog->routine_count, text_at(module, *routine));
    *routine = *known ? (*known)->id + 1 : 0;
    return *known;
}

/* The first module that has a routine describes it. */
static enum read_status add_code(struct catalog *catalog, const struct module *module,
                                 struct sink sink)
{
    enum read_status status = READ_OK;
    uint32_t routine = 0;
    bool is_news = true;
    for (uint32_t i = 0; i < module->counts.code_count && !status; i++) {
        const struct described_code *code = &module->code[i];
        struct known_place *known = NULL;
        if (i == 0 || code->routine != code[-1].routine) {
            routine = code->routine;
            if (!number_routine(catalog, module, &routine, &known))
                return READ_NO_MEMORY;
            is_news = !known || !known->is_described;
            if (known)
                known->is_described = true;
        }
        if (!is_news)
            continue;
        sd3_code_info info = {code->site, code->loop, routine, code->callee};
        if (!number_routine(catalog, module, &info.callee, &known))
            return READ_NO_MEMORY;
        if (!translate_ref(&info.site, module->site_ids, module->counts.site_count) ||
            !translate_ref(&info.loop, module->loop_ids, module->counts.loop_count))
            return READ_INVALID;
        status = sink_apply(sink, &(sd3_message){SD3_MESSAGE_CODE, .as.code = info});
    }
    return status;
}

static bool translate_id(const struct module *module, struct described_step *step)
{
    switch (step->kind) {
    case SD3_READ:
    case SD3_WRITE:
    case SD3_ALLOC:
    case SD3_HAZARD:
    case SD3_CALL:
    case SD3_RETURN:
        return translate(&step->id, module->site_ids, module->counts.site_count);
    case SD3_BEGIN:
        return translate(&step->id, module->loop_ids, module->counts.loop_count);
    default:
        return step->id == 0;
    }
}

static void note_nesting(struct segment *segment, const struct described_step *step)
{
    bool needs_loop = needs_open_loop(step->kind, step->size);
    if (needs_loop && segment->loops_needed + segment->depth_change < 1)
        segment->loops_needed = (uint16_t)(1 - segment->depth_change);
    if (step->kind == SD3_BEGIN)
        segment->depth_change++;
    if (step->kind == SD3_END_LOOP)
        segment->depth_change--;
}

/* Whether the steps start an iteration, and stay in it. */
static bool opens_iteration(const struct described_step *steps, size_t count)
{
    struct segment rest = {0};
    for (size_t i = 1; i < count; i++)
        note_nesting(&rest, &steps[i]);
    return steps[0].kind == SD3_ITER && rest.loops_needed == 0;
}

/* Room for it has been reserved. `steps_left` is what the module has not used yet. */
static bool add_segment(struct catalog *catalog, const struct module *module,
                        struct described_segment described, uint32_t *steps_left)
{
    if (described.step_count == 0 || described.step_count > MAX_NEST_STEPS ||
        described.step_count > *steps_left || described.record_words > MAX_RECORD_WORDS)
        return false;
    const struct described_step *steps = module->steps + module->counts.step_count - *steps_left;
    *steps_left -= described.step_count;

    struct segment segment = {
        .first_step = (uint32_t)catalog->steps.count,
        .record_words = described.record_words,
        .is_nest = steps[0].kind == STEP_NEST || steps[0].kind == STEP_BARE_LOOP,
        .is_opener = catalog->has_openers && opens_iteration(steps, described.step_count),
        .has_caller = steps[described.step_count - 1].kind == STEP_CALLER};
    if (segment.is_nest ? !nest_is_well_formed(steps, described.step_count - segment.has_caller)
                        : described.step_count > MAX_SEGMENT_STEPS)
        return false;
    bool is_left_out = false;
    for (uint32_t i = 0; i < described.step_count; i++) {
        struct described_step step = steps[i];
        if (step.address_operand >= described.record_words ||
            step.size_operand >= described.record_words || !translate_id(module, &step))
            return false;
        if (step.kind != STEP_STRIDE)
            is_left_out =
                is_detail(step.kind) && !catalog->has_details && !described.is_for_details;
        if (is_left_out)
            continue;
        note_nesting(&segment, &step);
        catalog->steps.items[catalog->steps.count++] = step;
        segment.step_count++;
    }
    catalog->segments.items[catalog->segments.count++] = segment;
    return segment.step_count > segment.has_caller;
}

static enum read_status declare_segment(const struct catalog *catalog, size_t index,
                                        struct sink sink)
{
    const struct segment *segment = &catalog->segments.items[index];
    const struct described_step *steps = &catalog->steps.items[segment->first_step];
    sd3_pattern_event events[MAX_SEGMENT_STEPS];
    sd3_pattern pattern = {events, (uint32_t)segment->step_count - segment->has_caller,
                           segment->record_words - 1U, 0};
    if (segment->is_nest || segment->is_opener)
        return READ_OK;
    if (segment->has_caller)
        pattern.site_operand = steps[pattern.event_count].address_operand;
    for (uint32_t i = 0; i < pattern.event_count; i++)
        events[i] =
            (sd3_pattern_event){steps[i].kind,         steps[i].id,      steps[i].address_operand,
                                steps[i].size_operand, steps[i].address, steps[i].size};
    uint32_t id = (uint32_t)(FIRST_SEGMENT + index);
    return sink_apply(sink, &(sd3_message){SD3_MESSAGE_PATTERN, id, .as.pattern = pattern});
}

static enum read_status add_module(struct catalog *catalog, struct module *module, struct sink sink)
{
    const struct description_header *counts = &module->counts;
    enum read_status status = READ_OK;
    for (uint32_t i = 0; i < counts->source_count && !status; i++)
        status = add_source(catalog, module, &module->sources[i], sink);
    if (!status)
        status = add_openmp(catalog, module, sink);
    for (uint32_t i = 0; i < counts->loop_count && !status; i++)
        status = add_loop(catalog, module, i, sink);
    for (uint32_t i = 0; i < counts->site_count && !status; i++)
        status = add_site(catalog, module, i, sink);
    for (uint32_t i = 0; i < counts->scalar_count && !status; i++)
        status = add_scalar(module, i, sink);
    for (uint32_t i = 0; i < counts->loan_count && !status; i++)
        status = add_loan(catalog, module, &module->loans[i]);
    catalog->loans.module++;
    if (!status)
        status = add_code(catalog, module, sink);
    uint32_t steps_left = counts->step_count;
    for (uint32_t i = 0; i < counts->segment_count && !status; i++) {
        if (!add_segment(catalog, module, module->segments[i], &steps_left))
            return READ_INVALID;
        if (catalog->has_details || !module->segments[i].is_for_details)
            status = declare_segment(catalog, catalog->segments.count - 1, sink);
    }
    return status;
}

enum read_status catalog_add(struct catalog *catalog, const uint64_t *description, size_t words,
                             struct sink sink)
{
    struct module module = {0};
    if (!open_module(&module, (const char *)description, words * sizeof *description))
        return READ_INVALID;
    size_t steps = catalog->steps.count + module.counts.step_count + STEP_GROUP;
    if (steps > UINT32_MAX || !ARRAY_RESERVE(catalog->steps, steps) ||
        !ARRAY_RESERVE(catalog->segments, catalog->segments.count + module.counts.segment_count))
        return READ_NO_MEMORY;

    uint32_t *ids =
        calloc((size_t)module.counts.site_count + module.counts.loop_count + 1, sizeof *ids);
    if (!ids)
        return READ_NO_MEMORY;
    module.site_ids = ids;
    module.loop_ids = ids + module.counts.site_count;
    enum read_status status = add_module(catalog, &module, sink);
    free(ids);
    free(module.namesakes.items);
    return status;
}

bool catalog_number_place(struct catalog *catalog, enum place_kind kind, const char *identity,
                          uint32_t *id, bool *is_new)
{
    uint32_t *count = kind == PLACE_SITE ? &catalog->site_count : &catalog->loop_count;
    uint32_t new_id = *count;
    const struct known_place *known =
        intern_place(kind == PLACE_SITE ? &catalog->sites : &catalog->loops, count, identity);
    if (known)
        *id = known->id;
    *is_new = *count != new_id;
    return known;
}

/* No record is as long as its segment says. */
bool catalog_number_pattern(struct catalog *catalog, uint32_t *id)
{
    *id = (uint32_t)(FIRST_SEGMENT + catalog->segments.count);
    return ARRAY_PUSH(catalog->segments, (struct segment){.record_words = UINT16_MAX});
}

enum read_status catalog_drop_opener(struct catalog *catalog, uint64_t number, struct sink sink)
{
    catalog->segments.items[number - FIRST_SEGMENT].is_opener = false;
    return declare_segment(catalog, number - FIRST_SEGMENT, sink);
}

enum read_status catalog_finish(struct catalog *catalog, struct sink sink)
{
    enum read_status status = loans_settle(&catalog->loans) ? READ_OK : READ_NO_MEMORY;
    for (size_t i = 0; i < catalog->loans.hopes.count && !status; i++)
        status = sink_apply(sink, &catalog->loans.hopes.items[i].otherwise);
    return status;
}

void catalog_free(struct catalog *catalog)
{
    loans_free(&catalog->loans);
    free(catalog->segments.items);
    free(catalog->steps.items);
    tdestroy(catalog->sites, free);
    tdestroy(catalog->loops, free);
    tdestroy(catalog->constructs, free);
    tdestroy(catalog->routines, free);
    files_free(&catalog->files);
}
