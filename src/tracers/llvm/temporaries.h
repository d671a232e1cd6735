// temporaries.h - takes the compiler's own objects out of memory, and leaves the user's in it.
#ifndef SD3_LLVM_TEMPORARIES_H
#define SD3_LLVM_TEMPORARIES_H

#include <llvm/IR/Instructions.h>

namespace sd3
{

// Replaces the chosen locals with plain values, where their addresses go nowhere.
void scalarize(llvm::Function &function, llvm::function_ref<bool(llvm::AllocaInst &)> chosen);

} // namespace sd3

#endif
