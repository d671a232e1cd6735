#include "static/read/names.h"

#include "base/compiler.h"
#include "static/read/values.h"

#include <llvm-c/DebugInfo.h>

#include <stdlib.h>

/* Which operand of a debug node is its name; the C API has no accessor. */
enum {
    VARIABLE_NAME = 1,
    SUBPROGRAM_NAME = 2
};

/* How many steps lead back from a pointer to its variable, at most. */
enum {
    MAX_STEPS = 32
};

static LLVMValueRef as_value(LLVMValueRef neighbor, LLVMMetadataRef node)
{
    return LLVMMetadataAsValue(LLVMGetTypeContext(LLVMTypeOf(neighbor)), node);
}

static const char *name_in(LLVMValueRef node, unsigned operand)
{
    LLVMValueRef text = LLVMGetOperand(node, operand);
    unsigned length = 0;
    const char *name = text ? LLVMGetMDString(text, &length) : NULL;
    return length ? name : NULL;
}

const char *sd3i_source_name(LLVMValueRef function)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
    const char *name = subprogram ? name_in(as_value(function, subprogram), SUBPROGRAM_NAME) : NULL;
    return name ? name : sd3i_value_name(function);
}

static const char *global_name(LLVMValueRef global)
{
    const char *name = NULL;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
    for (unsigned i = 0; i < count && !name; i++) {
        LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
        if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
            name = name_in(as_value(global, LLVMDIGlobalVariableExpressionGetVariable(node)),
                           VARIABLE_NAME);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return name ? name : sd3i_value_name(global);
}

static bool add_variable(struct names *names, LLVMValueRef note)
{
    LLVMValueRef wrapped =
        LLVMGetOperand(note, sd3i_calls_intrinsic(note, "llvm.dbg.assign") ? 4 : 0);
    const char *name = name_in(LLVMGetOperand(note, 1), VARIABLE_NAME);
    if (!name || !LLVMIsAValueAsMetadata(wrapped))
        return true;
    LLVMValueRef value = LLVMGetOperand(wrapped, 0);
    if (LLVMIsAConstant(value) || sd3i_index_get(&names->variables, (uintptr_t)value) != NO_NODE)
        return true;
    return sd3i_index_put(&names->variables, (uintptr_t)value, (uint32_t)names->texts.count) &&
           ARRAY_PUSH(names->texts, name);
}

static bool add_slot(struct names *names, LLVMValueRef value)
{
    return *sd3i_value_name(value) || LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVoidTypeKind ||
           sd3i_index_put(&names->slots, (uintptr_t)value, (uint32_t)names->slots.count);
}

bool sd3i_names_find(struct names *names, LLVMValueRef function)
{
    /* The C API reads debug records only once they are turned into calls. */
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    if (LLVMIsNewDbgInfoFormat(module))
        LLVMSetIsNewDbgInfoFormat(module, false);

    *names = (struct names){function};
    bool ok = true;
    for (LLVMValueRef at = LLVMGetFirstParam(function); ok && at; at = LLVMGetNextParam(at))
        ok = add_slot(names, at);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); ok && block;
         block = LLVMGetNextBasicBlock(block)) {
        ok = add_slot(names, LLVMBasicBlockAsValue(block));
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); ok && at;
             at = LLVMGetNextInstruction(at))
            ok = LLVMIsADbgVariableIntrinsic(at) ? add_variable(names, at) : add_slot(names, at);
    }
    return ok;
}

void sd3i_names_free(struct names *names)
{
    free(names->slots.slots);
    free(names->variables.slots);
    free(names->texts.items);
    *names = (struct names){0};
}

static const char *own_name(const struct names *names, LLVMValueRef value)
{
    uint32_t number = sd3i_index_get(&names->variables, (uintptr_t)value);
    if (number != NO_NODE)
        return names->texts.items[number];
    if (LLVMIsAGlobalVariable(value))
        return global_name(value);
    return LLVMIsAAllocaInst(value) || LLVMIsAArgument(value) ? sd3i_value_name(value) : "";
}

/* The pointer that `value` accesses memory through, or is made from. */
static LLVMValueRef pointer_behind(LLVMValueRef value)
{
    LLVMOpcode opcode =
        LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
    if (opcode == LLVMStore)
        return LLVMGetOperand(value, 1);
    bool has_one = opcode == LLVMLoad || opcode == LLVMGetElementPtr || opcode == LLVMBitCast ||
                   opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
                   LLVMIsAMemIntrinsic(value) ||
                   sd3i_calls_intrinsic(value, "llvm.threadlocal.address");
    return has_one && sd3i_is_pointer(LLVMGetOperand(value, 0)) ? LLVMGetOperand(value, 0) : NULL;
}

const char *sd3i_variable_of(const struct names *names, LLVMValueRef instruction)
{
    /* A load is named for what it reads, not for the variable that gets the value. */
    LLVMValueRef value = LLVMIsALoadInst(instruction) ? pointer_behind(instruction) : instruction;
    for (int steps = 0; value && steps < MAX_STEPS; steps++, value = pointer_behind(value)) {
        const char *name = own_name(names, value);
        if (*name)
            return name;
    }
    return own_name(names, instruction);
}

const char *sd3i_opcode_name(LLVMValueRef instruction)
{
    static const char *const names[] = {
        [LLVMRet] = "ret",
        [LLVMBr] = "br",
        [LLVMSwitch] = "switch",
        [LLVMIndirectBr] = "indirectbr",
        [LLVMInvoke] = "invoke",
        [LLVMUnreachable] = "unreachable",
        [LLVMCallBr] = "callbr",
        [LLVMFNeg] = "fneg",
        [LLVMAdd] = "add",
        [LLVMFAdd] = "fadd",
        [LLVMSub] = "sub",
        [LLVMFSub] = "fsub",
        [LLVMMul] = "mul",
        [LLVMFMul] = "fmul",
        [LLVMUDiv] = "udiv",
        [LLVMSDiv] = "sdiv",
        [LLVMFDiv] = "fdiv",
        [LLVMURem] = "urem",
        [LLVMSRem] = "srem",
        [LLVMFRem] = "frem",
        [LLVMShl] = "shl",
        [LLVMLShr] = "lshr",
        [LLVMAShr] = "ashr",
        [LLVMAnd] = "and",
        [LLVMOr] = "or",
        [LLVMXor] = "xor",
        [LLVMAlloca] = "alloca",
        [LLVMLoad] = "load",
        [LLVMStore] = "store",
        [LLVMGetElementPtr] = "getelementptr",
        [LLVMTrunc] = "trunc",
        [LLVMZExt] = "zext",
        [LLVMSExt] = "sext",
        [LLVMFPToUI] = "fptoui",
        [LLVMFPToSI] = "fptosi",
        [LLVMUIToFP] = "uitofp",
        [LLVMSIToFP] = "sitofp",
        [LLVMFPTrunc] = "fptrunc",
        [LLVMFPExt] = "fpext",
        [LLVMPtrToInt] = "ptrtoint",
        [LLVMIntToPtr] = "inttoptr",
        [LLVMBitCast] = "bitcast",
        [LLVMAddrSpaceCast] = "addrspacecast",
        [LLVMICmp] = "icmp",
        [LLVMFCmp] = "fcmp",
        [LLVMPHI] = "phi",
        [LLVMCall] = "call",
        [LLVMSelect] = "select",
        [LLVMVAArg] = "va_arg",
        [LLVMExtractElement] = "extractelement",
        [LLVMInsertElement] = "insertelement",
        [LLVMShuffleVector] = "shufflevector",
        [LLVMExtractValue] = "extractvalue",
        [LLVMInsertValue] = "insertvalue",
        [LLVMFreeze] = "freeze",
        [LLVMFence] = "fence",
        [LLVMAtomicCmpXchg] = "cmpxchg",
        [LLVMAtomicRMW] = "atomicrmw",
        [LLVMResume] = "resume",
        [LLVMLandingPad] = "landingpad",
        [LLVMCleanupRet] = "cleanupret",
        [LLVMCatchRet] = "catchret",
        [LLVMCatchPad] = "catchpad",
        [LLVMCleanupPad] = "cleanuppad",
        [LLVMCatchSwitch] = "catchswitch",
    };
    size_t opcode = LLVMGetInstructionOpcode(instruction);
    return opcode < COUNT_OF(names) && names[opcode] ? names[opcode] : "";
}
