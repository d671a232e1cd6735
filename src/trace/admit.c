#include "trace/admit.h"

#include "base/validate.h"

static bool accept(struct refusal refusal, struct failure *failure)
{
    return !refusal.status || sd3i_fail(failure, refusal.status, "%s", refusal.cause);
}

size_t sd3i_admit_events(const sd3_event *events, size_t count, size_t *depth,
                         struct failure *failure)
{
    size_t open = *depth;
    size_t i = 0;
    for (; i < count; i++) {
        if (UNLIKELY(!is_surely_valid(&events[i], open)) &&
            !accept(sd3i_validate_event(&events[i], open), failure))
            break;
        open += (size_t)screens[events[i].kind].depth_change;
    }
    *depth = open;
    return i;
}

bool sd3i_admit_message(const sd3_message *message, size_t depth, struct failure *failure)
{
    return accept(sd3i_validate_message(message, depth), failure);
}
