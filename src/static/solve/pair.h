/* pair.h - the direct dependences of one pair, as the baseline and the GPU's kernel find them. */
#ifndef SD3_STATIC_PAIR_H
#define SD3_STATIC_PAIR_H

#include "static/solve/overlap.h"
#include "static/solve/solve.h"

enum {
    ANY_FLOW = RELATION_BIT(SURE_FLOW) | RELATION_BIT(MAY_FLOW)
};

/* Arrays alone, so that it can be copied to a device. */
struct pair_tables {
    const uint32_t *access_starts;
    const struct memory_access *accesses;
    const struct location *locations;
    const uint8_t *base_kinds;
    const uint32_t *operand_starts;
    const uint32_t *operands;
    const uint32_t *blocks;
    /* For each block, a bit row of those that its edges lead on to. */
    const uint64_t *later_blocks;
    uint32_t block_words;
};

/* What is looked up once for an instruction. */
struct pair_end {
    uint32_t instruction;
    uint32_t block;
    uint32_t first_access;
    uint32_t end_access;
    uint32_t first_operand;
    uint32_t end_operand;
};

PORTABLE struct pair_end pair_end_of(const struct pair_tables *tables, uint32_t instruction)
{
    struct pair_end end = {instruction,
                           tables->blocks[instruction],
                           tables->access_starts[instruction],
                           tables->access_starts[instruction + 1],
                           tables->operand_starts[instruction],
                           tables->operand_starts[instruction + 1]};
    return end;
}

/* Drops each kind's may where it is also sure. */
PORTABLE unsigned strongest_relations(unsigned relations)
{
    unsigned sure = RELATION_BIT(SURE_FLOW) | RELATION_BIT(SURE_ANTI) | RELATION_BIT(SURE_OUTPUT);
    return relations & ~((relations & sure) << 1);
}

PORTABLE unsigned access_relation(const struct pair_tables *tables,
                                  const struct memory_access *first,
                                  const struct memory_access *second)
{
    if (!first->is_write && !second->is_write)
        return 0;
    const struct location *a = &tables->locations[first->location];
    const struct location *b = &tables->locations[second->location];
    unsigned sure = RELATION_BIT(!first->is_write   ? SURE_ANTI
                                 : second->is_write ? SURE_OUTPUT
                                                    : SURE_FLOW);
    if (a->base != b->base)
        return kinds_may_overlap(tables->base_kinds[a->base], tables->base_kinds[b->base])
                   ? sure << 1
                   : 0;
    enum overlap overlap = extents_overlap(a, b);
    return overlap == OVERLAP_SURE ? sure : overlap == OVERLAP_MAY ? sure << 1 : 0;
}

PORTABLE bool pair_is_ordered(const struct pair_tables *tables, const struct pair_end *source,
                              const struct pair_end *sink)
{
    const uint64_t *later = tables->later_blocks + (size_t)source->block * tables->block_words;
    return (source->block == sink->block && source->instruction < sink->instruction) ||
           (later[sink->block / 64] >> sink->block % 64 & 1);
}

PORTABLE uint8_t pair_relations(const struct pair_tables *tables, const struct pair_end *source,
                                const struct pair_end *sink)
{
    unsigned relations = 0;
    for (uint32_t i = sink->first_operand; i < sink->end_operand; i++)
        if (tables->operands[i] == source->instruction)
            relations = RELATION_BIT(SURE_FLOW);
    if (source->first_access < source->end_access && pair_is_ordered(tables, source, sink))
        for (uint32_t i = source->first_access; i < source->end_access; i++)
            for (uint32_t j = sink->first_access; j < sink->end_access; j++)
                relations |= access_relation(tables, &tables->accesses[i], &tables->accesses[j]);
    return (uint8_t)strongest_relations(relations);
}

#endif
