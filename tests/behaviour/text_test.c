/* text_test.c - how the text report looks: its first screen, its carets, its colours. */
#include "shell.h"

#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

TestSuite(text, .init = enter_scratch_directory, .fini = leave_scratch_directory);

/* The report on a RAW between two columns of the first line of a.c. */
static const char *report_between(size_t write_column, size_t read_column)
{
    char trace[300];
    (void)snprintf(trace, sizeof trace,
                   "site w file=a.c line=1 column=%zu\nsite r file=a.c line=1 column=%zu\n"
                   "strided l 2\nread r 0 8 step=8\nwrite w 8 8 step=8\nend\n",
                   write_column, read_column);
    write_file("t", trace);
    return expect_success("sd3-replay t");
}

/* The write is at the line's first '=', and the read at its first '@'. */
static const char *report_on_line(const char *line)
{
    write_file("a.c", line);
    return report_between(strcspn(line, "=") + 1, strcspn(line, "@") + 1);
}

/* Loop i of a.c is on line i. The first two are large, the even ones are parallel. */
static void write_program(int loops)
{
    FILE *trace = fopen("t", "w");
    REQUIRE(trace != NULL);
    for (int i = 1; i <= loops; i++) {
        fprintf(trace, "loop l%d name=\"\" file=a.c line=%d column=1 form=for\n", i, i);
        fprintf(trace, "strided l%d 100 work=%d\n", i, i <= 2 ? 10000000 : 1000 - i);
        for (int site = 0; i % 2 && site < 10; site++)
            fprintf(trace, "write s%d %d 1\n", site, site);
        fputs("end\n", trace);
    }
    fclose(trace);
}

static long count_of(const char *command)
{
    return strtol(shell(command).out, NULL, 10);
}

Test(text, carets_follow_tabs_wide_characters_and_escapes)
{
    expect_part(report_on_line("\tx\t= \t@;\n"), "    1 |         x =  @;\n"
                                                 "      |           ^  ^ read\n"
                                                 "      |           write\n");
    /* Two wide characters, then an accent of no width. */
    expect_part(report_on_line("\xe6\x97\xa5\xe6\x9c\xac = e\xcc\x81 + 1000 + @\n"),
                "      |      ^ write      ^ read\n");
    expect_part(report_on_line("\x01\xff = 100000 + @\n"), "    1 | \\x01\\xff = 100000 + @\n"
                                                           "      |          ^ write    ^ read\n");
}

Test(text, a_long_line_is_shown_around_each_mark)
{
    expect_success("printf '%5000s= 1;%5000s@;%5000s\\n' a b c | tr ' ' + >a.c");
    expect_part(report_between(5001, 10005),
                "    1 | ...+++++++++++++++++++++++a=+1;++++++++++++++++++++++++++++++++++++++...\n"
                "      |                            ^ write\n"
                "    1 | ...+++++++++++++++++++++++b@;++++++++++++++++++++++++++++++++++++++++...\n"
                "      |                            ^ read\n");
}

Test(text, a_deep_indent_gives_way_and_a_label_stays_on_the_screen)
{
    expect_part(
        report_on_line("\t\t\t\t\t\t\t\t\t\t\tx = 100000 + @;\n"),
        "    1 |                                                          x = 100000 + @;\n"
        "      |                                                            ^ write    ^\n"
        "      |                                                                     read\n");
}

Test(text, marks_in_one_column_share_a_caret_and_one_past_the_line_marks_all_of_it)
{
    write_file("a.c", "sum += 1;\n");
    expect_part(report_between(5, 5), "| sum += 1;\n      |     ^ write and read\n");
    expect_part(report_between(1, 500), "| ^~~ write\n      | ~~~~~~~~~ read\n");
}

/* Whatever surrounds it, the caret is below its character, and no row is wider than the screen. */
Test(text, carets_are_right_on_random_lines)
{
    static const char *const parts[] = {"\t",   " ",    "ab",           "+",
                                        "\x1b", "\xff", "\xe2\x80\xae", "\x80"};
    unsigned seed = 1;
    for (int round = 0; round < 40; round++) {
        char line[1000], *end = line;
        for (const char *mark = "=@;"; *mark; mark++) {
            for (int count = rand_r(&seed) % (3 + 2 * round); count; count--)
                end = stpcpy(end, parts[rand_r(&seed) % 8]);
            *end++ = *mark;
        }
        *end = '\0';
        char found[8] = "";
        const char *row = NULL, *text = report_on_line(line);
        for (const char *at = text; (at = strchr(at, '\n')) && *++at;) {
            size_t length = strcspn(at, "\n");
            row = strncmp(at, "    1 |", 7) == 0 ? at : row;
            cr_expect(*at != ' ' || length <= 80, "%s", text);
            for (size_t i = 0; row && i < length && strlen(found) < 4; i++)
                if (at[i] == '^')
                    found[strlen(found)] = row[i];
        }
        cr_expect_str_eq(found, "=@", "%s", text);
    }
}

Test(text, far_lines_are_parted_and_another_file_has_its_own_heading)
{
    write_file("a.c", "for (;;) {\nx = a;\n\n\nb = 1;\n");
    write_file("b.h", "  a = 1;\n");
    write_file("t",
               "site ra file=a.c line=2 column=5 variable=a\nsite wa file=b.h line=1 column=5\n"
               "site rb file=a.c line=1 column=1 variable=b\nsite wb file=a.c line=5 column=3\n"
               "strided l 2\nread ra 0 8\nwrite wa 0 8\nread rb 8 8\nwrite wb 8 8\nend\n");
    const char *text = expect_success("sd3-replay t");
    expect_part(text, "      |     ^ read\nb.h:1:5: note: the write is here\n    1 |   a = 1;\n");
    expect_part(text, "      | ^~~ read\n  ... |\n    5 | b = 1;\n");
}

Test(text, a_variable_in_a_register_is_marked_only_where_its_name_is_unmistakable)
{
    write_file("a.c", "  y = xx + x;\n  x = x * y;\n");
    write_file("t", "loop l file=a.c\nvariable l name=x role=recurrence write-line=2 read-line=1\n"
                    "strided l 2\nend\n");
    expect_part(expect_success("sd3-replay t"),
                "\na.c:1:12: note: RAW: x carries a value from one iteration to a later one\n"
                "    1 |   y = xx + x;\n      |            ^ read\n"
                "    2 |   x = x * y;\n      |   ~~~~~~~~~~ write\n");
}

Test(text, a_pragma_is_shown_above_its_loop)
{
    write_file("a.c", "    for (;;) for (;;)\n");
    write_file("t", "loop l file=a.c line=1 column=5 form=for\nstrided l 9\nend\n");
    const char *text = expect_success("sd3-replay t");
    expect_part(text, "  +++ |     #pragma omp parallel for\n    1 |     for (;;) for (;;)\n");
    cr_expect(!strstr(text, "line of its own"));
    expect_part(expect_success("sed s/=5/=14/ t | sd3-replay -"), "must be on a line of its own");
}

Test(text, the_summary_names_what_decides_the_verdict)
{
    write_file("t", "site f variable=f\nsite w variable=t\nbegin l\niter\nhazard f untraced\n"
                    "write w 0 8\niter\nwrite w 0 8\nend\n");
    expect_part(expect_success("sd3-replay t"), "renamable  l     WAW on t");
}

Test(text, the_summary_fits_one_screen)
{
    expect_success("awk 'BEGIN { long = sprintf(\"%300s\", \"\"); gsub(/ /, \"n\", long)\n"
                   "for (i = 1; i <= 60; i++) print \"thread \" i \"\\nloop l\" i \" file=\" "
                   "substr(long, 1, i * i) \" line=1 "
                   "function=\" long \"\\nsite w\" i \" variable=\" long \"\\nstrided l\" i \" "
                   "9\\nwrite w\" i "
                   "\" 0 8 step=\" i % 2 * 8 \"\\nend\"; print \"gap\" }' >whole; cp whole cut; "
                   "echo cut-short >>cut");
    static const char *const traces[] = {"whole", "cut"};
    for (size_t i = 0; i < 2; i++) {
        char command[200];
        (void)snprintf(command, sizeof command, "sd3-replay %s | sed '/^n*:1: /,$d' >first",
                       traces[i]);
        shell(command);
        cr_expect_geq(count_of("grep -c '%  ' first"), 10);
        cr_expect_leq(count_of("wc -l <first"), 24);
        cr_expect_leq(count_of("wc -L <first"), 80);
    }
}

Test(text, trivial_loops_are_only_listed_unless_the_program_is_small)
{
    write_program(12);
    cr_expect_eq(count_of("sd3-replay t | grep -c '^a.c:.*: loop with'"), 12);
    write_program(40);
    cr_expect_eq(count_of("sd3-replay t | grep -c '^a.c:.*: loop with'"), 2);
    const char *text = expect_success("sd3-replay t");
    expect_part(
        text, "38 smaller loops, which --min-share, --loop, --file or --verdict would explain:\n");
    expect_part(text, "... and 23 more: 12 parallel, 11 renamable\n");
    expect_part(text, "... and 6 more carried dependences\n");
}

Test(text, filters_show_all_that_they_keep_and_say_what_that_is)
{
    write_program(80);
    cr_expect_eq(count_of("sd3-replay --verdict parallel t | grep -c '^a.c:.*: loop with'"), 40);
    cr_expect_eq(count_of("sd3-replay --min-share 0 t | grep -c '^a.c:.*: loop with'"), 80);
    expect_part(expect_success("sd3-replay --verdict parallel t"),
                "The filters keep 40 of 80 loops: 40 parallel.");
    cr_expect_eq(count_of("sd3-replay --verdict renamable --min-share 5 t | grep -c 'note: WAW'"),
                 10);
    cr_expect_eq(count_of("sd3-replay --loop a.c:79 t | grep -c 'note: WAW'"), 10);
    cr_expect_str_eq(expect_success("sd3-replay --verdict serial t"),
                     "The filters keep none of 80 loops. 40,000 accesses from 10 sites.\n");
}

Test(text, a_missing_or_changed_file_is_said_to_be_so_once)
{
    write_program(4);
    cr_expect_eq(count_of("sd3-replay t | grep -c 'source not shown: a.c is missing$'"), 1);
    write_file("a.c", "for (;;)\n");
    expect_part(expect_success("sd3-replay t"), "source not shown: a.c has changed");
}

Test(text, colour_adds_nothing_but_colour)
{
    write_file("a.c", "for (;;)\nfor (;;)\n");
    write_program(4);
    cr_expect(!strchr(expect_success("sd3-replay --nests --states t | tee plain"), '\033'));
    expect_part(expect_success("sd3-replay --color always --nests --states t | tee coloured"),
                "\033[1;32mparallel\033[m");
    expect_success("sed 's/\033\\[[0-9;]*m//g' coloured | cmp - plain");
}

Test(text, what_would_reorder_or_hide_text_is_escaped)
{
    write_file("t", "loop l file=\"\xe2\x80\xaez.c\" line=1 function=\"\xe2\x81\xa6\xe2\x80\xa8\"\n"
                    "site w variable=\"\x1b]0;\"\nstrided l 2\nwrite w 0 1\nend\n");
    const char *text = expect_success("sd3-replay t");
    expect_part(text,
                "\n\\xe2\\x80\\xaez.c:1: renamable: loop l in \\xe2\\x81\\xa6\\xe2\\x80\\xa8 with");
    cr_expect_null(strpbrk(text, "\xe2\x1b"));
}

Test(text, a_merged_profile_names_the_input_that_blocked_a_loop)
{
    expect_success("for input in small:800 large:8 other:900; do printf 'loop l file=a.c line=1\\n"
                   "site r file=a.c line=2\\nsite w file=a.c line=3\\n"
                   "strided l 9\\nread r 0 8 step=8\\nwrite w %s 8 step=8\\nend\\n' ${input#*:} | "
                   "sd3-replay --format json -o ${input%:*}.json - || exit; done");
    const char *text = expect_success("sd3-report small.json large.json other.json");
    expect_part(text, "Merged from 3 inputs");
    expect_part(text, "      = blocked by input large.json\n      = serial with large.json\n"
                      "      = parallel with small.json, other.json\n");
    expect_part(text, "      = first seen with input large.json\n");
}

Test(text, missing_shards_are_named)
{
    write_file("t", "strided l 9\nwrite w 0 8 step=8\nend\n");
    expect_success(
        "for i in 1 5; do sd3-replay --shard $i/7 --format json -o $i.json t || exit; done");
    const char *text = shell("sd3-report 1.json 5.json").out;
    cr_expect_eq(strstr(text, "PARTIAL: shards 0, 2-4, 6 of 7 are missing"), text, "%s", text);
    expect_part(text,
                "= shards 0, 2-4, 6 of 7 are missing, so a dependence may have been missed\n");
}
