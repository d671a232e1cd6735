/* Code that never ran, and source files that have moved or changed, in real programs. */
#include "profiles.h"

SCRATCH_SUITE(sources);

/* Lines such as "48 branch", for each line that a parallel loop of that function lists. */
#define LISTED                                                                          \
    "jq -r '. as $p | .loops[] | select(.verdict == \"parallel\") | .function as $f | " \
    ".unexecuted[]? | \"\\($p.unexecuted[.].line) \\($f)\"' profile.json | sort -un"
#define MARKED "grep -n 'never: ' %s | sed 's/:.*never: \\([A-Za-z_]*\\).*/ \\1/'"

static void expect_marked_lines(const char *compiler, const char *subject)
{
    succeed("cp " SUBJECTS "unexecuted/%s . && %s %s -o program && " PROFILE "./program", subject,
            compiler, subject);
    succeed(MARKED " >marked && test -s marked && " LISTED " | diff marked - >&2", subject);
    succeed("jq -e '[.loops[] | select(.function | test(\"^all_?[rR]uns\")) | .verdict] | "
            "index(\"parallel\")' profile.json");
    succeed("sd3-report --format json profile.json | cmp - profile.json");
}

Test(sources, unexecuted_c_is_the_same_on_every_path)
{
    expect_marked_lines("sd3-cc -O0 -mllvm -sd3-strided-loops=false", "unexecuted.c");
    expect_marked_lines("sd3-cc -O2", "unexecuted.c");
    succeed("sd3-run --engine pairwise --record run.zst --format json -o plain.json ./program && "
            "cmp plain.json profile.json && sd3-replay --dump -o run.trace run.zst && cd / && "
            "for trace in run.zst run.trace; do "
            "sd3-replay --format json \"$OLDPWD/$trace\" | cmp - \"$OLDPWD/profile.json\" || exit; "
            "done");
    for (const char *const *format = (const char *const[]){"text", "html", "sarif", NULL}; *format;
         format++)
        succeed("sd3-report --function branch --format %s profile.json | grep -c 'never ran: b'",
                *format);
}

Test(sources, what_another_input_ran_is_no_longer_listed)
{
    succeed("sd3-cc -O2 " SUBJECTS "unexecuted/unexecuted.c -o program && "
            "sd3-run --record run.zst --format json -o whole.json ./program");
    succeed("for i in 0 1 2; do sd3-replay --shard $i/3 --format json -o shard$i.json run.zst; "
            "done 2>&1 && sd3-report --format json shard?.json | cmp - whole.json");
    succeed(PROFILE
            "./program rare && "
            "sd3-report --format json whole.json profile.json | jq -e 'has(\"unexecuted\") | not'");
    succeed("sd3-report --format json whole.json whole.json | jq .unexecuted >twice && "
            "jq .unexecuted whole.json | cmp - twice");
}

Test(sources, unexecuted_cxx)
{
    expect_marked_lines("sd3-c++", "unexecuted.cpp");
}

Test(sources, unexecuted_fortran)
{
    expect_marked_lines("sd3-fc -O1", "unexecuted.f90");
}

static const char serial_c[] = "int a[100];\n"
                               "int main(void)\n"
                               "{\n"
                               "    for (int i = 1; i < 100; i++)\n"
                               "        a[i] = a[i - 1] + 17;\n"
                               "}\n";
static const char serial_fortran[] = "program p\n"
                                     "  integer :: i, a(100)\n"
                                     "  a = 0\n"
                                     "  do i = 2, 100\n"
                                     "    a(i) = a(i - 1) + 17\n"
                                     "  end do\n"
                                     "end program\n";

static void expect_quote(const char *command)
{
    expect_part(expect_success(command), "+ 17");
}

static void expect_no_quote(const char *command, const char *cause)
{
    const char *report = expect_success(command);
    expect_part(report, cause);
    cr_assert_null(strstr(report, "+ 1"), "%s", report);
}

static void follow_a_file(const char *compiler, const char *name, const char *text)
{
    write_file(name, text);
    succeed("mkdir -p work/src elsewhere && cp %s work/src && cd work && %s src/%s -o ../program",
            name, compiler, name);
    succeed("cd elsewhere && sd3-run --format json -o ../profile.json ../program 2>&1");
    expect_quote("cd elsewhere && sd3-report ../profile.json");

    succeed("sed -i s/17/18/ work/src/%s && touch -d tomorrow work/src/%s && mv %s elsewhere", name,
            name, name);
    expect_no_quote("sd3-report profile.json", "has changed");
    expect_no_quote("sd3-run ./program 2>&1", "has changed");
    expect_quote("sd3-report --source-dir elsewhere profile.json");

    succeed("rm -r work");
    expect_no_quote("sd3-report profile.json", "is missing");
}

Test(sources, follow_c)
{
    follow_a_file("sd3-cc", "a.c", serial_c);
}

Test(sources, follow_cxx_without_digests_in_its_debug_data)
{
    follow_a_file("sd3-c++ -gdwarf-4", "a.cpp", serial_c);
}

Test(sources, follow_fortran)
{
    follow_a_file("sd3-fc", "a.f90", serial_fortran);
}

Test(sources, follow_a_plain_build)
{
    if (shell("echo 'int main(){}' | gcc -xc - -o empty && sd3-run ./empty").status)
        cr_skip_test("there is no binary tracer");
    follow_a_file("gcc -g", "a.c", serial_c);
}

Test(sources, a_prefix_map_hides_the_folder_but_not_the_digest)
{
    write_file("a.c", serial_c);
    succeed("sd3-cc -fdebug-prefix-map=\"$PWD\"=/nowhere a.c -o program && " PROFILE "./program && "
            "! grep -F \"$PWD\" profile.json && grep -q $(md5sum <a.c | cut -c-32) profile.json");
    expect_quote("sd3-report profile.json");
}

Test(sources, a_file_that_renumbers_its_lines_is_not_quoted)
{
    write_file("a.c", serial_c);
    succeed("sed -i -e '1i #line 1' -e '$a // + 19' a.c && sd3-cc a.c -o program");
    expect_no_quote("sd3-run ./program 2>&1", "has changed");
}

Test(sources, namesakes_are_told_apart)
{
    write_file("a.c", serial_c);
    succeed(
        "mkdir one two && sed s/main/one/ a.c | sed '$i return 0;' >one/a.c && "
        "sed -e 's/^int a/int one(void); static int a/' -e s/17/23/ -e '$i one();' a.c >two/a.c && "
        "rm a.c && (cd one && sd3-cc -c a.c) && (cd two && sd3-cc -c a.c) && "
        "sd3-cc one/a.o two/a.o -o program");
    const char *report = expect_success("sd3-run ./program 2>&1");
    expect_part(report, "+ 17");
    expect_part(report, "+ 23");
}

Test(sources, a_header_that_modules_saw_differently_is_not_quoted)
{
    write_file("a.h", serial_c);
    write_file("one.c", "#define main one\n#define a b\n#include \"a.h\"\n");
    write_file("two.c", "#include \"a.h\"\n");
    succeed("sd3-cc -w -c two.c && sed -i s/17/18/ a.h && sd3-cc -w one.c two.o -o program");
    expect_no_quote("sd3-run ./program 2>&1", "has changed");
}
