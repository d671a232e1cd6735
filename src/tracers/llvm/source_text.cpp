#include "source_text.h"

#include "description.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace sd3
{

StringRef SourceText::from(const DIFile *file, unsigned line)
{
    auto [entry, isNew] = buffers.try_emplace(file, 0);
    if (isNew && file) {
        // A prefix map changes the path in the debug records, but not the module's own.
        std::string path = absolutePath(*file);
        if (!sys::fs::exists(path) &&
            sys::path::filename(path) == sys::path::filename(module.getSourceFileName()))
            path = module.getSourceFileName();
        if (sys::fs::is_regular_file(path))
            if (auto buffer = MemoryBuffer::getFile(path))
                entry->second = sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
    }
    SMLoc start =
        entry->second && line ? sources.FindLocForLineAndColumn(entry->second, line, 1) : SMLoc();
    if (!start.isValid())
        return "";
    const char *end = sources.getMemoryBuffer(entry->second)->getBufferEnd();
    return {start.getPointer(), static_cast<size_t>(end - start.getPointer())};
}

} // namespace sd3
