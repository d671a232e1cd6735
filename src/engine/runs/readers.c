#include "engine/runs/readers.h"

#include "resources/account.h"

#include <string.h>

bool sd3i_readers_own(struct readers **readers, size_t wanted)
{
    struct readers *old = *readers;
    if (old ? old->users == 1 && old->capacity >= wanted : wanted == 0)
        return true;
    struct readers *own = sd3i_malloc(sizeof *own + wanted * sizeof(struct visit));
    if (!own)
        return false;
    *own = (struct readers){.users = 1, .count = readers_count(old), .capacity = wanted};
    if (old)
        memcpy(own->visits, old->visits, old->count * sizeof(struct visit));
    readers_release(old);
    *readers = own;
    return true;
}

bool sd3i_readers_have_slopes(const struct readers *readers)
{
    for (size_t i = 0; i < readers_count(readers); i++)
        if (readers->visits[i].slope)
            return true;
    return false;
}

void sd3i_readers_thin(struct readers *readers, struct nest *nest, uint32_t *kept_span,
                       uint64_t present)
{
    if (!readers)
        return;
    struct visit *visits = readers->visits;
    size_t kept = readers->count, depth = nest_depth(nest);
    for (size_t i = readers->count; i-- > 0;) {
        uint32_t level = nest_resolve(nest, &visits[i]);
        uint64_t current = level == depth ? present : nest->levels.items[level].iteration;
        /* Numbered as a timeline numbers its spans, but from 1. */
        uint32_t span = 2 * level + 1 + (visits[i].iteration == current), site = visits[i].site;
        if (kept_span[site] != span)
            visits[--kept] = visits[i];
        kept_span[site] = span;
    }

    readers->count -= kept;
    for (size_t i = 0; i < readers->count; i++) {
        visits[i] = visits[kept + i];
        kept_span[visits[i].site] = 0;
    }
}
