/* survey_report.c - a survey as text and as JSON. */
#include "base/compiler.h"
#include "report/formats.h"
#include "report/survey.h"
#include "writing/json_writer.h"
#include "writing/page.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_HOTTEST = 20,
    DEEPEST_SHOWN = 40,
    SMALLEST_SHARE_SHOWN = 1000 /* One part in this many. */
};

/* A node, or a loop in all its nodes. */
struct row {
    uint32_t loop;
    uint32_t node;
    uint32_t parent; /* A node. */
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work; /* Inner loops included; recursion counts once. */
    uint64_t own_work;
};

struct summary {
    const sd3_survey *survey;
    bool has_work; /* Otherwise accesses stand for it. */
    uint64_t work;
    struct row *nodes; /* By parent, the heaviest first. The root is not among them. */
    size_t node_count;
    struct row *loops; /* The heaviest first. */
    size_t loop_count;
};

static int by_weight(const void *first, const void *second)
{
    const struct row *a = first, *b = second;
    if (a->parent != b->parent)
        return compare_u64(a->parent, b->parent);
    return a->work != b->work ? compare_u64(b->work, a->work) : compare_u64(a->loop, b->loop);
}

/* `nodes` is by node, and `loops` by loop. */
static void add_up(const struct summary *summary, struct row *nodes, struct row *loops)
{
    for (uint32_t i = (uint32_t)summary->survey->tree.nodes.count; i-- > 0;) {
        const struct tree_node *node = &summary->survey->tree.nodes.items[i];
        uint64_t own = summary->has_work ? node->work : node->accesses, work = nodes[i].work;
        work = saturating_sum(work, own);
        nodes[i] = (struct row){node->loop,       i,    node->parent, node->invocations,
                                node->iterations, work, own};
        if (i == 0)
            return;
        nodes[node->parent].work = saturating_sum(nodes[node->parent].work, work);
        struct row *loop = &loops[node->loop];
        loop->loop = node->loop;
        loop->node = i;
        loop->invocations += node->invocations;
        loop->iterations += node->iterations;
        loop->work = saturating_sum(loop->work, node->is_recursive ? 0 : work);
        loop->own_work = saturating_sum(loop->own_work, own);
    }
}

/* The caller frees both arrays, whatever the result. */
static bool summarize(const sd3_survey *survey, struct summary *summary)
{
    *summary = (struct summary){.survey = survey,
                                .nodes = calloc(survey->tree.nodes.count, sizeof(struct row)),
                                .node_count = survey->tree.nodes.count - 1,
                                .loops = calloc(survey->loop_capacity + 1, sizeof(struct row))};
    if (!summary->nodes || !summary->loops)
        return false;
    for (size_t i = 0; i < survey->tree.nodes.count; i++)
        summary->has_work |= survey->tree.nodes.items[i].work != 0;
    add_up(summary, summary->nodes, summary->loops);
    summary->work = summary->nodes[0].work;
    summary->nodes[0] = summary->nodes[summary->node_count];
    for (size_t id = 0; id < survey->loop_capacity; id++)
        if (summary->loops[id].node)
            summary->loops[summary->loop_count++] = summary->loops[id];
    qsort(summary->nodes, summary->node_count, sizeof(struct row), by_weight);
    qsort(summary->loops, summary->loop_count, sizeof(struct row), by_weight);
    return true;
}

static struct place place_of(const struct summary *summary, const struct row *row)
{
    return sd3i_place_of_loop(
        &(sd3_loop){.id = row->loop, .info = summary->survey->loops[row->loop]});
}

static void say_columns(struct page *page, const char *title)
{
    sd3i_new_line(page, 0);
    sd3i_say(page, "%s", title);
    sd3i_new_line(page, 0);
    sd3i_say(page, "%6s %6s %14s %16s  %s", "share", "own", "invocations", "iterations", "loop");
    sd3i_new_line(page, 0);
}

static void say_row(struct page *page, const struct summary *summary, const struct row *row,
                    int depth, const char *note)
{
    double percent = summary->work ? 100 / (double)summary->work : 0;
    struct place place = place_of(summary, row);
    sd3i_say(page, "%5.1f%% %5.1f%% %14s %16s  %*s", percent * (double)row->work,
             percent * (double)row->own_work, sd3i_group(row->invocations).text,
             sd3i_group(row->iterations).text, 2 * depth, "");
    sd3i_say_place(page, &place);
    if (is_known(place.function))
        sd3i_say(page, " in %s", place.function);
    sd3i_say(page, "%s", note);
    sd3i_new_line(page, 0);
}

/* Returns the number of rows. */
static size_t say_children(struct page *page, const struct summary *summary, uint32_t parent,
                           int depth)
{
    size_t first = 0, rows = 0;
    for (size_t end = summary->node_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (summary->nodes[middle].parent < parent)
            first = middle + 1;
        else
            end = middle;
    }
    for (const struct row *row = summary->nodes + first;
         row < summary->nodes + summary->node_count && row->parent == parent &&
         row->work >= summary->work / SMALLEST_SHARE_SHOWN && depth < DEEPEST_SHOWN;
         row++) {
        say_row(page, summary, row, depth,
                summary->survey->tree.nodes.items[row->node].is_recursive ? " (inside itself)"
                                                                          : "");
        rows += 1 + say_children(page, summary, row->node, depth + 1);
    }
    return rows;
}

static bool write_text(const struct summary *summary, FILE *output)
{
    struct page page = {.output = output};
    if (!sd3_survey_is_complete(summary->survey)) {
        sd3i_say(&page, "INCOMPLETE: the run or its trace was cut short.");
        sd3i_new_line(&page, 0);
    }
    sd3i_say(&page, "Survey of ");
    sd3i_say_count(&page, summary->loop_count, "loop", "loops");
    sd3i_say(&page, ". Shares are of the %s, inner loops included; `own` leaves them out.",
             summary->has_work ? "work" : "accesses");
    sd3i_new_line(&page, 0);
    if (summary->loop_count == 0)
        return !page.out_of_memory;

    say_columns(&page, "The loop tree:");
    size_t left_out = summary->node_count - say_children(&page, summary, 0, 0);
    if (left_out) {
        sd3i_say(&page, "... and %s more, which --format json has", sd3i_group(left_out).text);
        sd3i_new_line(&page, 0);
    }
    say_columns(&page, "The hottest loops, wherever they ran:");
    for (size_t i = 0; i < summary->loop_count && i < MOST_HOTTEST; i++)
        say_row(&page, summary, &summary->loops[i], 0, "");
    sd3i_new_line(&page, 0);
    sd3i_say(&page, "No dependences were sought: --loop FILE:LINE and --hottest N find them.");
    sd3i_new_line(&page, 0);
    return !page.out_of_memory;
}

static void emit_counts(struct json *json, const struct row *row)
{
    sd3i_emit(json,
              ", \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64 ", \"work\": %" PRIu64
              ", \"own_work\": %" PRIu64 "}",
              row->invocations, row->iterations, row->work, row->own_work);
}

static void emit_tree(struct json *json, const struct summary *summary, const size_t *loop_places,
                      size_t *node_places)
{
    for (size_t i = 0; i < summary->node_count; i++) {
        const struct row *row = &summary->nodes[i];
        node_places[row->node] = i;
        sd3i_emit(json, "%s{\"id\": %zu, \"loop\": %zu, \"parent\": ", new_line(i), i,
                  loop_places[row->loop]);
        if (row->parent)
            sd3i_emit(json, "%zu", node_places[row->parent]);
        else
            sd3i_emit(json, "null");
        sd3i_emit(json, ", \"recursive\": %s",
                  boolean(summary->survey->tree.nodes.items[row->node].is_recursive));
        emit_counts(json, row);
    }
}

static bool write_json(const struct summary *summary, FILE *output)
{
    const sd3_survey *survey = summary->survey;
    struct json json = {.output = output};
    size_t *places = calloc(survey->loop_capacity + survey->tree.nodes.count, sizeof *places);
    if (!places)
        return false;
    sd3i_emit(&json,
              "{\"format\": 1, \"survey\": true, \"complete\": %s, \"unit\": \"%s\", "
              "\"work\": %" PRIu64 ",\n \"loops\": [",
              boolean(sd3_survey_is_complete(survey)), summary->has_work ? "work" : "accesses",
              summary->work);
    for (size_t i = 0; i < summary->loop_count; i++) {
        places[summary->loops[i].loop] = i;
        sd3i_start_record(&json, i, place_of(summary, &summary->loops[i]));
        emit_counts(&json, &summary->loops[i]);
    }
    sd3i_emit(&json, "],\n \"tree\": [");
    emit_tree(&json, summary, places, places + survey->loop_capacity);
    sd3i_emit(&json, "]}\n");
    free(places);
    return !json.out_of_memory;
}

sd3_status sd3_write_survey(const sd3_survey *survey, sd3_report_format format, FILE *output)
{
    if (!survey || !output || (format != SD3_REPORT_TEXT && format != SD3_REPORT_JSON))
        return SD3_E_ARGUMENT;
    struct summary summary;
    bool written =
        summarize(survey, &summary) &&
        (format == SD3_REPORT_JSON ? write_json(&summary, output) : write_text(&summary, output));
    free(summary.nodes);
    free(summary.loops);
    return sd3i_conclude_report(written, output);
}
