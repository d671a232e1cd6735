// nests.h - replaces the markers of an affine loop nest with one record after it.
//
// The nest itself is then free of instrumentation, and can be vectorized. If the record rests on
// assumptions, the nest is kept as it was too, for the times when they do not hold.
#ifndef SD3_LLVM_NESTS_H
#define SD3_LLVM_NESTS_H

#include "cold_code.h"

namespace sd3
{

// Whether a nest's record can ever stand for what this instruction does.
bool mayBeInNest(llvm::Instruction &instruction);

// The function's scalars must already be in registers. Returns the nests that were kept for when a
// likely assumption fails.
llvm::SmallVector<ColdCode> markNests(llvm::Function &function);

} // namespace sd3

#endif
