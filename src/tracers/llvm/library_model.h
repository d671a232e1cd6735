// library_model.h - what the functions of libc and libm do, as a table.
#ifndef SD3_LLVM_LIBRARY_MODEL_H
#define SD3_LLVM_LIBRARY_MODEL_H

#include <llvm/IR/InstrTypes.h>

#include <cstdint>
#include <vector>

namespace sd3
{

// Operands are numbered as arguments, from 0.
constexpr int8_t Result = -1;
constexpr int8_t Nothing = -2;

// How many bytes an effect covers, given its pointer and the operands `a` and `b`.
enum class Extent : uint8_t {
    None,
    Constant,   // `a` itself
    Count,      // a, times b if given; a negative result counts as zero
    String,     // through the terminator, but at most a if given
    Compared,   // through the first difference from string b, but at most a if given
    UpToResult, // through the byte returned; if none, a bytes if given, or else the string
    Span,       // one more than the result, but at most a if given
    Appended,   // what the call added to the string
    Block       // the whole heap block
};

enum class Action : uint8_t {
    Read,
    Write,
    Allocate,
    AllocateInto, // The block is stored through the pointer, if the result is zero.
    Free,
    Reallocate, // Moves the block to the result, which has the given extent.
    Format,     // The pointer is a printf format: reads it and the strings after it.
    CallBack,   // The pointer is a function that gets called.
    OrderedIo,
    HiddenState,
    Synchronize,
    Untraced,
    Jump,
    Land,       // Ends a Jump, if the result is not zero.
    EndProcess, // With no exit handlers.
    ReplaceProcess,
    SwitchStack // Loops may no longer nest.
};

struct Effect {
    Action action;
    int8_t pointer = Nothing;
    Extent extent = Extent::None;
    int8_t a = Nothing;
    int8_t b = Nothing;
};

using Effects = std::vector<Effect>;

// Null unless the call is to a declared function that the table has, with fitting arguments.
const Effects *findLibraryEffects(const llvm::CallBase &call);

// Whether the call at most reads memory.
bool isPureCall(const llvm::CallBase &call);

} // namespace sd3

#endif
