#include "session/steps.h"

#include "base/kinds.h"
#include "resources/account.h"

struct variant_row {
    uint64_t pattern_and_lender[2];
    struct variant *variant;
};

struct refusal sd3i_steps_declare(struct steps *steps, uint32_t id, const sd3_pattern *pattern)
{
    if (!ARRAY_RESERVE(steps->openings, (size_t)id + 1))
        return (struct refusal){SD3_E_MEMORY, sd3_status_text(SD3_E_MEMORY)};
    return sd3i_patterns_add(&steps->patterns, id, pattern);
}

void sd3i_steps_destroy(struct steps *steps)
{
    for (size_t i = 0; i < steps->openings.capacity; i++)
        sd3i_free(steps->openings.items[i].steps);
    sd3i_free(steps->openings.items);
    for (size_t i = 0; i < steps->variants.count; i++)
        sd3i_free(((struct variant_row *)ledger_row(&steps->variants, i))->variant);
    sd3i_ledger_destroy(&steps->variants);
    sd3i_patterns_destroy(&steps->patterns);
}

/* Accesses and lifetimes start as ACTION_OTHER, so that the general path sees each once. */
static enum action action_for(const sd3_pattern_event *event)
{
    switch (event->kind) {
    case SD3_ITER:
        return ACTION_ITER;
    case SD3_WORK:
        return ACTION_WORK;
    case SD3_BEGIN:
        return ACTION_BEGIN;
    case SD3_END_LOOP:
        return ACTION_END;
    case SD3_HAZARD:
        return event->size == SD3_HAZARD_EARLY_EXIT ? ACTION_EXIT : ACTION_OTHER;
    default:
        return ACTION_OTHER;
    }
}

static void fill_steps(const struct patterns *patterns, uint64_t id, sd3_ref site,
                       struct step *step)
{
    const struct pattern *pattern = &patterns->by_id.items[id];
    const sd3_pattern_event *first = &patterns->events.items[pattern->first_event];
    for (const sd3_pattern_event *e = first; e < first + pattern->event_count; e++) {
        if (is_annotation(e->kind))
            continue;
        *step++ =
            (struct step){.action = (uint8_t)action_for(e),
                          .kind = (uint8_t)e->kind,
                          .address_operand = (uint16_t)e->address_operand,
                          .size_operand = (uint16_t)e->size_operand,
                          .address = e->address - (e->address_operand ? 0 : id),
                          .size = e->size - (e->size_operand ? 0 : id),
                          .context = NO_CONTEXT,
                          .id = site && takes_borrowed_site(e->kind) ? SD3_REF_ID(site) : e->id};
    }
    *step = (struct step){.action = ACTION_DONE};
}

bool sd3i_steps_prepare(struct steps *steps, uint64_t id)
{
    const struct pattern *pattern = &steps->patterns.by_id.items[id];
    size_t count = pattern->site_operand ? 1 : pattern->event_count + 1U;
    struct step *made = sd3i_malloc(count * sizeof *made);
    if (!made)
        return false;
    if (pattern->site_operand)
        *made = (struct step){.action = ACTION_BORROW, .address_operand = pattern->site_operand};
    else
        fill_steps(&steps->patterns, id, 0, made);
    steps->openings.items[id] = (struct opening){made, pattern->words, pattern->loops_needed};
    return true;
}

/* NULL if memory ran out. */
static struct variant *find_variant(struct steps *steps, const struct variant *key, sd3_ref site)
{
    steps->variants.row_size = sizeof(struct variant_row);
    const uint64_t words[] = {key->pattern, key->lender};
    struct variant_row *row = ledger_at(&steps->variants, words, sizeof words);
    if (!row || row->variant)
        return row ? row->variant : NULL;
    size_t count = steps->patterns.by_id.items[key->pattern].event_count + 1U;
    row->variant = sd3i_malloc(sizeof *key + count * sizeof *key->steps);
    if (row->variant) {
        *row->variant = *key;
        fill_steps(&steps->patterns, key->pattern, site, row->variant->steps);
    }
    return row->variant;
}

struct step *sd3i_steps_borrow(struct steps *steps, const uint64_t *record, uint64_t lender)
{
    /* Lenders that are not declared, or not yet, share one variant. */
    sd3_ref site = sd3i_patterns_borrowed_site(&steps->patterns, record);
    const struct variant key = {record[0], site ? lender : UINT64_MAX};
    struct variant *variant = find_variant(steps, &key, site);
    *steps_recent_variant(steps, key.pattern, key.lender) = variant;
    return variant ? variant->steps : NULL;
}

void sd3i_steps_bind(struct steps *steps, struct step *step, struct range stretch, uint64_t context)
{
    uint64_t size = step->width;
    if (stretch.last - stretch.first < size - 1)
        return;
    step->first = stretch.first;
    step->span = stretch.last - (size - 1) - stretch.first;
    step->context = context;
    LIST_INSERT_HEAD(&steps->bound[stretch.first / PAGE_BYTES % BOUND_LISTS], step, bound);
    steps->bound_count++;
}

void sd3i_steps_unbind(struct steps *steps, struct step *step)
{
    if (step->context == NO_CONTEXT)
        return;
    LIST_REMOVE(step, bound);
    step->context = NO_CONTEXT;
    steps->bound_count--;
}

void sd3i_steps_unbind_range(struct steps *steps, struct range range)
{
    uint64_t first = range.first / PAGE_BYTES;
    uint64_t count = min_u64(range.last / PAGE_BYTES - first + 1, BOUND_LISTS);
    for (uint64_t i = 0; i < count && steps->bound_count; i++)
        while (!LIST_EMPTY(&steps->bound[(first + i) % BOUND_LISTS]))
            sd3i_steps_unbind(steps, LIST_FIRST(&steps->bound[(first + i) % BOUND_LISTS]));
}
