/* What instrumented code learns of its process, and the targets of <sd3/pool.h>. */
#include "runtime.h"

atomic_bool sd3rt_shares_memory;
atomic_bool sd3rt_errno_is_read;

void sd3rt_share_memory(uint32_t is_shared)
{
    if (is_shared)
        sd3rt_shares_memory = true;
}

void sd3rt_watch_errno(void)
{
    sd3rt_errno_is_read = true;
}

/* The plugin makes the events where these are called. */
void sd3rt_pool_alloc(void *block, size_t size)
{
    (void)block, (void)size;
}

void sd3rt_pool_free(void *block, size_t size)
{
    (void)block, (void)size;
}
