// loop_form.h - whether OpenMP accepts a loop as it is written.
#ifndef SD3_LLVM_LOOP_FORM_H
#define SD3_LLVM_LOOP_FORM_H

#include "description.h"
#include "loop_shape.h"
#include "source_text.h"

#include <sd3/events.h>

namespace sd3
{

// The canonical form is a matter of syntax, which the IR has lost, so the source is read too.
sd3_loop_form findForm(const Variables &variables, const LoopShape &shape, SourceText &sources);

// Whether what the loop evaluates once, as it begins, could be evaluated again at any time in it.
bool hasSteadyStart(const Variables &variables, const LoopShape &shape);

// Adds what a DOACROSS sink must know of a C counter: its type, and the text of the loop's test.
void describeCounter(Scalar &counter, const Variables &variables, const LoopShape &shape,
                     SourceText &sources);

} // namespace sd3

#endif
