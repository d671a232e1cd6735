#include "support/feed.h"

#include "base/compiler.h"
#include "support/harness.h"
#include "support/pack.h"
#include "support/random.h"

const char *feed_name(enum feed feed)
{
    static const char *const names[] = {"sd3_access", "sd3_submit", "sd3_submit_strided_loop",
                                        "sd3_submit_packed"};
    return names[feed];
}

static ALWAYS_INLINE sd3_status call(sd3_session *session, const sd3_event *event)
{
    if (event->kind <= SD3_WRITE)
        return sd3_access(session, event->id, event->kind, event->address, event->size);
    if (event->kind == SD3_ITER)
        return sd3_iter(session);
    switch (event->kind) {
    case SD3_BEGIN:
        return sd3_begin_loop(session, event->id);
    case SD3_END_LOOP:
        return sd3_end_loop(session);
    case SD3_ALLOC:
        return sd3_alloc(session, event->id, event->address, event->size);
    case SD3_FREE:
        return sd3_free(session, event->address, event->size);
    case SD3_WORK:
        return sd3_work(session, event->size);
    case SD3_HAZARD:
        return sd3_report_hazard(session, event->id, (sd3_hazard_kind)event->size);
    case SD3_THREAD:
        return sd3_switch_thread(session, event->id);
    case SD3_THREAD_END:
        return sd3_end_thread(session);
    case SD3_INDEX:
        return sd3_index(session, (int64_t)event->address, (int64_t)event->size);
    case SD3_CALL:
        return sd3_call(session, event->id);
    case SD3_RETURN:
        return sd3_return(session, event->id, event->size);
    case SD3_CUT_SHORT:
        return sd3_cut_short(session);
    default:
        return sd3_submit(session, event, 1);
    }
}

/* A tracer has its events in registers. Fetching these ahead keeps their array out
   of the timing. */
static void feed_calls(sd3_session *session, const sd3_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&events[min_u64(i + 96, count)]);
        call(session, &events[i]);
    }
}

static void feed_batches(sd3_session *session, const sd3_event *events, size_t count)
{
    struct random random = {count};
    for (size_t done = 0, size; done < count; done += size) {
        size = min_u64(count - done, (uint64_t)RANDOM_PICK(&random, 0, 1, 7, 100, 1000, 10000));
        sd3_submit(session, events + done, size);
    }
}

static bool continues(const sd3_stream *stream, uint64_t iteration, const sd3_event *event)
{
    return event->kind == stream->kind && event->id == stream->site &&
           event->size == stream->size &&
           event->address == stream->address + (__int128_t)stream->step * iteration;
}

/* Whether `body` is an `iter` and the given iteration of every stream. */
static bool is_iteration(const sd3_strided_loop *loop, const sd3_event *body, uint64_t iteration)
{
    for (size_t i = 0; i < loop->stream_count; i++)
        if (!continues(&loop->streams[i], iteration, &body[1 + i]))
            return false;
    return body->kind == SD3_ITER;
}

/* Submits the invocation that `events` begin, if it is strided. Returns the events used, or 0. */
static size_t submit_if_strided(sd3_session *session, const sd3_event *events, size_t count)
{
    size_t width = 0;
    while (2 + width < count && events[2 + width].kind <= SD3_WRITE && width < SD3_MAX_STREAMS)
        width++;
    sd3_stream *streams = allocate_zeroed(width, sizeof *streams);
    for (size_t i = 0; i < width; i++) {
        const sd3_event *first = &events[2 + i];
        const sd3_event *second = 3 + width + i < count ? first + 1 + width : first;
        streams[i] = (sd3_stream){first->kind, first->id, first->address, first->size,
                                  (int64_t)(second->address - first->address)};
    }

    sd3_strided_loop loop = {.loop = events->id, .stream_count = width, .streams = streams};
    size_t used = 1;
    for (; used + width < count && is_iteration(&loop, &events[used], loop.iterations);
         used += 1 + width)
        loop.iterations++;
    for (; used < count && events[used].kind == SD3_WORK; used++)
        loop.work += events[used].size;

    bool strided = used < count && events[used].kind == SD3_END_LOOP;
    if (strided)
        sd3_submit_strided_loop(session, &loop);
    free(streams);
    return strided ? used + 1 : 0;
}

static size_t feed_strided(sd3_session *session, const sd3_event *events, size_t count)
{
    size_t loops = 0;
    for (size_t i = 0; i < count;) {
        size_t used =
            events[i].kind == SD3_BEGIN ? submit_if_strided(session, events + i, count - i) : 0;
        if (used)
            loops++;
        else
            sd3_submit(session, &events[i], ++used);
        i += used;
    }
    return loops;
}

static void apply(void *session, const sd3_message *message)
{
    sd3_apply(session, message);
}

/* A session may be fed several times, and a pattern declared only once. */
static void feed_packed(sd3_session *session, const sd3_event *events, size_t count)
{
    static _Thread_local uint32_t next_id;
    next_id = pack_events(events, count, next_id, LONGEST_PACK_PATTERN, apply, session) %
              (20 * MOST_PACK_PATTERNS);
}

size_t feed_events(sd3_session *session, enum feed feed, const sd3_event *events, size_t count)
{
    if (feed == FEED_STRIDED)
        return feed_strided(session, events, count);
    if (feed == FEED_PACKED)
        feed_packed(session, events, count);
    else if (feed == FEED_BATCHES)
        feed_batches(session, events, count);
    else
        feed_calls(session, events, count);
    return 0;
}
