// rewrite.h - replacing OpenMP directives by the code that one thread would run.
#ifndef SD3_OPENMP_REWRITE_H
#define SD3_OPENMP_REWRITE_H

#include "syntax.h"

namespace sd3::openmp
{

// Rewrites every function in the declaration, except for templates that are yet to be instantiated.
void serialize(clang::Sema &sema, clang::Decl &declaration);

} // namespace sd3::openmp

#endif
