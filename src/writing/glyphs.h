/* glyphs.h - how text that may hold any bytes looks on a terminal, whatever the locale. */
#ifndef SD3_WRITING_GLYPHS_H
#define SD3_WRITING_GLYPHS_H

#include <stdbool.h>
#include <stddef.h>

/* One character, or one byte that comes out as \xHH. */
struct glyph {
    unsigned length; /* In bytes. */
    unsigned width;  /* In columns. */
    bool is_escaped;
};

/* Escapes controls, stray bytes, and what would hide or reorder text. A zero byte must follow. */
struct glyph sd3i_glyph(const char *text);

size_t sd3i_text_width(const char *text);

/* The bytes of the longest start of `text`, which has `length`, that fits in `width` columns. */
size_t sd3i_fit_text(const char *text, size_t length, size_t width);

#endif
