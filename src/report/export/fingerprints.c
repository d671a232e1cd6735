#include "report/export/fingerprints.h"

#include "base/compiler.h"
#include "writing/place.h"

#include <string.h>

enum {
    LONGEST_LINE = 1000 /* Many loops may share a very long one. */
};

struct entry {
    struct fingerprint *fingerprint;
    uint64_t position;
};

static void add_text(MD5_CTX *context, const char *text)
{
    text = text ? text : "";
    MD5Update(context, (const uint8_t *)text, strlen(text) + 1);
}

static void digest(struct fingerprint *fingerprint, const char *path, const char *name,
                   struct source_line line)
{
    MD5_CTX context;
    MD5Init(&context);
    add_text(&context, path);
    add_text(&context, name);
    for (size_t i = 0; i < line.length && i < LONGEST_LINE; i++)
        if (line.text[i] != ' ' && line.text[i] != '\t')
            MD5Update(&context, (const uint8_t *)&line.text[i], 1);
    MD5End(&context, fingerprint->digest);
}

static int by_digest(const void *first, const void *second)
{
    const struct entry *a = first, *b = second;
    int order = strcmp(a->fingerprint->digest, b->fingerprint->digest);
    order = order ? order : compare_u64(a->position, b->position);
    return order ? order : (a->fingerprint > b->fingerprint) - (a->fingerprint < b->fingerprint);
}

static bool digest_all(const struct report *report, const struct plan *plan,
                       struct fingerprint *fingerprints, struct entry *entries)
{
    const sd3_profile *profile = report->profile;
    for (size_t i = 0; i < profile->loop_count; i++) {
        const struct planned_loop *planned = &plan->loops[i];
        const sd3_loop_info *info = &planned->loop->info;
        digest(fingerprints, planned->path ? planned->path : sd3i_place_of_loop(planned->loop).name,
               info->function, sd3i_source_line(planned->source, info->line));
        *entries++ = (struct entry){fingerprints++, (uint64_t)info->line << 32 | info->column};
    }
    for (size_t i = 0; i < profile->pragma_count; i++) {
        const sd3_pragma *pragma = &profile->pragmas[i];
        char *path =
            sd3i_path_from_root(&plan->root, sd3i_find_source(report->sources, pragma->file));
        if (!path)
            return false;
        digest(fingerprints, path, pragma->text, (struct source_line){0});
        *entries++ = (struct entry){fingerprints++, pragma->line};
        free(path);
    }
    return true;
}

struct fingerprint *sd3i_make_fingerprints(const struct report *report, const struct plan *plan)
{
    size_t count = report->profile->loop_count + report->profile->pragma_count;
    struct fingerprint *fingerprints = calloc(count + 1, sizeof *fingerprints);
    struct entry *entries = calloc(count + 1, sizeof *entries);
    if (!fingerprints || !entries || !digest_all(report, plan, fingerprints, entries)) {
        free(fingerprints);
        free(entries);
        return NULL;
    }
    qsort(entries, count, sizeof *entries, by_digest);
    const struct fingerprint *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        struct fingerprint *next = entries[i].fingerprint;
        bool repeats = previous && strcmp(previous->digest, next->digest) == 0;
        next->occurrence = repeats ? previous->occurrence + 1 : 1;
        previous = next;
    }
    free(entries);
    return fingerprints;
}
