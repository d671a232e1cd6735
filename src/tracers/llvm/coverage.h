// coverage.h - what lets a profile tell which of a loop's code never ran.
//
// A block with an access or a hazard shows that it ran by its events. One that only has calls gets
// a *probe*, which sends one record the first time that it is reached.
#ifndef SD3_LLVM_COVERAGE_H
#define SD3_LLVM_COVERAGE_H

#include "description.h"

namespace sd3
{

// Describes the function's code and places its probes. Every function must have been marked, and
// none inlined. Probes are no markers yet, so that they stand in the way of no nest.
void describeCode(llvm::Function &function, Description &description);

// Turns probes into markers, once nests have been marked. One in a nest only sets a register, which
// is tested after the nest.
void markProbes(llvm::Function &function);

} // namespace sd3

#endif
