/* survey.h - what a survey holds. */
#ifndef SD3_REPORT_SURVEY_H
#define SD3_REPORT_SURVEY_H

#include "base/loop_tree.h"

#include <sd3/survey.h>

struct survey_thread {
    uint32_t *open; /* Nodes. */
    size_t depth;
    size_t capacity;
};

/* The arrays by id have a capacity alone. */
struct sd3_survey {
    struct loop_tree tree; /* A node's counts leave out its children. */
    sd3_loop_info *loops;  /* They own their texts. */
    size_t loop_capacity;
    struct survey_thread *threads;
    size_t thread_capacity;
    uint32_t thread;
    bool cut_short;
};

#endif
