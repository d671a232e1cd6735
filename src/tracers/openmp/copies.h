// copies.h - a directive's data-sharing clauses as plain declarations and assignments.
#ifndef SD3_OPENMP_COPIES_H
#define SD3_OPENMP_COPIES_H

#include "outline.h"

namespace sd3::openmp
{

// Both lists name the variables as the code outside the construct does.
struct Surroundings {
    llvm::SmallVector<clang::Stmt *> before;
    llvm::SmallVector<clang::Stmt *> after;
};

// Fills in the construct's copies. Its loops must be known.
Surroundings makeCopies(clang::Sema &sema, clang::DeclContext &owner, Construct &construct);

} // namespace sd3::openmp

#endif
