// loans.h - what a module does with addresses that other modules know too.
#ifndef SD3_LLVM_LOANS_H
#define SD3_LLVM_LOANS_H

#include "addresses.h"
#include "description.h"

namespace sd3
{

bool isExportedVariable(const llvm::GlobalVariable &global);

// The name of a parameter or a global, which is the same in every module.
std::string loanName(const llvm::Value &value);

void describeLoans(llvm::Module &module, Addresses &addresses, Description &description);

} // namespace sd3

#endif
