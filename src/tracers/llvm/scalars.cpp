#include "scalars.h"

#include "flow.h"
#include "fortran/fortran.h"
#include "inductions.h"
#include "reductions.h"
#include "system_code.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool maySkipAssignment(const Loop &loop, ArrayRef<StoreInst *> stores)
{
    bool skips = false;
    walkBlocks(loop.getHeader(), [&](const BasicBlock *block) {
        if (!loop.contains(block) ||
            any_of(stores, [&](const StoreInst *store) { return store->getParent() == block; }))
            return false;
        skips |= loop.isLoopLatch(block);
        return true;
    });
    return skips;
}

// A reduction by `&&` or `||` leaves 0 or 1, even where no iteration would have touched the value.
bool mayChangeUntouched(const Variables &variables, const Variable &variable, const Scalar &scalar)
{
    if ((scalar.op != SD3_OP_AND && scalar.op != SD3_OP_OR) ||
        !(scalar.flags & SD3_VARIABLE_CONDITIONAL) || isFortran(variables.module()) ||
        variable.hasEncoding(dwarf::DW_ATE_boolean))
        return false;
    return any_of(variable.storage->users(), [&](const User *user) {
        const auto *store = dyn_cast<StoreInst>(user);
        const Value *value = store ? store->getValueOperand() : nullptr;
        return value && !(value->getType()->isIntegerTy() &&
                          computeKnownBits(value, variables.layout()).countMaxActiveBits() <= 1);
    });
}

void classifyCarried(const Variables &variables, const Loop &loop, const Variable &variable,
                     Scalar &scalar)
{
    scalar.op = findReduction(variables, loop, variable);
    if (mayChangeUntouched(variables, variable, scalar)) {
        scalar.op = SD3_OP_NONE;
    } else if (scalar.op != SD3_OP_NONE) {
        scalar.role = SD3_ROLE_REDUCTION;
        if (variable.type->isVectorTy())
            scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
    } else if (std::optional<Induction> induction = findInduction(variables, loop, variable)) {
        scalar.role = SD3_ROLE_INDUCTION;
        scalar.step = induction->step;
        scalar.flags |= inductionFlags(variable);
        if (scalar.step.empty())
            scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
    } else {
        scalar.role = SD3_ROLE_RECURRENCE;
        scalar.op = findRunningTotal(variables, loop, variable);
    }
}

// C++ has no arithmetic on enumerations, and clang's `lastprivate` of an iterator that is the
// loop's counter crashes.
bool takesClause(const Variable &variable, sd3_variable_role role, const Module &module)
{
    if (role == SD3_ROLE_COUNTER)
        return !variable.source || !isSystemClass(variable.source->getType());
    return role == SD3_ROLE_TEMPORARY || !variable.isEnumeration() || !isCxx(module);
}

std::optional<Scalar> classify(const Variables &variables, const Loop &loop,
                               const Variable &variable, bool isCounter)
{
    SmallVector<StoreInst *> stores = accessesIn<StoreInst>(loop, variable);
    if (stores.empty())
        return std::nullopt;

    Flow flow(variable);
    const Instruction *carriedRead = flow.findReader(loop.getHeader(), &loop);
    bool isBornInside = variable.birth && loop.contains(variable.birth);
    if (!carriedRead && (isBornInside || variable.isCompilerTemporary()))
        return std::nullopt;

    Scalar scalar;
    scalar.name = variable.name();
    scalar.writeLine = lineOf(stores.front());
    scalar.readLine = lineOf(carriedRead);
    if (flow.isReadAfter(loop))
        scalar.flags |= SD3_VARIABLE_LIVE_AFTER;
    if (maySkipAssignment(loop, stores))
        scalar.flags |= SD3_VARIABLE_CONDITIONAL;
    if (variable.type->isFPOrFPVectorTy())
        scalar.flags |= SD3_VARIABLE_FLOATING;
    if (!variable.source || isBornInside || variable.isCompilerTemporary())
        scalar.flags |= SD3_VARIABLE_UNNAMEABLE;

    if (isCounter)
        scalar.role = SD3_ROLE_COUNTER;
    else if (carriedRead)
        classifyCarried(variables, loop, variable, scalar);
    else
        scalar.role = SD3_ROLE_TEMPORARY;
    if (!takesClause(variable, scalar.role, *loop.getHeader()->getModule()))
        scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
    return scalar;
}

} // namespace

std::vector<Scalar> classifyScalars(const Variables &variables, const Loop &loop,
                                    const Variable *counter)
{
    std::vector<Scalar> scalars;
    for (const Variable &variable : variables.all())
        if (variable.inRegister)
            if (auto scalar = classify(variables, loop, variable, &variable == counter))
                scalars.push_back(*scalar);

    // Input that is already in SSA form carries values that belong to no variable.
    if (hasNItemsOrMore(loop.getHeader()->phis(), findDoStep(loop) ? 2 : 1)) {
        scalars.emplace_back();
        scalars.back().name = "(register)";
        scalars.back().flags = SD3_VARIABLE_UNNAMEABLE;
    }
    return scalars;
}

} // namespace sd3
