/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * requests.h - what the preload asks of the tool. The preload's own accesses are not traced.
 *
 * A request is Valgrind's marker instruction, with the request in rax and the arguments in rdi, rsi
 * and rdx. The tool turns it into a plain call, which spares a trip through the scheduler.
 */
#ifndef SD3_VALGRIND_REQUESTS_H
#define SD3_VALGRIND_REQUESTS_H

enum request {
    REQUEST_ALLOCATE,        /* size, alignment */
    REQUEST_ALLOCATE_ZEROED, /* size */
    REQUEST_REALLOCATE,      /* block, size */
    REQUEST_FREE,            /* block */
    REQUEST_USABLE_SIZE,     /* block */
    REQUEST_READ,            /* address, size */
    REQUEST_READ_BOTH,       /* address, address, size */
    REQUEST_WRITE,           /* address, size */
    REQUEST_COPY,            /* to, from, size: tells of a read and a write */
    REQUEST_STACK            /* address, size: a thread may get this stack */
};

#endif
