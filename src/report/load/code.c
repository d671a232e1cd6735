/* code.c - loading source files, and the code that never ran. */
#include "report/load/parts.h"

#include <sd3/regions.h>

#include <string.h>

static void load_source(const struct field *item, void *target, const void *context)
{
    (void)context;
    const size_t digits = sizeof SD3_UNMATCHED_MD5 - 1;
    sd3_source_info *source = target;
    source->file = sd3i_need_text(item, "file");
    source->directory = sd3i_read_text(item, "directory");
    source->md5 = sd3i_read_text(item, "md5");
    if (failed(item))
        return;
    sd3i_demand(item, "md5",
                !source->md5 ||
                    (strspn(source->md5, "0123456789abcdef") == digits && !source->md5[digits]),
                "must be 32 lower-case hex digits");
    sd3i_demand(item, ITSELF, !item->index || strcmp(source[-1].file, source->file) < 0,
                "is out of order: sources go by the bytes of their files' names");
}

void sd3i_load_code(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    size_t first_id = profile->site_count + profile->object_count +
                      (profile->regions ? profile->regions->call_count : 0);
    profile->unexecuted =
        sd3i_load_site_list(root, "unexecuted", first_id, &profile->unexecuted_count);
    profile->reached = sd3i_load_site_list(root, "reached", first_id + profile->unexecuted_count,
                                           &profile->reached_count);
    LOAD_ITEMS(root, "sources", profile->sources, profile->source_count, load_source, NULL);
}

static void load_unexecuted_index(const struct field *item, void *target, const void *count)
{
    const uint32_t *index = target;
    sd3i_load_index(item, target, count);
    sd3i_demand(item, ITSELF, !item->index || index[-1] < *index, "is out of order");
}

void sd3i_load_unexecuted(const struct field *record, sd3_loop *loop)
{
    if (sd3i_has_field(record, "unexecuted"))
        LOAD_ITEMS(record, "unexecuted", loop->unexecuted, loop->unexecuted_count,
                   load_unexecuted_index, &profile_of(record)->unexecuted_count);
}
