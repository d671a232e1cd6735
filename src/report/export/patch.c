/*
 * patch.c - the plan as a unified diff, after notes that `git apply` and `patch` pass over.
 *
 * Each note starts with '#' and has its control characters escaped, so none can pass for a hunk.
 * There are no `diff --git` lines: with them, git would take paths from the top of the repository,
 * and silently skip every file of a patch that was made in a subdirectory.
 */
#include "base/compiler.h"
#include "report/diagnosis.h"
#include "report/export/plan.h"
#include "report/warnings.h"
#include "writing/page.h"

#include <inttypes.h>
#include <string.h>

enum {
    CONTEXT_LINES = 3,
    MOST_REMARKS = 4
};

/* Some of a plan's loops, by file and line. */
struct selection {
    const struct planned_loop **loops;
    size_t count;
};

static void start_note(struct page *page, int indent)
{
    (void)fprintf(page->output, "\n#%*s", indent, "");
}

static void say_loop(struct page *page, const struct planned_loop *planned)
{
    struct place place = sd3i_place_of_loop(planned->loop);
    start_note(page, 1);
    sd3i_say(page, "%5.1f%%  ", 100 * planned->share);
    sd3i_say_place(page, &place);
    if (is_known(place.function))
        sd3i_say(page, " in %s", place.function);
}

static void say_inserted(struct page *page, const struct planned_loop *planned)
{
    say_loop(page, planned);
    struct diagnosis diagnosis;
    page->out_of_memory |= !sd3i_diagnose(page->profile, planned->loop, MOST_REMARKS, &diagnosis);
    for (size_t i = 0; i < diagnosis.remarks.count; i++) {
        const struct reason *remark = &diagnosis.remarks.items[i];
        start_note(page, 1 + LOOP_INDENT);
        if (remark->mark_count) {
            sd3i_say_place(page, &remark->marks[remark->main_mark].place);
            sd3i_say(page, ": ");
        }
        sd3i_say(page, "%s", remark->message);
    }
    for (size_t i = 0; i < diagnosis.omissions.count; i++) {
        start_note(page, 1 + LOOP_INDENT);
        sd3i_say(page, "... and %s", diagnosis.omissions.items[i].message);
    }
    sd3i_forget_diagnosis(&diagnosis);
}

static void say_passed_over(struct page *page, const struct planned_loop *planned)
{
    say_loop(page, planned);
    start_note(page, 1 + LOOP_INDENT);
    sd3i_say(page, "%s", planned->reason);
    if (planned->rival) {
        struct place place = sd3i_place_of_loop(planned->rival);
        sd3i_say(page, " ");
        sd3i_say_place(page, &place);
    }
}

static void say_passed_over_loops(struct page *page, const struct report *report,
                                  const struct plan *plan)
{
    size_t listed = 0, small = 0;
    for (size_t i = 0; i < report->chosen_count; i++) {
        const struct planned_loop *planned =
            &plan->loops[report->chosen[i] - report->ranking->loops];
        if (planned->decision == NOT_CONSIDERED || planned->decision == INSERTED ||
            (planned->decision == ENCLOSED && !report->is_filtered))
            continue;
        if (planned->gain < LEAST_GAIN && !report->is_filtered) {
            small++;
            continue;
        }
        if (!listed++) {
            start_note(page, 0);
            start_note(page, 1);
            sd3i_say(page, "Parallel, but left as they are:");
        }
        say_passed_over(page, planned);
    }
    if (small) {
        start_note(page, 0);
        start_note(page, 1);
        sd3i_say_count(page, small, "parallel loop", "parallel loops");
        sd3i_say(page, " with too little to gain %s left out.", small == 1 ? "is" : "are");
    }
}

static void say_troubled_files(struct page *page, const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->loop_count && !count; i++)
        count += plan->loops[i].lines && plan->loops[i].source->state == SOURCE_UNCHECKED;
    if (count) {
        start_note(page, 0);
        start_note(page, 1);
        sd3i_say(page, "The profile lacks digests, so it cannot show whether files have changed.");
    }
    for (size_t i = 0; i < plan->files.count; i++) {
        const struct source_file *file = plan->files.items[i].source;
        if (!sd3i_source_trouble(file))
            continue;
        if (!count++)
            start_note(page, 0);
        start_note(page, 1);
        sd3i_say(page, "Not patched: %s %s.", file->name, sd3i_source_trouble(file));
    }
}

static void say_warnings(struct page *page)
{
    struct phrases phrases = {0};
    struct warnings warnings = sd3i_find_warnings(page->profile, &phrases);
    for (size_t i = 0; i < warnings.count; i++) {
        start_note(page, 1);
        sd3i_say(page, "%s %s", warnings.items[i].word, warnings.items[i].text);
    }
    page->out_of_memory |= phrases.out_of_memory;
    sd3i_forget_phrases(&phrases);
}

static bool write_notes(const struct report *report, const struct plan *plan, size_t inserted)
{
    struct page page = {report->profile, report->output};
    if (inserted) {
        sd3i_say(&page, "# OpenMP pragmas for ");
        sd3i_say_count(&page, inserted, "loop", "loops");
        sd3i_say(&page, ". Apply with `git apply` or `patch -p1`%s%s, and build with -fopenmp.",
                 plan->root.is_current ? "" : " in ", plan->root.is_current ? "" : plan->root.path);
        start_note(&page, 1);
        sd3i_say(&page, "They are safe for the inputs that were run; others may show dependences.");
        start_note(&page, 0);
        start_note(&page, 1);
        sd3i_say(&page,
                 "Patched, by share of the %s:", report->ranking->by_work ? "work" : "accesses");
    } else {
        sd3i_say(&page, "# No loop gets a pragma, so there is nothing to apply.");
    }
    say_warnings(&page);
    for (size_t i = 0; i < report->chosen_count; i++) {
        const struct planned_loop *planned =
            &plan->loops[report->chosen[i] - report->ranking->loops];
        if (planned->decision == INSERTED)
            say_inserted(&page, planned);
    }
    say_passed_over_loops(&page, report, plan);
    say_troubled_files(&page, plan);
    (void)fputs(inserted ? "\n\n" : "\n", report->output);
    return !page.out_of_memory;
}

/* Quoted as in C, which both git and GNU patch read, unless it is plain. */
static void write_name(FILE *output, const char *start, char side, const char *path)
{
    bool is_plain = true;
    for (const char *at = path; *at; at++)
        is_plain &= *at > ' ' && *at < 0x7F && *at != '"' && *at != '\\';
    (void)fprintf(output, "%s %s%c/", start, is_plain ? "" : "\"", side);
    for (const char *at = path; *at; at++) {
        if (*at < ' ' || *at >= 0x7F)
            (void)fprintf(output, "\\%03o", (unsigned char)*at);
        else
            (void)fprintf(output, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    }
    (void)fputs(is_plain ? "\n" : "\"\n", output);
}

static void write_signed(FILE *output, char sign, const char *from, const char *to)
{
    while (from < to) {
        const char *line_end = memchr(from, '\n', (size_t)(to - from));
        const char *next = line_end ? line_end + 1 : to;
        (void)fputc(sign, output);
        (void)fwrite(from, 1, (size_t)(next - from), output);
        if (!line_end)
            (void)fputs("\n\\ No newline at end of file\n", output);
        from = next;
    }
}

/* For a patch, the byte order mark is part of the first line. `number` may be one past the last. */
static const char *line_start(const struct source_file *file, uint32_t number)
{
    return file->bytes + (number > 1 ? file->starts[number - 1] : 0);
}

static uint32_t line_of(const struct planned_loop *planned)
{
    return planned->loop->info.line;
}

/* `shift` is how many lines the file's earlier hunks have added. */
static void write_hunk(FILE *output, const struct source_file *file, struct selection edits,
                       size_t *shift)
{
    uint32_t first = line_of(edits.loops[0]), last = line_of(edits.loops[edits.count - 1]);
    first = first > CONTEXT_LINES ? first - CONTEXT_LINES : 1;
    uint32_t end = (uint32_t)min_u64(last + CONTEXT_LINES, file->line_count) + 1;
    size_t added = 0;
    for (size_t i = 0; i < edits.count; i++)
        for (const char *at = edits.loops[i]->lines; *at; at++)
            added += *at == '\n';
    (void)fprintf(output, "@@ -%" PRIu32 ",%" PRIu32 " +%zu,%zu @@\n", first, end - first,
                  first + *shift, end - first + added);
    *shift += added;
    for (size_t i = 0; i < edits.count; i++) {
        const struct planned_loop *planned = edits.loops[i];
        write_signed(output, ' ', line_start(file, first), line_start(file, line_of(planned)));
        write_signed(output, '+', planned->lines, strchr(planned->lines, '\0'));
        first = line_of(planned);
    }
    write_signed(output, ' ', line_start(file, first), line_start(file, end));
}

static void write_file(FILE *output, struct selection edits)
{
    const struct planned_loop **loops = edits.loops;
    write_name(output, "---", 'a', loops[0]->path);
    write_name(output, "+++", 'b', loops[0]->path);
    size_t shift = 0;
    for (size_t i = 0, end = 1; i < edits.count; i = end++) {
        while (end < edits.count &&
               line_of(loops[end]) - line_of(loops[end - 1]) <= 2 * CONTEXT_LINES + 1)
            end++;
        write_hunk(output, loops[0]->source, (struct selection){loops + i, end - i}, &shift);
    }
}

bool sd3i_write_patch(const struct report *report)
{
    struct plan plan;
    bool written = sd3i_make_plan(report, &plan);
    const struct planned_loop **loops =
        (const struct planned_loop **)calloc(plan.loop_count + 1, sizeof *loops);
    size_t count = 0;
    for (size_t i = 0; written && loops && i < plan.loop_count; i++)
        if (plan.by_place[i]->decision == INSERTED)
            loops[count++] = plan.by_place[i];
    written = written && loops && write_notes(report, &plan, count);
    for (size_t i = 0, end = 1; written && i < count; i = end++) {
        while (end < count && strcmp(loops[i]->path, loops[end]->path) == 0)
            end++;
        write_file(report->output, (struct selection){loops + i, end - i});
    }
    free((void *)loops);
    sd3i_destroy_plan(&plan);
    return written;
}
