#include "tracers/binary/survey.h"

#include "tracers/binary/decode.h"

enum {
    MOST_JOINED_PARTS = 256,
    MOST_ARGUMENT_DISTANCE = 16
};

static void join(struct survey *survey, const struct part *part)
{
    survey_check(survey, ARRAY_PUSH(survey->joined, (uint32_t)(part - survey->parts->list.items)) &&
                             read_landings(survey->parts->image, &part->code, &survey->landings));
    SORT_BY_ADDRESS(survey->landings);
    /* A jump to its start may have been taken for a tail call. */
    for (uint32_t i = 0; i < survey->followed; i++) {
        struct stop *stop = stop_of(survey, i);
        if (stop->end == ENDS_IN_TAIL_CALL && stop->step.target == part->code.address) {
            stop->end = ENDS_IN_BRANCH;
            survey_link(survey, i, part->code.address);
        }
    }
}

static bool has(const struct survey *survey, uint64_t address)
{
    const struct image *image = survey->parts->image;
    if (survey->is_stray && !part_at(survey->parts, address))
        return image_is_code(image, address) && image_code_kind(image, address) == CODE_PROGRAM;
    for (size_t i = 0; i < survey->joined.count; i++)
        if (span_holds(span_of(&survey->parts->list.items[survey->joined.items[i]]), address))
            return true;
    return false;
}

bool survey_claim(struct survey *survey, uint64_t address, enum jump_kind kind)
{
    if (has(survey, address))
        return true;
    const struct part *part = part_at(survey->parts, address);
    if (!part || survey->joined.count == MOST_JOINED_PARTS ||
        !continues(survey->parts, survey->home, part, address, kind))
        return false;
    join(survey, part);
    return true;
}

uint32_t survey_find(const struct survey *survey, uint64_t address)
{
    return survey->stops.slots ? *ledger_slot(&survey->stops, &address, sizeof address) - 1
                               : NO_INDEX;
}

/* NO_INDEX if no instruction is there. */
static uint32_t stop_at(struct survey *survey, uint64_t address)
{
    uint32_t index = survey_find(survey, address);
    struct step step;
    if (index != NO_INDEX || !read_step(survey->parts->image, address, &step))
        return index;
    struct stop *stop = sd3i_ledger_add(&survey->stops, &address, sizeof address);
    if (!survey_check(survey, stop) || !stop)
        return NO_INDEX;
    *stop = (struct stop){step, ENDS_IN_BRANCH, NO_INDEX};
    return (uint32_t)survey->stops.count - 1;
}

void survey_link(struct survey *survey, uint32_t from, uint64_t address)
{
    survey->is_too_big |= survey->stops.count >= MOST_ROUTINE_INSTRUCTIONS ||
                          survey->arrivals.count >= MOST_ROUTINE_EDGES;
    uint32_t to = survey_failed(survey) ? NO_INDEX : stop_at(survey, address);
    if (to == NO_INDEX)
        return;
    /* A stop's edges are added together, so a repeated one is the latest to its target. */
    uint32_t *last = &stop_of(survey, to)->last_arrival;
    if ((*last == NO_INDEX || survey->arrivals.items[*last].edge.from != from) &&
        survey_check(survey, ARRAY_PUSH(survey->arrivals, (struct arrival){{from, to}, *last})))
        *last = (uint32_t)survey->arrivals.count - 1;
}

uint32_t sole_predecessor(const struct survey *survey, uint32_t stop)
{
    uint32_t last = stop_of(survey, stop)->last_arrival;
    return stop && last != NO_INDEX && survey->arrivals.items[last].earlier == NO_INDEX
               ? survey->arrivals.items[last].edge.from
               : NO_INDEX;
}

/* The C library's `error` exits unless its first argument is 0, and compilers are told so. */
static bool is_fatal_error(const struct survey *survey, uint32_t call)
{
    const struct image *image = survey->parts->image;
    const char *import = import_of(image, &stop_of(survey, call)->step);
    if (!import || (strcmp(import, "error") != 0 && strcmp(import, "error_at_line") != 0))
        return false;
    uint32_t at = call;
    for (int i = 0; i < MOST_ARGUMENT_DISTANCE && (at = sole_predecessor(survey, at)) != NO_INDEX;
         i++) {
        struct decoded decoded;
        const struct step *step = &stop_of(survey, at)->step;
        if (step->flow != FLOW_ON || !decode(image, step->address, &decoded))
            break;
        const ZydisDecodedOperand *operands = decoded.operands;
        if (operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            whole_register(operands[0].reg.value) == ZYDIS_REGISTER_RDI)
            return decoded.info.mnemonic == ZYDIS_MNEMONIC_MOV &&
                   operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[1].imm.value.u;
    }
    return false;
}

/* Code does not run on from one part into the next, even if both are the function's. */
static void run_on(struct survey *survey, uint32_t index, uint64_t next)
{
    if (!has(survey, next))
        return;
    for (size_t i = 0; i < survey->joined.count; i++)
        if (survey->parts->list.items[survey->joined.items[i]].code.address == next)
            return;
    survey_link(survey, index, next);
}

static enum block_end follow_jump(struct survey *survey, uint32_t index, const struct step *step)
{
    if (step->target && survey_claim(survey, step->target, JUMP_DIRECT)) {
        survey_link(survey, index, step->target);
        return ENDS_IN_BRANCH;
    }
    if (step->target || import_of(survey->parts->image, step))
        return ENDS_IN_TAIL_CALL;
    survey_check(survey, ARRAY_PUSH(survey->indirect, index));
    return ENDS_IN_TABLE;
}

static void follow_call(struct survey *survey, uint32_t index, const struct step *step)
{
    uint64_t next = step->address + step->length;
    if (!never_returns(survey->parts, step) && !is_fatal_error(survey, index))
        run_on(survey, index, next);
    const struct landing *landing = item_around(ITEMS_OF(survey->landings), next - 1);
    uint64_t pad = landing ? landing->pad : 0;
    if (pad && survey_claim(survey, pad, JUMP_DIRECT))
        survey_link(survey, index, pad);
}

static enum block_end follow(struct survey *survey, uint32_t index)
{
    struct step step = stop_of(survey, index)->step;
    size_t edges = survey->arrivals.count;
    switch (step.flow) {
    case FLOW_ON:
        run_on(survey, index, step.address + step.length);
        return survey->arrivals.count > edges ? ENDS_IN_BRANCH : ENDS_IN_TRAP;
    case FLOW_BRANCH:
        run_on(survey, index, step.address + step.length);
        return follow_jump(survey, index, &step);
    case FLOW_JUMP:
        return follow_jump(survey, index, &step);
    case FLOW_CALL:
        follow_call(survey, index, &step);
        return ENDS_IN_CALL;
    case FLOW_RETURN:
        return ENDS_IN_RETURN;
    default:
        return ENDS_IN_TRAP;
    }
}

void survey_follow(struct survey *survey)
{
    for (; survey->followed < survey->stops.count && !survey_failed(survey); survey->followed++) {
        enum block_end end = follow(survey, survey->followed);
        stop_of(survey, survey->followed)->end = end;
    }
}

void survey_start(struct survey *survey, struct parts *parts, uint64_t entry)
{
    const struct part *part = part_at(parts, entry);
    *survey = (struct survey){parts, part ? span_of(part) : (struct span){entry}, !part,
                              .stops = {sizeof(struct stop)}};
    if (part)
        join(survey, part);
    stop_at(survey, entry);
    survey_follow(survey);
}

void survey_free(struct survey *survey)
{
    free(survey->joined.items);
    free(survey->landings.items);
    free(survey->arrivals.items);
    free(survey->indirect.items);
    sd3i_ledger_destroy(&survey->stops);
}
