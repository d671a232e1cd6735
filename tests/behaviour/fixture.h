/* fixture.h - a session and its profile, for the test that is running. */
#ifndef SD3_TESTS_FIXTURE_H
#define SD3_TESTS_FIXTURE_H

#include <sd3/sd3.h>

#include <criterion/criterion.h>

extern sd3_session *session;
extern sd3_profile *profile;

/* Replaces the session. */
void start_session(sd3_engine engine, unsigned jobs);
void start_default_session(void);
void end_session(void);

/* Replaces the profile, and fails the test on an error. */
void take_profile(void);

/* Runs `test` in a new session of each engine, and of `sd3` with workers. */
void on_every_engine(void (*test)(void));

#define ENGINE_TEST(suite, name)                \
    static void suite##_##name##_body(void);    \
    Test(suite, name)                           \
    {                                           \
        on_every_engine(suite##_##name##_body); \
    }                                           \
    static void suite##_##name##_body(void)

void read_at(uint32_t site, uint64_t address, uint64_t size);
void write_at(uint32_t site, uint64_t address, uint64_t size);

/* The profile has a record with the same key and the same figures. */
void expect_dependence(sd3_dependence expected);
#define EXPECT_DEPENDENCE(...) expect_dependence((sd3_dependence){__VA_ARGS__})
#define CARRIED .carried = true
#define INDEPENDENT .carried = false
#define BYTES(byte_count, access_count) .bytes = (byte_count), .count = (access_count)
#define DISTANCE(least, greatest) .min_distance = (least), .max_distance = (greatest)

/* for (i = 0; i < trips; i++) a[i + distance] = a[i], with 8-byte elements at address 0x1000. */
void run_shift(uint32_t loop, uint32_t load, uint32_t store, uint64_t trips, uint64_t distance);

sd3_verdict verdict_of(uint32_t loop);

#endif
