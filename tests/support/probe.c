#include "support/probe.h"

#include "session/session.h"

#include <string.h>

static void *create_list(void)
{
    return allocate_zeroed(1, sizeof(event_list));
}

static void destroy_list(void *list)
{
    free(((event_list *)list)->items);
    free(list);
}

static void *share_list(void *list, uint32_t thread)
{
    (void)thread;
    return list;
}

static void keep_list(void *list)
{
    (void)list;
}

static sd3_status append(void *past, const sd3_event *events, size_t count)
{
    event_list *list = past;
    for (const sd3_event *event = events; event < events + count; event++) {
        if (event->kind == SD3_WORK && list->count && list->items[list->count - 1].kind == SD3_WORK)
            list->items[list->count - 1].size += event->size;
        else if (event->kind != SD3_WORK || event->size)
            add_event(list, event->kind, event->kind == SD3_FREE ? 0 : event->id, event->address,
                      event->size);
    }
    return SD3_OK;
}

sd3_session *probed_session(sd3_options options)
{
    static const struct method probe = {create_list, destroy_list, share_list, keep_list, append};
    sd3_session *session;
    options.states = true;
    options.nests = false;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    struct follower *follower = &session->relay->followers[FOLLOWS_STATES];
    sd3i_follower_destroy(follower);
    REQUIRE(sd3i_follower_init(follower, &probe, options.only_thread));
    session->options.states = false;
    return session;
}

bool probe_has_seen(sd3_session *session, const sd3_event *events, size_t count)
{
    REQUIRE(sd3i_relay_drain(session->relay) == SD3_OK);
    const event_list *seen = session->relay->followers[FOLLOWS_STATES].results;
    event_list due = {0};
    append(&due, events, count);
    size_t same = 0;
    while (same < min_u64(due.count, seen->count) &&
           memcmp(&due.items[same], &seen->items[same], sizeof *events) == 0)
        same++;
    free(due.items);
    if (same == due.count && same == seen->count)
        return true;
    fprintf(stderr, "the probe has %zu events for %zu, and the first %zu agree\n", seen->count,
            due.count, same);
    return false;
}
