/* compiler_line.h - the little that a compiler wrapper must know of its command line. */
#ifndef SD3_TOOLS_COMPILER_LINE_H
#define SD3_TOOLS_COMPILER_LINE_H

#include <stdbool.h>

struct compiler_line {
    bool has_linkable_input; /* Without one, naming a library would make the compiler link. */
    bool wants_debug_info;
    bool only_compiles;
    bool makes_no_object;
    bool wants_lto;
    bool needs_lto; /* Some option works only with it. */
    bool uses_openmp;
    bool links_statically;
    bool links_partially;
};

/* Looks into response files too. `arguments` ends with NULL. */
struct compiler_line read_compiler_line(char *const *arguments);

#endif
