/* program_list.h - the programs that programs/list.txt names. */
#ifndef SD3_BENCH_PROGRAM_LIST_H
#define SD3_BENCH_PROGRAM_LIST_H

#include "base/array.h"

enum size {
    SIZE_SMALL,
    SIZE_TENTH,
    SIZE_FULL,
    SIZE_COUNT
};

struct program {
    char *name;
    char *source;
    const char *native_compiler;
    const char *tracing_compiler;
    bool regular;
    bool held_out;
    char sizes[SIZE_COUNT][16];
};

typedef ARRAY_OF(struct program) program_list;

/* The list lasts as long as the process. */
const program_list *listed_programs(void);

#endif
