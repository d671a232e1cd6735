/* page_time.c - how long an HTML report takes to become usable, and then to answer. */
#include "browser.h"

#include "support/harness.h"

#include <ftw.h>
#include <limits.h>

/* Since the page was asked for, once what has been done so far is painted. */
static double milliseconds(void)
{
    return strtod(evaluate("new Promise(done => requestAnimationFrame("
                           "    () => setTimeout(() => done(performance.now()))))"),
                  NULL);
}

static void time_action(const char *name, void (*action)(const char *), const char *argument)
{
    double start = milliseconds();
    action(argument);
    printf("%-16s %5.0f ms\n", name, milliseconds() - start);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    char path[PATH_MAX], directory[] = "/tmp/sd3-browser-XXXXXX";
    if (argc != 2 || !realpath(argv[1], path)) {
        fprintf(stderr, "usage: page_time REPORT.html\n");
        return 2;
    }
    REQUIRE(mkdtemp(directory) != NULL);
    start_browser(directory);
    open_page(path);
    printf("%-16s %5.0f ms\n", "usable", milliseconds());
    time_action("select a loop", click, "#loop-table tbody tr:last-child button");
    time_action("sort by place", click, "#loop-table th button");
    press("/");
    time_action("search", press, "1");
    bool is_clean = !*complaints();
    fputs(complaints(), stderr);
    stop_browser();
    nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return !is_clean;
}
