// fresh_locals.h - the small structs whose dependences no loop can carry. They make no events.
//
// Such a struct, named or temporary, is written only in the very iteration that makes it, outside
// any inner loop, and its address goes nowhere.
#ifndef SD3_LLVM_FRESH_LOCALS_H
#define SD3_LLVM_FRESH_LOCALS_H

#include "variables.h"

namespace sd3
{

using FreshLocals = llvm::SmallPtrSet<const llvm::Value *, 16>;

// Call this before any markers are added.
FreshLocals findFreshLocals(llvm::Function &function, const Variables &variables);

} // namespace sd3

#endif
