// Loop events go on the edges that enter and leave a loop, and at the top of its body.
#include "counters.h"
#include "fortran/do_form.h"
#include "fortran/fortran.h"
#include "library_model.h"
#include "marking.h"
#include "memory_variables.h"
#include "nest_facts.h"
#include "scalars.h"
#include "system_code.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace sd3
{
namespace
{

struct TracedLoop {
    LoopShape shape;
    uint32_t id;
    // Under a pragma each thread evaluates the heading while others already iterate. If the body
    // might change it, its loads count as part of the loop, so that the trace would show it.
    bool rereadsStart;
    std::optional<Counter> counter;
};

// Other than by name. In Fortran, only a callee may.
bool mayChangeHeading(const Variables &variables, const Loop &loop, sd3_loop_form form)
{
    auto mayChange = [&](const Instruction &instruction) {
        if (const auto *call = dyn_cast<CallBase>(&instruction))
            return !call->isLifetimeStartOrEnd() && !isPureCall(*call);
        const auto *store = dyn_cast<StoreInst>(&instruction);
        return form == SD3_FORM_C_FOR && store && !variables.inRegister(store->getPointerOperand());
    };
    return form != SD3_FORM_OTHER && any_of(loop.blocks(), [&](const BasicBlock *block) {
               return any_of(*block, mayChange);
           });
}

class LoopMarker
{
  public:
    explicit LoopMarker(Marking &marking)
        : marking(marking), dominators(marking.function), loops(dominators)
    {
    }

    void describeLoops(SourceText &sources)
    {
        NestReader nests(marking.variables, dominators);
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            if (!isTraceable(*loop) || isSystemCode(marking.function))
                continue;
            LoopShape shape = findShape(marking.variables, *loop, dominators);
            SmallVector<const TracedLoop *> around = loopsAround(loop->getHeader());
            sd3_loop_form form = findForm(marking.variables, shape, sources);
            std::optional<Counter> counter = findCounter(marking.variables, shape, dominators);
            uint32_t id = marking.description.addLoop(
                shape.start, form, around.empty() ? 0 : SD3_REF(around.front()->id),
                nests.read(shape, counter));
            marking.objects.enterLoop(*loop, id);
            std::vector<Scalar> scalars = classifyScalars(marking.variables, *loop, shape.counter);
            append_range(scalars, declareMemoryVariables(marking.objects, marking.variables, shape,
                                                         scalars));
            for (Scalar &scalar : scalars) {
                if (isFortran(marking.variables.module()) &&
                    !spellsName(*loop, scalar.name, sources))
                    scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
                if (form == SD3_FORM_C_FOR && scalar.role == SD3_ROLE_COUNTER)
                    describeCounter(scalar, marking.variables, shape, sources);
                marking.description.addScalar(id, scalar);
            }
            marking.deadEnds.insert(shape.deadEnds.begin(), shape.deadEnds.end());
            traced.insert(
                {loop, {shape, id, mayChangeHeading(marking.variables, *loop, form), counter}});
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
        if (!enters)
            return;
        if (left.empty() && entered->second.rereadsStart)
            builder.SetInsertPoint(firstReadOfStart(*edge, entered->second.shape));
        mark(builder, SD3_BEGIN, entered->second.id);
        builder.SetInsertPoint(edge->getTerminator());
        if (const std::optional<Counter> &counter = entered->second.counter)
            markIndex(builder, entered->second.shape, *counter);
    }

    // The first load from memory in the heading, or else the jump into the loop.
    Instruction *firstReadOfStart(BasicBlock &block, const LoopShape &shape) const
    {
        auto isPlain = [&](const Instruction &instruction) {
            if (const auto *store = dyn_cast<StoreInst>(&instruction))
                return marking.variables.inRegister(store->getPointerOperand()) != nullptr;
            return !isa<CallBase, PHINode>(instruction) && !instruction.mayWriteToMemory() &&
                   instruction.getDebugLoc() &&
                   isAtOrBefore(*shape.start, *instruction.getDebugLoc());
        };
        Instruction *first = block.getTerminator();
        for (Instruction *at = first->getPrevNode(); at && isPlain(*at); at = at->getPrevNode())
            if (isa<LoadInst>(at) && !marking.variables.loadedBy(at))
                first = at;
        return first;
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

void markLoops(Marking &marking, SourceText &sources)
{
    LoopMarker marker(marking);
    marker.describeLoops(sources);
    marker.markAll();
}

// The handler may be in untraced code, which would leave the loops open.
void closeLoopsOnThrow(Marking &marking, ArrayRef<Instruction *> original)
{
    Function &function = marking.function;
    if (!isCxx(*function.getParent()) || isSystemCode(function) || function.doesNotThrow())
        return;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    SmallVector<CallInst *> calls;
    for (Instruction *instruction : original) {
        if (auto *pad = dyn_cast<LandingPadInst>(instruction); pad && !loops.empty())
            pad->setCleanup(true);
        auto *call = dyn_cast<CallInst>(instruction);
        if (call && !call->doesNotThrow() && !call->isInlineAsm() && !call->isMustTailCall() &&
            loops.getLoopFor(call->getParent()))
            calls.push_back(call);
    }
    if (calls.empty())
        return;

    IRBuilder<> builder(BasicBlock::Create(function.getContext(), "sd3.unwind", &function));
    if (!function.hasPersonalityFn())
        function.setPersonalityFn(
            cast<Constant>(function.getParent()
                               ->getOrInsertFunction("__gxx_personality_v0",
                                                     FunctionType::get(builder.getInt32Ty(), true))
                               .getCallee()));
    LandingPadInst *pad =
        builder.CreateLandingPad(StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 0);
    pad->setCleanup(true);
    mark(builder, MarkUnwind, marking.description.addSite(calls.front()->getDebugLoc(), "throw"));
    builder.CreateResume(pad);
    for (CallInst *call : calls)
        changeToInvokeAndSplitBasicBlock(call, pad->getParent());
}

} // namespace sd3
