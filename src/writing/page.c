#include "writing/page.h"

#include "writing/glyphs.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void sd3i_say_bytes(struct page *page, const char *bytes, size_t length)
{
    const char *unwritten = bytes, *end = bytes + length;
    for (const char *next = bytes; next < end;) {
        struct glyph glyph = sd3i_glyph(next);
        if (glyph.is_escaped) {
            (void)fwrite(unwritten, 1, (size_t)(next - unwritten), page->output);
            (void)fprintf(page->output, "\\x%02x", (unsigned char)*next);
            unwritten = next + 1;
        }
        next += glyph.length;
        page->column += glyph.width;
    }
    (void)fwrite(unwritten, 1, (size_t)(end - unwritten), page->output);
}

void sd3i_say(struct page *page, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        page->out_of_memory = true;
        return;
    }
    sd3i_say_bytes(page, text, (size_t)size);
    free(text);
}

/* Only the eight basic colours, which a terminal's theme makes readable on its background. */
void sd3i_set_style(struct page *page, enum style style)
{
    static const char *const codes[] = {
        [STYLE_PLAIN] = "\033[m",       [STYLE_STRONG] = "\033[1m",
        [STYLE_GUTTER] = "\033[2m",     [STYLE_MARK] = "\033[1;36m",
        [STYLE_GOOD] = "\033[1;32m",    [STYLE_DOUBTFUL] = "\033[1;35m",
        [STYLE_CURABLE] = "\033[1;33m", [STYLE_BAD] = "\033[1;31m"};
    if (page->has_color)
        (void)fputs(codes[style], page->output);
}

void sd3i_say_styled(struct page *page, enum style style, const char *text)
{
    sd3i_set_style(page, style);
    sd3i_say_bytes(page, text, strlen(text));
    sd3i_set_style(page, STYLE_PLAIN);
}

enum style sd3i_style_of_verdict(sd3_verdict verdict)
{
    static const enum style styles[] = {[SD3_PARALLEL] = STYLE_GOOD,
                                        [SD3_UNKNOWN] = STYLE_DOUBTFUL,
                                        [SD3_RENAMABLE] = STYLE_CURABLE,
                                        [SD3_SERIAL] = STYLE_BAD};
    return styles[verdict];
}

void sd3i_move_to(struct page *page, size_t column)
{
    for (; page->column < column; page->column++)
        (void)fputc(' ', page->output);
}

void sd3i_new_line(struct page *page, int columns)
{
    if (page->owes_gap)
        (void)fprintf(page->output, "\n%*s|", LOOP_INDENT - 2, "");
    page->owes_gap = false;
    if (page->line++ || !page->is_bare)
        (void)fputc('\n', page->output);
    page->column = page->is_bare ? LOOP_INDENT : 0;
    sd3i_move_to(page, (size_t)columns);
}

void sd3i_start_gutter(struct page *page, const char *label, char sign)
{
    sd3i_new_line(page, 0);
    if (page->is_bare)
        return;
    sd3i_set_style(page, STYLE_GUTTER);
    sd3i_say(page, "%*s %c", LOOP_INDENT - 3, label, sign);
    sd3i_set_style(page, STYLE_PLAIN);
}

void sd3i_say_line(struct page *page, const char *text)
{
    sd3i_start_gutter(page, "", '=');
    sd3i_move_to(page, LOOP_INDENT);
    sd3i_say_bytes(page, text, strlen(text));
}

void sd3i_say_lines(struct page *page, int columns, const char *text)
{
    for (const char *line = text; line && *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        sd3i_new_line(page, columns);
        sd3i_say_bytes(page, line, length);
        line += length;
    }
}

void sd3i_start_heading(struct page *page, const struct place *place, enum style style,
                        const char *kind)
{
    struct place location = *place;
    if (is_known(place->file))
        location.name = NULL;
    page->heading_file = place->file;
    sd3i_new_line(page, 0);
    sd3i_set_style(page, STYLE_STRONG);
    sd3i_say_place(page, &location);
    sd3i_say(page, ":");
    sd3i_set_style(page, style);
    sd3i_say(page, " %s:", kind);
    sd3i_set_style(page, STYLE_PLAIN);
    sd3i_say(page, " ");
}

void sd3i_say_paragraph(struct page *page, const char *text)
{
    for (const char *end = strchr(text, '\0'); text < end; text += *text == ' ') {
        size_t length = sd3i_fit_text(text, (size_t)(end - text), SCREEN_WIDTH - page->column);
        const char *blank = text + length < end ? memrchr(text, ' ', length + 1) : NULL;
        if (blank)
            length = (size_t)(blank - text);
        sd3i_say_bytes(page, text, length);
        sd3i_new_line(page, 0);
        text += length;
    }
}

void sd3i_say_left_out(struct page *page, size_t count, size_t shown, const char *singular,
                       const char *plural)
{
    if (count > shown) {
        sd3i_say_line(page, "... and ");
        sd3i_say_count(page, count - shown, singular, plural);
    }
}

void sd3i_say_count(struct page *page, uint64_t count, const char *singular, const char *plural)
{
    sd3i_say(page, "%s %s", sd3i_group(count).text, count == 1 ? singular : plural);
}

void sd3i_say_place(struct page *page, const struct place *place)
{
    struct phrases phrases = {0};
    sd3i_say(page, "%s", sd3i_phrase_place(&phrases, place));
    sd3i_release_phrases(page, &phrases);
}

void sd3i_release_phrases(struct page *page, struct phrases *phrases)
{
    page->out_of_memory |= phrases->out_of_memory;
    sd3i_forget_phrases(phrases);
}
