// memory_variables.h - the variables in memory that a loop may assign.
//
// Their events decide which clause they get. This is only what the events cannot show: whether a
// clause can name them, and whether a pointer from elsewhere can reach them.
#ifndef SD3_LLVM_MEMORY_VARIABLES_H
#define SD3_LLVM_MEMORY_VARIABLES_H

#include "loop_shape.h"
#include "objects.h"

namespace sd3
{

// @param registers  What the loop does with its register variables.
std::vector<Scalar> declareMemoryVariables(Objects &objects, const Variables &variables,
                                           const LoopShape &shape,
                                           llvm::ArrayRef<Scalar> registers);

} // namespace sd3

#endif
