#include "tracers/reader/cadence.h"

#include "base/compiler.h"

#include <string.h>

enum {
    /* Following an iteration costs as much as a few records. */
    LIGHT_WORDS = 1024,
    MOST_LIGHT = 256,
    /* A loop's first iteration and its end each make a miss. */
    MISSES_FORGIVEN = 3,
    LONGEST_REST_ORDER = 20,
    FEWEST_SAMPLES = 4,
    FEWEST_SAMPLED_WORDS = 1 << 14
};

void take_sample(struct samples *samples, uint32_t thread, uint64_t offset, struct stretch chunk)
{
    if (chunk.count < SAMPLE_WORDS)
        return;
    struct sample *sample = &samples->items[samples->count++ % SAMPLES];
    sample->offset = offset;
    sample->thread = thread + 1;
    memcpy(sample->words, chunk.words, sizeof sample->words);
}

void cadence_beat(struct cadence *cadence, uint32_t thread, uint64_t offset)
{
    uint64_t period = cadence->thread == thread + 1 ? offset - cadence->offset : 0;
    cadence->periods[1] = period && cadence->periods[0] ? period + cadence->periods[0] : 0;
    cadence->periods[0] = period;
    cadence->offset = offset;
    cadence->thread = thread + 1;
}

bool cadence_is_hopeless(struct cadence *cadence)
{
    return cadence->periods[0] < LIGHT_WORDS && ++cadence->light > MOST_LIGHT;
}

bool cadence_invites(struct cadence *cadence, uint64_t latest_repeat)
{
    if (cadence->rest > 0) {
        cadence->rest--;
        return false;
    }
    cadence->has_repeats = cadence->offset - latest_repeat < cadence->periods[0];
    return cadence->proven || cadence->periods[0];
}

struct likeness {
    size_t tried;
    size_t equal;
};

/* Compares the words with the samples that lie one period before them. */
static struct likeness likeness(const struct cadence *cadence, const struct samples *samples,
                                struct stretch held, uint64_t period)
{
    struct likeness found = {0};
    if (period == 0 || held.count < FEWEST_SAMPLED_WORDS)
        return found;
    for (size_t i = 0; i < min_u64(samples->count, SAMPLES); i++) {
        const struct sample *sample = &samples->items[i];
        uint64_t at = sample->offset + period - cadence->offset;
        if (sample->thread != cadence->thread || at > held.count - SAMPLE_WORDS)
            continue;
        found.tried++;
        found.equal += memcmp(held.words + at, sample->words, sizeof sample->words) == 0;
    }
    return found;
}

static bool is_close(struct likeness likeness)
{
    return likeness.tried >= FEWEST_SAMPLES && 8 * likeness.equal >= 7 * likeness.tried;
}

bool cadence_encourages(const struct cadence *cadence, const struct samples *samples,
                        struct stretch held)
{
    return cadence->proven || cadence->has_repeats ||
           is_close(likeness(cadence, samples, held, cadence->periods[0])) ||
           is_close(likeness(cadence, samples, held, cadence->periods[1]));
}

unsigned cadence_block(const struct cadence *cadence, const struct samples *samples,
                       struct stretch held)
{
    if (cadence->proven)
        return cadence->proven;
    struct likeness last = likeness(cadence, samples, held, cadence->periods[0]);
    if (last.tried < FEWEST_SAMPLES || cadence->has_repeats)
        return 1 + cadence->misses % 2U;
    return last.equal == last.tried ? 1 : 2;
}

void cadence_learn(struct cadence *cadence, unsigned iterations)
{
    if (iterations) {
        cadence->proven = (uint8_t)iterations;
        cadence->light = cadence->misses = 0;
        return;
    }
    cadence->misses++;
    if (cadence->misses <= MISSES_FORGIVEN)
        return;
    cadence->proven = 0;
    cadence->rest = 1U << min_u64(cadence->misses - MISSES_FORGIVEN, LONGEST_REST_ORDER);
}
