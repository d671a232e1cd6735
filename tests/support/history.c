#include "support/history.h"

struct byte {
    bool written;
    size_t write;
    ARRAY_OF(size_t) reads;
};

struct recorder {
    struct history *history;
    struct byte *bytes;
    const struct scope *scope;
    size_t time;
};

static void enter_scope(struct recorder *recorder, struct span *span)
{
    struct scope *scope = allocate_zeroed(1, sizeof *scope);
    *scope = (struct scope){span, span->iters};
    REQUIRE(ARRAY_PUSH(recorder->history->opened, scope));
    recorder->scope = scope;
}

static void open_span(struct recorder *recorder, struct span start)
{
    struct span *span = allocate_zeroed(1, sizeof *span);
    *span = start;
    span->around = recorder->scope;
    span->start = recorder->time;
    span->end = NEVER;
    span->step = 1;
    REQUIRE(ARRAY_PUSH(recorder->history->spans, span));
    enter_scope(recorder, span);
}

static void close_span(struct recorder *recorder, bool unwound)
{
    struct span *span = recorder->scope->span;
    REQUIRE(span->around != NULL);
    span->end = recorder->time;
    span->unwound = unwound;
    recorder->scope = span->around;
}

static struct path *follow(struct history *history, struct path *from, sd3_ref call)
{
    for (struct path *earlier = from; earlier; earlier = earlier->parent) {
        if (earlier->call == call) {
            earlier->recursive = true;
            return earlier;
        }
    }
    for (size_t i = 0; i < history->paths.count; i++)
        if (history->paths.items[i]->parent == from && history->paths.items[i]->call == call)
            return history->paths.items[i];
    struct path *path = allocate_zeroed(1, sizeof *path);
    *path = (struct path){from, call, false};
    REQUIRE(ARRAY_PUSH(history->paths, path));
    return path;
}

static struct span *unwind_to_loop(struct recorder *recorder)
{
    while (recorder->scope->span->kind == SPAN_CALL)
        close_span(recorder, true);
    return recorder->scope->span;
}

static void return_from(struct recorder *recorder, const sd3_event *event)
{
    const struct span *call = recorder->scope->span;
    while (call->kind == SPAN_CALL && call->id != event->id)
        call = call->around->span;
    if (call->kind != SPAN_CALL)
        return;
    while (recorder->scope->span != call)
        close_span(recorder, true);
    close_span(recorder, event->size == 1);
}

static void note(struct recorder *recorder, enum meeting kind, size_t source, uint64_t address)
{
    REQUIRE(
        ARRAY_PUSH(recorder->history->facts, (struct fact){kind, source, recorder->time, address}));
}

static void touch(struct recorder *recorder, sd3_event_kind kind, uint64_t address)
{
    REQUIRE(address < HISTORY_BYTES);
    struct byte *byte = &recorder->bytes[address];
    if (kind == SD3_READ) {
        if (byte->written)
            note(recorder, MEETS_RAW, byte->write, address);
        REQUIRE(ARRAY_PUSH(byte->reads, recorder->time));
        return;
    }
    for (size_t i = byte->reads.count; kind != SD3_ALLOC && i--;)
        note(recorder, kind == SD3_FREE ? MEETS_FREE : MEETS_WAR, byte->reads.items[i], address);
    if (byte->written && kind != SD3_ALLOC)
        note(recorder, kind == SD3_FREE ? MEETS_FREE : MEETS_WAW, byte->write, address);
    byte->written = kind == SD3_WRITE;
    byte->write = recorder->time;
    byte->reads.count = 0;
}

static void record(struct recorder *recorder, const sd3_event *event)
{
    struct span *span = recorder->scope->span;
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
    case SD3_ALLOC:
    case SD3_FREE:
        for (uint64_t i = 0; i < event->size; i++)
            touch(recorder, (sd3_event_kind)event->kind, event->address + i);
        break;
    case SD3_BEGIN:
        open_span(recorder, (struct span){.kind = SPAN_LOOP, .id = event->id, .path = span->path});
        break;
    case SD3_INDEX:
        REQUIRE(span->kind == SPAN_LOOP && span->start + 1 == recorder->time);
        span->indexed = true;
        span->first_index = (int64_t)event->address;
        span->step = (int64_t)event->size;
        break;
    case SD3_ITER:
        span = unwind_to_loop(recorder);
        span->iters++;
        enter_scope(recorder, span);
        break;
    case SD3_END_LOOP:
        unwind_to_loop(recorder);
        close_span(recorder, false);
        break;
    case SD3_CALL:
        open_span(recorder,
                  (struct span){.kind = SPAN_CALL,
                                .id = event->id,
                                .path = follow(recorder->history, span->path, SD3_REF(event->id))});
        break;
    case SD3_RETURN:
        return_from(recorder, event);
        break;
    default:
        break;
    }
}

struct history history_of(const sd3_event *events, size_t count)
{
    struct history history = {.events = events, .count = count};
    history.scopes = (const struct scope **)allocate_zeroed(count, sizeof *history.scopes);
    struct recorder recorder = {&history, allocate_zeroed(HISTORY_BYTES, sizeof(struct byte))};
    struct path *empty = allocate_zeroed(1, sizeof *empty);
    REQUIRE(ARRAY_PUSH(history.paths, empty));
    open_span(&recorder, (struct span){.kind = SPAN_RUN, .path = empty});
    for (; recorder.time < count; recorder.time++) {
        history.scopes[recorder.time] = recorder.scope;
        record(&recorder, &events[recorder.time]);
    }
    for (size_t i = 0; i < HISTORY_BYTES; i++)
        free(recorder.bytes[i].reads.items);
    free(recorder.bytes);
    return history;
}

void history_destroy(struct history *history)
{
    for (size_t i = 0; i < history->spans.count; i++)
        free(history->spans.items[i]);
    for (size_t i = 0; i < history->paths.count; i++)
        free(history->paths.items[i]);
    for (size_t i = 0; i < history->opened.count; i++)
        free(history->opened.items[i]);
    free((void *)history->spans.items);
    free((void *)history->paths.items);
    free((void *)history->opened.items);
    free((void *)history->scopes);
    free(history->facts.items);
}

int64_t index_of(const struct scope *scope)
{
    return scope->span->first_index + ((int64_t)scope->iters - 1) * scope->span->step;
}

const struct scope *scope_of(const struct span *span, const struct scope *scope)
{
    while (scope && scope->span != span)
        scope = scope->span->around;
    return scope;
}

const struct scope *scope_inside(const struct span *span, const struct scope *scope)
{
    if (scope->span == span)
        return NULL;
    while (scope->span->around->span != span)
        scope = scope->span->around;
    return scope;
}

const struct scope *carrier_of(const struct history *history, const struct fact *fact)
{
    const struct scope *sink = history->scopes[fact->sink];
    while (sink->span->around && sink->span->start > fact->source)
        sink = sink->span->around;
    return scope_of(sink->span, history->scopes[fact->source]) == sink ? NULL : sink;
}
