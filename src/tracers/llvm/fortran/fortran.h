// fortran.h - makes flang's output look like clang's, and says what only Fortran has.
#ifndef SD3_LLVM_FORTRAN_FORTRAN_H
#define SD3_LLVM_FORTRAN_FORTRAN_H

#include "../variables.h"

#include <llvm/IR/Module.h>

namespace sd3
{

struct Marking;
class SourceText;

bool isFortran(const llvm::Module &module);

void prepareFortran(llvm::Module &module);

// Gives each `do` loop the blocks of a C `for`, and steps its variable at the bottom.
void reshapeDoLoops(llvm::Function &function, SourceText &text);

// The store that steps a reshaped loop's variable, or null. The trip count is the header's one phi.
llvm::StoreInst *findDoStep(const llvm::Loop &loop);

// What flang passes for an array, a pointer or an allocatable: its address, bounds and strides.
bool isDescriptor(const llvm::Type *type);

// If the store puts an address in a descriptor that is only made to be passed: the calls that get
// it, which keep no pointer, and the loads that take the address out again.
llvm::SmallVector<llvm::Instruction *> findBorrowers(llvm::StoreInst &store);

// Whether a copy of such a variable would lead to other memory, or would have its own.
bool holdsPointer(const llvm::Type *type);

// As in `grid` or `cell%mass`. Empty if it is the compiler's.
std::string nameInFortran(const Variables &variables, llvm::Value *pointer);

// The source's name for a procedure, a variable or an entry of the runtime.
std::string demangleFortran(const llvm::GlobalValue &symbol);

// Whether the model has the entry of flang's runtime that is called.
bool isFortranRuntimeCall(const llvm::CallBase &call);
// Whether it only asks about descriptors, as `size` and `lbound` do.
bool isFortranInquiry(const llvm::CallBase &call);
void markFortranRuntimeCall(Marking &marking, llvm::CallBase &call);

} // namespace sd3

#endif
