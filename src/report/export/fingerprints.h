/* fingerprints.h - names for loops and pragmas that outlast edits elsewhere in their files. */
#ifndef SD3_REPORT_EXPORT_FINGERPRINTS_H
#define SD3_REPORT_EXPORT_FINGERPRINTS_H

#include "report/export/plan.h"

#include <md5.h>

struct fingerprint {
    /* Of the path, the function and the line's text without blanks. */
    char digest[MD5_DIGEST_STRING_LENGTH];
    uint32_t occurrence; /* From 1, down the file, among those with that digest. */
};

/* One for each of the profile's loops, then each of its pragmas. To be freed. NULL if memory ran
   out. */
struct fingerprint *sd3i_make_fingerprints(const struct report *report, const struct plan *plan);

#endif
