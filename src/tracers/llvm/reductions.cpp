// Each store must be an update: an expression tree with the variable's old value at one leaf, or
// at one leaf of each arm of a choice. Then every load in the loop must be such a leaf.
#include "reductions.h"

#include "flow.h"
#include "fortran/fortran.h"
#include "library_model.h"
#include "names.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr size_t maxBlocks = 32; // In one expression.

bool hasEffect(const Instruction &instruction)
{
    if (const auto *call = dyn_cast<CallBase>(&instruction))
        return !isPureCall(*call);
    return instruction.mayWriteToMemory();
}

// Whether all paths from `from` reach `join` with no effect but `allowed`.
bool isEffectFree(const BasicBlock *from, const BasicBlock *join,
                  const Instruction *allowed = nullptr)
{
    SmallPtrSet<const BasicBlock *, 8> seen = {join};
    SmallVector<const BasicBlock *> pending = {from};
    while (!pending.empty()) {
        const BasicBlock *block = pending.pop_back_val();
        if (!seen.insert(block).second)
            continue;
        if (succ_empty(block) || seen.size() > maxBlocks ||
            any_of(*block, [&](const Instruction &i) { return &i != allowed && hasEffect(i); }))
            return false;
        append_range(pending, successors(block));
    }
    return true;
}

bool isFollowedByEffect(const Instruction &instruction)
{
    return std::any_of(instruction.getIterator(), instruction.getParent()->end(), hasEffect);
}

// Whether two copies of a source expression agree: `first` is in the block that ends with a test,
// and `second` in an arm of that test that has no effects.
bool isSameValue(const Value *first, const Value *second)
{
    if (first == second)
        return true;
    const auto *a = dyn_cast<Instruction>(first);
    const auto *b = dyn_cast<Instruction>(second);
    if (!a || !b || isa<PHINode, AllocaInst>(a) || !a->isSameOperationAs(b) ||
        isFollowedByEffect(*a))
        return false;
    const BasicBlock *test = b->getParent()->getSinglePredecessor();
    return (a->getParent() == test || a->getParent() == b->getParent()) &&
           std::equal(a->value_op_begin(), a->value_op_end(), b->value_op_begin(), isSameValue);
}

// Whether `second` is only reached through `first`, with nothing between that `disturbs`.
bool followsUndisturbed(const Instruction &first, const Instruction &second,
                        function_ref<bool(const Instruction &)> disturbs)
{
    SmallPtrSet<const BasicBlock *, 8> seen;
    SmallVector<const Instruction *> pending = {&second};
    while (!pending.empty()) {
        const Instruction *at = pending.pop_back_val();
        const BasicBlock *block = at->getParent();
        for (; at && at != &first; at = at->getPrevNode())
            if (disturbs(*at))
                return false;
        if (at)
            continue;
        if (pred_empty(block) || seen.size() > maxBlocks)
            return false;
        for (const BasicBlock *from : predecessors(block))
            if (seen.insert(from).second)
                pending.push_back(from->getTerminator());
    }
    return true;
}

// The same, but `first` may also lie in one arm of a choice that `second` comes after.
bool sharesPastWith(const Instruction &first, const Instruction &second,
                    function_ref<bool(const Instruction &)> disturbs)
{
    const BasicBlock *fork = first.getParent()->getSinglePredecessor();
    return followsUndisturbed(first, second, disturbs) ||
           (fork && followsUndisturbed(*fork->getTerminator(), first, disturbs) &&
            followsUndisturbed(*fork->getTerminator(), second, disturbs));
}

// Whether two copies of an address expression agree, whichever runs first.
bool isSameAddress(const Variables &variables, const Value *first, const Value *second)
{
    if (first == second)
        return true;
    const auto *a = dyn_cast<Instruction>(first);
    const auto *b = dyn_cast<Instruction>(second);
    const auto *intrinsic = dyn_cast<IntrinsicInst>(first);
    bool isThreadLocal = intrinsic && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address;
    if (!a || !b || (isa<PHINode, AllocaInst, CallBase>(a) && !isThreadLocal) ||
        !a->isSameOperationAs(b) || a->mayHaveSideEffects() ||
        !std::equal(a->value_op_begin(), a->value_op_end(), b->value_op_begin(),
                    [&](const Value *x, const Value *y) { return isSameAddress(variables, x, y); }))
        return false;
    const Variable *variable = variables.loadedBy(a);
    auto disturbs = [&](const Instruction &between) {
        const Variable *target = variables.inRegister(getLoadStorePointerOperand(&between));
        return hasEffect(between) && target == variable;
    };
    return !isa<LoadInst>(a) || sharesPastWith(*a, *b, disturbs) ||
           sharesPastWith(*b, *a, disturbs);
}

// Fortran's `max` and `min`: a choice between the two values that are compared.
sd3_operator extremeOf(const User &user)
{
    const auto *choice = dyn_cast<SelectInst>(&user);
    const auto *compare = choice ? dyn_cast<CmpInst>(choice->getCondition()) : nullptr;
    if (!compare || !compare->hasOneUse() || compare->getOperand(0) != choice->getTrueValue() ||
        compare->getOperand(1) != choice->getFalseValue() ||
        choice->getTrueValue() == choice->getFalseValue())
        return SD3_OP_NONE;
    if (is_contained({CmpInst::ICMP_SGT, CmpInst::FCMP_OGT}, compare->getPredicate()))
        return SD3_OP_MAX;
    return is_contained({CmpInst::ICMP_SLT, CmpInst::FCMP_OLT}, compare->getPredicate())
               ? SD3_OP_MIN
               : SD3_OP_NONE;
}

bool isUsedOnce(const Value &value)
{
    return value.hasOneUse() || (value.hasNUses(2) && any_of(value.users(), [](const User *user) {
                                     return extremeOf(*user) != SD3_OP_NONE;
                                 }));
}

sd3_operator operatorOf(const Instruction &operation, unsigned operand)
{
    switch (operation.getOpcode()) {
    case Instruction::Add:
    case Instruction::FAdd:
        return SD3_OP_ADD;
    case Instruction::Sub:
    case Instruction::FSub:
        return operand == 0 ? SD3_OP_ADD : SD3_OP_NONE;
    case Instruction::Mul:
    case Instruction::FMul:
        return SD3_OP_MULTIPLY;
    case Instruction::And:
        return SD3_OP_BIT_AND;
    case Instruction::Or:
        return SD3_OP_BIT_OR;
    case Instruction::Xor:
        return SD3_OP_BIT_XOR;
    case Instruction::Select:
        return operand > 0 ? extremeOf(operation) : SD3_OP_NONE;
    default:
        break;
    }
    const auto *call = dyn_cast<CallInst>(&operation);
    if (!call)
        return SD3_OP_NONE;
    if (call->getIntrinsicID() == Intrinsic::fmuladd)
        return operand == 2 ? SD3_OP_ADD : SD3_OP_NONE;
    if (call->getIntrinsicID() == Intrinsic::maxnum)
        return SD3_OP_MAX;
    return call->getIntrinsicID() == Intrinsic::minnum ? SD3_OP_MIN : SD3_OP_NONE;
}

class UpdateMatcher
{
  public:
    // @param declared  The target's type in the source, or null.
    UpdateMatcher(const Variables &variables, const Value *target, Type *type,
                  const DIType *declared)
        : variables(variables), target(target), type(type), declared(declared),
          isBoolean(hasEncoding(declared, dwarf::DW_ATE_boolean))
    {
    }

    // The one operator of all the stores. With `allowUses`, old and new values may have other uses.
    sd3_operator run(ArrayRef<StoreInst *> stores, bool allowUses = false)
    {
        allowsUses = allowUses;
        if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
            return SD3_OP_NONE;
        for (StoreInst *store : stores)
            if (!matchGuardedExtreme(*store) && !matchUpdate(store->getValueOperand()))
                return SD3_OP_NONE;
        // Fortran's logical operators evaluate both sides.
        if (isBoolean && isFortran(variables.module()) &&
            is_contained({SD3_OP_BIT_AND, SD3_OP_BIT_OR}, op))
            op = op == SD3_OP_BIT_AND ? SD3_OP_AND : SD3_OP_OR;
        bool suitsType = !isBoolean || !is_contained({SD3_OP_ADD, SD3_OP_BIT_XOR}, op);
        return mixed || !suitsType ? SD3_OP_NONE : op;
    }

    SmallPtrSet<LoadInst *, 8> leaves;

  private:
    bool accept(sd3_operator found)
    {
        mixed |= op != SD3_OP_NONE && op != found;
        op = found;
        return found != SD3_OP_NONE;
    }

    // Looks through a local that only hands a value on, as in `t = x + e; x = t`.
    Value *handedOn(Value *value) const
    {
        const Variable *local = variables.loadedBy(value);
        if (!local || local->storage == target || !value->hasOneUse())
            return value;
        for (Instruction *at = cast<Instruction>(value); at; at = at->getPrevNode()) {
            auto *store = dyn_cast<StoreInst>(at);
            const Variable *assigned =
                store ? variables.inRegister(store->getPointerOperand()) : nullptr;
            if (assigned == local)
                return loadsReachedBy(*store).size() == 1 ? store->getValueOperand() : value;
            if (hasEffect(*at) && (!assigned || assigned->storage == target))
                break;
        }
        return value;
    }

    // The load of the variable behind `value`, looking through widening, if nothing else uses it.
    LoadInst *oldValue(Value *value) const
    {
        while (value->hasOneUse() &&
               (isa<SExtInst, ZExtInst, FPExtInst>(value) || (isBoolean && isa<TruncInst>(value))))
            value = cast<Instruction>(value)->getOperand(0);
        auto *load = dyn_cast<LoadInst>(handedOn(value));
        bool isOld = load && isUnshared(*load) && load->isSimple() && load->getType() == type &&
                     isSameAddress(variables, load->getPointerOperand(), target);
        return isOld ? load : nullptr;
    }

    bool isUnshared(const Instruction &value) const
    {
        return allowsUses ? !isa<PHINode>(value) || value.hasOneUse() : isUsedOnce(value);
    }

    // A conversion that loses none of the variable's bits.
    bool keepsValue(const Instruction &conversion) const
    {
        if (isBoolean && match(&conversion, m_SpecificICmp(CmpInst::ICMP_NE, m_Value(), m_Zero())))
            return true;
        return isa<SExtInst, ZExtInst, TruncInst, FPExtInst, FPTruncInst>(conversion) &&
               (isBoolean ||
                conversion.getType()->getScalarSizeInBits() >= type->getScalarSizeInBits());
    }

    bool matchUpdate(Value *value)
    {
        if (LoadInst *load = oldValue(value))
            return leaves.insert(load).second;
        auto *operation = dyn_cast<Instruction>(handedOn(value));
        if (!operation || !isUnshared(*operation))
            return false;
        if (keepsValue(*operation))
            return matchUpdate(operation->getOperand(0));
        if (auto *choice = dyn_cast<PHINode>(operation))
            return matchChoice(*choice);
        if (isa<SelectInst>(operation) && operation->getType() != type)
            return false;
        for (unsigned i = 0; i < operation->getNumOperands(); i++) {
            sd3_operator candidate = operatorOf(*operation, i);
            if (candidate != SD3_OP_NONE && attempt(operation->getOperand(i)))
                return accept(candidate);
        }
        return false;
    }

    // A failed match leaves nothing behind.
    bool attempt(Value *value)
    {
        auto saved = std::make_tuple(leaves, op, mixed);
        if (matchUpdate(value))
            return true;
        std::tie(leaves, op, mixed) = saved;
        return false;
    }

    bool matchChoice(PHINode &choice)
    {
        if (choice.getType()->isIntegerTy(1))
            return matchLogical(choice);
        return matchChosenExtreme(choice) ||
               all_of(choice.incoming_values(), [&](Value *arm) { return matchUpdate(arm); });
    }

    LoadInst *truthOfOldValue(Value *condition) const
    {
        Value *tested = condition;
        if (!isBoolean || !isa<TruncInst>(condition))
            if (!condition->hasOneUse() ||
                !match(condition, m_SpecificICmp(CmpInst::ICMP_NE, m_Value(tested), m_Zero())))
                return nullptr;
        return oldValue(tested);
    }

    // `v = v && a && b` or `v = a && v`, and the same with `||`.
    bool matchLogical(PHINode &choice)
    {
        unsigned last = choice.getNumIncomingValues() - 1;
        auto *shortCut = dyn_cast<ConstantInt>(choice.getIncomingValue(0));
        if (!shortCut || llvm::count(choice.incoming_values(), shortCut) != last)
            return false;
        LoadInst *load = truthOfOldValue(choice.getIncomingValue(last));
        unsigned shortSide = shortCut->isOne() ? 0 : 1;
        for (unsigned i = 0; i < last && !load; i++) {
            auto *branch = dyn_cast<BranchInst>(choice.getIncomingBlock(i)->getTerminator());
            if (branch && branch->isConditional() &&
                branch->getSuccessor(shortSide) == choice.getParent() &&
                isEffectFree(branch->getSuccessor(1 - shortSide), choice.getParent()))
                load = truthOfOldValue(branch->getCondition());
        }
        return load && isAlwaysTested(choice, *load) && leaves.insert(load).second &&
               accept(shortCut->isOne() ? SD3_OP_OR : SD3_OP_AND);
    }

    // Rules out `v = (a || v) && b`, where a path reaches the result without testing `v`.
    static bool isAlwaysTested(const PHINode &choice, const LoadInst &load)
    {
        const BasicBlock *last = choice.getIncomingBlock(choice.getNumIncomingValues() - 1);
        for (const BasicBlock *block = last; block; block = block->getSinglePredecessor())
            if (block == load.getParent())
                return true;
        return false;
    }

    struct Comparison {
        LoadInst *old;
        Value *oldSide;
        Value *candidate;
        sd3_operator op; // If the candidate is taken on the way to `taken`.
    };

    std::optional<Comparison> comparisonLeadingTo(BasicBlock *taken) const
    {
        BasicBlock *test = taken->getSinglePredecessor();
        auto *branch = test ? dyn_cast<BranchInst>(test->getTerminator()) : nullptr;
        auto *compare =
            branch && branch->isConditional() ? dyn_cast<CmpInst>(branch->getCondition()) : nullptr;
        if (!compare || !compare->hasOneUse())
            return std::nullopt;
        CmpInst::Predicate predicate = branch->getSuccessor(0) == taken
                                           ? compare->getPredicate()
                                           : compare->getInversePredicate();
        Value *candidate = compare->getOperand(0);
        Value *oldSide = compare->getOperand(1);
        if (!oldValue(oldSide)) {
            std::swap(candidate, oldSide);
            predicate = CmpInst::getSwappedPredicate(predicate);
        }
        LoadInst *old = oldValue(oldSide);
        if (!old || !comparesAsVariable(predicate, oldSide, candidate))
            return std::nullopt;
        StringRef relation = CmpInst::getPredicateName(predicate).drop_front();
        if (!is_contained<StringRef>({"gt", "ge", "lt", "le"}, relation))
            return std::nullopt;
        return Comparison{old, oldSide, candidate, relation[0] == 'g' ? SD3_OP_MAX : SD3_OP_MIN};
    }

    // The order must be that of the variable's own type, and the candidate must fit in it.
    bool comparesAsVariable(CmpInst::Predicate predicate, Value *oldSide, Value *candidate) const
    {
        if (auto *widened = dyn_cast<CastInst>(oldSide)) {
            auto *other = dyn_cast<CastInst>(candidate);
            return other && other->isSameOperationAs(widened) && keepsSign(*widened, declared) &&
                   (!isa<SExtInst>(widened) || CmpInst::isSigned(predicate));
        }
        return type->isFloatingPointTy() ||
               hasEncoding(declared, CmpInst::isSigned(predicate) ? dwarf::DW_ATE_signed
                                                                  : dwarf::DW_ATE_unsigned);
    }

    // `if (x > v) v = x;`
    bool matchGuardedExtreme(StoreInst &store)
    {
        BasicBlock *arm = store.getParent();
        std::optional<Comparison> comparison = comparisonLeadingTo(arm);
        BasicBlock *join = arm->getSingleSuccessor();
        if (!comparison || !join || !is_contained(successors(arm->getSinglePredecessor()), join) ||
            isa<PHINode>(join->front()) || !isEffectFree(arm, join, &store))
            return false;
        Value *candidate = comparison->candidate;
        if (isa<CastInst>(comparison->oldSide))
            candidate = cast<CastInst>(candidate)->getOperand(0);
        return isSameValue(candidate, store.getValueOperand()) &&
               leaves.insert(comparison->old).second && accept(comparison->op);
    }

    // `v = x > v ? x : v`
    bool matchChosenExtreme(PHINode &choice)
    {
        if (choice.getNumIncomingValues() != 2)
            return false;
        unsigned kept = oldValue(choice.getIncomingValue(0)) ? 0 : 1;
        LoadInst *keptValue = oldValue(choice.getIncomingValue(kept));
        BasicBlock *arm = choice.getIncomingBlock(1 - kept);
        std::optional<Comparison> comparison = comparisonLeadingTo(arm);
        if (!keptValue || !comparison ||
            choice.getIncomingBlock(kept)->getSinglePredecessor() != arm->getSinglePredecessor() ||
            any_of(choice.blocks(), [&](BasicBlock *block) { return any_of(*block, hasEffect); }) ||
            !isSameValue(comparison->candidate, choice.getIncomingValue(1 - kept)))
            return false;
        leaves.insert({keptValue, comparison->old});
        return accept(comparison->op);
    }

    const Variables &variables;
    const Value *target;
    Type *type;
    const DIType *declared;
    bool isBoolean;
    bool allowsUses = false;
    sd3_operator op = SD3_OP_NONE;
    bool mixed = false;
};

UpdateMatcher matcherFor(const Variables &variables, const Variable &variable)
{
    return {variables, variable.storage, variable.type,
            variable.source ? variable.source->getType() : nullptr};
}

// Whether one of the loads may decide, through registers, what `variable` is assigned or whether.
bool feedsBack(const Variables &variables, const Loop &loop, const Variable &variable,
               SmallVector<const Instruction *> pending)
{
    SmallPtrSet<const Instruction *, 16> seen;
    while (!pending.empty()) {
        const Instruction *at = pending.pop_back_val();
        if (!loop.contains(at) || !seen.insert(at).second)
            continue;
        if (at->isTerminator() || (isa<StoreInst>(at) && at->getOperand(1) == variable.storage))
            return true;
        if (const Variable *holder =
                isa<StoreInst>(at) ? variables.inRegister(at->getOperand(1)) : nullptr)
            append_range(pending, accessesIn<LoadInst>(loop, *holder));
        for (const User *user : at->users())
            pending.push_back(cast<Instruction>(user));
    }
    return false;
}

} // namespace

sd3_operator findReduction(const Variables &variables, const Loop &loop, const Variable &variable)
{
    UpdateMatcher matcher = matcherFor(variables, variable);
    sd3_operator op = matcher.run(accessesIn<StoreInst>(loop, variable));
    bool usedElsewhere = any_of(accessesIn<LoadInst>(loop, variable),
                                [&](LoadInst *load) { return !matcher.leaves.contains(load); });
    return usedElsewhere ? SD3_OP_NONE : op;
}

sd3_operator findRunningTotal(const Variables &variables, const Loop &loop,
                              const Variable &variable)
{
    UpdateMatcher matcher = matcherFor(variables, variable);
    sd3_operator op = matcher.run(accessesIn<StoreInst>(loop, variable), true);
    SmallVector<const Instruction *> others;
    for (LoadInst *load : accessesIn<LoadInst>(loop, variable))
        if (!matcher.leaves.contains(load))
            others.push_back(load);
    return op == SD3_OP_NONE || feedsBack(variables, loop, variable, others) ? SD3_OP_NONE : op;
}

std::optional<Update> findUpdate(const Variables &variables, StoreInst &store)
{
    Type *type = store.getValueOperand()->getType();
    if (!store.isSimple() || type->isVectorTy())
        return std::nullopt;
    Value *address = store.getPointerOperand();
    UpdateMatcher matcher(
        variables, address, type,
        typeOfAccess(variables, address,
                     variables.layout().getTypeStoreSize(type).getKnownMinValue()));
    sd3_operator op = matcher.run(&store);
    if (op == SD3_OP_NONE)
        return std::nullopt;
    return Update{op, {matcher.leaves.begin(), matcher.leaves.end()}};
}

} // namespace sd3
