#include "tools/loop_place.h"

#include "tools/complain.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *without_dots(const char *path)
{
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    return path;
}

/* Takes ":NUMBER" off the end of the file's name. 0 if it is not there. */
static uint32_t take_number(struct loop_place *place)
{
    const char *colon = memrchr(place->text, ':', place->file_length);
    if (!colon || colon == place->text || !isdigit((unsigned char)colon[1]))
        return 0;
    char *end;
    unsigned long number = strtoul(colon + 1, &end, 10);
    if (number == 0 || number > UINT32_MAX || end != place->text + place->file_length)
        return 0;
    place->file_length = (size_t)(colon - place->text);
    return (uint32_t)number;
}

bool loop_place_parse(const char *option, const char *text, struct loop_place *place)
{
    text = without_dots(text);
    *place = (struct loop_place){text, strlen(text)};
    uint32_t last = take_number(place), first = take_number(place);
    place->line = first ? first : last;
    place->column = first ? last : 0;
    return last || complain("%s takes FILE:LINE, not '%s'", option, text);
}

static bool is_tail(const char *tail, size_t length, const char *whole, size_t whole_length)
{
    if (length > whole_length)
        return false;
    const char *start = whole + whole_length - length;
    return memcmp(start, tail, length) == 0 && (start == whole || start[-1] == '/');
}

bool loop_place_has_file(const struct loop_place *place, const char *file)
{
    if (!file || !*(file = without_dots(file)))
        return false;
    return is_tail(place->text, place->file_length, file, strlen(file)) ||
           (place->text[0] == '/' && is_tail(file, strlen(file), place->text, place->file_length));
}

bool loop_place_names(const struct loop_place *place, const sd3_loop_info *loop)
{
    return loop->line == place->line && (!place->column || loop->column == place->column) &&
           loop_place_has_file(place, loop->file);
}
