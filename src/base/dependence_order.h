/* dependence_order.h - the order of sd3_profile.dependences, for qsort and bsearch. */
#ifndef SD3_BASE_DEPENDENCE_ORDER_H
#define SD3_BASE_DEPENDENCE_ORDER_H

#include "base/compiler.h"

#include <sd3/profile.h>

static inline int sd3i_compare_dependences(const void *a, const void *b)
{
    const sd3_dependence *x = a, *y = b;
    if (x->loop != y->loop)
        return compare_u64(x->loop, y->loop);
    if (x->carried != y->carried)
        return x->carried ? -1 : 1;
    if (x->type != y->type)
        return compare_u64(x->type, y->type);
    if (x->source != y->source)
        return compare_u64(x->source, y->source);
    return compare_u64(x->sink, y->sink);
}

#endif
