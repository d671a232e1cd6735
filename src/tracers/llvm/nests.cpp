#include "nests.h"

#include "counted_exit.h"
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

bool isCounted(const Loop &loop, const DominatorTree &dominators, unsigned level)
{
    BasicBlock *exit = countedExit(loop);
    BasicBlock *test = exit ? exit->getSinglePredecessor() : nullptr;
    return level < SD3_MAX_NEST_DEPTH && loop.getLoopPreheader() && loop.getLoopLatch() && test &&
           isa<BranchInst>(test->getTerminator()) &&
           dominators.dominates(test, loop.getLoopLatch()) &&
           all_of(
               loop,
               [&](const Loop *inner) {
                   return !inner->contains(test) && isCounted(*inner, dominators, level + 1) &&
                          loop.contains(countedExit(*inner));
               });
}

// An innermost loop with accesses, that is not the source's own: it has no loop events.
bool isBare(const Loop &loop)
{
    bool accesses = false;
    for (BasicBlock *block : loop.blocks())
        for (Instruction &instruction : *block)
            if (std::optional<Marker> marker = asMarker(instruction)) {
                if (marker->kind == SD3_ITER)
                    return false;
                accesses |= marker->kind <= SD3_WRITE;
            }
    return accesses && loop.isInnermost();
}

// Only loads may come between it and the loop.
Instruction *findBegin(const Loop &loop)
{
    for (Instruction &instruction : reverse(*loop.getLoopPreheader())) {
        std::optional<Marker> marker = asMarker(instruction);
        if (marker && marker->kind == SD3_BEGIN)
            return &instruction;
        if (marker ? marker->kind != SD3_READ && marker->kind != SD3_INDEX
                   : instruction.mayHaveSideEffects())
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

    SmallVector<ColdCode> run()
    {
        for (Loop *loop : loops)
            markLargestNests(*loop);
        if (!counters.empty())
            PromoteMemToReg(counters, dominators);
        return fallbacks;
    }

  private:
    void markLargestNests(Loop &loop)
    {
        bool mayQualify =
            all_of(loop.blocks(), [](BasicBlock *block) { return all_of(*block, mayBeInNest); });
        if (mayQualify && isBare(loop))
            return markBareLoop(loop);
        Instruction *begin =
            mayQualify && isCounted(loop, dominators, 0) ? findBegin(loop) : nullptr;
        if (!begin || !markNest(loop, *begin))
            for (Loop *inner : loop)
                markLargestNests(*inner);
    }

    // It is examined as a traced loop, with markers that it has only meanwhile.
    void markBareLoop(Loop &loop)
    {
        if (!loop.getLoopPreheader())
            InsertPreheaderForLoop(&loop, &dominators, &loops, nullptr, false);
        formDedicatedExitBlocks(&loop, &dominators, &loops, nullptr, false);
        if (!loop.getExitBlock() || !isCounted(loop, dominators, 0))
            return;
        BasicBlock *body = loop.getHeader();
        if (body == loop.getExitingBlock() && body != loop.getLoopLatch())
            body =
                *find_if(successors(body), [&](BasicBlock *next) { return loop.contains(next); });
        auto markAt = [](Instruction *at, uint32_t kind) {
            IRBuilder<> builder(at);
            mark(builder, kind, SD3_NO_LOOP);
            return at->getPrevNode();
        };
        Instruction *begin = markAt(loop.getLoopPreheader()->getTerminator(), SD3_BEGIN);
        WeakVH lent[] = {begin, markAt(body->getFirstNonPHI(), SD3_ITER),
                         markAt(loop.getExitBlock()->getFirstNonPHI(), SD3_END_LOOP)};
        markNest(loop, *begin);
        for (Value *marker : lent)
            if (marker)
                cast<Instruction>(marker)->eraseFromParent();
    }

    // Returns whether the loops inside need no records of their own.
    bool markNest(Loop &nest, Instruction &begin)
    {
        formLCSSARecursively(nest, dominators, &loops, nullptr);
        std::optional<NestRecord> record = forecastRecord(nest, begin, loops, dominators);
        if (!record)
            return false;
        remarkOn(nest, *record);
        bool isCertain = isa<ConstantInt>(record->isRight) && record->sideExits.empty();
        if (!isCertain)
            moveToCopy(nest, *record);
        replaceMarkers(*record);
        return isCertain || !record->isGuess;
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
        BasicBlock *exit = countedExit(nest);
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
        for (BranchInst *branch : record.sideExits) {
            auto *copy = cast<BranchInst>(copies[branch]);
            IRBuilder<>(copy).CreateBr(
                copy->getSuccessor(nest.contains(branch->getSuccessor(0)) ? 0 : 1));
            copy->eraseFromParent();
        }
        for (Instruction &result : *exit)
            if (result.isUsedOutsideOfBlock(exit)) {
                PHINode *either = IRBuilder<>(join, join->begin()).CreatePHI(result.getType(), 2);
                result.replaceUsesOutsideBlock(either, exit);
                either->addIncoming(&result, exit);
                either->addIncoming(copies[&result], blocks.back());
            }
        choice->getTerminator()->eraseFromParent();
        BranchInst *branch =
            IRBuilder<>(choice).CreateCondBr(record.isRight, blocks.front(), entry);
        if (!record.isGuess) {
            branch->setMetadata(LLVMContext::MD_prof,
                                MDBuilder(function.getContext()).createLikelyBranchWeights());
            if (record.sideExits.empty())
                fallbacks.push_back({entry, join});
        }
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
        auto workOf = [&](size_t begin) { return builder.CreateLoad(word, work[begin]); };
        if (record.steps[1].id == SD3_NO_LOOP) {
            // In place of its STEP_NEST, begin, iter and end.
            mark(builder, MarkDeferredWork, 0, nullptr, workOf(1));
            record.steps[2].kind = STEP_BARE_LOOP;
            record.steps.erase(record.steps.begin(), record.steps.begin() + 2);
            record.steps.pop_back();
        }
        for (auto [index, step] : enumerate(record.steps))
            mark(builder, step.kind, step.id, step.address,
                 step.kind == SD3_BEGIN ? workOf(index) : step.size);
        mark(builder, MarkEndOfNest);
        for (const Marker &marker : make_first_range(record.replaced))
            marker.call->eraseFromParent();
    }

    Function &function;
    DominatorTree dominators;
    LoopInfo loops;
    SmallVector<AllocaInst *> counters;
    SmallVector<ColdCode> fallbacks;
};

} // namespace

bool mayBeInNest(Instruction &instruction)
{
    if (std::optional<Marker> marker = asMarker(instruction))
        return marksDetail(*marker) ||
               is_contained<uint32_t>({SD3_READ, SD3_WRITE, SD3_BEGIN, SD3_ITER, SD3_END_LOOP,
                                       SD3_WORK, MarkDeferredWork, MarkHazardIf},
                                      marker->kind);
    if (auto *call = dyn_cast<CallInst>(&instruction))
        return isa<IntrinsicInst>(call) || isPureCall(*call) || isErrnoAddress(call);
    return !isa<AllocaInst>(instruction) &&
           (!instruction.isTerminator() || isa<BranchInst, SwitchInst, ReturnInst>(instruction));
}

SmallVector<ColdCode> markNests(Function &function)
{
    return NestMarker(function).run();
}

} // namespace sd3
