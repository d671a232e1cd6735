// syntax_facts.h - how the front-end plugin tells the pass what leaves no trace in the IR.
//
// Both run in one process. The pass owns list options, and the plugin adds keys to them.
#ifndef SD3_TRACERS_SYNTAX_FACTS_H
#define SD3_TRACERS_SYNTAX_FACTS_H

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Path.h>

namespace sd3
{

// The line of each loop that takes no pragma.
constexpr llvm::StringRef unfitLoopOption = "sd3-unfit-loop";
// For each use of a local with a temporary's name: its line, a space, and the declaration.
constexpr llvm::StringRef lookalikeUseOption = "sd3-lookalike-use";

// Without the folder, which a prefix map changes in the debug records.
inline std::string lineKey(llvm::StringRef file, unsigned line)
{
    return (llvm::sys::path::filename(file) + ":" + llvm::Twine(line)).str();
}

inline std::string declarationKey(llvm::StringRef name, unsigned line)
{
    return (name + ":" + llvm::Twine(line)).str();
}

// Of the names that clang gives to temporaries, only these are identifiers.
inline bool isNameOfTemporary(llvm::StringRef name)
{
    return llvm::is_contained<llvm::StringRef>({"tmp", "coerce", "retval", "saved_stack"},
                                               name.rtrim("0123456789"));
}

} // namespace sd3

#endif
