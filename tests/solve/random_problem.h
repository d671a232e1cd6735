/* random_problem.h - seeded functions for the static solvers, and a comparison of solutions. */
#ifndef SD3_TESTS_RANDOM_PROBLEM_H
#define SD3_TESTS_RANDOM_PROBLEM_H

#include "static/solve/solve.h"
#include "support/random.h"

/* A location within 64 bytes of its base, unless it has no bound. */
struct location random_location(struct random *random, uint32_t base);

/* The seed also decides how dense the loops, uses and aliases are. */
struct problem random_problem(uint64_t seed, uint32_t instructions);
void free_problem(struct problem *problem);

/* Compares every count, cell and row. Prints the first difference. */
bool solutions_agree(const struct solution *expected, const struct solution *actual,
                     uint32_t instructions);

#endif
