/*
 * names.c - follows addresses through the registers, from the variables that they are made from.
 *
 * A name is only a label for the report, so a likely one will do.
 */
#include "tracers/binary/source/names.h"

#include "tracers/binary/decode.h"
#include "tracers/binary/source/demangle.h"
#include "tracers/binary/source/designators.h"
#include "tracers/binary/source/registers.h"

#include <stdlib.h>

enum {
    GENERAL_REGISTERS = 16
};

/* An address in the frame or among the statics gets its name once it is used. */
struct content {
    enum {
        HOLDS_UNKNOWN,
        HOLDS_FRAME_ADDRESS,
        HOLDS_STATIC_ADDRESS,
        HOLDS_DESIGNATOR
    } kind;
    bool is_spent; /* An instruction has used it. Literal code uses an address only once. */
    bool is_guess; /* Another path may bring another. */
    struct designator place;
};

struct registers {
    struct content of[GENERAL_REGISTERS];
};

struct walk {
    struct study *study;
    uint32_t instruction;
    struct decoded decoded;
    struct registers registers;
};

static unsigned index_of(ZydisRegister part)
{
    return (unsigned)(whole_register(part) - ZYDIS_REGISTER_RAX);
}

static struct content designated(struct designator place)
{
    return (struct content){place.text ? HOLDS_DESIGNATOR : HOLDS_UNKNOWN, .place = place};
}

static struct content content_of(const struct walk *walk, ZydisRegister name)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    const struct study *study = walk->study;
    if (ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_GPR64)
        return (struct content){0};
    unsigned number = dwarf_numbers[index_of(name)];
    if (study->frame_register.is_known && study->frame_register.number == number)
        return (struct content){HOLDS_FRAME_ADDRESS, .place.offset = study->frame_register.offset};
    struct held_variable held = held_in(study->source, walk->decoded.address, number);
    if (!held.local)
        return walk->registers.of[index_of(name)];
    struct designator variable = {held.local->name, type_of(held.local->entry)};
    return designated(held.is_indirect ? variable : pointee_of(study->source, variable));
}

static void move_by(struct content *content, int64_t distance)
{
    content->place.offset = (int64_t)((uint64_t)content->place.offset + (uint64_t)distance);
}

static bool is_spelled(struct content content)
{
    return content.kind == HOLDS_FRAME_ADDRESS || content.kind == HOLDS_STATIC_ADDRESS;
}

static struct root root_of(struct content address)
{
    return (struct root){address.kind == HOLDS_FRAME_ADDRESS ? ROOT_IN_FRAME : ROOT_STATIC,
                         address.place.is_subscripted, (uint64_t)address.place.offset};
}

/* Without a type, whatever is loaded may be a pointer; so a sum keeps the surer of two. */
static struct content sum_of(struct content a, struct content b)
{
    bool is_guess = is_spelled(a) && is_spelled(b);
    if (!a.kind || (b.kind && a.kind == HOLDS_DESIGNATOR && !is_entry(&a.place.type)))
        a = b;
    a.place.is_subscripted = true;
    a.is_guess |= is_guess;
    return a;
}

static struct content static_address_if_known(const struct walk *walk, uint64_t address)
{
    return static_at(walk->study->source, walk->study->unit, address).name
               ? (struct content){HOLDS_STATIC_ADDRESS, .place.offset = (int64_t)address}
               : (struct content){0};
}

static struct content address_in(const struct walk *walk, const ZydisDecodedOperand *operand)
{
    uint64_t fixed = fixed_address(&walk->decoded, operand);
    int64_t displacement = operand->mem.disp.value;
    if (operand->mem.segment == ZYDIS_REGISTER_FS)
        return (struct content){0};
    if (fixed)
        return (struct content){HOLDS_STATIC_ADDRESS, .place.offset = (int64_t)fixed};
    struct content address = content_of(walk, operand->mem.base);
    if (operand->mem.index)
        address = sum_of(address, operand->mem.scale == 1 ? content_of(walk, operand->mem.index)
                                                          : (struct content){0});
    if (!address.kind)
        return sum_of(static_address_if_known(walk, (uint64_t)displacement), address);
    move_by(&address, displacement);
    return address;
}

/* The object of so many bytes at an address. `*leads_to` is where its value points. */
static const char *name_object(const struct walk *walk, struct content address, uint64_t size,
                               struct content *leads_to)
{
    struct study *study = walk->study;
    struct designator place = address.place;
    *leads_to = (struct content){0};
    if (address.kind == HOLDS_FRAME_ADDRESS) {
        const struct slot *slot = slot_at(study, walk->instruction, place.offset);
        if (!slot)
            return NULL;
        place = (struct designator){slot->local->name, type_of(slot->local->entry)};
        if (slot->is_indirect) {
            *leads_to = designated(place);
            return place.text;
        }
        place.offset = address.place.offset - slot->range.offset;
    } else if (address.kind == HOLDS_STATIC_ADDRESS) {
        uint64_t at = (uint64_t)place.offset, target;
        struct static_variable variable = static_at(study->source, study->unit, at);
        const char *import = variable.name ? NULL : image_import(study->source->image, at);
        if (!variable.name && image_pointer(study->source->image, at, &target))
            *leads_to = static_address_if_known(walk, target);
        if (import && !leads_to->kind)
            *leads_to = designated((struct designator){demangle(study->source, import)});
        place = (struct designator){variable.name, type_of(variable.entry),
                                    (int64_t)(at - variable.address)};
    }
    place = narrowed(study->source, place, size);
    if (place.text && size == sizeof(uint64_t))
        *leads_to = designated(pointee_of(study->source, place));
    if (study->unit && study->unit->is_fortran)
        leads_to->place.is_pointee = false;
    return place.text;
}

/* Names the instruction's access, and returns the value of its second operand. */
static struct content name_access(const struct walk *walk, struct access_name *name)
{
    struct content value = {0};
    for (unsigned i = 0; i < walk->decoded.info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &walk->decoded.operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || name->text ||
            walk->decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP ||
            (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
             operand->mem.base == ZYDIS_REGISTER_RSP))
            continue;
        value = address_in(walk, operand);
        if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
            return value;
        if (is_spelled(value) && !value.is_guess && !value.is_spent)
            name->root = root_of(value);
        name->size = operand->size / 8u;
        name->text = name_object(walk, value, operand->size / 8u, &value);
        name->reads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
        name->writes |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    }
    const ZydisDecodedOperand *second = &walk->decoded.operands[1];
    if (walk->decoded.info.operand_count_visible < 2 || second->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return value;
    return second->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? content_of(walk, second->reg.value)
               : static_address_if_known(walk, second->imm.value.u);
}

static struct content result_of(const struct walk *walk, struct content value)
{
    const ZydisDecodedOperand *operands = walk->decoded.operands;
    ZydisMnemonic mnemonic = walk->decoded.info.mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_LEA)
        return value;
    if (mnemonic != ZYDIS_MNEMONIC_ADD && mnemonic != ZYDIS_MNEMONIC_SUB)
        return (struct content){0};
    struct content old = content_of(walk, operands[0].reg.value);
    if (operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE || (!old.kind && value.kind))
        return sum_of(old, mnemonic == ZYDIS_MNEMONIC_ADD ? value : (struct content){0});
    move_by(&old,
            mnemonic == ZYDIS_MNEMONIC_ADD ? operands[1].imm.value.s : -operands[1].imm.value.s);
    /* In optimized code, this is how a pointer walks an array. */
    old.place.is_subscripted |= !walk->study->is_literal;
    return old;
}

static void note_taking(struct walk *walk, struct content address, bool is_lent)
{
    struct taking taking = {root_of(address), walk->instruction, is_lent};
    if (is_spelled(address) && !address.is_spent && walk->study->is_literal)
        note_success(walk->study->source, ARRAY_PUSH(walk->study->takings, taking));
}

static void spend(struct walk *walk, ZydisRegister name)
{
    if (index_of(name) < GENERAL_REGISTERS)
        walk->registers.of[index_of(name)].is_spent = true;
}

/* Notes the addresses that an instruction takes out of sight. `value` is its second operand's. */
static void note_uses(struct walk *walk, struct access_name *name, struct content value,
                      struct content result)
{
    const struct decoded *decoded = &walk->decoded;
    const ZydisDecodedOperand *first = &decoded->operands[0];
    bool is_push = decoded->info.mnemonic == ZYDIS_MNEMONIC_PUSH;
    bool is_fortran = walk->study->unit && walk->study->unit->is_fortran;
    bool is_in_frame = name->root.kind == ROOT_IN_FRAME;
    name->keeps_pointer = name->writes && !is_in_frame && name->size == sizeof(uint64_t) &&
                          decoded->info.mnemonic == ZYDIS_MNEMONIC_MOV && value.kind;
    /* Fortran passes some arguments on the stack, or in a descriptor. */
    bool is_lent = is_fortran && (is_push || (is_in_frame && name->writes && !name->text));
    if (!is_spelled(result) && decoded->info.operand_count_visible > 1)
        note_taking(walk, value, is_lent);
    if (!is_spelled(result) && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        first->actions & ZYDIS_OPERAND_ACTION_MASK_READ &&
        index_of(first->reg.value) < GENERAL_REGISTERS)
        note_taking(walk, walk->registers.of[index_of(first->reg.value)], is_lent);
    if (is_push && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        note_taking(walk, static_address_if_known(walk, first->imm.value.u), is_lent);
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            spend(walk, operand->mem.base);
            spend(walk, operand->mem.index);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                   operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
            spend(walk, operand->reg.value);
        }
    }
}

static void step(struct walk *walk, struct access_name *name)
{
    static const ZydisRegister clobbered[] = {
        ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RDX,
        ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_R8,
        ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R11};
    const struct decoded *decoded = &walk->decoded;
    struct content value = name_access(walk, name);
    struct content result = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER
                                ? result_of(walk, value)
                                : (struct content){0};
    note_uses(walk, name, value, result);
    /* Should an address be used again after all, it is no longer followed. */
    result.is_guess |= result.is_spent;
    result.is_spent = false;
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            index_of(operand->reg.value) < GENERAL_REGISTERS)
            walk->registers.of[index_of(operand->reg.value)] =
                i == 0 ? result : (struct content){0};
    }
    for (size_t i = 0; decoded->info.mnemonic == ZYDIS_MNEMONIC_CALL && i < COUNT_OF(clobbered);
         i++) {
        note_taking(walk, walk->registers.of[index_of(clobbered[i])], true);
        walk->registers.of[index_of(clobbered[i])] = (struct content){0};
    }
}

/* A block starts with what its latest predecessor left. Only blocks with a successor still to come
   keep their registers. */
struct ending {
    struct registers *registers;
    uint32_t waiting;
};

static void enter_block(struct walk *walk, struct ending *endings, uint32_t block)
{
    const index_list *before = &walk->study->routine->blocks.items[block].predecessors;
    walk->registers = (struct registers){0};
    for (size_t i = 0; i < before->count; i++) {
        struct ending *ending = &endings[before->items[i]];
        if (!ending->registers)
            continue;
        walk->registers = *ending->registers;
        if (--ending->waiting == 0) {
            free(ending->registers);
            ending->registers = NULL;
        }
    }
    for (size_t i = 0; before->count > 1 && i < GENERAL_REGISTERS; i++)
        walk->registers.of[i].is_guess = true;
}

static void leave_block(struct walk *walk, struct ending *ending, uint32_t block)
{
    const index_list *after = &walk->study->routine->blocks.items[block].successors;
    walk->instruction = last_of(walk->study->routine, block);
    /* An address that waits for a call to return is still followed. */
    for (size_t i = 0; i < GENERAL_REGISTERS; i++) {
        if (walk->study->routine->blocks.items[block].end == ENDS_IN_CALL)
            break;
        note_taking(walk, walk->registers.of[i], false);
        walk->registers.of[i].is_spent = true;
    }
    for (size_t i = 0; i < after->count; i++)
        ending->waiting += after->items[i] > block;
    ending->registers = ending->waiting ? malloc(sizeof *ending->registers) : NULL;
    if (ending->registers)
        *ending->registers = walk->registers;
    note_success(walk->study->source, ending->registers || !ending->waiting);
}

const struct access_name *names_of(struct study *study)
{
    const struct routine *routine = study->routine;
    if (study->names)
        return study->names;
    study->names =
        source_allocate(study->source, routine->instructions.count, sizeof *study->names);
    struct ending *endings = study->names ? calloc(routine->blocks.count, sizeof *endings) : NULL;
    if (!note_success(study->source, endings) || !endings)
        return NULL;
    struct walk walk = {study};
    for (uint32_t block = 0; block < routine->blocks.count; block++) {
        enter_block(&walk, endings, block);
        for (walk.instruction = routine->blocks.items[block].first;
             walk.instruction <= last_of(routine, block); walk.instruction++)
            if (decode(routine->image, routine->instructions.items[walk.instruction].address,
                       &walk.decoded))
                step(&walk, &study->names[walk.instruction]);
        leave_block(&walk, &endings[block], block);
    }
    for (size_t i = 0; i < routine->blocks.count; i++)
        free(endings[i].registers);
    free(endings);
    ADOPT_ARRAY(study->source, study->takings);
    return study->names;
}
