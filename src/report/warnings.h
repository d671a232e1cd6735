/* warnings.h - what a reader must know of a profile before any of its verdicts. */
#ifndef SD3_REPORT_WARNINGS_H
#define SD3_REPORT_WARNINGS_H

#include "writing/phrases.h"

struct warning {
    const char *word; /* As in "INCOMPLETE:". */
    const char *text;
};

struct warnings {
    struct warning items[3];
    size_t count;
};

struct warnings sd3i_find_warnings(const sd3_profile *profile, struct phrases *phrases);

#endif
