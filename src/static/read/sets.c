#include "static/read/sets.h"

#include "base/compiler.h"
#include "static/read/effects.h"
#include "static/read/pointers.h"

#include <stdlib.h>

struct finder {
    struct sets *sets;
    struct pointers pointers;
    struct index bases;
    struct index locations[VIEWS]; /* By hash. */
    /* By access of VIEW_ONE_CALL: its bytes if the base differs from call to call. */
    ARRAY_OF(struct location) moved;
    bool failed;
};

bool sd3i_is_set_member(LLVMValueRef value)
{
    if (LLVMIsAAllocaInst(value))
        return !LLVMIsAConstant(LLVMGetOperand(value, 0));
    return LLVMIsAArgument(value) ||
           (LLVMIsAInstruction(value) && LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMVoidTypeKind);
}

static bool is_constant_data(LLVMValueRef base)
{
    return LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base);
}

static enum base_kind kind_of(LLVMValueRef base)
{
    if (LLVMIsAAllocaInst(base) || sd3i_is_allocation(base) || is_constant_data(base))
        return BASE_PRIVATE;
    return LLVMIsAGlobalVariable(base) ? BASE_GLOBAL : BASE_UNKNOWN;
}

static uint32_t add_base(struct finder *finder, LLVMValueRef base, enum base_kind kind)
{
    struct sets *sets = finder->sets;
    uint32_t number = (uint32_t)sets->bases.count;
    if (ARRAY_PUSH(sets->views[VIEW_ONE_CALL].base_kinds, (uint8_t)kind) &&
        ARRAY_PUSH(sets->bases, base) &&
        (!base || sd3i_index_put(&finder->bases, (uintptr_t)base, number)))
        return number;
    finder->failed = true;
    return ESCAPED_MEMORY;
}

static uint32_t base_number(struct finder *finder, LLVMValueRef base)
{
    if (!base)
        return ESCAPED_MEMORY;
    uint32_t number = sd3i_index_get(&finder->bases, (uintptr_t)base);
    return number != NO_NODE ? number : add_base(finder, base, kind_of(base));
}

static bool same_location(const struct location *a, const struct location *b)
{
    return a->base == b->base && a->low == b->low && a->high == b->high && a->offset == b->offset &&
           a->size == b->size && a->stride == b->stride && a->is_exact == b->is_exact;
}

static uintptr_t hash_location(const struct location *location)
{
    const uint64_t parts[] = {location->base,           (uint64_t)location->low,
                              (uint64_t)location->high, (uint64_t)location->offset,
                              location->size,           location->stride,
                              location->is_exact};
    uint64_t hash = 1;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_u64(hash ^ hash >> 32 ^ parts[i]);
    return (uintptr_t)hash | 1;
}

static void add_to_view(struct finder *finder, enum view view, struct memory_access access,
                        const struct location *location)
{
    struct accesses *accesses = &finder->sets->views[view];
    uintptr_t hash = hash_location(location);
    access.location = sd3i_index_get(&finder->locations[view], hash);
    if (access.location == NO_NODE ||
        !same_location(&accesses->locations.items[access.location], location)) {
        access.location = (uint32_t)accesses->locations.count;
        finder->failed |= !ARRAY_PUSH(accesses->locations, *location) ||
                          !sd3i_index_put(&finder->locations[view], hash, access.location);
    }
    finder->failed |= !ARRAY_PUSH(accesses->list, access);
}

static void add_accesses(struct finder *finder, uint32_t instruction, struct location location,
                         const struct pointer_effect *effect, struct location moved)
{
    bool is_exact = location.is_exact;
    for (unsigned mode = READS; mode <= WRITES; mode++) {
        if (!(effect->modes & mode))
            continue;
        location.is_exact = is_exact && !(effect->optional & mode);
        add_to_view(finder, VIEW_ONE_CALL, (struct memory_access){instruction, 0, mode == WRITES},
                    &location);
        finder->failed |= !ARRAY_PUSH(finder->moved, moved);
    }
}

static void add_whole(struct finder *finder, uint32_t instruction, uint32_t base, unsigned modes)
{
    struct location location = EVERY_BYTE;
    location.base = base;
    add_accesses(finder, instruction, location, &(struct pointer_effect){modes}, location);
}

/* Objects that are made in a loop are apart from each other, so their offsets still compare. */
static bool may_move(const struct finder *finder, LLVMValueRef base)
{
    uint32_t number = sd3i_index_get(&finder->pointers.numbers, (uintptr_t)base);
    return number != NO_NODE && finder->sets->body->is_in_cycle[number] &&
           kind_of(base) == BASE_UNKNOWN;
}

static void add_pointer(struct finder *finder, uint32_t instruction, LLVMValueRef pointer,
                        struct pointer_effect effect)
{
    struct address address = sd3i_pointer_address(&finder->pointers, pointer);
    uint32_t base = base_number(finder, address.base);
    if (finder->failed)
        return;
    uint8_t *kind = &finder->sets->views[VIEW_ONE_CALL].base_kinds.items[base];
    /* What a recursive function lends may come back to it as an argument. */
    bool escapes =
        (effect.is_lent && finder->sets->body->is_recursive) ||
        (effect.is_kept && !sd3i_pointer_is_followed(&finder->pointers, instruction, address.base));
    if (address.base && is_constant_data(address.base))
        effect.modes &= READS;
    else if (*kind == BASE_PRIVATE && escapes)
        *kind = BASE_ESCAPED;

    if (!effect.modes || !effect.size)
        return;
    if (address.base && sd3i_is_errno(address.base))
        add_whole(finder, instruction, HIDDEN_STATE, effect.modes);
    if (effect.is_anywhere || !address.base || may_move(finder, address.base)) {
        add_whole(finder, instruction, base, effect.modes);
        return;
    }
    struct location location = sd3i_address_extent(&address, effect.size);
    location.base = base;
    /* The optimizer writes the choice of a field as arithmetic, and only the tag tells. */
    if (address.stride || !sd3i_is_tagged_as_field(
                              finder->sets->body->instructions.items[instruction], address.offset))
        sd3i_address_let_base_move(&address);
    add_accesses(finder, instruction, location, &effect,
                 sd3i_address_extent(&address, effect.size));
}

static void add_instruction(struct finder *finder, uint32_t number)
{
    LLVMValueRef instruction = finder->sets->body->instructions.items[number];
    struct wider_effect wider = sd3i_wider_effect(instruction);
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAInstruction(operand) && sd3i_is_set_member(operand)) {
            uint32_t writer = sd3i_index_get(&finder->pointers.numbers, (uintptr_t)operand);
            finder->failed |= !ARRAY_PUSH(finder->sets->uses, (struct graph_edge){writer, number});
        }
        bool is_empty = sd3i_is_call(instruction) &&
                        (LLVMIsAFunction(operand) || LLVMIsAConstantPointerNull(operand));
        if (sd3i_is_pointer(operand) && !is_empty)
            add_pointer(finder, number, operand,
                        sd3i_pointer_effect(instruction, i, &wider, finder->pointers.layout));
    }
    if (sd3i_is_allocation(instruction))
        add_whole(finder, number, base_number(finder, instruction), WRITES);
    add_whole(finder, number, ESCAPED_MEMORY, wider.escaped);
    add_whole(finder, number, HIDDEN_STATE, wider.hidden);
}

static bool outlasts_call(const struct sets *sets, uint32_t base)
{
    switch (sets->views[VIEW_ONE_CALL].base_kinds.items[base]) {
    case BASE_PRIVATE:
        return base == HIDDEN_STATE;
    case BASE_ESCAPED:
        return sets->body->is_recursive || sd3i_is_allocation(sets->bases.items[base]);
    default:
        return true;
    }
}

static void derive_views(struct finder *finder)
{
    struct sets *sets = finder->sets;
    const struct accesses *all = &sets->views[VIEW_ONE_CALL];
    for (size_t i = 0; i < all->base_kinds.count; i++) {
        /* To the next call, an object that this one made is an old one. */
        uint8_t kind = all->base_kinds.items[i];
        finder->failed |= !ARRAY_PUSH(sets->views[VIEW_SURE].base_kinds, BASE_PRIVATE) ||
                          !ARRAY_PUSH(sets->views[VIEW_ACROSS].base_kinds,
                                      kind == BASE_ESCAPED ? BASE_GLOBAL : kind);
    }
    for (size_t i = 0; i < all->list.count; i++) {
        struct memory_access access = all->list.items[i];
        struct location location = all->locations.items[access.location];
        uint32_t base = location.base;
        if (location.is_exact)
            add_to_view(finder, VIEW_SURE, access, &location);
        if (!outlasts_call(sets, base))
            continue;
        uint8_t kind = all->base_kinds.items[base];
        if (kind == BASE_ARGUMENT || kind == BASE_UNKNOWN)
            location = finder->moved.items[i];
        location.base = base;
        location.is_exact = false;
        add_to_view(finder, VIEW_ACROSS, access, &location);
    }
}

bool sd3i_sets_find(struct sets *sets, const struct body *body)
{
    uint32_t count = (uint32_t)body->instructions.count;
    *sets = (struct sets){body, .one_block = {0, count}};
    struct finder finder = {sets};
    finder.failed = !sd3i_pointers_find(&finder.pointers, body);
    add_base(&finder, NULL, BASE_UNKNOWN);
    add_base(&finder, NULL, BASE_PRIVATE);
    unsigned place = 1;
    for (LLVMValueRef at = LLVMGetFirstParam(body->function); at;
         at = LLVMGetNextParam(at), place++)
        if (sd3i_is_pointer(at))
            add_base(&finder, at,
                     sd3i_attribute(body->function, place, "byval") ? BASE_PRIVATE : BASE_ARGUMENT);
    for (uint32_t i = 0; i < count && !finder.failed; i++)
        add_instruction(&finder, i);
    if (!finder.failed)
        derive_views(&finder);

    sd3i_pointers_free(&finder.pointers);
    free(finder.bases.slots);
    for (int view = 0; view < VIEWS; view++)
        free(finder.locations[view].slots);
    free(finder.moved.items);
    return !finder.failed;
}

void sd3i_sets_free(struct sets *sets)
{
    free(sets->bases.items);
    free(sets->uses.items);
    for (int view = 0; view < VIEWS; view++) {
        free(sets->views[view].base_kinds.items);
        free(sets->views[view].locations.items);
        free(sets->views[view].list.items);
    }
    *sets = (struct sets){0};
}

struct problem sd3i_sets_problem(const struct sets *sets, enum view view)
{
    static const struct graph_edge again = {0, 0};
    const struct body *body = sets->body;
    const struct accesses *accesses = &sets->views[view];
    bool is_across = view == VIEW_ACROSS;
    return (struct problem){
        .instruction_count = (uint32_t)body->instructions.count,
        .block_count = is_across ? 1 : (uint32_t)body->block_starts.count - 1,
        .block_starts = is_across ? sets->one_block : body->block_starts.items,
        .edge_count = is_across ? 1 : body->edges.count,
        .edges = is_across ? &again : body->edges.items,
        .use_count = is_across ? 0 : sets->uses.count,
        .uses = sets->uses.items,
        .base_count = (uint32_t)accesses->base_kinds.count,
        .base_kinds = accesses->base_kinds.items,
        .location_count = (uint32_t)accesses->locations.count,
        .locations = accesses->locations.items,
        .access_count = (uint32_t)accesses->list.count,
        .accesses = accesses->list.items,
    };
}
