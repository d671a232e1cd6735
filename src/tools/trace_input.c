#include "tools/trace_input.h"

#include "tools/complain.h"
#include "tools/interruption.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The copy may never be needed, so losing it is no error yet. */
static void lose_spool(struct trace_input *input)
{
    input->spool_error = errno;
    if (input->spool >= 0)
        close(input->spool);
    input->spool = -1;
}

static void add_to_spool(struct trace_input *input, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && input->spool >= 0;) {
        ssize_t written = write(input->spool, bytes + done, size - done);
        if (written < 0)
            lose_spool(input);
        done += (size_t)written;
    }
    input->position = input->spooled += (off_t)size;
}

/* After a rewind, the copy comes first and then the rest of the pipe. */
static ssize_t read_spooling(void *cookie, char *bytes, size_t size)
{
    struct trace_input *input = cookie;
    bool is_again = input->position < input->spooled;
    ssize_t count = is_again ? pread(input->spool, bytes, size, input->position)
                             : read(fileno(input->source), bytes, size);
    if (count > 0 && is_again)
        input->position += count;
    else if (count > 0)
        add_to_spool(input, bytes, (size_t)count);
    return count;
}

static FILE *spooling_stream(struct trace_input *input)
{
    FILE *stream = fopencookie(input, "r", (cookie_io_functions_t){.read = read_spooling});
    static char buffer[1 << 16];
    if (stream)
        (void)setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    return stream;
}

/* /tmp is often in memory, which is what the passes are short of. */
static void open_spool(struct trace_input *input)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/sd3-XXXXXX", folder);
    input->spool = mkostemp(path, O_CLOEXEC);
    if (input->spool < 0 || unlink(path) != 0)
        lose_spool(input);
}

bool trace_input_open(struct trace_input *input, const char *path, bool spools)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *source = is_stdin ? stdin : fopen(path, "re");
    *input = (struct trace_input){source, is_stdin ? "<stdin>" : path, source, .spool = -1,
                                  .spool_error = ESPIPE};
    input->start = source ? ftello(source) : 0;
    if (input->start < 0)
        interruption_ends_input(fileno(source));
    if (input->start < 0 && spools) {
        open_spool(input);
        input->stream = spooling_stream(input);
    }
    if (input->stream)
        return true;
    complain("cannot read %s: %s", path, strerror(errno));
    trace_input_close(input);
    return false;
}

void trace_input_close(struct trace_input *input)
{
    interruption_ends_input(-1);
    if (input->stream && input->stream != input->source)
        (void)fclose(input->stream);
    if (input->source && input->source != stdin)
        (void)fclose(input->source);
    if (input->spool >= 0)
        close(input->spool);
}

bool trace_input_rewind(struct trace_input *input)
{
    if (input->start >= 0) {
        clearerr(input->stream);
        return fseeko(input->stream, input->start, SEEK_SET) == 0;
    }
    errno = input->spool_error;
    if (input->spool < 0)
        return false;
    __fpurge(input->stream);
    clearerr(input->stream);
    input->position = 0;
    return true;
}

double trace_input_progress(const struct trace_input *input)
{
    struct stat file;
    if (input->start < 0 || fstat(fileno(input->stream), &file) != 0 ||
        file.st_size <= input->start)
        return 0;
    off_t read = ftello(input->stream) - input->start, size = file.st_size - input->start;
    return read < size ? (double)read / (double)size : 1;
}
