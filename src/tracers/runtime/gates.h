/* gates.h - what the runtime does at the gates of loops: focus.c watches, and survey.c counts. */
#ifndef SD3_RUNTIME_GATES_H
#define SD3_RUNTIME_GATES_H

#include "runtime.h"

enum {
    CACHED_CONTEXTS = 1024
};

/* An open loop whose gate was armed as it began. */
struct frame {
    const struct loop_gate *gate;
    struct loop_context *outer; /* In a survey: the context around it. */
    uint32_t depth;             /* The thread's, inside it. */
    bool is_chosen;
};

/* A thread's way through the gates. It is mapped when first needed, and all zero then. */
struct itinerary {
    size_t count;
    size_t partial; /* The frames below this were open during a pause. */
    size_t chosen;  /* How many of the frames are. */
    struct loop_context *recent[CACHED_CONTEXTS];
    struct frame frames[1 + SD3_MAX_DEPTH]; /* The first stands for no loop. */
};

extern STATIC_TLS struct itinerary *sd3i_itinerary;
extern atomic_bool sd3i_is_stopped;
/* The analysis has been stopped, so it may start again at any call. */
extern atomic_bool sd3i_is_controlled;
/* Some gates have been disarmed until the next start. */
extern atomic_bool sd3i_has_idle_gates;

/* NULL, with a gap reported, if there is no room. */
struct itinerary *sd3i_open_itinerary(void);

void sd3i_arm(struct loop_gate *gate);

/* As the calls at a gate, in a run that is no survey. */
uint32_t sd3i_watch_entry(struct loop_gate *gate);
void sd3i_watch_exit(const struct loop_gate *gate);
uint32_t sd3i_watch_nest(const struct nested_loop *loops, size_t count);

static inline struct frame *top_frame(struct itinerary *itinerary)
{
    return &itinerary->frames[itinerary->count];
}

static inline void push_frame(struct itinerary *itinerary, struct frame frame)
{
    if (itinerary->count == SD3_MAX_DEPTH) {
        report_gap(GAP_DEPTH);
        return;
    }
    itinerary->frames[++itinerary->count] = frame;
    itinerary->chosen += frame.is_chosen;
}

static inline void pop_frame(struct itinerary *itinerary)
{
    sd3i_context = top_frame(itinerary)->outer;
    itinerary->chosen -= top_frame(itinerary)->is_chosen;
    if (itinerary->partial > --itinerary->count)
        itinerary->partial = itinerary->count;
}

#endif
