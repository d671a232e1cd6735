#include "tracers/reader/modules.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct known_module {
    size_t bytes;
    uint32_t first_segment;
    char description[];
};

static int compare_modules(const void *left, const void *right)
{
    const struct known_module *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    return memcmp(a->description, b->description, a->bytes);
}

enum read_status modules_add(struct modules *modules, struct catalog *catalog,
                             const uint64_t *description, size_t words, struct sink sink,
                             uint32_t *first_segment)
{
    struct known_module *module = malloc(sizeof *module + words * sizeof *description);
    if (!module)
        return READ_NO_MEMORY;
    module->bytes = words * sizeof *description;
    module->first_segment = (uint32_t)(FIRST_SEGMENT + catalog->segments.count);
    memcpy(module->description, description, module->bytes);

    struct known_module **known = tsearch(module, &modules->tree, compare_modules);
    enum read_status status = known ? READ_OK : READ_NO_MEMORY;
    if (known && *known == module)
        status = catalog_add(catalog, description, words, sink);
    else
        free(module);
    if (!status)
        *first_segment = (*known)->first_segment;
    return status;
}

void modules_free(struct modules *modules)
{
    tdestroy(modules->tree, free);
}
