// The part of a forecast that loads bounds and pointers ahead of the nest.
//
// The prologue may only load what the nest will. So a load is skipped unless its block runs, and
// all that was assumed on the way to it holds; a pointer that an earlier write of the nest replaces
// is never followed. A table's second entry is the exception: the first trip may yet end the nest
// or change the table, so the runtime reads that entry with care.
#include "forecast.h"

#include "markers.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

const Value *variableAt(const Value *address)
{
    const Value *object = getUnderlyingObject(address, 0);
    return isa<AllocaInst, GlobalVariable>(object) ? object : nullptr;
}

// A fresh local has no markers, so its writes are not known.
bool isUnmarkedLocal(Value *object)
{
    return isa<AllocaInst>(object) && none_of(object->users(), [](User *user) {
               return asMarker(*cast<Instruction>(user)).has_value();
           });
}

// The runtime's flags are loaded this way, and no write of the program's reaches them.
bool isRuntimeFlag(const LoadInst &load)
{
    return load.getOrdering() == AtomicOrdering::Unordered;
}

bool mayStorePointers(const Loop &loop)
{
    return any_of(loop.blocks(), [](const BasicBlock *block) {
        return any_of(*block, [](const Instruction &instruction) {
            const auto *store = dyn_cast<StoreInst>(&instruction);
            const Type *type = store ? store->getValueOperand()->getType() : nullptr;
            return type ? !type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()
                        : isa<AnyMemIntrinsic>(instruction);
        });
    });
}

Constant *zeroWord(Module &module)
{
    constexpr StringLiteral name = "sd3.zero";
    Type *word = Type::getInt64Ty(module.getContext());
    return module.getOrInsertGlobal(name, word, [&] {
        return new GlobalVariable(module, word, true, GlobalValue::PrivateLinkage,
                                  ConstantInt::get(word, 0), name);
    });
}

} // namespace

void Forecast::passLoad(const LoadInst &load)
{
    passed.insert(&load);
}

void Forecast::passWrite(Value *address, Value *size, BasicBlock *block)
{
    assumptions.addWrite({sweepOf(valueOf(address), block), steady(valueOf(size)),
                          variableAt(address), runs(block)});
}

Value *Forecast::loadIf(Value *condition, const Polynomial &address, Type *type)
{
    Value *place = prologue.CreateSelect(condition, prologue.emitAs(address, prologue.getPtrTy()),
                                         zeroWord(*nest.getHeader()->getModule()));
    return prologue.CreateAlignedLoad(type, place, Align(1));
}

// Rows that were allocated one after another are as far apart as the first two.
Polynomial Forecast::guessRows(const Footprint &table, const Polynomial &first)
{
    hasGuessed = true;
    const Polynomial &address = table.address.value;
    Value *entry = prologue.CreateSelect(prologue.CreateAnd(table.happens, holdsSoFar()),
                                         prologue.emitAs(address.start(), prologue.getPtrTy()),
                                         ConstantPointerNull::get(prologue.getPtrTy()));
    Polynomial rows = first;
    for (unsigned level : address.movingLevels()) {
        Polynomial spacing = prologue.symbolFor(callRuntime(
            prologue, "guess_row_spacing", prologue.getInt64Ty(),
            {entry, prologue.emit(address.step(level)), table.address.lastTrips[level]}));
        rowSpacings.insert(spacing.terms.begin()->first.front());
        rows = rows + spacing * Polynomial::symbol(level);
    }
    assumptions.requirePointers(table, rows);
    return rows;
}

Forecast::Form Forecast::readAhead(LoadInst &load)
{
    BasicBlock *block = load.getParent();
    Value *pointer = load.getPointerOperand();
    Type *type = load.getType();
    Polynomial address = valueOf(pointer);
    for (const ReadAhead &known : readsAhead)
        if (known.address == address && known.load->getType() == type &&
            dominators.dominates(known.load->getParent(), block) &&
            (!address.moves() || loops.getLoopFor(known.load->getParent())->contains(block)))
            return known.result;

    // A loop's step, say, is needed before the writes that precede its load are known.
    bool isAlwaysSafe = isDereferenceablePointer(pointer, type, load.getDataLayout()) &&
                        !address.moves() && !isa<LoadInst>(getUnderlyingObject(pointer, 0));
    hasFailed |= isUnmarkedLocal(getUnderlyingObject(pointer, 0));
    hasFailed |= !load.isUnordered() || (!isAlwaysSafe && !passed.contains(&load));
    hasFailed |= address.moves() && (!type->isPointerTy() || mayStorePointers(nest));
    if (hasFailed)
        return {};

    Footprint read = {sweepOf(address, block),
                      Polynomial(load.getDataLayout().getTypeStoreSize(type)), variableAt(pointer),
                      isAlwaysSafe ? prologue.getTrue() : runs(block)};
    Value *mayLoad = isAlwaysSafe ? read.happens : prologue.CreateAnd(read.happens, holdsSoFar());
    Type *bits = type->isFloatingPointTy() ? prologue.getIntNTy(type->getScalarSizeInBits()) : type;
    Form result = {prologue.symbolFor(loadIf(mayLoad, address.start(), bits))};
    if (address.moves())
        result = {guessRows(read, result.value), false};
    if (!isRuntimeFlag(load))
        assumptions.addReadAhead(read);
    readsAhead.push_back({&load, address, result});
    return result;
}

} // namespace sd3
