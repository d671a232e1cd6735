// mark_threads.h - the instructions by which a thread meets others, and thread-local variables.
#ifndef SD3_LLVM_MARK_THREADS_H
#define SD3_LLVM_MARK_THREADS_H

#include "marking.h"

namespace sd3
{

// Makes constant the thread-local variables that nothing can write: every thread's copy is the
// same.
void freezeUnwrittenThreadLocals(llvm::Module &module);

// Adds a hazard for an atomic or volatile access, or a fence. The access itself is marked apart.
void markSynchronization(Marking &marking, llvm::Instruction &instruction);

} // namespace sd3

#endif
