// The library calls that make, move and free blocks of memory.
#include "library_call.h"
#include "names.h"

#include <sys/mman.h>

using namespace llvm;

namespace sd3
{

void LibraryCall::changeBlocks(const Effect &effect)
{
    Value *pointer = operand(effect.pointer);
    if (effect.action == Action::Free)
        return mark(before, SD3_FREE, 0, pointer, extent(effect, before));
    Value *size = extent(effect, after);
    switch (effect.action) {
    case Action::Allocate:
        return mark(after, SD3_ALLOC, site(), pointer, unlessNull(pointer, size));
    case Action::AllocateInto:
        return mark(after, SD3_ALLOC, site(), after.CreateLoad(after.getPtrTy(), pointer),
                    onlyIf(after.CreateIsNull(&call), size));
    case Action::Reallocate:
        return reallocate(pointer, size);
    case Action::Map:
        return map(size);
    case Action::Remap:
        return remap(pointer, size);
    default:
        size = onlyIf(after.CreateIsNotNeg(&call), size);
        return effect.action == Action::Deliver ? deliver(pointer, size) : refill(pointer, size);
    }
}

// The contents flow from the old block to the new one, even if they have the same address.
void LibraryCall::move(Value *old, Value *held, Value *size, Value *succeeded, Value *released)
{
    Value *address = before.CreatePtrToInt(old, before.getInt64Ty());
    Value *copied = onlyIf(succeeded, after.CreateBinaryIntrinsic(Intrinsic::umin, held, size));
    std::string name = nameOfAccess(marking.variables, old, 0);
    mark(after, SD3_READ, site(name), address, copied);
    mark(after, SD3_FREE, 0, address, onlyIf(released, held));
    mark(after, SD3_ALLOC, site(), &call, onlyIf(succeeded, size));
    mark(after, SD3_WRITE, site(name), &call, copied);
}

void LibraryCall::reallocate(Value *old, Value *size)
{
    Value *succeeded = after.CreateIsNotNull(&call);
    Value *released = after.CreateOr(succeeded, after.CreateIsNull(size));
    move(old, measure(before, "block_size", old), size, succeeded, released);
}

Value *LibraryCall::isMapped()
{
    return after.CreateICmpNE(after.CreatePtrToInt(&call, after.getInt64Ty()),
                              after.getInt64(UINT64_MAX));
}

Value *LibraryCall::flagsAmong(int index, uint64_t mask)
{
    return before.CreateAnd(before.CreateZExtOrTrunc(operand(index), before.getInt32Ty()), mask);
}

// A file outlives its mapping, and a fixed mapping replaces what was there.
void LibraryCall::map(Value *size)
{
    Value *flags = flagsAmong(3, MAP_ANONYMOUS | MAP_FIXED);
    markHazardIf(before, before.CreateICmpNE(flags, before.getInt32(MAP_ANONYMOUS)), site(),
                 SD3_HAZARD_ORDERED_IO);
    mark(after, SD3_ALLOC, site(), &call, onlyIf(isMapped(), size));
}

// Its other uses leave two mappings, or replace one.
void LibraryCall::remap(Value *old, Value *size)
{
    Value *held = number(before, 1);
    Value *isUnusual = before.CreateIsNotNull(flagsAmong(3, ~uint32_t(MREMAP_MAYMOVE)));
    markHazardIf(before, before.CreateOr(isUnusual, before.CreateIsNull(held)), site(),
                 SD3_HAZARD_UNTRACED);
    Value *succeeded = isMapped();
    move(old, held, size, succeeded, succeeded);
}

void LibraryCall::deliver(Value *place, Value *size)
{
    Value *block = after.CreateLoad(after.getPtrTy(), place);
    access(SD3_WRITE, place, unlessNull(size, after.getInt64(sizeof(void *))));
    uint32_t origin = site();
    mark(after, SD3_ALLOC, origin, block, size);
    mark(after, SD3_WRITE, origin, block, size);
}

// The next argument points to the block's capacity.
void LibraryCall::refill(Value *place, Value *size)
{
    Value *capacity = operand(1);
    Value *word = after.getInt64(sizeof(void *));
    Value *old = before.CreateLoad(before.getPtrTy(), place);
    Value *held = before.CreateLoad(before.getInt64Ty(), capacity);
    Value *block = after.CreateLoad(after.getPtrTy(), place);
    Value *holds = after.CreateLoad(after.getInt64Ty(), capacity);
    Value *isNew = after.CreateOr(after.CreateICmpNE(block, old), after.CreateICmpNE(holds, held));
    for (Value *state : {place, capacity}) {
        access(SD3_READ, state, word);
        access(SD3_WRITE, state, onlyIf(isNew, word));
    }
    uint32_t origin = site();
    mark(after, SD3_FREE, 0, old, onlyIf(isNew, unlessNull(old, held)));
    mark(after, SD3_ALLOC, origin, block, onlyIf(isNew, unlessNull(block, holds)));
    mark(after, SD3_WRITE, origin, block, size);
}

} // namespace sd3
