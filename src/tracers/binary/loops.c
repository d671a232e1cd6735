#include "tracers/binary/loops.h"

#include "base/graph_loops.h"
#include "tracers/binary/decode.h"

enum {
    MOST_SHARED_LATCHES = 4, /* A loop with more is not split. */
    MOST_COUNTERS = 32
};

void free_loops(struct routine *routine)
{
    for (size_t i = 0; i < routine->loops.count; i++)
        free(routine->loops.items[i].blocks.items);
    routine->loops.count = 0;
}

static bool copy_loops(struct survey *survey, struct routine *routine, const graph_loop_list *found,
                       const uint32_t *innermost)
{
    for (size_t i = 0; i < found->count; i++) {
        struct graph_loop loop = found->items[i];
        uint32_t depth = loop.parent == NO_NODE ? 1 : routine->loops.items[loop.parent].depth + 1;
        survey->is_too_big |= depth > MOST_LOOP_DEPTH;
        if (!ARRAY_PUSH(routine->loops,
                        (struct machine_loop){loop.header, loop.parent, depth, loop.irreducible}))
            return false;
    }
    for (uint32_t block = 0; block < routine->blocks.count && !survey->is_too_big; block++) {
        routine->blocks.items[block].loop = innermost[block];
        for (uint32_t loop = innermost[block]; loop != NO_NODE; loop = found->items[loop].parent)
            if (!ARRAY_PUSH(routine->loops.items[loop].blocks, block))
                return false;
    }
    return true;
}

static void set_loops(struct survey *survey, struct routine *routine, const struct graph *graph,
                      const uint32_t *splits)
{
    graph_loop_list found = {0};
    uint32_t *innermost = calloc(graph->count, sizeof *innermost);
    free_loops(routine);
    survey_check(survey,
                 innermost &&
                     sd3i_graph_loops(graph, routine->dominance, splits, &found, innermost) &&
                     copy_loops(survey, routine, &found, innermost));
    free(found.items);
    free(innermost);
}

/* A number for the register or frame slot that an operand is, or 0. */
static uint64_t home_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return whole_register(operand->reg.value);
    bool is_slot =
        operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index &&
        (operand->mem.base == ZYDIS_REGISTER_RBP || operand->mem.base == ZYDIS_REGISTER_RSP);
    return is_slot
               ? ((uint64_t)operand->mem.disp.value << 16 | operand->mem.base) ^ UINT64_C(1) << 15
               : 0;
}

enum change {
    STEPS = 1 << 0,
    RESETS = 1 << 1
};

static unsigned change_by(const struct decoded *decoded)
{
    const ZydisDecodedOperand *operands = decoded->operands;
    switch (decoded->info.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return STEPS;
    case ZYDIS_MNEMONIC_XOR:
        return home_of(&operands[0]) == home_of(&operands[1]) ? RESETS : 0;
    case ZYDIS_MNEMONIC_LEA:
        return whole_register(operands[1].mem.base) == home_of(&operands[0]) ? STEPS : RESETS;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSXD:
        return RESETS;
    default:
        return 0;
    }
}

struct counters {
    struct {
        uint64_t home;
        unsigned inside, outside; /* The changes to it. */
    } items[MOST_COUNTERS];
    size_t count;
};

static void note_changes(const struct routine *routine, uint32_t index, bool is_inside,
                         struct counters *counters)
{
    const struct block *block = &routine->blocks.items[index];
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        struct decoded decoded;
        unsigned change = decode(routine->image, routine->instructions.items[i].address, &decoded)
                              ? change_by(&decoded)
                              : 0;
        uint64_t home = change ? home_of(&decoded.operands[0]) : 0;
        size_t at = 0;
        while (at < counters->count && counters->items[at].home != home)
            at++;
        if (!home || at == MOST_COUNTERS)
            continue;
        counters->count += at == counters->count;
        counters->items[at].home = home;
        *(is_inside ? &counters->items[at].inside : &counters->items[at].outside) |= change;
    }
}

/* Nested loops that share a header look like one loop with a `continue`. But an inner loop ends
   into the outer one, which then sets its counter anew. */
static bool is_own_loop(const struct routine *routine, uint32_t inner)
{
    uint32_t outer = routine->loops.items[inner].parent;
    const index_list *blocks = &routine->loops.items[outer].blocks;
    struct counters counters = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        const index_list *successors = &routine->blocks.items[blocks->items[i]].successors;
        bool is_inside = loop_holds(routine, inner, blocks->items[i]);
        for (size_t next = 0; is_inside && next < successors->count; next++)
            if (!loop_holds(routine, outer, successors->items[next]))
                return false;
        note_changes(routine, blocks->items[i], is_inside, &counters);
    }
    for (size_t i = 0; i < counters.count; i++)
        if (counters.items[i].inside == STEPS && counters.items[i].outside & RESETS)
            return true;
    return false;
}

/* Marks each latch that dominates all later ones. Returns whether there is one. */
static bool propose_splits(const struct routine *routine, uint32_t header, uint32_t *splits)
{
    const index_list *predecessors = &routine->blocks.items[header].predecessors;
    uint32_t latches[MOST_SHARED_LATCHES];
    size_t count = 0;
    for (size_t i = 0; i < predecessors->count; i++) {
        if (!dominates(routine, header, predecessors->items[i]))
            continue;
        if (count == MOST_SHARED_LATCHES)
            return false;
        latches[count++] = predecessors->items[i];
    }
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        size_t later = 0, dominated = 0;
        for (size_t other = 0; other < count; other++) {
            later += latches[other] > latches[i];
            dominated += other != i && dominates(routine, latches[i], latches[other]);
        }
        if (later && later == dominated) {
            splits[latches[i]] = header;
            has_any = true;
        }
    }
    return has_any;
}

static void split_shared_headers(struct survey *survey, struct routine *routine,
                                 const struct graph *graph, uint32_t *splits)
{
    bool has_any = false;
    memset(splits, 0xff, graph->count * sizeof *splits);
    for (size_t i = 0; i < routine->loops.count; i++)
        if (!routine->loops.items[i].irreducible)
            has_any |= propose_splits(routine, routine->loops.items[i].header, splits);
    if (!has_any)
        return;
    set_loops(survey, routine, graph, splits);
    if (survey_failed(survey))
        return;
    for (uint32_t latch = 0; latch < graph->count; latch++) {
        if (splits[latch] == NO_NODE)
            continue;
        const struct machine_loop *loops = routine->loops.items;
        uint32_t inner = routine->blocks.items[latch].loop, outer = loops[inner].parent;
        if (loops[inner].header != splits[latch] || outer == NO_INDEX ||
            loops[outer].header != splits[latch] || loops[outer].irreducible ||
            !is_own_loop(routine, inner))
            splits[latch] = NO_NODE;
    }
    set_loops(survey, routine, graph, splits);
}

void find_loops(struct survey *survey, struct routine *routine, const struct graph *graph)
{
    uint32_t *splits = calloc(graph->count, sizeof *splits);
    routine->dominance = calloc(graph->count, sizeof *routine->dominance);
    if (splits && routine->dominance && sd3i_graph_dominators(graph, routine->dominance)) {
        for (uint32_t block = 0; block < graph->count; block++)
            routine->blocks.items[block].dominator = routine->dominance[block].parent;
        set_loops(survey, routine, graph, NULL);
        if (!survey_failed(survey))
            split_shared_headers(survey, routine, graph, splits);
    } else {
        survey->lacks_memory = true;
    }
    free(splits);
}
