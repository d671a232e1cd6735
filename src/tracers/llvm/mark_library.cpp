// Turns a row of the library model into markers. What is read is measured before the call, and
// what is written after it.
#include "marking.h"
#include "names.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace sd3
{
namespace
{

class LibraryCall
{
  public:
    LibraryCall(Marking &marking, CallBase &call)
        : marking(marking), call(call), before(&call), after(call.getContext())
    {
        moveAfter(after, call);
        after.SetCurrentDebugLocation(call.getDebugLoc());
    }

    void apply(const Effect &effect)
    {
        Value *pointer = operand(effect.pointer);
        switch (effect.action) {
        case Action::Read:
            return marking.access(after, call, SD3_READ, pointer,
                                  extent(effect, needsResult(effect) ? after : before));
        case Action::Write:
            return write(effect);
        case Action::Allocate:
            return mark(after, SD3_ALLOC, site(), pointer,
                        unlessNull(pointer, extent(effect, after)));
        case Action::AllocateInto:
            return mark(after, SD3_ALLOC, site(), after.CreateLoad(after.getPtrTy(), pointer),
                        onlyIf(after.CreateIsNull(&call), extent(effect, after)));
        case Action::Free:
            return mark(before, SD3_FREE, 0, pointer, extent(effect, before));
        case Action::Reallocate:
            return reallocate(pointer, extent(effect, after));
        case Action::Format:
            return format(static_cast<unsigned>(effect.pointer));
        case Action::CallBack:
            return mark(before, MarkCallee, site(nameOfCallee(marking.variables, pointer)),
                        pointer);
        case Action::OrderedIo:
            return markHazard(before, site(), SD3_HAZARD_ORDERED_IO);
        case Action::HiddenState:
            return markHazard(before, site(), SD3_HAZARD_HIDDEN_STATE);
        case Action::Untraced:
            return markHazard(before, site(), SD3_HAZARD_UNTRACED);
        case Action::Synchronize:
            return markHazard(before, site(), SD3_HAZARD_SYNCHRONIZES);
        case Action::EndProcess:
            callRuntime(before, "end_process", before.getVoidTy(),
                        before.getInt32(marking.deadEnds.contains(call.getParent())));
            return;
        case Action::ReplaceProcess:
            callRuntime(before, "replace_process", before.getVoidTy(), before.getInt32(1));
            callRuntime(after, "replace_process", after.getVoidTy(), after.getInt32(0));
            return;
        case Action::Jump:
            callRuntime(before, "jump", before.getVoidTy(), {});
            return;
        case Action::Land:
            callRuntime(after, "land", after.getVoidTy(),
                        after.CreateSExtOrTrunc(&call, after.getInt64Ty()));
            return;
        case Action::SwitchStack:
            return mark(before, SD3_CUT_SHORT);
        }
    }

  private:
    static bool needsResult(const Effect &effect)
    {
        return effect.a == Result || effect.extent == Extent::UpToResult ||
               effect.extent == Extent::Span;
    }

    uint32_t site(StringRef name)
    {
        return marking.description.addSite(call.getDebugLoc(), name);
    }

    uint32_t site()
    {
        return site(call.getCalledOperand()->getName());
    }

    Value *operand(int8_t index) const
    {
        if (index == Nothing)
            return nullptr;
        return index == Result ? &call : call.getArgOperand(static_cast<unsigned>(index));
    }

    Value *onlyIf(Value *condition, Value *size)
    {
        return after.CreateSelect(condition, size, after.getInt64(0));
    }

    Value *unlessNull(Value *pointer, Value *size)
    {
        return onlyIf(after.CreateIsNotNull(pointer), size);
    }

    // The operand as a size: unbounded if there is none, and zero for a result that means failure.
    Value *number(IRBuilderBase &builder, int8_t index) const
    {
        if (index == Nothing)
            return builder.getInt64(UINT64_MAX);
        Value *value = builder.CreateIntCast(operand(index), builder.getInt64Ty(), index == Result);
        return index == Result
                   ? builder.CreateBinaryIntrinsic(Intrinsic::smax, value, builder.getInt64(0))
                   : value;
    }

    static Value *measure(IRBuilderBase &builder, StringRef what, ArrayRef<Value *> arguments)
    {
        return callRuntime(builder, what, builder.getInt64Ty(), arguments);
    }

    Value *extent(const Effect &effect, IRBuilderBase &builder)
    {
        Value *pointer = operand(effect.pointer);
        if (effect.extent == Extent::Constant)
            return builder.getInt64(static_cast<uint64_t>(effect.a));
        Value *a = number(builder, effect.a);
        switch (effect.extent) {
        case Extent::Count:
            return effect.b == Nothing ? a : builder.CreateMul(a, number(builder, effect.b));
        case Extent::Compared:
            return measure(builder, "compared_size", {pointer, operand(effect.b), a});
        case Extent::UpToResult:
            return measure(builder, "searched_size", {pointer, &call, a});
        case Extent::Span:
            return builder.CreateBinaryIntrinsic(
                Intrinsic::umin, builder.CreateAdd(number(builder, Result), builder.getInt64(1)),
                a);
        case Extent::Block:
            return measure(builder, "block_size", pointer);
        default:
            return measure(builder, "string_size", {pointer, a});
        }
    }

    void write(const Effect &effect)
    {
        Value *pointer = operand(effect.pointer);
        Value *size = extent(effect, after);
        if (effect.extent == Extent::Appended) {
            Value *kept = before.CreateBinaryIntrinsic(Intrinsic::usub_sat, extent(effect, before),
                                                       before.getInt64(1));
            pointer = after.CreatePtrAdd(pointer, kept);
            size = after.CreateSub(size, kept);
        }
        marking.access(after, call, SD3_WRITE, pointer, unlessNull(pointer, size));
    }

    // The contents flow from the old block to the new one, even if they have the same address.
    void reallocate(Value *old, Value *size)
    {
        Value *held = measure(before, "block_size", old);
        Value *address = before.CreatePtrToInt(old, before.getInt64Ty());
        Value *copied = unlessNull(&call, after.CreateBinaryIntrinsic(Intrinsic::umin, held, size));
        Value *released = after.CreateOr(after.CreateIsNotNull(&call), after.CreateIsNull(size));
        std::string name = nameOfAccess(marking.variables, old, 0);
        mark(after, SD3_READ, site(name), address, copied);
        mark(after, SD3_FREE, 0, address, onlyIf(released, held));
        mark(after, SD3_ALLOC, site(), &call, unlessNull(&call, size));
        mark(after, SD3_WRITE, site(name), &call, copied);
    }

    void readString(Value *pointer, Value *limit)
    {
        marking.access(after, call, SD3_READ, pointer,
                       measure(before, "string_size", {pointer, limit}));
    }

    void format(unsigned index)
    {
        StringRef text;
        Value *unbounded = number(before, Nothing);
        bool hasPointers = any_of(drop_begin(call.args(), index + 1),
                                  [](const Use &use) { return use->getType()->isPointerTy(); });
        if (!getConstantStringInfo(call.getArgOperand(index), text))
            readString(call.getArgOperand(index), unbounded);
        if (hasPointers && (text.empty() || !readFormatted(text, index + 1)))
            markHazard(before, site(), SD3_HAZARD_UNTRACED);
    }

    // Reads the string of each `%s`. False for `%n`, wide strings and numbered arguments.
    bool readFormatted(StringRef text, unsigned next)
    {
        while (!(text = text.split('%').second).empty()) {
            StringRef options = text.take_front(text.find_first_not_of("-+ #'*.0123456789hlLjztq"));
            char conversion = options.size() < text.size() ? text[options.size()] : '$';
            text = text.substr(options.size() + 1);
            next += static_cast<unsigned>(options.count('*'));
            if (conversion == '%' || conversion == 'm')
                continue;
            if (next >= call.arg_size() || StringRef("n$S").contains(conversion))
                return false;
            if (conversion == 's' && !readFormattedString(options, next))
                return false;
            next++;
        }
        return true;
    }

    bool readFormattedString(StringRef options, unsigned index)
    {
        Value *pointer = call.getArgOperand(index);
        Value *limit = number(before, Nothing);
        uint64_t digits = 0;
        if (options.contains('l') || !pointer->getType()->isPointerTy())
            return false;
        if (options.contains(".*")) {
            Value *precision = call.getArgOperand(index - 1);
            if (!precision->getType()->isIntegerTy())
                return false;
            limit = before.CreateSExtOrTrunc(precision, limit->getType());
        } else if (options.contains('.')) {
            limit =
                before.getInt64(options.split('.').second.getAsInteger(10, digits) ? 0 : digits);
        }
        readString(pointer, limit);
        return true;
    }

    Marking &marking;
    CallBase &call;
    IRBuilder<> before;
    IRBuilder<> after;
};

} // namespace

void markLibraryCall(Marking &marking, CallBase &call, const Effects &effects)
{
    LibraryCall modelled(marking, call);
    for (const Effect &effect : effects)
        modelled.apply(effect);
}

} // namespace sd3
