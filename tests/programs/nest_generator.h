/* nest_generator.h - random C programs of loop nests that are affine, or subtly not. */
#ifndef SD3_TESTS_NEST_GENERATOR_H
#define SD3_TESTS_NEST_GENERATOR_H

#include <stdint.h>
#include <stdio.h>

/*
 * Each of the `count` nests runs several times: with no trips, with stores that reach its bounds,
 * with counters that wrap, and with rows that are evenly spaced or not. The program has no
 * undefined behaviour, and prints a checksum.
 */
void write_random_nests(FILE *source, uint64_t seed, unsigned count);

#endif
