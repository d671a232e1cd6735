#include "advice/openmp_guards.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUARD_BITS = 64
};

static bool is_guard(const sd3_openmp_info *range)
{
    return range->kind >= SD3_OPENMP_CRITICAL;
}

static bool are_alike(const sd3_openmp_info *a, const sd3_openmp_info *b)
{
    return a->kind == b->kind && strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0;
}

/* 0 if the guard does not bind the pragma's iterations, or if the bits have run out. */
static uint64_t bit_of(const struct trial *trial, const sd3_openmp_info *guard)
{
    if ((guard->flags & SD3_OPENMP_OPAQUE) ||
        (guard->kind == SD3_OPENMP_ORDERED && guard->value != trial->pragma->line) ||
        (guard->kind == SD3_OPENMP_CRITICAL && (trial->pragma->flags & SD3_OPENMP_LANES)) ||
        (guard->kind != SD3_OPENMP_ATOMIC && (trial->pragma->flags & SD3_OPENMP_TEAMS)))
        return 0;
    const sd3_openmp_info *seen[GUARD_BITS];
    size_t count = 0;
    FOR_EACH_FACT(fact, trial->ranges)
    {
        size_t bit = 0;
        while (bit < count && !are_alike(seen[bit], &fact->info))
            bit++;
        if (bit == GUARD_BITS || !is_guard(&fact->info))
            continue;
        if (are_alike(guard, &fact->info))
            return UINT64_C(1) << bit;
        if (bit == count)
            seen[count++] = &fact->info;
    }
    return 0;
}

uint64_t sd3i_guards_of(const struct trial *trial, const sd3_site_info *site)
{
    uint64_t guards = 0;
    FOR_EACH_FACT(fact, trial->ranges)
    {
        if (is_guard(&fact->info) && is_site_in(&fact->info, site))
            guards |= bit_of(trial, &fact->info);
    }
    return guards;
}

bool sd3i_may_be_guarded(const struct trial *trial, const sd3_site_info *site)
{
    bool is_called = !is_site_in(trial->text, site);
    FOR_EACH_FACT(fact, trial->ranges)
    {
        const sd3_openmp_info *guard = &fact->info;
        bool may_be_passed = (guard->flags & SD3_OPENMP_ORPHANED) ||
                             sd3i_is_in_range(trial->text, guard->file, guard->line, guard->column);
        if (is_guard(guard) && (is_site_in(guard, site) ? !bit_of(trial, guard)
                                                        : is_called && may_be_passed &&
                                                              (guard->flags & SD3_OPENMP_CALLS)))
            return true;
    }
    return false;
}

static void narrow_along_dependences(const struct trial *trial, uint64_t *guards)
{
    const sd3_profile *profile = trial->evidence->profile;
    for (bool narrowed = true; narrowed;) {
        narrowed = false;
        for (size_t i = 0; i < profile->dependence_count; i++) {
            const sd3_dependence *dependence = &profile->dependences[i];
            uint64_t *source = &guards[dependence->source], *sink = &guards[dependence->sink];
            if (is_inside(trial, dependence) && *source != *sink) {
                *source = *sink &= *source;
                narrowed = true;
            }
        }
    }
}

uint64_t *sd3i_common_guards(const struct trial *trial)
{
    const sd3_profile *profile = trial->evidence->profile;
    uint64_t *guards = calloc(site_id_limit(profile), sizeof *guards);
    if (!guards)
        return NULL;
    for (size_t i = 0; i < profile->site_count; i++)
        if (profile->sites[i].narrowest)
            guards[profile->sites[i].id] = sd3i_guards_of(trial, &profile->sites[i].info);
    narrow_along_dependences(trial, guards);
    return guards;
}
