// system_code.h - C++ from system headers, which is traced as a part of the call that leads to it.
#ifndef SD3_LLVM_SYSTEM_CODE_H
#define SD3_LLVM_SYSTEM_CODE_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace sd3
{

bool isCxx(const llvm::Module &module);

// Whether a system header declares the class.
bool isSystemClass(const llvm::DIType *type);

// Such a function has no loops of its own in the profile, and its accesses have its caller's site.
bool isSystemCode(const llvm::Function &function);

// Finds the system code and inlines its small functions, so that `v[i]`, `++it` and `std::max` look
// like the C that they stand for.
void foldSystemCode(llvm::Module &module);

} // namespace sd3

#endif
