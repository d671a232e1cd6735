#include "churning_heap.h"

enum {
    REQUESTS_A_TURN = 32,
    TURNS_A_THREAD = 2000,
    THREAD_IDS = 100000
};

enum {
    LOOP_MAIN,
    LOOP_REQUESTS,
    LOOP_FILL,
    LOOP_LOOKUPS,
    LOOP_FIELDS
};

enum {
    SITE_NEW,
    SITE_FILL,
    SITE_FLAG,
    SITE_FIELD,
    SITE_UPDATE,
    SITE_COPY
};

static void replace(struct churning_heap *heap, struct heap_object *object, event_list *events)
{
    add_event(events, SD3_FREE, 0, object->address, object->size);
    uint64_t words = random_one_in(&heap->random, 256)  ? 4096
                     : random_one_in(&heap->random, 16) ? 128
                                                        : 12;
    *object =
        (struct heap_object){heap->next_address, 8 * (2 + random_below(&heap->random, words))};
    heap->next_address += object->size + 8;
    heap->objects_made++;
    add_event(events, SD3_ALLOC, SITE_NEW, object->address, object->size);
    add_event(events, SD3_BEGIN, LOOP_FILL, 0, 0);
    for (uint64_t at = 0; at < object->size; at += 8) {
        add_event(events, SD3_ITER, 0, 0, 0);
        add_event(events, SD3_WRITE, SITE_FILL, object->address + at, 8);
    }
    add_event(events, SD3_END_LOOP, 0, 0, 0);
    add_event(events, SD3_WRITE, SITE_FLAG, object->address + 1, 1);
}

static void look_up(struct churning_heap *heap, const struct heap_object *object,
                    event_list *events)
{
    if (object->size == 0)
        return;
    if (random_one_in(&heap->random, 64))
        add_event(events, SD3_READ, SITE_COPY, object->address, object->size);
    add_event(events, SD3_BEGIN, LOOP_FIELDS, 0, 0);
    for (uint64_t left = 8 + random_below(&heap->random, 16); left > 0; left--) {
        uint64_t field = object->address + 8 * random_below(&heap->random, object->size / 8);
        add_event(events, SD3_ITER, 0, 0, 0);
        add_event(events, SD3_READ, SITE_FIELD, field, 8);
        if (left % 4 == 0)
            add_event(events, SD3_WRITE, SITE_UPDATE, field, 8);
    }
    add_event(events, SD3_END_LOOP, 0, 0, 0);
}

static void end_thread(struct heap_thread *thread, event_list *events)
{
    add_event(events, SD3_THREAD, thread->id, 0, 0);
    add_event(events, SD3_END_LOOP, 0, 0, 0);
    add_event(events, SD3_THREAD_END, 0, 0, 0);
    *thread = (struct heap_thread){0};
}

void churning_heap_turn(struct churning_heap *heap, event_list *events)
{
    uint64_t turn = heap->turns++;
    size_t index = turn % 2 ? 1 + turn / 2 % (HEAP_THREADS - 1) : 0;
    struct heap_thread *thread = &heap->threads[index];
    if (index > 0 && !thread->is_running)
        thread->id = 1 + heap->threads_made++ % THREAD_IDS;
    add_event(events, SD3_THREAD, thread->id, 0, 0);
    if (!thread->is_running)
        add_event(events, SD3_BEGIN, LOOP_MAIN, 0, 0);
    thread->is_running = true;
    add_event(events, SD3_ITER, 0, 0, 0);

    add_event(events, SD3_BEGIN, LOOP_REQUESTS, 0, 0);
    for (int request = 0; request < REQUESTS_A_TURN; request++) {
        add_event(events, SD3_ITER, 0, 0, 0);
        replace(heap, &thread->objects[random_below(&heap->random, HEAP_OBJECTS)], events);
        add_event(events, SD3_BEGIN, LOOP_LOOKUPS, 0, 0);
        for (uint64_t left = 1 + random_below(&heap->random, 4); left > 0; left--) {
            add_event(events, SD3_ITER, 0, 0, 0);
            look_up(heap, &thread->objects[random_below(&heap->random, HEAP_OBJECTS)], events);
        }
        add_event(events, SD3_END_LOOP, 0, 0, 0);
    }
    add_event(events, SD3_END_LOOP, 0, 0, 0);
    if (index > 0 &&
        random_one_in(&heap->random, index == 1 ? TURNS_A_THREAD : TURNS_A_THREAD / 40))
        end_thread(thread, events);
}

void churning_heap_finish(struct churning_heap *heap, event_list *events)
{
    for (size_t i = 0; i < HEAP_THREADS; i++)
        if (heap->threads[i].is_running)
            end_thread(&heap->threads[i], events);
}
