// marking.h - the passes that find a function's events and leave markers for them.
#ifndef SD3_LLVM_MARKING_H
#define SD3_LLVM_MARKING_H

#include "description.h"
#include "fresh_locals.h"
#include "library_model.h"
#include "loop_form.h"
#include "markers.h"
#include "objects.h"

#include <llvm/IR/IntrinsicInst.h>

namespace sd3
{

// What the marking passes share for one function.
struct Marking {
    llvm::Function &function;
    const Variables &variables;
    Description &description;
    Objects &objects;
    FreshLocals freshLocals;
    llvm::SmallPtrSet<const llvm::BasicBlock *, 8> deadEnds; // Of all its loops.
    llvm::SmallVector<std::pair<llvm::CallBase *, uint32_t>>
        calls; // Those marked, and their sites.

    // Marks a read or write by `at`, unless the memory is constant or needs no events.
    void access(llvm::IRBuilderBase &builder, const llvm::Instruction &at, sd3_event_kind kind,
                llvm::Value *pointer, llvm::Value *size);
};

// Whether this module has the function and instruments it.
bool isTraced(const llvm::Function &function);
// Whether it is, and a call by its name is sure to reach it.
bool runsThisBody(const llvm::Function &function);

// Describes the loops and their scalars. Runs first, since it analyzes unmarked code.
void markLoops(Marking &marking, SourceText &sources);
// Runs last, since it replaces calls among the function's `original` instructions.
void closeLoopsOnThrow(Marking &marking, llvm::ArrayRef<llvm::Instruction *> original);

void markInstruction(Marking &marking, llvm::Instruction &instruction);
void markCall(Marking &marking, llvm::CallBase &call);
// False if the intrinsic may touch memory in some unknown way.
bool markIntrinsic(Marking &marking, llvm::IntrinsicInst &call);
void markLibraryCall(Marking &marking, llvm::CallBase &call, const Effects &effects);
// Says how long each marked call could run as a task. Scalars must not be in registers yet.
void describeTasks(Marking &marking);
void markStackLifetimes(Marking &marking);

} // namespace sd3

#endif
