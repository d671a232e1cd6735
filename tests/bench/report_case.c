/* sd3-report on a large profile, in every format. */
#include "large_profile.h"
#include "library_cases.h"
#include "measure.h"
#include "scratch.h"
#include "settings.h"
#include "support/harness.h"
#include "table.h"

#include <sys/wait.h>
#include <unistd.h>

#define PROFILE "large.json"
#define REPORT "large.report"

/* In a process of its own, so that the commands do not inherit its peak of memory. */
static void make_profile(uint32_t loop_count)
{
    pid_t child = fork();
    if (child == 0) {
        write_large_profile(PROFILE, loop_count, false);
        _exit(EXIT_SUCCESS);
    }
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static struct row format_row(const char *format)
{
    struct measurement measured =
        measure_command(COMMAND(sd3_report, "--format", format, PROFILE), REPORT);
    return (struct row){format,
                        {{"Load and write, s", .value = measured.seconds, .each_target = 3},
                         {"Memory, MB", .value = measured.megabytes},
                         {"Output, MB", .value = file_bytes(REPORT) / 1e6, .no_mean = true}}};
}

void bench_report(void)
{
    static const char *const formats[] = {"text", "html", "dot", "sarif", "patch", "json"};
    enum {
        FORMATS = sizeof formats / sizeof *formats
    };
    uint32_t loop_count = settings.smoke ? LARGE_LOOP_COUNT / 100 : LARGE_LOOP_COUNT;
    make_profile(loop_count);
    struct row rows[FORMATS];
    for (size_t i = 0; i < FORMATS; i++)
        rows[i] = format_row(formats[i]);
    REQUIRE(same_contents(PROFILE, REPORT));

    char title[128];
    snprintf(title, sizeof title, "sd3-report on %u loops and %u dependences", loop_count,
             loop_count * DEPENDENCES_PER_LOOP);
    print_headings(title, rows);
    for (size_t i = 0; i < FORMATS; i++)
        print_row(&rows[i]);
}
