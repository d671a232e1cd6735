// The part of a forecast that finds trip counts, and which blocks run.
#include "forecast.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{

unsigned Forecast::levelOf(const Loop &loop) const
{
    return loop.getLoopDepth() - nest.getLoopDepth();
}

const Loop &Forecast::loopAt(unsigned level, const BasicBlock *block) const
{
    const Loop *loop = loops.getLoopFor(block);
    while (levelOf(*loop) > level)
        loop = loop->getParentLoop();
    return *loop;
}

BasicBlock *Forecast::testOf(const Loop &loop) const
{
    return tests.lookup(&loop);
}

bool Forecast::isSideExit(const BasicBlock *from, const BasicBlock *to) const
{
    return !nest.contains(to) && from != testOf(nest);
}

// That an assertion holds is no guess.
void Forecast::passSideExit(BranchInst &branch)
{
    SaveAndRestore guessed(hasGuessed);
    Value *condition = fixed(branch.getCondition());
    Value *stays =
        nest.contains(branch.getSuccessor(0)) ? condition : prologue.CreateNot(condition);
    require(prologue.CreateOr(prologue.CreateNot(runs(branch.getParent())), stays));
}

bool Forecast::followsTest(const Loop &loop, const BasicBlock *block) const
{
    return dominators.properlyDominates(testOf(loop), block);
}

Value *Forecast::repeatsOf(const Loop &loop)
{
    if (auto [known, isNew] = repeats.try_emplace(&loop); !isNew) {
        hasFailed |= !known->second;
        return known->second ? known->second : prologue.getInt64(0);
    }
    auto *test = cast<BranchInst>(testOf(loop)->getTerminator());
    Value *counted =
        countWhile(loop, test->getCondition(), loop.contains(test->getSuccessor(0)), true);
    hasFailed |= !counted;
    return repeats[&loop] = counted ? counted : prologue.getInt64(0);
}

// `a && b`, as in a tile's `i < start + size && i < n`.
Value *Forecast::countWhileBoth(const Loop &loop, PHINode &both)
{
    if (both.getNumIncomingValues() != 2 || !match(both.getIncomingValue(0), m_Zero()) ||
        both.getParent() != testOf(loop) || both.getIncomingBlock(0) != loop.getHeader() ||
        both.getIncomingBlock(1)->getSinglePredecessor() != loop.getHeader())
        return nullptr;
    auto *fork = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
    Value *first = fork ? countWhile(loop, fork->getCondition(),
                                     fork->getSuccessor(0) == both.getIncomingBlock(1), false)
                        : nullptr;
    Value *second = first ? countWhile(loop, both.getIncomingValue(1), true, false) : nullptr;
    return second ? prologue.CreateSelect(prologue.CreateICmpULT(first, second), first, second)
                  : nullptr;
}

// The test is brought to the form `low < high`, `low <= high` or `low != high`.
Value *Forecast::countWhile(const Loop &loop, Value *condition, bool staysIfTrue, bool isWholeTest)
{
    BasicBlock *block = testOf(loop);
    if (auto *both = dyn_cast<PHINode>(condition); both && staysIfTrue && isWholeTest)
        return countWhileBoth(loop, *both);
    while (match(condition, m_Not(m_Value(condition))))
        staysIfTrue = !staysIfTrue;
    CmpInst::Predicate stays{};
    Value *low = nullptr;
    Value *high = nullptr;
    if (!match(condition, m_ICmp(stays, m_Value(low), m_Value(high))))
        return nullptr;
    stays = staysIfTrue ? stays : CmpInst::getInversePredicate(stays);

    unsigned level = levelOf(loop);
    Polynomial gap = Polynomial() - valueOf(low);
    gap = gap + valueOf(high);
    if (stays == CmpInst::ICMP_NE ? gap.step(level).asConstant().value_or(0) > 0
                                  : ICmpInst::isGT(stays) || ICmpInst::isGE(stays)) {
        std::swap(low, high);
        stays = CmpInst::getSwappedPredicate(stays);
        gap = Polynomial() - gap;
    }
    Polynomial closing = Polynomial() - gap.step(level);
    gap = steady(gap.at(level, Polynomial()));
    if (hasFailed || stays == CmpInst::ICMP_EQ || closing.asConstant().value_or(1) <= 0)
        return nullptr;

    Type *type = low->getType()->isPointerTy() ? prologue.getInt64Ty() : low->getType();
    Value *distance = prologue.CreateZExt(prologue.emitAs(gap, type), prologue.getInt64Ty());
    Value *one = prologue.getInt64(1);
    Value *pace = prologue.emit(closing);
    Value *closes = prologue.CreateICmpSGT(pace, prologue.getInt64(0));
    require(closes);
    pace = prologue.CreateSelect(closes, pace, one);
    if (stays == CmpInst::ICMP_NE) {
        // A pointer that missed its bound would leave its array.
        if (!isWholeTest || !low->getType()->isPointerTy() || !formOf(low).isExact ||
            !formOf(high).isExact)
            require(prologue.CreateIsNull(prologue.CreateURem(distance, pace)));
        return prologue.CreateUDiv(distance, pace);
    }

    // A counter that goes by ones meets a bound that stands still before it can wrap.
    bool isStrict = CmpInst::isStrictPredicate(stays);
    bool isSigned = CmpInst::isSigned(stays);
    if (!isStrict || pace != one ||
        valueOf(low).movingLevels().size() + valueOf(high).movingLevels().size() != 1) {
        size_t known = uncheckedFits.size();
        Polynomial sides[] = {extend(low, isSigned, block), extend(high, isSigned, block)};
        for (const Polynomial &side : sides)
            if (uncheckedFits.size() > known && !side.moves())
                uncheckedFits.push_back({side, type, isSigned, block});
    }
    Value *first = prologue.emitAs(valueOf(low).start(), type);
    Value *starts = prologue.CreateICmp(stays, first, prologue.emitAs(valueOf(high).start(), type));
    Value *more =
        prologue.CreateUDiv(prologue.CreateSub(distance, prologue.getInt64(isStrict)), pace);
    return prologue.CreateSelect(starts, prologue.CreateAdd(more, one), prologue.getInt64(0));
}

// Within one trip of the loop that `to` is in.
bool Forecast::alwaysLeadsTo(BasicBlock *from, BasicBlock *to) const
{
    const Loop *loop = loops.getLoopFor(to);
    SmallSetVector<BasicBlock *, 16> reached;
    reached.insert(from);
    for (size_t i = 0; i < reached.size(); i++)
        for (BasicBlock *next : successors(reached[i])) {
            if (isSideExit(reached[i], next))
                continue;
            if (next == loop->getHeader() || !loop->contains(next))
                return false;
            if (next != to)
                reached.insert(next);
        }
    return true;
}

Value *Forecast::isTaken(BasicBlock *from, BasicBlock *to)
{
    Value *arrives = runs(from);
    const Loop &loop = *loops.getLoopFor(from);
    if (from->getUniqueSuccessor() || !loop.contains(to) ||
        any_of(successors(from), [&](BasicBlock *next) { return isSideExit(from, next); }))
        return arrives;
    if (from == testOf(loop))
        return prologue.CreateAnd(arrives, prologue.CreateIsNotNull(repeatsOf(loop)));
    auto *branch = dyn_cast<BranchInst>(from->getTerminator());
    if (!branch) {
        fail();
        return arrives;
    }
    Value *condition = fixed(branch->getCondition());
    return prologue.CreateAnd(
        arrives, branch->getSuccessor(0) == to ? condition : prologue.CreateNot(condition));
}

Value *Forecast::runs(BasicBlock *block)
{
    if (hasFailed || block == nest.getHeader() || !nest.contains(block))
        return prologue.getTrue();
    if (auto [known, isNew] = running.try_emplace(block); !isNew) {
        hasFailed |= !known->second;
        return known->second ? known->second : prologue.getTrue();
    }
    BasicBlock *above = dominators.getNode(block)->getIDom()->getBlock();
    Value *isReached = prologue.getFalse();
    if (loops.isLoopHeader(block) || alwaysLeadsTo(above, block))
        isReached = runs(above);
    else
        for (BasicBlock *from : predecessors(block))
            isReached = prologue.CreateOr(isTaken(from, block), isReached);
    return running[block] = isReached;
}

// What comes before a loop's test runs once more than what follows it.
Sweep Forecast::sweepOf(const Polynomial &value, BasicBlock *block)
{
    Sweep sweep = {value, {}};
    for (unsigned level : value.movingLevels()) {
        const Loop &loop = loopAt(level, block);
        Value *last = repeatsOf(loop);
        if (followsTest(loop, block)) {
            Value *&beforeLast = lastTrips[&loop];
            if (!beforeLast)
                beforeLast = prologue.CreateSub(
                    last, prologue.CreateZExt(prologue.CreateIsNotNull(last), last->getType()));
            last = beforeLast;
        }
        sweep.lastTrips[level] = last;
    }
    return sweep;
}

void Forecast::require(Value *condition)
{
    assumptions.require(condition);
}

// A fit cannot be checked while a loop that it sweeps is still being counted.
Value *Forecast::holdsSoFar()
{
    for (const Fit &fit : std::exchange(uncheckedFits, {})) {
        if (all_of(fit.value.movingLevels(),
                   [&](unsigned level) { return repeats.lookup(&loopAt(level, fit.block)); }))
            assumptions.requireFit(sweepOf(fit.value, fit.block), fit.type, fit.isSigned);
        else
            uncheckedFits.push_back(fit);
    }
    return assumptions.holdSoFar();
}

Value *Forecast::finish()
{
    if (hasFailed)
        return nullptr;
    holdsSoFar();
    Value *holds = assumptions.hold();
    return hasFailed || !uncheckedFits.empty() || match(holds, m_Zero()) ? nullptr : holds;
}

} // namespace sd3
