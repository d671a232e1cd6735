// counted_exit.h - the way out of a marked loop that its trip count decides.
#ifndef SD3_LLVM_COUNTED_EXIT_H
#define SD3_LLVM_COUNTED_EXIT_H

#include <llvm/Analysis/LoopInfo.h>

namespace sd3
{

// The block whose markers end the loop with no early exit, or else the loop's only exit. Null if
// there is neither, or if it has several predecessors. Other ways out are side exits.
llvm::BasicBlock *countedExit(const llvm::Loop &loop);

} // namespace sd3

#endif
