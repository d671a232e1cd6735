/* Programs that were compiled for this soname rely on these sizes.
   A new field takes from SD3_ROOM. */
#include "unit.h"

#include <sd3/compare.h>
#include <sd3/events.h>
#include <sd3/evidence.h>
#include <sd3/ir.h>
#include <sd3/locality.h>
#include <sd3/merge.h>
#include <sd3/nests.h>
#include <sd3/profile.h>
#include <sd3/ranking.h>
#include <sd3/regions.h>
#include <sd3/report.h>
#include <sd3/sd3.h>
#include <sd3/status.h>
#include <sd3/survey.h>
#include <sd3/trace.h>

#define SIZE(name, bytes) {#name, sizeof(sd3_##name), bytes}

TEST(structs_keep_their_sizes)
{
    static const struct {
        const char *name;
        size_t actual, promised;
    } sizes[] = {
        SIZE(similarity, 48),
        SIZE(loop_change, 88),
        SIZE(event, 24),
        SIZE(site_info, 80),
        SIZE(loop_info, 72),
        SIZE(variable_info, 56),
        SIZE(openmp_info, 72),
        SIZE(source_info, 40),
        SIZE(code_info, 32),
        SIZE(stream, 32),
        SIZE(strided_loop, 32),
        SIZE(nest_event, 88),
        SIZE(nest, 16),
        SIZE(pattern_event, 32),
        SIZE(pattern, 24),
        SIZE(repeat, 24),
        SIZE(message, 104),
        SIZE(link, 64),
        SIZE(variable_evidence, 40),
        SIZE(loop_evidence, 64),
        SIZE(openmp_fact, 80),
        SIZE(call_evidence, 24),
        SIZE(ir_options, 64),
        SIZE(ir_error, 2056),
        SIZE(ir_function, 56),
        SIZE(ir_instruction, 64),
        SIZE(ir_location, 24),
        SIZE(ir_sets, 48),
        SIZE(ir_dependence, 20),
        SIZE(ir_tally, 32),
        SIZE(ir_counts, 104),
        SIZE(ir_times, 64),
        SIZE(access_classes, 32),
        SIZE(access_pattern, 72),
        SIZE(reordering, 152),
        SIZE(loop_locality, 48),
        SIZE(named_profile, 32),
        SIZE(refusal, 48),
        SIZE(ruling, 56),
        SIZE(order, 12),
        SIZE(band, 64),
        SIZE(simd, 72),
        SIZE(doacross, 88),
        SIZE(wavefront, 128),
        SIZE(vector_text, 512),
        SIZE(site, 120),
        SIZE(dependence, 88),
        SIZE(hazard, 32),
        SIZE(variable, 112),
        SIZE(footprint, 64),
        SIZE(loop_run, 48),
        SIZE(loop, 352),
        SIZE(assumption, 32),
        SIZE(finding, 56),
        SIZE(pragma, 72),
        SIZE(input, 48),
        SIZE(loop_node, 64),
        SIZE(prospect, 80),
        SIZE(component, 24),
        SIZE(vector, 16),
        SIZE(context, 24),
        SIZE(occasion, 16),
        SIZE(witness, 48),
        SIZE(passage, 8),
        SIZE(loop_context, 144),
        SIZE(conflict, 32),
        SIZE(call_pair, 128),
        SIZE(report_options, 128),
        SIZE(allocator, 24),
        SIZE(options, 120),
        SIZE(statistics, 104),
        SIZE(problem, 1024),
        SIZE(survey_counts, 48),
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i].actual != sizes[i].promised)
            fail_msg("sd3_%s now has %zu bytes", sizes[i].name, sizes[i].actual);
}

TEST(options_of_a_later_version_are_refused)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&(sd3_options){.reserved[3] = 1}, &session),
                     SD3_E_ARGUMENT);
    assert_int_equal(sd3_session_create(&(sd3_options){0}, &session), SD3_OK);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    assert_int_equal(
        sd3_write_report_with(profile, &(sd3_report_options){.reserved[0] = 1}, stdout),
        SD3_E_ARGUMENT);
    sd3_profile_destroy(profile);
    sd3_session_destroy(session);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(structs_keep_their_sizes),
                                       cmocka_unit_test(options_of_a_later_version_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
