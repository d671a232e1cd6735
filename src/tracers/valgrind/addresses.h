/* SPDX-License-Identifier: GPL-2.0-or-later */
/* addresses.h - sees each address in a block of VEX's flat IR as a temporary plus a constant. */
#ifndef SD3_VALGRIND_ADDRESSES_H
#define SD3_VALGRIND_ADDRESSES_H

#include "tool.h"

#include <libvex_guest_amd64.h>

#define REGISTER(name) ((Int)offsetof(VexGuestAMD64State, guest_##name))

struct address {
    IRTemp root; /* IRTemp_INVALID for a constant. */
    uint64_t offset;
    enum access_base base;
    bool is_in_thread_header; /* The root is the thread pointer itself. */
};

/* Call it for each statement in turn. `addresses` has an item for each temporary. */
void follow_addresses(struct address *addresses, const IRStmt *statement);

struct address address_of(const struct address *addresses, const IRExpr *atom);

/* The thread's own address, and the stack protector's canary. */
bool is_thread_constant(struct address address);

/* Where glibc keeps a thread's handlers for cancellation, while `sscanf` and others run. */
bool is_cleanup_list(struct address address);

#endif
