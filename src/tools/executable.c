#include "tools/executable.h"

#include "base/compiler.h"
#include "base/text.h"
#include "tracers/ring.h"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#define LOADER "/lib64/ld-linux-x86-64.so.2"
#define RUNTIME_LIBRARY "libsd3-runtime.so"

struct bytes {
    const char *start;
    size_t size;
};

/* With its NUL. */
static bool has_text(struct bytes bytes, const char *text)
{
    return memmem(bytes.start, bytes.size, text, strlen(text) + 1);
}

/* The loader lists the libraries without running any of their code. */
static enum executable_kind kind_by_libraries(const char *path)
{
    enum executable_kind kind = EXECUTABLE_PLAIN;
    char whole_path[PATH_MAX];
    int ends[2];
    if (!realpath(path, whole_path) || pipe2(ends, O_CLOEXEC) != 0)
        return kind;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    char *arguments[] = {(char[]){LOADER}, (char[]){"--list"}, whole_path, NULL};
    pid_t child;
    bool has_started = posix_spawn(&child, LOADER, &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *list = fdopen(ends[0], "r");
    for (char line[2 * PATH_MAX]; list && fgets(line, sizeof line, list);)
        if (strstr(line, RUNTIME_LIBRARY))
            kind = EXECUTABLE_INSTRUMENTED;
        else if (kind == EXECUTABLE_PLAIN &&
                 (strstr(line, "\tlibasan.so") || strstr(line, "\tlibtsan.so")))
            kind = EXECUTABLE_SANITIZED;
    (void)(list ? fclose(list) : close(ends[0]));
    if (has_started)
        waitpid(child, NULL, 0);
    return kind;
}

static enum executable_kind kind_by_contents(const char *path, struct bytes file)
{
    Elf64_Ehdr header;
    if (file.size < sizeof header || memcmp(file.start, ELFMAG, SELFMAG) != 0)
        return EXECUTABLE_SCRIPT;
    memcpy(&header, file.start, sizeof header);
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64)
        return EXECUTABLE_FOREIGN;
    if ((header.e_type != ET_EXEC && header.e_type != ET_DYN) || !header.e_phnum ||
        header.e_phoff > file.size ||
        header.e_phnum > (file.size - header.e_phoff) / sizeof(Elf64_Phdr))
        return EXECUTABLE_NONE;
    bool is_dynamic = false, has_runtime = false, is_sanitized = false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, file.start + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type != PT_LOAD && segment.p_type != PT_INTERP)
            continue;
        if (segment.p_offset > file.size || segment.p_filesz > file.size - segment.p_offset)
            return EXECUTABLE_NONE;
        struct bytes bytes = {file.start + segment.p_offset, segment.p_filesz};
        if (segment.p_type == PT_INTERP) {
            is_dynamic = true;
            if (!has_text(bytes, "") || access(bytes.start, X_OK) != 0)
                return EXECUTABLE_NONE;
        } else if (!(segment.p_flags & PF_W)) {
            has_runtime |= has_text(bytes, is_dynamic ? RUNTIME_LIBRARY : RING_VARIABLE);
            is_sanitized |= has_text(bytes, "__sanitizer_set_report_path") &&
                            has_text(bytes, "__sanitizer_get_heap_size");
        }
    }
    if (has_runtime)
        return EXECUTABLE_INSTRUMENTED;
    enum executable_kind kind = is_dynamic ? kind_by_libraries(path) : EXECUTABLE_PLAIN;
    return kind == EXECUTABLE_PLAIN && is_sanitized ? EXECUTABLE_SANITIZED : kind;
}

enum executable_kind executable_kind(const char *path)
{
    struct stat status;
    if (!path || access(path, X_OK) != 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return EXECUTABLE_NONE;
    if (status.st_size == 0)
        return EXECUTABLE_SCRIPT;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return EXECUTABLE_UNREADABLE;
    size_t size = (size_t)status.st_size;
    void *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (start == MAP_FAILED)
        return EXECUTABLE_UNREADABLE;
    enum executable_kind kind = kind_by_contents(path, (struct bytes){start, size});
    munmap(start, size);
    bool is_privileged =
        status.st_mode & (S_ISUID | S_ISGID) || getxattr(path, "security.capability", NULL, 0) >= 0;
    return kind == EXECUTABLE_PLAIN && is_privileged ? EXECUTABLE_PRIVILEGED : kind;
}

/* One that is not listed only runs more slowly. */
bool is_launcher(const char *path)
{
    static const char *const names[] = {
        "bash",   "chrt",    "cmake",   "csh",      "ctest",  "dash",    "env",     "fish",
        "flock",  "gdb",     "gmake",   "ionice",   "ksh",    "make",    "mpiexec", "mpirun",
        "nice",   "ninja",   "nohup",   "numactl",  "perf",   "prlimit", "setarch", "setpriv",
        "setsid", "sh",      "srun",    "stdbuf",   "strace", "sudo",    "taskset", "tcsh",
        "time",   "timeout", "unshare", "valgrind", "xargs",  "zsh"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(last_component(path), names[i]) == 0)
            return true;
    return false;
}
