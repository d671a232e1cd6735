#include "tools/progress.h"

#include "tools/complain.h"
#include "tools/output.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define ERASE_ROW "\r\033[K"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

static const double first_delay = 1, interval = 0.25; /* In seconds. */

static struct {
    bool is_on;
    bool is_shared;
    double start; /* Of this pass. */
    double next;
    FILE *input;
    off_t first_offset;
    off_t size;
} progress;

/* A signal handler reads these. */
static volatile sig_atomic_t is_drawn;
static volatile sig_atomic_t reserved_row;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void put(const char *text)
{
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; /* Nothing depends on the line. */
}

void progress_erase(void)
{
    if (is_drawn)
        put(reserved_row ? SAVE_CURSOR "\033[r\033[9999;1H" ERASE_ROW RESTORE_CURSOR : ERASE_ROW);
    is_drawn = reserved_row = 0;
}

/* The terminal must be as it was before the shell has it again. */
static void erase_and_obey(int number)
{
    progress_erase();
    struct sigaction own;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &own);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigaction(number, &own, NULL);
}

/* The signals that end the command are interruption.c's. */
static void catch_suspension(void)
{
    struct sigaction before;
    if (sigaction(SIGTSTP, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        sigaction(SIGTSTP,
                  &(struct sigaction){.sa_handler = erase_and_obey, .sa_flags = SA_RESTART}, NULL);
}

void progress_start(bool is_shared)
{
    progress.is_on = is_smart_terminal(stderr);
    progress.is_shared = is_shared;
    before_complaint = progress_erase;
    progress.start = now();
    progress.next = progress.start + first_delay;
}

void progress_follow(FILE *input)
{
    struct stat file;
    bool has_size = input && fstat(fileno(input), &file) == 0 && S_ISREG(file.st_mode);
    progress.input = has_size ? input : NULL;
    progress.size = has_size ? file.st_size : 0;
    progress.first_offset = has_size ? ftello(input) : 0;
    progress.start = now();
}

void progress_stop(void)
{
    progress_erase();
    progress.is_on = false;
}

/* As in "12.3M". */
static void print_scaled(FILE *line, double number, const char *unit)
{
    const char *prefix = " kMGTPE";
    for (; number >= 1000 && prefix[1]; prefix++)
        number /= 1000;
    if (*prefix == ' ')
        fprintf(line, "%.0f%s", number, unit);
    else
        fprintf(line, "%.1f%c%s", number, *prefix, unit);
}

static void print_time(FILE *line, double seconds)
{
    uint64_t whole = (uint64_t)seconds;
    if (whole >= 3600)
        fprintf(line, "%ju:%02u:%02u", (uintmax_t)(whole / 3600), (unsigned)(whole / 60 % 60),
                (unsigned)(whole % 60));
    else
        fprintf(line, "%u:%02u", (unsigned)(whole / 60), (unsigned)(whole % 60));
}

static void print_memory(FILE *line)
{
    FILE *sizes = fopen("/proc/self/statm", "re");
    char text[128];
    const char *resident = sizes && fgets(text, sizeof text, sizes) ? strchr(text, ' ') : NULL;
    if (resident)
        fprintf(line, ", %.0f MB of memory", strtod(resident, NULL) * getpagesize() / (1 << 20));
    if (sizes)
        fclose(sizes);
}

static void describe(FILE *line, const sd3_session *session, double seconds)
{
    fprintf(line, "sd3: ");
    print_time(line, seconds);
    if (session) {
        double events = (double)sd3_events_so_far(session);
        fprintf(line, ", ");
        print_scaled(line, events, " events, ");
        print_scaled(line, events / seconds, "/s");
    }
    print_memory(line);
    off_t done = progress.input ? ftello(progress.input) - progress.first_offset : 0;
    off_t left = progress.size - progress.first_offset - done;
    /* A small file is read at once, so its offset says nothing of the time left. */
    if (done > 0 && left > 0) {
        fprintf(line, ", %d%%, ", (int)(100.0 * (double)done / (double)(done + left)));
        print_time(line, 1 + seconds * (double)left / (double)done);
        fprintf(line, " left");
    }
}

/* Scrolling is confined to the rows above the last, so the program's output is left alone. */
static void draw(const char *text)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    int width = window.ws_col ? window.ws_col - 1 : INT16_MAX;
    int row = progress.is_shared && window.ws_row > 2 ? window.ws_row : 0;
    char drawing[256];
    if (!is_drawn)
        catch_suspension();
    if (row && row != reserved_row) {
        progress_erase();
        put("\033D\033[A"); /* Moves the cursor's line off the last row. */
    }
    reserved_row = row;
    is_drawn = 1;
    if (row)
        snprintf(drawing, sizeof drawing,
                 SAVE_CURSOR "\033[1;%dr\033[%d;1H\033[m" ERASE_ROW "%.*s" RESTORE_CURSOR, row - 1,
                 row, width, text);
    else
        snprintf(drawing, sizeof drawing, ERASE_ROW "%.*s", width, text);
    put(drawing);
}

static bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

void progress_tick(const sd3_session *session)
{
    if (!progress.is_on)
        return;
    double time = now();
    if (time < progress.next || time <= progress.start)
        return;
    progress.next = time + interval;
    char text[128] = "";
    FILE *line = is_in_background() ? NULL : fmemopen(text, sizeof text - 1, "w");
    if (!line)
        return;
    describe(line, session, time - progress.start);
    fclose(line);
    draw(text);
}
