#include "strided_loops.h"

#include "markers.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr size_t maxStreams = (MAX_SEGMENT_STEPS - 1) / 2;

struct Stream {
    Marker access;
    const SCEV *start;
    const SCEV *step;
};

struct StridedLoop {
    Loop *loop;
    Marker begin;
    Marker iter;
    Marker work; // Of the whole invocation.
    Marker end;
    SmallVector<Stream> streams;
};

SmallVector<Marker> markersIn(BasicBlock &block)
{
    SmallVector<Marker> markers;
    for (Instruction &instruction : block)
        if (std::optional<Marker> marker = asMarker(instruction))
            markers.push_back(*marker);
    return markers;
}

class StridedLoopFinder
{
  public:
    explicit StridedLoopFinder(Function &function)
        : dominators(function), loops(dominators), assumptions(function),
          libraryFacts(Triple(function.getParent()->getTargetTriple())), library(libraryFacts),
          evolution(function, library, assumptions, dominators, loops),
          expander(evolution, function.getDataLayout(), "stream", false)
    {
    }

    void run()
    {
        SmallVector<StridedLoop> found;
        for (Loop *loop : loops.getLoopsInPreorder())
            if (std::optional<StridedLoop> strided = examine(*loop))
                found.push_back(*strided);
        for (const StridedLoop &strided : found)
            markAfter(strided);
        expander.clear();
        for (const StridedLoop &strided : found) {
            for (const Marker &marker : {strided.begin, strided.iter, strided.work, strided.end})
                marker.call->eraseFromParent();
            for (const Stream &stream : strided.streams)
                stream.access.call->eraseFromParent();
        }
    }

  private:
    std::optional<StridedLoop> examine(Loop &loop)
    {
        BasicBlock *exit = loop.getExitBlock();
        if (!loop.isInnermost() || !loop.getLoopPreheader() || !loop.getLoopLatch() || !exit ||
            !exit->getSinglePredecessor())
            return std::nullopt;
        SmallVector<Marker> before = markersIn(*loop.getLoopPreheader());
        SmallVector<Marker> after = markersIn(*exit);
        SmallVector<Marker> inside;
        if (before.empty() || before.back().kind != SD3_BEGIN || after.size() != 2 ||
            after[0].kind != SD3_WORK || after[1].kind != SD3_END_LOOP ||
            !collectUnconditionalMarkers(loop, inside) || inside.empty() ||
            inside[0].kind != SD3_ITER || inside.size() - 1 > maxStreams)
            return std::nullopt;
        // Every iteration that starts must make all its accesses.
        BasicBlock *test = exit->getSinglePredecessor();
        if (test != loop.getLoopLatch() &&
            !dominators.properlyDominates(test, inside[0].call->getParent()))
            return std::nullopt;

        StridedLoop strided = {&loop, before.back(), inside[0], after[0], after[1], {}};
        for (const Marker &access : drop_begin(inside)) {
            std::optional<Stream> stream = asStream(loop, access);
            if (!stream)
                return std::nullopt;
            strided.streams.push_back(*stream);
        }
        return strided;
    }

    // In the order they run. False if the loop has a call, or a marker that some iterations skip.
    bool collectUnconditionalMarkers(Loop &loop, SmallVector<Marker> &markers) const
    {
        for (BasicBlock *block : loop.blocks())
            for (Instruction &instruction : *block) {
                std::optional<Marker> marker = asMarker(instruction);
                if (marker ? !dominators.dominates(block, loop.getLoopLatch())
                           : isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
                    return false;
                if (marker)
                    markers.push_back(*marker);
            }
        sort(markers, [&](const Marker &a, const Marker &b) {
            return dominators.dominates(a.call, b.call) && a.call != b.call;
        });
        return !mayContainIrreducibleControl(loop);
    }

    // An innermost natural loop may still hold a cycle with two entries.
    bool mayContainIrreducibleControl(Loop &loop) const
    {
        LoopBlocksRPO order(&loop);
        order.perform(&loops);
        return containsIrreducibleCFG<const BasicBlock *>(order, loops);
    }

    // ScalarEvolution cannot rule out overflow in an `int` subscript, since the test at the top may
    // skip it. Only iterations that make the access matter here, and in those it cannot overflow.
    const SCEV *widened(Value *subscript, Type *wide)
    {
        if (auto *extension = dyn_cast<SExtInst>(subscript))
            return widened(extension->getOperand(0), wide);
        auto *operation = dyn_cast<OverflowingBinaryOperator>(subscript);
        if (!operation || !operation->hasNoSignedWrap() || !operation->hasOneUse() ||
            !is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                          operation->getOpcode()))
            return evolution.getTruncateOrSignExtend(evolution.getSCEV(subscript), wide);
        const SCEV *left = widened(operation->getOperand(0), wide);
        const SCEV *right = widened(operation->getOperand(1), wide);
        if (operation->getOpcode() == Instruction::Mul)
            return evolution.getMulExpr(left, right);
        return operation->getOpcode() == Instruction::Add ? evolution.getAddExpr(left, right)
                                                          : evolution.getMinusSCEV(left, right);
    }

    const SCEV *addressOf(Value *pointer)
    {
        auto *element = dyn_cast<GetElementPtrInst>(pointer);
        MapVector<Value *, APInt> subscripts;
        APInt offset(64, 0);
        if (!element || !element->collectOffset(element->getDataLayout(), 64, subscripts, offset))
            return evolution.getSCEV(pointer);
        SmallVector<const SCEV *> terms = {addressOf(element->getPointerOperand()),
                                           evolution.getConstant(offset)};
        for (const auto &[subscript, stride] : subscripts) {
            const SCEV *scale = evolution.getConstant(stride);
            terms.push_back(evolution.getMulExpr(widened(subscript, scale->getType()), scale));
        }
        return evolution.getAddExpr(terms);
    }

    std::optional<Stream> asStream(const Loop &loop, const Marker &access)
    {
        if (access.kind > SD3_WRITE || !isa<ConstantInt>(access.size))
            return std::nullopt;
        const SCEV *address = addressOf(access.address);
        Stream stream = {access, address, evolution.getZero(access.size->getType())};
        if (const auto *moving = dyn_cast<SCEVAddRecExpr>(address);
            moving && moving->getLoop() == &loop)
            stream = {access, moving->getStart(), moving->getStepRecurrence(evolution)};
        for (const SCEV *part : {stream.start, stream.step})
            if (!evolution.isLoopInvariant(part, &loop) ||
                !expander.isSafeToExpandAt(part, loop.getLoopPreheader()->getTerminator()))
                return std::nullopt;
        return stream;
    }

    // Counted as the loop runs; the optimizer finds the closed form where there is one.
    static Value *countIterations(const StridedLoop &strided)
    {
        BasicBlock *header = strided.loop->getHeader();
        BasicBlock *latch = strided.loop->getLoopLatch();
        IRBuilder<> builder(header, header->begin());
        PHINode *finished = builder.CreatePHI(builder.getInt64Ty(), 2);
        builder.SetInsertPoint(latch->getTerminator());
        Value *next = builder.CreateNUWAdd(finished, builder.getInt64(1));
        finished->addIncoming(builder.getInt64(0), strided.loop->getLoopPreheader());
        finished->addIncoming(next, latch);
        return strided.loop->isLoopExiting(latch) ? next : finished;
    }

    void markAfter(const StridedLoop &strided)
    {
        auto expand = [&](const SCEV *value) {
            return expander.expandCodeFor(value, value->getType(),
                                          strided.loop->getLoopPreheader()->getTerminator());
        };
        IRBuilder<> builder(strided.end.call);
        mark(builder, STEP_STRIDED_LOOP, strided.begin.id, countIterations(strided),
             strided.work.size);
        for (const Stream &stream : strided.streams) {
            mark(builder, stream.access.kind, stream.access.id, expand(stream.start),
                 stream.access.size);
            mark(builder, STEP_STRIDE, 0, expand(stream.step));
        }
    }

    DominatorTree dominators;
    LoopInfo loops;
    AssumptionCache assumptions;
    TargetLibraryInfoImpl libraryFacts;
    TargetLibraryInfo library;
    ScalarEvolution evolution;
    SCEVExpander expander;
};

} // namespace

void markStridedLoops(Function &function)
{
    StridedLoopFinder(function).run();
}

} // namespace sd3
