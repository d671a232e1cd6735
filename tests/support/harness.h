/* harness.h - small things that tests and benchmarks share. */
#ifndef SD3_TESTS_HARNESS_H
#define SD3_TESTS_HARNESS_H

#include "base/array.h"

#include <sd3/events.h>

#include <stdio.h>
#include <stdlib.h>

typedef ARRAY_OF(sd3_event) event_list;

/* For what the harness itself needs, such as memory. Unlike assert, it is never compiled out. */
#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        abort();
    }
}

static inline void *allocate_zeroed(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    REQUIRE(memory != NULL);
    return memory;
}

static inline void add_event(event_list *events, sd3_event_kind kind, uint32_t id, uint64_t address,
                             uint64_t size)
{
    REQUIRE(ARRAY_PUSH(*events, (sd3_event){kind, id, address, size}));
}

static inline uint64_t number_from_environment(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    if (!text)
        return otherwise;
    char *end;
    uint64_t number = strtoull(text, &end, 0);
    REQUIRE(end != text && *end == '\0');
    return number;
}

static inline uint64_t first_seed(void)
{
    return number_from_environment("SD3_TEST_SEED", 1);
}

/* How many random cases a test runs. */
static inline uint64_t case_count(uint64_t usual_count)
{
    return number_from_environment("SD3_TEST_COUNT", usual_count);
}

static inline uint64_t end_of_seeds(uint64_t usual_count)
{
    return first_seed() + case_count(usual_count);
}

#endif
