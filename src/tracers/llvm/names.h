// names.h - IR values in the source's terms.
#ifndef SD3_LLVM_NAMES_H
#define SD3_LLVM_NAMES_H

#include "variables.h"

#include <string>

namespace sd3
{

// What an access of `size` bytes (0 if unknown) touches: `grid`, `p[]`, `*p`, `s->rows[].n`.
std::string nameOfAccess(const Variables &variables, llvm::Value *pointer, uint64_t size);

// The source's type for that, or null.
const llvm::DIType *typeOfAccess(const Variables &variables, llvm::Value *pointer, uint64_t size);

// A function's qualified name, without parameters or template arguments.
std::string nameOfSymbol(llvm::StringRef symbol);

// The function, or the variable that holds a pointer to it.
std::string nameOfCallee(const Variables &variables, llvm::Value *callee);

// C source that computes `value`, or "" if that cannot be written exactly.
std::string sourceExpression(const Variables &variables, llvm::Value *value);

} // namespace sd3

#endif
