/* json.c - the JSON profile. */
#include "report/formats.h"

#include "report/footprints.h"
#include "report/json_calls.h"
#include "report/json_code.h"
#include "report/json_merge.h"
#include "report/json_nests.h"
#include "report/locality.h"
#include "report/ranking.h"
#include "writing/json_writer.h"

#include <inttypes.h>

/* A boolean for each flag, under its word with underscores for hyphens. */
static void emit_flags(struct json *json, uint32_t flags, const char *(*word_for)(unsigned))
{
    for (unsigned bit = 0; word_for(bit); bit++)
        sd3i_emit(json, ", \"%s\": %s", sd3i_key_of(word_for(bit)).text, boolean(flags >> bit & 1));
}

static void emit_object_if_any(struct json *json, sd3_ref object)
{
    const sd3_site *found = sd3_find_object(json->profile, object);
    if (found)
        sd3i_emit(json, ", \"object\": %td", found - json->profile->objects);
}

static void emit_remedy_if_any(struct json *json, sd3_remedy remedy, sd3_ref assumption)
{
    if (remedy)
        sd3i_emit(json, ", \"remedy\": \"%s\"", sd3_remedy_name(remedy));
    if (assumption)
        sd3i_emit(json, ", \"assumption\": %" PRIu32, SD3_REF_ID(assumption));
}

static void emit_site(struct json *json, size_t index)
{
    const sd3_site *site = &json->profile->sites[index];
    const sd3_site_info *info = &site->info;
    sd3i_start_record(json, index, sd3i_place_of_site(site));
    sd3i_emit_text_if_known(json, "variable", info->variable);
    emit_object_if_any(json, info->object);
    sd3i_emit_loop_if_it_ran(json, "loop", info->loop);
    sd3i_emit_text_if_known(json, "update", info->update ? sd3_operator_name(info->update) : NULL);
    sd3i_emit_words_if_any(json, "flags", info->flags, sd3_site_flag_name);
    sd3i_emit_number_if_known(json, "needed_by", info->needed_by);
    sd3i_emit_number_if_known(json, "ordinal", site->ordinal);
    sd3i_emit_site_classes(json, index);
    sd3i_emit(json, ", \"narrowest\": %" PRIu64 "}", site->narrowest);
}

static void emit_object(struct json *json, size_t index)
{
    const sd3_site *object = &json->profile->objects[index];
    sd3i_start_record(json, index, sd3i_place_of_site(object));
    sd3i_emit_text_if_known(json, "variable", object->info.variable);
    sd3i_emit_number_if_known(json, "ordinal", object->ordinal);
    sd3i_emit_words(json, "flags", object->info.flags, sd3_site_flag_name);
    sd3i_emit(json, "}");
}

static void emit_assumption(struct json *json, size_t index)
{
    const sd3_assumption *assumption = &json->profile->assumptions[index];
    sd3i_emit(json, "%s{\"kind\": \"%s\", ", new_line(index),
              sd3_assumption_name(assumption->kind));
    sd3i_emit_text(json, "name", assumption->name);
    sd3i_emit(json, ", \"used\": %s}", boolean(assumption->used));
}

static void emit_variable(struct json *json, const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    sd3i_emit(json, "{");
    sd3i_emit_text(json, "name", info->name);
    sd3i_emit(json, ", \"role\": \"%s\", \"verdict\": \"%s\"", sd3_role_name(info->role),
              sd3_verdict_name(variable->verdict));
    sd3i_emit_text_if_known(json, "operator", info->op ? sd3_operator_name(info->op) : NULL);
    sd3i_emit_text_if_known(json, info->role == SD3_ROLE_COUNTER ? "test" : "step", info->step);
    sd3i_emit_number_if_known(json, "write_line", info->write_line);
    sd3i_emit_number_if_known(json, "read_line", info->read_line);
    emit_object_if_any(json, info->object);
    if (variable->size)
        sd3i_emit(json, ", \"size\": %" PRIu64, variable->size);
    emit_remedy_if_any(json, variable->remedy, variable->assumption);
    if (variable->obstacle)
        sd3i_emit_text_if_known(json, "obstacle", sd3_obstacle_name(variable->obstacle));
    sd3i_emit_words(json, "cautions", variable->cautions, sd3_caution_name);
    sd3i_emit_words_if_any(json, "clauses", variable->clauses, sd3_clause_name);
    emit_flags(json, info->flags, sd3_variable_flag_name);
    sd3i_emit(json, "}");
}

static void emit_hazard(struct json *json, const sd3_hazard *hazard)
{
    sd3i_emit(json, "{\"kind\": \"%s\", \"site\": %td", sd3_hazard_name(hazard->kind),
              site_index(json, hazard->site));
    emit_remedy_if_any(json, hazard->remedy, hazard->assumption);
    sd3i_emit_input_if_any(json, hazard->input);
    sd3i_emit(json, "}");
}

static void emit_footprint(struct json *json, const sd3_footprint *footprint)
{
    sd3i_emit(json, "{");
    sd3i_emit_text(json, "name", sd3i_footprint_name(json->profile, footprint));
    emit_object_if_any(json, footprint->object);
    sd3i_emit(json, ", \"site\": %td, \"blocks\": %" PRIu64, site_index(json, footprint->site),
              footprint->blocks);
    for (size_t state = 0; state < SD3_BYTE_STATES; state++)
        sd3i_emit(json, ", \"%s\": %" PRIu64, key_of_state(state), footprint->bytes[state]);
    sd3i_emit(json, "}");
}

static void emit_loop(struct json *json, size_t index)
{
    const sd3_loop *loop = &json->profile->loops[index];
    sd3i_start_record(json, index, sd3i_place_of_loop(loop));
    sd3i_emit_loop_if_it_ran(json, "parent", loop->info.parent);
    sd3i_emit(json,
              ", \"form\": \"%s\", \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64
              ", \"most_iterations\": %" PRIu64 ", \"work\": %" PRIu64 ", \"accesses\": %" PRIu64,
              sd3_form_name(loop->info.form), loop->invocations, loop->iterations,
              loop->most_iterations, loop->work, loop->accesses);
    sd3i_emit(json, ", \"threads\": %" PRIu32 ", \"fewest_iterations\": %" PRIu64, loop->threads,
              loop->fewest_iterations);
    if (loop->empty_invocations)
        sd3i_emit(json, ", \"empty_invocations\": %" PRIu64, loop->empty_invocations);
    sd3i_emit_words_if_any(json, "flags", loop->info.flags, sd3_loop_flag_name);
    sd3i_emit_number_if_known(json, "fixed_levels", loop->info.fixed_levels);
    sd3i_emit_number_if_known(json, "affine_levels", loop->info.affine_levels);
    sd3i_emit_prospect(json, &json->ranking->loops[index]);
    if (json->profile->has_gaps || loop->coverage)
        sd3i_emit_text_if_known(json, "coverage", sd3_coverage_name(loop->coverage));
    sd3i_emit_advice(json, loop);
    if (loop->verdict == SD3_UNKNOWN && loop->most_iterations < 2 && !loop->too_short)
        sd3i_emit(json, ", \"unexplained\": true");
    sd3i_emit_runs(json, loop);
    sd3i_emit_loop_contexts(json, loop);

    sd3i_emit_legality(json, loop);
    sd3i_emit_locality(json, index);
    sd3i_emit_loop_unexecuted(json, loop);
    sd3i_emit(json, ", \"hazards\": [");
    for (size_t i = 0; i < loop->hazard_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_hazard(json, &loop->hazards[i]);
    }
    sd3i_emit(json, "], \"variables\": [");
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_variable(json, &loop->variables[i]);
    }
    if (json->profile->has_states)
        sd3i_emit(json, "], \"states\": [");
    for (size_t i = 0; i < loop->footprint_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_footprint(json, &loop->footprints[i]);
    }
    sd3i_emit(json, "]}");
}

static void emit_dependence(struct json *json, size_t index)
{
    const sd3_dependence *dependence = &json->profile->dependences[index];
    char loop[24] = "null";
    if (dependence->loop != SD3_NO_LOOP)
        (void)snprintf(loop, sizeof loop, "%td",
                       sd3_find_loop(json->profile, dependence->loop) - json->profile->loops);
    sd3i_emit(json,
              "%s{\"type\": \"%s\", \"source\": %td, \"sink\": %td, \"loop\": %s, \"carried\": %s, "
              "\"bytes\": %" PRIu64 ", \"count\": %" PRIu64 ", \"distance\": {\"min\": %" PRIu64
              ", \"max\": %" PRIu64 "}",
              new_line(index), sd3_dependence_type_name(dependence->type),
              site_index(json, dependence->source), site_index(json, dependence->sink), loop,
              boolean(dependence->carried), dependence->bytes, dependence->count,
              dependence->min_distance, dependence->max_distance);
    sd3i_emit_vectors(json, dependence);
    emit_remedy_if_any(json, dependence->remedy, dependence->assumption);
    sd3i_emit_input_if_any(json, dependence->input);
    sd3i_emit_number_if_known(json, "input_count", dependence->input_count);
    sd3i_emit_passages_and_witness(json, dependence);
    sd3i_emit(json, "}");
}

static void emit_finding(struct json *json, const sd3_finding *finding)
{
    sd3i_emit(json, "{\"outcome\": \"%s\"", sd3_outcome_name(finding->outcome));
    sd3i_emit_text_if_known(json, "reason", finding->reason);
    sd3i_emit_text_if_known(json, "variable", finding->variable);
    sd3i_emit_text_if_known(json, "clause", finding->clause);
    if (finding->dependence)
        sd3i_emit(json, ", \"dependence\": %td", finding->dependence - json->profile->dependences);
    sd3i_emit(json, "}");
}

static void emit_pragma(struct json *json, size_t index)
{
    const sd3_pragma *pragma = &json->profile->pragmas[index];
    sd3i_emit(json, "%s{\"outcome\": \"%s\"", new_line(index), sd3_outcome_name(pragma->outcome));
    sd3i_emit_text_if_known(json, "text", pragma->text);
    sd3i_emit_text_if_known(json, "file", pragma->file);
    sd3i_emit_number_if_known(json, "line", pragma->line);
    if (pragma->loop)
        sd3i_emit(json, ", \"loop\": %td",
                  sd3_find_loop(json->profile, SD3_REF_ID(pragma->loop)) - json->profile->loops);
    sd3i_emit(json, ", \"findings\": [");
    for (size_t i = 0; i < pragma->finding_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_finding(json, &pragma->findings[i]);
    }
    sd3i_emit(json, "]}");
}

bool sd3i_write_json(const struct report *report)
{
    const sd3_profile *profile = report->profile;
    const sd3_ranking *ranking = report->ranking;
    FILE *output = report->output;
    struct json json = {.profile = profile, .output = output, .ranking = ranking};
    sd3i_emit(&json,
              "{\"format\": 1, \"complete\": %s, \"work\": %" PRIu64 ", \"accesses\": %" PRIu64,
              boolean(profile->complete), profile->work, profile->accesses);
    sd3i_emit(&json, ", \"threads\": %" PRIu32, profile->threads);
    sd3i_emit_run_classes(&json);
    if (profile->has_gaps)
        sd3i_emit(&json, ", \"gaps\": true");
    if (profile->has_states && !profile->loop_count)
        sd3i_emit(&json, ", \"states\": true");
    sd3i_emit_parts(&json);
    sd3i_emit_array(&json, "assumptions", profile->assumption_count, emit_assumption);
    sd3i_emit_array(&json, "sites", profile->site_count, emit_site);
    sd3i_emit_array(&json, "objects", profile->object_count, emit_object);
    sd3i_emit_array(&json, "loops", profile->loop_count, emit_loop);
    sd3i_emit_ranking(&json, ranking);
    if (profile->pragma_count)
        sd3i_emit_array(&json, "pragmas", profile->pragma_count, emit_pragma);
    sd3i_emit_array(&json, "dependences", profile->dependence_count, emit_dependence);
    sd3i_emit_calls(&json);
    sd3i_emit_code(&json);
    sd3i_emit_evidence(&json);
    sd3i_emit(&json, "}\n");
    return !json.out_of_memory;
}
