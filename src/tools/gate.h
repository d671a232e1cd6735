/* gate.h - what a CI job may demand of a profile. */
#ifndef SD3_TOOLS_GATE_H
#define SD3_TOOLS_GATE_H

#include "tools/loop_place.h"

enum {
    EXIT_GATE_FAILED = 3,
    MOST_REQUIRED_LOOPS = 1024
};

/* All zero demands nothing. */
struct gate {
    bool fails_on_refuted;
    struct loop_place loops[MOST_REQUIRED_LOOPS];
    size_t loop_count;
};

/* Borrows `place`, which is as loop_place_parse takes it. False, with a message, if it is not. */
bool gate_require_loop(struct gate *gate, const char *place);

/* Prints each demand that the profile fails. */
bool gate_passes(const struct gate *gate, const sd3_profile *profile);

#endif
