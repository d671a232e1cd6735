/* Source files and code that never ran, as a trace tells of them. */
#include "shell.h"

TestSuite(source_files, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define SERIAL_TRACE                                                    \
    "loop l file=src/a.c line=1\nsite s file=src/a.c line=2 column=1\n" \
    "begin l\niter\nwrite s 0 8\niter\nread s 0 8\nend\n"

static void write_source(const char *text)
{
    expect_success("mkdir -p src");
    write_file("src/a.c", text);
    write_file("t", SERIAL_TRACE);
}

static void expect_no_quote(const char *command, const char *cause)
{
    const char *report = expect_success(command);
    expect_part(report, cause);
    cr_assert_null(strstr(report, "second"), "%s", report);
}

Test(source_files, a_replay_stamps_them_so_that_a_later_report_notices_an_edit)
{
    write_source("first\nsecond\n");
    expect_success("sd3-replay --format json -o p.json t && "
                   "grep -q $(md5sum <src/a.c | cut -c-32) p.json");
    expect_part(expect_success("cd src && sd3-report ../p.json"), "second");
    write_file("src/a.c", "First\nsecond\n");
    expect_no_quote("sd3-report p.json", "has changed");
    expect_success("rm src/a.c");
    expect_no_quote("sd3-report p.json", "is missing");
    expect_success("sd3-replay --format json -o p.json t && ! grep sources p.json");
}

Test(source_files, the_copy_with_the_right_digest_is_preferred)
{
    write_source("first\nsecond\n");
    expect_success("sd3-replay --format json -o p.json t && mkdir -p other/src && "
                   "printf 'wrong\\nwrong\\n' >other/src/a.c");
    expect_part(expect_success("sd3-report --source-dir other p.json"), "second");
    expect_part(expect_success("mv src/a.c other && sd3-report --source-dir other p.json"),
                "second");
}

Test(source_files, lines_end_as_they_do_for_a_compiler)
{
    const char *const texts[] = {"first\r\nsecond\r\n", "first\rsecond\rthird",
                                 "\xEF\xBB\xBF\nsecond"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        write_source(texts[i]);
        expect_part(expect_success("sd3-replay t"), "second\n");
    }
}

Test(source_files, one_that_is_too_short_has_changed_and_a_pipe_is_not_opened)
{
    write_source("second\n");
    expect_no_quote("sd3-replay t", "has changed");
    expect_no_quote("rm src/a.c && mkfifo src/a.c && sd3-replay t", "cannot be read");
}

Test(source_files, a_declared_digest_survives_both_forms_of_trace)
{
    write_source("first\nsecond\n");
    expect_success("echo source file=src/a.c directory=\\\"$PWD\\\" "
                   "md5=$(md5sum <src/a.c | cut -c-32) >>t && echo >>src/a.c && "
                   "sd3-replay --record t.zst -o report t && sd3-replay --dump -o dumped t.zst");
    expect_no_quote("sd3-replay dumped", "has changed");
    expect_failure("echo source file=a md5=ABC | sd3-replay -", 1, "32 lower-case hex digits");
    expect_failure("echo source directory=a | sd3-replay -", 1, "a source needs a file");
}

#define LISTS "jq -c '. as $p | [.loops[] | [$p.unexecuted[.unexecuted[]?].name]]'"
#define TWO_TRIPS "begin l\niter\nwrite ran 0 8\niter\nwrite ran 8 8\nend\n"

Test(source_files, a_site_that_names_a_loop_and_never_ran_is_listed)
{
    write_file("t", "loop inner parent=l\nsite ran loop=l\nsite skipped loop=l\n"
                    "site deep loop=inner\nsite outside\nsite elsewhere loop=other\n" TWO_TRIPS);
    cr_assert_str_eq(expect_success("sd3-replay --format json t | " LISTS),
                     "[[\"deep\",\"skipped\"]]\n");
    expect_success("printf 'begin l\\nwrite ran 0 8\\niter\\nread ran 0 8\\nend\\n' >>t");
    cr_assert_str_eq(expect_success("sd3-replay --format json t | " LISTS), "[[]]\n");
}

Test(source_files, only_calls_that_ran_are_followed)
{
    write_file("t", "code site=ran loop=l routine=1 callee=2\n"
                    "code site=in_callee routine=2\ncode routine=2 callee=2\n"
                    "code site=call loop=l routine=1 callee=3\ncode site=behind routine=3\n"
                    "code site=after_loop routine=1\n" TWO_TRIPS);
    cr_assert_str_eq(expect_success("sd3-replay --format json t | " LISTS),
                     "[[\"call\",\"in_callee\"]]\n");
    cr_assert_str_eq(
        expect_success("echo code site=call ran=1 >>t && sd3-replay --format json t | " LISTS),
        "[[\"behind\",\"in_callee\"]]\n");
    expect_failure("echo code ran=1 | sd3-replay -", 1, "code that has a site");
}

Test(source_files, a_merge_lists_what_lies_behind_a_call_that_one_input_made)
{
    write_file("one", "code site=call loop=l callee=2\ncode site=behind routine=2\n"
                      "code site=rare loop=l\n" TWO_TRIPS);
    expect_success("(cat one; echo code site=call ran=1; echo read rare 64 8) >two && "
                   "for t in one two; do sd3-replay --format json -o $t.json $t; done");
    cr_assert_str_eq(expect_success("sd3-report --format json one.json two.json | " LISTS),
                     "[[\"behind\"]]\n");
}
