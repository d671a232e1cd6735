/* sightings.h - which of a function's static dependences a run showed. */
#ifndef SD3_TOOLS_IR_SIGHTINGS_H
#define SD3_TOOLS_IR_SIGHTINGS_H

#include "tools/ir/body.h"
#include "tools/ir/run.h"

enum sighting {
    SEEN,
    NEVER_SEEN,
    /* Not seen either, but for a reason that says nothing of the dependence. */
    UNTOLD_TRANSITIVE,
    UNTOLD_REGISTER,
    UNTOLD_PLACE,
    UNTOLD_FUNCTION,
    UNTOLD_CALL,
    UNTOLD_GAPS,
    SIGHTINGS
};

struct sighting_words {
    const char *key;    /* For JSON. */
    const char *phrase; /* For people. */
};

extern const struct sighting_words sighting_words[SIGHTINGS];

/* What the run can show of one instruction. */
struct watch {
    size_t first_place, end_place; /* In `places`. */
    bool is_in_register;
    bool has_callee;
};

/* Set `run`, and leave the rest zero. */
struct sightings {
    const struct run *run;
    ARRAY_OF(struct watch) watches;
    ARRAY_OF(uint32_t) places;
    ARRAY_OF(const char *) variables; /* Those that the function's sites name, in order. */
    bool function_ran;
};

sd3_status sightings_prepare(struct sightings *sightings, const struct body *body);

/* `kind` is one bit. */
enum sighting sighting_of(const struct sightings *sightings, const struct body *body,
                          uint32_t source, uint32_t sink, unsigned kind);

void sightings_free(struct sightings *sightings);

#endif
