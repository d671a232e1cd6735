/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "addresses.h"

enum {
    SELF_OFFSET = 0,
    CANARY_OFFSET = 0x28,
    CLEANUP_OFFSET = 0x2f8
};

struct address address_of(const struct address *addresses, const IRExpr *atom)
{
    if (atom->tag == Iex_Const)
        return (struct address){IRTemp_INVALID, atom->Iex.Const.con->Ico.U64};
    return addresses[atom->Iex.RdTmp.tmp];
}

bool is_thread_constant(struct address address)
{
    return address.is_in_thread_header &&
           (address.offset == SELF_OFFSET || address.offset == CANARY_OFFSET);
}

bool is_cleanup_list(struct address address)
{
    return address.is_in_thread_header && address.offset == CLEANUP_OFFSET;
}

static struct address sum_of(const struct address *addresses, IRTemp result, const IRExpr *sum)
{
    struct address left = address_of(addresses, sum->Iex.Binop.arg1);
    struct address right = address_of(addresses, sum->Iex.Binop.arg2);
    bool adds = sum->Iex.Binop.op == Iop_Add64;
    if (right.root == IRTemp_INVALID) {
        left.offset += adds ? right.offset : -right.offset;
        return left;
    }
    if (left.root == IRTemp_INVALID && adds) {
        right.offset += left.offset;
        return right;
    }
    bool is_local = left.base == BASE_THREAD_POINTER || (adds && right.base == BASE_THREAD_POINTER);
    return (struct address){result, 0, is_local ? BASE_THREAD_POINTER : BASE_OTHER};
}

static struct address value_of(const struct address *addresses, IRTemp result, const IRExpr *value)
{
    if (value->tag == Iex_RdTmp)
        return address_of(addresses, value);
    if (value->tag == Iex_Binop &&
        (value->Iex.Binop.op == Iop_Add64 || value->Iex.Binop.op == Iop_Sub64))
        return sum_of(addresses, result, value);
    if (value->tag == Iex_Get && value->Iex.Get.offset == REGISTER(RSP))
        return (struct address){result, 0, BASE_STACK_POINTER};
    bool is_thread_pointer = value->tag == Iex_Get && value->Iex.Get.offset == REGISTER(FS_CONST);
    if (value->tag == Iex_Load) {
        struct address from = address_of(addresses, value->Iex.Load.addr);
        is_thread_pointer = from.is_in_thread_header && from.offset == SELF_OFFSET;
    }
    return (struct address){result, 0, is_thread_pointer ? BASE_THREAD_POINTER : BASE_OTHER,
                            is_thread_pointer};
}

void follow_addresses(struct address *addresses, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp)
        addresses[statement->Ist.WrTmp.tmp] =
            value_of(addresses, statement->Ist.WrTmp.tmp, statement->Ist.WrTmp.data);
    else if (statement->tag == Ist_Put && statement->Ist.Put.offset == REGISTER(RSP) &&
             statement->Ist.Put.data->tag == Iex_RdTmp)
        addresses[statement->Ist.Put.data->Iex.RdTmp.tmp].base = BASE_STACK_POINTER;
}
