/*
 * survey.h - the tree of a run's loops and their shares of its work, with no dependences. Link with
 * libsd3-report.
 *
 * A node of the tree is a loop inside one chain of other loops. Recursion is folded: a loop that
 * runs inside itself is a node with no children, and the loops in it join the chain as it was.
 */
#ifndef SD3_SURVEY_H
#define SD3_SURVEY_H

#include <sd3/report.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sd3_survey sd3_survey;

/** What a tracer that counts for itself has found of one node. */
typedef struct sd3_survey_counts {
    sd3_ref loop; /**< None to add work to the outer node itself. */
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work; /**< Leaving out the loops inside it. */
    SD3_ROOM(2);
} sd3_survey_counts;

/** @param survey  Receives the survey, or NULL on an error. */
SD3_API sd3_status sd3_survey_create(sd3_survey **survey);

/** NULL is fine. */
SD3_API void sd3_survey_destroy(sd3_survey *survey);

/** Takes the names and counts of a message that a reader, or a session, has accepted. It must not
 * be packed, or a repeat. */
SD3_API sd3_status sd3_survey_apply(sd3_survey *survey, const sd3_message *message);

/**
 * Adds counts directly.
 *
 * @param node  On entry the outer node, or 0 outside every loop. Receives the node that was
 * counted.
 */
SD3_API sd3_status sd3_survey_add(sd3_survey *survey, const sd3_survey_counts *counts,
                                  uint32_t *node);

/** False if events are missing or loops are open. */
SD3_API bool sd3_survey_is_complete(const sd3_survey *survey);

/** As sd3_write_report. */
SD3_API sd3_status sd3_write_survey(const sd3_survey *survey, sd3_report_format format,
                                    FILE *output);

/**
 * As sd3_load_profile, for the JSON of a survey or a profile, but reads only each loop's name,
 * file, line, column, work and accesses. The result is for choosing loops, and suits no report.
 */
SD3_API sd3_status sd3_load_survey_loops(FILE *input, const char *name, sd3_profile **loops,
                                         sd3_problem *problem);

#ifdef __cplusplus
}
#endif

#endif
