#include "inductions.h"

#include "fortran/fortran.h"
#include "names.h"
#include "system_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/PatternMatch.h>
#include <sd3/events.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr unsigned maxExpressionDepth = 48;

const BranchInst *findForkWithin(const PHINode &choice, unsigned depth)
{
    // An arm that holds other choices ends where the last of them does.
    auto forkOfArm = [&](const BasicBlock *arm) -> const BasicBlock * {
        for (unsigned left = depth; left > 0; left--) {
            const auto *inner = dyn_cast<PHINode>(&arm->front());
            if (!inner)
                return arm->getSinglePredecessor();
            const BranchInst *fork = arm->getName().starts_with("cond.end")
                                         ? findForkWithin(*inner, depth - 1)
                                         : nullptr;
            if (!fork)
                break;
            arm = fork->getParent();
        }
        return nullptr;
    };
    const BasicBlock *fork =
        choice.getNumIncomingValues() == 2 ? forkOfArm(choice.getIncomingBlock(0)) : nullptr;
    const auto *branch = fork ? dyn_cast<BranchInst>(fork->getTerminator()) : nullptr;
    return branch && branch->isConditional() && forkOfArm(choice.getIncomingBlock(1)) == fork
               ? branch
               : nullptr;
}

bool isInvariantWithin(const Variables &variables, const Loop &loop, const Value *value,
                       unsigned depth)
{
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop.contains(instruction)) {
        // The body's own locals are new in each iteration, so the trace would not show a change.
        const Variable *local = variables.find(value);
        return !local || local->isStatic() ||
               (!local->isCompilerTemporary() && (!local->birth || !loop.contains(local->birth)));
    }
    if (const Variable *variable = variables.loadedBy(value))
        return accessesIn<StoreInst>(loop, *variable).empty();
    if (isAssignedByName(variables, loop, value))
        return false;
    if (depth == 0 || instruction->isVolatile() || instruction->isAtomic() ||
        isa<AllocaInst>(instruction))
        return false;

    auto invariant = [&](const Value *operand) {
        return isInvariantWithin(variables, loop, operand, depth - 1);
    };
    if (const auto *choice = dyn_cast<PHINode>(instruction)) {
        const BranchInst *fork = findFork(*choice);
        if (!fork || !invariant(fork->getCondition()))
            return false;
    }
    return all_of(instruction->operand_values(), invariant);
}

// `variable += amount`, or `-=`. For a pointer the amount is in elements.
struct Increment {
    Value *amount;
    bool negated;
};

bool loadsCurrentValue(Value *value, StoreInst &store)
{
    match(value, m_ZExtOrSExt(m_Value(value)));
    auto *load = dyn_cast<LoadInst>(value);
    if (!load || load->getPointerOperand() != store.getPointerOperand() ||
        load->getParent() != store.getParent())
        return false;
    return std::none_of(load->getIterator(), store.getIterator(), [&](Instruction &between) {
        return isa<StoreInst>(between) &&
               getLoadStorePointerOperand(&between) == store.getPointerOperand();
    });
}

// It can be a counter, but no `linear` clause takes it.
bool isIterator(const Variable &variable)
{
    return variable.source && isSystemClass(variable.source->getType());
}

// A pointer stepped through a cast moves by some other type's size.
bool stepsByElements(const Variable &variable, const GetElementPtrInst &step)
{
    if (isIterator(variable))
        return step.getNumIndices() == 1;
    const auto *pointer =
        variable.source ? dyn_cast_or_null<DIDerivedType>(plainType(variable.source->getType()))
                        : nullptr;
    const DIType *element = pointer ? plainType(pointer->getBaseType()) : nullptr;
    return element && step.getNumIndices() == 1 &&
           element->getSizeInBits() ==
               step.getDataLayout().getTypeAllocSizeInBits(step.getSourceElementType());
}

std::optional<Increment> asIncrement(const Variable &variable, StoreInst &store)
{
    Value *value = store.getValueOperand();
    if (value->getType() != variable.type || !store.isSimple())
        return std::nullopt;
    if (auto *step = dyn_cast<GetElementPtrInst>(value)) {
        if (!stepsByElements(variable, *step) || !loadsCurrentValue(step->getOperand(0), store))
            return std::nullopt;
        Value *amount = step->getOperand(1);
        bool negated = match(amount, m_Neg(m_Value(amount)));
        return Increment{amount, negated};
    }
    Value *left = nullptr;
    Value *right = nullptr;
    if (match(value, m_TruncOrSelf(m_Sub(m_Value(left), m_Value(right)))) &&
        loadsCurrentValue(left, store))
        return Increment{right, true};
    if (!match(value, m_TruncOrSelf(m_Add(m_Value(left), m_Value(right)))))
        return std::nullopt;
    if (loadsCurrentValue(right, store))
        std::swap(left, right);
    return loadsCurrentValue(left, store) ? std::optional(Increment{right, false}) : std::nullopt;
}

// The sum of the blocks' weights along one iteration, if it is the same on every path.
std::optional<int64_t> sumOnEveryPath(const Loop &loop,
                                      const DenseMap<const BasicBlock *, int64_t> &weights)
{
    const BasicBlock *header = loop.getHeader();
    DenseMap<const BasicBlock *, int64_t> onArrival; // For the header: on coming back.
    SmallVector<std::pair<const BasicBlock *, int64_t>> pending = {{header, 0}};
    while (!pending.empty()) {
        auto [block, sum] = pending.pop_back_val();
        sum += weights.lookup(block);
        for (const BasicBlock *next : successors(block)) {
            if (!loop.contains(next))
                continue;
            auto [known, isNew] = onArrival.try_emplace(next, sum);
            if (known->second != sum)
                return std::nullopt;
            if (isNew && next != header)
                pending.push_back({next, sum});
        }
    }
    return onArrival.lookup(header);
}

Induction constantInduction(int64_t step)
{
    return {step, itostr(step), {}};
}

std::optional<Induction> findStep(const Variables &variables, const Loop &loop,
                                  const Variable &variable, StoreInst &store)
{
    std::optional<Increment> increment = asIncrement(variable, store);
    if (!increment || !isInvariant(variables, loop, increment->amount))
        return std::nullopt;
    if (auto *constant = dyn_cast<ConstantInt>(increment->amount);
        constant && constant->getValue().isSignedIntN(32))
        return constantInduction((increment->negated ? -1 : 1) * constant->getSExtValue());
    std::string step = sourceExpression(variables, increment->amount);
    // The cast keeps the negation of an unsigned amount negative.
    if (increment->negated && !step.empty())
        step = (isFortran(variables.module()) ? "-" : "-(long)") + step;
    return Induction{
        std::nullopt, step, {increment->amount}, increment->amount, increment->negated};
}

// The values that a counter runs through, one at a time.
struct Span {
    Value *low;
    Value *high;
    bool isInclusive;
};

// Of `for (j = a; j < b; j++)` and its like, with no other way out.
std::optional<Span> findSpan(const Variables &variables, const Loop &loop)
{
    BasicBlock *header = loop.getHeader();
    BasicBlock *before = loop.getLoopPreheader();
    auto *test = dyn_cast<BranchInst>(header->getTerminator());
    if (!before || loop.getExitingBlock() != header || !test ||
        !loop.contains(test->getSuccessor(0)) || any_of(*header, IsaPred<StoreInst>))
        return std::nullopt;
    auto *compare = dyn_cast<ICmpInst>(test->getCondition());
    auto *first = dyn_cast_or_null<StoreInst>(before->getTerminator()->getPrevNode());
    const Variable *counter = first ? variables.inRegister(first->getPointerOperand()) : nullptr;
    if (!compare || compare->isEquality() || !counter || !counter->type->isIntegerTy() ||
        !match(compare->getOperand(0), m_SExtOrSelf(m_Load(m_Specific(counter->storage)))))
        return std::nullopt;

    CmpInst::Predicate relation = compare->getPredicate();
    bool rises = ICmpInst::isLT(relation) || ICmpInst::isLE(relation);
    std::optional<Induction> induction = findInduction(variables, loop, *counter);
    Value *start = first->getValueOperand();
    if (!induction || induction->constantStep != (rises ? 1 : -1) ||
        (compare->isUnsigned() && !(rises && match(start, m_NonNegative()))))
        return std::nullopt;
    Value *bound = compare->getOperand(1);
    return Span{rises ? start : bound, rises ? bound : start, compare->isTrueWhenEqual()};
}

// What a whole run of an inner loop adds, if that is the same all through `outer`.
std::optional<Induction> findTotalStep(const Variables &variables, const Loop &outer,
                                       const Loop &inner, const Variable &variable)
{
    std::optional<Induction> each = findInduction(variables, inner, variable);
    std::optional<Span> span = each ? findSpan(variables, inner) : std::nullopt;
    if (!span)
        return std::nullopt;
    each->inputs.append({span->low, span->high});
    if (!all_of(each->inputs,
                [&](const Value *input) { return isInvariant(variables, outer, input); }))
        return std::nullopt;

    const APInt *low = nullptr;
    const APInt *high = nullptr;
    if (each->constantStep && isInt<30>(*each->constantStep) && match(span->low, m_APInt(low)) &&
        match(span->high, m_APInt(high)) && low->isSignedIntN(30) && high->isIntN(30))
        return constantInduction(
            *each->constantStep *
            std::max<int64_t>(0, high->getSExtValue() - low->getSExtValue() + span->isInclusive));

    std::string from = sourceExpression(variables, span->low);
    std::string to = sourceExpression(variables, span->high);
    // Mixed signedness would change what the spelled comparison means.
    if (from.empty() || to.empty() || each->step.empty() || isa<ZExtInst>(span->high) ||
        isa<ZExtInst>(span->low))
        return std::nullopt;
    std::string count =
        "(long)" + to + (from == "0" ? "" : "-(long)" + from) + (span->isInclusive ? "+1" : "");
    std::string trips = "(" + count + ">0?" + count + ":0)";
    return Induction{std::nullopt, each->constantStep == 1 ? trips : each->step + "*" + trips,
                     each->inputs};
}

// One store of a loop's own, or one run of an inner loop, and the block that it counts in.
struct Contribution {
    const BasicBlock *block;
    std::optional<Induction> step;
};

SmallVector<Contribution> findContributions(const Variables &variables, const Loop &loop,
                                            const Variable &variable)
{
    SmallVector<Contribution> found;
    SmallPtrSet<const Loop *, 2> seen;
    for (StoreInst *store : accessesIn<StoreInst>(loop, variable)) {
        auto inner =
            find_if(loop, [&](const Loop *candidate) { return candidate->contains(store); });
        if (inner == loop.end())
            found.push_back({store->getParent(), findStep(variables, loop, variable, *store)});
        else if (seen.insert(*inner).second)
            found.push_back(
                {(*inner)->getLoopPreheader(), findTotalStep(variables, loop, **inner, variable)});
    }
    return found;
}

std::optional<Induction> sumContributions(const Variables &variables, const Loop &loop,
                                          const Variable &variable)
{
    SmallVector<Contribution> contributions = findContributions(variables, loop, variable);
    DenseMap<const BasicBlock *, int64_t> weights;
    for (const auto &[block, step] : contributions) {
        if (!step)
            return std::nullopt;
        if (!step->constantStep)
            return contributions.size() == 1 && sumOnEveryPath(loop, {{block, 1}}) == 1
                       ? step
                       : std::nullopt;
        weights[block] += *step->constantStep;
    }
    std::optional<int64_t> step = sumOnEveryPath(loop, weights);
    if (!step || *step == 0)
        return std::nullopt;
    return constantInduction(*step);
}

} // namespace

const BranchInst *findFork(const PHINode &choice)
{
    return findForkWithin(choice, maxExpressionDepth);
}

uint32_t inductionFlags(const Variable &variable)
{
    return variable.size() >= sizeof(int64_t) && !isFortran(variable) ? uint32_t(SD3_VARIABLE_WIDE)
                                                                      : 0;
}

bool isAssignedByName(const Variables &variables, const Loop &loop, const Value *value)
{
    const Variable *variable = variables.namedBy(value);
    return variable && !accessesIn<StoreInst>(loop, *variable).empty();
}

bool isInvariant(const Variables &variables, const Loop &loop, const Value *value)
{
    return isInvariantWithin(variables, loop, value, maxExpressionDepth);
}

std::optional<Induction> findInduction(const Variables &variables, const Loop &loop,
                                       const Variable &variable)
{
    std::optional<Induction> induction = sumContributions(variables, loop, variable);
    if (induction && isIterator(variable))
        induction->step.clear();
    return induction;
}

} // namespace sd3
