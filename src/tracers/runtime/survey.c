/*
 * Counts each loop in its context. The counts are in the ring, so a crash does not lose them.
 *
 * A survey passes every gate, so the calls at gates start here, and other runs are handed on.
 */
#include "gates.h"

#include "base/compiler.h"

static struct loop_context *context_at(uint32_t index)
{
    return &sd3i_ring->contexts[index];
}

static bool is_survey(void)
{
    return sd3i_ring->mode & RUN_SURVEY;
}

/* Whether the thread has a root, and may use it. Only a survey gives it one. */
static ALWAYS_INLINE bool is_counting(void)
{
    return LIKELY(sd3i_itinerary && sd3i_itinerary->frames[0].context && !sd3i_in_signal_handler);
}

static NOINLINE bool begins_counting(void)
{
    if (!is_survey() || sd3i_in_signal_handler || is_tracing() || !sd3i_paused ||
        !sd3i_open_itinerary())
        return false;
    uint32_t root = 1 + (uint32_t)(sd3i_paused - sd3i_ring->streams);
    context_at(root)->chain = root;
    sd3i_itinerary->frames[0].context = context_at(root);
    return true;
}

static bool is_on_chain(uint32_t index, uint32_t segment)
{
    while (index && context_at(index)->segment != segment)
        index = context_at(index)->parent;
    return index;
}

/* Once they run out, a context that no root leads to takes the counts. */
static NOINLINE struct loop_context *find_child(uint32_t parent, uint32_t segment)
{
    for (uint32_t i = context_at(parent)->first_child; i; i = context_at(i)->next_sibling)
        if (context_at(i)->segment == segment)
            return context_at(i);
    uint32_t index = sd3i_ring->gaps & GAP_CONTEXTS
                         ? MOST_CONTEXTS
                         : FIRST_LOOP_CONTEXT + sd3i_ring->contexts_used++;
    if (index >= MOST_CONTEXTS) {
        report_gap(GAP_CONTEXTS);
        return context_at(0);
    }
    *context_at(index) =
        (struct loop_context){.segment = segment,
                              .parent = parent,
                              .next_sibling = context_at(parent)->first_child,
                              .chain = is_on_chain(parent, segment) ? parent : index};
    context_at(parent)->first_child = index;
    return context_at(index);
}

static ALWAYS_INLINE struct loop_context *child_of(const struct loop_context *outer,
                                                   uint32_t segment)
{
    uint32_t parent = outer->chain;
    struct loop_context **recent =
        &sd3i_itinerary->recent[(segment + 37 * parent) % CACHED_CONTEXTS];
    if (UNLIKELY(!*recent || (*recent)->segment != segment || (*recent)->parent != parent))
        *recent = find_child(parent, segment);
    return *recent;
}

static ALWAYS_INLINE struct loop_context *add_work(uint64_t work)
{
    struct loop_context *innermost = top_frame(sd3i_itinerary)->context;
    innermost->work += work;
    return innermost;
}

uint32_t sd3rt_enter_loop(struct loop_gate *gate, uint64_t work_before)
{
    if (!is_counting() && !begins_counting())
        return is_survey() ? 0 : sd3i_watch_entry(gate);
    struct loop_context *context = child_of(add_work(work_before), gate->segment);
    context->invocations++;
    push_frame(sd3i_itinerary, (struct frame){gate, context, (uint32_t)sd3rt_thread.depth});
    return 0;
}

/* A leaf's entry is counted here too, which saves a call. */
void sd3rt_leave_loop(struct loop_gate *gate, uint64_t work_before, uint64_t iterations,
                      uint64_t work)
{
    if (!is_counting() && !begins_counting()) {
        sd3i_watch_exit(gate);
    } else if (gate->traits & GATE_LEAF) {
        struct loop_context *context = child_of(add_work(work_before), gate->segment);
        context->invocations++;
        context->iterations += iterations;
        context->work += work;
    } else if (top_frame(sd3i_itinerary)->gate == gate) { /* Unless it began before a fork. */
        add_work(work)->iterations += iterations;
        sd3i_itinerary->count--;
    }
}

uint32_t sd3rt_enter_nest(const struct nested_loop *loops, uint64_t count, uint64_t work_before)
{
    if (!is_counting() && !begins_counting())
        return is_survey() ? 0 : sd3i_watch_nest(loops, count);
    struct loop_context *around[SD3_MAX_NEST_DEPTH + 1];
    around[0] = add_work(work_before);
    for (const struct nested_loop *loop = loops; loop < loops + count; loop++) {
        if (loop->invocations == 0)
            continue;
        struct loop_context *context = child_of(around[loop->level], loop->gate->segment);
        context->invocations += loop->invocations;
        context->iterations += loop->iterations;
        context->work += loop->work;
        around[loop->level + 1] = context;
    }
    return 0;
}

void sd3i_count_work(void)
{
    if (!is_counting() && !begins_counting())
        return;
    add_work(sd3rt_thread.work);
    sd3rt_thread.work = 0;
}
