/*
 * account.h - the memory that one session holds, and its other reasons to stop.
 *
 * A thread that works for a session has that session's account *open*, and no thread has one open
 * while it runs the embedder's code. Blocks come from the open account, and must go back while the
 * same one is open. With none, they are malloc's own, and `free` may take them.
 */
#ifndef SD3_RESOURCES_ACCOUNT_H
#define SD3_RESOURCES_ACCOUNT_H

#include "base/compiler.h"
#include "base/heap.h"

#include <sd3/sd3.h>

#include <stdatomic.h>

enum {
    CHUNK_BYTES = 2 << 20 /* A huge page. */
};

struct account {
    sd3_allocator allocator;
    uint64_t limit;
    /* 0 until a thread is started for the session; then it tells this process from its children. */
    unsigned threads_lineage;
    atomic_bool is_cancelled;
    atomic_bool has_met_limit;
    _Atomic uint64_t late_effort; /* Since it was cancelled. */
    _Atomic uint64_t in_use;
};

extern _Thread_local struct account *sd3i_open_account
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

static ALWAYS_INLINE struct account *exchange_account(struct account *account)
{
    struct account *before = sd3i_open_account;
    sd3i_open_account = account;
    return before;
}

static ALWAYS_INLINE void restore_account(struct account *const *before)
{
    sd3i_open_account = *before;
}

/* Opens an account, or none if it is NULL, until the end of the enclosing block. */
#define WITH_ACCOUNT(opened)                                                                 \
    struct account *const account_before __attribute__((cleanup(restore_account), unused)) = \
        exchange_account(opened)

/* Like those of heap.h, they also fail at the limit. No size may be 0. */
__attribute__((malloc)) void *sd3i_malloc(size_t size);
__attribute__((malloc)) void *sd3i_aligned_alloc(size_t alignment, size_t size);
__attribute__((malloc)) char *sd3i_strdup(const char *text);

/* Whether the limit leaves room for so many more bytes. If not, it has been met. */
bool sd3i_fits_limit(uint64_t bytes);

/* Whether saving memory is now worth much time. */
bool sd3i_is_near_limit(void);

/*
 * A chunk has CHUNK_BYTES, is aligned to that, and need not be zero. The system gives a page only
 * once it is touched, so the owner says how many bytes it has `used`. All at once gets a huge page.
 */
void *sd3i_take_chunk(size_t used);
bool sd3i_use_more_of_chunk(size_t more);
void sd3i_give_chunk(void *chunk, size_t used);

static ALWAYS_INLINE bool account_is_cancelled(const struct account *account)
{
    return UNLIKELY(atomic_load_explicit(&account->is_cancelled, memory_order_relaxed));
}

/*
 * Long work asks this as it goes, and says what it has done since, in accesses to the point table.
 * Abandoning loses what is under way, so sd3_cancel still allows some hundredths of a second.
 */
static inline bool must_abandon_work(uint64_t effort)
{
    enum {
        GRACE = 1 << 20
    };
    struct account *account = sd3i_open_account;
    return account && account_is_cancelled(account) && (account->late_effort += effort) > GRACE;
}

#endif
