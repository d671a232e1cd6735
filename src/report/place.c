#include "report/place.h"

#include "report/formats.h"

#include <inttypes.h>
#include <string.h>

struct place sd3i_place_of_site(const sd3_site *site)
{
    const sd3_site_info *info = &site->info;
    return (struct place){"site",         site->id,   info->name,  info->file,
                          info->function, info->line, info->column};
}

struct place sd3i_place_of_loop(const sd3_loop *loop)
{
    const sd3_loop_info *info = &loop->info;
    return (struct place){"loop",         loop->id,   info->name,  info->file,
                          info->function, info->line, info->column};
}

bool sd3i_share_line(const struct place *a, const struct place *b)
{
    return a->line && a->line == b->line && is_known(a->file) && is_known(b->file) &&
           strcmp(a->file, b->file) == 0;
}

char *sd3i_locate(const struct place *place)
{
    char *text;
    int length;
    if (!is_known(place->file) && is_known(place->name))
        length = asprintf(&text, "%s", place->name);
    else if (!is_known(place->file))
        length = asprintf(&text, "%s%" PRIu32, place->kind, place->id);
    else if (!place->line)
        length = asprintf(&text, "%s", place->file);
    else if (!place->column)
        length = asprintf(&text, "%s:%" PRIu32, place->file, place->line);
    else
        length =
            asprintf(&text, "%s:%" PRIu32 ":%" PRIu32, place->file, place->line, place->column);
    return length < 0 ? NULL : text;
}
