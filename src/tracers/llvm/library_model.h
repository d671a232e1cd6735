// library_model.h - what the functions of libc and libm do, as a table.
#ifndef SD3_LLVM_LIBRARY_MODEL_H
#define SD3_LLVM_LIBRARY_MODEL_H

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/InstrTypes.h>

#include <cstdint>
#include <vector>

namespace sd3
{

// Operands are numbered as arguments, from 0.
constexpr int Result = -1;
constexpr int Nothing = -2;

// How many bytes an effect covers, given its pointer and the operands `a` and `b`.
enum class Extent : uint8_t {
    None,
    Constant,   // `a` itself
    Count,      // a, times b if given; a negative result counts as zero
    Wide,       // a wide characters
    Number,     // white space, what may be a number, and the byte that ends it
    String,     // through the terminator, but at most a if given
    Returned,   // the string that the call returns; nothing if it returns null
    Compared,   // through the first difference from string b, but at most a if given
    UpToResult, // through the byte returned; if none, a bytes if given, or else the string
    UpToMatch,  // through string b, found at the result; if none, the string
    Span,       // one more than the result, but at most a if given
    Appended,   // what the call added to the string
    Block       // the whole heap block
};

enum class Action : uint8_t {
    Read,
    Write,
    Tokenize,   // The pointer is the state of strtok_r or strsep.
    Format,     // The pointer is a printf format: follows it through the arguments after it.
    FormatList, // The same, through the va_list after it.
    Scan,       // The pointer is a scanf format.
    Allocate,
    AllocateInto, // The block is stored through the pointer, if the result is zero.
    Free,
    Reallocate, // Moves the block to the result, which has the given extent.
    Map,
    Remap,
    Deliver, // A block is filled and stored through the pointer, unless the result is negative.
    Refill,  // The same, but the block that was there is used if it is large enough.
    Share,   // Other processes may use the memory: if a is given, only if it has MAP_SHARED.
    SetErrno,
    CallBack, // The pointer is a function that gets called.
    OrderedIo,
    HiddenState,
    Synchronize,
    Untraced,
    Fork,
    LendThread, // As vfork does.
    Jump,
    Land,       // Ends a Jump, if the result is not zero.
    EndProcess, // With no exit handlers.
    ReplaceProcess,
    SwitchStack // Loops may no longer nest.
};

constexpr bool changesBlocks(Action action)
{
    return action >= Action::Allocate && action <= Action::Refill;
}

struct Effect {
    Action action;
    int pointer = Nothing;
    Extent extent = Extent::None;
    int a = Nothing;
    int b = Nothing;
};

using Effects = std::vector<Effect>;

llvm::StringMap<Effects> buildLibcTable();

// Null unless the call is to a declared function that the table has, with fitting arguments.
const Effects *findLibraryEffects(const llvm::CallBase &call);

// Whether the call at most reads memory and sets errno.
bool isPureCall(const llvm::CallBase &call);

} // namespace sd3

#endif
