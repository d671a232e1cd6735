#include "tools/ir/listing.h"

#include "base/compiler.h"

#include <stdlib.h>

bool listing_note(struct listing *listing, sd3_status status)
{
    if (!listing->status)
        listing->status = status;
    return !listing->status;
}

const char *kind_name(unsigned kind)
{
    static const char *const names[] = {"flow", "anti", "output", "transitive"};
    return names[__builtin_ctz(kind)];
}

const char *link_mark(const struct link *link)
{
    return link->across ? " (may, across calls)" : link->may ? " (may)" : "";
}

static unsigned listed_kinds(const struct listing *listing)
{
    unsigned kinds = is_sliced(listing) ? SD3_IR_FLOW : SD3_IR_DIRECT;
    return listing->options->lists_transitive ? kinds | SD3_IR_TRANSITIVE : kinds;
}

struct visit {
    struct listing *listing;
    link_visitor *visitor; /* NULL only counts. */
    void *context;
    uint64_t count;
};

static bool visit_pair(void *context, const sd3_ir_dependence *pair)
{
    struct visit *visit = context;
    struct listing *listing = visit->listing;
    if (is_sliced(listing) && !slice_joins(&listing->slice, pair->source, pair->sink))
        return true;
    visit->count += (unsigned)__builtin_popcount(pair->kinds);
    if (!visit->visitor)
        return true;
    for (unsigned kind = SD3_IR_FLOW; kind <= SD3_IR_TRANSITIVE; kind <<= 1) {
        if (!(pair->kinds & kind))
            continue;
        struct link link = {pair->source, pair->sink, kind, (pair->may & kind) != 0,
                            (pair->across & kind) != 0};
        if (listing->run) {
            link.sighting =
                sighting_of(&listing->sightings, &listing->body, link.source, link.sink, kind);
            listing->sighted[link.sighting]++;
        }
        visit->visitor(visit->context, &link);
    }
    return !listing->status && !ferror(listing->output);
}

static uint64_t visit_pairs(struct visit visit)
{
    struct listing *listing = visit.listing;
    listing_note(listing, sd3_ir_visit(listing->ir, listing->body.index, listed_kinds(listing),
                                       visit_pair, &visit));
    return visit.count;
}

void listing_visit(struct listing *listing, link_visitor *visitor, void *context)
{
    if (!listing->run ||
        listing_note(listing, sightings_prepare(&listing->sightings, &listing->body)))
        visit_pairs((struct visit){listing, visitor, context});
    listing->any_function_ran |= listing->sightings.function_ran;
}

static bool take_slice(struct listing *listing)
{
    return listing_note(listing, slice_take(&listing->slice, &listing->body, listing->options));
}

static void add_entry(struct listing *listing, uint32_t function)
{
    struct entry entry = {function};
    if (is_sliced(listing)) {
        if (!listing_note(listing, body_load(&listing->body, function)) || !take_slice(listing) ||
            !listing->slice.criteria.count)
            return;
        entry.size = visit_pairs((struct visit){listing});
    } else if (listing_note(listing,
                            sd3_ir_count_function(listing->ir, function, &listing->counts))) {
        const sd3_ir_tally *all = &listing->counts.all;
        entry.size = all->flow + all->anti + all->output +
                     (listing->options->lists_transitive ? all->transitive : 0);
    }
    if (!ARRAY_PUSH(listing->entries, entry))
        listing_note(listing, SD3_E_MEMORY);
}

static int by_function(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return compare_u64(a->function, b->function);
}

static int by_size(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    return a->size == b->size ? by_function(a, b) : compare_u64(a->size, b->size);
}

static void apply_limit(struct listing *listing)
{
    struct entry *entries = listing->entries.items;
    uint64_t room = listing->options->limit;
    qsort(entries, listing->entries.count, sizeof *entries, by_size);
    for (size_t i = 0; i < listing->entries.count; i++) {
        entries[i].is_listed = entries[i].size <= room;
        if (entries[i].is_listed) {
            room -= entries[i].size;
        } else {
            listing->unlisted_functions++;
            listing->unlisted_dependences += entries[i].size;
        }
    }
    qsort(entries, listing->entries.count, sizeof *entries, by_function);
}

sd3_status listing_plan(struct listing *listing)
{
    listing->body.ir = listing->ir;
    listing->sightings.run = listing->run;
    listing_note(listing, sd3_ir_count_module(listing->ir, &listing->totals));
    for (uint32_t i = 0; !listing->status && i < sd3_ir_function_count(listing->ir); i++)
        add_entry(listing, i);
    if (listing->entries.count)
        apply_limit(listing);
    return listing->status;
}

bool listing_enter(struct listing *listing, const struct entry *entry)
{
    return !ferror(listing->output) &&
           listing_note(listing, body_load(&listing->body, entry->function)) &&
           listing_note(listing,
                        sd3_ir_count_function(listing->ir, entry->function, &listing->counts)) &&
           (!is_sliced(listing) || take_slice(listing));
}

bool listing_shows(const struct listing *listing, uint32_t instruction)
{
    return !is_sliced(listing) || slice_joins(&listing->slice, instruction, instruction);
}

const char *listing_text(struct listing *listing, uint32_t instruction)
{
    const char *text;
    return listing_note(listing,
                        sd3_ir_get_text(listing->ir, listing->body.index, instruction, &text))
               ? text
               : "";
}

sd3_ir_sets listing_sets(struct listing *listing, uint32_t instruction)
{
    sd3_ir_sets sets;
    return listing_note(listing,
                        sd3_ir_get_sets(listing->ir, listing->body.index, instruction, &sets))
               ? sets
               : (sd3_ir_sets){0};
}

const char *listing_quote(struct listing *listing, const sd3_ir_instruction *instruction)
{
    if (!has_place(instruction))
        return NULL;
    if (!listing->quoted.line || !on_same_line(&listing->quoted, instruction)) {
        sd3_source_info info = {instruction->file, instruction->directory};
        free(listing->quote);
        listing->quoted = *instruction;
        listing->quote = sd3i_read_quote(sd3i_find_described_source(&listing->sources, &info),
                                         instruction->line);
    }
    return listing->quote;
}

struct notice limit_notice(const struct listing *listing)
{
    struct notice notice;
    (void)snprintf(notice.text, sizeof notice.text,
                   "%s dependences of %s %s are counted but not listed, to stay within %s. "
                   "--limit all lists them; --function and --slice choose fewer.",
                   sd3i_group(listing->unlisted_dependences).text,
                   sd3i_group(listing->unlisted_functions).text,
                   listing->unlisted_functions == 1 ? "function" : "functions",
                   sd3i_group(listing->options->limit).text);
    return notice;
}

void listing_free(struct listing *listing)
{
    free(listing->entries.items);
    free(listing->body.instructions.items);
    slice_free(&listing->slice);
    sightings_free(&listing->sightings);
    sd3i_forget_sources(&listing->sources);
    free(listing->quote);
}
