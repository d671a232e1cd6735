#include "report/export/figure.h"

#include "base/compiler.h"
#include "report/export/nesting.h"
#include "writing/sources.h"

#include <stdlib.h>
#include <string.h>

/* Graphviz lays out this much in a second or two. */
enum {
    MOST_EDGES = 200,
    MOST_LOOPS = 50,
    ABRIDGED_LOOPS = 20
};

/* The chosen loops and, for a single one, those that ran inside it. */
static bool mark_loops(const struct report *report, struct figure *figure, bool takes_inner)
{
    const sd3_profile *profile = report->profile;
    for (size_t i = 0; i < report->chosen_count; i++)
        figure->boxes[report->chosen[i]->loop - profile->loops + 1].is_drawn = true;
    if (!takes_inner)
        return true;
    struct nesting nesting;
    bool started = sd3i_start_nesting(profile, &nesting);
    for (size_t i = 0; started && i < report->chosen_count; i++)
        sd3i_claim_loop(&nesting, report->chosen[i]->loop);
    for (size_t i = 0; started && i < profile->loop_count; i++)
        if (sd3i_find_neighbours(&nesting, &profile->loops[i]).around)
            figure->boxes[i + 1].is_drawn = true;
    sd3i_destroy_nesting(&nesting);
    return started;
}

/* One loop of the source, which may have several compiled copies. */
static bool is_one_loop(const struct report *report)
{
    if (!report->options->loops || !report->chosen_count)
        return false;
    const sd3_loop_info *first = &report->chosen[0]->loop->info;
    for (size_t i = 1; i < report->chosen_count; i++) {
        const sd3_loop_info *other = &report->chosen[i]->loop->info;
        if (!first->file || !other->file || other->line != first->line ||
            strcmp(other->file, first->file) != 0)
            return false;
    }
    return true;
}

static bool is_in(const sd3_profile *profile, uint32_t site, const char *function)
{
    const char *own = sd3_find_site(profile, site)->info.function;
    return own && strcmp(own, function) == 0;
}

static bool is_wanted(const struct report *report, const struct figure *figure,
                      const sd3_dependence *dependence)
{
    const sd3_profile *profile = report->profile;
    const sd3_report_options *options = report->options;
    if (!report->is_filtered || figure->boxes[box_of(profile, dependence->loop)].is_drawn)
        return true;
    return options->function && !options->loops && !options->verdicts &&
           options->least_share <= 0 && is_in(profile, dependence->source, options->function) &&
           is_in(profile, dependence->sink, options->function);
}

enum {
    URGENCIES = 3
};

/* 0 for those that stand in a loop's way, which an abridged figure takes first. */
static int urgency_of(const sd3_dependence *dependence)
{
    return !dependence->carried ? 2 : sd3_remedy_removes(dependence->remedy);
}

/* There is room in `edges`: it held all of them. */
static void abridge(const struct report *report, struct figure *figure)
{
    const sd3_profile *profile = report->profile;
    size_t wanted = figure->edges.count, kept = min_u64(report->chosen_count, ABRIDGED_LOOPS);
    memset(figure->boxes, 0, (profile->loop_count + 1) * sizeof *figure->boxes);
    figure->edges.count = 0;
    for (size_t i = 0; i < kept; i++) {
        const sd3_loop *loop = report->chosen[i]->loop;
        size_t before = figure->edges.count, end = before + (MOST_EDGES - before) / (kept - i);
        for (int urgency = 0; urgency < URGENCIES; urgency++)
            for (size_t k = 0; k < loop->dependence_count && figure->edges.count < end; k++)
                if (urgency_of(&loop->dependences[k]) == urgency)
                    figure->edges.items[figure->edges.count++] = &loop->dependences[k];
        figure->boxes[loop - profile->loops + 1] = (struct box){
            .is_drawn = true, .left_out = loop->dependence_count - (figure->edges.count - before)};
    }
    figure->is_abridged = true;
    figure->loops_left_out = report->chosen_count - kept;
    figure->dependences_left_out = wanted - figure->edges.count;
}

static void place_box(struct box *boxes, uint32_t box, uint32_t parent)
{
    if (boxes[parent].depth == DEEPEST_BOX)
        parent = boxes[parent].parent;
    boxes[box].is_placed = true;
    boxes[box].parent = parent;
    boxes[box].depth = boxes[parent].depth + 1;
    boxes[box].next_box = boxes[parent].first_box;
    boxes[parent].first_box = box;
}

/* A loop that ran in several places is drawn in the outermost. */
static bool place_boxes(const sd3_profile *profile, struct box *boxes)
{
    const sd3_loop_tree *tree = profile->tree;
    uint32_t *innermost = calloc(tree->node_count, sizeof *innermost); /* Box, at each node. */
    if (!innermost)
        return false;
    for (size_t i = 1; i < tree->node_count; i++) {
        uint32_t box = box_of(profile, tree->nodes[i].loop);
        uint32_t around = innermost[tree->nodes[i].parent];
        if (boxes[box].is_drawn && !boxes[box].is_placed)
            place_box(boxes, box, around);
        innermost[i] = boxes[box].is_drawn ? box : around;
    }
    free(innermost);
    for (uint32_t box = 1; box <= profile->loop_count; box++)
        if (boxes[box].is_drawn && !boxes[box].is_placed)
            place_box(boxes, box, 0);
    return true;
}

static bool is_drawn(const struct access *access)
{
    return access->is_read || access->is_written;
}

/* Only into a box that lies inside its present one. */
static void move_inward(const struct figure *figure, struct access *access, uint32_t box)
{
    uint32_t around = box;
    while (around && around != access->box)
        around = figure->boxes[around].parent;
    if (around == access->box && figure->boxes[box].is_drawn)
        access->box = box;
}

/* The last line that is indented under a loop's, or that one if the text is not at hand. */
static uint32_t last_line_of(const struct source_file *file, uint32_t first)
{
    const char *head = sd3i_source_line(file, first).text;
    uint32_t last = first;
    for (size_t depth = head ? strspn(head, " \t") : 0; head && last < file->line_count; last++) {
        struct source_line line = sd3i_source_line(file, last + 1);
        size_t indent = strspn(line.text, " \t");
        if (indent <= depth && indent < line.length && line.text[indent] != '#' &&
            !(last == first && line.text[indent] == '{'))
            break;
    }
    return last;
}

static int compare_to_place(const sd3_site *site, const char *file, uint32_t line, uint32_t column)
{
    int order = strcmp(site->info.file, file);
    order = order ? order : compare_u64(site->info.line, line);
    return order ? order : compare_u64(site->info.column, column);
}

static int by_place(const void *first, const void *second)
{
    const sd3_site_info *other = &(*(const sd3_site *const *)second)->info;
    return compare_to_place(*(const sd3_site *const *)first, other->file, other->line,
                            other->column);
}

/* `sites` are by place. */
static void gather_text(const struct report *report, struct figure *figure, uint32_t box,
                        const sd3_site *const *sites, size_t count)
{
    const sd3_loop_info *loop = &report->profile->loops[box - 1].info;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_to_place(sites[middle], loop->file, loop->line, loop->column) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t last = last_line_of(sd3i_find_source(report->sources, loop->file), loop->line);
    for (; low < count && compare_to_place(sites[low], loop->file, last, UINT32_MAX) <= 0; low++)
        move_inward(figure, &figure->accesses[sites[low] - report->profile->sites + 1], box);
}

/* A profile does not say which loop a pointer's access is in, but the indentation does. */
static bool place_by_text(const struct report *report, struct figure *figure)
{
    const sd3_profile *profile = report->profile;
    const sd3_site **sites = (const sd3_site **)calloc(profile->site_count + 1, sizeof *sites);
    if (!sites)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < profile->site_count; i++)
        if (is_drawn(&figure->accesses[i + 1]) && is_known(profile->sites[i].info.file))
            sites[count++] = &profile->sites[i];
    qsort((void *)sites, count, sizeof *sites, by_place);
    for (uint32_t box = 1; box <= profile->loop_count; box++) {
        const sd3_loop_info *loop = &profile->loops[box - 1].info;
        if (figure->boxes[box].is_drawn && is_known(loop->file) && loop->line)
            gather_text(report, figure, box, sites, count);
    }
    free((void *)sites);
    return true;
}

static void place_ends(const sd3_profile *profile, struct figure *figure,
                       const sd3_dependence *edge)
{
    struct access *source = &figure->accesses[access_of(profile, edge->source)];
    struct access *sink = &figure->accesses[access_of(profile, edge->sink)];
    *(edge->type == SD3_WAR ? &source->is_read : &source->is_written) = true;
    *(edge->type == SD3_RAW ? &sink->is_read : &sink->is_written) = true;
    uint32_t box = box_of(profile, edge->loop);
    move_inward(figure, source, box);
    move_inward(figure, sink, box);
}

/* An access goes in the innermost loop known to hold it. Of loops side by side that call it, one
   that it blocks has the first claim. */
static bool place_accesses(const struct report *report, struct figure *figure)
{
    const sd3_profile *profile = report->profile;
    for (int urgency = 0; urgency < URGENCIES; urgency++)
        for (size_t i = 0; i < figure->edges.count; i++)
            if (urgency_of(figure->edges.items[i]) == urgency)
                place_ends(profile, figure, figure->edges.items[i]);
    if (!place_by_text(report, figure))
        return false;
    for (uint32_t i = (uint32_t)profile->site_count; i > 0; i--) {
        struct access *access = &figure->accesses[i];
        sd3_ref loop = profile->sites[i - 1].info.loop;
        if (!is_drawn(access))
            continue;
        if (loop)
            move_inward(figure, access, box_of(profile, SD3_REF_ID(loop)));
        access->next = figure->boxes[access->box].first_access;
        figure->boxes[access->box].first_access = i;
    }
    return true;
}

bool sd3i_make_figure(const struct report *report, struct figure *figure)
{
    const sd3_profile *profile = report->profile;
    *figure = (struct figure){calloc(profile->loop_count + 1, sizeof *figure->boxes),
                              calloc(profile->site_count + 1, sizeof *figure->accesses)};
    bool is_one = is_one_loop(report);
    if (!figure->boxes || !figure->accesses || !mark_loops(report, figure, is_one))
        return false;
    for (size_t i = 0; i < profile->dependence_count; i++)
        if (is_wanted(report, figure, &profile->dependences[i]) &&
            !ARRAY_PUSH(figure->edges, &profile->dependences[i]))
            return false;
    if (!is_one && !report->options->function &&
        (report->chosen_count > MOST_LOOPS || figure->edges.count > MOST_EDGES))
        abridge(report, figure);
    return place_boxes(profile, figure->boxes) && place_accesses(report, figure);
}

void sd3i_destroy_figure(struct figure *figure)
{
    free(figure->boxes);
    free(figure->accesses);
    free((void *)figure->edges.items);
}
