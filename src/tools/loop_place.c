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

/* Of MODULE+0xOFFSET. 0 if the text has another form. */
static uint64_t offset_in(const char *text, size_t *module_length)
{
    const char *plus = text ? strrchr(text, '+') : NULL;
    if (!plus || plus == text || strncmp(plus, "+0x", 3) != 0)
        return 0;
    char *end;
    uint64_t offset = strtoull(plus + 1, &end, 16);
    if (*end)
        return 0;
    *module_length = (size_t)(plus - text);
    return offset;
}

static bool take_line(const char *text, struct loop_place *place)
{
    text = without_dots(text);
    *place = (struct loop_place){text, strlen(text)};
    uint32_t last = take_number(place), first = take_number(place);
    place->line = first ? first : last;
    place->column = first ? last : 0;
    return last;
}

bool loop_place_parse_line(const char *option, const char *text, struct loop_place *place)
{
    return take_line(text, place) || complain("%s takes FILE:LINE, not '%s'", option, text);
}

bool loop_place_parse(const char *option, const char *text, struct loop_place *place)
{
    return take_line(text, place) ||
           (place->offset = offset_in(place->text, &place->file_length)) ||
           complain("%s takes FILE:LINE or MODULE+0xOFFSET, not '%s'", option, text);
}

bool loop_place_take_name(const char *text, struct loop_place *place)
{
    if (!*text || take_line(text, place) || offset_in(text, &place->file_length))
        return false;
    *place = (struct loop_place){text, strlen(text), .is_name = true};
    return true;
}

static bool is_tail(const char *tail, size_t length, const char *whole, size_t whole_length)
{
    if (length > whole_length)
        return false;
    const char *start = whole + whole_length - length;
    return memcmp(start, tail, length) == 0 && (start == whole || start[-1] == '/');
}

struct loop_place loop_place_of(const sd3_loop_info *loop)
{
    if (loop->file) {
        const char *file = without_dots(loop->file);
        return (struct loop_place){file, strlen(file), loop->line, loop->column};
    }
    struct loop_place place = {loop->name};
    place.offset = offset_in(loop->name, &place.file_length);
    return place;
}

bool loop_place_has_file(const struct loop_place *place, const char *file)
{
    if (!file || !*(file = without_dots(file)))
        return false;
    return is_tail(place->text, place->file_length, file, strlen(file)) ||
           (place->text[0] == '/' && is_tail(file, strlen(file), place->text, place->file_length));
}

bool loop_place_shares_file(const struct loop_place *place, const sd3_loop_info *loop)
{
    if (!place->offset)
        return loop_place_has_file(place, loop->file);
    struct loop_place own = loop_place_of(loop);
    return own.offset && is_tail(own.text, own.file_length, place->text, place->file_length);
}

bool loop_place_names(const struct loop_place *place, const sd3_loop_info *loop)
{
    if (place->is_name)
        return loop->name && strcmp(loop->name, place->text) == 0;
    struct loop_place own = loop_place_of(loop);
    return own.line == place->line && own.offset == place->offset &&
           (!place->column || own.column == place->column) && loop_place_shares_file(place, loop);
}
