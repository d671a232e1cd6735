#include "report/ranking.h"

#include <inttypes.h>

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
