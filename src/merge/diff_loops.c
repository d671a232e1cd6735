/*
 * Where a function has as many loops as before, they pair off in order. Where it has not, loops
 * that look alike pair off first, so that one that was added does not shift all the others.
 */
#include "merge/diff_loops.h"

#include <stdlib.h>

enum likeness {
    SAME_VARIABLES_AND_TRIPS,
    SAME_VARIABLES,
    ANY
};

struct candidate {
    uint32_t place;
    uint32_t side;
    const sd3_loop *loop;
    uint64_t variables; /* A hash of those that its own text accesses. */
    uint64_t look;      /* By the likeness at hand. */
};

uint32_t sd3i_number_place(struct comparison *comparison, uint32_t side, const sd3_site *place,
                           bool is_loop)
{
    struct files *files = &comparison->files;
    struct place_key key = sd3i_key_of_place(files, side, place, is_loop);
    if (key.file && files->all.items[SD3_REF_ID(key.file)].changed_in)
        key =
            (struct place_key){key.name, key.file,
                               sd3i_number_text(&files->texts, place->info.function), key.variable};
    /* Without evidence there are no ordinals. */
    if (!comparison->profiles[BEFORE]->evidence || !comparison->profiles[AFTER]->evidence)
        key.ordinal = 0;
    comparison->keys.row_size = sizeof key;
    struct place_key *row = ledger_at(&comparison->keys, &key, sizeof key);
    files->texts.out_of_memory |= !row;
    return row ? (uint32_t)(row - (struct place_key *)comparison->keys.rows) + 1 : 0;
}

static void list_candidates(struct comparison *comparison, uint32_t side, struct candidate *list)
{
    const sd3_profile *profile = comparison->profiles[side];
    for (size_t i = 0; i < profile->loop_count; i++) {
        sd3_site place = sd3i_place_of_loop_in(profile, i);
        list[i] = (struct candidate){sd3i_number_place(comparison, side, &place, true), side,
                                     &profile->loops[i]};
    }
    for (size_t i = 0; i < profile->site_count; i++) {
        const sd3_site_info *info = &profile->sites[i].info;
        const sd3_loop *loop = sd3_find_loop(profile, SD3_REF_ID(info->loop));
        uint64_t hash = hash_u64(sd3i_number_text(&comparison->files.texts, info->variable));
        if (loop)
            list[loop - profile->loops].variables += hash_u64(hash ^ hash >> 32);
    }
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    ORDER_BY(a->place, b->place);
    ORDER_BY(a->look, b->look);
    ORDER_BY(a->side, b->side);
    ORDER_BY(a->loop->info.line, b->loop->info.line);
    ORDER_BY(a->loop->info.column, b->loop->info.column);
    return compare_u64(a->loop->id, b->loop->id);
}

/* Pairs off those that have one place and look, if `any_number` or there are as many on each side.
   Returns how many are left, at the front. */
static size_t pair_off(const struct comparison *comparison, struct candidate *list, size_t count,
                       bool any_number, const sd3_loop **earlier)
{
    qsort(list, count, sizeof *list, compare_candidates);
    size_t left = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t before = 0;
        for (; end < count && list[end].place == list[first].place &&
               list[end].look == list[first].look;
             end++)
            before += list[end].side == BEFORE;
        size_t after = end - first - before;
        size_t pairs = any_number || before == after ? min_u64(before, after) : 0;
        for (size_t i = first; i < first + pairs; i++)
            earlier[list[i + before].loop - comparison->profiles[AFTER]->loops] = list[i].loop;
        for (size_t i = 0; i < before + after; i++)
            if ((i < before ? i : i - before) >= pairs)
                list[left++] = list[first + i];
    }
    return left;
}

bool sd3i_pair_loops(struct comparison *comparison, const sd3_loop **earlier)
{
    size_t before = comparison->profiles[BEFORE]->loop_count;
    size_t count = before + comparison->profiles[AFTER]->loop_count;
    struct candidate *list = calloc(count + 1, sizeof *list);
    if (!list)
        return false;
    list_candidates(comparison, BEFORE, list);
    list_candidates(comparison, AFTER, list + before);
    count = pair_off(comparison, list, count, false, earlier);
    for (enum likeness likeness = 0; likeness <= ANY; likeness++) {
        for (size_t i = 0; i < count; i++)
            list[i].look = (likeness == ANY ? 0 : list[i].variables) +
                           (likeness == SAME_VARIABLES_AND_TRIPS ? list[i].loop->iterations : 0);
        count = pair_off(comparison, list, count, true, earlier);
    }
    free(list);
    return true;
}
