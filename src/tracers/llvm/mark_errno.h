// mark_errno.h - errno, of which each thread has its own.
//
// Clearing it, making a call and testing it is harmless within one iteration, so errno makes no
// accesses. A read that may see a value from another iteration, or from a loop that has ended, is a
// hazard instead. If the process has any such read, so is each change of errno.
#ifndef SD3_LLVM_MARK_ERRNO_H
#define SD3_LLVM_MARK_ERRNO_H

#include "marking.h"

namespace sd3
{

bool isErrnoAddress(const llvm::Value *value);

// True if the instruction is a load or store of errno, and needs no other marker. The function's
// loops must have been marked.
bool markErrnoUse(Marking &marking, llvm::Instruction &instruction);

// For a library call that may set errno.
void markErrnoChange(Marking &marking, llvm::CallBase &call, llvm::IRBuilderBase &before,
                     llvm::IRBuilderBase &after);

} // namespace sd3

#endif
