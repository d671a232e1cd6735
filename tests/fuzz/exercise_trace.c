#include "exercise.h"

#include <sd3/sd3.h>
#include <sd3/trace.h>

#include <signal.h>
#include <sys/time.h>

/* A short trace may ask for any amount of work, so all of it is bounded. */
enum {
    MOST_MESSAGES = 500,
    MOST_MEMORY = 64 << 20,
    MOST_MICROSECONDS = 20000
};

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

/* Gives each message to the session or the writer. Returns the first status that is not SD3_OK. */
static sd3_status pass_on(const void *data, size_t size, sd3_session *session, sd3_writer *writer)
{
    FILE *input = stream_of(data, size);
    sd3_reader *reader;
    REQUIRE(sd3_reader_create(input, "t", &reader) == SD3_OK);
    if (!writer)
        sd3_reader_keep_packed(reader);
    sd3_status status = SD3_OK;
    sd3_message message;
    for (size_t count = 0; count < MOST_MESSAGES && !status; count++) {
        status = sd3_reader_next(reader, &message);
        REQUIRE((status < SD3_OK) == (*sd3_reader_error(reader) != '\0'));
        if (!status && writer)
            REQUIRE(sd3_writer_put(writer, &message) == SD3_OK);
        if (!status && session)
            status = sd3_apply(session, &message);
    }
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
    bool is_whole = pass_on(data, size, NULL, writer) == SD3_END;
    REQUIRE(sd3_writer_finish(writer) == SD3_OK);
    sd3_writer_destroy(writer);
    fclose(output);
    /* Text has no end marker, so loops that stay open make it truncated. */
    sd3_status again = is_whole ? pass_on(written, written_size, NULL, NULL) : SD3_OK;
    REQUIRE(again >= SD3_OK || (again == SD3_E_TRUNCATED && format == SD3_TRACE_TEXT));
    free(written);
}

static void analyze(const uint8_t *data, size_t size, uint64_t choice)
{
    bool has_followers = choice % 3 == 0;
    sd3_options options = {
        .states = has_followers, .nests = has_followers, .memory_limit = MOST_MEMORY};
    sd3_session *session;
    sd3_profile *profile;
    REQUIRE(sd3_session_create(&options, &session) == SD3_OK);
    cancel_after(session, MOST_MICROSECONDS);
    if (pass_on(data, size, session, NULL) != SD3_END)
        sd3_cut_short(session);
    sd3_status status = sd3_take_profile(session, &profile);
    cancel_after(NULL, 0);
    sd3_session_destroy(session);
    REQUIRE(status ? !profile || !profile->complete : profile != NULL);
    if (profile)
        exercise_profile(profile, choice / 3);
    sd3_profile_destroy(profile);
}

void exercise_trace(const uint8_t *data, size_t size)
{
    uint64_t choice = choice_of(data, size);
    if (choice % 8 == 0)
        convert(data, size, choice % 16 ? SD3_TRACE_TEXT : SD3_TRACE_BINARY);
    else
        analyze(data, size, choice / 8);
}
