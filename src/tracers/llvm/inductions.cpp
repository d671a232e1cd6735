#include "inductions.h"

#include "names.h"
#include "system_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr unsigned maxExpressionDepth = 24;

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
        // Only a plain `c ? a : b`, as in a MIN macro.
        const BasicBlock *fork = choice->getIncomingBlock(0)->getSinglePredecessor();
        const auto *branch = fork ? dyn_cast<BranchInst>(fork->getTerminator()) : nullptr;
        if (!branch || !branch->isConditional() || choice->getNumIncomingValues() != 2 ||
            choice->getIncomingBlock(1)->getSinglePredecessor() != fork ||
            !invariant(branch->getCondition()))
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

std::optional<Induction> findVariableStep(const Variables &variables, const Loop &loop,
                                          StoreInst &store, Increment increment)
{
    if (!isInvariant(variables, loop, increment.amount) ||
        sumOnEveryPath(loop, {{store.getParent(), 1}}) != 1)
        return std::nullopt;
    std::string step = isIterator(*variables.find(store.getPointerOperand()))
                           ? ""
                           : sourceExpression(variables, increment.amount);
    // The cast keeps the negation of an unsigned amount negative.
    if (increment.negated && !step.empty())
        step = "-(long)" + step;
    return Induction{std::nullopt, step};
}

} // namespace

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
    SmallVector<StoreInst *> stores = accessesIn<StoreInst>(loop, variable);
    DenseMap<const BasicBlock *, int64_t> weights;
    for (StoreInst *store : stores) {
        std::optional<Increment> increment = asIncrement(variable, *store);
        if (!increment)
            return std::nullopt;
        auto *constant = dyn_cast<ConstantInt>(increment->amount);
        if (!constant || !constant->getValue().isSignedIntN(32))
            return stores.size() == 1 ? findVariableStep(variables, loop, *store, *increment)
                                      : std::nullopt;
        weights[store->getParent()] += (increment->negated ? -1 : 1) * constant->getSExtValue();
    }
    std::optional<int64_t> step = sumOnEveryPath(loop, weights);
    if (!step || *step == 0)
        return std::nullopt;
    return Induction{step, isIterator(variable) ? "" : itostr(*step)};
}

} // namespace sd3
