#include "library_model.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool operandFits(const CallBase &call, int operand, bool isPointer)
{
    if (operand == Nothing)
        return true;
    if (operand >= static_cast<int>(call.arg_size()))
        return false;
    const Type *type = operand == Result
                           ? call.getType()
                           : call.getArgOperand(static_cast<unsigned>(operand))->getType();
    return isPointer ? type->isPointerTy() : type->isIntegerTy();
}

// The operands that an effect uses without naming them.
bool impliedOperandsFit(const CallBase &call, const Effect &effect)
{
    switch (effect.action) {
    case Action::AllocateInto:
    case Action::Fork:
    case Action::LendThread:
    case Action::Scan:
        return operandFits(call, Result, false);
    case Action::Reallocate:
        return operandFits(call, Result, true);
    case Action::Tokenize:
        return operandFits(call, Result, true) && operandFits(call, 0, true);
    case Action::Remap:
        return operandFits(call, Result, true) && operandFits(call, 1, false) &&
               operandFits(call, 3, false);
    case Action::Refill:
        return operandFits(call, 1, true);
    case Action::FormatList:
        return operandFits(call, effect.pointer + 1, true) &&
               static_cast<int>(call.arg_size()) == effect.pointer + 2;
    default:
        return true;
    }
}

// A program may use a library function's name for something else.
bool fits(const CallBase &call, const Effect &effect)
{
    bool returnsPointer =
        is_contained({Extent::Returned, Extent::UpToResult, Extent::UpToMatch}, effect.extent);
    return operandFits(call, effect.pointer, true) &&
           (effect.extent == Extent::Constant || operandFits(call, effect.a, false)) &&
           operandFits(call, effect.b, effect.extent != Extent::Count) &&
           (effect.extent != Extent::Span || operandFits(call, Result, false)) &&
           (!returnsPointer || operandFits(call, Result, true)) && impliedOperandsFit(call, effect);
}

} // namespace

const Effects *findLibraryEffects(const CallBase &call)
{
    static const StringMap<Effects> table = buildLibcTable();
    const auto *callee = dyn_cast<Function>(call.getCalledOperand());
    if (!callee || !callee->isDeclaration() || call.isMustTailCall())
        return nullptr;
    auto row = table.find(callee->getName());
    if (row == table.end() || !all_of(row->second, [&](Effect e) { return fits(call, e); }))
        return nullptr;
    return &row->second;
}

bool isPureCall(const CallBase &call)
{
    if (isa<IntrinsicInst>(call))
        return call.onlyReadsMemory();
    const Effects *effects = findLibraryEffects(call);
    return effects && !call.doesNotReturn() && all_of(*effects, [](Effect effect) {
               return effect.action == Action::Read || effect.action == Action::SetErrno;
           });
}

} // namespace sd3
