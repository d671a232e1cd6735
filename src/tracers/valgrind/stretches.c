/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers the stretches, and tells the analyzer of each new one and of the mapping that
   it is in. */
#include "tool.h"

#include <pub_tool_hashtable.h>
#include <pub_tool_rangemap.h>

/* It begins as a VgHashNode. Code that is translated again keeps its numbers. */
struct known_stretch {
    struct known_stretch *next;
    UWord first;
    UWord mapping;
    uint64_t number;
    size_t bytes;
    struct description description; /* Only `bytes` of it are allocated. */
};

static VgHashTable *known_stretches;
static RangeMap *mappings; /* The announced ones, counted from 1. */

void watch_code(void)
{
    known_stretches = VG_(HT_construct)("sd3.stretches");
    mappings = VG_(newRangeMap)(VG_(malloc), "sd3.mappings", VG_(free), 0);
}

void forget_code(Addr start, SizeT size)
{
    if (size)
        VG_(bindRangeMap)(mappings, start, start + size - 1, 0);
}

static const char *path_of(const NSegment *segment)
{
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return path ? path : "";
}

const char *file_name_at(Addr address)
{
    const char *path = path_of(VG_(am_find_nsegment)(address));
    const char *slash = VG_(strrchr)(path, '/');
    return slash ? slash + 1 : path;
}

static void announce(const NSegment *segment)
{
    enum {
        HEAD = 5
    };
    const char *path = path_of(segment);
    if (VG_(strlen)(path) >= MOST_PATH_WORDS * sizeof(uint64_t))
        path = "";
    size_t words = VG_(strlen)(path) / sizeof(uint64_t) + 1;
    uint64_t record[HEAD + MOST_PATH_WORDS] = {MACHINE_MAPPING, segment->start,
                                               segment->end + 1 - segment->start,
                                               (uint64_t)segment->offset, words};
    VG_(strcpy)((char *)(record + HEAD), path);
    write_record(record, HEAD + words);
}

static UWord announced_mapping(Addr address)
{
    static UWord count;
    UWord first, last, mapping;
    VG_(lookupRangeMap)(&first, &last, &mapping, mappings, address);
    const NSegment *segment = mapping ? NULL : VG_(am_find_nsegment)(address);
    if (!segment)
        return mapping;
    announce(segment);
    VG_(bindRangeMap)(mappings, segment->start, segment->end, ++count);
    return count;
}

static Word differ(const void *left, const void *right)
{
    const struct known_stretch *one = left, *other = right;
    return one->mapping != other->mapping || one->bytes != other->bytes ||
           VG_(memcmp)(&one->description, &other->description, one->bytes) != 0;
}

uint64_t number_stretch(const struct description *description)
{
    static uint64_t next_number = FIRST_STRETCH;
    size_t bytes = offsetof(struct description, accesses) +
                   description->stretch.access_count * sizeof *description->accesses;
    struct known_stretch *added =
        VG_(malloc)("sd3.stretch", offsetof(struct known_stretch, description) + bytes);
    added->first = description->stretch.first;
    added->mapping = announced_mapping(added->first);
    added->bytes = bytes;
    VG_(memcpy)(&added->description, description, bytes);
    const struct known_stretch *known = VG_(HT_gen_lookup)(known_stretches, added, differ);
    if (known) {
        VG_(free)(added);
        return known->number;
    }
    VG_(HT_add_node)(known_stretches, added);
    write_record(description, bytes / sizeof(uint64_t));
    return added->number = next_number++;
}
