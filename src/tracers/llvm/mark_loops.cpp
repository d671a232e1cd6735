// Loop events go on the edges that enter and leave a loop, and at the top of its body.
#include "marking.h"
#include "memory_variables.h"
#include "scalars.h"
#include "system_code.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

struct TracedLoop {
    LoopShape shape;
    uint32_t id;
};

class LoopMarker
{
  public:
    explicit LoopMarker(Marking &marking)
        : marking(marking), dominators(marking.function), loops(dominators)
    {
    }

    void describeLoops(FormFinder &forms)
    {
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            if (!isTraceable(*loop) || isSystemCode(marking.function))
                continue;
            LoopShape shape = findShape(marking.variables, *loop, dominators);
            SmallVector<const TracedLoop *> around = loopsAround(loop->getHeader());
            uint32_t id =
                marking.description.addLoop(shape.start, forms.find(marking.variables, shape),
                                            around.empty() ? 0 : SD3_REF(around.front()->id));
            marking.objects.enterLoop(*loop, id);
            std::vector<Scalar> scalars = classifyScalars(marking.variables, *loop, shape.counter);
            append_range(scalars, declareMemoryVariables(marking.objects, marking.variables, shape,
                                                         scalars));
            for (const Scalar &scalar : scalars)
                marking.description.addScalar(id, scalar);
            marking.deadEnds.insert(shape.deadEnds.begin(), shape.deadEnds.end());
            traced.insert({loop, {shape, id}});
        }
    }

    void markAll()
    {
        for (const auto &[loop, facts] : traced) {
            IRBuilder<> builder(facts.shape.body, facts.shape.body->getFirstInsertionPt());
            mark(builder, SD3_ITER);
        }
        SmallVector<BasicBlock *> blocks(make_pointer_range(marking.function));
        for (BasicBlock *block : blocks)
            markUnwinding(*block);
        for (BasicBlock *block : blocks)
            if (!isa<IndirectBrInst, CallBrInst>(block->getTerminator()))
                for (BasicBlock *next :
                     SmallSetVector<BasicBlock *, 4>(succ_begin(block), succ_end(block)))
                    if (!next->isEHPad())
                        markEdge(block, next);
    }

  private:
    // From the innermost outwards.
    SmallVector<const TracedLoop *> loopsAround(const BasicBlock *block) const
    {
        SmallVector<const TracedLoop *> around;
        for (const Loop *loop = loops.getLoopFor(block); loop; loop = loop->getParentLoop())
            if (const auto *entry = traced.find(loop); entry != traced.end())
                around.push_back(&entry->second);
        return around;
    }

    void markEdge(BasicBlock *from, BasicBlock *to)
    {
        SmallVector<const TracedLoop *> left = loopsAround(from);
        erase_if(left, [&](const TracedLoop *loop) { return loop->shape.loop->contains(to); });
        const auto *entered = traced.find(loops.getLoopFor(to));
        bool enters = entered != traced.end() && !entered->first->contains(from) &&
                      entered->first->getHeader() == to;
        if (left.empty() && !enters)
            return;

        const Instruction *jump = from->getTerminator();
        BasicBlock *edge =
            from->getSingleSuccessor() ? from : SplitBlockPredecessors(to, from, ".edge");
        IRBuilder<> builder(edge->getTerminator());
        for (const TracedLoop *loop : left) {
            if (jump != loop->shape.test || !loop->shape.counter)
                markHazard(builder, exitSite(*jump, *to, loop->shape), SD3_HAZARD_EARLY_EXIT);
            mark(builder, SD3_END_LOOP);
        }
        if (enters)
            mark(builder, SD3_BEGIN, entered->second.id);
    }

    // The `break` or `return` itself if there is one, or else the test.
    uint32_t exitSite(const Instruction &jump, const BasicBlock &target, const LoopShape &shape)
    {
        const DILocation *where = jump.getDebugLoc();
        if (&jump != shape.test && target.getTerminator()->getDebugLoc())
            where = target.getTerminator()->getDebugLoc();
        return marking.description.addSite(where ? where : shape.start, "");
    }

    // Control can arrive here from inside other loops by a way that takes no markers.
    void markUnwinding(BasicBlock &block)
    {
        IRBuilder<> builder(block.getContext());
        auto unwind = [&](const Instruction &at, StringRef cause) {
            mark(builder, MarkUnwind, marking.description.addSite(at.getDebugLoc(), cause), nullptr,
                 builder.getInt64(loopsAround(&block).size()));
        };
        if (block.isLandingPad() || any_of(predecessors(&block), [&](const BasicBlock *from) {
                const Loop *loop = loops.getLoopFor(from);
                return isa<IndirectBrInst, CallBrInst>(from->getTerminator()) && loop &&
                       !loop->contains(&block);
            })) {
            builder.SetInsertPoint(block.getFirstInsertionPt());
            unwind(*block.getTerminator(), block.isLandingPad() ? "throw" : "goto");
        }
        for (Instruction &instruction : block)
            if (auto *call = dyn_cast<CallBase>(&instruction);
                call && call->hasFnAttr(Attribute::ReturnsTwice)) {
                moveAfter(builder, *call);
                unwind(*call, "longjmp");
            }
    }

    Marking &marking;
    DominatorTree dominators;
    LoopInfo loops;
    MapVector<const Loop *, TracedLoop> traced;
};

} // namespace

void markLoops(Marking &marking, FormFinder &forms)
{
    LoopMarker marker(marking);
    marker.describeLoops(forms);
    marker.markAll();
}

} // namespace sd3
