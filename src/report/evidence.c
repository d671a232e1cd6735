#include "report/evidence.h"

#include "base/compiler.h"
#include "report/excerpt.h"
#include "report/formats.h"

#include <string.h>

enum {
    LONGEST_BRIDGE = 1 /* So many lines between two marked ones are shown too. */
};

/* NULL unless the place's line can be shown. */
static const struct source_file *file_of(struct page *page, const struct place *place)
{
    if (!page->sources || !place->line)
        return NULL;
    const struct source_file *file = sd3i_find_source(page->sources, place->file);
    return sd3i_source_line(file, place->line).text ? file : NULL;
}

static int digits_of(uint32_t number)
{
    int digits = 1;
    for (; number >= 10; number /= 10)
        digits++;
    return digits;
}

void sd3i_excuse_source(struct page *page, const struct place *place)
{
    if (!page->sources || !is_known(place->file) || !place->line || file_of(page, place))
        return;
    const struct source_file *file = sd3i_find_source(page->sources, place->file);
    for (size_t i = page->unquotable.count; i--;)
        if (page->unquotable.items[i] == file)
            return;
    page->out_of_memory |= !ARRAY_PUSH(page->unquotable, file);
    const char *trouble = sd3i_source_trouble(file);
    sd3i_say_line(page, "source not shown: ");
    sd3i_say(page, "%s %s", place->file,
             trouble ? trouble : "has fewer lines than the profile says");
}

bool sd3i_quote_mark(struct page *page, struct mark mark)
{
    const struct source_file *file = file_of(page, &mark.place);
    if (file) {
        struct excerpt excerpt = sd3i_take_excerpt(file, mark.place.line);
        sd3i_say_excerpt(page, &excerpt, digits_of(excerpt.number), &mark, mark.label != NULL);
    }
    return file != NULL;
}

static bool comes_before(const struct place *a, const struct place *b)
{
    return a->line != b->line ? a->line < b->line : a->column < b->column;
}

/* The lines all lose the same indent, so that they keep their shape. */
static void quote_marks(struct page *page, const struct source_file *file, const struct mark *marks,
                        size_t count)
{
    int digits = digits_of(marks[count - 1].place.line);
    size_t excess = 0;
    for (size_t i = 0; i < count; i++)
        excess = max_u64(excess, sd3i_take_excerpt(file, marks[i].place.line).excess);
    uint32_t line = marks[0].place.line;
    for (size_t next = 0; next < count; line++) {
        if (marks[next].place.line - line > LONGEST_BRIDGE) {
            sd3i_start_gutter(page, "...", '|');
            line = marks[next].place.line;
        }
        size_t first = next;
        while (next < count && marks[next].place.line == line)
            next++;
        struct excerpt excerpt = sd3i_take_excerpt(file, line);
        excerpt.excess = max_u64(excerpt.excess, excess);
        sd3i_say_excerpt(page, &excerpt, digits, marks + first, next - first);
    }
}

/* Quotes the marks that are in one file, and takes them off `files`, which has the file of each. */
static void quote_file(struct page *page, const struct source_file *file, const struct mark *marks,
                       const struct source_file **files, size_t count)
{
    struct mark sorted[MOST_MARKS];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (files[i] != file)
            continue;
        files[i] = NULL;
        size_t at = found++;
        for (; at && comes_before(&marks[i].place, &sorted[at - 1].place); at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = marks[i];
    }
    if (found)
        quote_marks(page, file, sorted, found);
}

void sd3i_say_marks(struct page *page, const struct mark *marks, size_t count)
{
    const struct source_file *files[MOST_MARKS];
    for (size_t i = 0; i < count; i++)
        files[i] = file_of(page, &marks[i].place);
    if (page->sources)
        quote_file(page, sd3i_find_source(page->sources, page->heading_file), marks, files, count);
    for (size_t i = 0; i < count; i++) {
        if (!file_of(page, &marks[i].place)) {
            sd3i_say_line(page, marks[i].label);
            sd3i_say(page, " at ");
            sd3i_say_place(page, &marks[i].place);
        }
    }
    for (size_t i = 0; i < count; i++)
        sd3i_excuse_source(page, &marks[i].place);
    for (size_t i = 0; i < count; i++) {
        if (files[i]) {
            sd3i_start_heading(page, &marks[i].place, STYLE_MARK, "note");
            sd3i_say(page, "the %s is here", marks[i].label);
            quote_file(page, files[i], marks, files, count);
        }
    }
}

void sd3i_say_accesses(struct page *page, sd3_dependence_type type, struct place source,
                       struct place sink)
{
    const struct mark marks[] = {{source, source_label(type)}, {sink, sink_label(type)}};
    sd3i_say_marks(page, marks, COUNT_OF(marks));
}

void sd3i_say_insertion(struct page *page, const struct place *place, const char *lines)
{
    /* In Fortran's fixed form, a directive must start its line. */
    const struct source_file *file = lines && *lines == '#' ? file_of(page, place) : NULL;
    struct excerpt excerpt = file ? sd3i_take_excerpt(file, place->line) : (struct excerpt){0};
    for (const char *line = lines; line && *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        size_t room = SCREEN_WIDTH - min_u64(length, SCREEN_WIDTH - LOOP_INDENT);
        sd3i_start_gutter(page, "+++", '|');
        sd3i_move_to(page, min_u64(LOOP_INDENT + excerpt.indent - excerpt.excess, room));
        sd3i_set_style(page, STYLE_GOOD);
        sd3i_say_bytes(page, line, length);
        sd3i_set_style(page, STYLE_PLAIN);
        line += length;
    }
}

uint32_t sd3i_find_column(struct page *page, const struct place *place, const char *name)
{
    const struct source_file *file = file_of(page, place);
    if (!file)
        return 0;
    struct excerpt excerpt = sd3i_take_excerpt(file, place->line);
    return sd3i_column_of_name(&excerpt, name);
}

uint32_t sd3i_first_column(struct page *page, const struct place *place)
{
    const struct source_file *file = file_of(page, place);
    return file ? (uint32_t)sd3i_take_excerpt(file, place->line).begin + 1 : 0;
}
