/* mutate_text.c - changes whole values, fields and lines of JSON or a text trace. Changing bytes
   seldom gets past the syntax. */
#include "exercise.h"

#include "base/compiler.h"
#include "support/random.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_COPIED = 400
};

struct text {
    char *bytes;
    size_t size;
    size_t capacity;
    struct random random;
};

struct span {
    size_t start;
    size_t end;
};

/* The stretch around a random byte that has none of the separators. */
static struct span pick(struct text *text, const char *separators)
{
    size_t at = random_below(&text->random, text->size);
    struct span span = {at, at};
    while (span.start > 0 && !strchr(separators, text->bytes[span.start - 1]))
        span.start--;
    while (span.end < text->size && !strchr(separators, text->bytes[span.end]))
        span.end++;
    return span;
}

static void replace(struct text *text, struct span span, const char *bytes, size_t count)
{
    char copy[MOST_COPIED];
    size_t size = text->size - (span.end - span.start) + count;
    if (count > MOST_COPIED || size > text->capacity || size == 0)
        return;
    memcpy(copy, bytes, count);
    memmove(text->bytes + span.start + count, text->bytes + span.end, text->size - span.end);
    memcpy(text->bytes + span.start, copy, count);
    text->size = size;
}

/* Between separators: a value is what follows a key, or any number. */
static struct span pick_value(struct text *text)
{
    struct span span = {0};
    for (int tries = 0; tries < 20; tries++) {
        span = pick(text, " \n=:,[]{}");
        if (span.start < span.end &&
            (span.end == text->size || !strchr("=:", text->bytes[span.end])))
            break;
    }
    return span;
}

static void change_number(struct text *text, struct span span)
{
    char digits[24] = "";
    memcpy(digits, text->bytes + span.start, min_u64(span.end - span.start, sizeof digits - 1));
    uint64_t old = strtoull(digits, NULL, 0), power = UINT64_C(1)
                                                      << random_below(&text->random, 64);
    const uint64_t numbers[] = {0,
                                1,
                                2,
                                old + 1,
                                old - 1,
                                old + 4,
                                2 * old,
                                power,
                                power - 1,
                                -power,
                                random_below(&text->random, 40),
                                random_below(&text->random, 3000)};
    int count = snprintf(digits, sizeof digits, "%" PRIu64,
                         numbers[random_below(&text->random, COUNT_OF(numbers))]);
    replace(text, span, digits, (size_t)count);
}

static void change_value(struct text *text)
{
    static const char *const constants[] = {"true", "false", "null"};
    struct span span = pick_value(text), other = pick_value(text);
    if (span.start == span.end)
        return;
    const char *old = text->bytes + span.start;
    if (isdigit((unsigned char)*old)) {
        change_number(text, span);
    } else if (*text->bytes == '{' && *old != '"') {
        const char *constant = constants[random_below(&text->random, COUNT_OF(constants))];
        replace(text, span, constant, strlen(constant));
    } else {
        for (int tries = 0; tries < 20 && other.start < other.end &&
                            isdigit((unsigned char)text->bytes[other.start]);
             tries++)
            other = pick_value(text);
        replace(text, span, text->bytes + other.start, other.end - other.start);
    }
}

/* Drops a part and its separator, or copies them to the start of another part. */
static void move_part(struct text *text, const char *separators)
{
    struct span part = pick(text, separators);
    size_t place = pick(text, separators).start;
    part.end += part.end < text->size;
    if (random_one_in(&text->random, 2))
        replace(text, part, "", 0);
    else
        replace(text, (struct span){place, place}, text->bytes + part.start, part.end - part.start);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    struct text text = {(char *)data, size, most, {seed}};
    uint64_t choice = random_below(&text.random, 8);
    if (size == 0 || size > most || choice < 2)
        return LLVMFuzzerMutate(data, size, most);
    if (choice < 6)
        change_value(&text);
    else if (choice == 6)
        move_part(&text, "\n");
    else
        move_part(&text, *data == '{' ? ",{" : " ");
    return text.size;
}
