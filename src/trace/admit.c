#include "trace/admit.h"

#include "vocabulary/validate.h"

static bool accept(struct refusal refusal, struct failure *failure)
{
    return !refusal.status || sd3i_fail(failure, refusal.status, "%s", refusal.cause);
}

static bool admit_carefully(const sd3_event *event, struct depths *depths, struct failure *failure)
{
    return accept(sd3i_validate_event(event, depths->current), failure) &&
           (sd3i_depths_follow(depths, event) || sd3i_fail_memory(failure));
}

size_t sd3i_admit_events(const sd3_event *events, size_t count, struct depths *depths,
                         struct failure *failure)
{
    size_t open = depths->current;
    for (size_t i = 0; i < count; i++) {
        if (LIKELY(is_surely_valid(&events[i], open))) {
            open += (size_t)screens[events[i].kind].depth_change;
            continue;
        }
        depths->current = open;
        if (!admit_carefully(&events[i], depths, failure))
            return i;
        open = depths->current;
    }
    depths->current = open;
    return count;
}

bool sd3i_admit_message(const sd3_message *message, size_t depth, struct failure *failure)
{
    return accept(sd3i_validate_message(message, depth), failure);
}
