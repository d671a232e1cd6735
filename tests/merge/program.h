/* program.h - small random programs with variables in memory, to be run on many inputs. */
#ifndef SD3_TESTS_MERGE_PROGRAM_H
#define SD3_TESTS_MERGE_PROGRAM_H

#include <sd3/sd3.h>

/*
 * The profile of a program's runs on these inputs, one after another, each starting with no past.
 * `numbering` only chooses the ids. All sites and loops have names of their own.
 */
sd3_profile *profile_program(uint64_t program, const uint64_t *inputs, size_t count,
                             uint64_t numbering, sd3_options options);

#endif
