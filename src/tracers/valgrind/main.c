/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A Valgrind tool that writes the records of machine_records.h. Only sd3-run starts it. */
#include "tool.h"

#include <pub_tool_options.h>

static const char *ring_path;

static Bool take_option(const HChar *option)
{
    if (!starts_with(option, TOOL_RING_OPTION))
        return False;
    ring_path = option + sizeof TOOL_RING_OPTION - 1;
    return True;
}

static void print_no_usage(void)
{
}

static void start(void)
{
    if (!ring_path || !open_stream(ring_path))
        VG_(exit)(1);
    /* A translation must be instructions that follow each other, each of them once. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    watch_code();
    watch_threads();
}

static IRSB *translate(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                       const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                       IRType host_word)
{
    (void)closure, (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    return instrument(block);
}

/* A fatal signal comes here too. */
static void finish(Int status)
{
    (void)status;
    stream->process_finished = is_exiting;
}

static void introduce(void)
{
    VG_(details_name)("sd3");
    VG_(details_description)("the binary tracer of libsd3");
    VG_(details_copyright_author)("Under the GNU GPL, version 2 or later.");
    VG_(details_bug_reports_to)("the maintainers of libsd3");
    VG_(details_avg_translation_sizeB)(300);
    VG_(basic_tool_funcs)(start, translate, finish);
    VG_(needs_command_line_options)(take_option, print_no_usage, print_no_usage);
    watch_system_calls();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
