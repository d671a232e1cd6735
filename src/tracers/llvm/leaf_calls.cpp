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

// Details are left out, as they cost next to nothing.
unsigned sizeOf(Function &function)
{
    return static_cast<unsigned>(count_if(instructions(function), [](Instruction &instruction) {
        std::optional<Marker> marker = asMarker(instruction);
        return !marker || !marksDetail(*marker);
    }));
}

// A run may begin to watch at a loop, and the runtime must then know the calls around it.
bool hasLoop(Function &leaf)
{
    return any_of(instructions(leaf), [](Instruction &instruction) {
        std::optional<Marker> marker = asMarker(instruction);
        return marker && marker->kind == SD3_BEGIN;
    });
}

// Turns the call's markers into steps of the segments around them. Returns its site, if it has one.
std::optional<uint32_t> makeEdgesStatic(CallBase &call)
{
    auto convert = [](Instruction *at, uint32_t from, uint32_t to) -> std::optional<uint32_t> {
        std::optional<Marker> marker = at ? asMarker(*at) : std::nullopt;
        if (!marker || marker->kind != from)
            return std::nullopt;
        marker->call->setArgOperand(0, ConstantInt::get(Type::getInt32Ty(at->getContext()), to));
        return marker->id;
    };
    // The call may begin at its arguments. A real call among those could throw.
    auto mayPass = [](Instruction &at) {
        std::optional<Marker> marker = asMarker(at);
        return marker ? marker->kind != MarkReturn && marker->kind != SD3_RETURN : mayBeInNest(at);
    };
    std::optional<uint32_t> site;
    for (Instruction *at = call.doesNotReturn() ? nullptr : call.getPrevNode();
         at && !site && mayPass(*at); at = at->getPrevNode())
        site = convert(at, MarkCall, SD3_CALL);
    IRBuilder<> after(call.getContext());
    moveAfter(after, call);
    for (Instruction *at = &*after.GetInsertPoint();
         site && at && !convert(at, MarkReturn, SD3_RETURN);)
        at = at->getNextNode();
    return site;
}

// The runtime hears of a static call only where that will not return. The callee has those markers
// just while it is copied.
void inlineLeaf(CallBase &call, std::optional<uint32_t> staticSite)
{
    SmallVector<Instruction *> lent;
    for (BasicBlock &block : *call.getCalledFunction())
        if (staticSite && isa<UnreachableInst>(block.getTerminator())) {
            IRBuilder<> builder(block.getFirstNonPHI());
            mark(builder, MarkNoReturn, *staticSite);
            lent.push_back(block.getFirstNonPHI());
        }
    InlineFunctionInfo info;
    InlineFunction(call, info, true, nullptr, false);
    for (Instruction *marker : lent)
        marker->eraseFromParent();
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
        if (all_of(instructions(function), mayBeInLeaf) && isInlineViable(function).isSuccess()) {
            leafSizes[&function] = sizeOf(function);
            if (hasLoop(function))
                looping.insert(&function);
        }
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
        unsigned size = sizeOf(function);
        erase_if(calls, [&](CallBase *call) {
            bool pays = leafSize(*call) <= largestAccessor ||
                        becomesLeaf.lookup(loops.getLoopFor(call->getParent()));
            return !pays || (size += leafSize(*call)) > largestCaller;
        });
        for (CallBase *call : calls)
            inlineLeaf(*call, looping.contains(call->getCalledFunction()) ? std::nullopt
                                                                          : makeEdgesStatic(*call));
        EliminateUnreachableBlocks(function);
        for (BasicBlock &block : make_early_inc_range(function))
            MergeBlockIntoPredecessor(&block);
    }

    DenseMap<const Function *, unsigned> leafSizes; // Zero for a function that is no leaf.
    SmallPtrSet<const Function *, 32> looping;      // Leaves that have a loop.
};

} // namespace

void inlineLeafCalls(ArrayRef<Function *> traced)
{
    LeafInliner inliner;
    for (Function *function : traced)
        inliner.inlineInto(*function);
}

} // namespace sd3
