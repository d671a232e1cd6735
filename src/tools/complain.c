#include "tools/complain.h"

#include "base/utf8.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Messages must work when memory has run out, so they are cut here. It holds two paths. */
enum {
    LONGEST_MESSAGE = 10000
};

struct message {
    char text[LONGEST_MESSAGE + sizeof "\\xff"];
};

void (*before_complaint)(void);

__attribute__((format(printf, 2, 0))) static void compose(struct message *message,
                                                          const char *format, va_list arguments)
{
    char raw[LONGEST_MESSAGE];
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    char *end = message->text;
    for (const char *at = raw; *at && end < message->text + LONGEST_MESSAGE;) {
        size_t length = printable_length(at);
        if (length)
            end = mempcpy(end, at, length);
        else
            end += snprintf(end, sizeof "\\xff", "\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
    *end = '\0';
}

bool complain(const char *format, ...)
{
    struct message message;
    va_list arguments;
    va_start(arguments, format);
    compose(&message, format, arguments);
    va_end(arguments);
    if (before_complaint)
        before_complaint();
    warnx("%s", message.text);
    return false;
}

void tell(const char *format, ...)
{
    struct message message;
    va_list arguments;
    va_start(arguments, format);
    compose(&message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s\n", message.text);
}
