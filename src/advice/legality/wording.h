/* wording.h - loops and refusals in words. Both fail only if memory ran out. */
#ifndef SD3_ADVICE_LEGALITY_WORDING_H
#define SD3_ADVICE_LEGALITY_WORDING_H

#include <sd3/nests.h>

const char *sd3i_write_label(sd3_profile *profile, const sd3_loop *loop);

/* Gives the phrase of a refusal its subject. Every loop has its label. */
bool sd3i_word_refusal(sd3_profile *profile, sd3_refusal *refusal);

#endif
