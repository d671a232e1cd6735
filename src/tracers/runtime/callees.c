/* The set of traced functions, which tells a call into another module from one into unseen code. */
#include "runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

enum {
    FIRST_CAPACITY = 1024,
    EPOCH_SHIFT = 48
};

struct entry {
    const void *_Atomic function;
    const void *_Atomic traced_as; /* Itself or its stand-in; NULL once it is unloaded. */
};

/* Open addressing, at most half full. Mapped, since the program may have its own malloc. */
struct function_set {
    size_t capacity;
    size_t count;
    struct entry entries[];
};

_Atomic uintptr_t sd3rt_code_epoch;

/* Readers take no lock, so a set that has been outgrown is never unmapped. */
static struct function_set *_Atomic traced;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&changing);
}

static void unlock(void)
{
    pthread_mutex_unlock(&changing);
}

void sd3i_guard_functions_from_fork(void)
{
    pthread_atfork(lock, unlock, unlock);
}

/* The function's entry, or the empty one where it would go. */
static struct entry *find_entry(struct function_set *set, const void *function)
{
    size_t index = ((uintptr_t)function * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; index++) {
        struct entry *entry = &set->entries[index & (set->capacity - 1)];
        const void *held = entry->function;
        if (!held || held == function)
            return entry;
    }
}

static void insert(struct function_set *set, const void *function, const void *traced_as)
{
    struct entry *entry = find_entry(set, function);
    set->count += !entry->function;
    entry->function = function;
    if (entry->traced_as != function)
        entry->traced_as = traced_as;
}

static bool grow(void)
{
    const struct function_set *old = traced;
    size_t capacity = old ? 2 * old->capacity : FIRST_CAPACITY;
    struct function_set *larger = mmap(NULL, sizeof *larger + capacity * sizeof(struct entry),
                                       PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger == MAP_FAILED)
        return false;
    larger->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->entries[i].traced_as)
            insert(larger, old->entries[i].function, old->entries[i].traced_as);
    traced = larger;
    return true;
}

/* A function that cannot be added counts as untraced, which is safe. */
static void add(const void *function, const void *traced_as)
{
    if ((traced && 2 * traced->count < traced->capacity) || grow())
        insert(traced, function, traced_as);
}

static const void *find_traced(const void *function)
{
    struct function_set *set = traced;
    const struct entry *entry = set ? find_entry(set, function) : NULL;
    return entry && entry->function == function ? entry->traced_as : NULL;
}

bool sd3i_is_traced(const void *function)
{
    return function && find_traced(function) == function;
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
    for (uint64_t i = 0; i < count && sd3i_ring; i++) {
        /* Asked first, since the loader has a lock of its own. */
        bool has_stub = functions[i].by_name != functions[i].body && is_stub(functions[i].by_name);
        lock();
        add(functions[i].body, functions[i].body);
        if (functions[i].original)
            add(functions[i].original, functions[i].body);
        if (has_stub)
            add(functions[i].by_name, functions[i].by_name);
        unlock();
    }
    errno = saved_errno;
}

/* Untraced code may be loaded at the same addresses next. */
void sd3rt_remove_functions(const struct traced_function *functions, uint64_t count)
{
    if (!traced)
        return;
    lock();
    for (uint64_t i = 0; i < count; i++)
        find_entry(traced, functions[i].body)->traced_as = NULL;
    sd3rt_code_epoch += (uintptr_t)1 << EPOCH_SHIFT;
    unlock();
}

static bool needs_no_event(const void *callee)
{
    return sd3i_only_describes_error(callee) || callee == __extension__(void *) sd3rt_start ||
           callee == __extension__(void *) sd3rt_stop;
}

const void *sd3rt_check_callee(const void *callee, _Atomic uintptr_t *known, uint64_t hazard,
                               uint32_t may_redirect)
{
    uintptr_t epoch = sd3rt_code_epoch;
    const void *traced_as = sd3i_ring && !needs_no_event(callee) ? find_traced(callee) : callee;
    if (traced_as == callee) {
        atomic_store_explicit(known, (uintptr_t)callee + epoch, memory_order_relaxed);
    } else if (may_redirect && traced_as && find_traced(traced_as)) {
        /* The stand-in's accesses are reported at the call's site. */
        sd3rt_thread.caller = hazard;
        return traced_as;
    } else {
        sd3rt_run_segment(hazard);
    }
    return callee;
}
