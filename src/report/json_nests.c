#include "report/json_nests.h"

#include "report/surroundings.h"

#include <inttypes.h>
#include <string.h>

static void emit_component(struct json *json, size_t index, sd3_component component)
{
    sd3i_emit(json, "%s{\"loop\": %td, \"direction\": \"%s\", ", comma(index),
              loop_index(json, component.loop), sd3_direction_name(component.directions));
    if (component.directions == (SD3_DIRECTION_LATER | SD3_DIRECTION_EARLIER))
        sd3i_emit(json, "\"never_same\": true, ");
    if (component.least == component.greatest)
        sd3i_emit(json, "\"distance\": %" PRId64 "}", component.least);
    else
        sd3i_emit(json, "\"distance\": null, \"min\": %" PRId64 ", \"max\": %" PRId64 "}",
                  component.least, component.greatest);
}

static void emit_vector(struct json *json, const struct surroundings *around,
                        const sd3_vector *vector)
{
    sd3i_emit(json, "[");
    for (size_t i = 0; i < around->count; i++)
        emit_component(
            json, i, (sd3_component){around->loops[around->count - 1 - i]->id, SD3_DIRECTION_SAME});
    for (size_t i = 0; i < vector->depth; i++)
        emit_component(json, around->count + i, vector->components[i]);
    sd3i_emit(json, "]");
}

void sd3i_emit_vectors(struct json *json, const sd3_dependence *dependence)
{
    const sd3_loop *loop = sd3_find_loop(json->profile, dependence->loop);
    if (!legality_of(loop))
        return;
    struct surroundings around = surroundings_of(json->profile, loop);
    if (dependence->carried)
        sd3i_emit(json, ", \"level\": %zu, \"vectors\": [", around.count + 1);
    else
        sd3i_emit(json, ", \"level\": null, \"vectors\": [");
    if (!dependence->carried)
        emit_vector(json, &around,
                    &(sd3_vector){&(sd3_component){loop->id, SD3_DIRECTION_SAME}, 1});
    for (size_t i = 0; dependence->detail && i < dependence->detail->vector_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_vector(json, &around, &dependence->detail->vectors[i]);
    }
    sd3i_emit(json, "]");
}

/* The variables with the same name, or the hazards of the same kind, before the refusal's. */
static uint32_t count_namesakes(const sd3_loop *loop, const sd3_refusal *refusal)
{
    uint32_t count = 0;
    for (const sd3_variable *at = refusal->variable; at && at > loop->variables; at--)
        count += strcmp(at[-1].info.name, refusal->variable->info.name) == 0;
    for (const sd3_hazard *at = refusal->hazard; at && at > loop->hazards; at--)
        count += at[-1].kind == refusal->hazard->kind;
    return count;
}

static void emit_refusal_if_any(struct json *json, const sd3_refusal *refusal)
{
    if (!refusal->kind)
        return;
    sd3i_emit(json, ", \"refusal\": {\"kind\": \"%s\", \"loop\": %td",
              sd3_refusal_name(refusal->kind), loop_index(json, refusal->loop));
    sd3i_emit_text_if_known(json, "reason", refusal->reason);
    const sd3_dependence *dependence = refusal->dependence;
    if (dependence)
        sd3i_emit(json, ", \"dependence\": %td", dependence - json->profile->dependences);
    if (dependence && refusal->vector->depth)
        sd3i_emit(json, ", \"vector\": %td", refusal->vector - dependence->detail->vectors);
    if (refusal->variable)
        sd3i_emit_text_if_known(json, "variable", refusal->variable->info.name);
    if (refusal->hazard)
        sd3i_emit_text_if_known(json, "hazard", sd3_hazard_name(refusal->hazard->kind));
    sd3i_emit_number_if_known(
        json, "skip", count_namesakes(sd3_find_loop(json->profile, refusal->loop), refusal));
    sd3i_emit(json, "}");
}

void sd3i_emit_ruling(struct json *json, const sd3_ruling *ruling)
{
    sd3i_emit(json, "\"legal\": %s", boolean(ruling->legal));
    sd3i_emit_words(json, "notes", ruling->notes, sd3_note_name);
    emit_refusal_if_any(json, &ruling->refusal);
}

/* Leaves its object open. */
static void start_ruling(struct json *json, const char *key, const sd3_ruling *ruling)
{
    sd3i_emit(json, ", \"%s\": {", key);
    sd3i_emit_ruling(json, ruling);
}

static void emit_band(struct json *json, const char *key, const sd3_band *band)
{
    sd3i_emit(json, ", \"%s\": {\"depth\": %" PRIu32, key, band->depth);
    sd3i_emit_words(json, "notes", band->notes, sd3_note_name);
    sd3i_emit_text_if_known(json, "pragma", band->pragma);
    emit_refusal_if_any(json, &band->refusal);
    sd3i_emit(json, "}");
}

static void emit_loops(struct json *json, const sd3_nest_legality *legality, const sd3_order *order)
{
    sd3i_emit(json, "{\"loops\": [");
    for (uint32_t i = 0; i < legality->depth; i++)
        sd3i_emit(
            json, "%s%td", comma(i),
            loop_index(json, legality->loops[i < SD3_MAX_ORDER_DEPTH ? order->places[i] : i]));
    sd3i_emit(json, "]");
}

static void emit_orders(struct json *json, const sd3_nest_legality *legality)
{
    sd3i_emit(json, ", \"orders\": [");
    for (size_t i = 0; i < legality->order_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_loops(json, legality, &legality->orders[i]);
        sd3i_emit_words(json, "notes", legality->orders[i].notes, sd3_note_name);
        sd3i_emit(json, "}");
    }
    sd3i_emit(json, "]");
}

static void emit_simd(struct json *json, const sd3_simd *simd)
{
    start_ruling(json, "simd", &simd->ruling);
    if (simd->safelen)
        sd3i_emit(json, ", \"%s\": %" PRIu64, simd->ruling.legal ? "safelen" : "least_distance",
                  simd->safelen);
    sd3i_emit_text_if_known(json, "pragma", simd->pragma);
    sd3i_emit(json, "}");
}

static void emit_pipelines(struct json *json, const sd3_doacross *doacross,
                           const sd3_wavefront *wavefront)
{
    start_ruling(json, "doacross", &doacross->ruling);
    sd3i_emit_number_if_known(json, "depth", doacross->depth);
    sd3i_emit_text_if_known(json, "pragma", doacross->pragma);
    sd3i_emit_text_if_known(json, "wait", doacross->wait);
    sd3i_emit_text_if_known(json, "post", doacross->post);
    sd3i_emit(json, "}");

    start_ruling(json, "wavefront", &wavefront->ruling);
    for (uint32_t i = 0; i < wavefront->depth; i++)
        sd3i_emit(json, "%s%" PRIu64, i ? ", " : ", \"factors\": [", wavefront->factors[i]);
    sd3i_emit(json, "%s}", wavefront->depth ? "]" : "");
}

void sd3i_emit_legality(struct json *json, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    if (!legality && loop->stated_interchange)
        sd3i_emit(json, ", \"interchange\": %s",
                  loop->stated_interchange == SD3_INTERCHANGE_NO_PAIR
                      ? "null"
                      : boolean(loop->stated_interchange == SD3_INTERCHANGE_LEGAL));
    if (!legality)
        return;
    sd3i_emit(json, ", \"interchange\": %s, \"nest\": ",
              legality->inner ? boolean(legality->interchange.legal) : "null");
    emit_loops(json, legality, &legality->orders[0]);
    sd3i_emit_text_if_known(json, "label", legality->label);
    sd3i_emit_loop_if_it_ran(json, "outer", legality->outer);
    if (legality->inner) {
        start_ruling(json, "swap", &legality->interchange);
        sd3i_emit(json, ", \"with\": %td}", loop_index(json, SD3_REF_ID(legality->inner)));
    }
    emit_orders(json, legality);
    emit_band(json, "tiling", &legality->tiling);
    emit_band(json, "collapse", &legality->collapse);
    emit_simd(json, &legality->simd);
    if (loop->verdict >= SD3_RENAMABLE)
        emit_pipelines(json, &legality->doacross, &legality->wavefront);
    sd3i_emit(json, "}");
}
