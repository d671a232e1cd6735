/* The loops that sd3-run recovers from the machine code of programs built without it. */
#include "profiles.h"

SCRATCH_SUITE(flow);

#define FLOW SUBJECTS "flow/"
#define AS_WRITTEN " -fno-unroll-loops -fno-tree-vectorize "

/* Each loop's function, depth there, invocations and iterations. */
static const char shapes[] = "called_last 1 2 10\n"
                             "calls_last 1 2 7\n"
                             "catches_jump 1 1 6\n"
                             "computed 1 1 13\n"
                             "dispatches 1 1 14\n"
                             "dispatches 2 2 28\n"
                             "exits 1 3 10\n"
                             "has_cold_part 1 1 9\n"
                             "in_library 1 1 17\n"
                             "is_jumped_over 1 1 2\n"
                             "jumps_away 1 2 4\n"
                             "nest 1 1 3\n"
                             "nest 2 3 12\n"
                             "recurses 1 7 14\n"
                             "unguarded 1 1 11\n";

static void run(const char *compiler, const char *sources)
{
    succeed("gcc -O1 -g -fPIC -c " FLOW "library.c && %s" AS_WRITTEN "%s", compiler, sources);
    struct result result = shell(PROFILE "./a.out");
    cr_assert_eq(result.status, 0, "%s: %s", compiler, result.err);
    cr_expect_str_eq(succeed("grep -c 'a jump that the code' profile.json || true"), "0\n", "%s",
                     compiler);
}

static void expect_loops(const char *compiler, const char *sources, const char *loops)
{
    run(compiler, sources);
    const char *found = succeed(
        "jq -r '.loops as $all | def depth: . as $loop | 1 + ([$all[] | select(.id == $loop.parent "
        "and .function == $loop.function) | depth] | add // 0); $all[] | \"\\(.function) \\(depth) "
        "\\(.invocations) \\(.iterations)\\(if .irreducible then \" irreducible\" else \"\" "
        "end)\"' "
        "profile.json | LC_ALL=C sort");
    cr_expect_str_eq(found, loops, "%s gave:\n%s", compiler, found);
}

/* With no names to go by. */
static void expect_counts(const char *compiler, const char *sources, const char *loops)
{
    run(compiler, sources);
    write_file("loops.txt", loops);
    succeed("cut -d' ' -f3- loops.txt | sort > counts.txt && jq -r '.loops[] | \"\\(.invocations) "
            "\\(.iterations)\"' profile.json | sort | diff counts.txt - >&2");
}

static void expect_early_exit(const char *function, bool is_early)
{
    json_object *profile = read_profile();
    cr_expect_eq(has_hazard(profile, loop_in(profile, function), "early-exit", NULL), is_early,
                 "%s", function);
}

Test(flow, both_compilers_give_the_loops_of_the_source)
{
    const char *compilers[] = {"gcc -O0 -g", "gcc -O2 -g -fcf-protection", "clang-19 -O0 -g",
                               "clang-19 -O2 -g"};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        expect_loops(compilers[i], FLOW "shapes.c library.o", shapes);
        expect_early_exit("jumps_away", true);
        expect_early_exit("is_jumped_over", true);
        expect_early_exit("calls_last", false);
        expect_early_exit("has_cold_part", false);
    }
}

Test(flow, tables_of_absolute_addresses_are_followed)
{
    expect_loops("gcc -O0 -g -fno-pie -no-pie", FLOW "shapes.c library.o", shapes);
    expect_loops("clang-19 -O2 -g -fno-pie -no-pie", FLOW "shapes.c library.o", shapes);
}

Test(flow, a_shared_library_has_loops_too)
{
    succeed("gcc -O1 -g -fPIC -shared -o libnote.so " FLOW "library.c");
    expect_loops("gcc -O2 -g -fno-plt", FLOW "shapes.c ./libnote.so", shapes);
}

Test(flow, a_stripped_program_has_the_same_loops)
{
    expect_counts("gcc -O2 -s", FLOW "shapes.c library.o", shapes);
    expect_counts("gcc -O2 -s -fno-asynchronous-unwind-tables", FLOW "shapes.c library.o", shapes);
}

Test(flow, a_static_program_shows_none_of_the_c_library)
{
    expect_counts("gcc -O2 -s -static", FLOW "shapes.c library.o", shapes);
}

Test(flow, exceptions_end_loops_and_land_in_them)
{
    const char *loops = "catches 1 1 4\ncleans_up 1 4 9\nthrows 1 9 24\n";
    const char *compilers[] = {"g++ -O0 -g", "g++ -O2 -g", "clang++-19 -O2 -g"};
    for (size_t i = 0; i < sizeof compilers / sizeof *compilers; i++) {
        expect_loops(compilers[i], FLOW "throws.cpp library.o", loops);
        expect_early_exit("throws", true);
        expect_early_exit("cleans_up", true);
        expect_early_exit("catches", false);
    }
}

Test(flow, fortran_selects_a_case)
{
    const char *loops = "selects 1 1 6\nselects 2 1 6\n";
    expect_loops("gfortran -O0 -g", FLOW "cases.f90 library.o", loops);
    expect_loops("gfortran -O2 -g", FLOW "cases.f90 library.o", loops);
}

Test(flow, the_library_that_flang_links_in_has_no_loops)
{
    succeed("printf 'print *, 1.5\\nend\\n' >prints.f90 && flang-new-19 prints.f90");
    cr_assert_eq(shell(PROFILE "./a.out").status, 0);
    cr_expect_str_eq(succeed("jq '.loops | length' profile.json"), "0\n");
}

Test(flow, odd_cycles_are_told_apart)
{
    expect_loops("gcc", FLOW "by_hand.s",
                 "conditional_tail 1 1 6\n"
                 "continues 1 1 8\n"
                 "hidden_table 1 1 7\n"
                 "shared_header 1 1 3\n"
                 "shared_header 2 3 15\n"
                 "tail 1 1 2\n"
                 "two_entries 1 1 4 irreducible\n"
                 "two_entries 2 4 12\n");
    cr_expect_str_neq(succeed("jq -r '.loops[] | select(.irreducible).verdict' profile.json"),
                      "parallel\n");
}
