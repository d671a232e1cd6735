/* Graph algorithms against their plain definitions, on random graphs whose node sets are words. */
#include "base/graph_loops.h"
#include "support/harness.h"
#include "support/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum {
    MOST_NODES = 24,
    ROUNDS = 5000,
    MANY_NODES = 400000
};

typedef uint32_t node_set;
typedef ARRAY_OF(struct graph_edge) edge_list;

#define BIT(node) ((node_set)1 << (node))
#define FOR_MEMBERS(node, set)                             \
    for (uint32_t node = 0; (node) < MOST_NODES; (node)++) \
        if (BIT(node) & (set))

struct sample {
    struct graph graph;
    node_set all;
    node_set successors[MOST_NODES];
    node_set dominated[MOST_NODES];
};

static void add_edge(edge_list *edges, uint32_t from, uint32_t to)
{
    REQUIRE(ARRAY_PUSH(*edges, (struct graph_edge){from, to}));
}

static void build_in_order(struct graph *graph, uint32_t count, edge_list *edges)
{
    uint32_t *places = allocate_zeroed(count, sizeof *places);
    REQUIRE(sd3i_graph_build(graph, count, edges->items, edges->count) &&
            sd3i_graph_order(graph, 0, places));
    sd3i_graph_free(graph);
    for (size_t i = 0; i < edges->count; i++)
        edges->items[i] =
            (struct graph_edge){places[edges->items[i].from], places[edges->items[i].to]};
    REQUIRE(sd3i_graph_build(graph, count, edges->items, edges->count));
    free(places);
    free(edges->items);
}

static node_set reached(const node_set *successors, uint32_t start, node_set within)
{
    node_set found = BIT(start) & within;
    for (node_set before = 0; before != found;) {
        before = found;
        FOR_MEMBERS (node, before)
            found |= successors[node] & within;
    }
    return found;
}

static struct sample random_sample(uint64_t seed)
{
    struct random random = {seed};
    uint32_t count = (uint32_t)random_between(&random, 1, MOST_NODES);
    edge_list edges = {0};
    for (uint32_t node = 1; node < count; node++)
        add_edge(&edges,
                 random_one_in(&random, 4) ? (uint32_t)random_below(&random, node) : node - 1,
                 node);
    for (uint64_t extra = random_below(&random, count + 1); extra > 0; extra--) {
        uint32_t from = (uint32_t)random_below(&random, count);
        uint32_t step = (uint32_t)RANDOM_PICK(&random, 0, 2, 3, 21, 22, 23, 10);
        add_edge(&edges, from, (from + step) % MOST_NODES % count);
    }
    struct sample sample = {.all = BIT(count) - 1};
    build_in_order(&sample.graph, count, &edges);
    FOR_MEMBERS (node, sample.all)
        FOR_NEIGHBORS (to, sample.graph.successors, node)
            sample.successors[node] |= BIT(*to);
    FOR_MEMBERS (node, sample.all)
        sample.dominated[node] = sample.all & ~reached(sample.successors, 0, ~BIT(node));
    return sample;
}

static void a_dominator_lies_on_every_path(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct sample sample = random_sample(seed);
        struct dominance tree[MOST_NODES];
        assert_true(sd3i_graph_dominators(&sample.graph, tree));
        FOR_MEMBERS (node, sample.all) {
            uint32_t nearest = NO_NODE;
            FOR_MEMBERS (above, sample.all) {
                bool dominates = sample.dominated[above] & BIT(node);
                assert_int_equal(graph_dominates(tree, above, node), dominates);
                nearest = dominates && above != node ? above : nearest;
            }
            assert_int_equal(tree[node].parent, nearest);
        }
        sd3i_graph_free(&sample.graph);
    }
}

static void a_component_has_the_nodes_that_reach_each_other(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct sample sample = random_sample(seed);
        uint32_t components[MOST_NODES], count;
        node_set reach[MOST_NODES], used = 0;
        assert_true(sd3i_graph_components(&sample.graph, components, &count));
        FOR_MEMBERS (node, sample.all) {
            reach[node] = reached(sample.successors, node, sample.all);
            used |= BIT(components[node]);
        }
        assert_int_equal(used, BIT(count) - 1);
        FOR_MEMBERS (a, sample.all)
            FOR_MEMBERS (b, sample.all) {
                assert_int_equal(components[a] == components[b],
                                 reach[a] & BIT(b) && reach[b] & BIT(a));
                assert_true(!(reach[a] & BIT(b)) || components[a] <= components[b]);
            }
        sd3i_graph_free(&sample.graph);
    }
}

struct plain_loop {
    node_set nodes;
    uint32_t header;
    bool irreducible;
};

struct plain_loops {
    struct plain_loop items[3 * MOST_NODES];
    size_t count;
};

/* The header, and what reaches one of its latches up to `last` without passing it. */
static node_set natural_loop(const struct sample *sample, uint32_t header, uint32_t last)
{
    node_set latches = 0, nodes = 0;
    FOR_MEMBERS (node, sample->dominated[header])
        latches |= node <= last && sample->successors[node] & BIT(header) ? BIT(node) : 0;
    FOR_MEMBERS (node, sample->all)
        nodes |= reached(sample->successors, node, ~BIT(header)) & latches ? BIT(node) : 0;
    return latches ? nodes | BIT(header) : 0;
}

/* Within `nodes`, the cycles that avoid the header. */
static void add_irreducible(const struct sample *sample, node_set nodes, struct plain_loops *loops)
{
    while (nodes) {
        uint32_t first = (uint32_t)__builtin_ctz(nodes), entries = 0;
        node_set component = 0;
        FOR_MEMBERS (node, reached(sample->successors, first, nodes))
            component |= reached(sample->successors, node, nodes) & BIT(first) ? BIT(node) : 0;
        nodes &= ~component;
        FOR_MEMBERS (node, component) {
            bool is_entry = node == 0;
            FOR_MEMBERS (from, sample->all & ~component)
                is_entry |= (sample->successors[from] & BIT(node)) != 0;
            entries += is_entry;
        }
        if (entries > 1)
            loops->items[loops->count++] = (struct plain_loop){component, first, true};
    }
}

static struct plain_loops plain_loops_of(const struct sample *sample, const uint32_t *splits)
{
    struct plain_loops loops = {0};
    add_irreducible(sample, sample->all, &loops);
    FOR_MEMBERS (header, sample->all) {
        node_set whole = natural_loop(sample, header, MOST_NODES);
        FOR_MEMBERS (latch, whole) {
            bool is_last = true;
            FOR_MEMBERS (later, whole & ~(2 * BIT(latch) - 1))
                is_last &= !(sample->successors[later] & BIT(header));
            if (sample->successors[latch] & BIT(header) && (is_last || splits[latch] == header))
                loops.items[loops.count++] =
                    (struct plain_loop){natural_loop(sample, header, latch), header};
        }
        add_irreducible(sample, whole & ~BIT(header), &loops);
    }
    return loops;
}

/* Returns how many loops are irreducible. */
static size_t check_loops(const struct sample *sample, const uint32_t *splits)
{
    struct dominance tree[MOST_NODES];
    uint32_t innermost[MOST_NODES];
    graph_loop_list loops = {0};
    REQUIRE(sd3i_graph_dominators(&sample->graph, tree) &&
            sd3i_graph_loops(&sample->graph, tree, splits, &loops, innermost));
    struct plain_loops plain = plain_loops_of(sample, splits);
    assert_int_equal(loops.count, plain.count);
    node_set nodes[3 * MOST_NODES] = {0};
    for (uint32_t i = 0; i < loops.count; i++)
        assert_true(loops.items[i].parent == NO_NODE || loops.items[i].parent < i);
    FOR_MEMBERS (node, sample->all)
        for (uint32_t loop = innermost[node]; loops.items && loop != NO_NODE;
             loop = loops.items[loop].parent)
            nodes[loop] |= BIT(node);
    size_t irreducible = 0;
    for (const struct plain_loop *wanted = plain.items; wanted < plain.items + plain.count;
         wanted++) {
        bool is_found = false;
        for (size_t i = 0; i < loops.count; i++)
            is_found |= nodes[i] == wanted->nodes && loops.items[i].header == wanted->header &&
                        loops.items[i].irreducible == wanted->irreducible;
        assert_true(is_found);
        irreducible += wanted->irreducible;
    }
    free(loops.items);
    return irreducible;
}

static void loops_are_natural_or_have_several_entries(void **state)
{
    (void)state;
    size_t irreducible = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct sample sample = random_sample(seed);
        struct random random = {~seed};
        uint32_t splits[MOST_NODES];
        FOR_MEMBERS (node, sample.all) {
            splits[node] = NO_NODE;
            FOR_MEMBERS (header, sample.successors[node])
                if (header <= node && random_one_in(&random, 3))
                    splits[node] = header;
        }
        irreducible += check_loops(&sample, splits);
        sd3i_graph_free(&sample.graph);
    }
    assert_in_range(irreducible, ROUNDS / 10, ROUNDS);
}

static void a_very_deep_nest_needs_no_stack(void **state)
{
    (void)state;
    edge_list edges = {0};
    for (uint32_t node = 1; node < MANY_NODES; node++)
        add_edge(&edges, node - 1, node);
    for (uint32_t node = 0; node < MANY_NODES / 2; node++)
        add_edge(&edges, MANY_NODES - 1 - node, node);
    struct graph graph;
    build_in_order(&graph, MANY_NODES, &edges);
    struct dominance *tree = allocate_zeroed(MANY_NODES, sizeof *tree);
    uint32_t *innermost = allocate_zeroed(MANY_NODES, sizeof *innermost);
    graph_loop_list loops = {0};
    REQUIRE(sd3i_graph_dominators(&graph, tree) &&
            sd3i_graph_loops(&graph, tree, NULL, &loops, innermost));
    assert_int_equal(loops.count, MANY_NODES / 2);
    for (uint32_t i = 0; i < loops.count; i++) {
        assert_int_equal(loops.items[i].parent, i ? i - 1 : NO_NODE);
        assert_int_equal(innermost[MANY_NODES - 1 - i], i);
    }
    sd3i_graph_free(&graph);
    free(tree);
    free(innermost);
    free(loops.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dominator_lies_on_every_path),
        cmocka_unit_test(a_component_has_the_nodes_that_reach_each_other),
        cmocka_unit_test(loops_are_natural_or_have_several_entries),
        cmocka_unit_test(a_very_deep_nest_needs_no_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
