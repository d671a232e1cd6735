#include "tracers/binary/machine.h"

#include "tracers/binary/libraries.h"
#include "tracers/binary/variables.h"
#include "tracers/binary/walker.h"

#include <stdlib.h>
#include <string.h>

struct machine_thread {
    uint32_t id; /* In the profile. */
    bool is_running;
    struct walker walker;
};

struct machine {
    struct decoder *decoder;
    struct ring *ring;
    ARRAY_OF(struct machine_thread) threads; /* By the tool's number. */
    struct machine_thread *thread;           /* NULL between two. */
    struct atlas atlas;
    struct plans plans;
    struct outlet outlet;
};

struct machine *machine_create(struct machine_options options, struct decoder *decoder,
                               struct ring *ring)
{
    struct machine *machine = calloc(1, sizeof *machine);
    if (!machine)
        return NULL;
    machine->decoder = decoder;
    machine->ring = ring;
    machine->outlet.sink = options.sink;
    machine->outlet.catalog = &decoder->catalog;
    machine->outlet.unpacks = options.unpacks;
    machine->atlas.outlet = &machine->outlet;
    machine->plans = (struct plans){&machine->atlas, options.tells_calls};
    return machine;
}

void machine_destroy(struct machine *machine)
{
    if (!machine)
        return;
    for (size_t i = 0; i < machine->threads.count; i++)
        walker_free(&machine->threads.items[i].walker);
    free(machine->threads.items);
    plans_free(&machine->plans);
    atlas_free(&machine->atlas);
    outlet_free(&machine->outlet);
    free(machine);
}

static void send_event(struct machine *machine, sd3_event event)
{
    outlet_flush(&machine->outlet);
    outlet_declare(&machine->outlet, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {&event, 1}});
}

static void send_work(struct machine *machine)
{
    if (machine->outlet.work)
        send_event(machine, (sd3_event){SD3_WORK, .size = machine->outlet.work});
    machine->outlet.work = 0;
}

static void resume(struct machine *machine, struct machine_thread *thread)
{
    machine->thread = thread;
    if (machine->decoder->thread != thread->id)
        send_event(machine, (sd3_event){SD3_THREAD, thread->id});
    machine->decoder->thread = thread->id;
}

static bool switch_thread(struct machine *machine, const uint64_t *record)
{
    uint64_t number = record[1];
    if (number > machine->threads.count)
        return false;
    send_work(machine);
    if (number == machine->threads.count) {
        machine->thread = NULL;
        struct machine_thread added = {number ? ++machine->ring->tickets : 0, true};
        walker_start(&added.walker, &machine->plans, record[2], record[3]);
        if (!outlet_check(&machine->outlet, ARRAY_PUSH(machine->threads, added)))
            return true;
    }
    resume(machine, &machine->threads.items[number]);
    return machine->thread->is_running;
}

static void stop_thread(struct machine *machine)
{
    walker_exit(&machine->thread->walker);
    send_work(machine);
    walker_free(&machine->thread->walker);
    if (machine->thread->id)
        send_event(machine, (sd3_event){SD3_THREAD_END});
    *machine->thread = (struct machine_thread){machine->thread->id};
    machine->thread = NULL;
}

/* These return the record's words, or 0 if it is invalid. */
static size_t read_stretch(struct machine *machine, const uint64_t *record, size_t available)
{
    struct described_stretch stretch;
    struct described_access accesses[MOST_STRETCH_ACCESSES];
    size_t head = 1 + sizeof stretch / sizeof *record;
    if (available < head)
        return 0;
    memcpy(&stretch, record + 1, sizeof stretch);
    size_t bytes = stretch.access_count * sizeof *accesses, words = head + bytes / sizeof *record;
    if (words > available || bytes > sizeof accesses)
        return 0;
    memcpy(accesses, record + head, bytes);
    if (!plans_add(&machine->plans, &stretch, accesses))
        return 0;
    if (machine->atlas.births.count)
        settle_births(&machine->atlas,
                      !machine->thread || walker_is_in_loop(&machine->thread->walker));
    return words;
}

static size_t read_mapping(struct machine *machine, const uint64_t *record, size_t available)
{
    enum {
        HEAD = 5
    };
    const char *path = (const char *)(record + HEAD);
    if (available < HEAD || record[4] > available - HEAD ||
        !memchr(path, '\0', record[4] * sizeof *record))
        return 0;
    atlas_map(&machine->atlas, (struct mapping){record[1], record[2]}, record[3], path);
    return HEAD + record[4];
}

static size_t read_record(struct machine *machine, const uint64_t *record, size_t available)
{
    static const uint8_t lengths[FIRST_STRETCH] = {
        [MACHINE_THREAD] = 4, [MACHINE_THREAD_END] = 1, [MACHINE_ALLOC] = 3,  [MACHINE_FREE] = 3,
        [MACHINE_READ] = 3,   [MACHINE_WRITE] = 3,      [MACHINE_HAZARD] = 2, [MACHINE_SIGNAL] = 1};
    uint64_t kind = record[0];
    if (kind == MACHINE_STRETCH)
        return read_stretch(machine, record, available);
    if (kind == MACHINE_MAPPING)
        return read_mapping(machine, record, available);
    if (kind >= FIRST_STRETCH || lengths[kind] > available)
        return 0;
    if (kind == MACHINE_THREAD)
        return switch_thread(machine, record) ? lengths[kind] : 0;
    if (!machine->thread)
        return 0;
    switch (kind) {
    case MACHINE_THREAD_END:
        stop_thread(machine);
        break;
    case MACHINE_HAZARD:
        if (record[1] == SD3_HAZARD_EARLY_EXIT || record[1] >= SD3_HAZARD_LATE_FREE)
            return 0;
        walker_take_hazard(&machine->thread->walker, (sd3_hazard_kind)record[1]);
        break;
    case MACHINE_SIGNAL:
        machine->ring->gaps |= GAP_SIGNAL_HANDLER;
        break;
    default:
        walker_take_range(&machine->thread->walker, record);
    }
    return lengths[kind];
}

static enum read_status stop_threads(struct machine *machine)
{
    send_work(machine);
    for (size_t i = 0; i < machine->threads.count; i++) {
        if (!machine->threads.items[i].is_running)
            continue;
        resume(machine, &machine->threads.items[i]);
        stop_thread(machine);
    }
    outlet_flush(&machine->outlet);
    settle_errno(&machine->atlas);
    return machine->outlet.status;
}

enum read_status machine_read(void *context, const struct chunk *chunk)
{
    struct machine *machine = context;
    if (!chunk)
        return stop_threads(machine);
    if (chunk->length > CHUNK_WORDS)
        return READ_INVALID;
    const uint64_t *record = chunk->words, *end = record + chunk->length;
    bool is_valid = true;
    if (machine->thread)
        resume(machine, machine->thread);
    while (is_valid && !machine->outlet.status) {
        if (machine->thread)
            record = walker_run(&machine->thread->walker, record, end);
        if (record == end)
            break;
        size_t words = read_record(machine, record, (size_t)(end - record));
        is_valid = words > 0;
        record += words;
    }
    outlet_flush(&machine->outlet);
    return machine->outlet.status || is_valid ? machine->outlet.status : READ_INVALID;
}
