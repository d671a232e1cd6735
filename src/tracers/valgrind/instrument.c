/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Adds to a block the code that writes its record.
 *
 * Operands are stored as they become known. The number and the cursor are stored at each way out,
 * so a fault in the middle leaves no part of a record.
 */
#include "addresses.h"

enum {
    /* No instruction has more. `xrstor` comes nearest. */
    MOST_INSTRUCTION_ACCESSES = 60
};

struct builder {
    const IRSB *original;
    IRSB *block;
    struct address *addresses;
    bool is_preload;     /* Only its calls and returns are told. */
    bool hides_accesses; /* Of the current instruction. */
    bool moves_to_stack_pointer;
    Addr next_instruction;
    struct description description;
    IRExpr *record; /* NULL until there is room for it. */
    bool is_cursor_stored;
    IRTemp roots[MOST_STRETCH_OPERANDS + 1]; /* By operand. */
};

static IRExpr *word(uint64_t value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *assign(struct builder *builder, IRExpr *value)
{
    IRTypeEnv *types = builder->block->tyenv;
    IRTemp result = newIRTemp(types, typeOfIRExpr(types, value));
    addStmtToIRSB(builder->block, IRStmt_WrTmp(result, value));
    return IRExpr_RdTmp(result);
}

static IRExpr *load(struct builder *builder, const volatile void *address)
{
    return assign(builder, IRExpr_Load(Iend_LE, Ity_I64, word((Addr)address)));
}

static void store(struct builder *builder, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(builder->block, IRStmt_Store(Iend_LE, address, value));
}

static IRExpr *get(struct builder *builder, Int offset)
{
    return assign(builder, IRExpr_Get(offset, Ity_I64));
}

#define CALL(function, arguments) \
    unsafeIRDirty_0_N(0, #function, __extension__(void *)(function), arguments)

static IRExpr *record_word(struct builder *builder, size_t index)
{
    if (!builder->record) {
        IRDirty *call = CALL(make_room, mkIRExprVec_0());
        IRExpr *limit = load(builder, &stream->cursor.limit);
        call->guard =
            assign(builder, IRExpr_Binop(Iop_CmpLE64U, limit, load(builder, &stream->cursor.next)));
        call->mFx = Ifx_Modify;
        call->mAddr = word((Addr)&stream->cursor);
        call->mSize = sizeof stream->cursor;
        addStmtToIRSB(builder->block, IRStmt_Dirty(call));
        builder->record = load(builder, &stream->cursor.next);
    }
    return index ? assign(builder,
                          IRExpr_Binop(Iop_Add64, builder->record, word(index * sizeof(uint64_t))))
                 : builder->record;
}

static uint8_t operand_for(struct builder *builder, IRTemp root)
{
    uint8_t *count = &builder->description.stretch.operand_count;
    if (root == IRTemp_INVALID)
        return 0;
    for (uint8_t i = 1; i <= *count; i++)
        if (builder->roots[i] == root)
            return i;
    tl_assert(*count < MOST_STRETCH_OPERANDS);
    builder->roots[++*count] = root;
    store(builder, record_word(builder, *count), IRExpr_RdTmp(root));
    return *count;
}

static struct described_access *add_effect(struct builder *builder, enum access_kind kind)
{
    struct described_stretch *stretch = &builder->description.stretch;
    tl_assert(stretch->access_count < MOST_STRETCH_ACCESSES);
    struct described_access *access = &builder->description.accesses[stretch->access_count++];
    *access = (struct described_access){.instruction = (uint16_t)(stretch->last - stretch->first),
                                        .kind = (uint8_t)kind};
    return access;
}

/* Without a guard, it always happens. */
static void add_access(struct builder *builder, enum access_kind kind, const IRExpr *where,
                       Int size, IRExpr *guard)
{
    struct address address = address_of(builder->addresses, where);
    bool is_guarded = guard && guard->tag != Iex_Const;
    if ((guard && !is_guarded && !guard->Iex.Const.con->Ico.U1) ||
        (kind == ACCESS_READ && is_thread_constant(address)) || is_cleanup_list(address))
        return;
    struct described_access *access = add_effect(builder, kind);
    access->address = address.offset;
    access->base = (uint8_t)address.base;
    access->address_operand = operand_for(builder, address.root);
    if (is_guarded)
        access->size_operand = operand_for(
            builder, assign(builder, IRExpr_ITE(guard, word((UInt)size), word(0)))->Iex.RdTmp.tmp);
    else
        access->size = (uint16_t)size;
}

static Int size_of(const struct builder *builder, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(builder->block->tyenv, value));
}

static void add_helper_effects(struct builder *builder, const IRDirty *call)
{
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        add_access(builder, ACCESS_READ, call->mAddr, call->mSize, call->guard);
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        add_access(builder, ACCESS_WRITE, call->mAddr, call->mSize, call->guard);
    /* RDTSC, RDTSCP, RDRAND and RDSEED. */
    if (starts_with(call->cee->name, "amd64g_dirtyhelper_RD"))
        add_effect(builder, ACCESS_HIDDEN_STATE);
}

static void add_swap(struct builder *builder, const IRCAS *swap)
{
    Int size = size_of(builder, swap->dataLo) * (swap->dataHi ? 2 : 1);
    add_effect(builder, ACCESS_ATOMIC);
    add_access(builder, ACCESS_READ, swap->addr, size, NULL);
    add_access(builder, ACCESS_WRITE, swap->addr, size, NULL);
}

static void add_guarded_load(struct builder *builder, const IRLoadG *guarded)
{
    IRType widened, loaded;
    typeOfIRLoadGOp(guarded->cvt, &widened, &loaded);
    add_access(builder, ACCESS_READ, guarded->addr, sizeofIRType(loaded), guarded->guard);
}

static void add_release(struct builder *builder, IRExpr *raised)
{
    IRExpr *old = get(builder, REGISTER(RSP));
    IRExpr *rises = assign(builder, IRExpr_Binop(Iop_CmpLT64U, old, raised));
    IRExpr *rise = assign(builder, IRExpr_Binop(Iop_Sub64, raised, old));
    struct described_access *access = add_effect(builder, ACCESS_RELEASE);
    access->address_operand = operand_for(builder, old->Iex.RdTmp.tmp);
    access->size_operand =
        operand_for(builder, assign(builder, IRExpr_ITE(rises, rise, word(0)))->Iex.RdTmp.tmp);
}

static bool is_call(IRJumpKind kind)
{
    return kind == Ijk_Call || kind == Ijk_NoRedir;
}

static void add_effects(struct builder *builder, const IRStmt *statement, bool is_last_instruction)
{
    IRJumpKind leaves_by = is_last_instruction ? builder->original->jumpkind : Ijk_Boring;
    if (statement->tag == Ist_WrTmp) {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag == Iex_Load && leaves_by != Ijk_Ret)
            add_access(builder, ACCESS_READ, value->Iex.Load.addr, size_of(builder, value), NULL);
    } else if (statement->tag == Ist_Store && !is_call(leaves_by)) {
        add_access(builder, ACCESS_WRITE, statement->Ist.Store.addr,
                   size_of(builder, statement->Ist.Store.data), NULL);
    } else if (statement->tag == Ist_StoreG) {
        const IRStoreG *guarded = statement->Ist.StoreG.details;
        add_access(builder, ACCESS_WRITE, guarded->addr, size_of(builder, guarded->data),
                   guarded->guard);
    } else if (statement->tag == Ist_LoadG) {
        add_guarded_load(builder, statement->Ist.LoadG.details);
    } else if (statement->tag == Ist_CAS) {
        add_swap(builder, statement->Ist.CAS.details);
    } else if (statement->tag == Ist_Dirty) {
        add_helper_effects(builder, statement->Ist.Dirty.details);
    } else if (statement->tag == Ist_MBE) {
        add_effect(builder, ACCESS_ATOMIC);
    } else if (statement->tag == Ist_Put && statement->Ist.Put.offset == REGISTER(RSP) &&
               builder->moves_to_stack_pointer) {
        add_release(builder, statement->Ist.Put.data);
    }
}

/* With a guard, the record counts only if that holds. */
static void commit(struct builder *builder, enum way_out way_out, Addr target, IRExpr *guard)
{
    struct described_stretch *stretch = &builder->description.stretch;
    if (builder->is_preload && way_out == OUT_DIRECT)
        return;
    stretch->way_out = (uint16_t)way_out;
    stretch->target = target;
    if (way_out != OUT_DIRECT)
        stretch->stack_operand = operand_for(builder, get(builder, REGISTER(RSP))->Iex.RdTmp.tmp);
    store(builder, record_word(builder, 0), word(number_stretch(&builder->description)));
    if (builder->is_cursor_stored)
        return;
    IRExpr *end = record_word(builder, 1U + stretch->operand_count);
    store(builder, word((Addr)&stream->cursor.next),
          guard ? assign(builder, IRExpr_ITE(guard, end, builder->record)) : end);
}

/* VEX does `bt` and its kin on a register by way of the stack. */
static bool tests_bit_of_register(const uint8_t *code, UInt length)
{
    if (length < 3 || code[length - 3] != 0x0f || (code[length - 2] & 0xe7) != 0xa3 ||
        code[length - 1] < 0xc0)
        return false;
    for (UInt i = 0; i < length - 3; i++)
        if (code[i] != 0x66 && code[i] != 0x2e && (code[i] & 0xf0) != 0x40)
            return false;
    return true;
}

static bool moves_to_stack_pointer(const uint8_t *code)
{
    return ((code[0] & 0xf9) == 0x48 && code[1] == 0x89 && (code[2] & 0xc7) == 0xc4) ||
           ((code[0] & 0xfc) == 0x48 && code[1] == 0x8b && (code[2] & 0x38) == 0x20);
}

static void begin_instruction(struct builder *builder, Addr address, UInt length)
{
    struct described_stretch *stretch = &builder->description.stretch;
    if (stretch->access_count >= MOST_STRETCH_ACCESSES - MOST_INSTRUCTION_ACCESSES) {
        commit(builder, OUT_DIRECT, address, NULL);
        *stretch = (struct described_stretch){0};
        builder->record = NULL;
    }
    if (stretch->instruction_count++ == 0) {
        stretch->first = address;
        builder->is_preload = starts_with(file_name_at(address), "vgpreload_" TOOL_NAME);
        /* Here, the call that makes room has no registers to save. */
        if (!builder->is_preload)
            record_word(builder, 0);
    }
    stretch->last = address;
    builder->next_instruction = address + length;
    builder->moves_to_stack_pointer =
        length >= 3 && moves_to_stack_pointer((const uint8_t *)address);
    builder->hides_accesses =
        builder->is_preload || tests_bit_of_register((const uint8_t *)address, length);
}

/* Whether the record has the same operands, whichever way a branch goes. */
static bool is_last_branch(const IRSB *block, Int index)
{
    while (++index < block->stmts_used) {
        const IRStmt *statement = block->stmts[index];
        if (statement->tag != Ist_NoOp && statement->tag != Ist_Put)
            return false;
    }
    return block->jumpkind == Ijk_Boring && block->next->tag == Iex_Const;
}

static void add_side_exit(struct builder *builder, Int index)
{
    const IRStmt *branch = builder->original->stmts[index];
    IRJumpKind kind = branch->Ist.Exit.jk;
    if (kind >= Ijk_SigILL && kind <= Ijk_SigFPE_IntOvf)
        return;
    bool is_last = is_last_branch(builder->original, index);
    commit(builder, OUT_DIRECT, branch->Ist.Exit.dst->Ico.U64,
           is_last ? NULL : branch->Ist.Exit.guard);
    builder->is_cursor_stored = is_last;
}

/* The program's own handler for SIGILL would only mislead. */
static void give_up(Addr instruction)
{
    ring->tool.unknown_instruction = instruction;
    VG_(strncpy)(ring->tool.its_file, file_name_at(instruction), sizeof ring->tool.its_file - 1);
    if (ring->magic)
        VG_(exit)(1);
}

/* `ud2` and `ud1`, which no processor runs. */
static bool is_trap(const uint8_t *code)
{
    code += code[0] == 0x67;
    return code[0] == 0x0f && (code[1] == 0x0b || code[1] == 0xb9);
}

static void add_request(struct builder *builder)
{
    IRDirty *call = CALL(serve_request,
                         mkIRExprVec_4(get(builder, REGISTER(RAX)), get(builder, REGISTER(RDI)),
                                       get(builder, REGISTER(RSI)), get(builder, REGISTER(RDX))));
    call->tmp = newIRTemp(builder->block->tyenv, Ity_I64);
    addStmtToIRSB(builder->block, IRStmt_Dirty(call));
    addStmtToIRSB(builder->block, IRStmt_Put(REGISTER(RAX), IRExpr_RdTmp(call->tmp)));
    builder->block->jumpkind = Ijk_Boring;
}

static void add_last_exit(struct builder *builder)
{
    IRJumpKind kind = builder->original->jumpkind;
    const IRExpr *next = builder->original->next;
    Addr last = builder->description.stretch.last;
    if (kind == Ijk_NoDecode && last && !is_trap((const uint8_t *)last))
        addStmtToIRSB(builder->block, IRStmt_Dirty(CALL(give_up, mkIRExprVec_1(word(last)))));
    else if (kind == Ijk_ClientReq && builder->is_preload)
        add_request(builder);
    else if (is_call(kind))
        commit(builder, OUT_CALL, builder->next_instruction, NULL);
    else if (kind == Ijk_Ret)
        commit(builder, OUT_RETURN, 0, NULL);
    else if (next->tag == Iex_Const)
        commit(builder, OUT_DIRECT, next->Iex.Const.con->Ico.U64, NULL);
    else
        commit(builder, OUT_INDIRECT, 0, NULL);
}

IRSB *instrument(IRSB *original)
{
    Int last_mark = original->stmts_used - 1;
    while (last_mark >= 0 && original->stmts[last_mark]->tag != Ist_IMark)
        last_mark--;
    if (last_mark < 0)
        return original;
    IRTemp temporaries = (IRTemp)original->tyenv->types_used;
    struct builder builder = {original, deepCopyIRSBExceptStmts(original),
                              LibVEX_Alloc(temporaries * sizeof(struct address)),
                              .description = {MACHINE_STRETCH}};
    for (IRTemp i = 0; i < temporaries; i++)
        builder.addresses[i] = (struct address){i};
    for (Int i = 0; i < original->stmts_used; i++) {
        IRStmt *statement = original->stmts[i];
        /* What comes before the first instruction is Valgrind's own. */
        bool has_begun = builder.description.stretch.instruction_count;
        if (statement->tag == Ist_IMark)
            begin_instruction(&builder, statement->Ist.IMark.addr, statement->Ist.IMark.len);
        else if (has_begun && statement->tag == Ist_Exit)
            add_side_exit(&builder, i);
        else if (has_begun && !builder.hides_accesses)
            add_effects(&builder, statement, i > last_mark);
        follow_addresses(builder.addresses, statement);
        addStmtToIRSB(builder.block, statement);
    }
    add_last_exit(&builder);
    return builder.block;
}
