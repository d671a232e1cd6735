/* sites.c - loading sites and objects. */
#include "report/load/parts.h"

#include "report/load/words.h"
#include "writing/place.h"

const char *sd3i_read_name(const struct field *record, const char *file, uint32_t line,
                           uint32_t column)
{
    const struct place place = {
        .name = sd3i_read_text(record, "name"), .file = file, .line = line, .column = column};
    return sd3i_is_named_for_location(&place) ? NULL : place.name;
}

sd3_ref sd3i_read_object(const struct field *record, const char *key)
{
    const sd3_profile *profile = profile_of(record);
    sd3_ref object = sd3i_read_ref(record, key, profile->object_count);
    return object ? object + (sd3_ref)profile->site_count : 0;
}

static void load_site(const struct field *item, void *target, const void *first_id)
{
    sd3_site *site = target;
    sd3_site_info *info = &site->info;
    sd3i_check_id(item);
    site->id = (uint32_t)(*(const size_t *)first_id + item->index);
    site->narrowest = sd3i_read_u64(item, "narrowest");
    site->ordinal = sd3i_read_u32(item, "ordinal");
    info->file = sd3i_read_text(item, "file");
    info->line = sd3i_read_u32(item, "line");
    info->column = sd3i_read_u32(item, "column");
    info->name = sd3i_read_name(item, info->file, info->line, info->column);
    info->function = sd3i_read_text(item, "function");
    info->variable = sd3i_read_text(item, "variable");
    info->flags = sd3i_read_words(item, "flags", sd3_site_flag_name);
    if (sd3i_read_boolean(item, "machine_code"))
        info->flags |= SD3_SITE_MACHINE_CODE;
    info->object = sd3i_read_object(item, "object");
    info->loop = sd3i_read_ref(item, "loop", profile_of(item)->loop_count);
    info->update = sd3i_read_word(item, "update", operator_word);
    info->needed_by = sd3i_read_u32(item, "needed_by");
}

const sd3_site *sd3i_load_site_list(const struct field *root, const char *key, size_t first_id,
                                    size_t *count)
{
    sd3i_count_items(root, key, SD3_MAX_SITES);
    return sd3i_load_items(root, key, sizeof(sd3_site), count, load_site, &first_id);
}

void sd3i_load_sites(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    profile->sites = sd3i_load_site_list(root, "sites", 0, &profile->site_count);
    profile->objects =
        sd3i_load_site_list(root, "objects", profile->site_count, &profile->object_count);
}
