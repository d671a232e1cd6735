/* run.h - what a saved profile says of a run, by source place. */
#ifndef SD3_TOOLS_IR_RUN_H
#define SD3_TOOLS_IR_RUN_H

#include <sd3/ir.h>
#include <sd3/profile.h>

/* Texts are "" and numbers 0 where unknown. */
struct run_site {
    const char *file;
    const char *variable;
    uint32_t line;
    uint32_t column;
    uint32_t id;    /* In the profile; a loop, which only shows that its line ran, has none. */
    uint32_t place; /* The index of the first site at the same file, line and column. */
};

struct run_dependence {
    uint32_t source; /* Both are places. */
    uint32_t sink;
    unsigned kind; /* One bit of sd3_ir_kind. */
};

struct run {
    struct run_site *sites; /* By line. */
    size_t site_count;
    struct run_dependence *dependences;
    size_t dependence_count;
    bool is_whole; /* It is not cut short, and has no gap and every shard. */
    sd3_profile *profile;
};

/* Prints why if it fails. Free the run either way. */
bool run_read(struct run *run, const char *path);
void run_free(struct run *run);

/* The index of the first site on that line or a later one, of any file. */
size_t run_first_site_from(const struct run *run, uint32_t line);

bool run_has(const struct run *run, struct run_dependence dependence);

#endif
