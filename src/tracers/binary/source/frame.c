/* frame.c - the variables in a routine's frame, and the loops that make them anew. */
#include "tracers/binary/source/study.h"

#include <stdlib.h>

static struct frame_register frame_register_at(struct source *source, uint64_t address)
{
    struct frame_register found = {0};
    Dwarf_Frame *frame;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_cfi_addrframe(source->unwinding, address, &frame) != 0 &&
        dwarf_cfi_addrframe(dwarf_getcfi(source->dwarf), address, &frame) != 0)
        return found;
    if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1 &&
        operations->atom == DW_OP_bregx)
        found = (struct frame_register){true, (unsigned)operations->number,
                                        -(int64_t)operations->number2};
    free(frame);
    return found;
}

/* A loop's header is past the prologue, and not amid a call's arguments. Without a loop, the
   middle of the entry or of the routine will do. */
static struct frame_register find_frame_register(const struct study *study)
{
    const struct routine *routine = study->routine;
    uint32_t instruction = routine->loops.count
                               ? routine->blocks.items[routine->loops.items[0].header].first
                               : (uint32_t)routine->instructions.count / 2;
    return frame_register_at(study->source, routine->instructions.items[instruction].address);
}

static bool register_offset(const struct study *study, unsigned number, int64_t *offset)
{
    *offset = study->frame_register.offset;
    return study->frame_register.is_known && study->frame_register.number == number;
}

static bool base_offset(const struct study *study, const Dwarf_Op *location, int64_t *offset)
{
    Dwarf_Op *base;
    if (location->atom != DW_OP_fbreg)
        return register_offset(study, (unsigned)(location->atom - DW_OP_breg0), offset);
    *offset = 0;
    return sole_expression(study->procedure->entry, DW_AT_frame_base, &base) == 1 &&
           (base->atom == DW_OP_call_frame_cfa ||
            register_offset(study, (unsigned)(base->atom - DW_OP_reg0), offset));
}

static int compare_slots(const void *a, const void *b)
{
    const struct slot *left = a, *right = b;
    if (left->range.offset != right->range.offset)
        return left->range.offset < right->range.offset ? -1 : 1;
    return (left->local > right->local) - (left->local < right->local);
}

void find_slots(struct study *study)
{
    if (!study->procedure)
        return;
    study->frame_register = find_frame_register(study);
    for (size_t i = 0; i < study->procedure->locals.count; i++) {
        const struct local *local = &study->procedure->locals.items[i];
        Dwarf_Op *location;
        size_t count = sole_expression(local->entry, DW_AT_location, &location);
        struct slot slot = {local, .is_indirect = count == 2 && location[1].atom == DW_OP_deref};
        if ((count != 1 && !slot.is_indirect) ||
            !base_offset(study, location, &slot.range.offset) ||
            (int64_t)location->number != (int32_t)location->number)
            continue;
        slot.range.offset += (int64_t)location->number;
        slot.range.size = slot.is_indirect ? sizeof(uint64_t) : size_of(type_of(local->entry));
        if (slot.range.size)
            note_success(study->source, ARRAY_PUSH(study->slots, slot));
    }
    if (study->slots.count)
        qsort(study->slots.items, study->slots.count, sizeof(struct slot), compare_slots);
    ADOPT_ARRAY(study->source, study->slots);
}

const struct slot *slot_at(const struct study *study, uint32_t instruction, int64_t offset)
{
    const struct slot *found = NULL;
    for (size_t i = 0; i < study->slots.count && study->slots.items[i].range.offset <= offset;
         i++) {
        const struct slot *slot = &study->slots.items[i];
        if ((uint64_t)offset - (uint64_t)slot->range.offset < slot->range.size &&
            (!found || lies_in(study->origins[instruction].scope, slot->local->scope)))
            found = slot;
    }
    return found;
}

static size_t count_in_scope(const struct study *study, const struct block *block,
                             const struct scope *scope)
{
    size_t count = 0;
    for (uint32_t i = block->first; i < block->first + block->count; i++)
        count += lies_in(study->origins[i].scope, scope);
    return count;
}

static bool runs_in_loop(const struct study *study, const struct scope *scope, uint32_t loop)
{
    const index_list *blocks = &study->routine->loops.items[loop].blocks;
    for (size_t i = 0; i < blocks->count; i++)
        if (count_in_scope(study, &study->routine->blocks.items[blocks->items[i]], scope))
            return true;
    return false;
}

/* In literal code a scope's addresses are exact. One that has neither the loop's test nor a way
   back to its header is left in each iteration. */
static bool is_left_each_time(const struct study *study, const struct scope *scope, uint32_t loop)
{
    const struct routine *routine = study->routine;
    const struct machine_loop *machine = &routine->loops.items[loop];
    bool is_tested_outside = false;
    for (size_t i = 0; i < machine->blocks.count; i++) {
        uint32_t block = machine->blocks.items[i];
        bool is_inside = lies_in(study->origins[last_of(routine, block)].scope, scope);
        if (is_inside && has_edge(routine, block, machine->header))
            return false;
        is_tested_outside |= !is_inside && leaves_loop(routine, loop, block);
    }
    return is_tested_outside;
}

/* Clang gives no column, so then the whole line must be in the body. */
static bool is_declared_in_body(const struct loop_match *match, const struct local *local)
{
    struct position position = {match->origin.position.file,
                                (uint32_t)number_of(local->entry, DW_AT_decl_line),
                                (uint32_t)number_of(local->entry, DW_AT_decl_column)};
    if (local->scope->body != body_of(match->origin))
        return is_in_body(match->statement,
                          token_of(match, (struct origin){.scope = local->scope}));
    if (!is_in_body(match->statement, token_of(match, (struct origin){position, local->scope})))
        return false;
    position.column = position.column ? position.column : UINT32_MAX;
    return is_in_body(match->statement, token_at(match->text, position));
}

static bool is_fresh_in(const struct study *study, const struct local *local, uint32_t loop)
{
    const struct loop_match *match = &study->loops[loop];
    if (!local->scope->parent || study->routine->loops.items[loop].irreducible ||
        !runs_in_loop(study, local->scope, loop))
        return false;
    return (match->is_certain && is_declared_in_body(match, local)) ||
           (study->is_literal && is_left_each_time(study, local->scope, loop));
}

/* Variables of different scopes may share bytes, whose past must then stay. */
static bool shares_with_older(const struct study *study, const struct slot *slot, uint32_t loop)
{
    for (size_t i = 0; i < study->slots.count; i++) {
        const struct slot *other = &study->slots.items[i];
        if (other != slot && other->range.offset < slot->range.offset + (int64_t)slot->range.size &&
            slot->range.offset < other->range.offset + (int64_t)other->range.size &&
            runs_in_loop(study, other->local->scope, loop) &&
            !is_fresh_in(study, other->local, loop))
            return true;
    }
    return false;
}

static struct frame_variable describe(const struct slot *slot)
{
    Dwarf_Die type = type_of(slot->local->entry);
    Dwarf_Die element = slot->is_indirect && tag_of(type) != DW_TAG_array_type ? type
                        : slot->is_indirect || is_pointer(type)                ? type_of(type)
                                                                               : (Dwarf_Die){0};
    return (struct frame_variable){slot->local->name,
                                   slot->range,
                                   slot->is_indirect || is_scalar(type),
                                   !slot->is_indirect && is_floating(type),
                                   (uint32_t)min_u64(size_of(element), UINT32_MAX),
                                   (uint32_t)number_of(slot->local->entry, DW_AT_decl_line),
                                   NO_INDEX,
                                   !slot->is_indirect && is_integer(type),
                                   is_signed(type),
                                   !slot->is_indirect && is_truth(type)};
}

static bool is_around(const struct routine *routine, uint32_t outer, uint32_t inner)
{
    return inner != NO_INDEX && loop_holds(routine, outer, routine->loops.items[inner].header);
}

void list_frame_variables(struct study *study)
{
    for (size_t i = 0; i < study->slots.count; i++) {
        const struct slot *slot = &study->slots.items[i];
        struct frame_variable variable = describe(slot);
        /* Inner loops come later. Each copy of a loop gets an entry. */
        for (uint32_t loop = (uint32_t)study->routine->loops.count; loop-- > 0;) {
            if (is_around(study->routine, loop, variable.loop) ||
                !is_fresh_in(study, slot->local, loop) || shares_with_older(study, slot, loop))
                continue;
            variable.loop = loop;
            note_success(study->source, ARRAY_PUSH(study->variables, variable));
        }
        if (variable.loop == NO_INDEX)
            note_success(study->source, ARRAY_PUSH(study->variables, variable));
    }
    ADOPT_ARRAY(study->source, study->variables);
}
