// strided_loops.h - replaces the markers of an affine innermost loop with one record after it.
//
// The loop itself is then free of instrumentation, and can be vectorized.
#ifndef SD3_LLVM_STRIDED_LOOPS_H
#define SD3_LLVM_STRIDED_LOOPS_H

#include <llvm/IR/Function.h>

namespace sd3
{

// The function's scalars must already be in registers.
void markStridedLoops(llvm::Function &function);

} // namespace sd3

#endif
