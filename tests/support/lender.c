#include "support/lender.h"

#include "base/compiler.h"
#include "support/harness.h"

#include <string.h>

enum {
    SOILED_BYTES = 64 << 10
};

/* It follows the block. */
struct receipt {
    struct lender *lender;
    size_t size;
    char *start;
};

static void *lend(void *context, size_t size, size_t alignment)
{
    struct lender *lender = context;
    REQUIRE(size > 0 && alignment >= sizeof(void *) && !(alignment & (alignment - 1)));
    long request = ++lender->requests;
    if (request >= lender->first_refused && request <= lender->last_refused)
        return NULL;
    struct receipt receipt = {lender, size, malloc(alignment + size + sizeof receipt)};
    REQUIRE(receipt.start != NULL);
    char *block = receipt.start + (alignment - (uintptr_t)receipt.start % alignment);
    memset(block, 0xa5, min_u64(size, SOILED_BYTES));
    memcpy(block + size, &receipt, sizeof receipt);
    uint64_t lent = lender->lent += size;
    for (uint64_t most = lender->most_lent;
         most < lent && !atomic_compare_exchange_weak(&lender->most_lent, &most, lent);)
        continue;
    return block;
}

static void take_back(void *context, void *block, size_t size)
{
    struct receipt receipt;
    memcpy(&receipt, (char *)block + size, sizeof receipt);
    REQUIRE(receipt.lender == context && receipt.size == size);
    receipt.lender->lent -= size;
    free(receipt.start);
}

sd3_allocator allocator_of(struct lender *lender)
{
    return (sd3_allocator){lend, take_back, lender};
}
