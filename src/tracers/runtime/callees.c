/* The set of traced functions, which tells a call into another module from one into unseen code. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 1024
};

/* Open addressing, at most half full. Mapped, since the program may have its own malloc. */
struct function_set {
    const void **slots;
    size_t capacity;
    size_t count;
};

/* Only the traced thread uses it. */
static struct function_set traced;

static const void **find_slot(const struct function_set *set, const void *function)
{
    size_t index = ((uintptr_t)function * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    while (set->slots[index &= set->capacity - 1] && set->slots[index] != function)
        index++;
    return &set->slots[index];
}

static bool grow(struct function_set *set)
{
    struct function_set larger = {NULL, set->capacity ? 2 * set->capacity : FIRST_CAPACITY,
                                  set->count};
    larger.slots = mmap(NULL, larger.capacity * sizeof *larger.slots, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger.slots == MAP_FAILED)
        return false;
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i])
            *find_slot(&larger, set->slots[i]) = set->slots[i];
    if (set->slots)
        munmap(set->slots, set->capacity * sizeof *set->slots);
    *set = larger;
    return true;
}

/* A function that cannot be added counts as untraced, which is safe. */
static void add(struct function_set *set, const void *function)
{
    if (2 * set->count >= set->capacity && !grow(set))
        return;
    *find_slot(set, function) = function;
    set->count++;
}

/* An executable that is not position-independent knows a library's function by its own stub. */
static bool is_stub(const void *address)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx == SHN_UNDEF;
}

void sd3rt_add_functions(const struct traced_function *functions, uint64_t count)
{
    int saved_errno = errno;
    for (uint64_t i = 0; i < count && is_tracing(); i++) {
        add(&traced, functions[i].body);
        if (functions[i].by_name != functions[i].body && is_stub(functions[i].by_name))
            add(&traced, functions[i].by_name);
    }
    errno = saved_errno;
}

void sd3rt_check_callee(const void *callee, const void *_Atomic *known, uint64_t hazard)
{
    if (!sd3i_ring || (is_tracing() && traced.count && *find_slot(&traced, callee)))
        atomic_store_explicit(known, callee, memory_order_relaxed);
    else
        sd3i_write_record(&hazard, 1);
}
