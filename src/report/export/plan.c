#include "report/export/plan.h"

#include "base/compiler.h"
#include "report/export/nesting.h"

#include <string.h>

/* One loop of the source. The profile may have several for it: a template's, or a header's. */
struct candidate {
    struct planned_loop **copies;
    size_t copy_count;
    struct planned_loop *first; /* The parallel copy with the most work that passes the filters. */
    uint32_t depth;
};

/* A file's heads, found when the first of its loops asks. */
struct scanned_file {
    const char *path;
    sd3_loop_form form;
    struct loop_heads heads;
    const char *refusal;
};

struct planner {
    const struct report *report;
    struct plan *plan;
    struct nesting nesting;
    bool *is_chosen;
    ARRAY_OF(struct candidate) candidates;
    struct scanned_file scanned;
};

static int by_source(const void *first, const void *second)
{
    const struct planned_loop *a = *(struct planned_loop *const *)first;
    const struct planned_loop *b = *(struct planned_loop *const *)second;
    return strcmp(a->source->name, b->source->name);
}

static int compare_places(const struct planned_loop *a, const struct planned_loop *b)
{
    if (!a->path || !b->path)
        return a->path || b->path ? compare_u64(!a->path, !b->path)
                                  : compare_u64(a->loop->id, b->loop->id);
    int order = a->path == b->path ? 0 : strcmp(a->path, b->path);
    order = order ? order : compare_u64(a->loop->info.line, b->loop->info.line);
    return order ? order : compare_u64(a->loop->info.column, b->loop->info.column);
}

static int by_place(const void *first, const void *second)
{
    const struct planned_loop *a = *(struct planned_loop *const *)first;
    const struct planned_loop *b = *(struct planned_loop *const *)second;
    int order = compare_places(a, b);
    return order ? order : compare_u64(a->loop->id, b->loop->id);
}

static int by_turn(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->first->share != b->first->share)
        return a->first->share > b->first->share ? -1 : 1;
    int order = compare_u64(a->depth, b->depth);
    return order ? order : compare_u64(a->first->loop->id, b->first->loop->id);
}

static bool name_files(struct planner *planner)
{
    struct sources *sources = planner->report->sources;
    struct plan *plan = planner->plan;
    for (size_t i = 0; i < plan->loop_count; i++) {
        const sd3_loop *loop = &planner->report->profile->loops[i];
        plan->loops[i] = (struct planned_loop){loop, sd3i_find_source(sources, loop->info.file)};
        plan->by_place[i] = &plan->loops[i];
    }
    qsort((void *)plan->by_place, plan->loop_count, sizeof *plan->by_place, by_source);
    const struct planned_loop *named = NULL;
    for (size_t i = 0; i < plan->loop_count && !sources->out_of_memory; i++) {
        struct planned_loop *planned = plan->by_place[i];
        if (!is_known(planned->loop->info.file))
            continue;
        if (!named || named->source != planned->source) {
            char *path = sd3i_path_from_root(&plan->root, planned->source);
            if (!path || !ARRAY_PUSH(plan->files, (struct planned_file){planned->source, path})) {
                free(path);
                return false;
            }
            named = planned;
        }
        planned->path = plan->files.items[plan->files.count - 1].path;
    }
    qsort((void *)plan->by_place, plan->loop_count, sizeof *plan->by_place, by_place);
    return !sources->out_of_memory;
}

static bool is_in_system(const struct root *root, const char *path)
{
    static const char *const places[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/"};
    size_t length = strlen(root->path);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (strncmp(places[i], root->path, length) == 0 &&
            strncmp(path, places[i] + length, strlen(places[i]) - length) == 0)
            return true;
    return false;
}

/* Compilers end a line there, and patches do not. */
static bool has_lone_return(const struct source_file *file)
{
    for (uint32_t number = 1; number <= file->line_count; number++)
        if (file->bytes[file->starts[number] - 1] == '\r')
            return true;
    return false;
}

/* The loop's file has text. */
static bool scan_file(struct planner *planner, const struct planned_loop *planned)
{
    struct scanned_file *scanned = &planner->scanned;
    sd3_loop_form form = planned->loop->info.form;
    if (scanned->path && scanned->form == form && strcmp(scanned->path, planned->path) == 0)
        return true;
    free(scanned->heads.list.items);
    *scanned = (struct scanned_file){planned->path, form};
    if (!(form == SD3_FORM_C_FOR ? sd3i_find_c_loops : sd3i_find_fortran_loops)(planned->source,
                                                                                &scanned->heads))
        return false;
    if (is_in_system(&planner->plan->root, planned->path))
        scanned->refusal = "its file is the system's";
    else if (*planned->path == '/')
        scanned->refusal = "its file is outside the directory that is patched: see --source-dir";
    else if (scanned->heads.is_renumbered)
        scanned->refusal = "its file has a #line directive";
    else if (has_lone_return(planned->source))
        scanned->refusal = "its file ends a line with a lone carriage return";
    return true;
}

static const char *refusal_of_copy(const struct planned_loop *copy, const sd3_loop *first)
{
    static const char *const troubles[] = {[SOURCE_MISSING] = "its file is missing",
                                           [SOURCE_UNREADABLE] = "its file cannot be read",
                                           [SOURCE_CHANGED] = "its file has changed"};
    const sd3_loop *loop = copy->loop;
    if (!copy->path)
        return "the profile does not say where it is";
    if (!first->pragma)
        return first->no_pragma ? sd3_no_pragma_reason(first->no_pragma) : "it has no pragma";
    if (loop->verdict != SD3_PARALLEL)
        return "another compiled copy of it is not parallel";
    if (!loop->pragma || strcmp(loop->pragma, first->pragma) != 0)
        return sd3_no_pragma_reason(SD3_NO_PRAGMA_COPIES_DIFFER);
    if (loop->conditional)
        return "its verdict rests on an assumption";
    if (loop->threads > 1)
        return "several threads already run it";
    if (!sd3i_is_directive(loop))
        return "its pragma is malformed";
    return troubles[copy->source->state];
}

static void pass_over(struct planned_loop *planned, enum decision decision, const char *reason,
                      const sd3_loop *rival)
{
    free(planned->lines);
    planned->lines = NULL;
    planned->decision = decision;
    planned->reason = reason;
    planned->rival = rival;
}

/* A directive acts on every invocation, so these are of all, not just the outer ones. */
static void weigh(const struct planner *planner, const struct candidate *candidate)
{
    const sd3_ranking *ranking = planner->report->ranking;
    struct planned_loop *first = candidate->first;
    double weight = 0, invocations = 0;
    for (size_t i = 0; i < candidate->copy_count; i++) {
        const sd3_prospect *prospect = &ranking->loops[candidate->copies[i] - planner->plan->loops];
        first->share += prospect->share;
        first->gain += 1 - 1 / prospect->speedup;
        weight += (double)(ranking->by_work ? prospect->loop->work : prospect->loop->accesses);
        invocations += (double)prospect->loop->invocations;
    }
    if (weight < invocations * (ranking->by_work ? SD3_SHORT_WORK : SD3_SHORT_ACCESSES))
        pass_over(first, TOO_SMALL, "its invocations are too short for threads to pay", NULL);
    else if (first->gain < LEAST_GAIN)
        pass_over(first, TOO_SMALL, "it would save less than 0.1% of the time", NULL);
}

/* Settles all that does not depend on the other loops. */
static bool examine(struct planner *planner, struct candidate candidate)
{
    const sd3_prospect *prospects = planner->report->ranking->loops;
    const struct planned_loop *loops = planner->plan->loops;
    const struct loop_head *head = NULL;
    candidate.depth = UINT32_MAX;
    for (size_t i = 0; i < candidate.copy_count; i++) {
        struct planned_loop *copy = candidate.copies[i];
        if (copy->path && copy->source->bytes && copy->loop->info.form != SD3_FORM_OTHER) {
            if (!scan_file(planner, copy))
                return false;
            head = sd3i_find_head(copy->source, &planner->scanned.heads, &copy->loop->info);
            if (head && head->is_threaded)
                sd3i_claim_loop(&planner->nesting, copy->loop);
        }
        uint32_t depth = sd3i_find_neighbours(&planner->nesting, copy->loop).depth;
        candidate.depth = (uint32_t)min_u64(candidate.depth, depth);
        if (copy->loop->verdict == SD3_PARALLEL && planner->is_chosen[copy - loops] &&
            (!candidate.first ||
             prospects[copy - loops].share > prospects[candidate.first - loops].share))
            candidate.first = copy;
    }
    struct planned_loop *first = candidate.first;
    if (!first)
        return true;

    const char *refusal = NULL;
    for (size_t i = 0; i < candidate.copy_count && !refusal; i++)
        refusal = refusal_of_copy(candidate.copies[i], first->loop);
    refusal = refusal ? refusal : planner->scanned.refusal;
    if (!refusal)
        refusal = head ? head->refusal : "no single loop starts at its place: it may be a macro's";
    pass_over(first, refusal ? REFUSED : INSERTED, refusal, NULL);
    weigh(planner, &candidate);
    if (first->decision == INSERTED)
        first->lines = sd3i_lay_out_pragma(first->source, &planner->scanned.heads, first->loop);
    return (first->decision != INSERTED || first->lines) &&
           ARRAY_PUSH(planner->candidates, candidate);
}

/* Where a column is unknown or means little, all loops of the line count as copies of one. */
static bool examine_line(struct planner *planner, struct planned_loop **loops, size_t count)
{
    bool has_columns = true;
    for (size_t i = 0; i < count; i++)
        has_columns &=
            loops[i]->loop->info.column && loops[i]->loop->info.form != SD3_FORM_FORTRAN_DO;
    for (size_t i = 0, end = 1; i < count; i = end++) {
        while (end < count && (!has_columns || compare_places(loops[i], loops[end]) == 0))
            end++;
        if (!examine(planner, (struct candidate){loops + i, end - i}))
            return false;
    }
    return true;
}

static bool share_line(const struct planned_loop *a, const struct planned_loop *b)
{
    return a->path && b->path && a->loop->info.line == b->loop->info.line &&
           strcmp(a->path, b->path) == 0;
}

static void take_turn(struct planner *planner, const struct candidate *candidate)
{
    struct neighbours all = {.is_whole = true};
    for (size_t i = 0; i < candidate->copy_count; i++) {
        struct neighbours some =
            sd3i_find_neighbours(&planner->nesting, candidate->copies[i]->loop);
        all.around = all.around ? all.around : some.around;
        all.within = all.within ? all.within : some.within;
        all.is_ever_free |= some.is_ever_free;
        all.is_whole &= some.is_whole;
    }
    struct planned_loop *first = candidate->first;
    if (all.around && !all.is_ever_free)
        pass_over(first, ENCLOSED, "it runs inside the threaded loop at", all.around);
    else if (first->decision != INSERTED)
        return;
    else if (all.around)
        pass_over(first, REFUSED, "it also runs inside the threaded loop at", all.around);
    else if (all.within)
        pass_over(first, REFUSED, "it runs the threaded loop at", all.within);
    else if (!all.is_whole)
        pass_over(first, REFUSED, "the profile does not hold all the loops that it ran in", NULL);
    else
        for (size_t i = 0; i < candidate->copy_count; i++)
            sd3i_claim_loop(&planner->nesting, candidate->copies[i]->loop);
}

/* The source shows most of these too, but not those from macros. */
static void claim_checked_pragmas(struct planner *planner)
{
    const sd3_profile *profile = planner->report->profile;
    for (size_t i = 0; i < profile->pragma_count; i++) {
        const sd3_pragma *pragma = &profile->pragmas[i];
        const sd3_loop *loop =
            pragma->loop ? sd3_find_loop(profile, SD3_REF_ID(pragma->loop)) : NULL;
        if (loop && !(pragma->text && strstr(pragma->text, "omp simd")))
            sd3i_claim_loop(&planner->nesting, loop);
    }
}

static bool decide(struct planner *planner)
{
    const struct report *report = planner->report;
    for (size_t i = 0; i < report->chosen_count; i++)
        planner->is_chosen[report->chosen[i] - report->ranking->loops] = true;
    claim_checked_pragmas(planner);
    size_t count = planner->plan->loop_count;
    struct planned_loop **sorted = planner->plan->by_place;
    for (size_t i = 0, end = 1; i < count; i = end++) {
        while (end < count && share_line(sorted[i], sorted[end]))
            end++;
        if (!examine_line(planner, sorted + i, end - i))
            return false;
    }
    if (planner->candidates.count)
        qsort(planner->candidates.items, planner->candidates.count, sizeof(struct candidate),
              by_turn);
    for (size_t i = 0; i < planner->candidates.count; i++)
        take_turn(planner, &planner->candidates.items[i]);
    return true;
}

bool sd3i_make_plan(const struct report *report, struct plan *plan)
{
    size_t count = report->profile->loop_count;
    *plan = (struct plan){.loops = calloc(count + 1, sizeof *plan->loops)};
    plan->loop_count = plan->loops ? count : 0;
    struct planner planner = {report, plan};
    plan->by_place = (struct planned_loop **)calloc(count + 1, sizeof *plan->by_place);
    planner.is_chosen = calloc(count + 1, sizeof *planner.is_chosen);
    bool made = plan->loops && plan->by_place && planner.is_chosen &&
                sd3i_find_root(report->options->source_directory, &plan->root) &&
                sd3i_start_nesting(report->profile, &planner.nesting) && name_files(&planner) &&
                decide(&planner);
    sd3i_destroy_nesting(&planner.nesting);
    free(planner.is_chosen);
    free(planner.candidates.items);
    free(planner.scanned.heads.list.items);
    return made;
}

void sd3i_destroy_plan(struct plan *plan)
{
    for (size_t i = 0; i < plan->loop_count; i++)
        free(plan->loops[i].lines);
    for (size_t i = 0; i < plan->files.count; i++)
        free(plan->files.items[i].path);
    free(plan->files.items);
    free((void *)plan->by_place);
    free(plan->loops);
    free(plan->root.path);
}
