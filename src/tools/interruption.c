#include "tools/interruption.h"

#include "base/compiler.h"
#include "tools/output.h"
#include "tools/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* timeout(1) signals its child and then its whole group, which is one request and not two. */
static const int64_t echo_nanoseconds = 250000000;

static atomic_bool is_deferring;
static atomic_int deferred;
static _Atomic int64_t first_heard; /* A time, or 0. */
static sd3_session *_Atomic cancellable;
static atomic_int input = -1;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int end_by_signal(int number)
{
    progress_erase();
    remove_temporary_files();
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    (void)raise(number);
    return 128 + number;
}

/* Unlike EINTR, this also reaches a read that is just about to start. */
static void end_input(void)
{
    int nothing = input < 0 ? -1 : open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing < 0)
        return;
    dup2(nothing, input);
    close(nothing);
}

void interruption_overhear(void)
{
    if (!first_heard)
        first_heard = now();
}

bool interruption_was_heard(void)
{
    return first_heard;
}

void interruption_hear(int number)
{
    if (first_heard && now() - first_heard < echo_nanoseconds)
        return;
    if (first_heard || !is_deferring || number == SIGQUIT)
        _exit(end_by_signal(number));
    int saved_errno = errno;
    interruption_overhear();
    deferred = number;
    sd3_cancel(cancellable);
    end_input();
    errno = saved_errno;
}

void interruption_watch(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction action = {.sa_handler = interruption_hear, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

void interruption_defer(bool defers)
{
    is_deferring = defers;
}

void interruption_cancels(sd3_session *session)
{
    cancellable = session;
}

void interruption_ends_input(int descriptor)
{
    input = descriptor;
}

int interruption_signal(void)
{
    return deferred;
}
