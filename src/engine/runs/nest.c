#include "engine/runs/nest.h"

#include "resources/account.h"

bool sd3i_nest_init(struct nest *nest)
{
    *nest = (struct nest){0};
    bool made = ARRAY_PUSH(nest->levels, (struct level){.loop = SD3_NO_LOOP}) &&
                ARRAY_PUSH(nest->nodes, (struct nest_node){0});
    nest->top = nest->levels.items;
    return made;
}

void sd3i_nest_destroy(struct nest *nest)
{
    sd3i_free(nest->levels.items);
    sd3i_free(nest->nodes.items);
}

static struct nest_node node_for(const struct nest *nest, size_t level)
{
    const struct level *parent = &nest->levels.items[level - 1];
    return (struct nest_node){(uint32_t)level, parent->node, parent->iteration};
}

bool sd3i_nest_name_levels(struct nest *nest)
{
    size_t level = nest_depth(nest);
    while (level > 0 && !nest->levels.items[level].node)
        level--;
    while (++level <= nest_depth(nest)) {
        if (!ARRAY_PUSH(nest->nodes, node_for(nest, level)))
            return false;
        nest->levels.items[level].node = (uint32_t)(nest->nodes.count - 1);
    }
    return true;
}

void sd3i_nest_redate(struct nest *nest, struct visit *visit)
{
    do {
        /* Skipping a finished parent for good keeps deep recursion from costing its depth. */
        struct nest_node *node = &nest->nodes.items[visit->node];
        if (!nest_is_open(nest, node->parent)) {
            node->parent_iteration = nest->nodes.items[node->parent].parent_iteration;
            node->parent = nest->nodes.items[node->parent].parent;
        }
        *visit = (struct visit){visit->site, node->parent, node->parent_iteration, 0};
    } while (!nest_is_open(nest, visit->node));
}

void sd3i_nest_drop_finished(struct nest *nest)
{
    size_t level = 1;
    for (; level <= nest_depth(nest) && nest->levels.items[level].node; level++) {
        nest->levels.items[level].node = (uint32_t)level;
        nest->nodes.items[level] = node_for(nest, level);
    }
    nest->nodes.count = level;
    nest->collections++;
}
