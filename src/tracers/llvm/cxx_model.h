// cxx_model.h - what the compiled parts of libstdc++ do. Its templates are traced instead.
#ifndef SD3_LLVM_CXX_MODEL_H
#define SD3_LLVM_CXX_MODEL_H

#include "marking.h"

namespace sd3
{

// False, with nothing marked, unless the call is to a declared function that the table has.
bool markCxxRuntimeCall(Marking &marking, llvm::CallBase &call);

} // namespace sd3

#endif
