/* lender.h - an sd3_allocator that checks what it gets back, and may refuse. */
#ifndef SD3_TESTS_LENDER_H
#define SD3_TESTS_LENDER_H

#include <sd3/sd3.h>

#include <stdatomic.h>

/* All zero never refuses. Its blocks are not malloc's, so `free` crashes on them. */
struct lender {
    long first_refused; /* Requests count from 1. */
    long last_refused;
    atomic_long requests;
    _Atomic uint64_t lent; /* Bytes. */
    _Atomic uint64_t most_lent;
};

sd3_allocator allocator_of(struct lender *lender);

#endif
