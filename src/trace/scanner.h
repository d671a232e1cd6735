/*
 * scanner.h - the lines, words, numbers and values of a text trace.
 *
 * Those that return bool have recorded a failure when they return false, unless they say otherwise.
 */
#ifndef SD3_TRACE_SCANNER_H
#define SD3_TRACE_SCANNER_H

#include "trace/source.h"

struct word {
    const char *text;
    size_t length;
};

struct scanner {
    struct source *source;
    struct failure *failure;
    uint64_t line_number;
    const char *line;   /* Ends with NUL, and lasts until the next line is taken. */
    const char *cursor; /* In the line. */
    const char *usage;  /* The form that the line should have, for messages. */
    bool after_return;  /* The last line ended with CR, which an LF may follow. */
    char shown[256];
};

/* False at the end of the input, too. */
bool sd3i_scan_line(struct scanner *scanner);

/* Whether the line has another word. This never fails. */
bool sd3i_scan_more(struct scanner *scanner);

bool sd3i_scan_word(struct scanner *scanner, struct word *word);
bool sd3i_scan_end(struct scanner *scanner);

/* Takes `key=` and leaves the cursor at the value. */
bool sd3i_scan_key(struct scanner *scanner, struct word *key);

/* Takes a bare, quoted or escaped value into `text`, which has room for SD3_MAX_TEXT + 1 bytes. */
bool sd3i_scan_value(struct scanner *scanner, char *text);

bool sd3i_parse_number(struct scanner *scanner, struct word word, uint64_t most, uint64_t *number);

/* The start of a word, safe to print. It lasts until the next call. */
const char *sd3i_show_word(struct scanner *scanner, struct word word);

/* Fails with SD3_E_SYNTAX and the message "<before> '<word>'<after>". */
bool sd3i_reject_word(struct scanner *scanner, const char *before, struct word word,
                      const char *after);

/* Compares with a lower-case keyword, ignoring case whatever the locale. */
static inline bool word_is(struct word word, const char *keyword)
{
    for (size_t i = 0; i < word.length; i++) {
        char letter = word.text[i];
        if ((letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter) != keyword[i])
            return false;
    }
    return keyword[word.length] == '\0';
}

#endif
