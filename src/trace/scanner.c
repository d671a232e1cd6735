#include "trace/scanner.h"

#include "base/compiler.h"
#include "base/utf8.h"

#include <sd3/events.h>

#include <string.h>

enum {
    LONGEST_LINE = SOURCE_MOST_WANTED - 1,
    MOST_SHOWN = 48,
    NOT_A_DIGIT = 16
};

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\v' || byte == '\f';
}

static const char *end_of_word(const char *text)
{
    while ((unsigned char)*text > ' ' || (*text && !is_blank(*text)))
        text++;
    return text;
}

/* A table, because decimal digits and letters alternate unpredictably in an address. */
static unsigned digit_value(char byte)
{
    static const uint8_t values_plus_one[256] = {
        ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
        ['A'] = 11, 12, 13, 14, 15, 16,              //
        ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return values_plus_one[(unsigned char)byte] - 1U;
}

static bool looks_like_utf16(const struct source *source)
{
    const char *start = source->next;
    if (source_available(source) < 4)
        return false;
    return memcmp(start, "\xFF\xFE", 2) == 0 || memcmp(start, "\xFE\xFF", 2) == 0 ||
           (!start[0] == !start[2] && !start[1] == !start[3] && !start[0] != !start[1]);
}

/* Gives the length of the next line, reading until all of it is in the source. */
static bool measure_line(struct scanner *scanner, size_t *length)
{
    struct source *source = scanner->source;
    for (*length = 0;;) {
        *length += strcspn(source->next + *length, "\r\n");
        if (*length > LONGEST_LINE)
            return sd3i_fail(scanner->failure, SD3_E_LIMIT, "the line is longer than 2 MiB");
        if (*length < source_available(source))
            return source->next[*length] ||
                   sd3i_fail(scanner->failure, SD3_E_SYNTAX,
                             "a NUL byte: this is neither text nor a binary trace");
        if (!sd3i_source_want(source, *length + 1))
            break;
    }
    /* A line that an error cuts off may look whole, so it is dropped. */
    *scanner->failure = source->failure;
    return *length > 0 && !source->failure.status;
}

bool sd3i_scan_line(struct scanner *scanner)
{
    struct source *source = scanner->source;
    if (scanner->line_number++ == 0 && looks_like_utf16(source))
        return sd3i_fail(scanner->failure, SD3_E_SYNTAX,
                         "the text is in UTF-16 or UTF-32: save it as UTF-8");
    if (scanner->after_return && sd3i_source_want(source, 1) && *source->next == '\n')
        source->next++;

    size_t length;
    if (!measure_line(scanner, &length))
        return false;
    char *line = source->next;
    source->next += min_u64(length + 1, source_available(source));
    scanner->after_return = line[length] == '\r';
    line[length] = '\0';

    /* Joining files puts byte-order marks at the start of later lines too. */
    scanner->line = scanner->cursor = memcmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;
    return true;
}

bool sd3i_scan_more(struct scanner *scanner)
{
    const char *cursor = scanner->cursor;
    while (is_blank(*cursor))
        cursor++;
    scanner->cursor = cursor;
    return *cursor && *cursor != '#';
}

bool sd3i_scan_word(struct scanner *scanner, struct word *word)
{
    bool present = sd3i_scan_more(scanner);
    word->text = scanner->cursor;
    scanner->cursor = end_of_word(word->text);
    word->length = (size_t)(scanner->cursor - word->text);
    return present || sd3i_fail(scanner->failure, SD3_E_SYNTAX, "missing operand: expected '%s'",
                                scanner->usage);
}

bool sd3i_scan_end(struct scanner *scanner)
{
    struct word extra;
    if (!sd3i_scan_more(scanner))
        return true;
    sd3i_scan_word(scanner, &extra);
    return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "extra operand '%s': expected '%s'",
                     sd3i_show_word(scanner, extra), scanner->usage);
}

bool sd3i_scan_key(struct scanner *scanner, struct word *key)
{
    if (!sd3i_scan_word(scanner, key))
        return false;
    const char *equals = memchr(key->text, '=', key->length);
    if (!equals)
        return sd3i_reject_word(scanner, "expected KEY=VALUE, not", *key,
                                "; a value with blanks needs double quotes");
    key->length = (size_t)(equals - key->text);
    scanner->cursor = equals + 1;
    return true;
}

/* Replaces each \xHH by its byte. */
static bool copy_value(struct scanner *scanner, const char *from, const char *end, bool escaped,
                       char *text)
{
    size_t length = 0;
    for (; from < end; length++) {
        if (length == SD3_MAX_TEXT)
            return sd3i_fail(scanner->failure, SD3_E_LIMIT, "a value is longer than 65535 bytes");
        if (!escaped || *from != '\\') {
            text[length] = *from++;
            continue;
        }
        unsigned high = digit_value(from[2]);
        unsigned low = digit_value(from[3]);
        if (from[1] != 'x' || (high | low) >= NOT_A_DIGIT || (high | low) == 0)
            return sd3i_fail(scanner->failure, SD3_E_SYNTAX,
                             "bad escape: in e\"...\" a backslash starts \\x01 to \\xff");
        text[length] = (char)(high << 4 | low);
        from += 4;
    }
    text[length] = '\0';
    return true;
}

bool sd3i_scan_value(struct scanner *scanner, char *text)
{
    const char *start = scanner->cursor;
    bool escaped = start[0] == 'e' && start[1] == '"';
    if (!escaped && *start != '"') {
        scanner->cursor = end_of_word(start);
        return copy_value(scanner, start, scanner->cursor, false, text);
    }
    start += escaped ? 2 : 1;
    const char *end = strchr(start, '"');
    if (!end)
        return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "unterminated quote");
    scanner->cursor = end + 1;
    if (end_of_word(end + 1) != end + 1)
        return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "a blank must follow a closing quote");
    return copy_value(scanner, start, end, escaped, text);
}

bool sd3i_parse_number(struct scanner *scanner, struct word word, uint64_t most, uint64_t *number)
{
    bool hex = word.length > 2 && word.text[0] == '0' && (word.text[1] | 0x20) == 'x';
    unsigned base = hex ? 16 : 10;
    bool valid = word.length > 0;
    bool overflow = false;
    uint64_t value = 0;
    for (size_t i = hex ? 2 : 0; i < word.length; i++) {
        unsigned digit = digit_value(word.text[i]);
        valid &= digit < base;
        overflow |= __builtin_mul_overflow(value, base, &value);
        overflow |= __builtin_add_overflow(value, digit, &value);
    }
    *number = value;
    if (!valid)
        return sd3i_reject_word(scanner, "bad number", word, ": use decimal digits or 0x and hex");
    return (!overflow && value <= most) ||
           sd3i_reject_word(scanner, "the number", word, " is too large");
}

const char *sd3i_show_word(struct scanner *scanner, struct word word)
{
    char *out = scanner->shown;
    size_t i = 0;
    while (i < min_u64(word.length, MOST_SHOWN)) {
        size_t length = printable_length(word.text + i);
        if (length)
            out = mempcpy(out, word.text + i, length);
        else
            out += snprintf(out, sizeof "\\xff", "\\x%02x", (unsigned char)word.text[i]);
        i += length ? length : 1;
    }
    stpcpy(out, i < word.length ? "..." : "");
    return scanner->shown;
}

bool sd3i_reject_word(struct scanner *scanner, const char *before, struct word word,
                      const char *after)
{
    return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "%s '%s'%s", before,
                     sd3i_show_word(scanner, word), after);
}
