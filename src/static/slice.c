/* slice.c - all that flows to or from some instructions. */
#include "static/module.h"

#include <stdlib.h>
#include <string.h>

/* A breadth-first search, which goes along sure flows first and then along all. */
struct search {
    enum row_direction direction;
    size_t words;
    uint64_t *row;
    uint64_t *reached; /* The bits of `found`. */
    uint32_t *found;
    uint32_t count;
    uint8_t *members;
};

static void add_row(struct search *search, sd3_ir_membership membership)
{
    for (uint32_t word = 0; word < search->words; word++) {
        for (uint64_t left = search->row[word] & ~search->reached[word]; left; left &= left - 1) {
            uint32_t instruction = word * 64 + (uint32_t)__builtin_ctzll(left);
            search->found[search->count++] = instruction;
            search->members[instruction] = (uint8_t)membership;
        }
        search->reached[word] |= search->row[word];
    }
}

static void follow(struct search *search, const struct solution *solution, uint32_t instruction,
                   enum relation flow)
{
    if (!solution)
        return;
    sd3i_solution_row(solution, instruction, RELATION_BIT(SURE_FLOW) | RELATION_BIT(flow),
                      search->direction, search->row);
    add_row(search, flow == SURE_FLOW ? SD3_IR_INSIDE : SD3_IR_MAYBE);
}

sd3_status sd3_ir_slice(sd3_ir *ir, uint32_t function, sd3_ir_direction direction,
                        const uint32_t *criteria, size_t criterion_count, uint8_t *members)
{
    const struct body *body = sd3i_ir_body(ir, function);
    if (!body || !members || (unsigned)direction > SD3_IR_FORWARD || (!criteria && criterion_count))
        return SD3_E_ARGUMENT;
    for (size_t i = 0; i < criterion_count; i++)
        if (criteria[i] >= body->instructions.count)
            return SD3_E_ARGUMENT;
    sd3_status status = sd3i_ir_select(ir, function, SD3_IR_FLOW);
    if (status != SD3_OK)
        return status;
    size_t words = row_words(body);
    struct search search = {
        .direction = direction == SD3_IR_FORWARD ? ROW_FORWARD : ROW_BACKWARD,
        .words = words,
        .row = calloc(words, sizeof *search.row),
        .reached = calloc(words, sizeof *search.reached),
        .found = calloc(body->instructions.count, sizeof *search.found),
        .members = members,
    };
    if (search.row && search.reached && search.found) {
        struct solution *const *solutions = ir->solved.solutions;
        memset(members, SD3_IR_OUTSIDE, body->instructions.count);
        for (size_t i = 0; i < criterion_count; i++)
            search.row[criteria[i] / 64] |= UINT64_C(1) << criteria[i] % 64;
        add_row(&search, SD3_IR_INSIDE);
        for (uint32_t i = 0; i < search.count; i++)
            follow(&search, solutions[VIEW_ONE_CALL], search.found[i], SURE_FLOW);
        for (uint32_t i = 0; i < search.count; i++) {
            follow(&search, solutions[VIEW_ONE_CALL], search.found[i], MAY_FLOW);
            follow(&search, solutions[VIEW_ACROSS], search.found[i], MAY_FLOW);
        }
    } else {
        status = SD3_E_MEMORY;
    }
    free(search.row);
    free(search.reached);
    free(search.found);
    return status;
}
