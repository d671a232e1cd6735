#include "report/json_calls.h"

#include "report/callers.h"

#include <inttypes.h>

static ptrdiff_t call_index(const struct json *json, uint32_t id)
{
    return sd3_find_call(json->profile, id) - json->profile->regions->calls;
}

static void emit_call_or_null(struct json *json, sd3_ref call)
{
    if (call)
        sd3i_emit(json, "%td", call_index(json, SD3_REF_ID(call)));
    else
        sd3i_emit(json, "null");
}

static void emit_occasion(struct json *json, const char *key, const sd3_occasion *occasion)
{
    sd3i_emit(json, ", \"%s\": {\"index\": %" PRId64 ", \"context\": %" PRIu32 "}", key,
              occasion->index, occasion->context);
}

static void emit_witness(struct json *json, const sd3_witness *witness)
{
    sd3i_emit(json, ", \"witness\": {\"address\": %" PRIu64 ", \"thread\": %" PRIu32,
              witness->address, witness->thread);
    emit_occasion(json, "source", &witness->source);
    emit_occasion(json, "sink", &witness->sink);
    sd3i_emit(json, "}");
}

void sd3i_emit_passages_and_witness(struct json *json, const sd3_dependence *dependence)
{
    const sd3_dependence_detail *detail = dependence->detail;
    if (!detail)
        return;
    sd3i_emit(json, ", \"passages\": [");
    for (size_t i = 0; i < detail->passage_count; i++) {
        sd3i_emit(json, "%s{\"source_call\": ", comma(i));
        emit_call_or_null(json, detail->passages[i].source_call);
        sd3i_emit(json, ", \"sink_call\": ");
        emit_call_or_null(json, detail->passages[i].sink_call);
        sd3i_emit(json, "}");
    }
    sd3i_emit(json, "]");
    emit_witness(json, &detail->witness);
}

static void emit_loop_context(struct json *json, const sd3_loop *loop,
                              const sd3_loop_context *context)
{
    sd3i_emit(json,
              "{\"context\": %" PRIu32 ", \"invocations\": %" PRIu64 ", \"iterations\": %" PRIu64
              ", \"most_iterations\": %" PRIu64,
              context->context, context->invocations, context->iterations,
              context->most_iterations);
    sd3_loop part = sd3i_loop_in_context(loop, context);
    sd3i_emit_advice(json, &part);
    sd3i_emit(json, ", \"carried\": [");
    for (size_t i = 0; i < context->carried_count; i++) {
        sd3i_emit(json, "%s{\"dependence\": %td", comma(i),
                  context->carried[i] - json->profile->dependences);
        emit_witness(json, &context->witnesses[i]);
        sd3i_emit(json, "}");
    }
    sd3i_emit(json, "], \"hazards\": [");
    for (size_t i = 0; i < context->hazard_count; i++)
        sd3i_emit(json, "%s%td", comma(i), context->hazards[i] - loop->hazards);
    sd3i_emit(json, "]}");
}

void sd3i_emit_loop_contexts(struct json *json, const sd3_loop *loop)
{
    if (!loop->detail)
        return;
    sd3i_emit(json, ", \"ran\": {\"step\": %" PRId64, loop->detail->step);
    sd3i_emit_words_if_any(json, "facts", loop->detail->ran, sd3_ran_name);
    sd3i_emit_loop_if_it_ran(json, "outer", loop->detail->outer);
    sd3i_emit_loop_if_it_ran(json, "inner", loop->detail->inner);
    sd3i_emit(json, "}, \"contexts\": [");
    for (size_t i = 0; i < loop->detail->context_count; i++) {
        sd3i_emit(json, "%s", comma(i));
        emit_loop_context(json, loop, &loop->detail->contexts[i]);
    }
    sd3i_emit(json, "]");
}

static void emit_call(struct json *json, size_t index)
{
    const sd3_site *call = &json->profile->regions->calls[index];
    sd3i_start_record(json, index, sd3i_place_of_site(call));
    sd3i_emit_text_if_known(json, "variable", call->info.variable);
    sd3i_emit_number_if_known(json, "needed_by", call->info.needed_by);
    sd3i_emit_number_if_known(json, "ordinal", call->ordinal);
    if (call->info.flags & SD3_SITE_MACHINE_CODE)
        sd3i_emit(json, ", \"machine_code\": true");
    sd3i_emit(json, "}");
}

static void emit_context(struct json *json, size_t index)
{
    const sd3_context *context = &json->profile->regions->contexts[index];
    sd3i_emit(json, "%s{\"id\": %zu, \"parent\": ", new_line(index), index);
    if (index)
        sd3i_emit(json, "%" PRIu32, context->parent);
    else
        sd3i_emit(json, "null");
    sd3i_emit(json, ", \"call\": ");
    emit_call_or_null(json, context->call);
    sd3i_emit(json, ", \"recursive\": %s, \"cut\": %s}", boolean(context->recursive),
              boolean(context->cut));
}

/* `sites` must be the same with and without regions, so what it lacks is among the calls. */
static void emit_end_if_any(struct json *json, const char *key, sd3_ref end)
{
    if (!end)
        return;
    const sd3_site *site = sd3_find_site(json->profile, SD3_REF_ID(end));
    if (site)
        sd3i_emit(json, ", \"%s\": %td", key, site - json->profile->sites);
    else
        sd3i_emit(json, ", \"%s_call\": %td", key, call_index(json, SD3_REF_ID(end)));
}

static void emit_conflict(struct json *json, const sd3_conflict *conflict)
{
    sd3i_emit(json, ", \"conflict\": {\"kind\": \"%s\"", sd3_conflict_name(conflict->kind));
    if (conflict->kind == SD3_CONFLICT_DEPENDENCE)
        sd3i_emit_text_if_known(json, "type", sd3_dependence_type_name(conflict->type));
    if (conflict->kind == SD3_CONFLICT_HAZARD)
        sd3i_emit_text_if_known(json, "hazard", sd3_hazard_name(conflict->hazard));
    emit_end_if_any(json, "source", conflict->source);
    emit_end_if_any(json, "sink", conflict->sink);
    if (conflict->kind == SD3_CONFLICT_DEPENDENCE || conflict->kind == SD3_CONFLICT_FREE)
        sd3i_emit(json, ", \"address\": %" PRIu64, conflict->address);
    sd3i_emit(json, "}");
}

static void emit_pair(struct json *json, size_t index)
{
    const sd3_call_pair *pair = &json->profile->regions->pairs[index];
    sd3i_emit(json,
              "%s{\"first\": %td, \"second\": %td, \"verdict\": \"%s\", \"runs\": %" PRIu64
              ", \"unpaired\": %" PRIu64 ", \"widest_gap\": %" PRIu32 ", \"recursive\": %s",
              new_line(index), call_index(json, pair->first), call_index(json, pair->second),
              sd3_pair_verdict_name(pair->verdict), pair->runs, pair->unpaired, pair->widest_gap,
              boolean(pair->recursive));
    sd3i_emit(json,
              ", \"work\": [%" PRIu64 ", %" PRIu64 "], \"accesses\": [%" PRIu64 ", %" PRIu64
              "], \"conflicts\": %" PRIu64,
              pair->work[0], pair->work[1], pair->accesses[0], pair->accesses[1], pair->conflicts);
    sd3i_emit(json, ", \"unfinished\": %s", boolean(pair->unfinished));
    if (pair->conflicts)
        emit_conflict(json, &pair->conflict);
    sd3i_emit(json, "}");
}

void sd3i_emit_calls(struct json *json)
{
    const sd3_regions *regions = json->profile->regions;
    if (!regions)
        return;
    sd3i_emit_array(json, "calls", regions->call_count, emit_call);
    sd3i_emit_array(json, "contexts", regions->context_count, emit_context);
    sd3i_emit_array(json, "call_pairs", regions->pair_count, emit_pair);
}
