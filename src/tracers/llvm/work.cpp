#include "work.h"

#include "markers.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool isWork(const Instruction &instruction, const Variables &variables)
{
    if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
        return !intrinsic->isAssumeLikeIntrinsic() &&
               intrinsic->getIntrinsicID() != Intrinsic::expect;
    if (const auto *branch = dyn_cast<BranchInst>(&instruction))
        return branch->isConditional();
    return !isa<AllocaInst, PHINode>(instruction) &&
           !variables.inRegister(getLoadStorePointerOperand(&instruction));
}

bool leavesFunction(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (call)
        return call->isMustTailCall() || call->doesNotReturn();
    return isa<ReturnInst, ResumeInst>(instruction) &&
           !instruction.getParent()->getTerminatingMustTailCall();
}

} // namespace

BlockWork measureWork(Function &function, const Variables &variables)
{
    BlockWork work;
    for (BasicBlock &block : function)
        for (const Instruction &instruction : block)
            work[&block] += isWork(instruction, variables);
    return work;
}

AllocaInst *markWork(Function &function, const BlockWork &work)
{
    IRBuilder<> builder(&function.getEntryBlock().front());
    Type *word = builder.getInt64Ty();
    AllocaInst *counter = builder.CreateAlloca(word);
    auto send = [&](Instruction &at, uint32_t kind) {
        builder.SetInsertPoint(&at);
        mark(builder, kind, 0, nullptr, builder.CreateLoad(word, counter));
        builder.CreateStore(builder.getInt64(0), counter);
    };

    for (BasicBlock &block : function) {
        builder.SetInsertPoint(&block, block.getFirstNonPHIOrDbgOrAlloca());
        Value *count = builder.getInt64(work.lookup(&block));
        if (!block.isEntryBlock())
            count = builder.CreateAdd(builder.CreateLoad(word, counter), count);
        builder.CreateStore(count, counter);

        for (Instruction &instruction : block) {
            std::optional<Marker> marker = asMarker(instruction);
            if (marker && (marker->kind == SD3_BEGIN || marker->kind == SD3_END_LOOP))
                send(instruction, SD3_WORK);
            else if (leavesFunction(instruction))
                send(instruction, MarkDeferredWork);
        }
    }
    return counter;
}

} // namespace sd3
