/* admission.c - whether the parts belong together, and which files and shards they have in all. */
#include "merge/merger.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool sd3i_refuse_merge(struct merger *merger, sd3_status status, const char *cause, ...)
{
    merger->status = status;
    if (!merger->problem)
        return false;
    va_list arguments;
    va_start(arguments, cause);
    (void)vsnprintf(merger->problem->text, sizeof merger->problem->text, cause, arguments);
    va_end(arguments);
    return false;
}

/* Refuses an assumption that not all parts make. */
static bool check_assumptions(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_PART (part, merger) {
        for (size_t i = 0; i < part->profile->assumption_count; i++) {
            const sd3_assumption *assumption = &part->profile->assumptions[i];
            if (!ARRAY_PUSH(merger->pieces, (struct piece){assumption->kind, .part = part,
                                                           .name = assumption->name}))
                return false;
        }
    }
    sd3i_sort_pieces(&merger->pieces);
    FOR_EACH_GROUP (group, &merger->pieces) {
        uint32_t lacking = 0;
        FOR_EACH_PIECE (piece, group) {
            lacking += piece->part->number == lacking;
        }
        if (lacking < merger->part_count)
            return sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                     "%s was made with --%s %s, and %s was not",
                                     group.first->part->name,
                                     sd3_assumption_name((sd3_assumption_kind)group.first->major),
                                     group.first->name, merger->parts[lacking].name);
    }
    return true;
}

static bool has_same_tally(const sd3_profile *a, const sd3_profile *b)
{
    return a->work == b->work && a->accesses == b->accesses && a->has_gaps == b->has_gaps &&
           a->site_count == b->site_count && a->loop_count == b->loop_count;
}

static bool check_shard(struct merger *merger, const struct part *part)
{
    const struct part *first = merger->parts;
    const sd3_shards *a = first->profile->shards, *b = part->profile->shards;
    if (a->count != b->count)
        return sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                 "%s is one of %" PRIu32 " shards, and %s one of %" PRIu32,
                                 first->name, a->count, part->name, b->count);
    if (!part->profile->evidence)
        return sd3i_refuse_merge(merger, SD3_E_MISMATCH, "the shard %s has no evidence",
                                 part->name);
    return has_same_tally(first->profile, part->profile) ||
           sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                             "the shards %s and %s counted different events", first->name,
                             part->name);
}

static bool join_shards(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_PART (part, merger) {
        const sd3_shards *shards = part->profile->shards;
        if (!check_shard(merger, part))
            return false;
        for (size_t i = 0; i < shards->present_count; i++)
            if (!ARRAY_PUSH(merger->pieces, (struct piece){shards->present[i], .part = part}))
                return false;
    }
    sd3_shards *shards = NEW_ITEMS(merger, sd3_shards, 1);
    uint32_t *present = NEW_ITEMS(merger, uint32_t, sd3i_sort_pieces(&merger->pieces));
    if (!shards || !present)
        return false;
    *shards = *merger->parts->profile->shards;
    shards->present = present;
    shards->present_count = 0;
    FOR_EACH_GROUP (group, &merger->pieces) {
        if (group.end - group.first > 1)
            return sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                     "shard %" PRIu64 "/%" PRIu32 " is repeated, in %s and in %s",
                                     group.first->major, shards->count, group.first->part->name,
                                     group.first[1].part->name);
        present[shards->present_count++] = (uint32_t)group.first->major;
    }
    if (shards->present_count < shards->count)
        merger->profile->shards = shards;
    return true;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp(((const sd3_source_info *)a)->file, ((const sd3_source_info *)b)->file);
}

static bool add_files(struct merger *merger)
{
    sd3_profile *profile = merger->profile;
    size_t count = merger->files.all.count;
    sd3_source_info *sources = NEW_ITEMS(merger, sd3_source_info, count);
    merger->file_names = NEW_ITEMS(merger, const char *, count);
    if (!sources || !merger->file_names)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct file *file = &merger->files.all.items[i];
        sd3_source_info source = file->source;
        if (file->changed_in)
            return sd3i_refuse_merge(merger, SD3_E_MISMATCH,
                                     "%s and %s were built from different versions of %s",
                                     merger->parts[file->described_by].name,
                                     merger->parts[SD3_REF_ID(file->changed_in)].name, source.file);
        if (file->is_unmatched)
            source.md5 = SD3_UNMATCHED_MD5; /* So that no report quotes it. */
        if (!sd3i_profile_own_text(profile, &source.file) ||
            !sd3i_profile_own_text(profile, &source.directory) ||
            !sd3i_profile_own_text(profile, &source.md5))
            return false;
        merger->file_names[i] = source.file;
        if (file->is_declared)
            sources[profile->source_count++] = source;
    }
    qsort(sources, profile->source_count, sizeof *sources, compare_sources);
    profile->sources = sources;
    return true;
}

const char *sd3i_merged_file(struct merger *merger, const struct part *part, const char *name)
{
    sd3_ref file = sd3i_find_file(&merger->files, part->number, name);
    return file ? merger->file_names[SD3_REF_ID(file)] : NULL;
}

/* Optimized machine code has other loops than its source, at the same lines. */
static bool check_tracers(struct merger *merger)
{
    merger->pieces.count = 0;
    FOR_EACH_TALLIED (part, merger) {
        for (size_t i = 0; i < part->profile->loop_count; i++) {
            const sd3_loop_info *info = &part->profile->loops[i].info;
            sd3_ref file = sd3i_find_file(&merger->files, part->number, info->file);
            if (file && !ARRAY_PUSH(merger->pieces,
                                    (struct piece){file, .part = part,
                                                   .tag = info->flags & SD3_LOOP_MACHINE_CODE}))
                return false;
        }
    }
    sd3i_sort_pieces(&merger->pieces);
    FOR_EACH_GROUP (group, &merger->pieces) {
        const struct part *all_machine = NULL, *all_source = NULL;
        FOR_EACH_PIECE (piece, group) {
            if (piece->tag && (piece == group.first || piece[-1].part != piece->part))
                all_machine = piece->part;
            if (!piece->tag && (piece + 1 == group.end || piece[1].part != piece->part))
                all_source = piece->part;
        }
        if (all_machine && all_source)
            return sd3i_refuse_merge(
                merger, SD3_E_MISMATCH,
                "%s has the loops of optimized machine code for %s, and %s those of its source",
                all_machine->name, merger->file_names[SD3_REF_ID(group.first->major)],
                all_source->name);
    }
    return true;
}

bool sd3i_admit_parts(struct merger *merger)
{
    if ((merger->parts->profile->shards && !join_shards(merger)) || !check_assumptions(merger))
        return false;
    FOR_EACH_PART (part, merger) {
        if (!sd3i_files_add(&merger->files, part->profile))
            return false;
    }
    return add_files(merger) && check_tracers(merger);
}
