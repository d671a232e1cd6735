/*
 * A signal handler can interrupt a record that is half written, so it must not write to the ring.
 * These stand in for libc's functions, and under sd3-run wrap each handler so that it runs
 * untraced. The program still sees its own handlers.
 */
#include "runtime.h"

#include <signal.h>

#define REPLACEABLE SD3_API __attribute__((weak))

typedef void full_handler(int number, siginfo_t *info, void *context);

/* glibc's other name for sigaction. */
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *previous) __asm__("__sigaction");

/* What `signal` means in strict ISO C. */
REPLACEABLE sighandler_t strict_signal(int number, sighandler_t handler) __asm__("__sysv_signal");

/* The kernel passes all three arguments to either kind of handler, and so does the wrapper. */
static full_handler *_Atomic handlers[NSIG];

static void run_untraced(int number, siginfo_t *info, void *context)
{
    struct thread_state interrupted = sd3rt_thread;
    struct loop_context *context_counted = sd3i_context;
    bool was_in_handler = sd3i_in_signal_handler;
    sd3rt_thread.cursor = sd3i_paused ? NULL : &sd3i_unnoticed;
    sd3i_in_signal_handler = true;
    sd3i_context = NULL;
    handlers[number](number, info, context);
    sd3i_in_signal_handler = was_in_handler;
    sd3i_context = context_counted;
    sd3rt_thread = interrupted;
}

static int wrap_handler(int number, const struct sigaction *action, struct sigaction *previous)
{
    if (number <= 0 || number >= NSIG)
        return libc_sigaction(number, action, previous);

    full_handler *replaced = handlers[number];
    struct sigaction wrapped;
    if (sd3i_ring && action && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
        action->sa_sigaction != run_untraced) {
        handlers[number] = action->sa_sigaction;
        wrapped = *action;
        wrapped.sa_sigaction = run_untraced;
        action = &wrapped;
    }
    int status = libc_sigaction(number, action, previous);
    if (status == 0 && previous && previous->sa_sigaction == run_untraced)
        previous->sa_sigaction = replaced;
    return status;
}

static sighandler_t install(int number, sighandler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction previous;
    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
SD3_API int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    return wrap_handler(number, action, previous);
}

REPLACEABLE sighandler_t signal(int number, sighandler_t handler)
{
    return install(number, handler, SA_RESTART);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

sighandler_t strict_signal(int number, sighandler_t handler)
{
    return install(number, handler, SA_RESETHAND | SA_NODEFER);
}
