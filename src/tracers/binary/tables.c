/*
 * tables.c - where indirect jumps go.
 *
 * A jump whose table is not found is *open*. It may go to any label whose address the function
 * takes, and to any code that nothing else reaches.
 */
#include "tracers/binary/dispatch.h"

typedef ARRAY_OF(uint64_t) address_list;

struct resolver {
    struct survey *survey;
    struct slicer slicer;
    size_t resolved; /* Of the survey's indirect jumps. */
    /* The function's parts, read from start to end. These lists ascend. */
    size_t swept;
    ARRAY_OF(struct step) steps;
    address_list named;
    address_list targets;

    address_list tables; /* Those that were found. */
    index_list open;
    address_list labels; /* Where the open jumps go. */
    size_t linked_open, linked_labels;
};

static void sweep(struct resolver *resolver)
{
    struct survey *survey = resolver->survey;
    if (resolver->swept == survey->joined.count)
        return;
    for (; resolver->swept < survey->joined.count; resolver->swept++) {
        struct span span =
            span_of(&survey->parts->list.items[survey->joined.items[resolver->swept]]);
        struct step step;
        for (uint64_t at = span.address; span_holds(span, at) && !survey_failed(survey);
             at += step.length) {
            survey->is_too_big |= resolver->steps.count >= MOST_ROUTINE_INSTRUCTIONS;
            if (!read_step(survey->parts->image, at, &step))
                step.length = 1;
            else
                survey_check(survey,
                             ARRAY_PUSH(resolver->steps, step) &&
                                 (!step.named || ARRAY_PUSH(resolver->named, step.named)) &&
                                 (!step.target || ARRAY_PUSH(resolver->targets, step.target)));
        }
    }
    SORT_BY_ADDRESS(resolver->steps);
    SORT_BY_ADDRESS(resolver->named);
    SORT_BY_ADDRESS(resolver->targets);
}

/* The entry is not a label: a table that has it is one of functions. */
static bool is_label(struct resolver *resolver, uint64_t address, enum jump_kind kind)
{
    struct survey *survey = resolver->survey;
    if (address == stop_of(survey, 0)->step.address || !survey_claim(survey, address, kind))
        return false;
    sweep(resolver);
    return survey->is_stray || item_at(ITEMS_OF(resolver->steps), address);
}

static bool read_entry(const struct image *image, const struct jump_table *table, uint64_t index,
                       uint64_t *target)
{
    uint64_t address = table->address + index * table->width;
    int32_t offset;
    size_t available;
    const uint8_t *bytes = image_bytes(image, address, &available);
    if (table->width == sizeof offset && bytes && available >= sizeof offset) {
        memcpy(&offset, bytes, sizeof offset);
        *target = (uint64_t)offset;
    } else if (!image_pointer(image, address, target)) {
        return false;
    }
    *target += table->base;
    return true;
}

/* With no guard, a table ends at the next thing that the function names, or at a stray entry.
   Entries for cases that cannot happen may point just past the code. */
static bool read_labels(struct resolver *resolver, const struct jump_table *table,
                        address_list *labels)
{
    struct survey *survey = resolver->survey;
    const struct image *image = survey->parts->image;
    size_t before = labels->count;
    uint64_t target;
    for (uint64_t i = 0; (!table->count || i < table->count) && !survey_failed(survey) &&
                         read_entry(image, table, i, &target);
         i++) {
        if (!table->count && i &&
            item_at(ITEMS_OF(resolver->named), table->address + i * table->width))
            break;
        if (is_label(resolver, target, table->count ? JUMP_TO_CASE : JUMP_GUESSED))
            survey_check(survey, ARRAY_PUSH(*labels, target));
        else if (!table->count && target != survey->home.address + survey->home.size)
            break;
        survey->is_too_big |= i >= MOST_ROUTINE_EDGES;
    }
    return labels->count > before;
}

static void resolve(struct resolver *resolver, uint32_t jump)
{
    struct survey *survey = resolver->survey;
    struct jump_table table;
    address_list labels = {0};
    if (find_table(&resolver->slicer, jump, &table) &&
        (sweep(resolver), read_labels(resolver, &table, &labels)))
        survey_check(survey, ARRAY_PUSH(resolver->tables, table.address));
    else if (follows_epilogue(survey, jump))
        stop_of(survey, jump)->end = ENDS_IN_TAIL_CALL;
    else
        survey_check(survey, ARRAY_PUSH(resolver->open, jump));
    for (size_t i = 0; i < labels.count; i++)
        survey_link(survey, jump, labels.items[i]);
    free(labels.items);
    survey_follow(survey);
}

/* Gives each open jump each label, and resolves the jumps that this leads to. */
static void settle(struct resolver *resolver)
{
    struct survey *survey = resolver->survey;
    do {
        while (resolver->resolved < survey->indirect.count && !survey_failed(survey))
            resolve(resolver, survey->indirect.items[resolver->resolved++]);
        for (size_t i = 0; i < resolver->open.count && !survey_failed(survey); i++)
            for (size_t label = i < resolver->linked_open ? resolver->linked_labels : 0;
                 label < resolver->labels.count; label++)
                survey_link(survey, resolver->open.items[i], resolver->labels.items[label]);
        resolver->linked_open = resolver->open.count;
        resolver->linked_labels = resolver->labels.count;
        survey_follow(survey);
    } while (resolver->resolved < survey->indirect.count && !survey_failed(survey));
}

/* The code names a label itself, or a table of them. */
static void add_taken_labels(struct resolver *resolver)
{
    struct survey *survey = resolver->survey;
    SORT_BY_ADDRESS(resolver->tables);
    uint64_t previous = 0;
    for (size_t i = 0; i < resolver->named.count; i++) {
        uint64_t address = resolver->named.items[i], first;
        if (address <= previous || item_at(ITEMS_OF(resolver->tables), address))
            continue;
        previous = address;
        if (item_at(ITEMS_OF(resolver->steps), address) &&
            is_label(resolver, address, JUMP_GUESSED))
            survey_check(survey, ARRAY_PUSH(resolver->labels, address));
        else if (image_pointer(survey->parts->image, address, &first) &&
                 item_at(ITEMS_OF(resolver->steps), first))
            read_labels(resolver, &(struct jump_table){address, .width = sizeof first},
                        &resolver->labels);
    }
}

/* Code that a direct branch leads to waits, as that branch may yet be reached. */
static void add_unreached(struct resolver *resolver, bool takes_targets)
{
    struct survey *survey = resolver->survey;
    bool is_led_to = false;
    for (size_t i = 0; i < resolver->steps.count && !survey_failed(survey); i++) {
        struct step step = resolver->steps.items[i];
        is_led_to |= item_at(ITEMS_OF(resolver->targets), step.address) != NULL;
        if (!step.is_padding && (takes_targets || !is_led_to) &&
            survey_find(survey, step.address) == NO_INDEX) {
            survey_check(survey, ARRAY_PUSH(resolver->labels, step.address));
            settle(resolver);
        }
        is_led_to &= step.flow == FLOW_ON || step.flow == FLOW_BRANCH || step.flow == FLOW_CALL;
    }
}

void survey_tables(struct survey *survey)
{
    struct resolver resolver = {survey, {survey}};
    settle(&resolver);
    if (resolver.open.count) {
        sweep(&resolver);
        add_taken_labels(&resolver);
        settle(&resolver);
        add_unreached(&resolver, false);
        add_unreached(&resolver, true);
    }
    for (size_t i = 0; i < resolver.open.count && !resolver.labels.count; i++) {
        struct stop *jump = stop_of(survey, resolver.open.items[i]);
        if (!has_frame_at(survey->parts->frames, jump->step.address))
            jump->end = ENDS_IN_TAIL_CALL;
    }
    free(resolver.slicer.queue.items);
    free(resolver.steps.items);
    free(resolver.named.items);
    free(resolver.targets.items);
    free(resolver.tables.items);
    free(resolver.open.items);
    free(resolver.labels.items);
}
