/* pipelines.h - parallelism in spite of dependences: DOACROSS and wavefronts. */
#ifndef SD3_ADVICE_LEGALITY_PIPELINES_H
#define SD3_ADVICE_LEGALITY_PIPELINES_H

#include "advice/legality/band.h"

/* Each takes as many of the nest's loops as it can. False if memory ran out. */
bool sd3i_find_doacross(const struct band *nest, sd3_doacross *doacross);
void sd3i_find_wavefront(const struct band *nest, sd3_wavefront *wavefront);

#endif
