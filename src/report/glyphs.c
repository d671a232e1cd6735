#include "report/glyphs.h"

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

/* Marks of direction, separators of lines, and spaces of no width. */
static bool is_deceptive(uint32_t character)
{
    return character == 0x061C || character == 0x200B || character == 0x200E ||
           character == 0x200F || (character >= 0x2028 && character <= 0x202E) ||
           (character >= 0x2060 && character <= 0x206F) || character == 0xFEFF;
}

struct glyph sd3i_glyph(const char *text)
{
    const struct glyph escape = {1, sizeof "\\xHH" - 1, true};
    unsigned length = (unsigned)printable_length(text);
    if (length <= 1)
        return length ? (struct glyph){1, 1} : escape;
    uint32_t character = (unsigned char)text[0] & (0x7FU >> length);
    for (unsigned i = 1; i < length; i++)
        character = character << 6 | ((unsigned char)text[i] & 0x3FU);
    return is_deceptive(character) ? escape : (struct glyph){length, width_of(character)};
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
