#include "tools/rerun.h"

#include "tools/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool fail(int error)
{
    return complain("cannot prepare to run the program twice: %s", strerror(error));
}

bool rerun_open(struct rerun *rerun)
{
    *rerun = (struct rerun){.input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                            .output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
                            .start = lseek(STDIN_FILENO, 0, SEEK_CUR),
                            .kept = -1};
    if (rerun->input < 0 || rerun->start >= 0 || isatty(rerun->input))
        return true;
    rerun->kept = memfd_create("sd3-input", MFD_CLOEXEC);
    return rerun->kept >= 0 || fail(errno);
}

static bool write_all(int file, const char *bytes, ssize_t count)
{
    for (ssize_t done; count > 0; bytes += done, count -= done)
        if ((done = write(file, bytes, (size_t)count)) < 0)
            return false;
    return true;
}

/* It can be cancelled only while it waits, so that nothing is read and then not kept. */
static bool keep_more(const struct rerun *rerun, char *buffer, size_t size)
{
    poll(&(struct pollfd){.fd = rerun->input, .events = POLLIN}, 1, -1);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    ssize_t count = read(rerun->input, buffer, size);
    bool goes_on = count < 0 ? errno == EAGAIN : count > 0 && write_all(rerun->kept, buffer, count);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    return goes_on;
}

static void *relay(void *context)
{
    struct rerun *rerun = context;
    char buffer[1 << 16];
    for (off_t offset = 0;;) {
        ssize_t count = pread(rerun->kept, buffer, sizeof buffer, offset);
        if (count > 0 ? !write_all(rerun->feed, buffer, count)
                      : count < 0 || !keep_more(rerun, buffer, sizeof buffer))
            break;
        offset += count;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    close(rerun->feed);
    return NULL;
}

static bool start_relay(struct rerun *rerun)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(errno);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    rerun->feed = ends[1];

    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    int error = pthread_create(&rerun->relay, NULL, relay, rerun);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    rerun->is_relaying = !error;
    return !error || fail(error);
}

bool rerun_prepare(struct rerun *rerun, bool is_first)
{
    if (is_first && rerun->output >= 0 && !isatty(rerun->input)) {
        int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
        if (nowhere < 0)
            return fail(errno);
        dup2(nowhere, STDOUT_FILENO);
        close(nowhere);
    }
    if (rerun->start >= 0)
        lseek(rerun->input, rerun->start, SEEK_SET);
    return rerun->kept < 0 || start_relay(rerun);
}

void rerun_restore(const struct rerun *rerun)
{
    dup2(rerun->input, STDIN_FILENO);
    dup2(rerun->output, STDOUT_FILENO);
}

void rerun_finish(struct rerun *rerun)
{
    if (!rerun->is_relaying)
        return;
    void *result;
    pthread_cancel(rerun->relay);
    if (pthread_join(rerun->relay, &result) == 0 && result == PTHREAD_CANCELED)
        close(rerun->feed);
    rerun->is_relaying = false;
}
