/* The Valgrind tool, and how sd3-run starts a plain program under it. */
#include "profiles.h"

#include <signal.h>
#include <string.h>

#define BINARY "sd3-run --tracer binary --format json -o profile.json -- "
#define PROCESS SUBJECTS "tool/process.c"
#define PLUGIN SUBJECTS "tool/plugin.c"

static void build_process(void)
{
    enter_scratch_directory();
    succeed("gcc -O1 -g " PROCESS " -o process");
}

TestSuite(tool, .init = build_process, .fini = leave_scratch_directory);

Test(tool, says_so_and_leaves_the_rest_to_the_program)
{
    write_file(".valgrindrc", "--no-such-option\n");
    struct result result = shell("printf x | ./process echo '-a b' >native.txt; printf x | HOME=. "
                                 "VALGRIND_OPTS=--wrong " PROFILE "./process echo '-a b' >out.txt");
    cr_expect_eq(result.status, 7);
    cr_expect_str_eq(result.err, "sd3-run: './process' was not built with sd3-cc, so its machine "
                                 "code is traced, under Valgrind\n");
    succeed("cmp native.txt out.txt");
    take_fills(1, true);
}

Test(tool, reports_however_the_program_ends)
{
    static const struct {
        const char *command;
        int status;
        const char *error;
    } endings[] = {
        {"ulimit -c 0; " BINARY "./process crash; exit $?", 128 + SIGSEGV, "cut short"},
        {"ulimit -c 0; " BINARY "./process trap; exit $?", 128 + SIGILL, "cut short"},
        {BINARY "./process killed; exit $?", 128 + SIGKILL, "cut short"},
        {BINARY "./process terminated; exit $?", 128 + SIGTERM, "cut short"},
        {BINARY "./process exec ./process _exit", 3, "replaced itself"},
    };
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        expect_failure(endings[i].command, endings[i].status, endings[i].error);
        take_fills(1, false);
    }
    cr_expect_eq(shell(BINARY "./process _exit").status, 3);
    take_fills(1, true);
    succeed(BINARY "./process exec ./absent");
    take_fills(1, true);
}

Test(tool, follows_threads_but_not_children)
{
    succeed(BINARY "./process threads");
    take_fills(4, true);
    expect_failure(BINARY "./process fork", 0, "started other processes");
    take_fills(2, true);
}

Test(tool, lets_the_program_finish_if_the_analyzer_dies)
{
    cr_expect_str_eq(shell(BINARY "./process orphan | cat").out, "done\n");
}

Test(tool, gives_the_program_its_whole_stack)
{
    succeed("ulimit -s 40000; " BINARY "./process deep");
    take_fills(1, true);
}

Test(tool, runs_static_programs_and_any_debug_data)
{
    succeed("gcc -O1 -g -static " PROCESS " -o static 2>warnings.txt; " BINARY "./static");
    take_fills(1, true);
    succeed("clang-19 -O1 -gdwarf-5 " PROCESS " -o recent && " BINARY "./recent");
    take_fills(1, true);
}

Test(tool, tells_apart_libraries_that_were_at_one_address)
{
    succeed("for name in one two; do cp " PLUGIN " $name.c; gcc -O1 -g -shared -fPIC "
            "-DNAME=$name $name.c -o $name.so; done; " BINARY
            "./process load ./one.so ./two.so ./one.so");
    json_object *profile = read_profile();
    cr_expect_eq(number_of(loop_in(profile, "one"), "iterations"), 200);
    cr_expect_eq(number_of(loop_in(profile, "two"), "iterations"), 100);
}

Test(tool, yields_to_code_that_was_built_for_tracing)
{
    succeed("sd3-cc -O1 -shared -fPIC -DNAME=one " PLUGIN " -o one.so && sd3-cc -O1 " PROCESS
            " -o traced && gcc " PROCESS " -Wl,--no-as-needed ./one.so -o linked");
    succeed("sd3-run --tracer compiled --format json -o wanted.json ./process load ./one.so");
    succeed(PROFILE "./linked load ./one.so && cmp profile.json wanted.json");
    expect_failure("chmod -x one.so; " PROFILE "./process load ./one.so", 0, "only that code");
    succeed("cmp profile.json wanted.json");

    succeed("sd3-run --format json -o wanted.json ./traced");
    succeed(PROFILE "./process exec ./traced && cmp profile.json wanted.json");
    expect_failure(PROFILE "./process system 'exec ./traced'", 0, "only that code");
    succeed("cmp profile.json wanted.json");
    expect_failure("sd3-run --hottest 1 ./process system 'exec ./traced'", 0, "parallel");

    succeed("sd3-run --record run.zst ./process system 'exec ./traced' 2>report.txt && "
            "sd3-replay --format json run.zst | cmp - wanted.json");
    expect_failure("sd3-run --record - ./process system 'exec ./traced' >run.zst", 125,
                   "--tracer compiled");
    struct result replayed = shell("sd3-replay run.zst");
    cr_expect_eq(replayed.status, 1);
    expect_part(replayed.out, "INCOMPLETE");
}

Test(tool, names_the_way_out)
{
    expect_failure("sd3-run ./process avx512", 125, "-mno-avx512f");
    expect_failure("sd3-run env ./process", 125, "--tracer binary");
    expect_failure("sd3-run --tracer compiled ./process", 125, "with sd3-cc");
    expect_failure("sd3-run --tracer other ./process", 125, "takes compiled or binary");
    expect_failure("sd3-run --tracer binary --stopped ./process", 125, "use --loop");
    expect_failure("sd3-run --tracer binary ./absent", 127, "cannot run './absent'");
    expect_failure("cp process setuid; chmod u+s setuid; sd3-run ./setuid", 125, "a plain copy");
    expect_failure("cp process arm; printf '\\267' | dd of=arm bs=1 seek=18 conv=notrunc "
                   "status=none; sd3-run ./arm",
                   125, "not a 64-bit x86 program");
    expect_failure("gcc -fsanitize=address " PROCESS " -o checked; " BINARY "./checked", 125,
                   "sanitizer");
    expect_failure("cp \"$(command -v sd3-run)\" .; ./sd3-run ./process", 125, "tool is missing");
}

Test(tool, replaces_functions_with_ones_that_do_the_same)
{
    succeed("gcc -O1 -w -fno-builtin " SUBJECTS "tool/replaced.c -o replaced && ./replaced "
            ">native.txt && " BINARY "./replaced | cmp - native.txt");
}

static void expect_carried(json_object *profile, const char *function)
{
    json_object *dependence;
    bool has_flow = false, has_any = false;
    int64_t loop = number_of(loop_in(profile, function), "id");
    FOR_EACH(dependence, member(profile, "dependences"))
    {
        if (!json_object_get_boolean(member(dependence, "carried")) ||
            number_of(dependence, "loop") != loop)
            continue;
        has_any = true;
        has_flow |= strcmp(text_of(dependence, "type"), "RAW") == 0;
    }
    cr_expect(strncmp(function, "carries", 7) == 0 ? has_flow : !has_any, "in %s", function);
}

Test(tool, sees_each_effect_and_no_more)
{
    static const char *const functions[] = {"strings",
                                            "heap",
                                            "pages",
                                            "bit_test",
                                            "frames",
                                            "carries_string",
                                            "carries_copy",
                                            "carries_repeated",
                                            "carries_wide",
                                            "carries_reallocated",
                                            "carries_through_kernel"};
    static const char *const hazards[][2] = {{"atomic", "synchronizes"},
                                             {"cycles", "hidden-state"},
                                             {"clocks", "hidden-state"},
                                             {"local_to_thread", "thread-local"},
                                             {"carries_through_kernel", "ordered-io"}};
    succeed("gcc -O1 -g -fno-builtin -fstack-protector-all " SUBJECTS
            "tool/effects.c -o effects && " BINARY "./effects");
    json_object *profile = read_profile();
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        expect_carried(profile, functions[i]);
    if (__builtin_cpu_supports("avx2")) {
        expect_carried(profile, "masked");
        expect_carried(profile, "carries_gathered");
    }
    for (size_t i = 0; i < sizeof hazards / sizeof *hazards; i++)
        cr_expect(has_hazard(profile, loop_in(profile, hazards[i][0]), hazards[i][1], NULL),
                  "in %s", hazards[i][0]);
    cr_expect_not(has_hazard(profile, loop_in(profile, "frames"), "thread-local", NULL));
}
