// loop_shape.h - a natural loop as the source wrote it.
#ifndef SD3_LLVM_LOOP_SHAPE_H
#define SD3_LLVM_LOOP_SHAPE_H

#include "variables.h"

#include <llvm/IR/Dominators.h>

namespace sd3
{

struct LoopShape {
    const llvm::Loop *loop = nullptr;
    const llvm::DILocation *start = nullptr;
    llvm::BranchInst *test = nullptr;  // The loop's own condition; null for `for (;;)`.
    llvm::BasicBlock *body = nullptr;  // Each arrival here is one of the source's iterations.
    const Variable *counter = nullptr; // Null unless the test fixes a trip count on entry.
    // Blocks of the body that never come back, such as a failed assertion's. They are outside the
    // natural loop.
    llvm::SmallPtrSet<const llvm::BasicBlock *, 4> deadEnds;
    bool jumpsOut = false; // By break, return or goto.
};

// False for a loop that the compiler made up, and for one whose entry cannot be instrumented.
bool isTraceable(const llvm::Loop &loop);

LoopShape findShape(const Variables &variables, const llvm::Loop &loop,
                    const llvm::DominatorTree &dominators);

// Whether it is a C++ `for` over a range, whose counter the source does not show.
bool isRangeBased(const LoopShape &shape);

// Whether clang gave the block this name, and perhaps a number.
bool isNamed(const llvm::BasicBlock *block, llvm::StringRef stem);

// Whether `a` is no later in the file than `b`.
bool isAtOrBefore(const llvm::DILocation &a, const llvm::DILocation &b);

} // namespace sd3

#endif
