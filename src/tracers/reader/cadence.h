/*
 * cadence.h - guesses which iterations will repeat, at next to no cost where none do.
 *
 * A wrong guess only costs time or memory: the hold compares every word.
 */
#ifndef SD3_READER_CADENCE_H
#define SD3_READER_CADENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SAMPLE_WORDS = 4,
    SAMPLES = 4096
};

/* What is known of one opener's iterations. All zero before the first. Offsets count the words of
   a stream. */
struct cadence {
    uint64_t offset;     /* Of the latest. */
    uint64_t periods[2]; /* From the one before it, and from the one before that. 0 if none was. */
    uint32_t thread;     /* 1 + that of the latest. */
    uint32_t rest;       /* Iterations to let pass before the next hold. */
    uint32_t light;      /* Short iterations since it last repeated. */
    uint32_t misses;     /* Holds since then. */
    uint8_t proven;      /* The iterations in the block that did, or 0. */
    bool has_repeats;    /* Its last iteration had some, so samples and lengths say little. */
};

/* A few words from each of the latest chunks. */
struct samples {
    uint64_t count;
    struct sample {
        uint64_t offset;
        uint64_t words[SAMPLE_WORDS];
        uint32_t thread;
    } items[SAMPLES];
};

/* Words that start with a cadence's latest iteration. */
struct stretch {
    const uint64_t *words;
    size_t count;
};

void take_sample(struct samples *samples, uint32_t thread, uint64_t offset, struct stretch chunk);

/* An iteration starts. */
void cadence_beat(struct cadence *cadence, uint32_t thread, uint64_t offset);

/* After a beat outside a hold: whether the iterations have been too short to go on following. */
bool cadence_is_hopeless(struct cadence *cadence);
/* Likewise: whether to hold this one, given the offset at which the latest repeat began. */
bool cadence_invites(struct cadence *cadence, uint64_t latest_repeat);

/* Whether the words so far are enough like an earlier iteration's to deserve more memory. */
bool cadence_encourages(const struct cadence *cadence, const struct samples *samples,
                        struct stretch held);

/* How many iterations to take as a block, given the first: 1 or 2. */
unsigned cadence_block(const struct cadence *cadence, const struct samples *samples,
                       struct stretch held);

/* A hold has repeated a block of so many iterations, or 0 if it failed. */
void cadence_learn(struct cadence *cadence, unsigned iterations);

#endif
