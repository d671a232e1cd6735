#include "merge/files.h"

#include <sd3/evidence.h>
#include <sd3/regions.h>

#include <stdlib.h>

enum clue_kind {
    IN_PROFILE, /* The profile's number, and its name for the file. */
    BY_NAME,
    BY_DIGEST, /* The last component of the name, and a digest. */
    BY_FUNCTION
};

struct clue {
    uint32_t key[4];
    sd3_ref file;
};

/* A profile's use of a file. */
struct mention {
    const char *file;
    const char *function;
    const sd3_source_info *source;
};

/* Never NULL: if memory runs out, `texts` says so. It lasts until the next call. */
static sd3_ref *clue_at(struct files *files, enum clue_kind kind, uint32_t first, uint32_t second,
                        sd3_ref *spare)
{
    const uint32_t key[4] = {kind, first, second};
    files->clues.row_size = sizeof(struct clue);
    struct clue *clue = ledger_at(&files->clues, key, sizeof key);
    files->texts.out_of_memory |= !clue;
    *spare = 0;
    return clue ? &clue->file : spare;
}

static sd3_ref *clue_of(struct files *files, enum clue_kind kind, const struct mention *mention,
                        sd3_ref *spare)
{
    const char *slash = kind == IN_PROFILE || kind == BY_NAME ? NULL : strrchr(mention->file, '/');
    uint32_t name = sd3i_number_text(&files->texts, slash ? slash + 1 : mention->file);
    if (kind == IN_PROFILE || kind == BY_NAME)
        return clue_at(files, kind, kind == IN_PROFILE ? files->profile_count : 0, name, spare);
    const char *digest = mention->source ? mention->source->md5 : NULL;
    uint32_t detail =
        sd3i_number_text(&files->texts, kind == BY_DIGEST ? digest : mention->function);
    *spare = 0;
    return detail ? clue_at(files, kind, name, detail, spare) : spare;
}

static void claim(struct files *files, const struct mention *mention, sd3_ref found)
{
    sd3_ref spare;
    struct file *file = &files->all.items[SD3_REF_ID(found)];
    if (file->last_user == SD3_REF(files->profile_count))
        return;
    file->last_user = SD3_REF(files->profile_count);
    file->users++;
    *clue_of(files, IN_PROFILE, mention, &spare) = found;
}

static void follow_clue(struct files *files, enum clue_kind kind, const struct mention *mention)
{
    sd3_ref spare;
    sd3_ref found =
        *clue_of(files, IN_PROFILE, mention, &spare) ? 0 : *clue_of(files, kind, mention, &spare);
    if (found)
        claim(files, mention, found);
}

static void note_source(struct file *file, const sd3_source_info *source, uint32_t profile)
{
    /* A text that is not known may be the same as any. */
    bool is_unmatched = are_same_texts(source->md5, SD3_UNMATCHED_MD5);
    const char *md5 = is_unmatched ? NULL : source->md5;
    file->is_unmatched |= is_unmatched;
    if (!file->is_declared || (!file->source.md5 && md5)) {
        file->source.directory = source->directory;
        file->source.md5 = md5;
        file->described_by = profile;
        file->is_declared = true;
    }
    if (md5 && !are_same_texts(md5, file->source.md5) && !file->changed_in)
        file->changed_in = SD3_REF(profile);
}

/* Makes the file if no clue led to one, and leaves clues for later profiles. */
static void settle(struct files *files, const struct mention *mention)
{
    sd3_ref spare;
    if (!*clue_of(files, IN_PROFILE, mention, &spare)) {
        if (ARRAY_PUSH(files->all, (struct file){.source.file = mention->file}))
            claim(files, mention, (sd3_ref)files->all.count);
        else
            files->texts.out_of_memory = true;
    }
    sd3_ref found = *clue_of(files, IN_PROFILE, mention, &spare);
    for (enum clue_kind kind = BY_NAME; found && kind <= BY_FUNCTION; kind++) {
        sd3_ref *clue = clue_of(files, kind, mention, &spare);
        *clue = *clue ? *clue : found;
    }
    if (found && mention->source)
        note_source(&files->all.items[SD3_REF_ID(found)], mention->source, files->profile_count);
}

typedef ARRAY_OF(struct mention) mentions;

static bool mention(mentions *list, struct mention next)
{
    if (!has_text(next.file))
        return true;
    if (!ARRAY_RESERVE(*list, list->count + 1) || !list->items)
        return false;
    const struct mention *last = list->count ? &list->items[list->count - 1] : NULL;
    if (!last || !are_same_texts(last->file, next.file) ||
        !are_same_texts(last->function, next.function))
        list->items[list->count++] = next;
    return true;
}

static bool mention_sites(mentions *list, const sd3_site *sites, size_t count)
{
    bool done = true;
    for (size_t i = 0; i < count; i++)
        done &= mention(list, (struct mention){sites[i].info.file, sites[i].info.function});
    return done;
}

static bool list_mentions(const sd3_profile *profile, mentions *list)
{
    bool done = true;
    for (size_t i = 0; i < profile->source_count; i++)
        done &=
            mention(list, (struct mention){profile->sources[i].file, NULL, &profile->sources[i]});
    for (size_t i = 0; i < profile->loop_count; i++)
        done &= mention(
            list, (struct mention){profile->loops[i].info.file, profile->loops[i].info.function});
    for (size_t i = 0; i < profile->pragma_count; i++)
        done &= mention(list, (struct mention){profile->pragmas[i].file});
    for (size_t i = 0; profile->evidence && i < profile->evidence->fact_count; i++)
        done &= mention(list, (struct mention){profile->evidence->facts[i].info.file});
    return done && mention_sites(list, profile->sites, profile->site_count) &&
           mention_sites(list, profile->objects, profile->object_count) &&
           mention_sites(list, profile->unexecuted, profile->unexecuted_count) &&
           mention_sites(list, profile->reached, profile->reached_count) &&
           (!profile->regions ||
            mention_sites(list, profile->regions->calls, profile->regions->call_count));
}

bool sd3i_files_add(struct files *files, const sd3_profile *profile)
{
    mentions list = {0};
    bool listed = list_mentions(profile, &list);
    for (enum clue_kind kind = BY_NAME; kind <= BY_FUNCTION; kind++)
        for (size_t i = 0; i < list.count; i++)
            follow_clue(files, kind, &list.items[i]);
    for (size_t i = 0; i < list.count; i++)
        settle(files, &list.items[i]);
    free(list.items);
    files->profile_count++;
    return listed && !files->texts.out_of_memory;
}

sd3_ref sd3i_find_file(struct files *files, uint32_t profile, const char *name)
{
    sd3_ref spare;
    return has_text(name)
               ? *clue_at(files, IN_PROFILE, profile, sd3i_number_text(&files->texts, name), &spare)
               : 0;
}

void sd3i_files_destroy(struct files *files)
{
    sd3i_ledger_destroy(&files->texts.known);
    sd3i_ledger_destroy(&files->clues);
    free(files->all.items);
}
