// lowering.h - turns markers into code that appends records to the ring.
#ifndef SD3_LLVM_LOWERING_H
#define SD3_LLVM_LOWERING_H

#include "description.h"

#include <llvm/IR/Module.h>

namespace sd3
{

// The module's side of the runtime's interface.
class Lowering
{
  public:
    Lowering(llvm::Module &module, Description &description);

    void lower(llvm::Function &function);

    // Adds the constructor that hands the description and the traced functions to the runtime.
    void registerModule(llvm::ArrayRef<llvm::Function *> callable);

  private:
    llvm::Module &module;
    Description &description;
    llvm::GlobalVariable *thread;       // A `struct thread_state`.
    llvm::GlobalVariable *firstSegment; // The number of this module's segment 0.
};

} // namespace sd3

#endif
