/* patch_test.c - which loops a patch changes, and that it applies. */
#include "shell.h"

#include "support/harness.h"

#include <string.h>

TestSuite(patch, .init = enter_scratch_directory, .fini = leave_scratch_directory);

#define PRAGMA "#pragma omp parallel for"
#define RUN(loop) "strided " loop " 1000 work=100000\nwrite w 0 8 step=8\nend\n"
#define LOOP(name, place) "loop " name " name=\"\" form=for file=a.c " place "\n"
#define TWICE(loop, body) \
    "begin " loop "\niter\n" body "free 0 8000\niter\n" body "free 0 8000\nend\n"

static const char *patch_of(const char *source, const char *trace)
{
    write_file("a.c", source);
    write_file("t", trace);
    return expect_success("sd3-replay --format patch t | tee p");
}

/* Both tools must make that of a.c. */
static void expect_patched(const char *wanted)
{
    cr_expect_str_eq(
        expect_success("cp a.c old && git apply --whitespace=nowarn p && mv a.c new && "
                       "cp old a.c && patch -s -p1 -F0 <p && cmp a.c new && "
                       "mv old a.c && cat new"),
        wanted);
}

static void expect_refusal(const char *patch, const char *reason)
{
    expect_part(patch, reason);
    expect_part(patch, "# No loop gets a pragma");
    cr_expect(!strstr(patch, "\n@@"), "%s", patch);
}

Test(patch, keeps_indentation_line_ends_and_the_byte_order_mark)
{
    static const char trace[] = LOOP("l", "line=2 column=3") RUN("l");
    patch_of("{\n\t for (;;) ;\n}\n", trace);
    expect_patched("{\n\t " PRAGMA "\n\t for (;;) ;\n}\n");
    patch_of("\xEF\xBB\xBF{\r\n  for (;;) ;\r\n}", trace);
    expect_patched("\xEF\xBB\xBF{\r\n  " PRAGMA "\r\n  for (;;) ;\r\n}");
    patch_of("{ /* \xFF\x01 */\r\n  for (;;) ; }", trace);
    expect_patched("{ /* \xFF\x01 */\r\n  " PRAGMA "\r\n  for (;;) ; }");
}

Test(patch, hunks_join_and_part_at_any_distance)
{
    expect_success(
        "for gap in 0 5 6 7 8; do "
        "{ echo 'for (;;) ;'; seq -f '%g;' $gap; echo 'for (;;) ;'; } >a.c; "
        "sed 's/^for/" PRAGMA "\\n&/' a.c >wanted; "
        "printf '" LOOP("a", "line=1") LOOP("b", "line=%d") RUN("a")
            RUN("b") "' $((gap + 2)) >t; "
                     "sd3-replay --format patch t | git apply && cmp a.c wanted || exit 1; done");
}

Test(patch, text_that_cannot_take_a_pragma_is_explained)
{
    static const char *const cases[][2] = {
        {"\n;\n  while (x) ;\n", "no single loop starts at its place"},
        {"\n/*\n  for (;;) ; */\n", "no single loop starts at its place"},
        {"\n#define M \\\n  for (;;) ;\n", "no single loop starts at its place"},
        {"\ns = R\"x(\n  for (;;) )x\";\n", "no single loop starts at its place"},
        {"\n// \\\n  for (;;) ;\n", "no single loop starts at its place"},
        {"\n\n{ for (;;) ; }\n", "it does not start its line"},
        {"\n; \\\r\n  for (;;) ;\n", "its line continues the one before"},
        {"\nPARALLEL(x)\n  for (;;) ;\n", "it follows a macro"},
        {"#pragma omp simd\n/* */\n  for (;;) ;\n", "it already has a directive"},
        {"\n# pragma GCC ivdep\n  for (;;) ;\n", "it already has a directive"},
        {"#pragma omp parallel\n{ x;\n  for (;;) ; }\n", "it is in an OpenMP construct"},
        {"#pragma omp task\nif (x) y; else\n  for (;;) ;\n", "it is in an OpenMP construct"},
        {"\n\n  for (;;) { x;\n#pragma omp for\n}\n", "it holds an OpenMP construct"},
        {"#line 1\n\n  for (;;) ;\n", "#line"},
        {"\r\r  for (;;) ;\n", "lone carriage return"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(patch_of(cases[i][0], LOOP("l", "line=3 column=3") RUN("l")), cases[i][1]);
}

Test(patch, harmless_neighbours_do_not_matter)
{
    static const char *const sources[] = {
        "\n#pragma scop\n  for (;;) ;\n",
        "#pragma omp parallel\n{ '}'; \"{\"; }\n  for (;;) ;\n",
        "\nif (f(1'000))\n  for (;;) ;\n",
        "\ncase 1:\n  for (;;) {\n#pragma omp simd\nfor (;;) ; }\n#pragma omp parallel\n;\n",
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        expect_part(patch_of(sources[i], LOOP("l", "line=3 column=3") RUN("l")), "\n+  " PRAGMA);
}

static const char two_loops[] = "for (;;) f();\nfor (;;) ;\n";
#define OUTER_AND_INNER LOOP("outer", "line=1") LOOP("inner", "line=2")

Test(patch, only_the_outer_loop_is_patched_unless_it_is_filtered_out_or_has_no_pragma)
{
    patch_of(two_loops, OUTER_AND_INNER TWICE("outer", RUN("inner")));
    expect_patched(PRAGMA "\nfor (;;) f();\nfor (;;) ;\n");
    expect_success("sd3-replay --format json t >j && sd3-report --format patch --loop a.c:2 j >p");
    expect_patched("for (;;) f();\n" PRAGMA "\nfor (;;) ;\n");
    patch_of(two_loops,
             "loop outer file=a.c line=1\n" LOOP("inner", "line=2") TWICE("outer", RUN("inner")));
    expect_patched("for (;;) f();\n" PRAGMA "\nfor (;;) ;\n");
}

Test(patch, of_two_loops_that_sometimes_nest_the_larger_is_patched)
{
    expect_part(patch_of(two_loops, OUTER_AND_INNER TWICE("outer", RUN("inner")) RUN("inner")),
                "it runs the threaded loop at a.c:2");
    expect_patched("for (;;) f();\n" PRAGMA "\nfor (;;) ;\n");
    expect_part(patch_of(two_loops,
                         OUTER_AND_INNER TWICE("outer", RUN("inner") "work 900000\n") RUN("inner")),
                "it also runs inside the threaded loop at a.c:1");
    expect_patched(PRAGMA "\nfor (;;) f();\nfor (;;) ;\n");
}

Test(patch, loops_that_would_not_pay_are_left)
{
    expect_refusal(patch_of(two_loops, LOOP("l", "line=1") "strided l 100 work=500\nend\n"),
                   "too short for threads to pay");
    expect_refusal(patch_of(two_loops, LOOP("l", "line=1") RUN("l") "work 1000000000\n"),
                   "1 parallel loop with too little to gain");
}

Test(patch, all_copies_of_a_loop_must_agree)
{
#define COPIES LOOP("a", "line=1") "loop b form=for file=./a.c line=1\n"
    patch_of(two_loops, COPIES RUN("a") RUN("b"));
    expect_patched(PRAGMA "\nfor (;;) f();\nfor (;;) ;\n");
    expect_refusal(patch_of(two_loops, COPIES RUN("a") "strided b 2\nwrite w 0 8\nend\n"),
                   "another compiled copy of it is not parallel");
    expect_refusal(
        patch_of(two_loops, COPIES "variable b name=s role=reduction op=+\n" RUN("a") RUN("b")),
        "different clauses");
}

Test(patch, a_verdict_that_rests_on_an_assumption_or_a_cut_run_gives_no_pragma)
{
    write_file("a.c", two_loops);
    write_file("t", LOOP("l", "line=1") "site f variable=f\n" TWICE(
                        "l", "hazard f untraced\nwork 99999\n"));
    expect_refusal(expect_success("sd3-replay --format patch --pure f t"),
                   "rests on an assumption");
    write_file("t", LOOP("l", "line=1") RUN("l") "begin l\n");
    expect_refusal(shell("sd3-replay --format patch t").out, "# INCOMPLETE:");
}

Test(patch, missing_and_changed_files_are_named)
{
    expect_refusal(patch_of(two_loops, "loop l form=for file=b.c line=1\n" RUN("l")),
                   "# Not patched: b.c is missing.");
    expect_refusal(patch_of(two_loops, LOOP("l", "line=9") RUN("l")), "a.c has changed");
}

Test(patch, no_name_can_add_a_hunk_or_a_line)
{
#define HUNK "e\"x\\x0a--- a/a.c\\x0a+++ b/a.c\\x0a@@ -1 +1 @@\\x0a-for (;;) f();\\x0a+bad\\x0a\""
    patch_of(two_loops, LOOP("l", "line=2 function=" HUNK) "loop m form=for line=1 file=" HUNK
                                                           "\n" RUN("l") RUN("m"));
    expect_patched("for (;;) f();\n" PRAGMA "\nfor (;;) ;\n");
    expect_refusal(patch_of(two_loops,
                            LOOP("l", "line=2") "variable l role=reduction op=+ name=" HUNK
                                                "\n" RUN("l")),
                   "its pragma is malformed");
}

Test(patch, odd_and_absolute_paths_apply_in_a_subdirectory_of_a_repository)
{
    expect_success("git init -q . 2>/dev/null && mkdir -p sub/deep");
    write_file("sub/deep/a \"\\\t\xFF.c", "for (;;) ;\n");
    write_file("t",
               "loop l form=for line=1 file=e\"HERE/deep/a \\x22\\x5c\\x09\\xff.c\"\n" RUN("l"));
    cr_expect_str_eq(
        expect_success("cd sub && sed \"s|HERE|$PWD|\" ../t | sd3-replay --format patch - >p "
                       "&& git apply p && cat deep/* && patch -s -R -p1 <p && cat deep/*"),
        PRAGMA "\nfor (;;) ;\nfor (;;) ;\n");
}

Test(patch, no_format_shows_or_patches_a_file_whose_edit_kept_its_length)
{
    write_file("a.c", "for (;;) old_text();\n");
    write_file("t", "loop l form=for line=1 file=a.c\n" RUN("l"));
    expect_success("sd3-replay --format json -o p.json t && mkdir far");
    expect_part(expect_success("cd far && sd3-report --format html ../p.json"), "old_text");
    write_file("a.c", "for (;;) new_text();\n");
    expect_success("for format in text html dot sarif patch; do "
                   "sd3-report --format $format -o report p.json && "
                   "grep -q 'has changed since' report && "
                   "! grep -E '(old|new)_text|^[+].*omp|artifactChanges' report || exit 1; done");
}

Test(patch, files_outside_the_directory_need_the_source_directory)
{
    write_file("a.c", two_loops);
    write_file("t", "loop l form=for line=1 file=../a.c\n" RUN("l"));
    expect_refusal(expect_success("mkdir build && cd build && sd3-replay --format patch ../t"),
                   "outside the directory that is patched: see --source-dir");
    expect_success("cd build && sd3-replay --format patch --source-dir .. ../t >../p");
    expect_patched(PRAGMA "\nfor (;;) f();\nfor (;;) ;\n");
}

Test(patch, fortran_directives_fit_their_form)
{
#define NAME "a123456789b123456789c123456789d123456789e123456789f123456789g12"
#define SUMS                                                                                \
    "variable l role=reduction op=+ name=" NAME "\nvariable l role=reduction op=+ name=s\n" \
    "variable l role=reduction op=* name=the_product_of_them_all\n"
    write_file("a.f", "C\n        DO 10 I = 1, N\n");
    write_file("t", "loop l form=do line=2 file=a.f\n" SUMS RUN("l"));
    cr_expect_str_eq(expect_success("sd3-replay --format patch t | sed -n 's/^+!/!/p'"),
                     "!$omp parallel do\n"
                     "!$omp& reduction(+:a123456789b123456789c123456789d123456789e123456789f12\n"
                     "!$omp&3456789g12) reduction(+:s) reduction(*:the_product_of_them_all)\n");
    write_file("a.f", "program free\n  do i = 1, n\n");
    cr_expect_str_eq(expect_success("sd3-replay --format patch t | sed -n 's/^+ / /p'"),
                     "  !$omp parallel do reduction(+:" NAME ") reduction(+:s) &\n"
                     "  !$omp& reduction(*:the_product_of_them_all)\n");
}

Test(patch, fortran_that_cannot_take_a_directive_is_explained)
{
    static const char *const cases[][2] = {
        {"\n\ndone = 1\n", "no single loop starts at its place"},
        {"\nx = &\ndo + 1\n", "no single loop starts at its place"},
        {"\n\nx = 1; do i = 1, n\n", "it does not start its line"},
        {"\n\n5 do i = 1, n\n", "it has a label"},
        {"\n!DIR$ IVDEP\ndo i = 1, n\n", "it already has a directive"},
        {"!$omp parallel\nx = 1\ndo i = 1, n\n", "it is in an OpenMP construct"},
        {"\n\ndo i = 1, n\n!$OMP DO\n", "it holds an OpenMP construct"},
        {"\ndo 5 k = 1, n\ndo 5 i = 1, n\n", "it shares its last statement"},
    };
    write_file("t", "loop l form=do line=3 file=a.f90\n" RUN("l"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("a.f90", cases[i][0]);
        expect_refusal(expect_success("sd3-replay --format patch t"), cases[i][1]);
    }
    write_file("a.f90", "!$omp parallel\n!$omp end parallel\ndo i = 1, n\nenddo\n!$omp do\n");
    expect_part(expect_success("sd3-replay --format patch t"), "\n+!$omp parallel do\n");
}
