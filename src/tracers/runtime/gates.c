/* Arms the modules' gates, and takes the program's own orders to start and stop. */
#include "gates.h"

#include <errno.h>
#include <sys/mman.h>

atomic_bool sd3i_is_stopped;
atomic_bool sd3i_is_controlled;
atomic_bool sd3i_has_idle_gates;
STATIC_TLS struct itinerary *sd3i_itinerary;

static struct gate_table *_Atomic tables;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&changing);
}

static void unlock(void)
{
    pthread_mutex_unlock(&changing);
}

void sd3i_prepare_gates(const struct ring *ring)
{
    pthread_atfork(lock, unlock, unlock);
    sd3i_is_stopped = sd3i_is_controlled = ring->mode & RUN_STOPPED;
}

static struct loop_gate *gates_of(struct gate_table *table)
{
    return (struct loop_gate *)(table + 1);
}

void sd3i_arm(struct loop_gate *gate)
{
    uint32_t mode = sd3i_ring->mode;
    bool is_survey = mode & RUN_SURVEY;
    bool needs_frame = is_survey || sd3i_is_controlled || (gate->traits & GATE_CHOSEN);
    /* The exit comes first, so that no frame is left behind. */
    __atomic_store_n(&gate->heeds_exit, needs_frame, __ATOMIC_RELEASE);
    __atomic_store_n(&gate->heeds_entry,
                     is_survey ? !(gate->traits & GATE_LEAF) : needs_frame || (mode & RUN_FOCUSED),
                     __ATOMIC_RELEASE);
    gate->idle_entries = 0;
}

static bool is_chosen(uint64_t segment)
{
    return segment < MOST_GATED_SEGMENTS &&
           (sd3i_ring->chosen[segment / CHAR_BIT] >> segment % CHAR_BIT & 1);
}

void sd3rt_add_gates(struct gate_table *table, uint64_t first_segment)
{
    if (first_segment == UNREGISTERED_SEGMENT)
        return;
    lock();
    for (struct loop_gate *gate = gates_of(table); gate < gates_of(table) + table->count; gate++) {
        gate->segment += (uint32_t)first_segment;
        gate->context = sd3i_ring->contexts;
        if ((sd3i_ring->mode & RUN_FOCUSED) && is_chosen(gate->segment))
            gate->traits |= GATE_CHOSEN;
        sd3i_arm(gate);
    }
    table->next = tables;
    tables = table;
    unlock();
}

void sd3rt_remove_gates(struct gate_table *table)
{
    lock();
    if (tables == table)
        tables = table->next;
    for (struct gate_table *other = tables; other; other = other->next)
        if (other->next == table)
            other->next = table->next;
    unlock();
}

/* A signal handler cannot wait for the lock. The list is whole at every moment without it. */
static void arm_all(void)
{
    if (!sd3i_in_signal_handler)
        lock();
    for (struct gate_table *table = tables; table; table = table->next)
        for (uint64_t i = 0; i < table->count; i++)
            sd3i_arm(&gates_of(table)[i]);
    if (!sd3i_in_signal_handler)
        unlock();
}

static void control(bool stops)
{
    if (!sd3i_ring || (sd3i_ring->mode & RUN_SURVEY) || stops == sd3i_is_stopped)
        return;
    if (!atomic_exchange(&sd3i_is_controlled, true) ||
        (!stops && atomic_exchange(&sd3i_has_idle_gates, false)))
        arm_all();
    sd3i_is_stopped = stops;
}

void sd3rt_start(void)
{
    control(false);
    sd3i_follow_orders();
}

void sd3rt_stop(void)
{
    control(true);
    sd3i_follow_orders();
}

struct itinerary *sd3i_open_itinerary(void)
{
    int saved_errno = errno;
    void *memory = mmap(NULL, sizeof *sd3i_itinerary, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved_errno;
    if (memory == MAP_FAILED)
        report_gap(GAP_ADDRESS_SPACE);
    else
        sd3i_itinerary = memory;
    return sd3i_itinerary;
}

void sd3i_close_itinerary(void)
{
    struct itinerary *itinerary = sd3i_itinerary;
    sd3i_itinerary = NULL;
    sd3i_context = NULL;
    if (itinerary)
        munmap(itinerary, sizeof *itinerary);
}

void sd3rt_leave_nest(void)
{
    sd3i_follow_orders();
}

void sd3i_unwind_gates(uint64_t depth)
{
    struct itinerary *itinerary = sd3i_itinerary;
    if (!itinerary || sd3i_in_signal_handler)
        return;
    for (; itinerary->count && top_frame(itinerary)->depth > depth; pop_frame(itinerary))
        sd3i_count_work();
    sd3i_follow_orders();
}
