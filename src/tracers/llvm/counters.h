// counters.h - the values that a loop's counter takes, as SD3_INDEX gives them.
#ifndef SD3_LLVM_COUNTERS_H
#define SD3_LLVM_COUNTERS_H

#include "loop_shape.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace sd3
{

struct Counter {
    llvm::Value *step = nullptr; // The loop itself may compute it.
    bool subtracts = false;
    bool stepsInTest = false; // As in `while (n--)`: the first trip already sees the next value.
    uint32_t elementSize = 0; // Of a pointer.
};

// Nothing unless the loop has a counter whose step is safe to compute before it begins.
std::optional<Counter> findCounter(const Variables &variables, const LoopShape &shape,
                                   const llvm::DominatorTree &dominators);

// The builder must be on the way into the loop.
void markIndex(llvm::IRBuilderBase &builder, const LoopShape &shape, const Counter &counter);

bool isUnsigned(const Variable &variable);

} // namespace sd3

#endif
