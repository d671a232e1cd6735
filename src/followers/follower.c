#include "followers/follower.h"

#include "resources/account.h"

bool sd3i_follower_init(struct follower *follower, const struct method *method, sd3_ref only_thread)
{
    *follower = (struct follower){method, method->create_results(), .only_thread = only_thread};
    return follower->results;
}

void sd3i_follower_destroy(struct follower *follower)
{
    for (size_t i = 0; i < follower->pasts.capacity; i++)
        if (follower->pasts.items[i])
            follower->method->destroy_past(follower->pasts.items[i]);
    sd3i_free((void *)follower->pasts.items);
    if (follower->results)
        follower->method->destroy_results(follower->results);
}

static sd3_status follow_thread(struct follower *follower, const sd3_event *events, size_t count)
{
    if (count == 0 || (follower->only_thread && follower->only_thread != SD3_REF(follower->thread)))
        return SD3_OK;
    if (!ARRAY_RESERVE(follower->pasts, (size_t)follower->thread + 1))
        return SD3_E_MEMORY;
    void **past = &follower->pasts.items[follower->thread];
    if (!*past)
        *past = follower->method->create_past(follower->results, follower->thread);
    return *past ? follower->method->apply(*past, events, count) : SD3_E_MEMORY;
}

static sd3_status end_thread(struct follower *follower)
{
    const struct method *method = follower->method;
    void *past = follower->thread < follower->pasts.capacity
                     ? follower->pasts.items[follower->thread]
                     : NULL;
    if (!past)
        return SD3_OK;
    bool concluded = !method->conclude_past || method->conclude_past(past, follower->results);
    method->destroy_past(past);
    follower->pasts.items[follower->thread] = NULL;
    return concluded ? SD3_OK : SD3_E_MEMORY;
}

sd3_status sd3i_follow(struct follower *follower, const sd3_event *events, size_t count)
{
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != SD3_THREAD && events[i].kind != SD3_THREAD_END)
            continue;
        sd3_status status = follow_thread(follower, events + first, i - first);
        if (!status && events[i].kind == SD3_THREAD_END)
            status = end_thread(follower);
        if (status)
            return status;
        if (events[i].kind == SD3_THREAD)
            follower->thread = events[i].id;
        first = i + 1;
    }
    return follow_thread(follower, events + first, count - first);
}
