#include "tracers/binary/source/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    LARGEST_SOURCE = 16 << 20
};

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* The path comes from the image, so it may name a device or a pipe, which must not be opened. */
enum file_fitness examine_file(const struct source *source, const char *path, size_t *size)
{
    struct stat status, built;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        stat(image_path(source->image), &built) != 0)
        return FILE_UNFIT;
    if (is_later(status.st_mtim, built.st_mtim))
        return FILE_NEWER;
    *size = (size_t)status.st_size;
    return *size && *size <= LARGEST_SOURCE ? FILE_AS_BUILT : FILE_UNFIT;
}

static char *read_code(struct source *source, const char *path)
{
    size_t size = 0;
    FILE *file = examine_file(source, path, &size) == FILE_AS_BUILT ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char *code = source_allocate(source, size + 1, 1);
    bool is_whole = code && fread(code, 1, size, file) == size;
    (void)fclose(file);
    return is_whole ? code : NULL;
}

static bool is_fixed_form(const char *path)
{
    const char *end = strrchr(path, '.');
    return end && (strcasecmp(end, ".f") == 0 || strcasecmp(end, ".for") == 0 ||
                   strcasecmp(end, ".ftn") == 0 || strcasecmp(end, ".fpp") == 0);
}

/* While a bracket is open, its partner is the open one before it. */
static void pair_brackets(struct text *text)
{
    struct token *tokens = text->tokens.items;
    uint32_t open = NO_INDEX;
    for (uint32_t i = 0; i < text->tokens.count; i++) {
        const char *sign = tokens[i].kind == TOKEN_SIGN ? tokens[i].start : " ";
        tokens[i].partner = NO_INDEX;
        if (strchr("([{", *sign)) {
            tokens[i].partner = open;
            open = i;
        } else if (strchr(")]}", *sign) && open != NO_INDEX) {
            tokens[i].partner = open;
            open = tokens[open].partner;
            tokens[tokens[i].partner].partner = i;
        }
    }
    while (open != NO_INDEX) {
        uint32_t before = tokens[open].partner;
        tokens[open].partner = NO_INDEX;
        open = before;
    }
}

static void link_loops(struct text *text)
{
    struct statement *loops = text->loops.items;
    for (uint32_t i = 0; i < text->loops.count; i++) {
        uint32_t parent = i - 1;
        while (parent != NO_INDEX && loops[parent].last < loops[i].first)
            parent = loops[parent].parent;
        loops[i].parent = parent;
    }
}

const struct text *read_text(struct source *source, struct source_file *file)
{
    if (!file || file->was_read)
        return file ? file->text : NULL;
    file->was_read = true;
    char *code = file->is_system ? NULL : read_code(source, file->path);
    struct text *text = code ? source_allocate(source, 1, sizeof *text) : NULL;
    if (!text)
        return NULL;
    if (note_success(source, file->is_fortran ? scan_fortran(text, code, is_fixed_form(file->path))
                                              : scan_c(text, code))) {
        pair_brackets(text);
        note_success(source, file->is_fortran ? find_fortran_loops(text) : find_c_loops(text));
        link_loops(text);
    }
    ADOPT_ARRAY(source, text->tokens);
    ADOPT_ARRAY(source, text->jumping_macros);
    ADOPT_ARRAY(source, text->loops);
    return file->text = source->failed ? NULL : text;
}

bool token_is(const struct text *text, uint32_t token, const char *choices)
{
    if (token >= text->tokens.count)
        return false;
    const struct token *at = &text->tokens.items[token];
    while (*choices) {
        size_t length = strcspn(choices, " ");
        if (length == at->length && memcmp(choices, at->start, length) == 0)
            return true;
        choices += length + (choices[length] == ' ');
    }
    return false;
}

bool is_word(const struct text *text, uint32_t token)
{
    return token < text->tokens.count && text->tokens.items[token].kind == TOKEN_WORD;
}

bool spells(const struct token *token, const char *name)
{
    return name && strncmp(name, token->start, token->length) == 0 && !name[token->length];
}

bool is_same_token(const struct token *a, const struct token *b)
{
    return a->length == b->length && memcmp(a->start, b->start, a->length) == 0;
}

uint32_t find_token(const struct text *text, uint32_t first, uint32_t end, const char *choices)
{
    for (uint32_t at = first; at < end && at < text->tokens.count; at++)
        if (token_is(text, at, choices))
            return at;
    return NO_INDEX;
}

uint32_t find_outer_token(const struct text *text, uint32_t first, uint32_t end,
                          const char *choices)
{
    for (uint32_t at = first; at < end && at < text->tokens.count; at++) {
        if (token_is(text, at, choices))
            return at;
        uint32_t partner = text->tokens.items[at].partner;
        at = partner != NO_INDEX && partner > at ? partner : at;
    }
    return NO_INDEX;
}

uint32_t token_at(const struct text *text, struct position position)
{
    const struct token *tokens = text->tokens.items;
    uint32_t low = 0, high = (uint32_t)text->tokens.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (tokens[middle].line < position.line ||
            (tokens[middle].line == position.line && tokens[middle].column <= position.column))
            low = middle + 1;
        else
            high = middle;
    }
    bool starts_line = low == 0 || tokens[low - 1].line != position.line;
    return starts_line && low < text->tokens.count && tokens[low].line == position.line ? low
                                                                                        : low - 1;
}

const struct statement *loop_around(const struct text *text, uint32_t token)
{
    const struct statement *loops = text->loops.items;
    uint32_t low = 0, high = (uint32_t)text->loops.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (loops[middle].first <= token)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t loop = low - 1;
    while (loop != NO_INDEX && loops[loop].last < token)
        loop = loops[loop].parent;
    return loop == NO_INDEX ? NULL : &loops[loop];
}
