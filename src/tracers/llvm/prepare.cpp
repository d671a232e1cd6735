#include "prepare.h"

#include "fortran/fortran.h"
#include "linkage.h"
#include "references.h"
#include "system_code.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Vector intrinsics and fortified string functions are wrappers in system headers. Their accesses
// belong to the line that calls them.
bool isWrapper(const Function &function)
{
    // So do those of the intrinsics that flang writes out.
    if (!function.isDeclaration() &&
        (function.getName().starts_with("_FortranA") || function.getName().starts_with("__mlir_")))
        return function.hasLinkOnceLinkage();
    return !function.isDeclaration() && function.hasFnAttribute(Attribute::AlwaysInline) &&
           (!function.getSubprogram() || function.hasAvailableExternallyLinkage() ||
            function.getName().ends_with(".inline"));
}

void inlineWrapper(Function &wrapper)
{
    // Its locals become temporaries of the caller.
    for (Instruction &instruction : instructions(wrapper))
        if (isa<AllocaInst>(instruction))
            instruction.setName("wrapper.tmp");
    stripDebugInfo(wrapper);
    for (User *user : SmallVector<User *>(wrapper.users())) {
        auto *call = dyn_cast<CallBase>(user);
        InlineFunctionInfo info;
        if (call && call->getCalledFunction() == &wrapper && call->getFunction() != &wrapper)
            InlineFunction(*call, info, false, nullptr, false);
    }
}

void giveInvokesTheirOwnSuccessor(Function &function)
{
    for (BasicBlock &block : function)
        if (auto *invoke = dyn_cast<InvokeInst>(block.getTerminator()))
            SplitCriticalEdge(invoke, 0);
}

} // namespace

void prepareModule(Module &module)
{
    for (Function &function : make_early_inc_range(module)) {
        if (isWrapper(function)) {
            inlineWrapper(function);
            if (function.isDiscardableIfUnused() && function.use_empty()) {
                function.eraseFromParent();
                continue;
            }
        }
        // Bodies that are only offered for inlining are absent at -O0.
        if (function.hasAvailableExternallyLinkage())
            function.deleteBody();
    }
    if (isCxx(module))
        foldSystemCode(module);
    if (isFortran(module))
        prepareFortran(module);
    keepOwnCopies(module);
    for (Function &function : module)
        if (!function.isDeclaration()) {
            EliminateUnreachableBlocks(function);
            giveInvokesTheirOwnSuccessor(function);
            if (!isSystemCode(function))
                referToUpdatedMembers(function);
        }
}

} // namespace sd3
