/* Keeps the open loops right when control leaves them by a jump. */
#include "runtime.h"

void sd3rt_unwind(uint64_t depth, uint64_t leave, uint64_t calls)
{
    if (is_tracing() && sd3rt_thread.depth < depth)
        report_gap(GAP_NESTING);
    for (uint64_t open = sd3rt_thread.depth; open > depth && is_tracing(); open--)
        sd3i_send_work_with(leave);
    sd3rt_thread.depth = depth;
    sd3i_unwind_calls(calls);
    sd3i_unwind_gates(depth);
}

void sd3rt_jump(void)
{
    if (is_tracing())
        own_stream()->jumps_not_landed++;
}

void sd3rt_land(int64_t result)
{
    /* The jump may have left a chosen loop. */
    struct stream *stream = is_tracing() ? own_stream() : sd3i_paused;
    if (stream && result && stream->jumps_not_landed)
        stream->jumps_not_landed--;
}
