// reductions.h - variables and memory that are only accumulated into.
#ifndef SD3_LLVM_REDUCTIONS_H
#define SD3_LLVM_REDUCTIONS_H

#include "variables.h"

#include <sd3/events.h>

namespace sd3
{

// The one operator by which the loop updates the variable, if it has no other write and no other
// use of the old or new value; otherwise SD3_OP_NONE.
sd3_operator findReduction(const Variables &variables, const llvm::Loop &loop,
                           const Variable &variable);

// The same, but the loop may use the total so far, as long as what it adds does not depend on it.
sd3_operator findRunningTotal(const Variables &variables, const llvm::Loop &loop,
                              const Variable &variable);

struct Update {
    sd3_operator op;
    llvm::SmallVector<const llvm::LoadInst *, 2> loads; // Of the old value, which has no other use.
};

// Matches `x = x op e` for any `x` in memory.
std::optional<Update> findUpdate(const Variables &variables, llvm::StoreInst &store);

} // namespace sd3

#endif
