// loop_form.h - whether OpenMP accepts a loop as it is written.
#ifndef SD3_LLVM_LOOP_FORM_H
#define SD3_LLVM_LOOP_FORM_H

#include "loop_shape.h"

#include <sd3/events.h>

#include <llvm/Support/SourceMgr.h>

namespace sd3
{

// The canonical form is a matter of syntax, which the IR has lost, so the source is read too.
class FormFinder
{
  public:
    sd3_loop_form find(const Variables &variables, const LoopShape &shape);

  private:
    // The text from `where` on, if only blanks precede it on its line.
    llvm::StringRef textStartingLine(const llvm::DILocation &where, const llvm::Module &module);

    llvm::SourceMgr sources;
    llvm::DenseMap<const llvm::DIFile *, unsigned> buffers; // 0 if the file cannot be read.
};

} // namespace sd3

#endif
