// prepare.h - makes the front end's output the same at every -O, and ready for markers.
#ifndef SD3_LLVM_PREPARE_H
#define SD3_LLVM_PREPARE_H

#include <llvm/IR/Module.h>

namespace sd3
{

void prepareModule(llvm::Module &module);

} // namespace sd3

#endif
