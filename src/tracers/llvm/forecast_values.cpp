// The part of a forecast that follows arithmetic and inductions.
#include "forecast.h"

#include "counted_exit.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool isWord(const Type *type)
{
    return type->isPointerTy() ? type->getPointerAddressSpace() == 0
                               : type->isIntegerTy() && type->getIntegerBitWidth() <= 64;
}

bool isNarrow(const Value *value)
{
    return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 64;
}

} // namespace

Forecast::Forecast(Loop &nest, const LoopInfo &loops, const DominatorTree &dominators,
                   Prologue &prologue)
    : nest(nest), loops(loops), dominators(dominators), prologue(prologue), assumptions(prologue)
{
    for (const Loop *loop : nest.getLoopsInPreorder())
        tests[loop] = countedExit(*loop)->getSinglePredecessor();
}

void Forecast::fail()
{
    hasFailed = true;
}

Polynomial Forecast::valueOf(Value *value)
{
    return formOf(value).value;
}

Forecast::Form Forecast::formOf(Value *value)
{
    if (hasFailed || !isWord(value->getType())) {
        fail();
        return {};
    }
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !nest.contains(instruction)) {
        APInt offset(64, 0);
        Value *base = value->getType()->isPointerTy()
                          ? value->stripAndAccumulateConstantOffsets(
                                nest.getHeader()->getDataLayout(), offset, true)
                          : value;
        if (base->getType() != value->getType())
            return {prologue.symbolFor(value)};
        return {prologue.symbolFor(base) + Polynomial(offset.getZExtValue())};
    }
    if (auto [known, isNew] = forms.try_emplace(value); !isNew) {
        hasFailed |= !known->second;
        return known->second.value_or(Form{});
    }
    Form form = derive(*instruction);
    forms[value] = form;
    return form;
}

Forecast::Form Forecast::derive(Instruction &instruction)
{
    BasicBlock *block = instruction.getParent();
    if (auto *phi = dyn_cast<PHINode>(&instruction))
        return derivePhi(*phi);
    if (auto *load = dyn_cast<LoadInst>(&instruction))
        return readAhead(*load);
    if (auto *operation = dyn_cast<BinaryOperator>(&instruction))
        return deriveArithmetic(*operation);
    if (auto *element = dyn_cast<GEPOperator>(&instruction)) {
        Form base = formOf(element->getPointerOperand());
        Form offset = offsetOf(*element, block);
        return {base.value + offset.value, base.isExact && offset.isExact};
    }
    if (isa<SExtInst, ZExtInst>(instruction))
        return {extend(instruction.getOperand(0), isa<SExtInst>(instruction), block)};
    if (isa<TruncInst, PtrToIntInst>(instruction) ||
        (isa<IntToPtrInst>(instruction) && !isNarrow(instruction.getOperand(0))))
        return {valueOf(instruction.getOperand(0)), false};
    if (auto *test = dyn_cast<ICmpInst>(&instruction))
        return {prologue.symbolFor(
            compare(test->getPredicate(), test->getOperand(0), test->getOperand(1), block))};
    if (!isa<SelectInst, MinMaxIntrinsic>(instruction))
        return {prologue.symbolFor(copyOf(instruction))};

    auto *extreme = dyn_cast<MinMaxIntrinsic>(&instruction);
    Value *first = instruction.getOperand(extreme ? 0 : 1);
    Value *second = instruction.getOperand(extreme ? 1 : 2);
    Value *condition = extreme ? compare(extreme->getPredicate(), first, second, block)
                               : fixed(instruction.getOperand(0));
    Form ifTrue = formOf(first);
    return choose(condition, ifTrue, formOf(second));
}

Forecast::Form Forecast::deriveArithmetic(BinaryOperator &operation)
{
    Form left = formOf(operation.getOperand(0));
    Form right = formOf(operation.getOperand(1));
    bool isExact = left.isExact && right.isExact && isa<OverflowingBinaryOperator>(operation) &&
                   operation.hasNoSignedWrap();
    std::optional<int64_t> shift = right.value.asConstant();
    if (operation.getOpcode() == Instruction::Add)
        return {left.value + right.value, isExact};
    if (operation.getOpcode() == Instruction::Sub)
        return {left.value - right.value, isExact};
    if (operation.getOpcode() == Instruction::Shl && shift && *shift >= 0 && *shift < 63)
        return {left.value * Polynomial(uint64_t(1) << *shift), isExact};
    if (operation.getOpcode() != Instruction::Mul || (left.value.moves() && right.value.moves()))
        return {prologue.symbolFor(copyOf(operation))};
    Polynomial factor = prologue.shorten(left.value);
    return {factor * prologue.shorten(right.value), isExact};
}

Forecast::Form Forecast::offsetOf(GEPOperator &element, BasicBlock *block)
{
    MapVector<Value *, APInt> subscripts;
    APInt constant(64, 0);
    hasFailed |= !element.collectOffset(block->getDataLayout(), 64, subscripts, constant);
    Polynomial offset(constant.getZExtValue());
    for (const auto &[subscript, stride] : subscripts)
        offset =
            offset + (isNarrow(subscript) ? extend(subscript, true, block) : valueOf(subscript)) *
                         Polynomial(stride.getZExtValue());
    return {offset, element.isInBounds()};
}

Forecast::Form Forecast::choose(Value *condition, const Form &ifTrue, const Form &ifFalse)
{
    auto select = [&](const Polynomial &first, const Polynomial &second) {
        if (first == second)
            return first;
        Value *chosen = prologue.emit(first);
        return prologue.symbolFor(prologue.CreateSelect(condition, chosen, prologue.emit(second)));
    };
    Polynomial value = select(ifTrue.value.start(), ifFalse.value.start());
    for (unsigned level = 0; level < SD3_MAX_NEST_DEPTH; level++)
        value = value + select(ifTrue.value.step(level), ifFalse.value.step(level)) *
                            Polynomial::symbol(level);
    return {value, ifTrue.isExact && ifFalse.isExact};
}

Forecast::Form Forecast::derivePhi(PHINode &phi)
{
    BasicBlock *block = phi.getParent();
    if (const Loop *loop = loops.getLoopFor(block); loop->getHeader() == block) {
        Form gain = gainPerTrip(phi);
        Form start = formOf(phi.getIncomingValueForBlock(loop->getLoopPreheader()));
        return {start.value + gain.value, start.isExact && gain.isExact};
    }
    Form form = afterLoop(formOf(phi.getIncomingValue(0)), phi);
    for (unsigned i = 1; i < phi.getNumIncomingValues(); i++) {
        Form other = formOf(phi.getIncomingValue(i));
        form = choose(other.value == form.value ? nullptr : isTaken(phi.getIncomingBlock(i), block),
                      other, form);
    }
    return form;
}

// What a form comes to as it passes through a phi, which may be at a loop's exit.
Forecast::Form Forecast::afterLoop(Form form, const PHINode &exit)
{
    const Loop &left = *loops.getLoopFor(exit.getIncomingBlock(0));
    if (!left.contains(&exit) && is_contained(form.value.movingLevels(), levelOf(left)))
        form.value = form.value.at(levelOf(left), prologue.symbolFor(repeatsOf(left)));
    return form;
}

// What a loop's phi has gained since the loop began.
Forecast::Form Forecast::gainPerTrip(PHINode &induction)
{
    const Loop &loop = *loops.getLoopFor(induction.getParent());
    std::optional<Form> step =
        gainSince(induction, induction.getIncomingValueForBlock(loop.getLoopLatch()));
    if (!step) {
        fail();
        return {};
    }
    return {steady(step->value) * Polynomial::symbol(levelOf(loop)), step->isExact};
}

// Nothing unless the value is the induction's plus something.
std::optional<Forecast::Form> Forecast::gainSince(PHINode &induction, Value *value)
{
    if (value == &induction)
        return Form{};
    auto *instruction = dyn_cast<Instruction>(value);
    if (hasFailed || !instruction ||
        !loops.getLoopFor(induction.getParent())->contains(instruction))
        return std::nullopt;
    auto plus = [](const Form &gain, const Form &more) {
        return Form{gain.value + more.value, gain.isExact && more.isExact};
    };
    std::optional<Form> gain;
    if (auto *phi = dyn_cast<PHINode>(value)) {
        const Loop *inner = loops.getLoopFor(phi->getParent());
        if (phi->getNumIncomingValues() == 1 &&
            (gain = gainSince(induction, phi->getIncomingValue(0))))
            return afterLoop(*gain, *phi);
        if (inner->getHeader() == phi->getParent() && phi->getParent() != induction.getParent() &&
            (gain = gainSince(induction, phi->getIncomingValueForBlock(inner->getLoopPreheader()))))
            return plus(*gain, gainPerTrip(*phi));
    } else if (auto *element = dyn_cast<GEPOperator>(value)) {
        if ((gain = gainSince(induction, element->getPointerOperand())))
            return plus(*gain, offsetOf(*element, instruction->getParent()));
    } else if (is_contained({Instruction::Add, Instruction::Sub}, instruction->getOpcode())) {
        // Only `x + e` and `e + x` with x itself, so that the search never forks.
        bool adds = instruction->getOpcode() == Instruction::Add;
        unsigned side = adds && instruction->getOperand(1) == &induction;
        if (!(gain = gainSince(induction, instruction->getOperand(side))))
            return std::nullopt;
        Form more = formOf(instruction->getOperand(1 - side));
        return plus(*gain, {adds ? more.value : Polynomial() - more.value,
                            more.isExact && instruction->hasNoSignedWrap()});
    }
    return std::nullopt;
}

// The value as a number, wherever `block` uses it.
Polynomial Forecast::extend(Value *value, bool isSigned, BasicBlock *block)
{
    Form form = formOf(value);
    if (form.isExact && (isSigned || value->getType()->isPointerTy()))
        return form.value;
    if (form.value.moves())
        uncheckedFits.push_back({form.value, value->getType(), isSigned, block});
    else if (isNarrow(value))
        return prologue.symbolFor(prologue.CreateIntCast(
            prologue.emitAs(form.value, value->getType()), prologue.getInt64Ty(), isSigned));
    return form.value;
}

// A value that must not move. The length of a row, as its end less its start, probably does not.
Polynomial Forecast::steady(const Polynomial &value)
{
    for (unsigned level : value.movingLevels()) {
        Polynomial step = value.step(level);
        hasFailed |=
            step.terms.size() < 2 ||
            !all_of(
                step.terms,
                [&](const auto &term) {
                    return term.first.size() == 1 && rowSpacings.contains(term.first.front());
                });
        require(prologue.CreateIsNull(prologue.emit(step)));
    }
    return value.start();
}

Value *Forecast::fixed(Value *value)
{
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !nest.contains(instruction))
        return isa<ConstantInt, Function>(value) ? value : prologue.CreateFreeze(value);
    if (isWord(value->getType()))
        return prologue.emitAs(steady(valueOf(value)), value->getType());
    if (!copies.contains(value)) {
        Value *copy = copyOf(*instruction);
        copies[value] = copy;
    }
    return copies[value];
}

Value *Forecast::copyOf(Instruction &instruction)
{
    Type *type = instruction.getType();
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && (type->isFloatTy() || type->isDoubleTy())) {
        Type *bits = prologue.getIntNTy(type->getScalarSizeInBits());
        return prologue.CreateBitCast(prologue.emitAs(readAhead(*load).value, bits), type);
    }
    // Floating-point arithmetic may be rounded differently in a copy, or raise an exception.
    hasFailed |=
        !isa<CmpInst, FPExtInst>(instruction) &&
        !(isWord(type) && (isa<BinaryOperator, FreezeInst>(instruction) ||
                           (isa<IntrinsicInst>(instruction) &&
                            cast<IntrinsicInst>(instruction).getIntrinsicID() == Intrinsic::abs)));
    SmallVector<Value *> operands;
    for (Value *operand : instruction.operand_values())
        operands.push_back(hasFailed ? nullptr : fixed(operand));
    if (hasFailed)
        return Constant::getNullValue(type);
    if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction)) {
        Value *isPositive = prologue.CreateICmpSGT(operands[1], ConstantInt::get(type, 0));
        require(isPositive);
        operands[1] = prologue.CreateSelect(isPositive, operands[1], ConstantInt::get(type, 1));
    }
    Instruction *copy = instruction.clone();
    for (auto [index, operand] : enumerate(operands))
        copy->setOperand(static_cast<unsigned>(index), operand);
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUBImplyingAttrsAndMetadata();
    return prologue.Insert(copy);
}

Value *Forecast::compare(CmpInst::Predicate predicate, Value *left, Value *right, BasicBlock *block)
{
    Type *type = left->getType();
    Polynomial first = valueOf(left);
    Polynomial second = valueOf(right);
    if (hasFailed)
        return prologue.getFalse();
    if (first.moves() || second.moves()) {
        hasGuessed = true;
        bool isSigned = !CmpInst::isUnsigned(predicate);
        first = extend(left, isSigned, block);
        second = extend(right, isSigned, block);
        if (!isNarrow(left))
            for (const Polynomial &side : {first, second})
                uncheckedFits.push_back({side, type, isSigned, block});
        assumptions.requireOneOutcome(sweepOf(first - second, block), predicate);
    }
    Value *start = prologue.emitAs(first.start(), type);
    return prologue.CreateICmp(predicate, start, prologue.emitAs(second.start(), type));
}

} // namespace sd3
