#include "report/excerpt.h"

#include "base/compiler.h"
#include "writing/glyphs.h"

#include <inttypes.h>
#include <string.h>

enum {
    TAB_STOP = 8,
    TEXT_WIDTH = SCREEN_WIDTH - LOOP_INDENT,
    CONTEXT_BYTES = 24, /* Before the first mark of a piece. */
    PIECE_BYTES = 512   /* Bounds the time, even if characters have no width. */
};

static const char ellipsis[] = "...";

/* The bytes of a line that one row shows. */
struct piece {
    const struct excerpt *excerpt;
    int digits;
    size_t begin;
    size_t end;
    size_t column; /* On the page, of the first. */
};

/* Marks that share a column share a caret. */
struct caret {
    size_t column; /* On the page. */
    size_t width;
    bool is_exact; /* Otherwise it stands for the whole line. */
    const char *label;
};

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Past the indent, a tab is one blank. */
static struct glyph glyph_at(const struct excerpt *excerpt, size_t offset)
{
    return excerpt->line[offset] == '\t' ? (struct glyph){1, 1}
                                         : sd3i_glyph(excerpt->line + offset);
}

/* Goes on from `*offset` towards `end` for at most `room` columns, and returns how many it took. */
static size_t advance(const struct excerpt *excerpt, size_t *offset, size_t end, size_t room)
{
    size_t width = 0;
    end = min_u64(end, *offset + PIECE_BYTES);
    while (*offset < end) {
        struct glyph glyph = glyph_at(excerpt, *offset);
        if (width + glyph.width > room || *offset + glyph.length > end)
            break;
        width += glyph.width;
        *offset += glyph.length;
    }
    return width;
}

static size_t width_between(const struct excerpt *excerpt, size_t begin, size_t end)
{
    return advance(excerpt, &begin, end, SIZE_MAX);
}

struct excerpt sd3i_take_excerpt(const struct source_file *file, uint32_t number)
{
    struct source_line line = sd3i_source_line(file, number);
    struct excerpt excerpt = {.number = number, .line = line.text, .end = line.length};
    while (excerpt.end && is_blank(line.text[excerpt.end - 1]))
        excerpt.end--;
    for (; excerpt.begin < excerpt.end && is_blank(line.text[excerpt.begin]); excerpt.begin++)
        excerpt.indent +=
            line.text[excerpt.begin] == '\t' ? TAB_STOP - excerpt.indent % TAB_STOP : 1;
    size_t width = excerpt.indent + width_between(&excerpt, excerpt.begin, excerpt.end);
    if (width > TEXT_WIDTH)
        excerpt.excess = min_u64(width - TEXT_WIDTH, excerpt.indent);
    return excerpt;
}

/* A column outside the text, as in a file that changed unnoticed, points at nothing. */
static bool is_exact(const struct excerpt *excerpt, const struct mark *mark)
{
    return mark->place.column > excerpt->begin && mark->place.column <= excerpt->end;
}

static size_t start_of_character(const struct excerpt *excerpt, size_t offset)
{
    for (size_t back = 1; back < 4 && back <= offset - excerpt->begin; back++)
        if (glyph_at(excerpt, offset - back).length > back)
            return offset - back;
    return offset;
}

static void fill(struct piece *piece, size_t begin, size_t margin)
{
    const struct excerpt *excerpt = piece->excerpt;
    size_t room = TEXT_WIDTH - margin;
    piece->column = LOOP_INDENT + margin;
    piece->begin = piece->end = begin;
    advance(excerpt, &piece->end, excerpt->end, room);
    if (piece->end < excerpt->end) {
        piece->end = begin;
        advance(excerpt, &piece->end, excerpt->end, room - strlen(ellipsis));
    }
}

/* From the start of the line if that reaches `last`, or else from a little before `first`. */
static void choose_piece(struct piece *piece, size_t first, size_t last)
{
    const struct excerpt *excerpt = piece->excerpt;
    fill(piece, excerpt->begin, excerpt->indent - min_u64(excerpt->excess, excerpt->indent));
    if (piece->end == excerpt->end || last + CONTEXT_BYTES / 2 < piece->end ||
        first - excerpt->begin <= CONTEXT_BYTES / 2)
        return;
    size_t begin =
        start_of_character(excerpt, first - min_u64(CONTEXT_BYTES, first - excerpt->begin));
    while (width_between(excerpt, begin, first) > CONTEXT_BYTES)
        begin += glyph_at(excerpt, begin).length;
    if (begin > excerpt->begin)
        fill(piece, begin, strlen(ellipsis));
}

/* Wide numbers push all that follows to the right. Columns are counted as if they did not. */
static void start_row(struct page *page, const struct piece *piece, bool is_numbered)
{
    char label[sizeof "4294967295" + LOOP_INDENT];
    if (is_numbered)
        (void)snprintf(label, sizeof label, "%*" PRIu32, piece->digits, piece->excerpt->number);
    else
        (void)snprintf(label, sizeof label, "%*s", piece->digits, "");
    sd3i_start_gutter(page, label, '|');
    page->column = LOOP_INDENT - 1;
}

static void say_piece(struct page *page, const struct piece *piece)
{
    const struct excerpt *excerpt = piece->excerpt;
    start_row(page, piece, true);
    if (piece->begin > excerpt->begin) {
        sd3i_move_to(page, LOOP_INDENT);
        sd3i_say_styled(page, STYLE_GUTTER, ellipsis);
    }
    for (size_t at = piece->begin; at < piece->end;) {
        const char *tab = memchr(excerpt->line + at, '\t', piece->end - at);
        size_t end = tab ? (size_t)(tab - excerpt->line) : piece->end;
        sd3i_move_to(page, piece->column);
        sd3i_say_bytes(page, excerpt->line + at, end - at);
        sd3i_move_to(page, page->column + (tab != NULL));
        at = end + 1;
    }
    if (piece->end < excerpt->end)
        sd3i_say_styled(page, STYLE_GUTTER, ellipsis);
}

static bool is_in_word(char byte)
{
    return byte == '_' || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || (unsigned char)byte > 0x7F;
}

uint32_t sd3i_column_of_name(const struct excerpt *excerpt, const char *name)
{
    const char *line = excerpt->line;
    size_t length = strlen(name), column = 0, count = 0;
    for (size_t at = excerpt->begin; excerpt->end <= PIECE_BYTES && at + length <= excerpt->end;
         at++) {
        if (memcmp(line + at, name, length) == 0 && !is_in_word(line[at + length]) &&
            (at == 0 || !is_in_word(line[at - 1]))) {
            column = at + 1;
            count++;
        }
    }
    return count == 1 ? (uint32_t)column : 0;
}

/* It covers the word that starts at its column. */
static struct caret place_caret(const struct piece *piece, const struct mark *mark)
{
    const struct excerpt *excerpt = piece->excerpt;
    size_t begin = piece->begin, end = piece->end;
    if (is_exact(excerpt, mark)) {
        begin = end = start_of_character(excerpt, mark->place.column - 1);
        while (end < piece->end && is_in_word(excerpt->line[end]))
            end++;
    }
    return (struct caret){piece->column + width_between(excerpt, piece->begin, begin),
                          max_u64(width_between(excerpt, begin, end), 1), is_exact(excerpt, mark),
                          mark->label};
}

/* Whether a caret's label can follow it on its row. */
static bool has_room(const struct caret *caret, const struct caret *end)
{
    size_t after = caret->column + caret->width + 1 + sd3i_text_width(caret->label);
    return caret + 1 < end ? after + 2 <= caret[1].column : after <= SCREEN_WIDTH;
}

static void say_underline(struct page *page, const struct caret *caret, const struct caret *end)
{
    size_t stop = caret->column + caret->width;
    sd3i_move_to(page, caret->column);
    sd3i_say_bytes(page, caret->is_exact ? "^" : "~", 1);
    while (page->column < stop && (caret + 1 == end || page->column < caret[1].column))
        sd3i_say_bytes(page, "~", 1);
}

/* The last of them gets its label, moved left if the screen ends too soon;
   the others get a stem. */
static void say_hanging_label(struct page *page, const struct piece *piece,
                              const struct caret *carets, size_t count)
{
    const struct caret *last = &carets[count - 1];
    start_row(page, piece, false);
    sd3i_set_style(page, STYLE_MARK);
    for (const struct caret *caret = carets; caret < last; caret++) {
        sd3i_move_to(page, caret->column);
        sd3i_say(page, "|");
    }
    size_t rightmost = SCREEN_WIDTH - min_u64(sd3i_text_width(last->label), SCREEN_WIDTH);
    sd3i_move_to(page, max_u64(page->column + 1, min_u64(last->column, rightmost)));
    sd3i_say(page, "%s", last->label);
    sd3i_set_style(page, STYLE_PLAIN);
}

static void say_carets(struct page *page, const struct piece *piece, const struct caret *carets,
                       size_t count)
{
    struct caret hanging[MOST_MARKS];
    size_t hanging_count = 0;
    start_row(page, piece, false);
    sd3i_set_style(page, STYLE_MARK);
    for (const struct caret *caret = carets; caret < carets + count; caret++) {
        say_underline(page, caret, carets + count);
        if (has_room(caret, carets + count))
            sd3i_say(page, " %s", caret->label);
        else
            hanging[hanging_count++] = *caret;
    }
    sd3i_set_style(page, STYLE_PLAIN);
    for (; hanging_count; hanging_count--)
        say_hanging_label(page, piece, hanging, hanging_count);
}

/* Draws either the exact ones, which lie in the piece, or the others. */
static void say_marks(struct page *page, const struct piece *piece, const struct mark *marks,
                      size_t count, bool exact)
{
    struct phrases phrases = {0};
    struct caret carets[MOST_MARKS], *end = carets;
    for (const struct mark *mark = marks; mark < marks + count; mark++) {
        if (is_exact(piece->excerpt, mark) != exact)
            continue;
        *end = place_caret(piece, mark);
        if (end > carets && end[-1].column == end->column)
            end[-1].label = sd3i_phrase(&phrases, "%s and %s", end[-1].label, end->label);
        else
            end++;
    }
    if (end > carets)
        say_carets(page, piece, carets, (size_t)(end - carets));
    sd3i_release_phrases(page, &phrases);
}

void sd3i_say_excerpt(struct page *page, const struct excerpt *excerpt, int digits,
                      const struct mark *marks, size_t count)
{
    struct piece piece = {excerpt, digits};
    size_t next = 0, end = count;
    while (next < end && !is_exact(excerpt, &marks[next]))
        next++;
    while (next < end && !is_exact(excerpt, &marks[end - 1]))
        end--;
    if (next == end) {
        choose_piece(&piece, excerpt->begin, excerpt->begin);
        say_piece(page, &piece);
    }
    while (next < end) {
        size_t first = next++;
        choose_piece(&piece, start_of_character(excerpt, marks[first].place.column - 1),
                     marks[end - 1].place.column - 1);
        while (next < end && marks[next].place.column <= piece.end)
            next++;
        say_piece(page, &piece);
        say_marks(page, &piece, marks + first, next - first, true);
    }
    say_marks(page, &piece, marks, count, false);
}
