/*
 * soak.c - 10^10 single events of a program whose allocator never uses an address twice.
 *
 * It takes minutes, so it is no test. It fails unless the peaks of resident memory and of
 * sd3_memory_in_use in the whole run are close to those in its first tenth.
 *
 * usage: soak [EVENTS] [--jobs N] [--nests] [--states] [--pairwise]
 */
#include "base/compiler.h"
#include "base/process_memory.h"
#include "churning_heap.h"

#include <sd3/sd3.h>

#include <inttypes.h>
#include <string.h>

enum {
    PARTS = 10,
    TURNS_BETWEEN_LOOKS = 256,
    /* Memory comes in chunks, and each thread that has ever run leaves a row in the tally. */
    MOST_GROWTH = 8 << 20
};

struct peaks {
    uint64_t resident;
    uint64_t in_use;
};

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static uint64_t parse_arguments(char **words, sd3_options *options)
{
    uint64_t events = 10000000000;
    for (; *words; words++) {
        if (strcmp(*words, "--jobs") == 0 && words[1])
            options->jobs = (unsigned)strtoul(*++words, NULL, 10);
        else if (strcmp(*words, "--nests") == 0)
            options->nests = true;
        else if (strcmp(*words, "--states") == 0)
            options->states = true;
        else if (strcmp(*words, "--pairwise") == 0)
            options->engine = SD3_ENGINE_PAIRWISE;
        else
            events = (uint64_t)strtod(*words, NULL);
    }
    return events;
}

static uint64_t submit(sd3_session *session, event_list *events)
{
    size_t count = events->count;
    REQUIRE(sd3_submit(session, events->items, count) == SD3_OK);
    events->count = 0;
    return count;
}

int main(int argc, char **argv)
{
    sd3_options options = {.jobs = 2};
    uint64_t wanted = parse_arguments(argv + (argc > 0), &options), done = 0;
    if (wanted == 0) {
        fputs("usage: soak [EVENTS] [--jobs N] [--nests] [--states] [--pairwise]\n", stderr);
        return 2;
    }
    sd3_session *session;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    static struct churning_heap heap;
    event_list events = {0};
    struct peaks first = {0}, most = {0};

    puts("      events     objects  threads  addresses GiB  peak resident MiB  peak in use MiB");
    for (uint64_t part = 1; part <= PARTS; part++) {
        struct peaks peaks = {0};
        while (done < wanted / PARTS * part) {
            churning_heap_turn(&heap, &events);
            done += submit(session, &events);
            peaks.in_use = max_u64(peaks.in_use, sd3_memory_in_use(session));
            if (heap.turns % TURNS_BETWEEN_LOOKS == 0)
                peaks.resident = max_u64(peaks.resident, measure_process_memory().resident);
        }
        printf("%12" PRIu64 " %11" PRIu64 " %8" PRIu32 " %14.1f %18.1f %16.1f\n", done,
               heap.objects_made, heap.threads_made + 1, mebibytes(heap.next_address) / 1024,
               mebibytes(peaks.resident), mebibytes(peaks.in_use));
        fflush(stdout);
        first = part == 1 ? peaks : first;
        most = (struct peaks){max_u64(most.resident, peaks.resident),
                              max_u64(most.in_use, peaks.in_use)};
    }
    churning_heap_finish(&heap, &events);
    submit(session, &events);

    sd3_profile *profile;
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK && profile->complete);
    REQUIRE(most.resident <= first.resident + first.resident / 4 + MOST_GROWTH);
    REQUIRE(most.in_use <= first.in_use + first.in_use / 4 + MOST_GROWTH);
    puts("Memory stayed flat.");
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    free(events.items);
    return 0;
}
