#include "regions/lineage.h"

#include "resources/account.h"

_Static_assert(SD3_MAX_ITERATIONS >> (64 - SITE_BITS) == 0, "a trip fits a stamp");

/* The node has one reference, and takes one to its parent. None if memory ran out. */
static uint32_t add_node(struct lineage *lineage, struct node node)
{
    uint32_t made = lineage->vacant;
    if (made)
        lineage->vacant = lineage->nodes.items[made].parent;
    else if (lineage->nodes.count < UINT32_MAX &&
             ARRAY_RESERVE(lineage->nodes, lineage->nodes.count + 1))
        made = (uint32_t)lineage->nodes.count++;
    else
        return NO_NODE;

    /* Jumps follow the skew-binary numbers, as in Myers's random-access stack. */
    struct node *nodes = lineage->nodes.items, *parent = &nodes[node.parent];
    const struct node *far = &nodes[parent->jump];
    node.jump =
        parent->level - far->level == far->level - nodes[far->jump].level ? far->jump : node.parent;
    node.references = 1;
    node.open = true;
    parent->references++;
    nodes[made] = node;
    return made;
}

bool sd3i_lineage_init(struct lineage *lineage)
{
    enum {
        ROOT = NO_NODE + 1
    };
    return ARRAY_PUSH(lineage->nodes, (struct node){0}) &&
           ARRAY_PUSH(lineage->nodes, (struct node){1, ROOT, ROOT, .open = true}) &&
           ARRAY_PUSH(lineage->stack, (struct frame){.node = ROOT});
}

void sd3i_lineage_destroy(struct lineage *lineage)
{
    sd3i_free(lineage->nodes.items);
    sd3i_free(lineage->stack.items);
    sd3i_free(lineage->calls.items);
}

bool sd3i_lineage_open(struct lineage *lineage, bool is_loop, uint32_t id, uint32_t context)
{
    const struct frame *outer = top_frame(lineage);
    uint32_t level = (uint32_t)lineage->stack.count;
    struct node node = {.parent = outer->node,
                        .level = level,
                        .calls = outer->calls + !is_loop,
                        .id = id,
                        .context = context,
                        .is_loop = is_loop,
                        .parent_trip = outer->trip,
                        .origin = UINT64_MAX,
                        .step = 1};
    struct frame frame = {.node = add_node(lineage, node),
                          .loop = is_loop ? loop_code(id, node.step) : 0,
                          .serial = ++lineage->serials,
                          .index = node.origin,
                          .calls = node.calls,
                          .loop_level = is_loop ? level : outer->loop_level};
    return frame.node && (is_loop || ARRAY_PUSH(lineage->calls, id)) &&
           ARRAY_PUSH(lineage->stack, frame);
}

static void close_node(struct lineage *lineage, uint32_t node)
{
    lineage->nodes.items[node].open = false;
    release_node(lineage, node);
}

void sd3i_lineage_close(struct lineage *lineage)
{
    const struct frame *frame = &lineage->stack.items[--lineage->stack.count];
    lineage->calls.count -= !frame->loop;
    close_node(lineage, frame->node);
}

void sd3i_lineage_set_counter(struct lineage *lineage, uint64_t start, uint64_t step)
{
    struct frame *frame = top_frame(lineage);
    struct node *node = &lineage->nodes.items[frame->node];
    frame->index = node->origin = start - step;
    node->step = step;
    frame->loop = loop_code(node->id, step);
    frame->serial = ++lineage->serials;
}

bool sd3i_lineage_renew(struct lineage *lineage)
{
    for (size_t level = 1; level < lineage->stack.count; level++) {
        struct frame *frame = &lineage->stack.items[level];
        uint32_t old = frame->node;
        struct node node = lineage->nodes.items[old];
        node.parent = frame[-1].node;
        frame->node = add_node(lineage, node);
        if (!frame->node)
            return false;
        frame->serial = ++lineage->serials;
        close_node(lineage, old);
    }
    return true;
}

void sd3i_lineage_drop(struct lineage *lineage, uint32_t node)
{
    struct node *nodes = lineage->nodes.items;
    do {
        if (lineage->trails[node % TRAIL_SLOTS].node == node)
            lineage->trails[node % TRAIL_SLOTS].node = NO_NODE;
        uint32_t parent = nodes[node].parent;
        nodes[node].parent = lineage->vacant;
        lineage->vacant = node;
        node = parent;
    } while (--nodes[node].references == 0);
}

enum climb {
    WHILE_CLOSED,
    WHILE_CALLS_ABOVE,
    WHILE_LEVEL_ABOVE
};

static ALWAYS_INLINE bool passes(const struct node *node, enum climb test, uint32_t bound)
{
    return test == WHILE_CLOSED        ? !node->open
           : test == WHILE_CALLS_ABOVE ? node->calls > bound
                                       : node->level > bound;
}

/* The outermost node that passes, among one that does and its ancestors. */
static ALWAYS_INLINE const struct node *climb(const struct node *nodes, const struct node *node,
                                              enum climb test, uint32_t bound)
{
    while (passes(&nodes[node->parent], test, bound))
        node = &nodes[passes(&nodes[node->jump], test, bound) ? node->jump : node->parent];
    return node;
}

/* Lists the loops from the holder down to the first call, or as many as a vector has. */
static void trace_loops(const struct node *nodes, const struct node *node,
                        const struct node *holder, struct trail *trail)
{
    const struct node *below = NULL;
    if (node->calls > holder->calls) {
        below = climb(nodes, node, WHILE_CALLS_ABOVE, holder->calls);
        trail->call = SD3_REF(below->id);
        node = &nodes[below->parent];
    }
    uint32_t deepest = holder->level + SD3_MAX_NEST_DEPTH - 1;
    if (node->level > deepest) {
        below = climb(nodes, node, WHILE_LEVEL_ABOVE, deepest);
        node = &nodes[below->parent];
    }
    trail->step = below ? 0 : node->step;
    trail->depth = node->level - holder->level + 1;
    trail->digest = hash_u64(trail->digest + trail->call);
    for (uint32_t k = trail->depth; k-- > 0; below = node, node = &nodes[node->parent]) {
        trail->loops[k] = loop_code(node->id, node->step);
        trail->indices[k] = node->origin + (below ? below->parent_trip * node->step : 0);
        trail->digest = hash_u64(trail->digest + trail->loops[k]);
    }
}

void sd3i_lineage_trace(struct lineage *lineage, uint32_t node, struct trail *trail)
{
    const struct node *nodes = lineage->nodes.items, *holder = &nodes[node];
    trail->node = node;
    trail->edition = ++lineage->serials;
    trail->child = trail->call = trail->depth = 0;
    memset(trail->loops, 0, sizeof trail->loops);
    if (!holder->open) {
        const struct node *child = climb(nodes, holder, WHILE_CLOSED, 0);
        trail->child = (uint32_t)(child - nodes);
        trail->trip = child->parent_trip;
        holder = &nodes[child->parent];
    }
    trail->level = holder->level;
    trail->serial = lineage->stack.items[holder->level].serial;
    trail->digest = hash_u64(holder->level);
    if (holder->is_loop)
        trace_loops(nodes, &nodes[node], holder, trail);
}
