/* report.h - writing a profile for people and for programs. Link with libsd3-report. */
#ifndef SD3_REPORT_H
#define SD3_REPORT_H

#include <sd3/profile.h>
#include <sd3/ranking.h>
#include <sd3/status.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sd3_report_format {
    SD3_REPORT_TEXT = 0, /**< A digest. It quotes the source files that it can read. */
    SD3_REPORT_JSON = 1  /**< Everything. It depends on the profile alone. */
} sd3_report_format;

/**
 * Writes a report and flushes @p output.
 *
 * @retval SD3_E_IO  Writing failed; errno says why.
 * @retval SD3_E_ARGUMENT, SD3_E_MEMORY
 */
SD3_API sd3_status sd3_write_report(const sd3_profile *profile, sd3_report_format format,
                                    FILE *output);

/** All zero gives what sd3_write_report gives as text. */
typedef struct sd3_report_options {
    sd3_report_format format;
    unsigned cores; /**< For estimates of speed-up, up to SD3_MAX_CORES. 0 is SD3_DEFAULT_CORES. */
} sd3_report_options;

/** As sd3_write_report. */
SD3_API sd3_status sd3_write_report_with(const sd3_profile *profile,
                                         const sd3_report_options *options, FILE *output);

#ifdef __cplusplus
}
#endif

#endif
