/*
 * churning_heap.h - an endless program whose allocator never uses an address twice.
 *
 * Each of its threads replaces objects at random in nested loops. The live data stays the same
 * size. Thread 0 never ends, and stays in one loop; the others come and go.
 */
#ifndef SD3_TESTS_CHURNING_HEAP_H
#define SD3_TESTS_CHURNING_HEAP_H

#include "support/harness.h"
#include "support/random.h"

enum {
    HEAP_THREADS = 3,
    HEAP_OBJECTS = 256
};

/* Set `random`, and leave the rest zero. */
struct churning_heap {
    struct random random;
    uint64_t next_address;
    uint64_t turns;
    uint64_t objects_made;
    uint32_t threads_made;
    struct heap_thread {
        bool is_running;
        uint32_t id;
        struct heap_object {
            uint64_t address;
            uint64_t size;
        } objects[HEAP_OBJECTS];
    } threads[HEAP_THREADS];
};

/* Adds a few thousand events of one thread. */
void churning_heap_turn(struct churning_heap *heap, event_list *events);

/* Adds the events that end every loop and thread. */
void churning_heap_finish(struct churning_heap *heap, event_list *events);

#endif
