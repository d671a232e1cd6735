// outline.h - what the rewriting of one function leaves behind for the facts to be drawn from.
#ifndef SD3_OPENMP_OUTLINE_H
#define SD3_OPENMP_OUTLINE_H

#include "syntax.h"

#include <sd3/events.h>

#include <deque>

namespace sd3::openmp
{

// A mention of a variable. Its elements and members count as the variable; what it points to does
// not.
struct Mention {
    enum Kind : uint8_t {
        Declared,
        Read,
        Assigned,
        Allocated, // Assigned a new block.
        Updated,
        Escapes
    };
    clang::VarDecl *variable;
    Kind kind;
    bool isGuarded;     // By `critical`, `atomic` or `ordered`.
    bool isByOneThread; // In `single`, `master`, a section or a task.
    // In an argument that lets a system header's C++ reach it. All that such a call touches may be
    // traced under its name.
    bool isLent;
};

// A stretch of the function's mentions.
struct Span {
    size_t begin = 0;
    size_t end = 0;
};

// What a construct makes private.
struct Copy {
    clang::VarDecl *original = nullptr;
    clang::VarDecl *variable = nullptr; // The original itself if it is updated in place.
    sd3_openmp_kind kind = SD3_OPENMP_PRIVATE;
    uint32_t flags = 0;
    sd3_operator op = SD3_OP_NONE;
    std::string detail;
    clang::SourceLocation place;
    bool isSharedByThreads = false; // The copy is a device's.

    clang::Expr *step = nullptr;       // Of `linear`.
    clang::Expr *lowerBound = nullptr; // Of a section that may be less than the whole array,
    clang::Expr *length = nullptr;
    clang::VarDecl *witness = nullptr; // and the variable that an index outside it writes.
};

struct Construct {
    clang::OMPExecutableDirective *directive = nullptr; // Null for the function itself.
    Construct *parent = nullptr;
    std::string text;
    std::deque<Copy> copies;
    llvm::SmallVector<clang::Stmt *, 2> loops;
    llvm::SmallVector<clang::SourceRange, 2> guarded;
    clang::VarDecl *carrier = nullptr; // Its annotation takes the facts.
    Span body;
    size_t after = 0;    // The first mention after its copies have gone back,
    size_t blockEnd = 0; // and the end of the block that holds it.
    bool hasCalls = false;
    bool asksThreadNumber = false;

    Copy *copyOf(const clang::VarDecl *original)
    {
        auto found = llvm::find_if(copies, [&](Copy &copy) { return copy.original == original; });
        return found == copies.end() ? nullptr : &*found;
    }
};

struct Outline {
    std::deque<Construct> constructs; // The function first.
    std::vector<Mention> mentions;
};

} // namespace sd3::openmp

#endif
