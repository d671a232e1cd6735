#include "advice/cautions.h"

#include "base/compiler.h"

static bool changes_rounding(const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    return (variable->clauses & SD3_CLAUSE_REDUCTION) && (info->flags & SD3_VARIABLE_FLOATING) &&
           (info->op == SD3_OP_ADD || info->op == SD3_OP_MULTIPLY);
}

static uint64_t size_of_copy(const sd3_variable *variable)
{
    return variable->clauses ? variable->size : 0;
}

/* The copies share a stack. Where they crowd it, at least one takes more than its share. */
void sd3i_note_cautions(const sd3_loop *loop)
{
    uint64_t total = 0, copies = 0;
    for (size_t i = 0; i < loop->variable_count; i++) {
        total += min_u64(size_of_copy(&loop->variables[i]), SD3_LARGE_STACK_USE);
        copies += size_of_copy(&loop->variables[i]) > 0;
    }
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_variable *variable = (sd3_variable *)&loop->variables[i];
        if (changes_rounding(variable))
            variable->cautions |= SD3_CAUTION_ROUNDING;
        if (total >= SD3_LARGE_STACK_USE && size_of_copy(variable) >= SD3_LARGE_STACK_USE / copies)
            variable->cautions |= SD3_CAUTION_STACK;
    }
}
