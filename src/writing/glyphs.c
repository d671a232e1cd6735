#include "writing/glyphs.h"

#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <wchar.h>

static locale_t unicode; /* Or none, if the system lacks it. */

static void open_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static unsigned width_of(uint32_t character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, open_unicode);
    if (!unicode)
        return 1;
    locale_t usual = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    (void)uselocale(usual);
    return width < 0 ? 1 : (unsigned)width;
}

struct glyph sd3i_glyph(const char *text)
{
    const struct glyph escape = {1, sizeof "\\xHH" - 1, true};
    unsigned length = (unsigned)printable_length(text);
    if (length <= 1)
        return length ? (struct glyph){1, 1} : escape;
    return (struct glyph){length, width_of(utf8_character(text, length))};
}

size_t sd3i_text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        struct glyph glyph = sd3i_glyph(text);
        text += glyph.length;
        width += glyph.width;
    }
    return width;
}

size_t sd3i_fit_text(const char *text, size_t length, size_t width)
{
    size_t kept = 0;
    while (kept < length) {
        struct glyph glyph = sd3i_glyph(text + kept);
        if (glyph.width > width)
            break;
        width -= glyph.width;
        kept += glyph.length;
    }
    return kept;
}
