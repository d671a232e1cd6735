#include "profile/tally.h"

#include <stdlib.h>
#include <string.h>

/* Makes `*text` a copy of `from`, freeing the copy that it was. */
static bool replace_text(const char **text, const char *from)
{
    free((char *)*text);
    *text = from ? strdup(from) : NULL;
    return *text || !from;
}

static bool replace_site_info(sd3_site_info *info, const sd3_site_info *from)
{
    info->line = from->line;
    info->column = from->column;
    return replace_text(&info->name, from->name) && replace_text(&info->file, from->file) &&
           replace_text(&info->function, from->function) &&
           replace_text(&info->variable, from->variable);
}

static bool replace_loop_info(sd3_loop_info *info, const sd3_loop_info *from)
{
    info->line = from->line;
    info->column = from->column;
    info->form = from->form;
    return replace_text(&info->name, from->name) && replace_text(&info->file, from->file) &&
           replace_text(&info->function, from->function);
}

static void destroy_loop(struct loop_tally *loop)
{
    replace_loop_info(&loop->totals.info, &(sd3_loop_info){0});
    for (size_t i = 0; i < loop->scalars.count; i++) {
        replace_text(&loop->scalars.items[i].name, NULL);
        replace_text(&loop->scalars.items[i].step, NULL);
    }
    free(loop->scalars.items);
    free(loop->hazards.items);
}

void sd3i_tally_destroy(struct tally *tally)
{
    for (size_t i = 0; i < tally->sites.capacity; i++)
        replace_site_info(&tally->sites.items[i].info, &(sd3_site_info){0});
    for (size_t i = 0; i < tally->loops.capacity; i++)
        destroy_loop(&tally->loops.items[i]);
    free(tally->narrowest.items);
    free(tally->stack.items);
    free(tally->sites.items);
    free(tally->loops.items);
}

bool sd3i_tally_accesses(struct tally *tally, uint32_t site, uint64_t size, uint64_t count)
{
    if (!ARRAY_RESERVE(tally->narrowest, (size_t)site + 1))
        return false;
    uint64_t *narrowest = &tally->narrowest.items[site];
    if (*narrowest == 0 || size < *narrowest)
        *narrowest = size;
    tally->accesses += count;
    return true;
}

bool sd3i_tally_begin(struct tally *tally, uint32_t loop)
{
    if (!ARRAY_RESERVE(tally->loops, (size_t)loop + 1) ||
        !ARRAY_RESERVE(tally->stack, tally->stack.count + 1))
        return false;
    tally_begin(tally, loop);
    return true;
}

static int compare_hazards(const void *a, const void *b)
{
    const sd3_hazard *x = a, *y = b;
    return x->kind != y->kind ? compare_u64(x->kind, y->kind) : compare_u64(x->site, y->site);
}

static bool add_hazard(struct loop_tally *loop, sd3_hazard hazard)
{
    if (loop->hazards.count &&
        bsearch(&hazard, loop->hazards.items, loop->hazards.count, sizeof hazard, compare_hazards))
        return true;
    if (!ARRAY_RESERVE(loop->hazards, loop->hazards.count + 1))
        return false;
    size_t at = loop->hazards.count++;
    for (; at > 0 && compare_hazards(&loop->hazards.items[at - 1], &hazard) > 0; at--)
        loop->hazards.items[at] = loop->hazards.items[at - 1];
    loop->hazards.items[at] = hazard;
    return true;
}

bool sd3i_tally_hazard(struct tally *tally, sd3_hazard hazard)
{
    const struct invocation_tally *stack = tally->stack.items;
    if (hazard.kind == SD3_HAZARD_EARLY_EXIT)
        return add_hazard(&tally->loops.items[stack[tally->stack.count - 1].loop], hazard);

    if (!ARRAY_RESERVE(tally->sites, (size_t)hazard.site + 1))
        return false;
    uint64_t *time = &tally->sites.items[hazard.site].hazard_time[hazard.kind];
    for (size_t level = tally->stack.count; level-- > 0 && stack[level].invocations >= *time;)
        if (!add_hazard(&tally->loops.items[stack[level].loop], hazard))
            return false;
    *time = tally->invocations;
    return true;
}

bool sd3i_tally_name_site(struct tally *tally, uint32_t site, const sd3_site_info *info)
{
    return ARRAY_RESERVE(tally->sites, (size_t)site + 1) &&
           replace_site_info(&tally->sites.items[site].info, info);
}

bool sd3i_tally_name_loop(struct tally *tally, uint32_t loop, const sd3_loop_info *info)
{
    return ARRAY_RESERVE(tally->loops, (size_t)loop + 1) &&
           replace_loop_info(&tally->loops.items[loop].totals.info, info);
}

static void join_scalar(sd3_scalar_info *scalar, const sd3_scalar_info *other)
{
    bool same_step = strcmp(scalar->step ? scalar->step : "", other->step ? other->step : "") == 0;
    scalar->flags |= other->flags;
    if (scalar->role == SD3_ROLE_RECURRENCE)
        return;
    if (other->role == SD3_ROLE_RECURRENCE) {
        scalar->role = SD3_ROLE_RECURRENCE;
        scalar->write_line = other->write_line;
        scalar->read_line = other->read_line;
    } else if (scalar->role != other->role || scalar->op != other->op || !same_step) {
        scalar->role = SD3_ROLE_UNKNOWN;
    }
}

sd3_status sd3i_tally_scalar(struct tally *tally, uint32_t loop, const sd3_scalar_info *info)
{
    if (!ARRAY_RESERVE(tally->loops, (size_t)loop + 1))
        return SD3_E_MEMORY;
    struct loop_tally *owner = &tally->loops.items[loop];
    for (size_t i = 0; i < owner->scalars.count; i++) {
        if (strcmp(owner->scalars.items[i].name, info->name) == 0) {
            join_scalar(&owner->scalars.items[i], info);
            return SD3_OK;
        }
    }
    if (owner->scalars.count == SD3_MAX_SCALARS)
        return SD3_E_LIMIT;

    sd3_scalar_info copy = *info;
    copy.name = copy.step = NULL;
    if (replace_text(&copy.name, info->name) && replace_text(&copy.step, info->step) &&
        ARRAY_PUSH(owner->scalars, copy))
        return SD3_OK;
    replace_text(&copy.name, NULL);
    replace_text(&copy.step, NULL);
    return SD3_E_MEMORY;
}
