#include "trace/failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool sd3i_fail(struct failure *failure, sd3_status status, const char *format, ...)
{
    if (failure->status)
        return false;
    failure->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->cause, sizeof failure->cause, format, arguments);
    va_end(arguments);
    return false;
}

bool sd3i_fail_memory(struct failure *failure)
{
    return sd3i_fail(failure, SD3_E_MEMORY, "%s", sd3_status_text(SD3_E_MEMORY));
}

bool sd3i_fail_io(struct failure *failure)
{
    char words[128];
    return sd3i_fail(failure, SD3_E_IO, "%s", strerror_r(errno, words, sizeof words));
}
