// unfit_loops.h - how the front-end plugin tells the pass of a loop that takes no pragma.
//
// Both run in one process. The pass owns a list option, and the plugin adds each loop's key to it.
#ifndef SD3_TRACERS_UNFIT_LOOPS_H
#define SD3_TRACERS_UNFIT_LOOPS_H

#include <llvm/ADT/Twine.h>
#include <llvm/Support/Path.h>

namespace sd3
{

constexpr llvm::StringRef unfitLoopOption = "sd3-unfit-loop";

// Without the folder, which a prefix map changes in the debug records.
inline std::string loopKey(llvm::StringRef file, unsigned line)
{
    return (llvm::sys::path::filename(file) + ":" + llvm::Twine(line)).str();
}

} // namespace sd3

#endif
