// scalars.h - how a loop uses each register variable that it assigns.
#ifndef SD3_LLVM_SCALARS_H
#define SD3_LLVM_SCALARS_H

#include "description.h"
#include "variables.h"

#include <vector>

namespace sd3
{

// @param counter  The variable that counts the loop's iterations, or null.
std::vector<Scalar> classifyScalars(const Variables &variables, const llvm::Loop &loop,
                                    const Variable *counter);

} // namespace sd3

#endif
