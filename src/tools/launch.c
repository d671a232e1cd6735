#include "tools/launch.h"

#include "base/compiler.h"
#include "tools/addresses.h"
#include "tools/complain.h"
#include "tools/executable.h"
#include "tools/program.h"
#include "tools/support.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define TOOL_FILE TOOL_NAME "-amd64-linux"

enum {
    LEAST_STACK = 1 << 20,
    MOST_STACK = 1 << 30
};

static const char *missing_tool(char found[PATH_MAX])
{
#ifdef SD3_HAS_BINARY_TRACER
    const char *const files[] = {"vgpreload_core-amd64-linux.so", "vgpreload_" TOOL_FILE ".so",
                                 TOOL_FILE};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!find_support_file("../tracers/valgrind", files[i], found))
            return "its Valgrind tool is missing: install libsd3 again";
    return NULL;
#else
    *found = '\0';
    return "this sd3-run was built without Valgrind: install Valgrind and build libsd3 again";
#endif
}

static const char *obstacle_of(enum executable_kind kind)
{
    switch (kind) {
    case EXECUTABLE_FOREIGN:
        return "it is not a 64-bit x86 program: build it as one";
    case EXECUTABLE_PRIVILEGED:
        return "it is setuid, setgid or has capabilities: run a plain copy of it";
    case EXECUTABLE_UNREADABLE:
        return "its file cannot be read: make it readable";
    case EXECUTABLE_SANITIZED:
        return "it was built with a sanitizer: build it without";
    default:
        return NULL;
    }
}

static void complain_of_obstacle(const struct launch *launch)
{
    complain("the binary tracer cannot run '%s', since %s, or build the program with sd3-cc",
             launch->arguments[0], launch->obstacle);
}

static bool names_instrumented_program(char **arguments)
{
    for (; *arguments; arguments++)
        if (executable_kind(*arguments) == EXECUTABLE_INSTRUMENTED)
            return true;
    return false;
}

bool launch_choose(struct launch *launch, const struct options *options, const char *path)
{
    *launch = (struct launch){options->operands, path, options->session.shard_count > 1,
                              .may_yield = options->tracer == TRACER_GUESSED};
    enum executable_kind kind = executable_kind(path);
    launch->is_instrumented = kind == EXECUTABLE_INSTRUMENTED;
    if (options->tracer == TRACER_COMPILED || options->focus.begins_stopped)
        return true;
    if (kind == EXECUTABLE_NONE ||
        (launch->may_yield &&
         (kind == EXECUTABLE_SCRIPT || kind == EXECUTABLE_INSTRUMENTED || is_launcher(path) ||
          names_instrumented_program(launch->arguments + 1))))
        return true;
    launch->obstacle = obstacle_of(kind);
    if (!launch->obstacle)
        launch->obstacle = missing_tool(launch->tool);
    launch->uses_tool = !launch->obstacle;
    if (launch->uses_tool && launch->may_yield)
        complain("'%s' was not built with sd3-cc, so its machine code is traced, under Valgrind",
                 launch->arguments[0]);
    /* It may yet start a program that was built for tracing. */
    if (launch->uses_tool || (launch->may_yield && kind != EXECUTABLE_FOREIGN))
        return true;
    complain_of_obstacle(launch);
    return false;
}

static int fail_to_start(void)
{
    complain("cannot prepare the program's run: %s", strerror(errno));
    return EXIT_OWN_FAILURE;
}

static int start(const struct launch *launch, char **line, struct ring *ring)
{
    if (!launch->is_shard)
        return program_start(line, environ, ring);
    char **padded = padded_environment(launch->uses_tool ? NULL : launch->path, line);
    int failure = padded ? program_start(line, padded, ring) : fail_to_start();
    free((void *)padded);
    return failure;
}

/* Valgrind's own choice is at most 16 MiB. */
static uint64_t stack_size(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_STACK, &limit);
    return max_u64(min_u64(limit.rlim_cur, MOST_STACK), LEAST_STACK);
}

/* The folder goes into LD_PRELOAD, which has no quoting. */
static bool name_tool_folder(const char *tool)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", tool);
    const char *folder = dirname(path);
    if (strpbrk(folder, " :$")) {
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), open(folder, O_PATH | O_CLOEXEC));
        folder = path;
    }
    return setenv("VALGRIND_LIB", folder, true) == 0;
}

/* Valgrind's launcher would only choose the tool, and Debian's changes the program's libraries. */
static int start_tool(const struct launch *launch, struct ring_reader *reader)
{
    char stack[64], ring[sizeof TOOL_RING_OPTION + sizeof reader->path];
    snprintf(stack, sizeof stack, "--main-stacksize=%" PRIu64, stack_size());
    snprintf(ring, sizeof ring, TOOL_RING_OPTION "%s", reader->path);
    const char *const options[] = {
        launch->tool, ("--tool=" TOOL_NAME), "--command-line-only=yes", "--log-fd=-1", "--quiet",
        "--vgdb=no",  "--fair-sched=try",    "--max-threads=1026",      stack,         ring,
        "--"};
    size_t count = 0;
    while (launch->arguments[count++])
        continue;
    char **line = malloc(sizeof options + count * sizeof *line);
    if (!line || !name_tool_folder(launch->tool) ||
        setenv("VALGRIND_LAUNCHER", launch->tool, true) != 0) {
        free(line);
        return fail_to_start();
    }
    memcpy(line, options, sizeof options);
    memcpy(line + COUNT_OF(options), launch->arguments, count * sizeof *line);
    ring_reader_expect_tool(reader);
    int failure = start(launch, line, reader->ring);
    free(line);
    return failure;
}

int launch_start(const struct launch *launch, struct ring_reader *reader)
{
    bool hides_ring = launch->uses_tool && !launch->may_yield;
    if (hides_ring ? unsetenv(RING_VARIABLE) : setenv(RING_VARIABLE, reader->path, true))
        return fail_to_start();
    return launch->uses_tool ? start_tool(launch, reader)
                             : start(launch, launch->arguments, reader->ring);
}

bool launch_has_worked(const struct launch *launch, const struct ring *ring)
{
    const struct tool_news *news = &ring->tool;
    const char *name = launch->arguments[0];
    if (news->unknown_instruction)
        return complain("Valgrind does not know an instruction in %.*s, at 0x%" PRIx64
                        ", such as those of AVX-512: build that code with -mno-avx512f or "
                        "-march=x86-64-v3, or build '%s' with sd3-cc",
                        NAME_MAX, *news->its_file ? news->its_file : "generated code",
                        news->unknown_instruction, name);
    if (launch->uses_tool && !ring->streams[MACHINE_STREAM].process_finished &&
        !news->has_replaced_itself && !program_interruption())
        return complain("Valgrind could not run '%s' to its end: 'valgrind %s' may say why; or "
                        "build it with sd3-cc",
                        name, name);
    if (news->has_forked && launch->uses_tool)
        complain("'%s' started other processes, which the binary tracer does not follow", name);
    return true;
}

void launch_complain_untraced(const struct launch *launch)
{
    if (launch->obstacle)
        complain_of_obstacle(launch);
    else if (launch->is_instrumented)
        complain("nothing was traced: '%s' was built by another version of sd3-cc, or was only "
                 "linked by it: rebuild it with the sd3-cc that came with this sd3-run",
                 launch->arguments[0]);
    else
        complain("nothing was traced: build '%s', or the program that it runs, with sd3-cc of this "
                 "version; or name a plain program itself, with --tracer binary",
                 launch->arguments[0]);
}
