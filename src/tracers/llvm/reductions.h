// reductions.h - variables that a loop only accumulates into.
#ifndef SD3_LLVM_REDUCTIONS_H
#define SD3_LLVM_REDUCTIONS_H

#include "variables.h"

#include <sd3/events.h>

namespace sd3
{

// The one operator by which the loop updates the variable, if it has no other write and no other
// use of the old or new value; otherwise SD3_OP_NONE.
sd3_operator findReduction(const llvm::Loop &loop, const Variable &variable);

} // namespace sd3

#endif
