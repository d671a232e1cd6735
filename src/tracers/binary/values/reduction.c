#include "tracers/binary/values/reduction.h"

bool add_step(struct reduction *reduction, const struct node *node, uint32_t input)
{
    bool is_arithmetic = node->kind == NODE_OPERATOR || (node->kind == NODE_SUBTRACT && input == 0);
    bool is_move = node->kind == NODE_COPY || node->kind == NODE_CONVERT ||
                   (node->kind == NODE_MERGE && input == 0);
    if (!is_arithmetic && !is_move)
        return false;
    if (is_arithmetic) {
        sd3_operator op = node->kind == NODE_SUBTRACT ? SD3_OP_ADD : (sd3_operator)node->constant;
        const struct node *first = reduction->step ? reduction->step : node;
        if ((reduction->op && op != reduction->op) || node->arithmetic != first->arithmetic ||
            node->is_vector != first->is_vector || (node->is_vector && node->lane != first->lane))
            return false;
        reduction->op = op;
        reduction->step = first;
    }
    reduction->is_converted |= node->kind == NODE_CONVERT;
    if (!reduction->narrowest || node->size < reduction->narrowest)
        reduction->narrowest = node->size;
    return true;
}

bool is_reduction(const struct reduction *reduction)
{
    const struct node *step = reduction->step;
    if (!step || (reduction->is_converted && step->arithmetic != FLOATING))
        return false;
    if (reduction->op == SD3_OP_AND || reduction->op == SD3_OP_OR)
        return true;
    /* Cutting a minimum short does not keep its order. */
    return reduction->narrowest >= reduction->size &&
           !(is_ordered(reduction->op) && step->arithmetic != FLOATING &&
             step->size > reduction->narrowest);
}
