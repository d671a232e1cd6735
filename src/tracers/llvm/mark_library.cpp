// Turns a row of the library model into markers.
#include "library_call.h"
#include "mark_errno.h"
#include "names.h"

#include <sys/mman.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool needsResult(const Effect &effect)
{
    return effect.a == Result ||
           is_contained({Extent::UpToResult, Extent::UpToMatch, Extent::Span}, effect.extent);
}

} // namespace

LibraryCall::LibraryCall(Marking &marking, CallBase &call)
    : marking(marking), call(call), before(&call), after(call.getContext())
{
    moveAfter(after, call);
    after.SetCurrentDebugLocation(call.getDebugLoc());
}

void LibraryCall::apply(const Effect &effect)
{
    Value *pointer = operand(effect.pointer);
    switch (effect.action) {
    case Action::Read:
        if (effect.extent == Extent::Constant)
            return access(SD3_READ, pointer, unlessNull(pointer, extent(effect, before)));
        return access(SD3_READ, pointer, extent(effect, needsResult(effect) ? after : before));
    case Action::Write:
        return write(effect);
    case Action::Tokenize:
        return tokenize(effect.pointer);
    case Action::Format:
    case Action::FormatList:
        return format(effect.pointer, effect.action == Action::FormatList);
    case Action::Scan:
        return scan(effect.pointer);
    case Action::CallBack:
        return mark(before, MarkCallee, site(nameOfCallee(marking.variables, pointer)), pointer);
    case Action::SetErrno:
        return markErrnoChange(marking, call, before, after);
    case Action::OrderedIo:
        return markHazard(before, site(), SD3_HAZARD_ORDERED_IO);
    case Action::HiddenState:
        return markHazard(before, site(), SD3_HAZARD_HIDDEN_STATE);
    case Action::Synchronize:
        return markHazard(before, site(), SD3_HAZARD_SYNCHRONIZES);
    case Action::Untraced:
        return markHazard(before, site(), SD3_HAZARD_UNTRACED);
    case Action::SwitchStack:
        return mark(before, SD3_CUT_SHORT);
    default:
        return changesBlocks(effect.action) ? changeBlocks(effect) : tellRuntime(effect);
    }
}

void LibraryCall::tellRuntime(const Effect &effect)
{
    auto tell = [](IRBuilderBase &builder, StringRef what, ArrayRef<Value *> arguments) {
        callRuntime(builder, what, builder.getVoidTy(), arguments);
    };
    switch (effect.action) {
    case Action::Share:
        return tell(before, "share_memory",
                    effect.a == Nothing ? before.getInt32(1) : flagsAmong(effect.a, MAP_SHARED));
    case Action::EndProcess:
        return tell(before, "end_process",
                    before.getInt32(marking.deadEnds.contains(call.getParent())));
    case Action::ReplaceProcess:
        tell(before, "replace_process", before.getInt32(1));
        return tell(after, "replace_process", after.getInt32(0));
    case Action::Fork:
        tell(before, "expect_child", {});
        return tell(after, "forked", after.CreateSExtOrTrunc(&call, after.getInt64Ty()));
    case Action::LendThread:
        tell(before, "lend_thread", {});
        return tell(after, "vforked", after.CreateSExtOrTrunc(&call, after.getInt64Ty()));
    case Action::Jump:
        // Unlike other reads, this one cannot wait for the call to return.
        marking.access(before, call, SD3_READ, operand(effect.pointer), extent(effect, before));
        return tell(before, "jump", {});
    default:
        return tell(after, "land", after.CreateSExtOrTrunc(&call, after.getInt64Ty()));
    }
}

uint32_t LibraryCall::site(StringRef name)
{
    return marking.description.addSite(call.getDebugLoc(), name);
}

uint32_t LibraryCall::site()
{
    return site(nameOfCallee(marking.variables, call.getCalledOperand()));
}

Value *LibraryCall::operand(int index) const
{
    if (index == Nothing)
        return nullptr;
    return index == Result ? &call : call.getArgOperand(static_cast<unsigned>(index));
}

Value *LibraryCall::onlyIf(Value *condition, Value *size)
{
    return after.CreateSelect(condition, size, after.getInt64(0));
}

Value *LibraryCall::unlessNull(Value *pointer, Value *size)
{
    return onlyIf(after.CreateIsNotNull(pointer), size);
}

// The operand as a size: unbounded if there is none, and zero for a result that means failure.
Value *LibraryCall::number(IRBuilderBase &builder, int index) const
{
    if (index == Nothing)
        return builder.getInt64(UINT64_MAX);
    Value *value = builder.CreateIntCast(operand(index), builder.getInt64Ty(), index == Result);
    return index == Result
               ? builder.CreateBinaryIntrinsic(Intrinsic::smax, value, builder.getInt64(0))
               : value;
}

Value *LibraryCall::measure(IRBuilderBase &builder, StringRef what, ArrayRef<Value *> arguments)
{
    return callRuntime(builder, what, builder.getInt64Ty(), arguments);
}

Value *LibraryCall::extent(const Effect &effect, IRBuilderBase &builder)
{
    Value *pointer = operand(effect.pointer);
    if (effect.extent == Extent::Constant)
        return builder.getInt64(static_cast<uint64_t>(effect.a));
    Value *a = number(builder, effect.a);
    switch (effect.extent) {
    case Extent::Count:
        return effect.b == Nothing ? a : builder.CreateMul(a, number(builder, effect.b));
    case Extent::Wide:
        return builder.CreateMul(a, builder.getInt64(sizeof(wchar_t)));
    case Extent::Returned:
        return measure(builder, "string_size", {&call, a});
    case Extent::Compared:
        return measure(builder, "compared_size", {pointer, operand(effect.b), a});
    case Extent::UpToResult:
        return measure(builder, "searched_size", {pointer, &call, a});
    case Extent::UpToMatch:
        return measure(builder, "matched_size", {pointer, &call, operand(effect.b)});
    case Extent::Span:
        return builder.CreateBinaryIntrinsic(
            Intrinsic::umin, builder.CreateAdd(number(builder, Result), builder.getInt64(1)), a);
    case Extent::Number:
        return measure(builder, "number_size", pointer);
    case Extent::Block:
        return measure(builder, "block_size", pointer);
    default:
        return measure(builder, "string_size", {pointer, a});
    }
}

void LibraryCall::access(sd3_event_kind kind, Value *pointer, Value *size)
{
    marking.access(after, call, kind, pointer, size);
}

void LibraryCall::readString(Value *pointer, Value *limit)
{
    access(SD3_READ, pointer, measure(before, "string_size", {pointer, limit}));
}

void LibraryCall::write(const Effect &effect)
{
    Value *pointer = operand(effect.pointer);
    Value *size = extent(effect, after);
    if (effect.extent == Extent::Appended) {
        Value *kept = before.CreateBinaryIntrinsic(Intrinsic::usub_sat, extent(effect, before),
                                                   before.getInt64(1));
        pointer = after.CreatePtrAdd(pointer, kept);
        size = after.CreateSub(size, kept);
    }
    access(SD3_WRITE, pointer, unlessNull(pointer, size));
}

// The search starts at a first argument that is neither null nor the state, or else at the state.
void LibraryCall::tokenize(int state)
{
    Value *place = operand(state);
    Value *pointerSize = after.getInt64(sizeof(void *));
    Value *given = state == 0 ? ConstantPointerNull::get(before.getPtrTy()) : operand(0);
    Value *resumes = before.CreateIsNull(given);
    Value *start = before.CreateSelect(resumes, before.CreateLoad(before.getPtrTy(), place), given);
    access(SD3_READ, place, onlyIf(resumes, pointerSize));
    access(SD3_WRITE, place, unlessNull(start, pointerSize));

    Value *rest = after.CreateLoad(after.getPtrTy(), place);
    uint32_t text = site(nameOfAccess(marking.variables, operand(0), 0));
    mark(after, SD3_READ, text, start, measure(after, "token_size", {start, &call}));
    mark(after, SD3_WRITE, text, after.CreatePtrAdd(rest, after.getInt64(UINT64_MAX)),
         measure(after, "cut_size", {&call, rest}));
}

void markLibraryCall(Marking &marking, CallBase &call, const Effects &effects)
{
    LibraryCall modelled(marking, call);
    for (const Effect &effect : effects)
        modelled.apply(effect);
}

} // namespace sd3
