// gates.h - the tests at each loop's entry and exit by which a run focuses, pauses or surveys.
#ifndef SD3_LLVM_GATES_H
#define SD3_LLVM_GATES_H

#include "description.h"
#include "tracers/gates.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

namespace sd3
{

// Makes the empty subroutines of <sd3/control.f90> start and stop the analysis.
void connectFortranControl(llvm::Module &module);

class Gates
{
  public:
    // Looks at the functions, so none may have been marked yet.
    Gates(llvm::Module &module, Description &description);

    // Takes a function whose markers are final, and not yet lowered.
    void add(llvm::Function &function);

    // Makes a constructor send its events even while the thread is not watched.
    static void exempt(llvm::Function &constructor);

    // Adds the constructor that hands the gates to the runtime.
    void registerTable();

  private:
    friend class FunctionGates;

    bool isQuiet(const llvm::CallBase &call);
    bool isQuiet(const llvm::Function &function);
    loop_gate &gateOf(uint32_t loop);
    llvm::Value *addressOf(uint32_t loop, size_t offset = 0);

    llvm::Module &module;
    Description &description;
    llvm::GlobalVariable *placeholder; // Stands for the table until its size is known.
    std::vector<loop_gate> gates;
    llvm::DenseMap<uint32_t, size_t> indices;           // By loop.
    llvm::DenseMap<const llvm::Function *, bool> quiet; // No loop can begin during a call to it.
};

} // namespace sd3

#endif
