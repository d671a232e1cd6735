/*
 * The input is two bytes of settings, and then a small program of loops and accesses. The sd3
 * engine must give it the baseline's profile, however it is fed and divided.
 */
#include "exercise.h"

#include "base/compiler.h"
#include "support/churn.h"
#include "support/divided.h"
#include "support/feed.h"

#include <string.h>

enum {
    DEPTH = 4,
    MOST_EVENTS = 1500,
    MOST_BYTES = 1 << 15, /* Accessed in all: the baseline pays for each. */
    VARIABLE_SITE = 16,
    SETTINGS_BYTES = 2,
    STATEMENT_BYTES = 6
};

struct machine {
    const uint8_t *end;
    uint64_t origin;
    uint64_t counters[DEPTH];
    uint64_t bytes;
    event_list events;
};

/* Two bytes place it, one has two steps, and the last chooses the width. */
static void touch(struct machine *machine, const uint8_t *statement, sd3_event_kind kind, int depth)
{
    static const int64_t steps[16] = {0, 1, -1, 2, 3, 4, -4, 7, 8, 16, 17, -16, 32, 64, 129, 512};
    static const uint64_t widths[16] = {8, 4, 1,  2,  8,   4,   3,    16,
                                        8, 4, 24, 64, 100, 256, 4096, 20000};
    uint64_t width = widths[statement[5] % 16], index = statement[2];
    uint64_t unit = statement[5] & 16 ? 1 : width;
    for (int level = 0; level < depth; level++) {
        int digit = depth - 1 - level;
        index += machine->counters[level] *
                 (uint64_t)steps[statement[3 + digit / 2] >> digit % 2 * 4 & 15];
    }
    if (statement[5] >> 5 == 7)
        index = hash_u64(index) >> 56;
    uint64_t address = machine->origin + (statement[1] >> 4) * UINT64_C(3000) + index * unit;
    if (address + width - 1 < address || machine->bytes + width > MOST_BYTES)
        return;
    machine->bytes += width;
    uint32_t site = kind == SD3_FREE ? 0 : statement[1] % 16 + (kind == SD3_ALLOC) * VARIABLE_SITE;
    add_event(&machine->events, kind, site, address, width);
}

static void interrupt(struct machine *machine, const uint8_t *statement, int depth)
{
    unsigned choice = statement[1] % 8;
    if (choice < 4)
        add_event(&machine->events, SD3_WORK, 0, 0, statement[2]);
    else if (choice < 6)
        add_event(&machine->events, SD3_HAZARD, statement[2] % 16, 0, SD3_HAZARD_UNTRACED);
    else if (depth)
        add_event(&machine->events, choice == 6 ? SD3_GAP : SD3_ACCESS_GAP, 0, 0, 0);
    else if (choice == 6)
        add_event(&machine->events, SD3_THREAD, statement[2] % 2, 0, 0);
    else
        add_event(&machine->events, SD3_THREAD_END, 0, 0, 0);
}

static const uint8_t *run(struct machine *machine, const uint8_t *next, int depth, bool is_live);

/* Its trips may depend on the counter of the loop around it. */
static const uint8_t *run_loop(struct machine *machine, const uint8_t *head, int depth,
                               bool is_live)
{
    const uint8_t *body = head + STATEMENT_BYTES;
    if (!is_live)
        return run(machine, body, depth + 1, false);
    uint64_t outer = depth && head[3] % 4 == 1 ? machine->counters[depth - 1] : 0;
    uint64_t trips = head[2] % 128 + outer;
    const uint8_t *after = NULL;
    add_event(&machine->events, SD3_BEGIN, head[1] % 8, 0, 0);
    for (uint64_t trip = 0; trip < trips && machine->events.count < MOST_EVENTS; trip++) {
        machine->counters[depth] = trip;
        add_event(&machine->events, SD3_ITER, 0, 0, 0);
        after = run(machine, body, depth + 1, true);
    }
    add_event(&machine->events, SD3_END_LOOP, 0, 0, 0);
    return after ? after : run(machine, body, depth + 1, false);
}

/* Runs a block, or only passes over it, and returns what follows. */
static const uint8_t *run(struct machine *machine, const uint8_t *next, int depth, bool is_live)
{
    static const sd3_event_kind kinds[16] = {SD3_READ,  SD3_READ,     SD3_READ,     SD3_READ,
                                             SD3_WORK,  SD3_WRITE,    SD3_WRITE,    SD3_WRITE,
                                             SD3_WRITE, SD3_BEGIN,    SD3_BEGIN,    SD3_BEGIN,
                                             SD3_FREE,  SD3_END_LOOP, SD3_END_LOOP, SD3_ALLOC};
    while (machine->end - next >= STATEMENT_BYTES) {
        sd3_event_kind kind = kinds[*next % 16];
        /* Some statements run only in some iterations. */
        unsigned period = *next >> 4 > 11 ? (*next >> 4) - 10 : 1;
        bool runs = is_live && machine->events.count < MOST_EVENTS &&
                    (!depth || machine->counters[depth - 1] % period == 0);
        if (kind == SD3_BEGIN && depth < DEPTH) {
            next = run_loop(machine, next, depth, runs);
            continue;
        }
        if (runs && kind == SD3_WORK)
            interrupt(machine, next, depth);
        else if (runs && kind != SD3_BEGIN && kind != SD3_END_LOOP)
            touch(machine, next, kind, depth);
        next += STATEMENT_BYTES;
        if (kind == SD3_END_LOOP && depth)
            break;
    }
    return next;
}

struct stretch {
    const sd3_event *events;
    size_t count;
};

/* From an SD3_ITER to the next boundary of its loop, or to the end. */
static size_t iteration_length(struct stretch rest)
{
    size_t length = 1;
    for (int depth = 0; length < rest.count; length++) {
        sd3_event_kind kind = rest.events[length].kind;
        if (depth == 0 && (kind == SD3_ITER || kind == SD3_END_LOOP))
            break;
        depth += (kind == SD3_BEGIN) - (kind == SD3_END_LOOP);
    }
    return length;
}

/* Plays a stretch, with iterations that are alike as repeats. */
static sd3_status play(void *context, sd3_receiver *receive, void *target)
{
    sd3_status status = SD3_OK;
    const struct stretch *whole = context;
    for (struct stretch rest = *whole; rest.count && !status;) {
        struct stretch block = {rest.events,
                                rest.events->kind == SD3_ITER ? iteration_length(rest) : 1};
        size_t times = 1;
        while (block.events->kind == SD3_ITER && (times + 1) * block.count <= rest.count &&
               !memcmp(block.events, block.events + times * block.count,
                       block.count * sizeof(sd3_event)))
            times++;
        sd3_message repeat = {SD3_MESSAGE_REPEAT, .as.repeat = {times, play, &block}};
        sd3_message single = {SD3_MESSAGE_EVENTS, .as.events = {rest.events, 1}};
        status = receive(target, times > 1 ? &repeat : &single);
        size_t used = times > 1 ? times * block.count : 1;
        rest = (struct stretch){rest.events + used, rest.count - used};
    }
    return status;
}

static sd3_status apply(void *session, const sd3_message *message)
{
    return sd3_apply(session, message);
}

struct feeding {
    struct stretch program;
    enum feed feed; /* FEED_COUNT means as repeats. */
};

static void feed(sd3_session *session, uint32_t shard, void *context)
{
    (void)shard;
    struct feeding *feeding = context;
    for (uint32_t i = 0; i < 4; i++)
        sd3_name_site(session, VARIABLE_SITE + i,
                      &(sd3_site_info){.flags = SD3_SITE_VARIABLE | (i % 2) * SD3_SITE_WATCHED});
    if (feeding->feed == FEED_COUNT)
        play(&feeding->program, apply, session);
    else
        feed_events(session, feeding->feed, feeding->program.events, feeding->program.count);
}

static sd3_profile *analyze(sd3_options options, struct feeding feeding)
{
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    feed(session, 0, &feeding);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t origins[] = {1 << 20, 0, (UINT64_C(1) << 32) - 5000, -UINT64_C(20000)};
    if (size < SETTINGS_BYTES)
        return 0;
    struct machine machine = {data + size, origins[data[0] % 4]};
    run(&machine, data + SETTINGS_BYTES, 0, true);
    struct stretch program = {machine.events.items, machine.events.count};
    struct feeding feeding = {program, data[0] / 4 % (FEED_COUNT + 1)};
    /* Most inputs get the cheapest way. */
    bool is_divided = data[1] % 16 == 1, has_workers = data[1] % 16 == 2;
    churns = data[1] % 16 == 3;

    sd3_profile *expected = analyze((sd3_options){.engine = SD3_ENGINE_PAIRWISE},
                                    (struct feeding){program, FEED_CALLS});
    sd3_profile *actual = is_divided
                              ? merge_of_shards((sd3_options){0}, data[1] / 16, feed, &feeding)
                              : analyze((sd3_options){.jobs = 1 + has_workers}, feeding);
    REQUIRE(actual != NULL);
    require_same_profile(expected, actual);
    sd3_profile_destroy(expected);
    sd3_profile_destroy(actual);
    free(machine.events.items);
    /* What threads cover varies, and -1 keeps that from steering the later inputs. */
    return (is_divided || has_workers) && must_be_repeatable() ? -1 : 0;
}
