#include "solve/random_problem.h"

#include "base/bit_rows.h"
#include "support/harness.h"

struct location random_location(struct random *random, uint32_t base)
{
    int64_t low = random_between(random, -24, 24);
    struct location location = {low, low + random_between(random, 1, 16), .base = base};
    location.is_exact = !random_one_in(random, 3);
    if (location.is_exact)
        return location;
    location.low = random_one_in(random, 3) ? INT64_MIN : location.low;
    location.high = random_one_in(random, 3) ? INT64_MAX : location.high;
    location.stride = (uint32_t)RANDOM_PICK(random, 0, 4, 6, 8, 12);
    location.offset = random_between(random, -16, 16);
    location.size = (uint32_t)random_between(random, 1, 4);
    return location;
}

static void add_control(struct problem *problem, struct random *random)
{
    uint32_t count = problem->instruction_count, blocks = 0;
    uint32_t *starts = allocate_zeroed(count + 1, sizeof *starts);
    uint64_t length = (uint64_t)RANDOM_PICK(random, 1, 6, 6, 100),
             loops = (uint64_t)RANDOM_PICK(random, 3, 20, 1000000);
    for (uint32_t i = 0; i < count; i++)
        if (i == 0 || random_one_in(random, length))
            starts[blocks++] = i;
    starts[blocks] = count;
    struct graph_edge *edges = allocate_zeroed((size_t)blocks * 2, sizeof *edges);
    for (uint32_t i = 0; i < blocks * 2; i++) {
        uint32_t from = i / 2, step = (uint32_t)RANDOM_PICK(random, 1, 1, 1, 2, 3, 9);
        uint32_t to = random_one_in(random, loops) ? from + 1 - step : from + step;
        if (to < blocks)
            edges[problem->edge_count++] = (struct graph_edge){from, to};
    }
    problem->block_count = blocks;
    problem->block_starts = starts;
    problem->edges = edges;
}

static void add_uses(struct problem *problem, struct random *random)
{
    uint32_t count = problem->instruction_count;
    struct graph_edge *uses = allocate_zeroed((size_t)count * 2, sizeof *uses);
    uint64_t rarity = (uint64_t)RANDOM_PICK(random, 1, 2, 3),
             strays = (uint64_t)RANDOM_PICK(random, 10, 200, 1000000);
    for (uint32_t i = 0; i < count * 2; i++) {
        uint32_t user = i / 2;
        uint32_t value =
            random_one_in(random, strays) ? (uint32_t)random_below(random, count) : user - 1;
        if (value < count && random_one_in(random, rarity))
            uses[problem->use_count++] = (struct graph_edge){value, user};
    }
    problem->uses = uses;
}

static void add_memory(struct problem *problem, struct random *random)
{
    uint32_t count = problem->instruction_count;
    uint32_t bases = problem->base_count = 1 + count / (uint32_t)RANDOM_PICK(random, 4, 16, 64);
    uint32_t places = problem->location_count = bases * (uint32_t)RANDOM_PICK(random, 1, 3);
    uint8_t *kinds = allocate_zeroed(bases, sizeof *kinds);
    struct location *locations = allocate_zeroed(places, sizeof *locations);
    struct memory_access *accesses = allocate_zeroed((size_t)count * 3, sizeof *accesses);
    uint64_t privacy = (uint64_t)RANDOM_PICK(random, 1, 3, 20),
             rarity = (uint64_t)RANDOM_PICK(random, 1, 2, 2, 30);
    for (uint32_t i = 0; i < bases; i++)
        kinds[i] = random_one_in(random, privacy) ? (uint8_t)random_below(random, BASE_KINDS)
                                                  : BASE_PRIVATE;
    for (uint32_t i = 0; i < places; i++)
        locations[i] = random_location(random, (uint32_t)((uint64_t)i * bases / places));
    for (uint32_t i = 0; i < count; i++) {
        int64_t wanted = random_one_in(random, rarity) ? RANDOM_PICK(random, 1, 1, 1, 1, 2, 3) : 0;
        for (; wanted > 0; wanted--) {
            /* Most variables are used in one part of a function. */
            uint64_t place = (uint64_t)i * places / count +
                             random_below(random, random_one_in(random, 8) ? places : 6);
            accesses[problem->access_count++] =
                (struct memory_access){i, (uint32_t)(place % places), random_one_in(random, 3)};
        }
    }
    problem->base_kinds = kinds;
    problem->locations = locations;
    problem->accesses = accesses;
}

struct problem random_problem(uint64_t seed, uint32_t instructions)
{
    struct random random = {seed};
    struct problem problem = {instructions};
    add_control(&problem, &random);
    add_uses(&problem, &random);
    add_memory(&problem, &random);
    return problem;
}

void free_problem(struct problem *problem)
{
    free((void *)problem->block_starts);
    free((void *)problem->edges);
    free((void *)problem->uses);
    free((void *)problem->base_kinds);
    free((void *)problem->locations);
    free((void *)problem->accesses);
}

static bool rows_agree(const struct solution *expected, const struct solution *actual,
                       uint32_t instructions, uint32_t own, unsigned relations)
{
    uint64_t forward[MAX_INSTRUCTIONS / 64], backward[MAX_INSTRUCTIONS / 64];
    sd3i_solution_row(actual, own, relations, ROW_FORWARD, forward);
    sd3i_solution_row(actual, own, relations, ROW_BACKWARD, backward);
    for (uint32_t other = 0; other < row_words(instructions) * 64; other++) {
        unsigned onward = other < instructions ? sd3i_solution_cell(expected, own, other) : 0;
        unsigned back = other < instructions ? sd3i_solution_cell(expected, other, own) : 0;
        if (row_has(forward, other) != !!(onward & relations) ||
            row_has(backward, other) != !!(back & relations)) {
            fprintf(stderr, "the rows of %u for relations %#x differ at %u\n", own, relations,
                    other);
            return false;
        }
    }
    return true;
}

bool solutions_agree(const struct solution *expected, const struct solution *actual,
                     uint32_t instructions)
{
    for (uint32_t source = 0; source < instructions; source++) {
        for (uint32_t sink = 0; sink < instructions; sink++) {
            unsigned wanted = sd3i_solution_cell(expected, source, sink),
                     found = sd3i_solution_cell(actual, source, sink);
            if (wanted != found) {
                fprintf(stderr, "cell %u, %u is %#x, not %#x\n", source, sink, found, wanted);
                return false;
            }
        }
        if (!rows_agree(expected, actual, instructions, source, RELATION_BIT(source % RELATIONS)) ||
            !rows_agree(expected, actual, instructions, source,
                        source * 37 % RELATION_BIT(RELATIONS)))
            return false;
    }
    for (unsigned relation = 0; relation < RELATIONS; relation++) {
        if (sd3i_solution_count(expected, relation) != sd3i_solution_count(actual, relation)) {
            fprintf(stderr, "the counts of relation %u differ\n", relation);
            return false;
        }
    }
    return true;
}
