#include "cold_code.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr size_t leastColdInstructions = 150;

} // namespace

void moveOutOfLine(const ColdCode &code)
{
    SetVector<BasicBlock *> blocks;
    size_t size = 0;
    blocks.insert(code.first);
    for (size_t i = 0; i < blocks.size(); i++) {
        size += blocks[i]->size();
        for (BasicBlock *next : successors(blocks[i]))
            if (next != code.next)
                blocks.insert(next);
    }
    if (size < leastColdInstructions)
        return;
    CodeExtractorAnalysisCache analysis(*code.first->getParent());
    Function *moved = CodeExtractor(blocks.getArrayRef()).extractCodeRegion(analysis);
    if (!moved)
        return;
    for (Attribute::AttrKind kind :
         {Attribute::AlwaysInline, Attribute::InlineHint, Attribute::MinSize,
          Attribute::OptimizeForSize, Attribute::OptimizeForDebugging})
        moved->removeFnAttr(kind);
    moved->addFnAttr(Attribute::NoInline);
    moved->addFnAttr(Attribute::OptimizeNone);
}

} // namespace sd3
