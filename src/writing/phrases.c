#include "writing/phrases.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *keep(struct phrases *phrases, char *text)
{
    if (text && ARRAY_PUSH(phrases->texts, text))
        return text;
    free(text);
    phrases->out_of_memory = true;
    return "";
}

const char *sd3i_phrase(struct phrases *phrases, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(phrases, size < 0 ? NULL : text);
}

const char *sd3i_phrase_count(struct phrases *phrases, uint64_t count, const char *singular,
                              const char *plural)
{
    return sd3i_phrase(phrases, "%s %s", sd3i_group(count).text, count == 1 ? singular : plural);
}

const char *sd3i_phrase_words(struct phrases *phrases, const char *const *words, size_t count)
{
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(words[i]) + 1;
    char *text = calloc(size, 1), *end = text;
    for (size_t i = 0; text && i < count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), words[i]);
    return keep(phrases, text);
}

const char *sd3i_phrase_place(struct phrases *phrases, const struct place *place)
{
    const char *location = keep(phrases, sd3i_locate(place));
    if (!is_known(place->name) || strcmp(place->name, location) == 0)
        return location;
    return is_known(place->file) ? sd3i_phrase(phrases, "%s (%s)", location, place->name)
                                 : place->name;
}

void sd3i_forget_phrases(struct phrases *phrases)
{
    for (size_t i = 0; i < phrases->texts.count; i++)
        free(phrases->texts.items[i]);
    free((void *)phrases->texts.items);
    *phrases = (struct phrases){.out_of_memory = phrases->out_of_memory};
}

struct grouped sd3i_group(uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct grouped grouped = {""};
    char *out = grouped.text;
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return grouped;
}
