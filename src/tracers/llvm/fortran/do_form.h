// do_form.h - whether OpenMP accepts a Fortran loop, and a name in its clauses.
#ifndef SD3_LLVM_FORTRAN_DO_FORM_H
#define SD3_LLVM_FORTRAN_DO_FORM_H

#include "../loop_shape.h"
#include "../source_text.h"

namespace sd3
{

// A name for what a load or store touches. An array's bounds are not its elements, though the
// source has one name for both.
std::string placeOf(const Variables &variables, const llvm::Instruction &access);

// Whether the bounds have no effect and do not change, so that they may be evaluated again.
bool hasFixedBounds(const Variables &variables, const LoopShape &shape,
                    const llvm::StoreInst &step);

bool isCanonicalDo(const Variables &variables, const LoopShape &shape, SourceText &text);

// False if the loop has the variable only by another name, as `use` and `associate` can give it, or
// through a statement function.
bool spellsName(const llvm::Loop &loop, llvm::StringRef name, SourceText &text);

} // namespace sd3

#endif
