/* diff_json.c - a diff of two profiles as JSON. Ids are those of the saved profiles. */
#include "report/formats.h"

#include "writing/json_writer.h"

#include <inttypes.h>

/* Leaves the object open. */
static void start_place(struct json *json, const char *key, ptrdiff_t index, struct place place)
{
    sd3i_emit(json, ", \"%s\": {\"id\": %td, ", key, index);
    sd3i_emit_name_and_location(json, place);
}

static void emit_side(struct json *json, const char *key, const sd3_loop *loop, double share)
{
    if (!loop) {
        sd3i_emit(json, ", \"%s\": null", key);
        return;
    }
    start_place(json, key, loop_index(json, loop->id), sd3i_place_of_loop(loop));
    sd3i_emit_fraction(json, "share", share);
    sd3i_emit_advice(json, loop);
    sd3i_emit(json, "}");
}

static void emit_end(struct json *json, const char *key, uint32_t id)
{
    const sd3_site *site = sd3_find_site(json->profile, id);
    start_place(json, key, site_index(json, id), sd3i_place_of_site(site));
    sd3i_emit_text_if_known(json, "variable", site->info.variable);
    sd3i_emit(json, "}");
}

static void emit_dependences(struct json *json, const char *key,
                             const sd3_dependence *const *dependences, size_t count)
{
    sd3i_emit(json, ", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        const sd3_dependence *dependence = dependences[i];
        sd3i_emit(json, "%s\n   {\"type\": \"%s\"", i ? "," : "",
                  sd3_dependence_type_name(dependence->type));
        emit_end(json, "source", dependence->source);
        emit_end(json, "sink", dependence->sink);
        sd3i_emit(json, ", \"count\": %" PRIu64 "}", dependence->count);
    }
    sd3i_emit(json, "]");
}

bool sd3i_write_diff_as_json(const sd3_diff *diff, FILE *output)
{
    struct json before = {diff->before, output}, after = {diff->after, output};
    sd3i_emit(&after,
              "{\"format\": 1, \"diff\": true, \"whole\": {\"before\": %s, \"after\": %s}, "
              "\"unchanged\": %zu",
              boolean(sd3_profile_is_whole(diff->before)),
              boolean(sd3_profile_is_whole(diff->after)), diff->unchanged_count);
    sd3i_emit_texts(&after, "edited_files", diff->edited_files, diff->edited_file_count);
    sd3i_emit(&after, ",\n \"loops\": [");
    for (size_t i = 0; i < diff->loop_count; i++) {
        const sd3_loop_change *change = &diff->loops[i];
        sd3i_emit(&after, "%s{\"id\": %zu", new_line(i), i);
        sd3i_emit_words(&after, "changes", change->changes, sd3_change_name);
        emit_side(&before, "before", change->before, change->share_before);
        emit_side(&after, "after", change->after, change->share_after);
        emit_dependences(&after, "appeared", change->appeared, change->appeared_count);
        emit_dependences(&before, "vanished", change->vanished, change->vanished_count);
        sd3i_emit(&after, "}");
    }
    sd3i_emit(&after, "]}\n");
    return !before.out_of_memory && !after.out_of_memory;
}
