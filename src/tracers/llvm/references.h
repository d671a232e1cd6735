// references.h - gives a variable of its own to storage that the source names but that has none.
#ifndef SD3_LLVM_REFERENCES_H
#define SD3_LLVM_REFERENCES_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

namespace sd3
{

// Has `uses` reach `address` through a new local, declared as a C++ reference to `type` would be.
void makeReference(llvm::Function &function, llvm::Value *address, llvm::ArrayRef<llvm::Use *> uses,
                   llvm::StringRef name, llvm::DIType *type);

// Does so for the numbers that a method updates in its object, and a lambda through its captures.
// A `reduction` can name those.
void referToUpdatedMembers(llvm::Function &function);

} // namespace sd3

#endif
