#include "scratch.h"

#include <sd3/trace.h>

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

const char sd3_run[] = TOOLS_DIRECTORY "/sd3-run";
const char sd3_replay[] = TOOLS_DIRECTORY "/sd3-replay";
const char sd3_report[] = TOOLS_DIRECTORY "/sd3-report";

static char *scratch;

/* It is still the current directory. */
static void leave_scratch(void)
{
    DIR *directory = opendir(".");
    if (directory) {
        for (const struct dirent *entry; (entry = readdir(directory));)
            unlink(entry->d_name);
        closedir(directory);
    }
    rmdir(scratch);
    free(scratch);
}

void enter_scratch(void)
{
    const char *temporary = getenv("TMPDIR");
    char *pattern;
    REQUIRE(asprintf(&pattern, "%s/sd3-bench-XXXXXX", temporary ? temporary : "/tmp") > 0);
    REQUIRE(mkdtemp(pattern) && (scratch = realpath(pattern, NULL)));
    free(pattern);
    REQUIRE(chdir(scratch) == 0 && atexit(leave_scratch) == 0);
}

bool same_contents(const char *path, const char *other_path)
{
    FILE *file = fopen(path, "rb"), *other = fopen(other_path, "rb");
    REQUIRE(file && other);
    int byte, other_byte;
    do {
        byte = getc(file);
        other_byte = getc(other);
    } while (byte == other_byte && byte != EOF);
    fclose(file);
    fclose(other);
    return byte == other_byte;
}

double file_bytes(const char *path)
{
    struct stat file;
    REQUIRE(stat(path, &file) == 0);
    return (double)file.st_size;
}

void write_trace(const event_list *events)
{
    FILE *file = fopen(TRACE, "wb");
    sd3_writer *writer = NULL;
    REQUIRE(file && sd3_writer_create(file, SD3_TRACE_BINARY, &writer) == SD3_OK);
    sd3_writer_put(writer, &(sd3_message){.as.events = {events->items, events->count}});
    REQUIRE(sd3_writer_finish(writer) == SD3_OK);
    sd3_writer_destroy(writer);
    REQUIRE(fclose(file) == 0);
}
