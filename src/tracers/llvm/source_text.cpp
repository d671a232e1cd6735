#include "source_text.h"

#include "description.h"
#include "fortran/fortran.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Whether a `#line` makes some of the file's lines count as other lines of the same file.
bool renumbersItself(const MemoryBuffer &buffer)
{
    StringRef ownName = sys::path::filename(buffer.getBufferIdentifier());
    bool isInOwnFile = true;
    for (line_iterator line(buffer); !line.is_at_end(); ++line) {
        StringRef rest = line->ltrim();
        int64_t number = 0;
        if (!rest.consume_front("#") || !(rest = rest.ltrim()).consume_front("line") ||
            (rest = rest.ltrim()).consumeInteger(10, number))
            continue;
        if (rest = rest.ltrim(); rest.consume_front("\""))
            isInOwnFile = sys::path::filename(rest.split('"').first) == ownName;
        if (isInOwnFile && number != line.line_number() + 1)
            return true;
    }
    return false;
}

} // namespace

const MemoryBuffer *SourceText::read(const DIFile *file)
{
    auto [entry, isNew] = buffers.try_emplace(file, 0);
    if (isNew) {
        // A prefix map changes the path in the debug records, but not the module's own.
        std::string path = file ? absolutePath(*file) : module.getSourceFileName();
        if (!sys::fs::exists(path) &&
            sys::path::filename(path) == sys::path::filename(module.getSourceFileName()))
            path = module.getSourceFileName();
        if (sys::fs::is_regular_file(path))
            if (auto buffer = MemoryBuffer::getFile(path))
                entry->second = sources.AddNewSourceBuffer(std::move(*buffer), SMLoc());
    }
    return entry->second ? sources.getMemoryBuffer(entry->second) : nullptr;
}

StringRef SourceText::from(const DIFile *file, unsigned line)
{
    const MemoryBuffer *buffer = file && line ? read(file) : nullptr;
    SMLoc start = buffer ? sources.FindLocForLineAndColumn(buffers[file], line, 1) : SMLoc();
    if (!buffer || !start.isValid())
        return "";
    return {start.getPointer(), static_cast<size_t>(buffer->getBufferEnd() - start.getPointer())};
}

SourceOrigin SourceText::originOf(const DIFile *file)
{
    SmallString<256> directory(file ? file->getDirectory() : "");
    // A relative directory of clang's comes from a prefix map, which is meant to hide the real one.
    if (SmallString<256> here; (!file || isFortran(module)) && !sys::fs::current_path(here))
        sys::fs::make_absolute(here, directory);
    SmallString<256> path(file ? file->getFilename() : module.getSourceFileName());
    sys::fs::make_absolute(directory, path);
    sys::path::remove_dots(path, true);
    sys::path::remove_dots(directory);
    SourceOrigin origin = {directory.str().str(), "", path.str().str()};

    const MemoryBuffer *buffer = read(file);
    auto checksum = file ? file->getChecksum() : std::nullopt;
    if (buffer && renumbersItself(*buffer))
        origin.md5 = SD3_UNMATCHED_MD5;
    else if (checksum && checksum->Kind == DIFile::CSK_MD5)
        origin.md5 = checksum->Value.lower();
    else if (buffer)
        origin.md5 = MD5::hash(arrayRefFromStringRef(buffer->getBuffer())).digest().str();
    return origin;
}

} // namespace sd3
