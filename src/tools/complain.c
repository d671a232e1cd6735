#include "tools/complain.h"

#include <err.h>
#include <stdarg.h>

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    return false;
}
