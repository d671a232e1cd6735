/* listing.h - the text of instructions. Printing one costs LLVM as much as printing the module. */
#ifndef SD3_STATIC_LISTING_H
#define SD3_STATIC_LISTING_H

#include "base/array.h"

#include <llvm-c/Core.h>

struct listing {
    char *text;
    ARRAY_OF(size_t) lines;  /* Where each instruction starts in `text`. */
    ARRAY_OF(size_t) firsts; /* The first line of each function with a body. */
};

/* False if memory ran out; the listing is then empty. */
bool sd3i_listing_make(struct listing *listing, LLVMModuleRef module);
void sd3i_listing_free(struct listing *listing);

#endif
