#include "report/json_code.h"

#include <inttypes.h>

void sd3i_emit_loop_unexecuted(struct json *json, const sd3_loop *loop)
{
    if (loop->unexecuted_count == 0)
        return;
    sd3i_emit(json, ", \"unexecuted\": [");
    for (size_t i = 0; i < loop->unexecuted_count; i++)
        sd3i_emit(json, "%s%" PRIu32, comma(i), loop->unexecuted[i]);
    sd3i_emit(json, "]");
}

static void emit_place(struct json *json, const sd3_site *sites, size_t index)
{
    sd3i_start_record(json, index, sd3i_place_of_site(&sites[index]));
    sd3i_emit_text_if_known(json, "variable", sites[index].info.variable);
    sd3i_emit(json, "}");
}

static void emit_unexecuted(struct json *json, size_t index)
{
    emit_place(json, json->profile->unexecuted, index);
}

static void emit_reached(struct json *json, size_t index)
{
    emit_place(json, json->profile->reached, index);
}

static void emit_source(struct json *json, size_t index)
{
    const sd3_source_info *source = &json->profile->sources[index];
    sd3i_emit(json, "%s{", new_line(index));
    sd3i_emit_text(json, "file", source->file);
    sd3i_emit_text_if_known(json, "directory", source->directory);
    sd3i_emit_text_if_known(json, "md5", source->md5);
    sd3i_emit(json, "}");
}

void sd3i_emit_code(struct json *json)
{
    const sd3_profile *profile = json->profile;
    if (profile->unexecuted_count)
        sd3i_emit_array(json, "unexecuted", profile->unexecuted_count, emit_unexecuted);
    if (profile->reached_count)
        sd3i_emit_array(json, "reached", profile->reached_count, emit_reached);
    if (profile->source_count)
        sd3i_emit_array(json, "sources", profile->source_count, emit_source);
}
