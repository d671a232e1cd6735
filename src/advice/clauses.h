/* clauses.h - the OpenMP text for a parallel loop. */
#ifndef SD3_ADVICE_CLAUSES_H
#define SD3_ADVICE_CLAUSES_H

#include <sd3/profile.h>

/* Sets the loop's clauses and, if it is parallel `as_written`, its pragma.
   False if memory ran out. */
bool sd3i_write_clauses(sd3_profile *profile, sd3_loop *loop, bool as_written);

/* `clause` is one SD3_CLAUSE_ bit. NULL if memory ran out. */
const char *sd3i_write_clause(sd3_profile *profile, const sd3_variable_info *variable,
                              uint32_t clause, sd3_loop_form form);

/* `start`, then the loop's clauses. NULL if memory ran out. */
const char *sd3i_write_directive(sd3_profile *profile, const sd3_loop *loop, const char *start);

const char *sd3i_parallel_directive(sd3_loop_form form);

#endif
