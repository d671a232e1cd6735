#include "tools/output.h"

#include "base/text.h"
#include "tools/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_OUTPUTS = 2, /* Open at once: a report or a dump, and a recording. */
    MOST_LINKS = 40,
    MOST_NAME_ATTEMPTS = 1000,
    STREAM_PERMISSIONS = 0666
};

static const char *_Atomic temporaries[MOST_OUTPUTS];

static void replace_temporary(const char *old, const char *new)
{
    size_t i = 0;
    while (i + 1 < MOST_OUTPUTS && temporaries[i] != old)
        i++;
    temporaries[i] = new;
}

static void forget_temporary(struct output *output)
{
    if (output->temporary)
        replace_temporary(output->temporary, NULL);
    free(output->temporary);
    output->temporary = NULL;
}

void remove_temporary_files(void)
{
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        if (temporaries[i])
            unlink(temporaries[i]);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && same_file(&status, file);
}

/* The path of `name` in the directory of `path`, to be freed. */
static char *sibling(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    int prefix = slash && *name != '/' ? (int)(slash + 1 - path) : 0;
    char *joined;
    return asprintf(&joined, "%.*s%s", prefix, path, name) < 0 ? NULL : joined;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int links = 0; current && links < MOST_LINKS; links++) {
        char destination[PATH_MAX] = {0};
        if (readlink(current, destination, sizeof destination - 1) < 0)
            break;
        char *next = sibling(current, destination);
        free(current);
        current = next;
    }
    return current;
}

/* Creates a temporary file beside the target, or links the `nameless` one there if it is open. */
static int name_temporary(struct output *output, int nameless)
{
    char link[64];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", nameless);
    for (int attempt = 0; attempt < MOST_NAME_ATTEMPTS; attempt++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".sd3-%d-%d.tmp", (int)getpid(), attempt);
        char *path = sibling(output->target, name);
        if (!path)
            break;
        sigset_t all, mask;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &mask);
        int result = nameless >= 0
                         ? linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
                         : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, STREAM_PERMISSIONS);
        if (result >= 0)
            replace_temporary(NULL, path);
        pthread_sigmask(SIG_SETMASK, &mask, NULL);
        if (result >= 0) {
            output->temporary = path;
            return result;
        }
        free(path);
        if (errno != EEXIST)
            break;
    }
    return -1;
}

/* A nameless file, where the system has them, leaves nothing behind if the command is killed. */
static int open_replacement(struct output *output, const char *path)
{
    if (output->exists && access(path, W_OK) != 0)
        return -1;
    output->target = follow_links(path);
    char *directory = output->target ? sibling(output->target, ".") : NULL;
    if (!directory)
        return -1;

    int descriptor = -1;
    if (output->exists || stat(directory, &output->identity) == 0) {
        if (access("/proc/self/fd", X_OK) == 0)
            descriptor = open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, STREAM_PERMISSIONS);
        if (descriptor < 0)
            descriptor = name_temporary(output, -1);
    }
    free(directory);
    if (descriptor >= 0 && output->exists)
        (void)fchmod(descriptor, output->identity.st_mode & ACCESSPERMS);
    return descriptor;
}

static int share_descriptor(struct output *output, int descriptor)
{
    output->exists = fstat(descriptor, &output->identity) == 0;
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static bool names_a_descriptor(const char *path)
{
    return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/self/fd/") == path;
}

static int open_path(struct output *output, const char *path)
{
    output->exists = stat(path, &output->identity) == 0;
    if (!output->exists)
        return errno == ENOENT ? open_replacement(output, path) : -1;
    for (int standard = STDOUT_FILENO; standard <= STDERR_FILENO; standard++)
        if (is_open_as(standard, &output->identity))
            return share_descriptor(output, standard);
    if (!S_ISREG(output->identity.st_mode) || names_a_descriptor(path))
        return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    return open_replacement(output, path);
}

static bool give_up(struct output *output)
{
    complain("cannot write %s: %s", output->name, strerror(errno));
    output_discard(output);
    return false;
}

bool output_open(struct output *output, const char *path, FILE *standard)
{
    *output = (struct output){.name = path};
    int descriptor;
    if (path && strcmp(path, "-") != 0) {
        descriptor = open_path(output, path);
    } else {
        bool is_error = !path && standard == stderr;
        output->name = is_error ? "standard error" : "standard output";
        descriptor = share_descriptor(output, is_error ? STDERR_FILENO : STDOUT_FILENO);
    }
    if (descriptor < 0)
        return give_up(output);
    output->stream = fdopen(descriptor, "w");
    if (output->stream)
        return true;
    close(descriptor);
    return give_up(output);
}

bool output_commit(struct output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return give_up(output);
    if (output->target && !output->temporary && name_temporary(output, fileno(output->stream)) < 0)
        return give_up(output);

    FILE *stream = output->stream;
    output->stream = NULL;
    if (fclose(stream) != 0 || (output->target && rename(output->temporary, output->target) != 0))
        return give_up(output);
    forget_temporary(output);
    output_discard(output);
    return true;
}

void output_discard(struct output *output)
{
    if (output->stream)
        (void)fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    forget_temporary(output);
    free(output->target);
    *output = (struct output){0};
}

bool output_replaces_file(const struct output *output)
{
    return output->exists && output->target;
}

bool output_overwrites(const struct output *output, const struct stat *file)
{
    return output->exists && S_ISREG(file->st_mode) && same_file(&output->identity, file);
}

bool outputs_collide(const struct output *a, const struct output *b)
{
    if (!same_file(&a->identity, &b->identity) || S_ISCHR(a->identity.st_mode))
        return false;
    return a->exists || strcmp(last_component(a->target), last_component(b->target)) == 0;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* Turns a fatal signal into an error from write. Unlike SIG_IGN, a handler ends at exec. */
static void survive(int signal_number)
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
        action = (struct sigaction){.sa_handler = do_nothing, .sa_flags = SA_RESTART};
        sigaction(signal_number, &action, NULL);
    }
}

bool output_spares_input(const struct output *output, const char *input)
{
    struct stat file;
    if (!input || (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &file) : stat(input, &file)) != 0)
        return true;
    return !output_overwrites(output, &file) ||
           complain("will not write %s: it is also the input", output->name);
}

/* The stand-in is as useless as the closed stream, and a program does not inherit it. */
static void reserve_standard_streams(void)
{
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            (void)open("/", O_PATH | O_CLOEXEC);
}

void survive_failed_writes(void)
{
    reserve_standard_streams();
    survive(SIGPIPE);
    survive(SIGXFSZ);
}

bool is_smart_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}
