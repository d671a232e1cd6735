#include "leaf_calls.h"

#include "marking.h"
#include "nests.h"
#include "stand_ins.h"
#include "system_code.h"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sd3
{
namespace
{

// In instructions, markers among them.
constexpr unsigned largestAccessor = 60; // Is inlined anywhere.
constexpr unsigned largestKernel = 4000; // Only where that leaves a loop with no call.
constexpr unsigned largestCaller = 40000;

// Code for other processor features cannot be mixed.
bool hasSameTarget(const Function &caller, const Function &callee)
{
    return caller.getFnAttribute("target-features") == callee.getFnAttribute("target-features") &&
           AttributeFuncs::areInlineCompatible(caller, callee);
}

bool looksAtFrame(const Instruction &instruction)
{
    const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    return intrinsic && is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                                      Intrinsic::frameaddress, Intrinsic::sponentry,
                                      Intrinsic::eh_dwarf_cfa, Intrinsic::read_register},
                                     intrinsic->getIntrinsicID());
}

// The block of a failed assertion may hold anything that does not depend on the function's frame.
bool mayBeInLeaf(Instruction &instruction)
{
    if (looksAtFrame(instruction))
        return false;
    std::optional<Marker> marker = asMarker(instruction);
    return mayBeInNest(instruction) ||
           (isa<UnreachableInst>(instruction.getParent()->getTerminator()) &&
            !instruction.getParent()->isEntryBlock() && !isa<AllocaInst>(instruction) &&
            !(marker && marker->kind == MarkUnwind));
}

class LeafInliner
{
  public:
    // Callees first, so that each is judged with its own callees in it.
    void inlineInto(Function &function)
    {
        if (isSystemCode(function) || originalOf(function) ||
            !leafSizes.try_emplace(&function, 0).second)
            return;
        SmallVector<CallBase *> calls;
        for (Instruction &instruction : instructions(function))
            if (auto *call = dyn_cast<CallBase>(&instruction);
                call && call->getCalledFunction() && runsThisBody(*call->getCalledFunction()))
                calls.push_back(call);
        for (CallBase *call : calls)
            inlineInto(*call->getCalledFunction());
        erase_if(calls, [&](CallBase *call) { return leafSize(*call) == 0; });
        if (!calls.empty())
            inlineWorthwhile(function, calls);
        if (all_of(instructions(function), mayBeInLeaf) && isInlineViable(function).isSuccess())
            leafSizes[&function] = function.getInstructionCount();
    }

  private:
    // Zero unless the call can be inlined.
    unsigned leafSize(const CallBase &call) const
    {
        Function *callee = call.getCalledFunction();
        unsigned size = leafSizes.lookup(callee);
        return size && size <= largestKernel && !call.isMustTailCall() &&
                       hasSameTarget(*call.getFunction(), *callee)
                   ? size
                   : 0;
    }

    bool callsOnlyLeaves(const Loop &loop) const
    {
        return all_of(loop.blocks(), [&](BasicBlock *block) {
            return all_of(*block, [&](Instruction &instruction) {
                auto *call = dyn_cast<CallBase>(&instruction);
                return mayBeInNest(instruction) || (call && leafSize(*call) != 0);
            });
        });
    }

    void inlineWorthwhile(Function &function, SmallVector<CallBase *> &calls)
    {
        DominatorTree dominators(function);
        LoopInfo loops(dominators);
        DenseMap<const Loop *, bool> becomesLeaf;
        for (const Loop *loop : loops.getLoopsInPreorder())
            becomesLeaf[loop] = callsOnlyLeaves(*loop);
        unsigned size = function.getInstructionCount();
        erase_if(calls, [&](CallBase *call) {
            bool pays = leafSize(*call) <= largestAccessor ||
                        becomesLeaf.lookup(loops.getLoopFor(call->getParent()));
            return !pays || (size += leafSize(*call)) > largestCaller;
        });
        for (CallBase *call : calls) {
            InlineFunctionInfo info;
            InlineFunction(*call, info, true, nullptr, false);
        }
        EliminateUnreachableBlocks(function);
        for (BasicBlock &block : make_early_inc_range(function))
            MergeBlockIntoPredecessor(&block);
    }

    DenseMap<const Function *, unsigned> leafSizes; // Zero for a function that is no leaf.
};

} // namespace

void inlineLeafCalls(ArrayRef<Function *> traced)
{
    LeafInliner inliner;
    for (Function *function : traced)
        inliner.inlineInto(*function);
}

} // namespace sd3
