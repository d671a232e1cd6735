/* Measures what the compiled parts of libstdc++ touch. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Weak, since C programs have none of them. */
__attribute__((weak)) void delete_object(void *block) __asm__("_ZdlPv");
__attribute__((weak)) void delete_array(void *block) __asm__("_ZdaPv");
__attribute__((weak)) void rethrow(void) __asm__("__cxa_rethrow");
__attribute__((weak)) void what_of_exception(void) __asm__("_ZNKSt9exception4whatEv");
__attribute__((weak)) void what_of_logic_error(void) __asm__("_ZNKSt11logic_error4whatEv");
__attribute__((weak)) void what_of_runtime_error(void) __asm__("_ZNKSt13runtime_error4whatEv");

bool sd3i_only_describes_error(const void *function)
{
    return function == __extension__(void *) what_of_exception ||
           function == __extension__(void *) what_of_logic_error ||
           function == __extension__(void *) what_of_runtime_error;
}

enum allocator {
    UNINSPECTED,
    ON_MALLOC,
    TRACED, /* The program's own, whose events say what it does. */
    OPAQUE
};

/* The base of the library that has the function. In a static program all are alike. */
static void *home_of(void *function)
{
    Dl_info info = {0};
    dladdr(function, &info);
    return info.dli_fbase;
}

static enum allocator inspect(void (*release)(void *))
{
    void *function = __extension__(void *) release;
    if (sd3i_is_traced(function))
        return TRACED;
    int saved_errno = errno;
    void *home = home_of(function);
    bool on_malloc = !release || home == home_of(__extension__(void *) rethrow) ||
                     home == home_of(__extension__(void *) free);
    errno = saved_errno;
    return on_malloc ? ON_MALLOC : OPAQUE;
}

uint64_t sd3rt_deleted_size(void *block)
{
    static _Atomic enum allocator known;
    if (!is_tracing())
        return 0;
    if (known == UNINSPECTED) {
        enum allocator of_objects = inspect(delete_object), of_arrays = inspect(delete_array);
        known = of_objects > of_arrays ? of_objects : of_arrays;
    }
    if (known == OPAQUE)
        report_gap(GAP_ALLOCATOR);
    return known == ON_MALLOC ? sd3rt_block_size(block) : 0;
}

struct tree_node {
    enum {
        RED,
        BLACK
    } colour;
    const struct tree_node *parent;
};

/* The header and the root are each other's parents, and the root is black. */
const void *sd3rt_tree_header(const void *start)
{
    const struct tree_node *node = start;
    while (is_tracing() && node->parent && (node->colour == BLACK || node->parent->parent != node))
        node = node->parent;
    return node;
}
