// Clang names the blocks of each loop statement, and sd3-cc has it keep the names. Loops without
// them, as `goto` makes, are judged by their branches.
#include "loop_shape.h"

#include "fortran/fortran.h"
#include "inductions.h"

#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

BasicBlock *stayingSuccessor(const Loop &loop, const BranchInst &branch)
{
    return branch.getSuccessor(loop.contains(branch.getSuccessor(0)) ? 0 : 1);
}

bool isOwnTest(const Loop &loop, const BranchInst &branch)
{
    const BasicBlock *header = loop.getHeader();
    const BasicBlock *next = stayingSuccessor(loop, branch);
    if (isNamed(header, "for.cond") || isNamed(header, "while.cond"))
        return isNamed(next, "for.body") || isNamed(next, "while.body");
    if (isNamed(header, "do.body") || isNamed(header, "while.body"))
        return next == header;
    return next == header || (next->size() == 1 && next->getSingleSuccessor() == header) ||
           branch.getParent() == header;
}

BranchInst *findTest(const Loop &loop, const DominatorTree &dominators)
{
    SmallVector<BasicBlock *> exiting;
    SmallVector<BasicBlock *> latches;
    loop.getExitingBlocks(exiting);
    loop.getLoopLatches(latches);
    for (BasicBlock *block : exiting) {
        auto *branch = dyn_cast<BranchInst>(block->getTerminator());
        bool inInnerLoop = any_of(loop, [&](const Loop *inner) { return inner->contains(block); });
        if (branch && !inInnerLoop && isOwnTest(loop, *branch) &&
            all_of(latches, [&](BasicBlock *latch) { return dominators.dominates(block, latch); }))
            return branch;
    }
    return nullptr;
}

BasicBlock *findBody(const Loop &loop, const BranchInst *test)
{
    BasicBlock *header = loop.getHeader();
    BasicBlock *next = test ? stayingSuccessor(loop, *test) : header;
    bool onlyJumpsBack = next->size() == 1 && next->getSingleSuccessor() == header &&
                         !isNamed(next, "for.body") && !isNamed(next, "while.body");
    return onlyJumpsBack || !next->getSinglePredecessor() ? header : next;
}

// Decides whether a test's outcomes follow from the inductions and invariants alone.
class TripCountCheck
{
  public:
    TripCountCheck(const Variables &variables, const Loop &loop, const DominatorTree &dominators)
        : variables(variables), loop(loop), dominators(dominators)
    {
    }

    const Variable *findCounter(const BranchInst &test)
    {
        return isCountedCondition(test.getCondition()) ? counter : nullptr;
    }

  private:
    bool isCountedCondition(const Value *condition)
    {
        if (const auto *compound = dyn_cast<PHINode>(condition))
            return isCountedCompound(*compound);
        // A flag in memory is there to be changed, unlike a bound that a counter is compared with.
        readsMemory = usesInduction = false;
        return isCountedValue(condition) && (usesInduction || !readsMemory);
    }

    // `&&` and `||`: the last term's value, and every branch since the first term began.
    bool isCountedCompound(const PHINode &compound)
    {
        if (compound.getParent() == loop.getHeader())
            return false;
        const BasicBlock *first = dominators.getNode(compound.getParent())->getIDom()->getBlock();
        SmallPtrSet<const BasicBlock *, 8> seen;
        SmallVector<const BasicBlock *> pending(compound.blocks());
        while (!pending.empty()) {
            const BasicBlock *block = pending.pop_back_val();
            if (!seen.insert(block).second)
                continue;
            const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
            if (!branch || block == compound.getParent() ||
                (branch->isConditional() && !isCountedCondition(branch->getCondition())))
                return false;
            if (block != first)
                append_range(pending, predecessors(block));
        }
        return all_of(compound.incoming_values(),
                      [&](const Value *term) { return isCountedCondition(term); });
    }

    bool isCountedValue(const Value *value)
    {
        const auto *instruction = dyn_cast<Instruction>(value);
        if (!instruction)
            return true;
        if (const Variable *variable = variables.loadedBy(value))
            return isInvariant(variables, loop, value) || noteInduction(*variable);
        if (isAssignedByName(variables, loop, value))
            return noteInduction(*variables.namedBy(value));
        if (isa<PHINode, LoadInst, CallBase>(instruction) && !isExpectation(*instruction)) {
            readsMemory = true;
            return isInvariant(variables, loop, value);
        }
        return !instruction->isAtomic() &&
               all_of(instruction->operand_values(),
                      [&](const Value *v) { return isCountedValue(v); });
    }

    static bool isExpectation(const Instruction &instruction)
    {
        const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
        return intrinsic && intrinsic->getIntrinsicID() == Intrinsic::expect;
    }

    bool noteInduction(const Variable &variable)
    {
        if (!findInduction(variables, loop, variable))
            return false;
        usesInduction = true;
        counter = counter ? counter : &variable;
        return true;
    }

    const Variables &variables;
    const Loop &loop;
    const DominatorTree &dominators;
    const Variable *counter = nullptr;
    bool usesInduction = false;
    bool readsMemory = false;
};

bool liesWithin(const BasicBlock &block, const Loop::LocRange &range)
{
    return range && all_of(block, [&](const Instruction &instruction) {
               const DILocation *where = instruction.getDebugLoc();
               return !where || (isAtOrBefore(*range.getStart(), *where) &&
                                 isAtOrBefore(*where, *range.getEnd()));
           });
}

// An exception that was never thrown keeps no pragma from working.
bool isReachedNormally(const BasicBlock *block)
{
    return !block->isEHPad() && !isNamed(block, "eh.resume") && !isNamed(block, "ehcleanup") &&
           !isNamed(block, "catch.dispatch");
}

void followExits(LoopShape &shape)
{
    SmallVector<Loop::Edge> edges;
    SmallVector<const BasicBlock *> pending;
    shape.loop->getExitEdges(edges);
    for (auto [from, to] : edges)
        if (from->getTerminator() != shape.test && isReachedNormally(to))
            pending.push_back(to);

    Loop::LocRange range = shape.loop->getLocRange();
    while (!pending.empty()) {
        const BasicBlock *block = pending.pop_back_val();
        if (isa<UnreachableInst>(block->front()))
            continue;
        if (!liesWithin(*block, range) || isa<ReturnInst>(block->getTerminator()) ||
            (shape.test && is_contained(successors(shape.test), block)))
            shape.jumpsOut = true;
        else if (shape.deadEnds.insert(block).second)
            append_range(pending, make_filter_range(successors(block), isReachedNormally));
    }
}

const DILocation *findStart(const Loop &loop)
{
    if (loop.getLoopID())
        return loop.getStartLoc();
    for (const Instruction &instruction : *loop.getHeader()) {
        for (const DbgRecord &record : instruction.getDbgRecordRange())
            if (isa<DbgLabelRecord>(record))
                return record.getDebugLoc();
        if (instruction.getDebugLoc())
            return instruction.getDebugLoc();
    }
    return nullptr;
}

} // namespace

bool isRangeBased(const LoopShape &shape)
{
    return shape.counter && shape.counter->isCompilerTemporary() &&
           shape.counter->name().starts_with("__begin");
}

bool isNamed(const BasicBlock *block, StringRef stem)
{
    return block->getName().rtrim("0123456789") == stem;
}

bool isAtOrBefore(const DILocation &a, const DILocation &b)
{
    return std::pair(a.getLine(), a.getColumn()) <= std::pair(b.getLine(), b.getColumn());
}

bool isTraceable(const Loop &loop)
{
    const BasicBlock *header = loop.getHeader();
    if (header->isEHPad() || (isa<PHINode>(header->front()) && !loop.getLoopID()))
        return false;
    return none_of(predecessors(header), [&](const BasicBlock *from) {
        return !loop.contains(from) && isa<IndirectBrInst, CallBrInst>(from->getTerminator());
    });
}

LoopShape findShape(const Variables &variables, const Loop &loop, const DominatorTree &dominators)
{
    LoopShape shape;
    shape.loop = &loop;
    shape.start = findStart(loop);
    shape.test = findTest(loop, dominators);
    shape.body = findBody(loop, shape.test);
    if (const StoreInst *step = findDoStep(loop))
        shape.counter = variables.find(step->getPointerOperand());
    else if (shape.test)
        shape.counter = TripCountCheck(variables, loop, dominators).findCounter(*shape.test);
    followExits(shape);
    return shape;
}

} // namespace sd3
