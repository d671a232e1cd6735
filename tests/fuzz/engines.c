/* The input is a small program of loops and accesses. Both engines must give it the same profile.
 */
#include "exercise.h"

#include "base/compiler.h"
#include "support/feed.h"
#include "support/profile_text.h"

#include <string.h>

enum {
    DEPTH = 4,
    MOST_EVENTS = 2500,
    MOST_BYTES = 1 << 16, /* Accessed in all: the baseline pays for each. */
    VARIABLE_SITE = 16,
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
                                             SD3_READ,  SD3_WRITE,    SD3_WRITE,    SD3_WRITE,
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
        if (runs && kind != SD3_BEGIN && kind != SD3_END_LOOP)
            touch(machine, next, kind, depth);
        next += STATEMENT_BYTES;
        if (kind == SD3_END_LOOP && depth)
            break;
    }
    return next;
}

static char *analyze(const event_list *events, sd3_options options, enum feed feed)
{
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    for (uint32_t i = 0; i < 4; i++)
        sd3_name_site(session, VARIABLE_SITE + i,
                      &(sd3_site_info){.flags = SD3_SITE_VARIABLE | (i % 2) * SD3_SITE_WATCHED});
    feed_events(session, feed, events->items, events->count);
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    char *json = json_of(profile);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return json;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t origins[] = {1 << 20, 0, (UINT64_C(1) << 32) - 5000, -UINT64_C(20000)};
    if (size == 0)
        return 0;
    struct machine machine = {data + size, origins[*data % 4]};
    run(&machine, data + 1, 0, true);
    char *expected =
        analyze(&machine.events, (sd3_options){.engine = SD3_ENGINE_PAIRWISE}, FEED_BATCHES);
    char *actual = analyze(&machine.events, (sd3_options){.jobs = *data >> 4 == 15 ? 2 : 1},
                           (*data >> 2) % FEED_COUNT);
    if (strcmp(expected, actual) != 0)
        print_first_difference(stderr, expected, actual);
    REQUIRE(strcmp(expected, actual) == 0);
    free(expected);
    free(actual);
    free(machine.events.items);
    return 0;
}
