/* random.h - seeded random numbers (SplitMix64), the same on every machine. */
#ifndef SD3_TESTS_RANDOM_H
#define SD3_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* Any value is a good seed. A copy repeats the original's numbers. */
struct random {
    uint64_t state;
};

static inline uint64_t random_next(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* An independent generator. */
static inline struct random random_fork(struct random *random)
{
    return (struct random){random_next(random)};
}

static inline uint64_t random_below(struct random *random, uint64_t bound)
{
    return (uint64_t)((__uint128_t)random_next(random) * bound >> 64);
}

/* Both ends included. */
static inline int64_t random_between(struct random *random, int64_t least, int64_t greatest)
{
    return least + (int64_t)random_below(random, (uint64_t)(greatest - least) + 1);
}

static inline bool random_one_in(struct random *random, uint64_t chances)
{
    return random_below(random, chances) == 0;
}

/* One of the listed integers, which must have no side effects. */
#define RANDOM_PICK(random, ...)                                                                  \
    ((const int64_t[]){__VA_ARGS__}[random_below(random, sizeof((const int64_t[]){__VA_ARGS__}) / \
                                                             sizeof(int64_t))])

#endif
