#include "fixture.h"

#include <inttypes.h>

sd3_session *session;
sd3_profile *profile;

void start_session(sd3_engine engine, unsigned jobs)
{
    end_session();
    cr_assert_eq(sd3_session_create(&(sd3_options){engine, jobs}, &session), SD3_OK);
}

void start_default_session(void)
{
    end_session();
    cr_assert_eq(sd3_session_create(NULL, &session), SD3_OK);
}

void end_session(void)
{
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
    profile = NULL;
    session = NULL;
}

void take_profile(void)
{
    sd3_profile_destroy(profile);
    cr_assert_eq(sd3_take_profile(session, &profile), SD3_OK, "%s", sd3_session_error(session));
}

void on_every_engine(void (*test)(void))
{
    static const sd3_options all[] = {
        {SD3_ENGINE_PAIRWISE, 0}, {SD3_ENGINE_SD3, 0}, {SD3_ENGINE_SD3, 3}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        start_session(all[i].engine, all[i].jobs);
        test();
    }
    end_session();
}

void read_at(uint32_t site, uint64_t address, uint64_t size)
{
    sd3_access(session, site, SD3_READ, address, size);
}

void write_at(uint32_t site, uint64_t address, uint64_t size)
{
    sd3_access(session, site, SD3_WRITE, address, size);
}

void expect_dependence(sd3_dependence expected)
{
    const char *type = sd3_dependence_type_name(expected.type);
    const sd3_dependence *found = (expected.carried ? sd3_find_carried : sd3_find_independent)(
        profile, expected.loop, expected.type, expected.source, expected.sink);
    cr_assert_not_null(found, "no %s from %u to %u", type, expected.source, expected.sink);
    cr_expect(found->bytes == expected.bytes && found->count == expected.count &&
                  found->min_distance == expected.min_distance &&
                  found->max_distance == expected.max_distance,
              "the %s from %u to %u has %" PRIu64 " bytes, count %" PRIu64 ", distance %" PRIu64
              " to %" PRIu64,
              type, expected.source, expected.sink, found->bytes, found->count, found->min_distance,
              found->max_distance);
}

void run_shift(uint32_t loop, uint32_t load, uint32_t store, uint64_t trips, uint64_t distance)
{
    sd3_begin_loop(session, loop);
    for (uint64_t i = 0; i < trips; i++) {
        sd3_iter(session);
        read_at(load, 0x1000 + 8 * i, 8);
        write_at(store, 0x1000 + 8 * (i + distance), 8);
    }
    sd3_end_loop(session);
}

sd3_verdict verdict_of(uint32_t loop)
{
    const sd3_loop *found = sd3_find_loop(profile, loop);
    cr_assert_not_null(found);
    return found->verdict;
}
