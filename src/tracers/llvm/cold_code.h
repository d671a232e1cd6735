// cold_code.h - keeps large code that hardly ever runs away from the optimizer, to compile faster.
#ifndef SD3_LLVM_COLD_CODE_H
#define SD3_LLVM_COLD_CODE_H

#include <llvm/IR/Function.h>

namespace sd3
{

// All the blocks on the way from one to the other. There is no other way in or out.
struct ColdCode {
    llvm::BasicBlock *first;
    llvm::BasicBlock *next;
};

// Its markers must have been lowered.
void moveOutOfLine(const ColdCode &code);

} // namespace sd3

#endif
