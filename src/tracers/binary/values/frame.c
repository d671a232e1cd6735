#include "tracers/binary/values/frame.h"

#include <stdlib.h>

enum {
    LARGEST_SLOT = 32,
    X87_SIZE = 10,
    ARGUMENT_ALIGNMENT = 16
};

enum {
    READS = 1 << 0,
    WRITES = 1 << 1,
    ESCAPES = 1 << 2,
    AT_STACK_TOP = 1 << 3
};

/* An access, or the stretch of the frame that a pointer may reach. */
struct mention {
    int64_t start;
    int64_t end;
    unsigned how;
};

struct survey {
    struct frame *frame;
    bool is_literal;
    int64_t next_argument; /* A slot below it follows on from an outgoing one. */
    ARRAY_OF(struct mention) mentions;
};

static int64_t end_of(struct frame_range range)
{
    return (int64_t)((uint64_t)range.offset + range.size);
}

/* The number of variables that start at or below an offset. */
static size_t variables_up_to(const struct frame *frame, int64_t offset)
{
    size_t low = 0, high = frame->variable_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frame->variables[middle].range.offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct frame_variable *variable_around(const struct frame *frame, int64_t offset)
{
    const struct frame_variable *widest = NULL;
    size_t last = variables_up_to(frame, offset);
    for (size_t i = last; i-- > 0;) {
        const struct frame_variable *variable = &frame->variables[i];
        if (variable->range.offset != frame->variables[last - 1].range.offset)
            break;
        if (end_of(variable->range) > (widest ? end_of(widest->range) : offset))
            widest = variable;
    }
    return widest;
}

uint32_t silent_slot_at(const struct frame *frame, int64_t offset)
{
    size_t low = 0, high = frame->slots.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frame->slots.items[middle].range.offset == offset)
            return (uint32_t)middle;
        if (frame->slots.items[middle].range.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_INDEX;
}

/* A pointer reaches its variable or, if it has none, everything up to the next one. */
static bool note_escape(struct survey *survey, int64_t offset, bool is_indexed)
{
    const struct frame *frame = survey->frame;
    survey->frame->has_escapes = true;
    if (offset == NO_OFFSET)
        return true;
    struct mention mention = {offset, offset < 0 ? 0 : INT64_MAX, ESCAPES};
    const struct frame_variable *variable = variable_around(frame, offset);
    size_t next = variables_up_to(frame, offset);
    if (is_realigned(offset)) {
        /* The run cannot guard these slots, so none is trusted. */
        mention = (struct mention){offset * 2, offset / 2, ESCAPES};
    } else if (variable) {
        /* The displacement of a[i - 1] may fall in a neighbour. */
        if (is_indexed && variable->is_scalar)
            return true;
        mention = (struct mention){variable->range.offset, end_of(variable->range), ESCAPES};
    } else if (next < frame->variable_count) {
        mention.end = frame->variables[next].range.offset;
    }
    return ARRAY_PUSH(survey->mentions, mention);
}

static bool note_operand(struct survey *survey, struct pointers at,
                         const ZydisDecodedOperand *operand)
{
    bool is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    ZydisRegister base = ZYDIS_REGISTER_NONE;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        base = operand->mem.base;
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_read)
        base = whole_register(operand->reg.value);
    int64_t offset = offset_in(at, base);
    if (offset == NO_OFFSET)
        return base != ZYDIS_REGISTER_RSP || note_escape(survey, NO_OFFSET, false);
    /* Literal code reaches its variables from the frame pointer. It only saves the stack pointer,
       or copies arguments there. */
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return note_escape(survey,
                           survey->is_literal && base == ZYDIS_REGISTER_RSP &&
                                   !variable_around(survey->frame, offset)
                               ? NO_OFFSET
                               : offset,
                           false);
    offset += operand->mem.disp.value;
    if (operand->mem.index || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM)
        return note_escape(survey, offset, operand->mem.index);
    struct mention mention = {offset, offset + (operand->size + 7) / 8, is_read ? READS : 0};
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        mention.how |= WRITES;
    if (at.stack != NO_OFFSET && offset >= at.stack && offset - at.stack < ARGUMENT_ALIGNMENT)
        mention.how |= AT_STACK_TOP;
    return ARRAY_PUSH(survey->mentions, mention);
}

static bool note_mentions(struct survey *survey, const struct routine *routine)
{
    const struct frame *frame = survey->frame;
    for (size_t i = 0; i < routine->instructions.count; i++) {
        struct decoded decoded;
        size_t next = i + 1 < routine->instructions.count ? i + 1 : i;
        if (!decode(routine->image, routine->instructions.items[i].address, &decoded) ||
            decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP ||
            keeps_frame(&decoded, &frame->pointers[next]))
            continue;
        for (unsigned k = 0; k < decoded.info.operand_count_visible; k++)
            if (!note_operand(survey, frame->pointers[i], &decoded.operands[k]))
                return false;
    }
    /* Arrays and structs stay in memory, whoever reaches them. */
    for (size_t i = 0; i < frame->variable_count; i++) {
        struct frame_range range = frame->variables[i].range;
        if (!frame->variables[i].is_scalar &&
            !ARRAY_PUSH(survey->mentions, (struct mention){range.offset, end_of(range), ESCAPES}))
            return false;
    }
    return true;
}

static int compare_mentions(const void *a, const void *b)
{
    const struct mention *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

/* `all` joins the mentions that overlap, and they have one start. */
static bool add_slot(struct survey *survey, struct mention all)
{
    struct frame *frame = survey->frame;
    uint64_t size = (uint64_t)all.end - (uint64_t)all.start;
    bool is_filled = (all.how & WRITES) || all.start >= 0;
    if ((all.how & ESCAPES) || !is_filled || size == 0 || size > LARGEST_SLOT)
        return true;
    struct silent_slot slot = {
        {all.start, size}, variable_around(frame, all.start), false, all.how & READS};
    if (slot.variable) {
        struct frame_range named = slot.variable->range;
        if (named.offset != all.start || (named.size != size && size != X87_SIZE)) {
            if (survey->is_literal)
                return true;
            slot.variable = NULL;
        }
        size_t last = variables_up_to(frame, all.start);
        while (slot.variable && last-- > 0 && frame->variables[last].range.offset == all.start)
            slot.is_shared |= frame->variables[last].name != slot.variable->name ||
                              frame->variables[last].line != slot.variable->line;
    } else if (!slot.is_read) {
        slot.is_outgoing = (all.how & AT_STACK_TOP) || all.start < survey->next_argument;
    }
    survey->next_argument = slot.is_outgoing ? all.end + ARGUMENT_ALIGNMENT : NO_OFFSET;
    return ARRAY_PUSH(frame->slots, slot);
}

static bool find_slots(struct survey *survey)
{
    struct mention *mentions = survey->mentions.items;
    size_t count = survey->mentions.count;
    if (count > 0)
        qsort(mentions, count, sizeof *mentions, compare_mentions);
    for (size_t i = 0; i < count;) {
        struct mention all = mentions[i];
        for (i++; i < count && mentions[i].start < all.end; i++) {
            all.how |= mentions[i].start == all.start ? mentions[i].how : ESCAPES;
            all.end = mentions[i].end > all.end ? mentions[i].end : all.end;
        }
        if (!add_slot(survey, all))
            return false;
    }
    return true;
}

bool find_frame(struct frame *frame, const struct routine *routine, struct source *source)
{
    *frame =
        (struct frame){.pointers = calloc(routine->instructions.count, sizeof(struct pointers))};
    struct survey survey = {frame, source_is_literal(source, routine), NO_OFFSET};
    bool is_found = frame->pointers && track_pointers(routine, frame->pointers) &&
                    source_frame(source, routine, &frame->variables, &frame->variable_count) &&
                    note_mentions(&survey, routine) && find_slots(&survey);
    free(survey.mentions.items);
    return is_found;
}

void free_frame(struct frame *frame)
{
    free(frame->pointers);
    free(frame->slots.items);
}

bool list_silent_slots(const struct frame *frame, struct values *values)
{
    for (size_t i = 0; i < frame->slots.count; i++) {
        const struct silent_slot *slot = &frame->slots.items[i];
        if (is_realigned(slot->range.offset))
            continue;
        bool is_guarded = frame->has_escapes && !slot->is_outgoing && slot->range.offset < 0;
        if (!ARRAY_PUSH(values->silent, slot->range) ||
            (is_guarded && !ARRAY_PUSH(values->guarded, slot->range)))
            return false;
    }
    return true;
}
