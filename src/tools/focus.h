/*
 * focus.h - which loops a command is to analyze.
 *
 * Functions that return false have printed why.
 */
#ifndef SD3_TOOLS_FOCUS_H
#define SD3_TOOLS_FOCUS_H

#include "base/array.h"
#include "tools/options.h"

#include <sd3/survey.h>

/* A loop that a tracer has named, or that a survey has. It owns its texts. */
struct known_loop {
    sd3_loop_info info;
    bool is_named;
    bool is_chosen;
};

/* Set `options`, which it borrows, and leave the rest zero. */
struct focus {
    const struct focus_options *options;
    ARRAY_OF(struct known_loop) hottest;
    ARRAY_OF(struct known_loop) loops; /* By id, as far as the capacity. */
};

static inline bool wants_focus(const struct focus_options *options)
{
    return options->place_count || options->hottest;
}

/* These two choose the hottest loops. The file is a survey or a profile, in JSON. */
bool focus_read_hottest(struct focus *focus, const char *path);
bool focus_take_hottest(struct focus *focus, const sd3_survey *survey);

/* Notes the loop that a message names, if any. */
bool focus_hear(struct focus *focus, const sd3_message *message);

bool focus_has_chosen(const struct focus *focus, uint32_t loop);

enum focus_result {
    FOCUS_FOUND,
    FOCUS_FLAWED, /* Some place has no loop, or several. */
    FOCUS_EMPTY   /* No place has a loop. */
};

/* Call it once all the loops have been named. Prints each flaw. */
enum focus_result focus_check(const struct focus *focus);

/* Copies the texts. On failure it leaves some of them NULL. */
bool known_loop_set(struct known_loop *loop, sd3_loop_info info);

/* Of those that it has heard of. */
void focus_forget_loops(struct focus *focus);

void focus_free(struct focus *focus);

#endif
