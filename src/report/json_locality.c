/* json_locality.c - locality in the JSON profile. */
#include "report/locality.h"

#include "report/json_nests.h"

#include <inttypes.h>

static void emit_classes(struct json *json, const sd3_access_classes *classes)
{
    sd3i_emit(json,
              ", \"access_classes\": {\"fixed\": %" PRIu64 ", \"strided\": %" PRIu64
              ", \"point\": %" PRIu64 "}",
              classes->fixed, classes->strided, classes->point);
    if (classes->lines > 0)
        sd3i_emit_fraction(json, "access_lines", classes->lines);
}

void sd3i_emit_site_classes(struct json *json, size_t index)
{
    if (json->profile->locality)
        emit_classes(json, &json->profile->locality->sites[index]);
}

void sd3i_emit_run_classes(struct json *json)
{
    if (json->profile->locality)
        emit_classes(json, &json->profile->locality->run);
}

static void emit_pattern(struct json *json, const sd3_access_pattern *pattern)
{
    sd3i_emit(json, "{\"site\": %td, \"movement\": \"%s\"", site_index(json, pattern->site),
              sd3_movement_name(pattern->movement));
    if (pattern->steps && pattern->movement != SD3_MOVEMENT_IRREGULAR)
        sd3i_emit(json, ", \"stride\": %" PRId64, pattern->stride);
    sd3i_emit_words(json, "reuse", pattern->reuse, sd3_reuse_name);
    if (pattern->reuse & SD3_REUSE_GROUP_SPATIAL)
        sd3i_emit(json, ", \"group\": %td", site_index(json, pattern->group));
    sd3i_emit(json,
              ", \"accesses\": %" PRIu64 ", \"iterations\": %" PRIu64 ", \"steps\": %" PRIu64
              ", \"changes\": %" PRIu64,
              pattern->accesses, pattern->iterations, pattern->steps, pattern->changes);
    sd3i_emit_fraction(json, "lines", pattern->lines);
    sd3i_emit(json, "}");
}

static void emit_reordering(struct json *json, const sd3_reordering *reordering)
{
    sd3i_emit(json, "{\"loops\": [");
    for (size_t i = 0; i < reordering->depth; i++)
        sd3i_emit(json, "%s%td", comma(i), loop_index(json, reordering->loops[i]));
    sd3i_emit(json, "], ");
    sd3i_emit_ruling(json, &reordering->ruling);
    sd3i_emit_fraction(json, "gain", reordering->gain);
    sd3i_emit(json, ", \"parallel_outermost\": %s, \"serial_outermost\": %s, \"improved\": [",
              boolean(reordering->parallel_outermost), boolean(reordering->serial_outermost));
    for (size_t i = 0; i < reordering->improved_count; i++)
        sd3i_emit(json, "%s%td", comma(i), site_index(json, reordering->improved[i]));
    sd3i_emit(json, "]}");
}

void sd3i_emit_locality(struct json *json, size_t index)
{
    if (!json->profile->locality)
        return;
    const sd3_loop_locality *locality = &json->profile->locality->loops[index];
    sd3i_emit(json, ", \"patterns\": [");
    for (size_t i = 0; i < locality->pattern_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_pattern(json, &locality->patterns[i]);
    }
    sd3i_emit(json, "], \"reorderings\": [");
    for (size_t i = 0; i < locality->reordering_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_reordering(json, &locality->reorderings[i]);
    }
    sd3i_emit(json, "]");
}
