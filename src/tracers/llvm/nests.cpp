#include "nests.h"

#include "library_model.h"
#include "mark_errno.h"
#include "nest_record.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool hasOneWayThrough(const Loop &loop, const DominatorTree &dominators, unsigned level)
{
    BasicBlock *test = loop.getExitingBlock();
    BasicBlock *exit = loop.getExitBlock();
    return level < SD3_MAX_NEST_DEPTH && loop.getLoopPreheader() && loop.getLoopLatch() && test &&
           exit && exit->getSinglePredecessor() && isa<BranchInst>(test->getTerminator()) &&
           dominators.dominates(test, loop.getLoopLatch()) &&
           all_of(
               loop,
               [&](const Loop *inner) {
                   return !inner->contains(test) && hasOneWayThrough(*inner, dominators, level + 1);
               });
}

// Only loads may come between it and the loop.
Instruction *findBegin(const Loop &loop)
{
    for (Instruction &instruction : reverse(*loop.getLoopPreheader())) {
        std::optional<Marker> marker = asMarker(instruction);
        if (marker && marker->kind == SD3_BEGIN)
            return &instruction;
        if (marker ? marker->kind != SD3_READ : instruction.mayHaveSideEffects())
            break;
    }
    return nullptr;
}

// For -Rpass=sd3.
void remarkOn(const Loop &nest, const NestRecord &record)
{
    OptimizationRemark remark("sd3", "Nest", nest.getStartLoc(), nest.getHeader());
    remark << "loop traced as one record"
           << (isa<ConstantInt>(record.isRight) ? "" : " where a run-time check allows");
    if (remark.isEnabled())
        nest.getHeader()->getContext().diagnose(remark);
}

class NestMarker
{
  public:
    explicit NestMarker(Function &function)
        : function(function), dominators(function), loops(dominators)
    {
    }

    void run()
    {
        for (Loop *loop : loops)
            markLargestNests(*loop);
        if (!counters.empty())
            PromoteMemToReg(counters, dominators);
    }

  private:
    void markLargestNests(Loop &loop)
    {
        std::optional<NestRecord> record = examine(loop);
        if (record) {
            remarkOn(loop, *record);
            if (!isa<ConstantInt>(record->isRight))
                moveToCopy(loop, *record);
            replaceMarkers(*record);
        }
        if (!record || (record->isGuess && !isa<ConstantInt>(record->isRight)))
            for (Loop *inner : loop)
                markLargestNests(*inner);
    }

    std::optional<NestRecord> examine(Loop &loop)
    {
        Instruction *begin = hasOneWayThrough(loop, dominators, 0) ? findBegin(loop) : nullptr;
        if (!begin ||
            !all_of(loop.blocks(), [](BasicBlock *block) { return all_of(*block, mayBeInNest); }))
            return std::nullopt;
        formLCSSARecursively(loop, dominators, &loops, nullptr);
        return forecastRecord(loop, *begin, loops, dominators);
    }

    // Makes a copy of the nest that runs if the record is right, and has the record replace that
    // copy's markers.
    void moveToCopy(Loop &nest, NestRecord &record)
    {
        BasicBlock *choice = nest.getLoopPreheader();
        BasicBlock *entry = SplitBlock(choice, choice->getTerminator(), &dominators, &loops);
        for (const Marker &marker : make_first_range(record.replaced))
            if (marker.call->getParent() == choice)
                marker.call->moveBefore(entry->getTerminator());
        BasicBlock *exit = nest.getExitBlock();
        BasicBlock *join =
            SplitBlock(exit, record.replaced.back().first.call->getNextNode(), &dominators, &loops);

        SmallVector<BasicBlock *> blocks = {entry};
        append_range(blocks, nest.blocks());
        blocks.push_back(exit);
        ValueToValueMapTy copies;
        for (BasicBlock *&block : blocks) {
            BasicBlock *copy = CloneBasicBlock(block, copies, ".nest", &function);
            copies[std::exchange(block, copy)] = copy;
            if (Loop *around = nest.getParentLoop())
                around->addBasicBlockToLoop(copy, loops);
        }
        remapInstructionsInBlocks(blocks, copies);
        for (Instruction &result : *exit)
            if (result.isUsedOutsideOfBlock(exit)) {
                PHINode *either = PHINode::Create(result.getType(), 2, "", join->begin());
                result.replaceUsesOutsideBlock(either, exit);
                either->addIncoming(&result, exit);
                either->addIncoming(copies[&result], blocks.back());
            }
        BranchInst *branch = BranchInst::Create(blocks.front(), entry, record.isRight);
        ReplaceInstWithInst(choice->getTerminator(), branch);
        if (!record.isGuess)
            branch->setMetadata(LLVMContext::MD_prof,
                                MDBuilder(function.getContext()).createLikelyBranchWeights());
        dominators.recalculate(function);
        for (Marker &marker : make_first_range(record.replaced))
            marker = asMarker(*cast<Instruction>(copies[marker.call])).value_or(marker);
    }

    // Work is counted as the nest runs; the optimizer finds the closed form where there is one.
    void replaceMarkers(NestRecord &record)
    {
        IRBuilder<> builder(function.getContext());
        Type *word = builder.getInt64Ty();
        DenseMap<size_t, AllocaInst *> work;
        for (auto [index, step] : enumerate(record.steps))
            if (step.kind == SD3_BEGIN) {
                builder.SetInsertPoint(&function.getEntryBlock().front());
                counters.push_back(work[index] = builder.CreateAlloca(word));
                builder.SetInsertPoint(record.replaced.front().first.call);
                builder.CreateStore(builder.getInt64(0), work[index]);
            }
        for (const auto &[marker, loop] : record.replaced)
            if (marker.kind == SD3_WORK || marker.kind == MarkDeferredWork) {
                builder.SetInsertPoint(marker.call);
                builder.CreateStore(
                    builder.CreateAdd(builder.CreateLoad(word, work[loop]), marker.size),
                    work[loop]);
            }
        builder.SetInsertPoint(record.replaced.back().first.call);
        for (auto [index, step] : enumerate(record.steps))
            mark(builder, step.kind, step.id, step.address,
                 step.kind == SD3_BEGIN ? builder.CreateLoad(word, work[index]) : step.size);
        for (const Marker &marker : make_first_range(record.replaced))
            marker.call->eraseFromParent();
    }

    Function &function;
    DominatorTree dominators;
    LoopInfo loops;
    SmallVector<AllocaInst *> counters;
};

} // namespace

bool mayBeInNest(Instruction &instruction)
{
    if (std::optional<Marker> marker = asMarker(instruction))
        return is_contained<uint32_t>({SD3_READ, SD3_WRITE, SD3_BEGIN, SD3_ITER, SD3_END_LOOP,
                                       SD3_WORK, MarkDeferredWork, MarkHazardIf},
                                      marker->kind);
    if (auto *call = dyn_cast<CallInst>(&instruction))
        return isa<IntrinsicInst>(call) || isPureCall(*call) || isErrnoAddress(call);
    return !isa<AllocaInst>(instruction) &&
           (!instruction.isTerminator() || isa<BranchInst, SwitchInst, ReturnInst>(instruction));
}

void markNests(Function &function)
{
    NestMarker(function).run();
}

} // namespace sd3
