#include "writing/place.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows the file or the kind in a location. */
struct ending {
    char text[sizeof ":4294967295:4294967295"];
};

static struct ending position_of(const struct place *place)
{
    struct ending ending = {""};
    if (place->line && place->column)
        (void)snprintf(ending.text, sizeof ending.text, ":%" PRIu32 ":%" PRIu32, place->line,
                       place->column);
    else if (place->line)
        (void)snprintf(ending.text, sizeof ending.text, ":%" PRIu32, place->line);
    return ending;
}

/* NULL if it starts otherwise. */
static const char *after(const char *text, const char *start)
{
    return text && starts_with(text, start) ? text + strlen(start) : NULL;
}

bool sd3i_is_named_for_location(const struct place *place)
{
    const char *ending = is_known(place->file) ? after(place->name, place->file) : NULL;
    return ending && strcmp(ending, position_of(place).text) == 0;
}

/* The JSON calls a nameless site by its location, or as in "site12". Reports must not tell that
   from a site that was never saved. */
static struct place without_made_up_name(struct place place)
{
    const char *digits = is_known(place.file) ? NULL : after(place.name, place.kind);
    if (digits) {
        struct ending plain;
        uint32_t id = (uint32_t)strtoul(digits, NULL, 10);
        (void)snprintf(plain.text, sizeof plain.text, "%" PRIu32, id);
        if (strcmp(digits, plain.text) == 0) {
            place.id = id;
            place.name = NULL;
        }
    } else if (sd3i_is_named_for_location(&place)) {
        place.name = NULL;
    }
    return place;
}

struct place sd3i_place_of_site(const sd3_site *site)
{
    const sd3_site_info *info = &site->info;
    return without_made_up_name((struct place){"site", site->id, info->name, info->file,
                                               info->function, info->line, info->column});
}

struct place sd3i_place_of_loop(const sd3_loop *loop)
{
    const sd3_loop_info *info = &loop->info;
    return without_made_up_name((struct place){"loop", loop->id, info->name, info->file,
                                               info->function, info->line, info->column});
}

/* It goes by its index, as a saved profile has no other id for it. */
struct place sd3i_place_of_pragma(const sd3_profile *profile, const sd3_pragma *pragma)
{
    return (struct place){"pragma", (uint32_t)(pragma - profile->pragmas), .file = pragma->file,
                          .line = pragma->line};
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
    if (is_known(place->file))
        length = asprintf(&text, "%s%s", place->file, position_of(place).text);
    else if (is_known(place->name))
        length = asprintf(&text, "%s", place->name);
    else
        length = asprintf(&text, "%s%" PRIu32, place->kind, place->id);
    return length < 0 ? NULL : text;
}
