/* cautions.h - what a programmer should know before pasting a loop's clauses. */
#ifndef SD3_ADVICE_CAUTIONS_H
#define SD3_ADVICE_CAUTIONS_H

#include <sd3/profile.h>

/* The loop's variables have their clauses. */
void sd3i_note_cautions(const sd3_loop *loop);

#endif
