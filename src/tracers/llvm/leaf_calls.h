// leaf_calls.h - inlines small functions, markers and all, so that they do not break up a nest.
//
// Their events stay as they were, since sites and work were settled before.
#ifndef SD3_LLVM_LEAF_CALLS_H
#define SD3_LLVM_LEAF_CALLS_H

#include <llvm/IR/Function.h>

namespace sd3
{

// All the functions must have been marked, and none lowered.
void inlineLeafCalls(llvm::ArrayRef<llvm::Function *> traced);

} // namespace sd3

#endif
