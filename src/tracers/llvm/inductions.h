// inductions.h - values that a loop leaves alone, and variables that it steps evenly.
#ifndef SD3_LLVM_INDUCTIONS_H
#define SD3_LLVM_INDUCTIONS_H

#include "variables.h"

#include <optional>
#include <string>

namespace sd3
{

// Whether every iteration computes the same `value`, provided that the loop carries no dependence
// through memory. A load from a fixed address, or a call with fixed arguments, qualifies: if its
// result changed, the trace would show the dependence.
bool isInvariant(const Variables &variables, const llvm::Loop &loop, const llvm::Value *value);

// Whether `value` loads a variable that the loop's own text assigns.
bool isAssignedByName(const Variables &variables, const llvm::Loop &loop, const llvm::Value *value);

struct Induction {
    std::optional<int64_t> constantStep;
    std::string step; // In the source's terms; empty if it cannot be written.
    llvm::SmallVector<llvm::Value *, 2> inputs; // The invariants that it is computed from.
    llvm::Value *amount = nullptr; // Of a step that is no constant, if one assignment adds it all.
    bool subtracts = false;
};

std::optional<Induction> findInduction(const Variables &variables, const llvm::Loop &loop,
                                       const Variable &variable);

// The branch that decides a `c ? a : b`, as in a MIN macro. Null for any other join.
const llvm::BranchInst *findFork(const llvm::PHINode &choice);

// The flags that an induction has by its type.
uint32_t inductionFlags(const Variable &variable);

} // namespace sd3

#endif
