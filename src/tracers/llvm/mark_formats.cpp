// The arguments that the printf and scanf families read and write.
#include "library_call.h"

#include "tracers/format.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace sd3
{

bool LibraryCall::isPointerArgument(int index) const
{
    return index < static_cast<int>(call.arg_size()) && operand(index)->getType()->isPointerTy();
}

// False if it is not a constant.
bool LibraryCall::readFormat(int index, std::string &text)
{
    StringRef constant;
    bool isConstant = getConstantStringInfo(operand(index), constant);
    if (!isConstant)
        readString(operand(index), number(before, Nothing));
    text = constant;
    return isConstant;
}

// Following the format here gives each argument a site and a name. Failing that, the runtime does.
void LibraryCall::format(int index, bool takesList)
{
    std::string text;
    bool isConstant = readFormat(index, text);
    auto rest = drop_begin(call.args(), static_cast<size_t>(index));
    if (none_of(drop_begin(rest), [](const Use &use) { return use->getType()->isPointerTy(); }))
        return;
    if (isConstant && !takesList) {
        if (!followPrinted(text.c_str(), index + 1))
            markHazard(before, site(), SD3_HAZARD_UNTRACED);
        return;
    }
    SmallVector<Value *> arguments = {before.getInt64(0)};
    append_range(arguments, rest);
    FunctionCallee follow = call.getModule()->getOrInsertFunction(
        takesList ? "sd3rt_format_list" : "sd3rt_format",
        takesList
            ? FunctionType::get(before.getVoidTy(),
                                {before.getInt64Ty(), before.getPtrTy(), before.getPtrTy()}, false)
            : FunctionType::get(before.getVoidTy(), {before.getInt64Ty(), before.getPtrTy()},
                                true));
    mark(before, MarkLend, site());
    before.CreateCall(follow, arguments)->setDoesNotThrow();
}

// False if the format has something that is not understood, or does not suit the arguments.
bool LibraryCall::followPrinted(const char *text, int next)
{
    for (conversion printed{}; take_conversion(&text, false, &printed);) {
        next += int(printed.star_width) + int(printed.star_precision);
        bool takesPointer = printed.kind == CONVERTS_STRING || printed.kind == CONVERTS_COUNT;
        if (printed.kind == CONVERTS_UNKNOWN || (takesPointer && !isPointerArgument(next)))
            return false;
        if (printed.kind == CONVERTS_COUNT)
            access(SD3_WRITE, operand(next), after.getInt64(printed.bytes));
        if (printed.kind == CONVERTS_STRING) {
            Value *limit =
                printed.star_precision ? operand(next - 1) : before.getInt64(printed.precision);
            if (!limit->getType()->isIntegerTy())
                return false;
            readString(operand(next), before.CreateSExtOrTrunc(limit, before.getInt64Ty()));
        }
        next += int(printed.kind != CONVERTS_NOTHING);
    }
    return true;
}

void LibraryCall::scan(int index)
{
    std::string text;
    if (!readFormat(index, text) || !followScanned(text.c_str(), index + 1))
        markHazard(before, site(), SD3_HAZARD_UNTRACED);
}

// The result counts the assignments, all but those of `%n`.
bool LibraryCall::followScanned(const char *text, int next)
{
    Value *result = number(after, Result);
    uint64_t assignments = 0;
    bool mayHaveStopped = false; // Since the last assignment that the result counts.
    for (conversion scanned{}; take_conversion(&text, true, &scanned);) {
        bool assigns = !scanned.star_width && scanned.kind != CONVERTS_NOTHING;
        if (scanned.kind == CONVERTS_UNKNOWN || (assigns && !isPointerArgument(next)))
            return false;
        mayHaveStopped |= scanned.follows_text || !assigns;
        if (!assigns)
            continue;
        Value *pointer = operand(next++);
        if (scanned.kind != CONVERTS_COUNT) {
            assignments++;
            mayHaveStopped = false;
        }
        Value *needed = after.getInt64(assignments);
        // If the old value may remain, it counts as copied.
        if (mayHaveStopped)
            access(SD3_READ, pointer,
                   onlyIf(after.CreateICmpEQ(result, needed), after.getInt64(scanned.bytes)));
        assignScanned(scanned, pointer, after.CreateICmpUGE(result, needed));
    }
    return true;
}

void LibraryCall::assignScanned(const conversion &scanned, Value *pointer, Value *isAssigned)
{
    Value *size = after.getInt64(scanned.bytes);
    if (scanned.kind == CONVERTS_STRING)
        size = measure(after, "string_size", {pointer, onlyIf(isAssigned, number(after, Nothing))});
    if (scanned.kind == CONVERTS_CHARACTERS) {
        size = after.getInt64(std::max<uint64_t>(scanned.width, 1));
        // Input that ends early leaves the later ones as they were.
        if (scanned.width > 1)
            access(SD3_READ, pointer, onlyIf(isAssigned, size));
    }
    access(SD3_WRITE, pointer, onlyIf(isAssigned, size));
}

} // namespace sd3
