#include "static/solve/direct.h"

#include "base/compiler.h"
#include "static/solve/pair.h"

#include <stdlib.h>
#include <string.h>

/* A kind of dependence, seen from one end. */
struct roles {
    bool own_writes;
    bool other_writes;
};

/* The words from `first` up to `end`. */
struct span {
    size_t first;
    size_t end;
};

#define FOR_KINDS(sure) for (unsigned(sure) = SURE_FLOW; (sure) < TRANSITIVE; (sure) += 2)

#define FOR_BUCKETS(bucket, direct, instruction, writes)                 \
    for (uint32_t at = (direct)->solution.access_starts[instruction];    \
         at < (direct)->solution.access_starts[(instruction) + 1]; at++) \
        if (((bucket) = bucket_of(direct, at, writes)))

/* Null unless the access is of that sort. */
ROW_FUNCTION const struct bucket *bucket_of(const struct direct *direct, uint32_t index,
                                            bool writes)
{
    const struct memory_access *access = &direct->solution.problem.accesses[index];
    return access->is_write == writes ? &direct->buckets.by_location[access->location] : NULL;
}

/* A kind goes by its sure relation. */
ROW_FUNCTION struct roles roles_of(unsigned kind, enum row_direction direction)
{
    bool source_writes = kind != SURE_ANTI, sink_writes = kind != SURE_FLOW;
    return direction == ROW_FORWARD ? (struct roles){source_writes, sink_writes}
                                    : (struct roles){sink_writes, source_writes};
}

ROW_FUNCTION struct adjacency uses_of(const struct direct *direct, enum row_direction direction)
{
    const struct graph *values = &direct->solution.values;
    return direction == ROW_FORWARD ? values->successors : values->predecessors;
}

/* Where a location's rows may have bits. */
ROW_FUNCTION struct span span_of(const struct direct *direct, const struct bucket *bucket)
{
    return bucket->kind == BASE_PRIVATE
               ? (struct span){bucket->own.first, bucket->own.first + bucket->own.words}
               : (struct span){0, direct->buckets.words};
}

ROW_FUNCTION uint64_t overlapping_word(const struct direct *direct, const struct bucket *bucket,
                                       bool of_writers, bool is_sure, size_t word)
{
    const struct window *own = &bucket->own, *others = &bucket->others;
    uint64_t found = word - own->first < own->words
                         ? window_row(own, of_writers, is_sure)[word - own->first]
                         : 0;
    if (is_sure || bucket->kind == BASE_PRIVATE)
        return found;
    return found | (word - others->first < others->words
                        ? window_row(others, of_writers, false)[word - others->first]
                        : kind_row(&direct->buckets, bucket->kind, of_writers)[word]);
}

/* The dependences through memory of one kind. The rows are defined only within the span. */
struct memory_rows {
    struct span span;
    uint64_t all[MAX_ROW_WORDS];
    uint64_t sure[MAX_ROW_WORDS];
};

ROW_FUNCTION void add_location(const struct direct *direct, const struct bucket *bucket,
                               bool of_writers, struct memory_rows *rows)
{
    const struct window *own = &bucket->own, *others = &bucket->others;
    row_unite(rows->all + own->first, window_row(own, of_writers, false), own->words);
    row_unite(rows->sure + own->first, window_row(own, of_writers, true), own->words);
    if (bucket->kind != BASE_PRIVATE) {
        const uint64_t *shared = kind_row(&direct->buckets, bucket->kind, of_writers);
        size_t end = others->first + others->words;
        row_unite(rows->all, shared, others->first);
        row_unite(rows->all + others->first, window_row(others, of_writers, false), others->words);
        row_unite(rows->all + end, shared + end, direct->buckets.words - end);
    }
}

ROW_FUNCTION void find_memory_rows(const struct direct *direct, uint32_t instruction, unsigned kind,
                                   enum row_direction direction, struct memory_rows *rows)
{
    struct roles roles = roles_of(kind, direction);
    const struct bucket *bucket;
    struct span span = {MAX_ROW_WORDS, 0};
    FOR_BUCKETS (bucket, direct, instruction, roles.own_writes) {
        struct span own = span_of(direct, bucket);
        span = (struct span){min_u64(span.first, own.first), max_u64(span.end, own.end)};
    }
    rows->span = span;
    if (!span.end)
        return;
    memset(rows->all + span.first, 0, (span.end - span.first) * sizeof *rows->all);
    memset(rows->sure + span.first, 0, (span.end - span.first) * sizeof *rows->sure);
    FOR_BUCKETS (bucket, direct, instruction, roles.own_writes)
        add_location(direct, bucket, roles.other_writes, rows);

    struct ordered ordered =
        ordered_with(&direct->order, &direct->solution, instruction, direction);
    for (size_t word = span.first; word < span.end; word++)
        rows->all[word] &= ordered.row[word];
    for (size_t word = max_u64(span.first, ordered.first_excluded / 64);
         word < min_u64(span.end, row_words(ordered.end_excluded)); word++)
        rows->all[word] &= ordered_word(ordered, word);
    for (size_t word = span.first; word < span.end; word++)
        rows->sure[word] &= rows->all[word];
}

ROW_FUNCTION bool span_holds(struct span span, uint32_t instruction)
{
    return instruction / 64 >= span.first && instruction / 64 < span.end;
}

/* Counts one kind for one source. `last_sources` tells repeated uses, as 1 + an instruction. */
ROW_FUNCTION void count_kind(const struct direct *direct, uint32_t source, unsigned kind,
                             struct memory_rows *rows, uint32_t *last_sources, uint64_t *counts)
{
    find_memory_rows(direct, source, kind, ROW_FORWARD, rows);
    struct span span = rows->span;
    uint32_t all = 0, sure = 0;
    if (span.end) {
        all = row_count(rows->all + span.first, span.end - span.first);
        sure = row_count(rows->sure + span.first, span.end - span.first);
    }
    if (kind == SURE_FLOW) {
        FOR_NEIGHBORS (sink, direct->solution.values.successors, source) {
            if (last_sources[*sink] == source + 1)
                continue;
            last_sources[*sink] = source + 1;
            all += !span_holds(span, *sink) || !row_has(rows->all, *sink);
            sure += !span_holds(span, *sink) || !row_has(rows->sure, *sink);
        }
    }
    counts[kind] += sure;
    counts[kind + 1] += all - sure;
}

VECTOR_CLONES static void count_all(struct direct *direct, uint32_t *last_sources)
{
    struct memory_rows rows;
    uint64_t *counts = direct->solution.counts;
    for (uint32_t source = 0; source < direct->solution.problem.instruction_count; source++) {
        count_kind(direct, source, SURE_FLOW, &rows, last_sources, counts);
        count_kind(direct, source, SURE_ANTI, &rows, last_sources, counts);
        count_kind(direct, source, SURE_OUTPUT, &rows, last_sources, counts);
    }
}

bool sd3i_direct_build(struct direct *direct)
{
    const struct solution *solution = &direct->solution;
    uint32_t *last_sources =
        calloc((size_t)solution->problem.instruction_count + 1, sizeof *last_sources);
    bool ok = last_sources && sd3i_order_build(&direct->order, solution) &&
              sd3i_buckets_build(&direct->buckets, solution);
    if (ok)
        count_all(direct, last_sources);
    free(last_sources);
    return ok;
}

void sd3i_direct_free(struct direct *direct)
{
    sd3i_order_free(&direct->order);
    sd3i_buckets_free(&direct->buckets);
}

unsigned sd3i_direct_cell(const struct direct *direct, uint32_t source, uint32_t sink)
{
    unsigned relations = 0;
    FOR_NEIGHBORS (operand, direct->solution.values.predecessors, sink)
        relations |= *operand == source ? RELATION_BIT(SURE_FLOW) : 0;
    size_t word = sink / 64;
    uint64_t bit =
        ordered_word(ordered_with(&direct->order, &direct->solution, source, ROW_FORWARD), word) &
        UINT64_C(1) << sink % 64;
    FOR_KINDS (kind) {
        struct roles roles = roles_of(kind, ROW_FORWARD);
        const struct bucket *bucket;
        FOR_BUCKETS (bucket, direct, source, roles.own_writes) {
            if (overlapping_word(direct, bucket, roles.other_writes, true, word) & bit)
                relations |= RELATION_BIT(kind);
            if (overlapping_word(direct, bucket, roles.other_writes, false, word) & bit)
                relations |= RELATION_BIT(kind + 1);
        }
    }
    return strongest_relations(relations);
}

VECTOR_CLONES static void add_kind(const struct direct *direct, uint32_t instruction, unsigned kind,
                                   unsigned relations, enum row_direction direction,
                                   uint64_t *restrict row)
{
    uint64_t wants_sure = relations & RELATION_BIT(kind) ? UINT64_MAX : 0;
    uint64_t wants_may = relations & RELATION_BIT(kind + 1) ? UINT64_MAX : 0;
    struct memory_rows rows;
    find_memory_rows(direct, instruction, kind, direction, &rows);
    if (kind == SURE_FLOW) {
        FOR_NEIGHBORS (other, uses_of(direct, direction), instruction) {
            if (span_holds(rows.span, *other))
                row_remove(rows.all, *other);
            if (wants_sure)
                row_add(row, *other);
        }
    }
    for (size_t word = rows.span.first; word < rows.span.end; word++)
        row[word] |=
            (rows.sure[word] & wants_sure) | (rows.all[word] & ~rows.sure[word] & wants_may);
}

void sd3i_direct_row(const struct direct *direct, uint32_t instruction, unsigned relations,
                     enum row_direction direction, uint64_t *row)
{
    FOR_KINDS (kind)
        if (relations & (RELATION_BIT(kind) | RELATION_BIT(kind + 1)))
            add_kind(direct, instruction, kind, relations, direction, row);
}

void sd3i_direct_add_flows(const struct direct *direct, uint32_t source, uint64_t *row)
{
    FOR_NEIGHBORS (user, direct->solution.values.successors, source)
        row_add(row, *user);
    const struct bucket *bucket;
    FOR_BUCKETS (bucket, direct, source, true) {
        struct ordered ordered =
            ordered_with(&direct->order, &direct->solution, source, ROW_FORWARD);
        struct span span = span_of(direct, bucket);
        for (size_t word = span.first; word < span.end; word++)
            row[word] |=
                overlapping_word(direct, bucket, false, false, word) & ordered_word(ordered, word);
    }
}

ROW_FUNCTION uint32_t flow_among(const struct direct *direct, uint32_t instruction,
                                 enum row_direction direction, const uint64_t *among)
{
    FOR_NEIGHBORS (other, uses_of(direct, direction), instruction)
        if (row_has(among, *other))
            return *other;
    struct roles roles = roles_of(SURE_FLOW, direction);
    const struct bucket *bucket;
    FOR_BUCKETS (bucket, direct, instruction, roles.own_writes) {
        struct ordered ordered =
            ordered_with(&direct->order, &direct->solution, instruction, direction);
        struct span span = span_of(direct, bucket);
        for (size_t word = span.first; word < span.end; word++) {
            uint64_t found = among[word] & ordered.row[word] &
                             overlapping_word(direct, bucket, roles.other_writes, false, word);
            if (found && (found &= ordered_word(ordered, word)))
                return row_first(word, found);
        }
    }
    return NO_NODE;
}

static uint32_t flow_neighbor(const void *direct, uint32_t node, bool is_reversed,
                              const uint64_t *among)
{
    return is_reversed ? flow_among(direct, node, ROW_BACKWARD, among)
                       : flow_among(direct, node, ROW_FORWARD, among);
}

struct dense_graph sd3i_direct_flow_graph(const struct direct *direct)
{
    return (struct dense_graph){direct->solution.problem.instruction_count, direct, flow_neighbor};
}
