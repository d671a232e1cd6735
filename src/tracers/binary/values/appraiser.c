#include "tracers/binary/values.h"

#include <stdlib.h>

struct appraiser {
    ARRAY_OF(struct values) found;
};

struct appraiser *appraiser_create(struct routines *routines, struct source *source)
{
    (void)routines, (void)source;
    return calloc(1, sizeof(struct appraiser));
}

void appraiser_destroy(struct appraiser *appraiser)
{
    free(appraiser);
}

const struct values *values_of(struct appraiser *appraiser, const struct routine *routine)
{
    (void)appraiser;
    struct values *values = calloc(1, sizeof *values);
    if (!values)
        return NULL;
    values->instructions = calloc(routine->instructions.count, sizeof *values->instructions);
    values->loops = calloc(routine->loops.count + 1, sizeof *values->loops);
    if (!values->instructions || !values->loops)
        return NULL;
    for (size_t i = 0; i < routine->loops.count; i++) {
        values->loops[i].tested_in = NO_INDEX;
        if (!ARRAY_PUSH(values->loops[i].variables, (sd3_variable_info){"registers"}))
            return NULL;
    }
    return values;
}
