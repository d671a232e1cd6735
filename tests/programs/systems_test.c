/* sd3-cc under the build systems, and with the options that they pass. */
#include "profiles.h"

#include <stdio.h>

static void copy_sources(void)
{
    enter_scratch_directory();
    succeed("cp " SUBJECTS "modules/* .");
}

TestSuite(systems, .init = copy_sources, .fini = leave_scratch_directory);

/* A failure shows the build's output. */
static void expect_traced_build(const char *build, const char *program)
{
    succeed("unset MAKEFLAGS; (%s) >build.log 2>&1 || { tail -n 30 build.log >&2; exit 1; }",
            build);
    cr_expect_str_eq(succeed("%s", program), "1710\n", "%s", build);
    cr_expect_str_eq(succeed(PROFILE "%s escape", program), "1710\n", "%s", build);
    json_object *profile = read_profile();
    cr_expect_eq(number_of(loop_in(profile, "clear"), "invocations"), 2, "%s", build);
    cr_expect_str_eq(text_of(loop_in(profile, "direct"), "pragma"), "#pragma omp parallel for",
                     "%s", build);
    expect_verdict(profile, "indirect", "parallel");
    expect_verdict(profile, "stateful", "serial");
}

Test(systems, make_builds_in_parallel_and_tracks_headers)
{
    write_file("Makefile", "CFLAGS = -O2 -MMD -MP -pipe -Wall -Werror\n"
                           "main: main.o library.o\n"
                           "-include *.d\n");
    expect_traced_build("make -j4 CC=sd3-cc", "./main");
    succeed("make -q && ! make -q -W shared.h && ! grep sd3-plugin main.d");
}

Test(systems, configure_gets_true_answers)
{
    write_file("configure.ac", "AC_INIT([subject], [1])\n"
                               "AC_PROG_CC\n"
                               "AC_CHECK_FUNCS([strtok_r mmap vsnprintf absent_function])\n"
                               "AC_SEARCH_LIBS([cbrt], [m])\n"
                               "AC_CHECK_SIZEOF([long])\n"
                               "AC_CONFIG_FILES([Makefile])\n"
                               "AC_OUTPUT\n");
    write_file("Makefile.in", "CC = @CC@\nCFLAGS = @CFLAGS@ @DEFS@\nLDLIBS = @LIBS@\n"
                              "main: main.o library.o\n");
    expect_traced_build("autoconf && ./configure CC=sd3-cc && make", "./main");
    expect_part(succeed("cat Makefile"), "-DHAVE_STRTOK_R=1 -DHAVE_MMAP=1 -DHAVE_VSNPRINTF=1 -DH");
    succeed("! grep ABSENT Makefile && grep -q SIZEOF_LONG=8 Makefile && grep -q -- -lm Makefile");
}

Test(systems, cmake_builds_and_installs_a_shared_library)
{
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\n"
                                 "project(subject C)\n"
                                 "find_package(Threads REQUIRED)\n"
                                 "set(CMAKE_INSTALL_RPATH \"$ORIGIN/../lib\")\n"
                                 "add_library(part SHARED library.c)\n"
                                 "add_executable(main main.c)\n"
                                 "target_link_libraries(main part Threads::Threads)\n"
                                 "install(TARGETS main part LIBRARY DESTINATION lib)\n");
    expect_traced_build(
        "CC=sd3-cc cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out -j 2 "
        "&& cmake --install out --prefix installed",
        "installed/bin/main");
}

Test(systems, meson_builds_a_static_library_with_lto)
{
    write_file("meson.build", "project('subject', 'c')\n"
                              "part = static_library('part', 'library.c')\n"
                              "executable('main', 'main.c', link_with: part, install: true)\n");
    expect_traced_build("CC=sd3-cc meson setup out -Db_lto=true -Dbuildtype=release -Dwerror=true "
                        "--prefix \"$PWD/installed\" && meson install -C out",
                        "installed/bin/main");
}

Test(systems, code_generation_options_leave_the_profile_alone)
{
    static const char *const options[] = {
        "-O2 -flto",
        "-O2 -flto=thin",
        "-O2 -flto=auto -ffat-lto-objects -fuse-ld=gold",
        "-Os -ffunction-sections -fdata-sections -fvisibility=hidden -Wl,--gc-sections,--as-needed",
        "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-all -fno-plt -fPIC -Wl,-z,now -s",
        "-O1 -static-pie -pthread",
        "-O1 -g -gsplit-dwarf -save-temps",
        "-O1 -gline-tables-only",
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        char build[512];
        snprintf(build, sizeof build,
                 "sd3-cc -w %s -c main.c library.c && sd3-cc %s main.o library.o", options[i],
                 options[i]);
        expect_traced_build(build, "./a.out");
    }
}

Test(systems, a_fortified_static_build_has_the_same_verdicts)
{
    static const char verdicts[] =
        PROFILE "./a.out >/dev/null && jq -c '.loops[] | [.line, .verdict]' "
                "profile.json";
    succeed("sd3-cc -w " SUBJECTS "library.c -lm && %s >plain", verdicts);
    succeed("sd3-cc -w -O2 -D_FORTIFY_SOURCE=1 -D_FILE_OFFSET_BITS=64 -static " SUBJECTS
            "library.c -lm && %s | diff plain - >&2",
            verdicts);
}
