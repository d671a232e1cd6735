#include "tools/complain.h"

#include <err.h>
#include <stdarg.h>

void (*before_complaint)(void);

bool complain(const char *format, ...)
{
    if (before_complaint)
        before_complaint();
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    return false;
}
