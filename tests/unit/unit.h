/* unit.h - CMocka, with the headers that must precede it. */
#ifndef SD3_TESTS_UNIT_H
#define SD3_TESTS_UNIT_H

#include "base/compiler.h"
#include "support/harness.h"
#include "support/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* SD3_TEST_SEED gives a property test other cases. */
static inline struct random seeded_random(void)
{
    return (struct random){first_seed()};
}

#endif
