// Loads, stores, atomics, and the intrinsics that touch memory.
#include "marking.h"
#include "names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Variadic arguments are written by the call itself, unseen, and only ever read.
bool isVariadicArgument(const Value &object)
{
    return isa<PHINode, LoadInst>(object) && (object.getName().starts_with("vaarg.addr") ||
                                              object.getName().starts_with("overflow_arg_area") ||
                                              object.getName().starts_with("reg_save_area"));
}

bool isConstantVariable(const Value *object)
{
    const auto *global = dyn_cast<GlobalVariable>(object);
    return global && global->isConstant();
}

Value *sizeOf(IRBuilderBase &builder, Type *type)
{
    return builder.CreateTypeSize(builder.getInt64Ty(),
                                  builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type));
}

// One event for each lane, of no size if the lane is off. `where` is a base or a vector of
// pointers.
bool markLanes(Marking &marking, IntrinsicInst &call, sd3_event_kind kind, Value *where,
               Value *mask, Type *data)
{
    auto *vector = dyn_cast<FixedVectorType>(data);
    if (!vector)
        return false;
    IRBuilder<> builder(&call);
    Type *element = vector->getElementType();
    uint32_t site =
        marking.description.addSite(call.getDebugLoc(), nameOfAccess(marking.variables, where, 0),
                                    marking.objects.describeAccess(marking.variables, call, where));
    for (unsigned lane = 0; lane < vector->getNumElements(); lane++) {
        Value *isOn = builder.CreateExtractElement(mask, lane);
        // The x86 masks are in the sign bits.
        if (!isOn->getType()->isIntegerTy(1))
            isOn = builder.CreateIsNeg(isOn);
        Value *pointer = where->getType()->isVectorTy()
                             ? builder.CreateExtractElement(where, lane)
                             : builder.CreateConstGEP1_32(element, where, lane);
        mark(builder, kind, site, pointer,
             builder.CreateSelect(isOn, sizeOf(builder, element), builder.getInt64(0)));
    }
    return true;
}

bool markMasked(Marking &marking, IntrinsicInst &call)
{
    auto argument = [&](unsigned index) { return call.getArgOperand(index); };
    auto named = [&](StringRef part) { return call.getCalledFunction()->getName().contains(part); };
    if (named("llvm.masked.load") || named("llvm.masked.gather"))
        return markLanes(marking, call, SD3_READ, argument(0), argument(2), call.getType());
    if (named("llvm.masked.store") || named("llvm.masked.scatter"))
        return markLanes(marking, call, SD3_WRITE, argument(1), argument(3),
                         argument(0)->getType());
    if (named("llvm.x86.") && named(".maskload."))
        return markLanes(marking, call, SD3_READ, argument(0), argument(1), call.getType());
    if (named("llvm.x86.") && named(".maskstore."))
        return markLanes(marking, call, SD3_WRITE, argument(0), argument(1),
                         argument(2)->getType());
    if (named("llvm.x86.sse2.maskmov.dqu"))
        return markLanes(marking, call, SD3_WRITE, argument(2), argument(1),
                         argument(0)->getType());
    if (!named("llvm.x86.") || !named(".ldu.dq"))
        return false;
    IRBuilder<> builder(&call);
    marking.access(builder, call, SD3_READ, argument(0), sizeOf(builder, call.getType()));
    return true;
}

Value *variadicListSize(IRBuilderBase &builder, Value *list)
{
    const auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(list));
    bool isWholeLocal = local && local->getAllocatedType()->isArrayTy();
    return sizeOf(builder, isWholeLocal ? local->getAllocatedType()->getArrayElementType()
                                        : builder.getPtrTy());
}

bool hasNoVisibleEffect(const IntrinsicInst &call)
{
    return call.doesNotAccessMemory() || call.isAssumeLikeIntrinsic() || call.doesNotReturn() ||
           isa<ConstrainedFPIntrinsic>(call) ||
           is_contained<Intrinsic::ID>({Intrinsic::stacksave, Intrinsic::stackrestore,
                                        Intrinsic::vaend, Intrinsic::prefetch},
                                       call.getIntrinsicID());
}

} // namespace

void Marking::access(IRBuilderBase &builder, const Instruction &at, sd3_event_kind kind,
                     Value *pointer, Value *size)
{
    const Value *object = getUnderlyingObject(pointer, 0);
    if (variables.inRegister(pointer) || freshLocals.contains(object) ||
        isa<ConstantPointerNull>(pointer) ||
        (kind == SD3_READ && (isConstantVariable(object) || isVariadicArgument(*object))))
        return;
    const auto *fixed = dyn_cast<ConstantInt>(size);
    std::string name = nameOfAccess(variables, pointer, fixed ? fixed->getZExtValue() : 0);
    uint32_t site =
        description.addSite(at.getDebugLoc(), name, objects.describeAccess(variables, at, pointer));
    // A segment-relative pointer is not an address.
    if (pointer->getType()->getPointerAddressSpace() != 0)
        markHazard(builder, site, SD3_HAZARD_UNTRACED);
    else
        mark(builder, kind, site, pointer, size);
}

bool markIntrinsic(Marking &marking, IntrinsicInst &call)
{
    IRBuilder<> builder(&call);
    if (auto *block = dyn_cast<AnyMemIntrinsic>(&call)) {
        if (auto *copy = dyn_cast<AnyMemTransferInst>(&call))
            marking.access(builder, call, SD3_READ, copy->getRawSource(), copy->getLength());
        marking.access(builder, call, SD3_WRITE, block->getRawDest(), block->getLength());
        return true;
    }
    if (isa<VAStartInst, VACopyInst>(call)) {
        Value *size = variadicListSize(builder, call.getArgOperand(0));
        if (auto *copy = dyn_cast<VACopyInst>(&call))
            marking.access(builder, call, SD3_READ, copy->getSrc(), size);
        marking.access(builder, call, SD3_WRITE, call.getArgOperand(0), size);
        return true;
    }
    // Under a pragma, other threads would use copies that this run says nothing about.
    if (call.getIntrinsicID() == Intrinsic::threadlocal_address &&
        !isConstantVariable(call.getArgOperand(0))) {
        std::string name = nameOfAccess(marking.variables, &call, 0);
        markHazard(builder, marking.description.addSite(call.getDebugLoc(), name),
                   SD3_HAZARD_THREAD_LOCAL);
    }
    return hasNoVisibleEffect(call) || markMasked(marking, call);
}

void markInstruction(Marking &marking, Instruction &instruction)
{
    IRBuilder<> builder(&instruction);
    auto access = [&](sd3_event_kind kind, Value *pointer, Type *type) {
        marking.access(builder, instruction, kind, pointer, sizeOf(builder, type));
    };
    if (auto *load = dyn_cast<LoadInst>(&instruction)) {
        access(SD3_READ, load->getPointerOperand(), load->getType());
    } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
        access(SD3_WRITE, store->getPointerOperand(), store->getValueOperand()->getType());
    } else if (isa<AtomicRMWInst, VAArgInst>(instruction)) {
        Type *type = isa<VAArgInst>(instruction) ? builder.getPtrTy() : instruction.getType();
        access(SD3_READ, instruction.getOperand(0), type);
        access(SD3_WRITE, instruction.getOperand(0), type);
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
        Type *type = exchange->getNewValOperand()->getType();
        access(SD3_READ, exchange->getPointerOperand(), type);
        moveAfter(builder, instruction);
        Value *written = builder.CreateSelect(builder.CreateExtractValue(exchange, 1),
                                              sizeOf(builder, type), builder.getInt64(0));
        marking.access(builder, instruction, SD3_WRITE, exchange->getPointerOperand(), written);
    } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
        markCall(marking, *call);
    }
}

} // namespace sd3
