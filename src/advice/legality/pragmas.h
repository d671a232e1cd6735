/* pragmas.h - `collapse` and `simd`. Functions that return false have run out of memory. */
#ifndef SD3_ADVICE_LEGALITY_PRAGMAS_H
#define SD3_ADVICE_LEGALITY_PRAGMAS_H

#include "advice/legality/band.h"

/* Whether the loops are parallel as one, under the first one's clauses. */
sd3_ruling sd3i_judge_collapse(const struct band *band);
bool sd3i_write_collapse(const struct band *nest, sd3_band *collapse);

bool sd3i_judge_simd(const struct band *nest, sd3_simd *simd);

/* Refuses unless OpenMP takes the loops as they are written, as one rectangular space. */
sd3_refusal sd3i_check_forms(const struct band *band);

/* Sets `pragma` to `start` and the clauses of a loop that need not be parallel, or else overrules.
   `start` may be NULL, for a text that could not be made. */
bool sd3i_write_with_clauses(sd3_profile *profile, const sd3_loop *loop, const char *start,
                             sd3_ruling *ruling, const char **pragma);

/* "#pragma omp" or "!$omp". */
const char *sd3i_sentinel(const sd3_loop *loop);

#endif
