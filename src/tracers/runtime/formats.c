/* What a call of the printf family touches, when the plugin cannot see its format or arguments. */
#include "runtime.h"

#include "tracers/format.h"

/* NOLINTBEGIN(bugprone-branch-clone): the branches take arguments of different types. */
static void skip_number(struct conversion conversion, va_list *arguments)
{
    if (conversion.kind == CONVERTS_REAL && conversion.bytes > sizeof(double))
        (void)va_arg(*arguments, long double);
    else if (conversion.kind == CONVERTS_REAL)
        (void)va_arg(*arguments, double);
    else if (conversion.bytes > sizeof(int))
        (void)va_arg(*arguments, long long);
    else
        (void)va_arg(*arguments, int);
}
/* NOLINTEND(bugprone-branch-clone) */

static void follow_conversion(uint64_t segments, struct conversion conversion, va_list *arguments)
{
    if (conversion.star_width)
        (void)va_arg(*arguments, int);
    if (conversion.star_precision)
        conversion.precision = (uint64_t)va_arg(*arguments, int);
    if (conversion.kind == CONVERTS_STRING) {
        const char *text = va_arg(*arguments, const char *);
        run_range(segments + LENT_READ, text, sd3rt_string_size(text, conversion.precision));
    } else if (conversion.kind == CONVERTS_COUNT) {
        run_range(segments + LENT_WRITE, va_arg(*arguments, void *), conversion.bytes);
    } else if (conversion.kind != CONVERTS_NOTHING) {
        skip_number(conversion, arguments);
    }
}

void sd3rt_format_list(uint64_t segments, const char *format, va_list arguments)
{
    if (!format || !is_tracing())
        return;
    va_list left;
    va_copy(left, arguments);
    for (struct conversion next; take_conversion(&format, false, &next);) {
        if (next.kind == CONVERTS_UNKNOWN) {
            sd3rt_run_segment(segments + LENT_HAZARD);
            break;
        }
        follow_conversion(segments, next, &left);
    }
    va_end(left);
}

void sd3rt_format(uint64_t segments, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sd3rt_format_list(segments, format, arguments);
    va_end(arguments);
}
