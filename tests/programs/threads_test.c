/* Threads, forked children and concurrent processes, each with a stream of its own. */
#include "profiles.h"

#include <string.h>

enum {
    ROUNDS = 1500
};

static void build_threads(void)
{
    enter_scratch_directory();
    succeed("sd3-cc -O1 " SUBJECTS "threads.c -o threads");
}

TestSuite(threads, .init = build_threads, .fini = leave_scratch_directory);

static json_object *expect_fills(int64_t threads, int64_t fills)
{
    json_object *profile = read_profile();
    json_object *loop = loop_in(profile, "fill");
    cr_expect(json_object_get_boolean(member(profile, "complete")));
    cr_expect_eq(number_of(loop, "threads"), threads);
    cr_expect_eq(number_of(loop, "invocations"), fills);
    cr_expect_eq(number_of(loop, "iterations"), 100 * fills);
    expect_verdict(profile, "fill", "parallel");
    return profile;
}

Test(threads, each_has_its_own_loops_and_past)
{
    succeed("sd3-run --format json -o profile.json --record events.zst ./threads workers");
    json_object *profile = expect_fills(4, INT64_C(4) * ROUNDS);
    expect_verdict(profile, "scan", "serial");
    cr_expect(has_hazard(profile, loop_in(profile, "start"), "synchronizes", "pthread_create"));
    cr_expect(has_hazard(profile, loop_in(profile, "run"), "synchronizes", "pthread_join"));
    succeed("sd3-replay --format json events.zst | cmp - profile.json");
    succeed("sd3-replay --format json --thread 3 -o profile.json events.zst");
    expect_fills(1, ROUNDS);
}

Test(threads, thousands_of_short_ones_are_all_seen)
{
    succeed(PROFILE "./threads many");
    expect_fills(3000, 3000);
}

Test(threads, too_many_at_once_run_on_and_are_reported)
{
    expect_failure(PROFILE "./threads crowd", 0, "more than 2047 threads");
}

Test(threads, one_that_blocks_for_good_holds_up_no_other)
{
    succeed(PROFILE "./threads blocked");
    json_object *profile = expect_fills(1, ROUNDS);
    cr_expect_eq(number_of(loop_in(profile, "block"), "iterations"), 6);
    expect_verdict(profile, "block", "serial");
}

Test(threads, any_may_exit_first_or_inside_a_loop)
{
    succeed(PROFILE "./threads leave");
    json_object *profile = expect_fills(4, 4);
    cr_expect(has_hazard(profile, loop_in(profile, "leave"), "early-exit", NULL));
    succeed(PROFILE "./threads main-leaves");
    expect_fills(1, ROUNDS);
}

Test(threads, forked_children_count_as_threads)
{
    succeed(PROFILE "./threads children");
    expect_verdict(expect_fills(4, INT64_C(4) * ROUNDS), "spawn", "serial");
    succeed(PROFILE "./threads grandchildren");
    json_object *profile = expect_fills(4, 4);
    cr_expect_eq(number_of(loop_in(profile, "multiply"), "invocations"), 1);
    expect_verdict(profile, "multiply", "serial");
}

Test(threads, concurrent_programs_count_as_threads)
{
    succeed(PROFILE "sh -c './threads workers & ./threads workers & ./threads workers; wait'");
    expect_fills(12, INT64_C(12) * ROUNDS);
    succeed(PROFILE "./threads vfork");
    cr_expect_eq(number_of(loop_in(expect_fills(16, 16), "launch"), "iterations"), 4);
}

Test(threads, a_child_that_does_not_finish_leaves_the_profile_incomplete)
{
    expect_failure(PROFILE "./threads child-killed", 0, "did not reach its normal end");
    expect_verdict(read_profile(), "fill", "unknown");
    /* The child waits for the end of its input, which comes after sd3-run has ended. */
    expect_failure("mkfifo input; exec 3<>input; " PROFILE "./threads outlived <input 3>&-", 0,
                   "still running");
    expect_verdict(read_profile(), "fill", "unknown");
}

Test(threads, clauses_keep_the_values_that_pass_between_them)
{
    succeed(PROFILE "./threads hand-over");
    expect_part(text_of(loop_in(read_profile(), "hand_over"), "pragma"), "lastprivate(last)");
    succeed(PROFILE "./threads inherit");
    json_object *loop = loop_in(read_profile(), "inherit");
    if (strcmp(text_of(loop, "verdict"), "renamable") != 0)
        expect_part(text_of(loop, "pragma"), "firstprivate(pair)");
}

Test(threads, those_of_cxx_synchronize_too)
{
    write_file("join.cpp", "#include <thread>\n"
                           "int main() {\n"
                           "    for (int i = 0; i < 2; i++)\n"
                           "        std::thread([] {}).join();\n"
                           "}\n");
    succeed("sd3-c++ join.cpp && " PROFILE "./a.out");
    json_object *profile = read_profile();
    cr_expect(has_hazard(profile, loop_in(profile, "main"), "synchronizes", NULL));
    cr_expect(!has_hazard(profile, loop_in(profile, "main"), "untraced", "std::thread::join"));
}
