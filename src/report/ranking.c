#include "report/ranking.h"

#include "report/formats.h"

#include <inttypes.h>

enum {
    MOST_PARALLEL = 5,
    MOST_BLOCKED = 3
};

/* What a loop must save to be named: of the time, and of what the parallel loops leave of it. */
static const double least_parallel_gain = 0.01, least_blocked_gain = 0.05;

static void say_prospect(struct page *page, const sd3_ranking *ranking,
                         const sd3_prospect *prospect)
{
    const sd3_loop *loop = prospect->loop;
    struct place place = sd3i_place_of_loop(loop);
    sd3i_say(page, "%7.2fx  %5.1f%%  ", prospect->outer_speedup, 100 * prospect->outer_share);
    sd3i_say_place(page, &place);
    if (is_known(place.function))
        sd3i_say(page, " in %s", place.function);
    if (loop->verdict != SD3_PARALLEL)
        sd3i_say(page, ": %s", sd3_verdict_name(loop->verdict));
    if (loop->conditional)
        sd3i_say(page, " (conditional)");
    if (prospect->outer_trips < ranking->cores)
        sd3i_say(page, "; only %.3g iterations at a time", prospect->outer_trips);
    if (prospect->is_short)
        sd3i_say(page, "; invocations too short for threads to pay");
    sd3i_new_line(page, 0);
}

static size_t count_worthy(const sd3_prospect *const *prospects, size_t count, size_t most,
                           double least)
{
    size_t worthy = 0;
    while (worthy < count && worthy < most && prospects[worthy]->gain >= least)
        worthy++;
    return worthy;
}

void sd3i_say_ranking(struct page *page, const sd3_ranking *ranking)
{
    size_t parallel = count_worthy(ranking->parallel, ranking->parallel_count, MOST_PARALLEL,
                                   least_parallel_gain);
    size_t blocked = count_worthy(ranking->blocked, ranking->blocked_count, MOST_BLOCKED,
                                  least_blocked_gain / ranking->speedup);
    if (!parallel && !blocked)
        return;
    sd3i_new_line(page, 0);
    sd3i_say(page,
             "Where to start: estimated speed-up of the program on %s cores, and share of the %s.",
             sd3i_group(ranking->cores).text, ranking->by_work ? "work" : "accesses");
    sd3i_new_line(page, 0);
    if (parallel) {
        sd3i_say(page, "Outermost loops that can run as they are:");
        sd3i_new_line(page, 0);
    }
    for (size_t i = 0; i < parallel; i++)
        say_prospect(page, ranking, ranking->parallel[i]);
    if (parallel && ranking->parallel_count > 1) {
        sd3i_say(page, "%7.2fx  %5.1f%%  together", ranking->speedup, 100 * ranking->share);
        if (ranking->parallel_count > parallel) {
            sd3i_say(page, ", with ");
            sd3i_say_count(page, ranking->parallel_count - parallel, "smaller one", "smaller ones");
        }
        sd3i_new_line(page, 0);
    }
    if (blocked) {
        sd3i_say(page, "If one of these were freed of what blocks it%s:", parallel ? ", too" : "");
        sd3i_new_line(page, 0);
    }
    for (size_t i = 0; i < blocked; i++)
        if (i == 0 || !ranking->blocked[i]->is_short)
            say_prospect(page, ranking, ranking->blocked[i]);
    sd3i_new_line(page, 0);
}

void sd3i_emit_prospect(struct json *json, const sd3_prospect *prospect)
{
    sd3i_emit_fraction(json, "share", prospect->share);
    sd3i_emit_fraction(json, "estimated_speedup", prospect->speedup);
}

static void emit_prospects(struct json *json, const char *key, const sd3_prospect *const *prospects,
                           size_t count)
{
    sd3i_emit(json, ", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        sd3i_emit(json, "%s{\"loop\": %td", new_line(i), prospects[i]->loop - json->profile->loops);
        sd3i_emit_fraction(json, "share", prospects[i]->outer_share);
        sd3i_emit_fraction(json, "gain", prospects[i]->gain);
        sd3i_emit_fraction(json, "estimated_speedup", prospects[i]->outer_speedup);
        sd3i_emit(json, ", \"short\": %s}", boolean(prospects[i]->is_short));
    }
    sd3i_emit(json, "]");
}

/* The root is left out, as in a survey. */
static void emit_tree(struct json *json)
{
    const sd3_profile *profile = json->profile;
    if (profile->tree->cut)
        sd3i_emit(json, ",\n \"tree_cut\": true");
    sd3i_emit(json, ",\n \"tree\": [");
    for (size_t i = 1; i < profile->tree->node_count; i++) {
        const sd3_loop_node *node = &profile->tree->nodes[i];
        sd3i_emit(json, "%s{\"loop\": %td, \"parent\": ", new_line(i - 1),
                  loop_index(json, node->loop));
        if (node->parent)
            sd3i_emit(json, "%" PRIu32, node->parent - 1);
        else
            sd3i_emit(json, "null");
        sd3i_emit(json,
                  ", \"recursive\": %s, \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64
                  ", \"work\": %" PRIu64 ", \"accesses\": %" PRIu64 "}",
                  boolean(node->recursive), node->invocations, node->iterations, node->work,
                  node->accesses);
    }
    sd3i_emit(json, "]");
}

void sd3i_emit_ranking(struct json *json, const sd3_ranking *ranking)
{
    emit_tree(json);
    sd3i_emit(json, ",\n \"ranking\": {\"cores\": %u, \"by\": \"%s\"", ranking->cores,
              ranking->by_work ? "work" : "accesses");
    sd3i_emit_fraction(json, "share", ranking->share);
    sd3i_emit_fraction(json, "estimated_speedup", ranking->speedup);
    emit_prospects(json, "parallel", ranking->parallel, ranking->parallel_count);
    emit_prospects(json, "blocked", ranking->blocked, ranking->blocked_count);
    sd3i_emit(json, "}");
}
