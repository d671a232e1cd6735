/* formats.h - the reports. Each leaves errors of output to be found through ferror. */
#ifndef SD3_REPORT_FORMATS_H
#define SD3_REPORT_FORMATS_H

#include "writing/place.h"

#include <sd3/report.h>

/* What every format is written from. */
struct report {
    const sd3_profile *profile;
    const sd3_ranking *ranking;
    const sd3_report_options *options;
    const sd3_prospect *const *chosen; /* The loops that pass the filters, largest share first. */
    size_t chosen_count;
    bool is_filtered;
    FILE *output;
    struct sources *sources; /* See writing/sources.h. */
};

/* All return false if memory ran out. */
bool sd3i_write_html(const struct report *report);
bool sd3i_write_dot(const struct report *report);
bool sd3i_write_patch(const struct report *report);
bool sd3i_write_sarif(const struct report *report);
bool sd3i_write_json(const struct report *report);
bool sd3i_write_text(const struct report *report);

bool sd3i_write_diff_as_json(const sd3_diff *diff, FILE *output);
bool sd3i_write_diff_as_text(const sd3_diff *diff, const sd3_report_options *options, FILE *output);

/* Flushes the output. `written` is false if memory ran out. */
sd3_status sd3i_conclude_report(bool written, FILE *output);

#endif
