/* load.c - from a file to a profile: what kind of file it is, and the order of the parts. */
#include <sd3/report.h>

#include "report/load/outline.h"
#include "report/load/parts.h"
#include "report/load/words.h"

#include <sd3/ranking.h>

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEWEST_FORMAT = 1,
    READING_SIZE = 1 << 16
};

typedef ARRAY_OF(char) file_text;

__attribute__((format(printf, 3, 4))) static void refuse(struct loader *loader, sd3_status status,
                                                         const char *cause, ...)
{
    char *text = loader->problem.text;
    (void)snprintf(text, sizeof loader->problem.text, "%s", loader->name);
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(text + used, sizeof loader->problem.text - used, cause, arguments);
    va_end(arguments);
    loader->status = status;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *start_of(const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    return past_blanks(text + (starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0));
}

/* Ends the text with a NUL. It stops early in what is no JSON object, as a trace may be huge. */
static void read_text(struct loader *loader, FILE *input, file_text *text)
{
    bool has_begun = false;
    for (size_t got = READING_SIZE; got == READING_SIZE;) {
        if (text->count + READING_SIZE >= text->capacity) {
            /* Unlike an array's new room, this is left untouched until it is needed. */
            size_t capacity = 2 * text->count + READING_SIZE + 1;
            char *grown = realloc(text->items, capacity);
            if (!grown) {
                loader->status = SD3_E_MEMORY;
                return;
            }
            *text = (file_text){grown, text->count, capacity};
        }
        char *piece = text->items + text->count;
        got = fread(piece, 1, READING_SIZE, input);
        piece[got] = '\0';
        const char *start = text->count ? past_blanks(piece) : start_of(piece);
        text->count += got;
        if (!has_begun && start < piece + got && *start != '{')
            break;
        has_begun |= start < piece + got;
    }
    if (ferror(input))
        refuse(loader, SD3_E_IO, " cannot be read: %s", strerror(errno));
}

static bool looks_like_trace(const char *start)
{
    static const char *const openings[] = {"\x89SD3", "\x28\xB5\x2F\xFD", "#",     "site ",
                                           "loop ",   "begin ",           "read ", "write ",
                                           "alloc ",  "source ",          "work ", "thread "};
    for (size_t i = 0; i < sizeof openings / sizeof *openings; i++)
        if (starts_with(start, openings[i]))
            return true;
    return false;
}

static void refuse_other_file(struct loader *loader, const char *start)
{
    if (start == loader->end)
        refuse(loader, SD3_E_TRUNCATED, " is empty, so it holds no profile");
    else if (looks_like_trace(start))
        refuse(loader, SD3_E_SYNTAX,
               " is a trace, not a profile: sd3-replay --format json makes one from it");
    else if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF"))
        refuse(loader, SD3_E_SYNTAX, " is in UTF-16, but a profile must be in UTF-8");
    else
        refuse(loader, SD3_E_SYNTAX,
               " is no profile, as it is no JSON object: make one with --format json");
}

static void parse(struct loader *loader, const char *text, struct tape *tape)
{
    struct cursor cursor = {start_of(text), loader->end};
    if (*cursor.at != '{') {
        refuse_other_file(loader, cursor.at);
        return;
    }
    sd3_status status = loader->status = sd3i_outline(tape, &cursor);
    if (status == SD3_OK || status == SD3_E_MEMORY)
        return;
    size_t line = 1, column = 1;
    for (const char *at = text; at < cursor.at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    if (status == SD3_E_SYNTAX)
        refuse(loader, status, ":%zu:%zu: this is not JSON: %s", line, column, cursor.error);
    else
        refuse(loader, status, ":%zu:%zu: %s", line, column,
               status == SD3_E_LIMIT ? "a value is too large"
                                     : "the profile is truncated: its JSON stops early");
}

static bool is_profile(const struct field *root)
{
    uint64_t format = sd3i_read_u64(root, "format");
    if (failed(root))
        return false;
    if (format > NEWEST_FORMAT)
        refuse(root->loader, SD3_E_VERSION,
               " is in format %ju, which is newer than format %d that version %s reads",
               (uintmax_t)format, NEWEST_FORMAT, sd3_version());
    else if (!format)
        refuse(root->loader, SD3_E_CORRUPT,
               " is no profile, as it has no \"format\": make one with --format json");
    else if (sd3i_read_boolean(root, "survey"))
        refuse(root->loader, SD3_E_CORRUPT,
               " is a survey, not a profile: make one without --survey");
    return sd3i_need_field(root, "sites") && sd3i_need_field(root, "loops") &&
           sd3i_need_field(root, "dependences");
}

static void load_assumption(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_assumption *assumption = target;
    assumption->kind = sd3i_need_word(item, "kind", assumption_word);
    assumption->name = sd3i_need_text(item, "name");
    assumption->used = sd3i_read_boolean(item, "used");
}

static void load_totals(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    profile->complete = sd3i_need_boolean(root, "complete");
    profile->work = sd3i_read_u64(root, "work");
    profile->accesses = sd3i_read_u64(root, "accesses");
    profile->threads = sd3i_has_field(root, "threads") ? sd3i_read_u32(root, "threads") : 1;
    profile->has_gaps = sd3i_read_boolean(root, "gaps");
    profile->has_states = sd3i_read_boolean(root, "states");
    profile->site_count = sd3i_count_items(root, "sites", SD3_MAX_SITES);
    profile->object_count = sd3i_count_items(root, "objects", SD3_MAX_SITES);
    profile->loop_count = sd3i_count_items(root, "loops", SD3_MAX_LOOPS);
    LOAD_ITEMS(root, "assumptions", profile->assumptions, profile->assumption_count,
               load_assumption, NULL);

    struct field ranking = sd3i_field(root, "ranking");
    profile->cores = sd3i_read_u32(&ranking, "cores");
    sd3i_demand(&ranking, "cores", profile->cores <= SD3_MAX_CORES, "must be at most %u",
                SD3_MAX_CORES);
}

static void load_parts(const struct field *root)
{
    static void (*const parts[])(const struct field *) = {
        load_totals,           sd3i_load_inputs, sd3i_load_sites,    sd3i_load_calls,
        sd3i_load_dependences, sd3i_load_loops,  sd3i_load_nests,    sd3i_load_locality,
        sd3i_load_pragmas,     sd3i_load_tree,   sd3i_load_evidence, sd3i_check_verdicts,
    };
    if (!sd3i_load_got(root, root->loader->profile = sd3_profile_create()) || !is_profile(root))
        return;
    for (size_t i = 0; i < sizeof parts / sizeof *parts && !failed(root); i++)
        parts[i](root);
}

static void load(struct loader *loader, FILE *input)
{
    file_text text = {0};
    struct tape tape = {0};
    read_text(loader, input, &text);
    if (!loader->status) {
        loader->end = text.items + text.count;
        parse(loader, text.items, &tape);
    }
    if (!loader->status)
        load_parts(&(struct field){loader, tape.nodes.items});
    sd3i_tape_free(&tape);
    free(text.items);
}

sd3_status sd3_load_profile(FILE *input, const char *name, sd3_profile **profile,
                            sd3_problem *problem)
{
    struct loader loader = {.name = name ? name : "the profile"};
    if (input && profile)
        load(&loader, input);
    else
        loader.status = SD3_E_ARGUMENT;
    if (loader.status && !*loader.problem.text)
        refuse(&loader, loader.status, ": %s", sd3_status_text(loader.status));
    if (loader.status)
        sd3_profile_destroy(loader.profile);
    if (profile)
        *profile = loader.status ? NULL : loader.profile;
    if (problem)
        *problem = loader.problem;
    return loader.status;
}
