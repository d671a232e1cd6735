// source_text.h - the source files that debug records point into.
#ifndef SD3_LLVM_SOURCE_TEXT_H
#define SD3_LLVM_SOURCE_TEXT_H

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

namespace sd3
{

// As in described_source.
struct SourceOrigin {
    std::string directory;
    std::string md5; // Empty if the file cannot be read.
    std::string path;
};

class SourceText
{
  public:
    explicit SourceText(const llvm::Module &module) : module(module)
    {
    }

    // From the start of a line to the end of the file. Empty if that cannot be read.
    llvm::StringRef from(const llvm::DIFile *file, unsigned line);

    llvm::StringRef line(const llvm::DIFile *file, unsigned number)
    {
        return from(file, number).split('\n').first.rtrim();
    }

    // Null stands for the file that the module was compiled from.
    SourceOrigin originOf(const llvm::DIFile *file);

  private:
    // Null if the file cannot be read.
    const llvm::MemoryBuffer *read(const llvm::DIFile *file);

    const llvm::Module &module;
    llvm::SourceMgr sources;
    llvm::DenseMap<const llvm::DIFile *, unsigned> buffers; // 0 if the file cannot be read.
};

} // namespace sd3

#endif
