#include "merge/keys.h"

#include "base/text.h"

#include <sd3/evidence.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

sd3_site sd3i_place_of_loop_in(const sd3_profile *profile, size_t index)
{
    const sd3_loop_info *info = &profile->loops[index].info;
    return (sd3_site){profile->loops[index].id,
                      {info->name, info->file, info->function, NULL, info->line, info->column},
                      .ordinal = profile->evidence ? profile->evidence->loops[index].ordinal : 0};
}

/* Saved profiles call a place that has no name by its file and line. */
static bool is_called_by_place(const sd3_site_info *info)
{
    if (!has_text(info->name) || !has_text(info->file))
        return !has_text(info->name);
    char rest[32] = "";
    if (info->line)
        (void)snprintf(rest, sizeof rest, ":%" PRIu32, info->line);
    if (info->line && info->column)
        (void)snprintf(rest + strlen(rest), sizeof rest / 2, ":%" PRIu32, info->column);
    size_t length = strlen(info->file);
    return strncmp(info->name, info->file, length) == 0 && strcmp(info->name + length, rest) == 0;
}

/* Or, without a file, by the tracer's id, as in "site12". Returns 1 + that id, or 0. */
static uint32_t find_unnamed_id(const sd3_site *place, bool is_loop)
{
    const char *name = place->info.name, *word = word_for_place(is_loop);
    if (has_text(place->info.file) || !has_text(name))
        return has_text(place->info.file) ? 0 : place->id + 1;
    if (!starts_with(name, word))
        return 0;
    char made[32];
    uint32_t id = (uint32_t)strtoul(name + strlen(word), NULL, 10);
    (void)snprintf(made, sizeof made, "%s%" PRIu32, word, id);
    return strcmp(made, name) == 0 ? id + 1 : 0;
}

struct place_key sd3i_key_of_place(struct files *files, uint32_t profile, const sd3_site *place,
                                   bool is_loop)
{
    const sd3_site_info *info = &place->info;
    struct place_key key = {.file = sd3i_find_file(files, profile, info->file),
                            .variable = sd3i_number_text(&files->texts, info->variable),
                            .line = info->line,
                            .column = info->column,
                            .update = info->update,
                            .ordinal = place->ordinal,
                            .unnamed_id = find_unnamed_id(place, is_loop)};
    if (!key.unnamed_id && !is_called_by_place(info))
        key.name = sd3i_number_text(&files->texts, info->name);
    /* A loop's function is that of whichever copy came first. */
    if (!is_loop || !info->line)
        key.function = sd3i_number_text(&files->texts, info->function);
    return key;
}
