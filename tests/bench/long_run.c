/*
 * long_run.c - one loop of over 2^32 iterations, each a single access to a random word.
 *
 * It takes minutes, so it is no test. It fails unless every record is the one that a plain
 * simulation gives, and memory stops growing in the first sixteenth of the run.
 *
 * usage: long_run [ITERATIONS]
 */
#include "base/compiler.h"
#include "support/harness.h"
#include "support/random.h"

#include <sd3/sd3.h>

#include <inttypes.h>
#include <sys/resource.h>

enum {
    WORDS = 2048,
    WORD_BYTES = 8,
    LOOP = 0,
    BATCH_ITERATIONS = 4096,
    MOST_GROWTH_KB = 4096
};

/* An iteration's pattern and its access's site are both numbered as its kind.
   Times count from 1. */
struct simulation {
    uint64_t last[WORDS + 1][2]; /* By kind. The read is 0 unless it follows the write. */
    sd3_dependence expected[SD3_WAW + 1];
};

static void expect(sd3_dependence *record, uint64_t source, uint64_t now)
{
    if (!source)
        return;
    record->bytes += WORD_BYTES;
    record->min_distance = min_u64(record->min_distance, now - source);
    record->max_distance = max_u64(record->max_distance, now - source);
}

static void simulate(struct simulation *simulation, uint64_t kind, uint64_t word, uint64_t now)
{
    uint64_t *last = simulation->last[word];
    expect(&simulation->expected[kind == SD3_READ ? SD3_RAW : SD3_WAW], last[SD3_WRITE], now);
    if (kind == SD3_WRITE) {
        expect(&simulation->expected[SD3_WAR], last[SD3_READ], now);
        last[SD3_READ] = 0;
    }
    last[kind] = now;
}

/* The first and the last iteration alone use one more word, for the longest distance. */
static void run(sd3_session *session, struct simulation *simulation, uint64_t from, uint64_t to,
                uint64_t iterations)
{
    struct random random = {from};
    for (uint64_t now = from + 1; now <= to;) {
        uint64_t records[2 * BATCH_ITERATIONS], *next = records;
        for (; now <= to && next < records + COUNT_OF(records); now++) {
            uint64_t bits = random_next(&random);
            bool is_edge = now == 1 || now == iterations;
            uint64_t kind = is_edge ? now == 1 : (bits >> 32) % 64 == 0;
            uint64_t word = is_edge ? WORDS : bits % WORDS;
            simulate(simulation, kind, word, now);
            *next++ = kind;
            *next++ = word * WORD_BYTES;
        }
        REQUIRE(sd3_submit_packed(session, records, (size_t)(next - records), NULL) == SD3_OK);
    }
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss;
}

static void check(const sd3_profile *profile, const struct simulation *simulation,
                  uint64_t iterations)
{
    REQUIRE(profile->loop_count == 1 && profile->loops[0].iterations == iterations);
    REQUIRE(profile->dependence_count == COUNT_OF(simulation->expected));
    for (size_t i = 0; i < profile->dependence_count; i++) {
        const sd3_dependence *found = &profile->dependences[i];
        const sd3_dependence *expected = &simulation->expected[found->type];
        printf("%s: %" PRIu64 " bytes, distances %" PRIu64 " to %" PRIu64 "\n",
               sd3_dependence_type_name(found->type), found->bytes, found->min_distance,
               found->max_distance);
        REQUIRE(found->carried && found->bytes == expected->bytes);
        REQUIRE(found->min_distance == expected->min_distance);
        REQUIRE(found->max_distance == expected->max_distance);
    }
}

int main(int argc, char **argv)
{
    uint64_t iterations = argc > 1 ? strtoull(argv[1], NULL, 0) : (UINT64_C(1) << 32) + (1 << 24);
    static struct simulation simulation;
    for (size_t type = 0; type < COUNT_OF(simulation.expected); type++)
        simulation.expected[type].min_distance = UINT64_MAX;

    sd3_session *session;
    REQUIRE(sd3_session_create(&(sd3_options){.jobs = 2}, &session) == SD3_OK);
    for (uint32_t kind = SD3_READ; kind <= SD3_WRITE; kind++) {
        const sd3_pattern_event events[] = {{SD3_ITER}, {kind, kind, 1, 0, 0, WORD_BYTES}};
        sd3_declare_pattern(session, kind, &(sd3_pattern){events, COUNT_OF(events), 1});
    }
    sd3_begin_loop(session, LOOP);
    run(session, &simulation, 0, iterations / 16, iterations);
    long early = peak_kilobytes();
    run(session, &simulation, iterations / 16, iterations, iterations);
    sd3_end_loop(session);

    sd3_profile *profile;
    REQUIRE(sd3_take_profile(session, &profile) == SD3_OK);
    check(profile, &simulation, iterations);
    printf("%" PRIu64 " iterations; peak memory %ld KB after a sixteenth, %ld KB at the end\n",
           iterations, early, peak_kilobytes());
    REQUIRE(peak_kilobytes() - early <= MOST_GROWTH_KB);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    return 0;
}
