/* Keeps the open loops right when control leaves them by a jump. */
#include "runtime.h"

void sd3rt_unwind(uint64_t depth, uint64_t leave)
{
    if (is_tracing() && sd3rt_thread.depth < depth)
        report_gap(GAP_NESTING);
    for (uint64_t open = sd3rt_thread.depth; open > depth && is_tracing(); open--)
        sd3i_send_work_with(leave);
    sd3rt_thread.depth = depth;
}

void sd3rt_jump(void)
{
    if (is_tracing())
        own_stream()->jumps_not_landed++;
}

void sd3rt_land(int64_t result)
{
    if (is_tracing() && result && own_stream()->jumps_not_landed)
        own_stream()->jumps_not_landed--;
}
