#include "static/read/pointers.h"

#include <stdlib.h>
#include <string.h>

/* A pointer variable keeps the address that it holds here; its own is plain. */
struct pointer {
    struct address address;
    bool is_variable;
    bool is_mixed; /* Two bases have met in it. */
    bool is_pending;
};

/* Constants nest, and aliases chain, no deeper than this in practice. */
enum {
    MAX_CONSTANT_DEPTH = 64
};

struct search {
    struct pointers *pointers;
    uint32_t *pending; /* A ring, in which an instruction is at most once. */
    size_t first;
    size_t count;
};

static struct pointer *facts_of(const struct pointers *pointers, LLVMValueRef value)
{
    uint32_t number = sd3i_index_get(&pointers->numbers, (uintptr_t)value);
    return number == NO_NODE ? NULL : &pointers->facts[number];
}

static struct pointer *variable_at(const struct pointers *pointers, LLVMValueRef value)
{
    struct pointer *facts = LLVMIsAAllocaInst(value) ? facts_of(pointers, value) : NULL;
    return facts && facts->is_variable ? facts : NULL;
}

static struct address constant_address(const struct pointers *pointers, LLVMValueRef constant)
{
    LLVMValueRef steps[MAX_CONSTANT_DEPTH];
    size_t count = 0;
    for (int depth = 0; depth < MAX_CONSTANT_DEPTH; depth++) {
        LLVMOpcode opcode = LLVMIsAConstantExpr(constant) ? LLVMGetConstOpcode(constant) : LLVMRet;
        if (opcode == LLVMGetElementPtr)
            steps[count++] = constant;
        else if (opcode != LLVMAddrSpaceCast && !LLVMIsAGlobalAlias(constant))
            break;
        constant = LLVMGetOperand(constant, 0);
    }
    struct address address = {constant};
    while (count)
        sd3i_address_step(&address, steps[--count], pointers->layout, pointers->hides_casts);
    return address;
}

struct address sd3i_pointer_address(const struct pointers *pointers, LLVMValueRef pointer)
{
    if (LLVMIsAConstant(pointer))
        return constant_address(pointers, pointer);
    if (LLVMIsAAllocaInst(pointer) || !LLVMIsAInstruction(pointer))
        return (struct address){pointer};
    return facts_of(pointers, pointer)->address;
}

static bool is_pointer_variable(LLVMValueRef local)
{
    if (LLVMGetTypeKind(LLVMGetAllocatedType(local)) != LLVMPointerTypeKind)
        return false;
    for (LLVMUseRef use = LLVMGetFirstUse(local); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMValueRef moved =
            LLVMIsAStoreInst(user) ? LLVMGetOperand(user, 0) : LLVMIsALoadInst(user);
        if (moved ? moved == local || !sd3i_is_pointer(moved)
                  : !sd3i_calls_intrinsic(user, "llvm.lifetime."))
            return false;
    }
    return true;
}

/* Null and undefined pointers add nothing, as no access can go through them. */
static void join(const struct pointers *pointers, struct pointer *into, LLVMValueRef value)
{
    if (into->is_mixed || LLVMIsAConstantPointerNull(value) || LLVMIsUndef(value))
        return;
    struct address address = sd3i_pointer_address(pointers, value);
    if (!into->address.base)
        into->address = address;
    else if (address.base == into->address.base)
        sd3i_address_join(&into->address, &address);
    else if (address.base)
        into->is_mixed = true;
}

static struct address evaluate(const struct pointers *pointers, LLVMValueRef instruction,
                               struct pointer *facts)
{
    struct address itself = {instruction};
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMGetElementPtr: {
        struct address address = sd3i_pointer_address(pointers, LLVMGetOperand(instruction, 0));
        if (address.base)
            sd3i_address_step(&address, instruction, pointers->layout, pointers->hides_casts);
        return address;
    }
    case LLVMPHI:
    case LLVMSelect:
        for (int i = opcode == LLVMSelect; i < LLVMGetNumOperands(instruction); i++)
            join(pointers, facts, LLVMGetOperand(instruction, (unsigned)i));
        return facts->is_mixed ? itself : facts->address;
    case LLVMLoad: {
        const struct pointer *variable = variable_at(pointers, LLVMGetOperand(instruction, 0));
        return variable && !variable->is_mixed ? variable->address : itself;
    }
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
    case LLVMFreeze:
        break;
    default:
        if (!sd3i_calls_intrinsic(instruction, "llvm.threadlocal.address"))
            return itself;
    }
    LLVMValueRef operand = LLVMGetOperand(instruction, 0);
    return sd3i_is_pointer(operand) ? sd3i_pointer_address(pointers, operand) : itself;
}

static void add_pending(struct search *search, uint32_t number)
{
    struct pointer *facts = &search->pointers->facts[number];
    if (!facts->is_pending) {
        facts->is_pending = true;
        size_t room = search->pointers->body->instructions.count;
        search->pending[(search->first + search->count++) % room] = number;
    }
}

static void update(struct search *search, uint32_t number)
{
    const struct pointers *pointers = search->pointers;
    LLVMValueRef instruction = pointers->body->instructions.items[number];
    bool is_store = LLVMIsAStoreInst(instruction) != NULL;
    LLVMValueRef changed = is_store ? LLVMGetOperand(instruction, 1) : instruction;
    struct pointer *facts = is_store ? variable_at(pointers, changed) : &pointers->facts[number];
    if (!facts || !sd3i_is_pointer(changed) || LLVMIsAAllocaInst(instruction))
        return;

    struct pointer before = *facts;
    if (is_store)
        join(pointers, facts, LLVMGetOperand(instruction, 0));
    else
        facts->address = evaluate(pointers, instruction, facts);
    if (before.is_mixed == facts->is_mixed && sd3i_address_equal(&before.address, &facts->address))
        return;
    for (LLVMUseRef use = LLVMGetFirstUse(changed); use; use = LLVMGetNextUse(use)) {
        uint32_t user = sd3i_index_get(&pointers->numbers, (uintptr_t)LLVMGetUser(use));
        if (user != NO_NODE)
            add_pending(search, user);
    }
}

/* Reading the module has made its pointers opaque, so only the compiler's name is left to tell. */
static bool was_optimized_with_typed_pointers(LLVMValueRef function)
{
    static const char clang[] = "clang version 14.";
    if (sd3i_attribute(function, WHOLE_FUNCTION, "optnone"))
        return false;
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.ident");
    LLVMValueRef *compilers = calloc((size_t)count + 1, sizeof(LLVMValueRef));
    if (!compilers)
        return true;
    LLVMGetNamedMetadataOperands(module, "llvm.ident", compilers);
    bool is_typed = false;
    for (unsigned i = 0; i < count && !is_typed; i++) {
        LLVMValueRef name; /* The verifier has seen that there is one string. */
        LLVMGetMDNodeOperands(compilers[i], &name);
        unsigned length;
        const char *text = LLVMGetMDString(name, &length);
        is_typed = text && memmem(text, length, clang, strlen(clang));
    }
    free((void *)compilers);
    return is_typed;
}

/*
 * This ends, since every cycle of values that ever gets an address has a join in it, and a join
 * only loses its field, divides its stride or grain, or gets mixed.
 */
bool sd3i_pointers_find(struct pointers *pointers, const struct body *body)
{
    uint32_t count = (uint32_t)body->instructions.count;
    *pointers = (struct pointers){
        .body = body,
        .layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(body->function)),
        .hides_casts = was_optimized_with_typed_pointers(body->function),
        .facts = calloc(count, sizeof *pointers->facts),
    };
    struct search search = {pointers, calloc(count, sizeof *search.pending)};
    bool ok = pointers->facts && search.pending;
    for (uint32_t i = 0; ok && i < count; i++) {
        LLVMValueRef instruction = body->instructions.items[i];
        ok = sd3i_index_put(&pointers->numbers, (uintptr_t)instruction, i);
        pointers->facts[i].is_variable =
            LLVMIsAAllocaInst(instruction) && is_pointer_variable(instruction);
        add_pending(&search, i);
    }
    while (ok && search.count) {
        uint32_t number = search.pending[search.first];
        search.first = (search.first + 1) % count;
        search.count--;
        pointers->facts[number].is_pending = false;
        update(&search, number);
    }
    free(search.pending);
    return ok;
}

void sd3i_pointers_free(struct pointers *pointers)
{
    free(pointers->numbers.slots);
    free(pointers->facts);
}

bool sd3i_pointer_is_followed(const struct pointers *pointers, uint32_t user, LLVMValueRef base)
{
    LLVMValueRef instruction = pointers->body->instructions.items[user];
    const struct pointer *facts = LLVMIsAStoreInst(instruction)
                                      ? variable_at(pointers, LLVMGetOperand(instruction, 1))
                                      : &pointers->facts[user];
    return facts && base != instruction && !facts->is_mixed && facts->address.base == base;
}
