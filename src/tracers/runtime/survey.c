/*
 * Counts each loop in its context. The counts are in the ring, so a crash does not lose them.
 *
 * A survey passes every gate, so the calls at gates start here, and other runs are handed on.
 */
#include "gates.h"

#include "base/compiler.h"

STATIC_TLS struct loop_context *sd3i_context;

static struct loop_context *context_at(uint32_t index)
{
    return &sd3i_ring->contexts[index];
}

static bool is_survey(void)
{
    return sd3i_ring->mode & RUN_SURVEY;
}

/* Gives the thread its root the first time. */
static bool is_counting(void)
{
    if (sd3i_context)
        return true;
    if (!is_survey() || sd3i_in_signal_handler || is_tracing() || !sd3i_paused ||
        !sd3i_open_itinerary())
        return false;
    uint32_t root = 1 + (uint32_t)(sd3i_paused - sd3i_ring->streams);
    sd3i_context = context_at(root);
    sd3i_context->chain = root;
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

/* Contexts belong to one thread, so another's never has the same parent. */
static ALWAYS_INLINE struct loop_context *latest_child(const struct loop_context *outer,
                                                       const struct loop_gate *gate)
{
    struct loop_context *latest = __atomic_load_n(&gate->context, __ATOMIC_RELAXED);
    return outer && latest->parent == outer->chain ? latest : NULL;
}

/* Only the first thread writes to the gate, which all threads read. */
static struct loop_context *child_of(const struct loop_context *outer, struct loop_gate *gate)
{
    uint32_t parent = outer->chain, segment = gate->segment;
    struct loop_context **recent =
        &sd3i_itinerary->recent[(segment + 37 * parent) % CACHED_CONTEXTS];
    if (!*recent || (*recent)->segment != segment || (*recent)->parent != parent)
        *recent = find_child(parent, segment);
    if (sd3i_paused == sd3i_ring->streams)
        __atomic_store_n(&gate->context, *recent, __ATOMIC_RELAXED);
    return *recent;
}

static ALWAYS_INLINE void count(struct loop_context *context, uint64_t invocations,
                                uint64_t iterations, uint64_t work)
{
    context->invocations += invocations;
    context->iterations += iterations;
    context->work += work;
}

static ALWAYS_INLINE uint32_t enter(const struct loop_gate *gate, struct loop_context *context,
                                    uint64_t work_before)
{
    struct loop_context *outer = sd3i_context;
    outer->work += work_before;
    context->invocations++;
    sd3i_context = context;
    push_frame(sd3i_itinerary, (struct frame){gate, outer, (uint32_t)sd3rt_thread.depth});
    return 0;
}

static NOINLINE uint32_t enter_slowly(struct loop_gate *gate, uint64_t work_before)
{
    if (is_counting())
        return enter(gate, child_of(sd3i_context, gate), work_before);
    return is_survey() ? 0 : sd3i_watch_entry(gate);
}

uint32_t sd3rt_enter_loop(struct loop_gate *gate, uint64_t work_before)
{
    struct loop_context *context = latest_child(sd3i_context, gate);
    return LIKELY(context) ? enter(gate, context, work_before) : enter_slowly(gate, work_before);
}

static NOINLINE void leave_slowly(struct loop_gate *gate, uint64_t work_before, uint64_t iterations,
                                  uint64_t work)
{
    if (!is_counting()) {
        sd3i_watch_exit(gate);
    } else if (gate->traits & GATE_LEAF) {
        sd3i_context->work += work_before;
        count(child_of(sd3i_context, gate), 1, iterations, work);
    }
}

/* A leaf's entry is counted here too, which saves a call. A loop that began before a fork has no
   frame in the child. */
void sd3rt_leave_loop(struct loop_gate *gate, uint64_t work_before, uint64_t iterations,
                      uint64_t work)
{
    struct loop_context *innermost = sd3i_context, *leaf = latest_child(innermost, gate);
    if (LIKELY(leaf && (gate->traits & GATE_LEAF))) {
        innermost->work += work_before;
        count(leaf, 1, iterations, work);
    } else if (innermost && top_frame(sd3i_itinerary)->gate == gate) {
        count(innermost, 0, iterations, work);
        pop_frame(sd3i_itinerary);
    } else {
        leave_slowly(gate, work_before, iterations, work);
    }
}

static NOINLINE uint32_t enter_nest_slowly(const struct nested_loop *loops, uint64_t loop_count,
                                           uint64_t work_before)
{
    if (!is_counting())
        return is_survey() ? 0 : sd3i_watch_nest(loops, loop_count);
    struct loop_context *around[SD3_MAX_NEST_DEPTH + 1];
    around[0] = sd3i_context;
    sd3i_context->work += work_before;
    for (const struct nested_loop *loop = loops; loop < loops + loop_count; loop++) {
        if (loop->invocations == 0)
            continue;
        around[loop->level + 1] = child_of(around[loop->level], loop->gate);
        count(around[loop->level + 1], loop->invocations, loop->iterations, loop->work);
    }
    return 0;
}

uint32_t sd3rt_enter_nest(const struct nested_loop *loops, uint64_t loop_count,
                          uint64_t work_before)
{
    struct loop_context *outer = sd3i_context, *only = latest_child(outer, loops->gate);
    if (UNLIKELY(!only || loop_count > 1))
        return enter_nest_slowly(loops, loop_count, work_before);
    outer->work += work_before;
    count(only, 1, loops->iterations, loops->work);
    return 0;
}

void sd3i_count_work(void)
{
    if (!is_counting())
        return;
    sd3i_context->work += sd3rt_thread.work;
    sd3rt_thread.work = 0;
}
