#include "tools/recording.h"

#include "tools/complain.h"

sd3_status recording_start(struct recording *recording, sd3_trace_format format)
{
    return sd3_writer_create(recording->output.stream, format, &recording->writer);
}

void recording_drop(struct recording *recording)
{
    sd3_writer_destroy(recording->writer);
    recording->writer = NULL;
    output_discard(&recording->output);
}

static void check(struct recording *recording, sd3_status status)
{
    if (status == SD3_OK)
        return;
    complain("cannot write %s: %s", recording->output.name, sd3_writer_error(recording->writer));
    recording_drop(recording);
    recording->has_failed = true;
}

void recording_put(struct recording *recording, const sd3_message *message)
{
    if (recording->writer)
        check(recording, sd3_writer_put(recording->writer, message));
}

void recording_finish(struct recording *recording)
{
    if (recording->writer)
        check(recording, sd3_writer_finish(recording->writer));
    if (recording->writer && !output_commit(&recording->output))
        recording->has_failed = true;
}
