#include "trace/depths.h"

#include "base/compiler.h"

#include <stdlib.h>

static bool switch_thread(struct depths *depths, uint32_t thread)
{
    if (!ARRAY_RESERVE(depths->others, max_u64(thread, depths->thread) + 1))
        return false;
    depths->others.items[depths->thread] = (uint32_t)depths->current;
    depths->current = depths->others.items[thread];
    depths->thread = thread;
    return true;
}

bool sd3i_depths_follow(struct depths *depths, const sd3_event *event)
{
    if (event->kind == SD3_BEGIN)
        depths->current++;
    else if (event->kind == SD3_END_LOOP)
        depths->current--;
    else if (event->kind == SD3_THREAD_END)
        depths->current = 0;
    return event->kind != SD3_THREAD || switch_thread(depths, event->id);
}

void sd3i_depths_destroy(struct depths *depths)
{
    free(depths->others.items);
}
