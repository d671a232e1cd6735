/* Focus, control and surveys as a user meets them. verdicts_test.c compares them with full runs. */
#include "profiles.h"

SCRATCH_SUITE(focus);

#define CHOSEN "$(awk '/ chosen$/ { print \"--loop gaps.c:\" FNR }' " SUBJECTS "focus/gaps.c)"

static void expect_text(json_object *profile, const char *function, const char *key,
                        const char *expected)
{
    cr_expect_str_eq(text_of(loop_in(profile, function), key), expected, "%s has %s", function,
                     json_object_to_json_string(loop_in(profile, function)));
}

static void expect_gaps_are_respected(void)
{
    json_object *profile = read_profile();
    expect_text(profile, "scratch", "pragma", "#pragma omp parallel for private(pair)");
    expect_text(profile, "read_afterwards", "pragma", "#pragma omp parallel for lastprivate(pair)");
    expect_text(profile, "written_before", "pragma", "#pragma omp parallel for firstprivate(pair)");
    expect_verdict(profile, "calls_copy", "parallel");
    expect_verdict(profile, "copy", "unknown");
    expect_text(profile, "copy", "coverage", "sometimes");
    expect_text(profile, "outer_is_serial", "invocations", "3");
    expect_verdict(profile, "jumps_out", "serial");
    expect_text(profile, "descend", "invocations", "65");
    cr_expect_str_eq(succeed("jq -c '[.complete, .gaps, (.loops | length), "
                             "([.dependences[] | select(.loop == null)] | length)]' profile.json"),
                     "[true,true,8,0]\n");
}

Test(focus, what_was_not_watched_counts_as_live)
{
    succeed("sd3-cc -O2 " SUBJECTS "focus/gaps.c && "
            "sd3-run " CHOSEN " --format json -o profile.json ./a.out");
    expect_gaps_are_respected();
    succeed("sd3-run --record all.zst -o report ./a.out && "
            "sd3-replay " CHOSEN " --format json -o profile.json all.zst");
    expect_gaps_are_respected();
    expect_part(succeed("sd3-replay " CHOSEN " all.zst"), "it also ran outside the chosen loops");
}

static void expect_control_is_obeyed(void)
{
    json_object *profile = read_profile();
    expect_verdict(profile, "step", "parallel");
    expect_text(profile, "step", "invocations", "3");
    expect_verdict(profile, "evolve", "serial");
    expect_text(profile, "evolve", "coverage", "in-part");
    expect_verdict(profile, "hides_a_dependence", "unknown");
    expect_text(profile, "born_before_start", "pragma",
                "#pragma omp parallel for firstprivate(pair)");
    expect_verdict(profile, "in_thread", "parallel");
    expect_verdict(profile, "in_child", "serial");
    cr_expect_str_eq(succeed("jq -c '[.complete, (.loops | length)]' profile.json"), "[true,6]\n");
}

Test(focus, a_program_starts_and_stops_its_analysis)
{
    succeed("cp " SUBJECTS
            "focus/control.c . && cc -I \"$TESTS\"/../include control.c -o native && "
            "./native >native.txt && sd3-cc -O2 control.c && ./a.out | cmp - native.txt && "
            "sd3-run --stopped --format json -o profile.json ./a.out | cmp - native.txt");
    expect_control_is_obeyed();
    succeed("sd3-c++ -x c++ control.c && " PROFILE "./a.out stop-at-once");
    expect_control_is_obeyed();
    expect_part(succeed("sd3-run --stopped -o - ./a.out"), "it was only partly watched");
    succeed("sd3-run --stopped --loop control.c:22 --format json -o profile.json ./a.out");
    cr_expect_str_eq(succeed("jq -c '[.loops[] | .invocations, .verdict]' profile.json"),
                     "[3,\"parallel\"]\n");
}

Test(focus, fortran_starts_and_stops_too)
{
    cr_expect_str_eq(succeed("gfortran -I \"$TESTS\"/../include " SUBJECTS
                             "focus/control.f90 && ./a.out && "
                             "rm *.mod && sd3-fc " SUBJECTS "focus/control.f90 && "
                             "sd3-run --stopped --format json -o profile.json ./a.out && "
                             "jq -c '[.loops[] | .line, .coverage, .verdict]' profile.json"),
                     "55\n55\n[8,\"in-part\",\"unknown\",11,\"whole\",\"parallel\"]\n");
}

static void build_summer(void)
{
    write_file("sum.c",
               "#include <stdio.h>\n"
               "int a[1000];\n"
               "int main(void) {\n"
               "  int n = 0;\n"
               "  if (scanf(\"%d\", &n) != 1) return 9;\n"
               "  for (int i = 0; i < n; i++) a[i] = i;\n"
               "  for (int i = 0; i < 9; i++) a[i]++; for (int i = 0; i < 9; i++) a[i]--;\n"
               "  for (int i = 0; i < 3; i++) for (int k = 0; k < 3; k++) a[k] += n;\n"
               "  printf(\"%d\\n\", a[0]);\n"
               "}\n");
    succeed("sd3-cc sum.c && echo 900 >input");
}

Test(focus, hottest_gives_both_runs_the_same_input)
{
    static const char *const commands[] = {
        "sd3-run --hottest 1 $JSON ./a.out <input 2>note && grep -q twice note",
        "cat input | sd3-run --hottest 1 $JSON ./a.out 2>note",
        "sd3-run --survey $JSON ./a.out <input >first && mv profile.json survey.json && "
        "sd3-run --hottest 1 --from-survey survey.json $JSON ./a.out <input",
        "sd3-run --record all.zst -o report ./a.out <input && sd3-replay --hottest 1 $JSON "
        "all.zst"};
    build_summer();
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        cr_expect_str_eq(succeed("JSON='--format json -o profile.json'; %s && "
                                 "jq -c '[.loops[] | .line, .iterations]' profile.json",
                                 commands[i]),
                         "2700\n[6,900]\n", "%s", commands[i]);
    expect_failure("cat all.zst | sd3-replay --hottest 1 -", 1, "cannot read <stdin> twice");
    expect_failure("sd3-run --hottest 1 --from-survey input ./a.out", 125, "input is no survey");
    expect_failure("sed 's/\"line\": 6/\"line\": 5/' survey.json >old.json && "
                   "sd3-run --hottest 1 --from-survey old.json ./a.out <input",
                   125, "out of date: no loop starts at sum.c:5");
}

Test(focus, a_place_must_be_one_loop)
{
    build_summer();
    expect_failure("sd3-run --loop sum.c:5 ./a.out <input", 125,
                   "no loop starts there; the nearest are:\n  sum.c:6:3 in main\n");
    expect_failure("sd3-run --loop sun.c:6 ./a.out <input", 125, "no traced loop is in that file");
    expect_failure("sd3-run --loop sum.c:7 ./a.out <input", 125,
                   "ambiguous; name one of:\n  sum.c:7:3 in main\n  sum.c:7:39 in main\n");
    expect_failure("sd3-run --loop sum.c ./a.out", 125, "--loop takes FILE:LINE");
    expect_failure("sd3-run --survey --loop sum.c:6 ./a.out", 125, "--survey only counts loops");
    cr_expect_str_eq(
        succeed("sd3-run --loop \"$PWD\"/sum.c:7:39 --loop sum.c:8 --format json "
                "-o profile.json ./a.out <input && jq -c '[.loops[].name]' profile.json"),
        "2700\n[\"sum.c:7:39\",\"sum.c:8:3\",\"sum.c:8:31\"]\n");
}

Test(focus, a_survey_folds_recursion)
{
    write_file("trace", "begin a\niter\nwork 1\n"
                        "begin b\niter\niter\nwork 2\n"
                        "begin a\niter\nwork 4\nbegin c\nwork 8\nend\nend\nend\nend\nwork 5\n");
    cr_expect_str_eq(
        succeed(
            "sd3-replay --survey --format json trace | jq -c '.work, [.loops[] | .name, .work], "
            "(.tree[] | [.loop, .parent, .recursive, .iterations, .work, .own_work])'"),
        "20\n[\"a\",15,\"b\",14,\"c\",8]\n[0,null,false,1,15,1]\n[1,0,false,2,14,2]\n"
        "[2,1,false,0,8,8]\n[0,1,true,1,4,4]\n");
    expect_part(succeed("sd3-replay --survey trace"),
                " 20.0%  20.0%              1                1      a (inside itself)\n");
}

Test(focus, no_dependence_spans_a_gap)
{
    write_file("trace",
               "write w 0 8\ngap\nread r 0 8\n"
               "begin cut\niter\nwrite w 8 8\ngap\niter\nread r 8 8\nend\n"
               "begin whole\niter\niter\nend\nbegin rare\niter\niter\nend\nunwatched rare\n");
    cr_expect_str_eq(
        succeed("sd3-replay --format json trace | "
                "jq -c '.dependences, [.loops[] | .coverage, .verdict]'"),
        "[]\n[\"in-part\",\"unknown\",\"whole\",\"parallel\",\"sometimes\",\"unknown\"]\n");
}

/* Unless the gap hides its death, the writes are to the variable's first instance. */
Test(focus, a_gap_ends_the_watch_on_locals)
{
    write_file("trace", "site v variable=pair flags=variable,watched\n"
                        "variable l name=pair role=observed flags=exclusive object=v\n"
                        "alloc v 0x100 16\ngap\nbegin l\nalloc v 0x200 16\n"
                        "iter\nwrite p 0x100 8\niter\nwrite p 0x100 8\nend\n");
    cr_expect_str_eq(succeed("for gap in gap access-gap; do sed s/gap/$gap/ trace | "
                             "sd3-replay --format json - | jq -r '.loops[].verdict'; done"),
                     "renamable\nparallel\n");
}

Test(focus, exceptions_threads_and_libraries_are_followed)
{
    write_file("part.cpp",
               "extern \"C\" int part(int *a, int n) {\n"
               "  for (int i = 1; i < 9; i++) { if (i == n) throw i; a[i] = a[i - 1]; }\n"
               "  return a[8];\n"
               "}\n");
    write_file("main.cpp",
               "#include <dlfcn.h>\n#include <thread>\n"
               "int main() {\n"
               "  void *library = dlopen(\"./part.so\", RTLD_NOW);\n"
               "  auto part = (int (*)(int *, int))dlsym(library, \"part\");\n"
               "  auto work = [&] {\n"
               "    int a[9] = {1};\n"
               "    for (int n = 4; n < 14; n += 3) try { part(a, n); } catch (int) {}\n"
               "  };\n"
               "  std::thread other(work);\n"
               "  work();\n"
               "  other.join();\n"
               "  return dlclose(library);\n"
               "}\n");
    succeed("sd3-c++ -shared -fPIC part.cpp -o part.so && sd3-c++ main.cpp");
    cr_expect_str_eq(
        succeed("sd3-run --loop part.cpp:2 --format json -o - ./a.out | jq -c "
                "'[.complete, (.loops[] | .invocations, .iterations, .threads, .verdict)]'"),
        "[true,8,54,2,\"serial\"]\n");
    cr_expect_str_eq(succeed("sd3-run --survey --format json -o - ./a.out | "
                             "jq -c '[.complete, (.tree[] | .parent, .invocations)]'"),
                     "[true,null,2,0,8]\n");
}
