/*
 * atlas.h - the code that a process has mapped, and the ids that its sites and loops go by.
 *
 * Failures show in the outlet.
 */
#ifndef SD3_BINARY_ATLAS_H
#define SD3_BINARY_ATLAS_H

#include "base/id_set.h"
#include "tracers/binary/outlet.h"
#include "tracers/binary/source.h"

/* An image at one place in memory. */
struct module {
    char *path;
    uint64_t bias;
    struct image *image;
    struct routines *routines; /* NULL until code of the program's runs, and so are the next two. */
    struct source *source;
    struct appraiser *appraiser;
    ARRAY_OF(struct function *) functions; /* By the routine's number. */
};

/* A routine of the program's that has run. */
struct function {
    uint32_t number; /* From 0, in the whole process. */
    struct module *module;
    const struct routine *routine;
    const struct values *values;
    const struct routine_objects *objects;
    const struct courses *courses;
    uint32_t loop_ids[];
};

struct mapping {
    uint64_t start;
    uint64_t size;
    struct module *module;
};

/* Set `outlet` and leave the rest zero. */
struct atlas {
    struct outlet *outlet;
    ARRAY_OF(struct mapping) mappings; /* A later one hides an earlier. */
    ARRAY_OF(struct module *) modules;
    ARRAY_OF(struct function *) functions;
    ARRAY_OF(sd3_loop_info) loops; /* As they were named, by id. */
    id_set born;                   /* The sites of statics, */
    event_list births;             /* and those that wait to be sent. */
    id_set errno_setters;          /* The loops in which the library set it. */
    bool reads_errno;              /* Code that has run may. */
};

/* What an address belongs to. */
struct spot {
    enum code_kind kind;
    const struct module *module; /* NULL if there is no image. */
    struct function *function;   /* NULL unless it is the program's, and was recovered. */
    uint32_t instruction;
};

void atlas_free(struct atlas *atlas);
void atlas_map(struct atlas *atlas, struct mapping mapping, uint64_t file_offset, const char *path);
struct spot atlas_find(struct atlas *atlas, uint64_t address);

/* Equal descriptions get one id. */
uint32_t atlas_site(struct atlas *atlas, const sd3_site_info *info);

/* The site of an instruction's access or call. `note`, if any, replaces its `variable`. */
uint32_t atlas_instruction_site(struct atlas *atlas, const struct function *function,
                                uint32_t instruction, const char *note);

#endif
