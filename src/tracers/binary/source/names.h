/* names.h - what instructions access or call, in the source's words. */
#ifndef SD3_BINARY_SOURCE_NAMES_H
#define SD3_BINARY_SOURCE_NAMES_H

#include "tracers/binary/source/study.h"

struct access_name {
    const char *text; /* NULL if it cannot be told. Equal texts are one pointer. */
    bool reads;
    bool writes;
};

/* By instruction. NULL if memory ran out. */
const struct access_name *names_of(struct study *study);

#endif
