/* names.h - what instructions access or call, in the source's words. */
#ifndef SD3_BINARY_SOURCE_NAMES_H
#define SD3_BINARY_SOURCE_NAMES_H

#include "tracers/binary/source/study.h"

/* An address that the code itself spells: in the frame, by its offset, or among the statics. */
struct root {
    enum {
        ROOT_NONE,
        ROOT_IN_FRAME,
        ROOT_STATIC
    } kind;
    bool is_subscripted;
    uint64_t address;
};

struct access_name {
    const char *text; /* NULL if it cannot be told. Equal texts are one pointer. */
    bool reads;
    bool writes;
    bool keeps_pointer; /* It seems to write one outside its own frame. */
    uint16_t size;
    struct root root; /* Unlike the text, this is certain. */
};

/* Such an address is used for something other than an access. */
struct taking {
    struct root root;
    uint32_t instruction;
    bool is_lent; /* It is only an argument of a call: in C, of this instruction. */
};

/* By instruction. It also lists the takings, if the routine is literal. NULL if memory ran out. */
const struct access_name *names_of(struct study *study);

#endif
