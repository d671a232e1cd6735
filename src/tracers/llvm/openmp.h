// openmp.h - what the OpenMP front end has left in a function.
#ifndef SD3_LLVM_OPENMP_H
#define SD3_LLVM_OPENMP_H

#include "description.h"

namespace sd3
{

// Removes the annotations, so it runs before any analysis. Facts go to the description, and locals
// that must be traced get TRACED_ANNOTATION as metadata.
void takeOpenMpAnnotations(llvm::Function &function, Description &description);

} // namespace sd3

#endif
