/* loop_generator.h - random C programs of many small loops, parallel or subtly not. */
#ifndef SD3_TESTS_LOOP_GENERATOR_H
#define SD3_TESTS_LOOP_GENERATOR_H

#include <stdint.h>
#include <stdio.h>

/* How far `for` is indented in a subject loop, and in a loop inside one. */
enum {
    SUBJECT_INDENT = 8,
    INNER_INDENT = 12
};

/*
 * Each of the `count` functions has one subject loop, and prints a line that depends on all that is
 * read afterwards. Every such loop starts a line with `for (int i = 0; i < BOUND; i++)`, though the
 * counter may be declared elsewhere. All arithmetic is unsigned, so every order of a sum agrees.
 */
void write_random_loops(FILE *source, uint64_t seed, unsigned count);

#endif
