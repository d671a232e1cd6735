/* report.h - saving and loading profiles, and writing them for people. Link with libsd3-report. */
#ifndef SD3_REPORT_H
#define SD3_REPORT_H

#include <sd3/compare.h>
#include <sd3/profile.h>
#include <sd3/ranking.h>
#include <sd3/status.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sd3_report_format {
    SD3_REPORT_TEXT = 0,  /**< A digest. It quotes the source files that it can read. */
    SD3_REPORT_JSON = 1,  /**< Everything. It depends on the profile alone. */
    SD3_REPORT_HTML = 2,  /**< One page that needs no other file. */
    SD3_REPORT_DOT = 3,   /**< The dependence graph, for Graphviz. */
    SD3_REPORT_SARIF = 4, /**< SARIF 2.1.0, for code review tools. */
    SD3_REPORT_PATCH = 5  /**< Inserts the pragmas of the outermost worthwhile loops. */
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
    /** For estimates of speed-up, up to SD3_MAX_CORES. 0 is the profile's, else SD3_DEFAULT_CORES.
     */
    unsigned cores;
    bool color; /**< Text may use a terminal's colours. */
    /** Where to look for source files before the places that the profile names, or NULL. */
    const char *source_directory;

    /** The rest choose the loops to show. JSON always has all. NULL leaves none out. */
    const uint32_t *loops;
    size_t loop_count;
    const char *function; /**< Only loops in it. DOT then draws all of that function. */
    uint32_t verdicts;    /**< `1 << verdict` for each to show, or 0 for all. */
    double least_share;   /**< Of the run, from 0 to 1. */
    SD3_ROOM(8);
} sd3_report_options;

/** As sd3_write_report. */
SD3_API sd3_status sd3_write_report_with(const sd3_profile *profile,
                                         const sd3_report_options *options, FILE *output);

/** As sd3_write_report, for text or JSON. Of the options, only those and `color` count. */
SD3_API sd3_status sd3_write_diff(const sd3_diff *diff, const sd3_report_options *options,
                                  FILE *output);

/**
 * Adds to sd3_profile.sources the files that the profile names and does not describe, as they are
 * now, so that later reports notice an edit. Files that cannot be read add nothing.
 *
 * @param source_directory  As in sd3_report_options.
 * @retval SD3_E_ARGUMENT, SD3_E_MEMORY  The profile is as it was.
 */
SD3_API sd3_status sd3_stamp_sources(sd3_profile *profile, const char *source_directory);

/** Writes the JSON report, which holds all that any report needs. Returns as sd3_write_report. */
SD3_API sd3_status sd3_save_profile(const sd3_profile *profile, FILE *output);

/**
 * Reads and validates a saved profile, to the end of @p input. Its reports are those of the profile
 * that was saved, but its sites and loops have their indexes as ids.
 *
 * @param name     What messages call the input.
 * @param profile  Receives a profile for sd3_profile_destroy, or NULL.
 * @param problem  If not NULL, receives the cause and place of an error.
 * @retval SD3_E_SYNTAX, SD3_E_CORRUPT, SD3_E_TRUNCATED, SD3_E_VERSION, SD3_E_LIMIT
 * @retval SD3_E_ARGUMENT, SD3_E_IO, SD3_E_MEMORY
 */
SD3_API sd3_status sd3_load_profile(FILE *input, const char *name, sd3_profile **profile,
                                    sd3_problem *problem);

#ifdef __cplusplus
}
#endif

#endif
