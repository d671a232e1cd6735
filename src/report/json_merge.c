#include "report/json_merge.h"

#include <sd3/compare.h>
#include <sd3/evidence.h>
#include <sd3/regions.h>

#include <inttypes.h>

static void emit_input(struct json *json, size_t index)
{
    const sd3_input *input = &json->profile->inputs[index];
    sd3i_emit(json, "%s{", new_line(index));
    sd3i_emit_text(json, "name", input->name);
    sd3i_emit(json, ", \"complete\": %s, \"work\": %" PRIu64 ", \"accesses\": %" PRIu64 "}",
              boolean(input->complete), input->work, input->accesses);
}

void sd3i_emit_parts(struct json *json)
{
    const sd3_profile *profile = json->profile;
    const sd3_shards *shards = profile->shards;
    if (shards) {
        sd3i_emit(json, ",\n \"shards\": {\"count\": %" PRIu32 ", \"present\": [", shards->count);
        for (size_t i = 0; i < shards->present_count; i++)
            sd3i_emit(json, "%s%" PRIu32, comma(i), shards->present[i]);
        sd3i_emit(json, "], \"fingerprint\": \"%016" PRIx64 "\"}", shards->fingerprint);
    }
    if (!profile->input_count)
        return;
    sd3_similarity similarity = {0};
    json->out_of_memory |= sd3_profile_similarity(profile, &similarity) != SD3_OK;
    sd3i_emit_fraction(json, "similarity", similarity.value);
    sd3i_emit_array(json, "inputs", profile->input_count, emit_input);
}

void sd3i_emit_runs(struct json *json, const sd3_loop *loop)
{
    if (!loop->run_count)
        return;
    sd3i_emit_fraction(json, "similarity", sd3_loop_similarity(loop).value);
    sd3i_emit(json, ", \"runs\": [");
    for (size_t i = 0; i < loop->run_count; i++) {
        const sd3_loop_run *run = &loop->runs[i];
        sd3i_emit(json,
                  "%s{\"input\": %" PRIu32 ", \"verdict\": \"%s\", \"invocations\": %" PRIu64
                  ", \"iterations\": %" PRIu64 ", \"dependences\": %" PRIu64 "}",
                  comma(i), run->input, sd3_verdict_name(run->verdict), run->invocations,
                  run->iterations, run->dependences);
    }
    sd3i_emit(json, "]");
}

void sd3i_emit_input_if_any(struct json *json, sd3_ref input)
{
    if (input)
        sd3i_emit(json, ", \"input\": %" PRIu32, SD3_REF_ID(input));
}

static void emit_if_true(struct json *json, const char *key, bool holds)
{
    if (holds)
        sd3i_emit(json, ", \"%s\": true", key);
}

static ptrdiff_t object_index(const struct json *json, sd3_ref object)
{
    return sd3_find_object(json->profile, object) - json->profile->objects;
}

static void emit_variable_evidence(struct json *json, const sd3_variable_evidence *facts)
{
    sd3i_emit(json, "{\"declared\": \"%s\"", sd3_role_name(facts->role));
    sd3i_emit_text_if_known(json, "operator", facts->op ? sd3_operator_name(facts->op) : NULL);
    sd3i_emit_text_if_known(json, "obstacle",
                            facts->obstacle ? sd3_obstacle_name(facts->obstacle) : NULL);
    emit_if_true(json, "unseen_birth", facts->unseen_birth);
    for (size_t i = 0; i < facts->hit_count; i++)
        sd3i_emit(json, "%s%td", i ? ", " : ", \"hits\": [", site_index(json, facts->hits[i]));
    sd3i_emit(json, "%s}", facts->hit_count ? "]" : "");
}

static void emit_loop_evidence(struct json *json, size_t index)
{
    const sd3_loop_evidence *facts = &json->profile->evidence->loops[index];
    size_t variable_count = json->profile->loops[index].variable_count;
    sd3i_emit(json, "%s{\"inside\": [", new_line(index));
    for (size_t i = 0; i < facts->parent_count; i++)
        sd3i_emit(json, "%s%td", comma(i), loop_index(json, facts->parents[i]));
    sd3i_emit(json, "]");
    sd3i_emit_loop_if_it_ran(json, "around", facts->around);
    sd3i_emit_number_if_known(json, "ordinal", facts->ordinal);
    sd3i_emit_number_if_known(json, "peers", facts->peers);
    sd3i_emit_text_if_known(json, "at_best",
                            facts->at_best ? sd3_verdict_name(facts->at_best) : NULL);
    emit_if_true(json, "hearsay", facts->hearsay);
    for (size_t i = 0; i < variable_count; i++) {
        sd3i_emit(json, "%s", i ? ", " : ", \"variables\": [");
        emit_variable_evidence(json, &facts->variables[i]);
    }
    sd3i_emit(json, "%s}", variable_count ? "]" : "");
}

static void emit_link_from(struct json *json, size_t index, const sd3_link *link, ptrdiff_t source)
{
    sd3i_emit(json, "%s{\"kind\": \"%s\", \"from\": %td, \"to\": %td", new_line(index),
              sd3_dependence_type_name(link->type), source, site_index(json, link->sink));
    sd3i_emit_loop_if_it_ran(json, "loop", SD3_REF(link->loop));
    if (link->source_object)
        sd3i_emit(json, ", \"from_object\": %td", object_index(json, link->source_object));
    if (link->sink_object)
        sd3i_emit(json, ", \"to_object\": %td", object_index(json, link->sink_object));
    if (link->carried)
        sd3i_emit(json, ", \"min\": %" PRIu64 ", \"max\": %" PRIu64, link->min_distance,
                  link->max_distance);
    sd3i_emit(json, ", \"bytes\": %" PRIu64 "}", link->bytes);
}

static void emit_link(struct json *json, size_t index)
{
    const sd3_link *link = &json->profile->evidence->links[index];
    emit_link_from(json, index, link, site_index(json, link->source));
}

static void emit_birth(struct json *json, size_t index)
{
    const sd3_link *link = &json->profile->evidence->births[index];
    emit_link_from(json, index, link, object_index(json, SD3_REF(link->source)));
}

static void emit_fact(struct json *json, size_t index)
{
    const sd3_openmp_fact *fact = &json->profile->evidence->facts[index];
    const sd3_openmp_info *info = &fact->info;
    sd3i_emit(json, "%s{\"kind\": \"%s\", \"group\": %" PRIu32, new_line(index),
              sd3_openmp_kind_name(info->kind), fact->id);
    sd3i_emit_text_if_known(json, "name", info->name);
    sd3i_emit_text_if_known(json, "file", info->file);
    sd3i_emit_text_if_known(json, "detail", info->detail);
    sd3i_emit_number_if_known(json, "line", info->line);
    sd3i_emit_number_if_known(json, "column", info->column);
    sd3i_emit_number_if_known(json, "end_line", info->end_line);
    sd3i_emit_number_if_known(json, "end_column", info->end_column);
    sd3i_emit_number_if_known(json, "value", info->value);
    sd3i_emit_words_if_any(json, "flags", info->flags, sd3_openmp_flag_name);
    sd3i_emit(json, "}");
}

static void emit_call_evidence(struct json *json, size_t index)
{
    const sd3_call_evidence *call = &json->profile->evidence->calls[index];
    sd3i_emit(json, "%s{\"made\": %" PRIu64, new_line(index), call->made);
    emit_if_true(json, "unfinished", call->unfinished);
    sd3i_emit(json, "}");
}

void sd3i_emit_evidence(struct json *json)
{
    const sd3_profile *profile = json->profile;
    const sd3_evidence *evidence = profile->evidence;
    if (!evidence)
        return;
    sd3i_emit(json, ",\n \"evidence\": {\"untraced_code\": %s}",
              boolean(evidence->ran_untraced_code));
    sd3i_emit_array(json, "evidence_loops", profile->loop_count, emit_loop_evidence);
    if (evidence->link_count)
        sd3i_emit_array(json, "evidence_links", evidence->link_count, emit_link);
    if (evidence->birth_count)
        sd3i_emit_array(json, "evidence_births", evidence->birth_count, emit_birth);
    if (evidence->fact_count)
        sd3i_emit_array(json, "evidence_openmp", evidence->fact_count, emit_fact);
    if (evidence->calls)
        sd3i_emit_array(json, "evidence_calls", profile->regions->call_count, emit_call_evidence);
}
