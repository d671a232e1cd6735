/*
 * Counters, calls and nest facts, as a recording has them. In the subjects, a comment after a loop
 * or a call gives what is expected: "index START STEP" with `*` for any start, "no index",
 * "read [whole] [unconditional] FIXED AFFINE", or "calls CALLEE NEEDED_BY".
 */
#include "profiles.h"

#include "support/harness.h"

#include <sd3/trace.h>

#include <fnmatch.h>
#include <inttypes.h>
#include <regex.h>
#include <string.h>

SCRATCH_SUITE(details);

enum {
    MOST_IDS = 1024,
    TEXT = 256
};

struct fact {
    uint32_t line;
    char text[TEXT];
};

/* By id: the latest declaration, and the first index. */
static struct fact loops[MOST_IDS], indices[MOST_IDS], sites[MOST_IDS];
static bool is_called[MOST_IDS];
static uint32_t latest_loop;

static void note_event(uint32_t kind, uint32_t id, uint64_t address, uint64_t size)
{
    REQUIRE(id < MOST_IDS);
    if (kind == SD3_BEGIN)
        latest_loop = id;
    if (kind == SD3_CALL)
        is_called[id] = true;
    if (kind == SD3_INDEX && strcmp(indices[latest_loop].text, "no index") == 0)
        snprintf(indices[latest_loop].text, TEXT, "index %" PRId64 " %" PRId64, (int64_t)address,
                 (int64_t)size);
}

static void note_loop(uint32_t id, const sd3_loop_info *loop)
{
    loops[id].line = indices[id].line = loop->line;
    snprintf(indices[id].text, TEXT, "no index");
    snprintf(loops[id].text, TEXT, "%s%s%s %u %u", loop->flags & SD3_LOOP_READ ? "read" : "",
             loop->flags & SD3_LOOP_WHOLE_BODY ? " whole" : "",
             loop->flags & SD3_LOOP_UNCONDITIONAL ? " unconditional" : "", loop->fixed_levels,
             loop->affine_levels);
}

static void note_message(const sd3_message *message)
{
    REQUIRE(message->id < MOST_IDS);
    const sd3_site_info *site = &message->as.site;
    if (message->kind == SD3_MESSAGE_LOOP)
        note_loop(message->id, &message->as.loop);
    if (message->kind == SD3_MESSAGE_SITE && site->variable) {
        sites[message->id].line = site->line;
        snprintf(sites[message->id].text, TEXT, "calls %s %u", site->variable, site->needed_by);
    }
    for (size_t i = 0; message->kind == SD3_MESSAGE_EVENTS && i < message->as.events.count; i++) {
        const sd3_event *event = &message->as.events.items[i];
        note_event(event->kind, event->id, event->address, event->size);
    }
    for (size_t i = 0; message->kind == SD3_MESSAGE_NEST && i < message->as.nest.count; i++) {
        const sd3_nest_event *event = &message->as.nest.events[i];
        note_event(event->kind, event->id, event->address, event->size);
    }
}

static void read_recording(void)
{
    memset(loops, 0, sizeof loops);
    memset(indices, 0, sizeof indices);
    memset(is_called, 0, sizeof is_called);
    FILE *file = fopen("events.zst", "rb");
    sd3_reader *reader = NULL;
    REQUIRE(file && sd3_reader_create(file, "events.zst", &reader) == SD3_OK);
    for (sd3_message message; sd3_reader_next(reader, &message) == SD3_OK;)
        note_message(&message);
    cr_expect_str_empty(sd3_reader_error(reader));
    sd3_reader_destroy(reader);
    REQUIRE(fclose(file) == 0);
}

static void expect_fact(const char *name, uint32_t line, const char *pattern)
{
    bool is_call = strncmp(pattern, "calls", 5) == 0;
    const struct fact *facts = is_call ? sites : strstr(pattern, "index") ? indices : loops;
    const char *found = "nothing";
    for (size_t i = 0; i < MOST_IDS; i++)
        if (facts[i].line == line && (!is_call || is_called[i]))
            found = facts[i].text;
    cr_expect(fnmatch(pattern, found, 0) == 0, "%s:%u: %s, not %s", name, line, found, pattern);
}

/* Returns how many the subject has. */
static unsigned expect_facts(const char *name)
{
    char path[TEXT];
    snprintf(path, sizeof path, TESTS_DIRECTORY "/programs/subjects/details/%s", name);
    char *source = read_file(path);
    regex_t syntax;
    REQUIRE(regcomp(&syntax,
                    "no index|index [-*0-9]+ [-0-9]+|read[ a-z]* [0-9] [0-9]|calls [^ ]+ [0-9]",
                    REG_EXTENDED) == 0);
    unsigned count = 0;
    uint32_t number = 1;
    for (char *lines = source, *line; (line = strsep(&lines, "\n")); number++)
        for (regmatch_t match; regexec(&syntax, line, 1, &match, 0) == 0; line += match.rm_eo) {
            char pattern[TEXT];
            snprintf(pattern, sizeof pattern, "%.*s", (int)(match.rm_eo - match.rm_so),
                     line + match.rm_so);
            expect_fact(name, number, pattern);
            count++;
        }
    regfree(&syntax);
    free(source);
    return count;
}

#define RECORD "sd3-run --record events.zst --format json -o profile.json "

static void check_subject(const char *compiler, const char *name)
{
    static const char *const options[] = {"-O0 -mllvm -sd3-strided-loops=false", "-O1"};
    for (size_t i = 0; i < 2; i++) {
        succeed("%s -w %s " SUBJECTS "details/%s && " RECORD "./a.out", compiler, options[i], name);
        read_recording();
        cr_expect(expect_facts(name) > 10);
    }
    succeed("sd3-run --format json -o plain.json ./a.out && cmp plain.json profile.json >&2");
    succeed(
        RECORD
        "--nests ./a.out && sd3-replay --nests --format json events.zst | cmp - profile.json >&2");
}

Test(details, c_states_its_facts)
{
    check_subject("sd3-cc -fverify-intermediate-code", "nest_facts.c");
}

Test(details, cxx_states_its_facts)
{
    check_subject("sd3-c++ -fverify-intermediate-code", "nest_facts.cpp");
}

Test(details, fortran_states_its_facts)
{
    check_subject("sd3-fc", "nest_facts.f90");
}

/* As "+callee" for a call, "-callee" for its return and "!callee" if it is unwound. */
static const char *recorded_calls(void)
{
    return succeed("sd3-replay --dump events.zst | awk '"
                   "$1 == \"site\" { for (i = 3; i <= NF; i++) if (sub(/^variable=/, \"\", $i)) "
                   "name[$2] = $i }"
                   "$1 == \"call\" { printf \"+%%s \", name[$2] }"
                   "$1 == \"return\" { printf \"%%s%%s \", $3 ? \"!\" : \"-\", name[$2] }'");
}

/* The calls in a loop are unwound by its end. */
Test(details, throws_and_jumps_unwind_the_calls_that_they_leave)
{
    succeed("sd3-c++ -O1 " SUBJECTS "details/unwinding.cpp && " RECORD "./a.out");
    cr_expect_str_eq(
        recorded_calls(),
        "+dive +dive +dive +dive +dive +fail !dive !dive !dive !dive +settled -settled "
        "+fail !fail +settled -settled "
        "+dive +dive +dive +dive +dive +dive !dive !dive +settled -settled -dive -dive -dive "
        "+settled -settled ");
}

Test(details, a_chosen_loop_has_the_calls_that_lead_to_it)
{
    succeed("sd3-cc -O1 " SUBJECTS "details/callers.c && " RECORD "--loop callers.c:6 ./a.out");
    cr_expect_str_eq(recorded_calls(),
                     "+apart +copy !copy !apart +overlapping +copy !copy !overlapping ");
}
