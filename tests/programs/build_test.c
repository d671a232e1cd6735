/* sd3-cc as a drop-in compiler, and programs made of several modules. */
#include "profiles.h"

SCRATCH_SUITE(build);

#define MAIN SUBJECTS "modules/main.c"
#define LIBRARY SUBJECTS "modules/library.c"

Test(build, modules_share_one_profile_however_they_are_linked)
{
    static const char *const builds[] = {
        "sd3-cc " MAIN " " LIBRARY,
        "sd3-cc -O2 -emit-llvm -c " LIBRARY " && sd3-cc -O2 library.bc " MAIN,
        "sd3-cc -O2 -c " LIBRARY " && ar rc libl.a library.o && sd3-cc -static " MAIN " -L. -ll",
        "sd3-cc -O2 -c " LIBRARY " && sd3-cc -r library.o -o part.o && sd3-cc part.o " MAIN,
        "sd3-cc -O2 -fPIC -shared -Wl,-z,defs,-Bsymbolic " LIBRARY " -o l.so && sd3-cc -O2 " MAIN
        " ./l.so",
        "sd3-cc -fPIC -shared " LIBRARY " -o l.so && sd3-cc -fno-pic -no-pie " MAIN " ./l.so",
    };
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        succeed("rm -f a.out; %s", builds[i]);
        cr_expect_str_eq(succeed(PROFILE "./a.out escape"), "1710\n");
        json_object *profile = read_profile();
        cr_expect_eq(number_of(loop_in(profile, "clear"), "invocations"), 2, "%s", builds[i]);
        expect_verdict(profile, "direct", "parallel");
        expect_verdict(profile, "indirect", "parallel");
        expect_verdict(profile, "stateful", "serial");
        expect_verdict(profile, "escaping", "serial");
    }
}

Test(build, an_untraced_module_is_named)
{
    succeed("clang-19 -c " LIBRARY " && sd3-cc -O2 " MAIN " library.o && " PROFILE "./a.out");
    json_object *profile = read_profile();
    expect_verdict(profile, "clear", "parallel");
    expect_verdict(profile, "stateful", "unknown");
    cr_expect(has_hazard(profile, loop_in(profile, "direct"), "untraced", "scaled"));
    cr_expect(has_hazard(profile, loop_in(profile, "indirect"), "untraced", "function"));
    expect_failure(PROFILE "./a.out escape", 0, "longjmp went into untraced code");
}

Test(build, a_traced_library_works_in_an_untraced_program)
{
    succeed("sd3-cc -fPIC -shared " LIBRARY " -o l.so && clang-19 " MAIN " ./l.so && " PROFILE
            "./a.out");
    cr_expect_eq(number_of(loop_in(read_profile(), "clear"), "invocations"), 1);
}

Test(build, a_weak_definition_that_is_overridden_is_untraced)
{
    write_file("weak.c", "__attribute__((weak)) int scaled(int x) { return x; }\n");
    succeed("clang-19 -c " LIBRARY " && sd3-cc " MAIN " weak.c library.o && " PROFILE "./a.out");
    expect_verdict(read_profile(), "direct", "unknown");
}

Test(build, options_do_what_they_do_in_clang)
{
    static const char *const lines[] = {"-O2 --version",
                                        "-dumpmachine",
                                        "",
                                        "-E " MAIN,
                                        "-E -dM " MAIN,
                                        "-M " MAIN,
                                        "-fsyntax-only -Werror " MAIN,
                                        "absent.c",
                                        "@options -E " MAIN};
    write_file("options", "-DEXTRA 'absent file.c'\n");
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        succeed(
            "run() { $1 %s 2>&1; echo $?; }; run clang-19 >plain; run sd3-cc | diff plain - >&2",
            lines[i]);
    succeed("sd3-cc -v 2>/dev/null && sd3-cc " SUBJECTS "modules/shared.h -o shared.pch");
    succeed("sd3-cc -Werror -S " LIBRARY " && sd3-cc -Werror -c library.s && sd3-cc " MAIN
            " library.o");
}

Test(build, response_files_are_read)
{
    write_file("outer", "@inner -o 'my program'\n");
    write_file("inner", "-static main.o\nlibrary.o\n");
    succeed("sd3-cc -c " MAIN " " LIBRARY " && sd3-cc @outer && " PROFILE "'./my program'");
    expect_verdict(read_profile(), "direct", "parallel");
}

Test(build, debug_information_is_kept_only_if_asked_for)
{
    succeed("sd3-cc -S -g " LIBRARY " -o - | grep -q debug_info");
    succeed("! sd3-cc -S " LIBRARY " -o - | grep debug_info");
    succeed("sd3-cc -g0 -ffile-prefix-map=\"$TESTS\"=/elsewhere " MAIN " " LIBRARY " && " PROFILE
            "./a.out");
    cr_expect_str_eq(text_of(loop_in(read_profile(), "direct"), "pragma"),
                     "#pragma omp parallel for");
}

Test(build, a_library_can_be_loaded_at_run_time)
{
    write_file("host.c", "#include <dlfcn.h>\n"
                         "int main(void) {\n"
                         "    void (*clear)(int *, int) = dlsym(dlopen(\"./l.so\", RTLD_NOW), "
                         "\"clear_in_library\");\n"
                         "    int a[3][4];\n"
                         "    for (int i = 0; i < 3; i++)\n"
                         "        clear(a[i], 4);\n"
                         "}\n");
    succeed("sd3-cc -fPIC -shared " LIBRARY " -o l.so && sd3-cc host.c && " PROFILE "./a.out");
    json_object *profile = read_profile();
    cr_expect_eq(number_of(loop_in(profile, "clear"), "iterations"), 12);
    expect_verdict(profile, "main", "parallel");
}

Test(build, a_second_thread_can_load_a_library_for_the_first)
{
    write_file("host.c", "#include <dlfcn.h>\n"
                         "#include <pthread.h>\n"
                         "static void *load(void *path) { return dlopen(path, RTLD_NOW); }\n"
                         "int main(void) {\n"
                         "    pthread_t thread;\n"
                         "    void *library;\n"
                         "    pthread_create(&thread, 0, load, \"./l.so\");\n"
                         "    pthread_join(thread, &library);\n"
                         "    void (*clear)(int *, int) = dlsym(library, \"clear_in_library\");\n"
                         "    int a[3][4];\n"
                         "    for (int i = 0; i < 3; i++)\n"
                         "        clear(a[i], 4);\n"
                         "}\n");
    succeed("sd3-cc -fPIC -shared " LIBRARY " -o l.so && sd3-cc host.c && " PROFILE "./a.out");
    expect_verdict(read_profile(), "main", "parallel");
}

/* The alignment gives both libraries one layout, so the second's function has the first's place. */
Test(build, code_that_replaces_an_unloaded_library_is_not_taken_for_it)
{
    write_file("next.c", "__attribute__((aligned(4096))) int next(void) { return 1; }\n");
    write_file("host.c", "#include <dlfcn.h>\n"
                         "static void *use(const char *path) {\n"
                         "    void *library = dlopen(path, RTLD_NOW);\n"
                         "    int (*next)(void) = dlsym(library, \"next\"), a[4];\n"
                         "    for (int i = 0; i < 4; i++)\n"
                         "        a[i] = next();\n"
                         "    dlclose(library);\n"
                         "    return next;\n"
                         "}\n"
                         "int main(void) { return use(\"./t.so\") != use(\"./u.so\"); }\n");
    succeed("sd3-cc -fPIC -shared next.c -o t.so && clang-19 -fPIC -shared next.c -o u.so && "
            "sd3-cc host.c && " PROFILE "./a.out");
    expect_verdict(read_profile(), "use", "unknown");
}

Test(build, a_library_function_can_be_passed_to_another_module)
{
    write_file("giver.c", "#include <string.h>\n"
                          "void shift(char *(*put)(char *, const char *));\n"
                          "int main(void) { shift(strcpy); }\n");
    write_file("taker.c", "static char rows[4][2];\n"
                          "void shift(char *(*put)(char *, const char *)) {\n"
                          "    for (int i = 0; i < 3; i++)\n"
                          "        put(rows[i + 1], rows[i]);\n"
                          "}\n");
    const char *report = succeed("sd3-cc -O2 giver.c taker.c && sd3-run ./a.out 2>&1");
    expect_part(report, "serial");
    expect_part(report,
                "    4 |         put(rows[i + 1], rows[i]);\n      |         ^~~ write and read\n");
}
