/*
 * Whichever allocation fails in a call that needs no session, the result is SD3_E_MEMORY or the
 * right bytes. AddressSanitizer finds what it leaks.
 */
#include "base/compiler.h"
#include "support/faults.h"
#include "support/scenario.h"

#include <sd3/merge.h>
#include <sd3/report.h>
#include <sd3/survey.h>
#include <sd3/trace.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    SHARDS = 2
};

/* It must not allocate, but through the library. */
typedef sd3_status job(void *input, FILE *output);

struct bytes {
    char *text;
    size_t size;
};

static sd3_status attempt(job *run, void *input, long turn, struct bytes *result, bool *has_failed)
{
    FILE *output = open_memstream(&result->text, &result->size);
    assert_non_null(output);
    fail_in_turn(FAULT_MEMORY, turn);
    sd3_status status = run(input, output);
    *has_failed = stop_failing();
    assert_int_equal(fclose(output), 0);
    return status;
}

/* Returns the right bytes. */
static struct bytes fail_turn_by_turn(job *run, void *input)
{
    struct bytes expected, result;
    bool has_failed;
    long turn = 0;
    assert_int_equal(attempt(run, input, turn, &expected, &has_failed), SD3_OK);
    do {
        sd3_status status = attempt(run, input, ++turn, &result, &has_failed);
        if (status == SD3_OK ? result.size != expected.size ||
                                   memcmp(result.text, expected.text, result.size) != 0
                             : status != SD3_E_MEMORY)
            fail_msg("allocation %ld failed, and the call gave: %s", turn, sd3_status_text(status));
        free(result.text);
    } while (has_failed);
    assert_true(turn > 1);
    return expected;
}

static event_list events;

static sd3_status play_step(void *context, sd3_receiver *receive, void *target)
{
    (void)context;
    const sd3_event step[] = {{SD3_ITER}, {SD3_READ, 0, 512, 8}, {SD3_WRITE, 1, 512, 8}};
    return receive(target, &(sd3_message){.as.events = {step, COUNT_OF(step)}});
}

/* A message of each kind. Two loops are in this file, so that reports have a source to quote. */
static sd3_status send_program(sd3_receiver *receive, void *target)
{
    const sd3_stream stream = {SD3_WRITE, 1, 1 << 20, 8, 8};
    const sd3_nest_event nest[] = {{SD3_BEGIN, 41},
                                   {SD3_ITER, .size = 30},
                                   {SD3_BEGIN, 42},
                                   {SD3_ITER, .size = 30},
                                   {SD3_READ, 0, 1 << 21, 8, {8, 256}},
                                   {SD3_WRITE, 1, (1 << 21) + 256, 8, {8, 256}},
                                   {SD3_END_LOOP},
                                   {SD3_END_LOOP}};
    const sd3_pattern_event pattern = {SD3_READ, 0, 1, .size = 4};
    const sd3_message messages[] = {
        {SD3_MESSAGE_SITE, 0,
         .as.site = {.name = "load", .file = __FILE__, .line = 3, .variable = "a"}},
        {SD3_MESSAGE_LOOP, 40,
         .as.loop = {.name = "fill", .file = __FILE__, .line = 9, .form = SD3_FORM_C_FOR}},
        {SD3_MESSAGE_LOOP, 43, .as.loop = {.name = "steps", .file = __FILE__, .line = 20}},
        {SD3_MESSAGE_VARIABLE, 40,
         .as.variable = {.name = "sum", .role = SD3_ROLE_REDUCTION, .op = SD3_OP_ADD}},
        {SD3_MESSAGE_OPENMP, 0,
         .as.openmp = {"#pragma omp for", __FILE__, .line = 19, .flags = SD3_OPENMP_THREADS}},
        {SD3_MESSAGE_OPENMP, 0,
         .as.openmp = {.file = __FILE__, .line = 20, .end_line = 22, .kind = SD3_OPENMP_LOOP}},
        {.as.events = {events.items, events.count}},
        {SD3_MESSAGE_STRIDED_LOOP, .as.strided_loop = {40, 1, &stream, .iterations = 5000}},
        {SD3_MESSAGE_NEST, .as.nest = {nest, COUNT_OF(nest)}},
        {SD3_MESSAGE_PATTERN, 0, .as.pattern = {&pattern, 1, 1}},
        {SD3_MESSAGE_PACKED, .as.packed = {(const uint64_t[]){0, 64, 0, 96}, 4}},
        {.as.events = {&(sd3_event){SD3_BEGIN, 43}, 1}},
        {SD3_MESSAGE_REPEAT, .as.repeat = {5, play_step}},
        {.as.events = {&(sd3_event){SD3_END_LOOP}, 1}}};
    sd3_status status = SD3_OK;
    for (size_t i = 0; i < COUNT_OF(messages) && !status; i++)
        status = receive(target, &messages[i]);
    return status;
}

static sd3_status to_writer(void *writer, const sd3_message *message)
{
    return sd3_writer_put(writer, message);
}

static sd3_status to_session(void *session, const sd3_message *message)
{
    return sd3_apply(session, message);
}

static sd3_status to_survey(void *survey, const sd3_message *message)
{
    bool is_plain = message->kind != SD3_MESSAGE_REPEAT && message->kind != SD3_MESSAGE_PACKED;
    return is_plain ? sd3_survey_apply(survey, message) : SD3_OK;
}

static sd3_status write_trace(void *format, FILE *output)
{
    sd3_writer *writer;
    sd3_status status = sd3_writer_create(output, *(sd3_trace_format *)format, &writer);
    status = status ? status : send_program(to_writer, writer);
    status = status ? status : sd3_writer_finish(writer);
    sd3_writer_destroy(writer);
    return status;
}

struct trace {
    struct bytes bytes;
    bool keeps_packed;
};

static sd3_status convert_trace(void *input, FILE *output)
{
    const struct trace *trace = input;
    FILE *file = fmemopen(trace->bytes.text, trace->bytes.size, "r");
    sd3_reader *reader;
    sd3_writer *writer = NULL;
    sd3_status status = sd3_reader_create(file, "t", &reader);
    if (!status && trace->keeps_packed)
        sd3_reader_keep_packed(reader);
    status = status ? status : sd3_writer_create(output, SD3_TRACE_TEXT, &writer);
    for (sd3_message message; !status && (status = sd3_reader_next(reader, &message)) == SD3_OK;)
        status = sd3_writer_put(writer, &message);
    status = status == SD3_END ? sd3_writer_finish(writer) : status;
    sd3_writer_destroy(writer);
    sd3_reader_destroy(reader);
    fclose(file);
    return status;
}

static void writers_and_readers_fail_cleanly(void **state)
{
    (void)state;
    sd3_trace_format formats[] = {SD3_TRACE_BINARY, SD3_TRACE_TEXT};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct bytes bytes = fail_turn_by_turn(write_trace, &formats[i]);
        free(fail_turn_by_turn(convert_trace, &(struct trace){bytes, false}).text);
        free(fail_turn_by_turn(convert_trace, &(struct trace){bytes, true}).text);
        free(bytes.text);
    }
}

static sd3_profile *profile_of(sd3_options options)
{
    sd3_session *session;
    sd3_profile *profile;
    assert_int_equal(sd3_session_create(&options, &session), SD3_OK);
    scenario_name_variables(session);
    send_program(to_session, session);
    assert_int_equal(sd3_take_profile(session, &profile), SD3_OK);
    sd3_session_destroy(session);
    return profile;
}

struct report {
    const sd3_profile *profile;
    sd3_report_format format;
};

static sd3_status write_report(void *input, FILE *output)
{
    const struct report *report = input;
    return sd3_write_report(report->profile, report->format, output);
}

static void reports_fail_cleanly(void **state)
{
    sd3_profile *profile = profile_of((sd3_options){.states = true, .nests = true});
    free(fail_turn_by_turn(write_report, &(struct report){profile, *(sd3_report_format *)*state})
             .text);
    sd3_profile_destroy(profile);
}

static sd3_status write_survey(void *format, FILE *output)
{
    sd3_survey *survey;
    sd3_status status = sd3_survey_create(&survey);
    status = status ? status : send_program(to_survey, survey);
    status = status ? status : sd3_write_survey(survey, *(sd3_report_format *)format, output);
    sd3_survey_destroy(survey);
    return status;
}

static void surveys_fail_cleanly(void **state)
{
    (void)state;
    for (sd3_report_format format = SD3_REPORT_TEXT; format <= SD3_REPORT_JSON; format++)
        free(fail_turn_by_turn(write_survey, &format).text);
}

static sd3_status save(void *profile, FILE *output)
{
    return sd3_save_profile(profile, output);
}

/* Takes the result of a call that makes a profile. */
static sd3_status save_and_destroy(sd3_status status, sd3_profile *profile,
                                   const sd3_problem *problem, FILE *output)
{
    REQUIRE(status ? !profile && *problem->text : profile != NULL);
    status = status ? status : sd3_save_profile(profile, output);
    sd3_profile_destroy(profile);
    return status;
}

static sd3_status load(void *input, FILE *output)
{
    const struct bytes *saved = input;
    FILE *file = fmemopen(saved->text, saved->size, "r");
    sd3_profile *profile;
    sd3_problem problem = {0};
    sd3_status status = sd3_load_profile(file, "p", &profile, &problem);
    fclose(file);
    return save_and_destroy(status, profile, &problem, output);
}

static void saving_and_loading_fail_cleanly(void **state)
{
    (void)state;
    sd3_profile *profile = profile_of((sd3_options){.states = true, .nests = true});
    struct bytes saved = fail_turn_by_turn(save, profile);
    free(fail_turn_by_turn(load, &saved).text);
    free(saved.text);
    sd3_profile_destroy(profile);
}

static sd3_status merge(void *parts, FILE *output)
{
    sd3_profile *profile;
    sd3_problem problem = {0};
    sd3_status status = sd3_merge_profiles(parts, SHARDS, &profile, &problem);
    return save_and_destroy(status, profile, &problem, output);
}

static void merging_fails_cleanly(void **state)
{
    (void)state;
    const sd3_options pairs[][SHARDS] = {
        {{.shard_count = SHARDS}, {.shard = 1, .shard_count = SHARDS}},
        {{.states = true, .nests = true}, {.states = true, .nests = true}}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        sd3_profile *first = profile_of(pairs[i][0]), *second = profile_of(pairs[i][1]);
        free(fail_turn_by_turn(merge, (sd3_named_profile[]){{first, "a"}, {second, "b"}}).text);
        sd3_profile_destroy(first);
        sd3_profile_destroy(second);
    }
}

/* A few sites, since reports allocate for each dependence. */
static void make_events(void)
{
    add_event(&events, SD3_BEGIN, 0, 0, 0);
    for (uint64_t i = 0; i < 20; i++) {
        add_event(&events, SD3_ITER, 0, 0, 0);
        add_event(&events, SD3_CALL, 2, 0, 0);
        add_event(&events, SD3_WRITE, 1, 8 * (i % 3), 8);
        add_event(&events, SD3_RETURN, 2, 0, 0);
        add_event(&events, SD3_CALL, 3, 0, 0);
        add_event(&events, SD3_READ, 0, 8 * (i % 5), 4);
        add_event(&events, SD3_HAZARD, 3, 0, SD3_HAZARD_UNTRACED);
        add_event(&events, SD3_RETURN, 3, 0, 0);
    }
    add_event(&events, SD3_END_LOOP, 0, 0, 0);
    scenario_add_variables(&events, 1);
}

int main(void)
{
    make_events();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writers_and_readers_fail_cleanly),
        {"text", reports_fail_cleanly, NULL, NULL, &(sd3_report_format){SD3_REPORT_TEXT}},
        {"html", reports_fail_cleanly, NULL, NULL, &(sd3_report_format){SD3_REPORT_HTML}},
        {"dot", reports_fail_cleanly, NULL, NULL, &(sd3_report_format){SD3_REPORT_DOT}},
        {"sarif", reports_fail_cleanly, NULL, NULL, &(sd3_report_format){SD3_REPORT_SARIF}},
        {"patch", reports_fail_cleanly, NULL, NULL, &(sd3_report_format){SD3_REPORT_PATCH}},
        cmocka_unit_test(surveys_fail_cleanly),
        cmocka_unit_test(saving_and_loading_fail_cleanly),
        cmocka_unit_test(merging_fails_cleanly)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(events.items);
    return failures;
}
