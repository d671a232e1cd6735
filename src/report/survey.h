/* survey.h - what a survey holds. */
#ifndef SD3_REPORT_SURVEY_H
#define SD3_REPORT_SURVEY_H

#include <sd3/survey.h>

struct survey_node {
    uint32_t loop;
    uint32_t parent; /* It comes before its children. Node 0 is the root, and is no loop. */
    uint32_t first_child;
    uint32_t next_sibling;
    bool is_recursive;
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work; /* This and the next leave out its children. */
    uint64_t accesses;
};

struct survey_thread {
    uint32_t *open; /* Nodes. */
    size_t depth;
    size_t capacity;
};

/* The arrays by id have a capacity alone. */
struct sd3_survey {
    struct survey_node *nodes;
    size_t node_count;
    size_t node_capacity;
    sd3_loop_info *loops; /* They own their texts. */
    size_t loop_capacity;
    struct survey_thread *threads;
    size_t thread_capacity;
    uint32_t thread;
    bool cut_short;
};

#endif
