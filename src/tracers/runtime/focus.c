/* Pauses a thread outside the chosen loops, and while the analysis is stopped. */
#include "gates.h"

#include <sys/single_threaded.h>

/* A loop that calls nothing is disarmed once it has begun this often in one stop. Arming all loops
   again then costs less than the entries did. */
enum {
    MOST_IDLE_ENTRIES = 255
};

STATIC_TLS struct stream *sd3i_paused;
static STATIC_TLS bool has_paused;

uint32_t sd3rt_wake(void)
{
    if (is_tracing() || !sd3i_paused || sd3i_in_signal_handler)
        return false;
    struct stream *stream = sd3i_paused;
    sd3i_paused = NULL;
    sd3rt_thread.cursor = &stream->cursor;
    return true;
}

void sd3rt_doze(uint32_t was_paused)
{
    if (!was_paused)
        return;
    struct stream *stream = own_stream();
    sd3rt_thread.cursor = NULL;
    sd3i_paused = stream;
}

static bool is_wanted(size_t chosen)
{
    uint32_t mode = sd3i_ring->mode;
    return !(mode & RUN_SURVEY) && !sd3i_is_stopped && (chosen || !(mode & RUN_FOCUSED));
}

/* Begins the open loops again, out to the first whose gate did not see it begin, and the calls that
   lead to them. Returns the first call that it has left. */
static uint64_t reopen_loops(struct itinerary *itinerary, uint64_t depth)
{
    uint64_t call = 0;
    size_t first = itinerary->count + 1, chosen = itinerary->chosen;
    while (first > 1 && itinerary->frames[first - 1].depth == depth-- && is_wanted(chosen))
        chosen -= itinerary->frames[--first].is_chosen;
    for (size_t i = first; i <= itinerary->count; i++) {
        call = sd3i_resume_calls(call, itinerary->frames[i].depth - 1);
        sd3rt_run_segment(itinerary->frames[i].gate->segment);
    }
    if (first <= itinerary->count)
        sd3rt_run_segment(RECORD_GAP);
    itinerary->partial = itinerary->count;
    return call;
}

/* Unless the analysis can start anywhere, these calls are unwound at the next pause. */
static void reopen(struct itinerary *itinerary, uint64_t depth)
{
    uint64_t call = itinerary ? reopen_loops(itinerary, depth) : 0;
    if (sd3i_resume_calls(call, UINT64_MAX) > call && sd3i_is_controlled)
        sd3rt_run_segment(RECORD_GAP);
}

/* True if it resumed. The loop that is being entered, if any, is not among `depth`. */
static bool follow(bool enters_chosen, uint64_t depth)
{
    struct itinerary *itinerary = sd3i_itinerary;
    if (is_wanted((itinerary ? itinerary->chosen : 0) + enters_chosen)) {
        bool resumes = sd3rt_wake();
        if (resumes)
            reopen(itinerary, depth);
        return resumes;
    }
    if (sd3rt_thread.cursor) {
        sd3rt_run_segment(RECORD_PAUSE);
        sd3i_suspend_calls();
        sd3rt_doze(true);
        has_paused = true;
    }
    return false;
}

void sd3i_follow_orders(void)
{
    if (!sd3i_in_signal_handler && (is_tracing() || sd3i_paused))
        follow(false, sd3rt_thread.depth);
}

static void note_unwatched(struct loop_gate *gate)
{
    if ((gate->traits & GATE_NOTED) || sd3i_is_stopped || !(sd3i_ring->mode & RUN_FOCUSED))
        return;
    uint32_t was_paused = sd3rt_wake();
    sd3i_write_record((const uint64_t[]){RECORD_UNWATCHED, gate->segment}, 2);
    sd3rt_doze(was_paused);
    gate->traits |= GATE_NOTED;
}

/* Disarms the gate of a loop that begins unwatched, if nothing more can be learnt from it. */
static bool disarms(struct loop_gate *gate)
{
    if (!sd3i_is_controlled) {
        __atomic_store_n(&gate->heeds_entry, false, __ATOMIC_SEQ_CST);
        if (sd3i_is_controlled) /* Another thread has just armed it. */
            sd3i_arm(gate);
        return true;
    }
    /* Other threads hear of a start only at a gate. */
    if ((gate->traits & (GATE_CALLS | GATE_CHOSEN)) || !__libc_single_threaded ||
        ++gate->idle_entries < MOST_IDLE_ENTRIES)
        return false;
    gate->heeds_entry = gate->heeds_exit = false;
    sd3i_has_idle_gates = true;
    return true;
}

static bool can_follow(bool enters_chosen)
{
    if (sd3i_in_signal_handler && is_wanted(enters_chosen))
        report_gap(GAP_SIGNAL_HANDLER);
    return !sd3i_in_signal_handler && (is_tracing() || sd3i_paused);
}

/* Inside a loop that is watched whole, every variable was seen to be born. */
static uint32_t wants_births(void)
{
    const struct itinerary *itinerary = sd3i_itinerary;
    return has_paused && !sd3i_paused && (!itinerary || itinerary->count == itinerary->partial)
               ? GATE_WANTS_BIRTHS
               : 0;
}

uint32_t sd3i_watch_entry(struct loop_gate *gate)
{
    bool is_chosen = gate->traits & GATE_CHOSEN;
    if (!can_follow(is_chosen))
        return 0;
    if (follow(is_chosen, sd3rt_thread.depth - 1))
        sd3rt_run_segment(gate->segment);
    if (sd3i_paused) {
        note_unwatched(gate);
        if (disarms(gate))
            return 0;
    }
    uint32_t answer = wants_births();
    if (gate->heeds_exit && (sd3i_itinerary || sd3i_open_itinerary()))
        push_frame(sd3i_itinerary,
                   (struct frame){gate, NULL, (uint32_t)sd3rt_thread.depth, is_chosen});
    return answer;
}

/* One record cannot be split, so a nest is watched whole for the sake of any loop in it. */
uint32_t sd3i_watch_nest(const struct nested_loop *loops, size_t count)
{
    bool is_chosen = false;
    for (size_t i = 0; i < count; i++)
        is_chosen |= loops[i].invocations && (loops[i].gate->traits & GATE_CHOSEN);
    if (!can_follow(is_chosen))
        return 0;
    follow(is_chosen, sd3rt_thread.depth);
    for (size_t i = 0; i < count && sd3i_paused; i++) {
        if (loops[i].invocations) {
            note_unwatched(loops[i].gate);
            disarms(loops[i].gate);
        }
    }
    return wants_births() | (is_chosen ? GATE_WANTS_END : 0);
}

void sd3i_watch_exit(const struct loop_gate *gate)
{
    struct itinerary *itinerary = sd3i_itinerary;
    if (!itinerary || sd3i_in_signal_handler || top_frame(itinerary)->gate != gate)
        return;
    pop_frame(itinerary);
    sd3i_follow_orders();
}
