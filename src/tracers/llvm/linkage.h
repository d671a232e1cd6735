// linkage.h - functions that many objects define, of which the linker may keep an untraced copy.
#ifndef SD3_LLVM_LINKAGE_H
#define SD3_LLVM_LINKAGE_H

#include <llvm/IR/Module.h>

namespace sd3
{

// Gives the module its own copy of each inline or template function, unless the program could tell.
// Drops those that nothing uses.
void keepOwnCopies(llvm::Module &module);

// Has a function in a COMDAT group tell the runtime that it is traced, if the linker keeps it.
void registerIfKept(llvm::Function &function);

} // namespace sd3

#endif
