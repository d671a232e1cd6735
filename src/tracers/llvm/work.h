// work.h - counts the instructions that a function executes.
//
// The count is of the program's own instructions with scalars in registers and nothing else
// optimized, so it is the same at every -O. It is kept in a register, sent as a loop begins or
// ends, and otherwise handed on when the function returns.
#ifndef SD3_LLVM_WORK_H
#define SD3_LLVM_WORK_H

#include "variables.h"

namespace sd3
{

using BlockWork = llvm::DenseMap<llvm::BasicBlock *, uint64_t>;

// Call this before any markers are added.
BlockWork measureWork(llvm::Function &function, const Variables &variables);

// Returns the counter, which is still to be promoted.
llvm::AllocaInst *markWork(llvm::Function &function, const BlockWork &work);

} // namespace sd3

#endif
