/* settle.h - the contract's rules, applied to all elements of a run at once. */
#ifndef SD3_ENGINE_SETTLE_H
#define SD3_ENGINE_SETTLE_H

#include "engine/runs/runs.h"

/* A new access to every byte of a run, in the innermost loop. */
struct touch {
    struct run *run;
    struct visit visit;
    uint32_t position; /* In the loop's body. */
    bool writes;
    uint64_t repeats; /* In so many more iterations. Then all of the run's touches do. */
};

/* A read is a probe, which records its dependence, and then a reader. `times` multiplies counts. */
void sd3i_run_probe(struct runs *runs, struct run *run, const struct visit *visit, uint64_t times);
void sd3i_run_add_reader(struct runs *runs, struct run *run, const struct visit *visit);
void sd3i_run_write(struct runs *runs, struct run *run, const struct visit *visit, uint64_t times);

/* `kind` is SD3_FREE or SD3_ALLOC. */
void sd3i_run_end_life(struct runs *runs, struct run *run, uint32_t kind);

/* Makes room for more readers, in iteration `present`. False if memory ran out. */
bool sd3i_run_make_room(struct runs *runs, struct run *run, size_t more, uint64_t present);

/* Records the dependences of the touches, and makes them their runs' past. Reorders the touches. */
void sd3i_settle_touches(struct runs *runs, struct touch *touches, size_t count);

/* A run_part_visitor for `struct runs`: notes the loops that free what they used earlier. */
void sd3i_note_freed_part(void *context, struct run *run, const struct stride *part);

#endif
