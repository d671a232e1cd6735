/*
 * A custom tracer: an interpreter for a tiny array language, which reports what its programs do.
 * Every message goes both to a session and to a trace file that sd3-replay can read.
 *
 *     tracer FILE.zst
 */
#include <sd3/sd3.h>
#include <sd3/trace.h>

#include <stdio.h>

enum {
    CELLS = 16,
    TRIPS = 6
};

/* for i in 0..TRIPS: cell[to + i] += cell[from + i] */
struct statement {
    const char *text;
    unsigned to, from;
};

static const struct statement program[] = {{"for i: x[i + 8] += x[i]", 8, 0},
                                           {"for i: x[i + 1] += x[i]", 1, 0},
                                           {"for i: x[i] += x[i + 2]", 0, 2}};

struct tracer {
    sd3_session *session;
    sd3_writer *writer;
};

/* Errors stick to both, and are checked at the end. */
static void send(const struct tracer *tracer, sd3_message message)
{
    sd3_apply(tracer->session, &message);
    sd3_writer_put(tracer->writer, &message);
}

static void send_event(const struct tracer *tracer, sd3_event event)
{
    send(tracer, (sd3_message){SD3_MESSAGE_EVENTS, .as.events = {&event, 1}});
}

/* Addresses need not be the host's: here a cell's number is its address. */
static void execute(const struct tracer *tracer, uint32_t line, unsigned *cells)
{
    const struct statement *statement = &program[line];
    uint32_t source = 2 * line, target = 2 * line + 1;
    send(tracer, (sd3_message){SD3_MESSAGE_LOOP, line,
                               .as.loop = {statement->text, "demo", .line = line + 1}});
    for (uint32_t site = source; site <= target; site++)
        send(tracer, (sd3_message){SD3_MESSAGE_SITE, site,
                                   .as.site = {.file = "demo", .variable = "x", .line = line + 1}});

    send_event(tracer, (sd3_event){SD3_BEGIN, .id = line});
    for (unsigned i = 0; i < TRIPS; i++) {
        send_event(tracer, (sd3_event){.kind = SD3_ITER});
        send_event(tracer, (sd3_event){SD3_READ, source, statement->from + i, 1});
        send_event(tracer, (sd3_event){SD3_READ, target, statement->to + i, 1});
        send_event(tracer, (sd3_event){SD3_WRITE, target, statement->to + i, 1});
        cells[statement->to + i] += cells[statement->from + i];
    }
    send_event(tracer, (sd3_event){.kind = SD3_END_LOOP});
}

static sd3_status trace_program(const struct tracer *tracer)
{
    unsigned cells[CELLS] = {1, 2, 3};
    for (uint32_t line = 0; line < sizeof program / sizeof *program; line++)
        execute(tracer, line, cells);

    sd3_profile *profile;
    sd3_status status = sd3_take_profile(tracer->session, &profile);
    for (size_t i = 0; status == SD3_OK && i < profile->loop_count; i++)
        printf("%-9s  %s\n", sd3_verdict_name(profile->loops[i].verdict),
               profile->loops[i].info.name);
    sd3_profile_destroy(profile);
    return status == SD3_OK ? sd3_writer_finish(tracer->writer) : status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: tracer FILE.zst\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "wb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }

    struct tracer tracer = {0};
    sd3_status status = sd3_session_create(NULL, &tracer.session);
    if (status == SD3_OK)
        status = sd3_writer_create(file, SD3_TRACE_BINARY, &tracer.writer);
    if (status == SD3_OK)
        status = trace_program(&tracer);
    sd3_writer_destroy(tracer.writer);
    sd3_session_destroy(tracer.session);
    if (fclose(file) != 0 && status == SD3_OK)
        status = SD3_E_IO;
    if (status != SD3_OK)
        fprintf(stderr, "tracer: %s\n", sd3_status_text(status));
    return status != SD3_OK;
}
