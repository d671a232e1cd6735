/* Finds the tests that end a loop's count, and where its iterations start. */
#include "tracers/binary/values/loop.h"

enum {
    MOST_TESTS = 64 /* Of one loop. Any more are early exits. */
};

static const struct block *block_at(const struct loop_reader *reader, uint32_t block)
{
    return &reader->flow->routine->blocks.items[block];
}

static bool is_exit(const struct loop_reader *reader, uint32_t block)
{
    const index_list *successors = &block_at(reader, block)->successors;
    for (size_t i = 0; i < successors->count; i++)
        if (!holds_block(reader, successors->items[i]))
            return block_at(reader, block)->end != ENDS_IN_CALL;
    return block_at(reader, block)->end == ENDS_IN_TAIL_CALL;
}

static bool is_latch(const struct loop_reader *reader, uint32_t block)
{
    return has_edge(reader->flow->routine, block, reader->shape->header) &&
           closes_iteration(reader, block);
}

/* The comparison of inductions with invariants by which a block leaves the loop, or NULL. */
static const struct node *counted_test(const struct loop_reader *reader, uint32_t block)
{
    const struct dataflow *flow = reader->flow;
    if (block_at(reader, block)->loop != reader->loop || !is_exit(reader, block))
        return NULL;
    const struct node *node = NULL, *test = NULL;
    for (uint32_t n = flow->block_starts[block]; n < flow->block_starts[block + 1]; n++)
        if (node_at(flow, n)->kind == NODE_BRANCH)
            node = node_at(flow, n);
    if (!node || variation_of(reader, input_of(flow, node, 0)) != LINEAR)
        return NULL;
    /* Literal code may keep a comparison's truth, and then test that. */
    do {
        node = node_at(flow, original_of(flow, input_of(flow, node, 0)));
        test = node->kind == NODE_COMPARE ? node : test;
    } while ((node->kind == NODE_COMPARE || node->kind == NODE_CONDITION) && node->input_count);
    return test;
}

/* Equal for tests of the same difference. */
static uint64_t print_of_test(const struct dataflow *flow, const struct node *test)
{
    uint64_t difference = node_at(flow, input_of(flow, test, 0))->print -
                          node_at(flow, input_of(flow, test, 1))->print;
    return difference < -difference ? difference : -difference;
}

struct test {
    uint64_t print;
    uint32_t block;
    bool is_in_body;
};

static bool ends_in_body(const struct loop_reader *reader, uint32_t block)
{
    const struct dataflow *flow = reader->flow;
    return source_is_in_body(flow->source, flow->routine, reader->loop,
                             last_of(flow->routine, block));
}

/* Whether the heading has other tests but no copy of this one. */
static bool is_second_test(const struct test *tests, size_t count, uint64_t print)
{
    bool has_other = false;
    for (size_t i = 0; i < count; i++) {
        if (!tests[i].is_in_body && tests[i].print == print)
            return false;
        has_other |= !tests[i].is_in_body;
    }
    return has_other;
}

/* Whether every iteration meets a copy of a test. If not, it ends the loop only for some data. */
static bool is_unavoidable(struct loop_reader *reader, const struct test *tests, size_t count,
                           uint64_t print)
{
    const index_list *blocks = &reader->shape->blocks;
    reader->steps += blocks->count;
    for (size_t i = 0, next = 0; i < blocks->count; i++) {
        uint32_t block = blocks->items[i];
        const index_list *predecessors = &block_at(reader, block)->predecessors;
        bool is_tested = block != reader->shape->header;
        for (size_t k = 0; k < predecessors->count && is_tested; k++)
            is_tested =
                predecessors->items[k] >= block || reader->is_tested[predecessors->items[k]];
        if (next < count && tests[next].block == block)
            is_tested |= tests[next++].print == print;
        reader->is_tested[block] = is_tested;
        if (!is_tested && is_latch(reader, block))
            return false;
    }
    return true;
}

static void add_counted_exit(struct loop_reader *reader, uint32_t block)
{
    reader->flow->is_out_of_memory |= !ARRAY_PUSH(reader->values->counted_exits, block);
}

/* An optimizer may turn a `break` into a test of inductions, or fold it into the count. The text
   tells the first from the loop's own test. Of the second, nothing shows whether it was taken. */
static void find_machine_exits(struct loop_reader *reader)
{
    const struct dataflow *flow = reader->flow;
    struct test tests[MOST_TESTS];
    size_t count = 0, exits = 0;
    for (size_t i = 0; i < reader->shape->blocks.count && count < MOST_TESTS; i++) {
        uint32_t block = reader->shape->blocks.items[i];
        const struct node *test = counted_test(reader, block);
        exits += is_exit(reader, block);
        if (test)
            tests[count++] =
                (struct test){print_of_test(flow, test), block, ends_in_body(reader, block)};
    }
    const struct test *own = NULL;
    bool is_ambiguous = false;
    for (const struct test *test = tests; test < tests + count; test++) {
        if (is_second_test(tests, count, test->print) ||
            !is_unavoidable(reader, tests, count, test->print))
            continue;
        add_counted_exit(reader, test->block);
        is_ambiguous |= own && own->print != test->print;
        own = test;
    }
    if (is_ambiguous || exits - reader->values->counted_exits.count <
                            source_count_jumps(flow->source, flow->routine, reader->loop))
        declare_unknown(reader->flow, reader->values, "(a way out that may be an early exit)");
}

/* The first block with a choice, if that is whether to leave the loop; or NO_INDEX. */
static uint32_t top_test(const struct loop_reader *reader)
{
    uint32_t block = reader->shape->header;
    while (!is_latch(reader, block) && block_at(reader, block)->loop == reader->loop) {
        if (is_exit(reader, block))
            return block;
        uint32_t next = NO_INDEX;
        const index_list *successors = &block_at(reader, block)->successors;
        for (size_t i = 0; i < successors->count; i++) {
            if (!holds_block(reader, successors->items[i]))
                continue;
            if (next != NO_INDEX)
                return NO_INDEX;
            next = successors->items[i];
        }
        if (next == NO_INDEX || next <= block)
            break;
        block = next;
    }
    return NO_INDEX;
}

/* The test of a `do`, which jumps back to the loop's lowest address; or NO_INDEX. */
static uint32_t bottom_test(const struct loop_reader *reader)
{
    uint32_t latch = NO_INDEX;
    for (size_t i = 0; i < reader->shape->blocks.count; i++) {
        uint32_t block = reader->shape->blocks.items[i];
        if (block_at(reader, block)->first < block_at(reader, reader->shape->header)->first)
            return NO_INDEX;
        if (!is_latch(reader, block))
            continue;
        if (latch != NO_INDEX)
            return NO_INDEX;
        latch = block;
    }
    return latch != NO_INDEX && is_exit(reader, latch) ? latch : NO_INDEX;
}

/* What comes before a test counts for the iteration before, so it must do nothing but test. The
   blocks up to the test are the loop's first. */
static bool only_tests(struct loop_reader *reader, uint32_t test)
{
    const struct dataflow *flow = reader->flow;
    for (size_t i = 0; i < reader->nodes.count; i++) {
        const struct node *node = node_at(flow, reader->nodes.items[i]);
        if (node->block > test)
            break;
        if ((node->kind >= NODE_STORE && node->kind != NODE_BRANCH) || reader->steps >= MOST_STEPS)
            return false;
        if (node->kind != NODE_LOAD)
            continue;
        start_search(reader, reader->nodes.items[i]);
        for (size_t k = 0; k < reader->found.count; k++) {
            FOR_EACH_USER(user, flow, reader->found.items[k])
            {
                if (!holds_node(reader, *user))
                    continue;
                if (node_at(flow, *user)->block > test || node_at(flow, *user)->kind == NODE_PHI)
                    return false;
                add_found(reader, *user);
            }
        }
    }
    return true;
}

static void find_counter(struct loop_reader *reader, const struct node *test)
{
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t moving = input_of(reader->flow, test, side);
        if (variation_of(reader, moving) == LINEAR &&
            variation_of(reader, input_of(reader->flow, test, !side)) == INVARIANT)
            reader->counter = reader->facts[moving].advance.phi;
    }
}

static void find_own_test(struct loop_reader *reader)
{
    uint32_t bottom = bottom_test(reader), block = bottom != NO_INDEX ? bottom : top_test(reader);
    if (block == NO_INDEX ||
        (ends_in_body(reader, block) &&
         source_count_jumps(reader->flow->source, reader->flow->routine, reader->loop)))
        return;
    const struct node *test = counted_test(reader, block);
    if (test) {
        add_counted_exit(reader, block);
        find_counter(reader, test);
    } else if (source_counts_in_memory(reader->flow->source, reader->flow->routine, reader->loop)) {
        add_counted_exit(reader, block);
    }
    /* With no counted exit it is serial, wherever its iterations start. */
    if (bottom == NO_INDEX && (!test || only_tests(reader, block)))
        reader->values->tested_in = block;
}

void find_exits(struct loop_reader *reader)
{
    reader->counter = NO_INDEX;
    if (reader->flow->is_literal) {
        find_own_test(reader);
        return;
    }
    find_machine_exits(reader);
    const index_list *exits = &reader->values->counted_exits;
    uint32_t top = top_test(reader);
    if (exits->count == 1 && exits->items[0] == top && only_tests(reader, top))
        reader->values->tested_in = top;
}
