#include "counters.h"

#include "fortran/fortran.h"
#include "inductions.h"
#include "markers.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned mostCopiedInstructions = 32;

// `this`, or a reference: it leads to a whole object, however few trips the loop makes.
bool isWholeObject(const Variables &variables, const Value *pointer)
{
    const Variable *holder = variables.loadedBy(pointer);
    const auto *local = holder ? dyn_cast_or_null<DILocalVariable>(holder->source) : nullptr;
    return holder && (holder->isReference() || (local && local->isObjectPointer()));
}

bool canLoadAhead(const Variables &variables, const LoadInst &load)
{
    const Value *pointer = load.getPointerOperand();
    return load.isSimple() &&
           (isDereferenceablePointer(pointer, load.getType(), load.getDataLayout()) ||
            isWholeObject(variables, pointer->stripInBoundsConstantOffsets()));
}

bool canComputeAhead(const Variables &variables, const Loop &loop, const Value *value,
                     unsigned &budget)
{
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop.contains(instruction))
        return true;
    const auto *load = dyn_cast<LoadInst>(instruction);
    if (budget == 0 || isa<CallBase>(instruction) ||
        !(load ? canLoadAhead(variables, *load) : isSafeToSpeculativelyExecute(instruction)))
        return false;
    budget--;
    return all_of(instruction->operand_values(), [&](const Value *operand) {
        return canComputeAhead(variables, loop, operand, budget);
    });
}

Value *computeAhead(IRBuilderBase &builder, const Loop &loop, Value *value)
{
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop.contains(instruction))
        return value;
    Instruction *copy = instruction->clone();
    for (Use &operand : copy->operands())
        operand.set(computeAhead(builder, loop, operand));
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUBImplyingAttrsAndMetadata();
    return builder.Insert(copy);
}

std::optional<Counter> findStep(const Variables &variables, const LoopShape &shape)
{
    if (const StoreInst *step = findDoStep(*shape.loop))
        return Counter{cast<Instruction>(step->getValueOperand())->getOperand(1)};
    std::optional<Induction> induction = findInduction(variables, *shape.loop, *shape.counter);
    if (induction && induction->constantStep)
        return Counter{ConstantInt::getSigned(Type::getInt64Ty(shape.body->getContext()),
                                              *induction->constantStep)};
    if (induction && induction->amount)
        return Counter{induction->amount, induction->subtracts};
    return std::nullopt;
}

} // namespace

bool isUnsigned(const Variable &variable)
{
    return any_of(
        ArrayRef<unsigned>{dwarf::DW_ATE_unsigned, dwarf::DW_ATE_unsigned_char, dwarf::DW_ATE_UTF},
        [&](unsigned encoding) { return variable.hasEncoding(encoding); });
}

std::optional<Counter> findCounter(const Variables &variables, const LoopShape &shape,
                                   const DominatorTree &dominators)
{
    std::optional<Counter> counter = shape.counter ? findStep(variables, shape) : std::nullopt;
    unsigned budget = mostCopiedInstructions;
    if (!counter || !counter->step->getType()->isIntegerTy() ||
        !canComputeAhead(variables, *shape.loop, counter->step, budget))
        return std::nullopt;

    SmallVector<StoreInst *> steps = accessesIn<StoreInst>(*shape.loop, *shape.counter);
    auto isInTest = [&](const StoreInst *step) {
        return !dominators.dominates(shape.body, step->getParent());
    };
    counter->stepsInTest = any_of(steps, isInTest);
    if (steps.empty() || (counter->stepsInTest && !all_of(steps, isInTest)))
        return std::nullopt;
    Value *next = steps.front()->getValueOperand();
    if (auto *element = dyn_cast<GetElementPtrInst>(next))
        counter->elementSize = static_cast<uint32_t>(std::clamp<uint64_t>(
            variables.layout().getTypeAllocSize(element->getSourceElementType()), 1, UINT32_MAX));
    return next->getType() == shape.counter->type ? counter : std::nullopt;
}

void markIndex(IRBuilderBase &builder, const LoopShape &shape, const Counter &counter)
{
    Type *word = builder.getInt64Ty();
    if (isRangeBased(shape))
        return mark(builder, SD3_INDEX, 0, builder.getInt64(0), builder.getInt64(1));
    Value *step = builder.CreateSExtOrTrunc(computeAhead(builder, *shape.loop, counter.step), word);
    if (counter.subtracts)
        step = builder.CreateNeg(step);
    Value *start = builder.CreateLoad(shape.counter->type, shape.counter->storage);
    if (!counter.elementSize)
        start = builder.CreateIntCast(start, word, !isUnsigned(*shape.counter));
    if (counter.stepsInTest)
        start = counter.elementSize
                    ? builder.CreatePtrAdd(
                          start, builder.CreateMul(step, builder.getInt64(counter.elementSize)))
                    : builder.CreateAdd(start, step);
    mark(builder, SD3_INDEX, counter.elementSize, start, step);
}

} // namespace sd3
