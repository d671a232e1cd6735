#include "exercise.h"

#include "base/compiler.h"

#include <sd3/sd3.h>
#include <sd3/trace.h>

#include <signal.h>
#include <sys/time.h>

/* A short trace may ask for any amount of work, so all of it is bounded. */
enum {
    MOST_MESSAGES = 500,
    MOST_MEMORY = 64 << 20,
    LIGHT = 5000, /* A weight that even the baseline gets through soon. */
    MOST_MICROSECONDS = 20000
};

struct destination {
    sd3_session *session;
    sd3_writer *writer;
    uint64_t weight; /* Counted if there is neither. */
};

static uint64_t weight_of_event(uint32_t kind, uint64_t size)
{
    return 1 + (kind == SD3_READ || kind == SD3_WRITE || kind == SD3_ALLOC ? size / 8 : 0);
}

/* Roughly the words that it touches. Factors are capped, so nothing wraps. */
static uint64_t weight_of(const sd3_message *message)
{
    uint64_t weight = 0, times = 1;
    if (message->kind == SD3_MESSAGE_EVENTS) {
        for (size_t i = 0; i < message->as.events.count && weight <= LIGHT; i++)
            weight +=
                weight_of_event(message->as.events.items[i].kind, message->as.events.items[i].size);
    } else if (message->kind == SD3_MESSAGE_STRIDED_LOOP) {
        const sd3_strided_loop *loop = &message->as.strided_loop;
        times = min_u64(loop->iterations, LIGHT);
        for (size_t i = 0; i < loop->stream_count && weight <= LIGHT; i++)
            weight += weight_of_event(loop->streams[i].kind, loop->streams[i].size);
    } else if (message->kind == SD3_MESSAGE_NEST) {
        for (size_t i = 0; i < message->as.nest.count && weight <= LIGHT; i++) {
            const sd3_nest_event *event = &message->as.nest.events[i];
            weight += weight_of_event(event->kind, event->size);
            if (event->kind == SD3_ITER && event->size)
                times = min_u64(times * event->size, LIGHT);
        }
    }
    return 1 + (1 + min_u64(weight, LIGHT)) * times;
}

/* Returns the first status that is not SD3_OK, or that if it stopped early. */
static sd3_status pass_on(const void *data, size_t size, struct destination *to)
{
    FILE *input = stream_of(data, size);
    sd3_reader *reader;
    REQUIRE(sd3_reader_create(input, "t", &reader) == SD3_OK);
    if (to->session)
        sd3_reader_keep_packed(reader);
    sd3_status status = SD3_OK;
    sd3_message message;
    size_t count = 0;
    for (; count < MOST_MESSAGES && !status; count++) {
        status = sd3_reader_next(reader, &message);
        REQUIRE((status < SD3_OK) == (*sd3_reader_error(reader) != '\0'));
        if (status)
            break;
        if (to->writer)
            REQUIRE(sd3_writer_put(to->writer, &message) == SD3_OK);
        else if (to->session)
            status = sd3_apply(to->session, &message);
        else
            to->weight += weight_of(&message);
    }
    to->weight += count == MOST_MESSAGES ? LIGHT : 0;
    sd3_reader_destroy(reader);
    fclose(input);
    return status;
}

static void convert(const uint8_t *data, size_t size, sd3_trace_format format)
{
    char *written;
    size_t written_size;
    FILE *output = open_memstream(&written, &written_size);
    sd3_writer *writer;
    REQUIRE(sd3_writer_create(output, format, &writer) == SD3_OK);
    bool is_whole = pass_on(data, size, &(struct destination){.writer = writer}) == SD3_END;
    REQUIRE(sd3_writer_finish(writer) == SD3_OK);
    sd3_writer_destroy(writer);
    fclose(output);
    /* Text has no end marker, so loops that stay open make it truncated. */
    sd3_status again = is_whole ? pass_on(written, written_size, &(struct destination){0}) : SD3_OK;
    REQUIRE(again >= SD3_OK || (again == SD3_E_TRUNCATED && format == SD3_TRACE_TEXT));
    free(written);
}

static sd3_session *_Atomic running;

static void cancel_running(int number)
{
    (void)number;
    sd3_cancel(running); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is made for this. */
}

static void cancel_after(sd3_session *session, long microseconds)
{
    running = session;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = cancel_running, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/* `*profile` may be NULL after an error. */
static sd3_status analyze(const uint8_t *data, size_t size, sd3_options options, bool is_light,
                          sd3_profile **profile)
{
    sd3_session *session;
    options.memory_limit = MOST_MEMORY;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    cancel_after(session, is_light ? 0 : MOST_MICROSECONDS);
    if (pass_on(data, size, &(struct destination){session}) != SD3_END)
        sd3_cut_short(session);
    sd3_status status = sd3_take_profile(session, profile);
    cancel_after(NULL, 0);
    sd3_session_destroy(session);
    REQUIRE(status ? !*profile || !(*profile)->complete : *profile != NULL);
    return status;
}

void exercise_trace(const uint8_t *data, size_t size)
{
    uint64_t choice = choice_of(data, size), way = choice % 16;
    if (way < 2) {
        convert(data, size, way ? SD3_TRACE_TEXT : SD3_TRACE_BINARY);
        return;
    }
    struct destination scales = {0};
    pass_on(data, size, &scales);
    bool is_light = scales.weight < LIGHT;
    if (!is_light && must_be_repeatable())
        return;

    sd3_profile *profile, *expected = NULL;
    sd3_options options = {.states = way > 10, .nests = way > 10};
    sd3_status status = analyze(data, size, options, is_light, &profile);
    options.engine = SD3_ENGINE_PAIRWISE;
    if (way < 5 && is_light && !status && analyze(data, size, options, true, &expected) == SD3_OK)
        require_same_profile(expected, profile);
    else if (profile)
        exercise_profile(profile, choice / 16);
    sd3_profile_destroy(expected);
    sd3_profile_destroy(profile);
}
