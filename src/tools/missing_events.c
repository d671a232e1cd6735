#include "tools/missing_events.h"

#include "base/compiler.h"
#include "tools/complain.h"
#include "tools/program.h"

#include <string.h>

static const struct {
    enum gap gap;
    const char *cause;
} gap_causes[] = {
    {GAP_THREADS, "more than 2047 threads ran at once"},
    {GAP_SIGNAL_HANDLER, "a signal handler ran, and handlers are not traced"},
    {GAP_CLONE, "a process that was made without fork, as by clone, ran traced code"},
    {GAP_ADDRESS_SPACE, "a process ran untraced, since its address space is limited (ulimit -v)"},
    {GAP_OUTLIVED, "a traced process was still running when the program ended"},
    {GAP_ALLOCATOR,
     "the program replaces malloc or new, but not malloc_usable_size, so frees are unseen"},
    {GAP_NESTING, "longjmp went into untraced code, or back into a loop that had ended"},
    {GAP_VERSION, "part of the program was built by another version of sd3-cc: rebuild it"},
    {GAP_CONTEXTS, "the tree of loops has more than 260000 nodes"},
    {GAP_DEPTH, "loops are nested more than 1000000 deep"},
};

bool are_events_missing(const struct ring *ring, enum read_status status)
{
    unsigned gaps = status == READ_INVALID ? 0 : ring->gaps;
    int interruption = program_interruption();
    for (size_t i = 0; i < COUNT_OF(gap_causes); i++)
        if (gaps & gap_causes[i].gap)
            complain("the profile is incomplete: %s", gap_causes[i].cause);
    if (status == READ_INVALID)
        complain("the profile is incomplete: the program's events stopped making sense, as they do "
                 "if it writes through a wild pointer");
    else if (status == READ_NO_MEMORY)
        complain("the profile is incomplete: %s", sd3_status_text(SD3_E_MEMORY));
    else if (interruption)
        complain("the profile is incomplete: the program was cut short: %s",
                 strsignal(interruption));
    else if (gaps & GAP_CUT_SHORT && ring->tool.has_replaced_itself && !ring->tool.is_dismissed)
        complain("the profile is incomplete: the program replaced itself with another, which the "
                 "binary tracer does not follow: give that one to sd3-run");
    else if (gaps & GAP_CUT_SHORT)
        complain("the profile is incomplete: a traced process did not reach its normal end");
    return status || gaps || interruption;
}
