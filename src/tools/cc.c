/*
 * sd3-cc, sd3-c++ and sd3-fc: clang or flang, with the plugin that instruments code and the runtime
 * that the result needs.
 */
#include "base/array.h"
#include "base/text.h"
#include "tools/compiler_line.h"
#include "tools/complain.h"
#include "tools/help.h"
#include "tools/support.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ADD(...) add_arguments((const char *const[]){__VA_ARGS__, NULL})

static const enum command language = SD3_COMMAND;

static ARRAY_OF(const char *) command;

static _Noreturn void fail(const char *what, const char *name)
{
    complain("cannot %s '%s': %s", what, name, strerror(errno));
    exit(EXIT_FAILURE);
}

static void add_arguments(const char *const *arguments)
{
    for (; *arguments; arguments++) {
        /* The spare item is the NULL that ends the command. */
        if (!ARRAY_RESERVE(command, command.count + 2))
            fail("add", *arguments);
        command.items[command.count++] = *arguments;
    }
}

static void require_support_file(const char *build_folder, const char *name, char *found)
{
    if (!find_support_file(build_folder, name, found))
        fail("find", found);
}

static void add_plugin(struct compiler_line line)
{
    static char plugin[PATH_MAX];
    static char as_pass[PATH_MAX + sizeof "-fpass-plugin="];
    const char *to_front_end = language == COMMAND_FC ? "-Xflang" : "-Xclang";
    require_support_file("../tracers/llvm", "sd3-plugin.so", plugin);
    snprintf(as_pass, sizeof as_pass, "-fpass-plugin=%s", plugin);
    /* Loading it early as well lets it have -mllvm options. */
    ADD(as_pass, to_front_end, "-load", to_front_end, plugin);
    if (!line.wants_debug_info)
        ADD(to_front_end, "-mllvm", to_front_end, "-sd3-strip-debug");
}

/* Any of the wrappers of clang may be given C++. */
static void add_clang_options(char *const *arguments)
{
    static char headers[PATH_MAX];
    /* The plugin reads the source's structure from debug records and the names of blocks. Lifetime
       markers and assignment tracking would make those differ between -O0 and -O2. */
    ADD("-Xclang", "-debug-info-kind=standalone", "-fno-discard-value-names");
    ADD("-Xclang", "-disable-lifetime-markers");
    ADD("-Xclang", "-fexperimental-assignment-tracking=disabled");
    require_support_file("../tracers", "include", headers);
    ADD("-isystem", headers);
    for (; *arguments; arguments++) {
        if (!starts_with(*arguments, "-isystem"))
            continue;
        const char *joined = *arguments + strlen("-isystem");
        const char *folder = *joined ? joined : arguments[1];
        if (folder)
            ADD("-Xclang", "-mllvm", "-Xclang", "-sd3-system-folder", "-Xclang", "-mllvm",
                "-Xclang", folder);
    }
}

/* Flang lowers arrays before the plugin sees them, in one way at -O0 and in another above it. Only
   full debug records tell the user's variables from its own. */
static void add_flang_options(char **arguments)
{
    static char lowest_level[] = "-O1";
    static char full_records[] = "-g";
    static char headers[PATH_MAX];
    require_support_file("../tracers", "include", headers);
    ADD(lowest_level, full_records, "-I", headers);
    for (; *arguments; arguments++) {
        if (strcmp(*arguments, "-O0") == 0)
            *arguments = lowest_level;
        else if (strcmp(*arguments, "-g0") == 0 || strcmp(*arguments, "-g1") == 0 ||
                 starts_with(*arguments, "-gline-"))
            *arguments = full_records;
    }
}

static void add_openmp_plugin(void)
{
    static char plugin[PATH_MAX];
    require_support_file("../tracers/openmp", "sd3-openmp.so", plugin);
    ADD("-Xclang", "-load", "-Xclang", plugin);
}

static void add_syntax_plugin(void)
{
    static char plugin[PATH_MAX];
    require_support_file("../tracers/syntax", "sd3-syntax.so", plugin);
    ADD("-Xclang", "-load", "-Xclang", plugin);
}

/* It comes before the objects that need it, so the linker is told to keep it. */
static void add_runtime(struct compiler_line line)
{
    static char runtime[PATH_MAX];
    static char folder[PATH_MAX];
    require_support_file("../tracers/runtime",
                         line.links_statically ? "libsd3-runtime.a" : "libsd3-runtime.so", runtime);
    ADD("-Wl,--push-state,--no-as-needed,--whole-archive");
    if (language != COMMAND_FC)
        ADD("-Xlinker");
    ADD(runtime, "-Wl,--pop-state");
    if (!line.links_statically)
        ADD("-rpath", dirname(memcpy(folder, runtime, sizeof folder)));
}

/* The compiler answers first, since build systems know it by what it says. */
static int answer_after_compiler(bool (*answer)(enum command))
{
    pid_t compiler;
    int status;
    errno = posix_spawn(&compiler, SD3_COMPILER, NULL, NULL, (char *const *)command.items, environ);
    if (errno)
        complain("cannot run '%s': %s", SD3_COMPILER, strerror(errno));
    bool has_answered = !errno && waitpid(compiler, &status, 0) == compiler && status == 0;
    return answer(language) && has_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    char **arguments = argv + (argc > 0);
    struct compiler_line line = read_compiler_line(arguments);
    ADD(SD3_COMPILER);
    if (language == COMMAND_CXX)
        ADD("--driver-mode=g++");
    if (language == COMMAND_FC) {
        add_flang_options(arguments);
    } else {
        ADD("--start-no-unused-arguments");
        add_clang_options(arguments);
    }
    add_plugin(line);
    if (language != COMMAND_FC)
        add_syntax_plugin();
    if (line.uses_openmp && language != COMMAND_FC)
        add_openmp_plugin();
    /* Flang cannot be told to say nothing of unused arguments. */
    bool would_warn = language == COMMAND_FC && (line.only_compiles || line.makes_no_object);
    if (line.has_linkable_input && !line.links_partially && !would_warn)
        add_runtime(line);
    if (language != COMMAND_FC)
        ADD("--end-no-unused-arguments");
    add_arguments((const char *const *)arguments);
    /* Bitcode objects need an archiver and a linker of the compiler's own version, which build
       systems seldom find. The profile is the same without them. */
    if (line.only_compiles && line.wants_lto && !line.needs_lto && language != COMMAND_FC)
        ADD("-fno-lto");
    if (argc == 2 && strcmp(*arguments, "--help") == 0)
        return answer_after_compiler(print_help);
    if (argc == 2 && strcmp(*arguments, "--version") == 0)
        return answer_after_compiler(print_version);
    execv(SD3_COMPILER, (char *const *)command.items);
    fail("run", SD3_COMPILER);
}
