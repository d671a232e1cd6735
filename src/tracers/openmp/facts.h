// facts.h - what the library needs to know of a function's OpenMP constructs.
#ifndef SD3_OPENMP_FACTS_H
#define SD3_OPENMP_FACTS_H

#include "outline.h"

namespace sd3::openmp
{

bool isThreadPrivate(const clang::VarDecl &variable);

// The source that `critical`, `ordered` or `atomic` protects. None for other directives.
llvm::SmallVector<clang::SourceRange, 2> guardedRanges(clang::OMPExecutableDirective &directive,
                                                       const clang::ASTContext &context);

// Annotates each construct's carrier. Also keeps in memory the shared scalars that a checked loop
// may assign, so that the run shows whether they race.
void stateFacts(clang::Sema &sema, clang::FunctionDecl &function, const Outline &outline);

} // namespace sd3::openmp

#endif
