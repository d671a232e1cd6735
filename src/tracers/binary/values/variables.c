/* Declares what a loop assigns, in the source's terms where there are any. */
#include "tracers/binary/values/loop.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Leaves room for those in memory, and for other copies of the loop. */
enum {
    MOST_DECLARED = SD3_MAX_VARIABLES / 16
};

struct declaration {
    struct loop_reader *reader;
    text_list *texts;
    uint32_t phi;
    const struct frame_variable *variable;
    sd3_variable_info info;
};

__attribute__((format(printf, 2, 3))) static const char *spell(struct declaration *declaration,
                                                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    bool is_written = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    if (is_written && ARRAY_PUSH(*declaration->texts, text))
        return text;
    if (is_written)
        free(text);
    declaration->reader->flow->is_out_of_memory = true;
    return NULL;
}

static uint64_t header_address(const struct loop_reader *reader)
{
    return address_of_block(reader->flow->routine, reader->shape->header);
}

static const char *register_variable(const struct loop_reader *reader, uint32_t location)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    if (location >= REGISTER_COUNT)
        return NULL;
    unsigned number = location < R8 ? dwarf_numbers[location] : location + (location >= XMM0);
    return source_register_name(reader->flow->source, header_address(reader), number);
}

/* Copies of a loop are declared as one, so the name is this copy's alone. */
static const char *make_up_name(struct declaration *declaration, uint32_t location)
{
    const struct silent_slot *slot = slot_of(declaration->reader->flow, location);
    uint64_t address = header_address(declaration->reader);
    if (slot && !is_realigned(slot->range.offset))
        return spell(declaration, "frame%+" PRId64 "@0x%" PRIx64, slot->range.offset, address);
    if (slot)
        return spell(declaration, "slot%" PRIu32 "@0x%" PRIx64, location - FIRST_SLOT, address);
    const char *name = location == OTHER_REGISTERS ? "registers" : "flags";
    if (location < REGISTER_COUNT)
        name = ZydisRegisterGetString(location < XMM0 ? ZYDIS_REGISTER_RAX + location
                                                      : ZYDIS_REGISTER_XMM0 + (location - XMM0));
    return spell(declaration, "%s@0x%" PRIx64, name, address);
}

/* The variable from before the loop that a node is the whole value of, or NULL. */
static const struct frame_variable *variable_read_by(const struct loop_reader *reader, uint32_t n)
{
    const struct dataflow *flow = reader->flow;
    uint8_t narrowest = WHOLE;
    for (; node_at(flow, n)->location == NO_INDEX; n = input_of(flow, node_at(flow, n), 0)) {
        if (node_at(flow, n)->kind != NODE_COPY)
            return NULL;
        narrowest = node_at(flow, n)->size < narrowest ? node_at(flow, n)->size : narrowest;
    }
    const struct silent_slot *slot = slot_of(flow, node_at(flow, n)->location);
    return slot && !slot->is_shared && narrowest >= slot->range.size && !holds_node(reader, n)
               ? slot->variable
               : NULL;
}

static const char *spell_step(struct declaration *declaration)
{
    const struct frame_variable *variable = declaration->variable;
    struct advance step;
    if (!variable || !(variable->is_integer || variable->element_size) ||
        variable->range.size > 8 || !find_step(declaration->reader, declaration->phi, &step) ||
        step.is_floating)
        return NULL;
    int64_t unit = variable->element_size ? variable->element_size : 1;
    if (step.term == NO_INDEX) {
        unsigned unused_bits = 64 - 8 * (unsigned)variable->range.size;
        int64_t bytes = (int64_t)(step.constant << unused_bits) >> unused_bits;
        return bytes % unit || !bytes ? NULL : spell(declaration, "%" PRId64, bytes / unit);
    }
    const struct frame_variable *term = step.term == SEVERAL_TERMS || step.constant || unit != 1
                                            ? NULL
                                            : variable_read_by(declaration->reader, step.term);
    if (!term || !term->is_integer)
        return NULL;
    /* A narrower step must be widened as its type says, and negating it may not give the same. */
    if (term->range.size < variable->range.size) {
        struct extension widened =
            extension_of(declaration->reader->flow, step.term, (uint8_t)variable->range.size);
        if (step.is_subtracted || widened.size != term->range.size ||
            widened.is_signed != term->is_signed)
            return NULL;
    }
    return spell(declaration, "%s%s", step.is_subtracted ? "-" : "", term->name);
}

/* OpenMP's counter is assigned by the loop's increment alone. */
static bool is_counter(const struct declaration *declaration)
{
    const struct loop_reader *reader = declaration->reader;
    if (declaration->phi != reader->counter || (declaration->info.flags & SD3_VARIABLE_FLOATING))
        return false;
    uint32_t location = node_at(reader->flow, declaration->phi)->location, assignments = 0;
    for (size_t i = 0; i < reader->nodes.count; i++) {
        const struct node *node = node_at(reader->flow, reader->nodes.items[i]);
        assignments += node->location == location && node->kind == NODE_COPY;
    }
    return assignments <= 1;
}

/* Whether nothing assigned the location before the loop, or a loop around it, began. */
static bool starts_unassigned(const struct dataflow *flow, uint32_t n)
{
    while (node_at(flow, n)->kind == NODE_PHI) {
        uint32_t earlier = n;
        for (uint32_t i = 0; i < node_at(flow, n)->input_count; i++) {
            uint32_t input = input_of(flow, node_at(flow, n), i);
            earlier = input < earlier ? input : earlier;
        }
        if (earlier == n)
            break;
        n = earlier;
    }
    return node_at(flow, n)->kind == NODE_ENTRY;
}

/* Its clauses will be pasted into the source. False if it needs no declaration. */
static bool describe_literally(struct declaration *declaration)
{
    struct loop_reader *reader = declaration->reader;
    const struct node *phi = node_at(reader->flow, declaration->phi);
    const struct silent_slot *slot = slot_of(reader->flow, phi->location);
    const struct frame_variable *variable = declaration->variable;
    sd3_variable_info *info = &declaration->info;
    if (!phi->demand && !info->name)
        return false;
    if (is_declared_in_body(reader, variable) && !slot->is_shared &&
        (!phi->demand || starts_unassigned(reader->flow, declaration->phi)))
        return false;
    find_role(reader, declaration->phi, info);
    if (!info->name && info->role == SD3_ROLE_TEMPORARY &&
        !(info->flags & SD3_VARIABLE_CONDITIONAL))
        return false;
    if (variable && variable->is_floating)
        info->flags |= SD3_VARIABLE_FLOATING;
    if (info->role == SD3_ROLE_INDUCTION && is_counter(declaration))
        info->role = SD3_ROLE_COUNTER;
    if (info->role == SD3_ROLE_INDUCTION) {
        info->step = spell_step(declaration);
        info->flags |= phi->size == 8 ? SD3_VARIABLE_WIDE : 0;
    }
    if (!variable || slot->is_shared)
        info->flags |= SD3_VARIABLE_UNNAMEABLE;
    return true;
}

/* It gets no pragma, so the compiler's inductions and temporaries are of no account. */
static bool describe_machine_code(struct declaration *declaration)
{
    sd3_variable_info *info = &declaration->info;
    if (!node_at(declaration->reader->flow, declaration->phi)->demand ||
        variation_of(declaration->reader, declaration->phi) == INVARIANT)
        return false;
    find_role(declaration->reader, declaration->phi, info);
    if (info->role == SD3_ROLE_INDUCTION)
        return info->flags & SD3_VARIABLE_FLOATING;
    return info->role != SD3_ROLE_TEMPORARY || (info->flags & SD3_VARIABLE_CONDITIONAL);
}

void declare_variables(struct loop_reader *reader, text_list *texts)
{
    struct dataflow *flow = reader->flow;
    uint32_t header = reader->shape->header;
    for (uint32_t n = flow->block_starts[header];
         n < flow->block_starts[header + 1] && !has_failed(flow); n++) {
        uint32_t location = node_at(flow, n)->location;
        if (!is_header_phi(reader, node_at(flow, n)) || location == MEMORY)
            continue;
        const struct silent_slot *slot = slot_of(flow, location);
        struct declaration declaration = {reader, texts, n, slot ? slot->variable : NULL};
        sd3_variable_info *info = &declaration.info;
        if (flow->is_literal || node_at(flow, n)->demand)
            info->name = declaration.variable ? declaration.variable->name
                                              : register_variable(reader, location);
        if (!(flow->is_literal ? describe_literally : describe_machine_code)(&declaration))
            continue;
        if (!info->name)
            info->name = make_up_name(&declaration, location);
        if (reader->values->variables.count == MOST_DECLARED || reader->steps >= MOST_STEPS) {
            reader->steps = MOST_STEPS;
            return;
        }
        flow->is_out_of_memory |= !ARRAY_PUSH(reader->values->variables, *info);
    }
}
