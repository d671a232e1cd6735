#include "markers.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr StringLiteral markerName = "sd3.marker";

uint32_t constantArgument(const CallInst &call, unsigned index)
{
    return static_cast<uint32_t>(cast<ConstantInt>(call.getArgOperand(index))->getZExtValue());
}

} // namespace

void mark(IRBuilderBase &builder, uint32_t kind, uint32_t id, Value *address, Value *size)
{
    FunctionCallee marker = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        markerName, FunctionType::get(builder.getVoidTy(), true));
    Value *zero = builder.getInt64(0);
    CallInst *call = builder.CreateCall(
        marker, {builder.getInt32(kind), builder.getInt32(id), address ? address : zero,
                 size ? builder.CreateZExtOrTrunc(size, zero->getType()) : zero});
    call->setDoesNotThrow();
    call->addFnAttr(Attribute::WillReturn);
}

void markHazard(IRBuilderBase &builder, uint32_t site, sd3_hazard_kind kind)
{
    mark(builder, SD3_HAZARD, site, nullptr, builder.getInt64(kind));
}

void markHazardIf(IRBuilderBase &builder, Value *condition, uint32_t site, sd3_hazard_kind kind)
{
    mark(builder, MarkHazardIf, site, condition, builder.getInt64(kind));
}

std::optional<Marker> asMarker(Instruction &instruction)
{
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->getCalledOperand()->getName() != markerName)
        return std::nullopt;
    return Marker{constantArgument(*call, 0), constantArgument(*call, 1), call->getArgOperand(2),
                  call->getArgOperand(3), call};
}

bool marksDetail(const Marker &marker)
{
    return is_detail(marker.kind) ||
           is_contained<uint32_t>({MarkCall, MarkReturn, MarkNoReturn}, marker.kind);
}

std::pair<Value *, uint64_t> splitOperand(Value *value, const DataLayout &layout)
{
    using namespace PatternMatch;
    uint64_t constant = 0;
    if (match(value, m_ConstantInt(constant)))
        return {nullptr, constant};
    if (Value *rest = nullptr; value->getType()->isIntegerTy(64) &&
                               match(value, m_Add(m_Value(rest), m_ConstantInt(constant))))
        return {rest, constant};
    APInt offset(64, 0);
    Value *base = value->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (base->getType() != value->getType())
        return {value, 0};
    return {base, offset.getZExtValue()};
}

void removeMarkerDeclaration(Module &module)
{
    if (Function *marker = module.getFunction(markerName))
        marker->eraseFromParent();
}

CallInst *callRuntime(IRBuilderBase &builder, StringRef name, Type *result,
                      ArrayRef<Value *> arguments)
{
    SmallVector<Type *> types;
    for (const Value *argument : arguments)
        types.push_back(argument->getType());
    FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        ("sd3rt_" + name).str(), FunctionType::get(result, types, false));
    CallInst *call = builder.CreateCall(callee, arguments);
    call->setDoesNotThrow();
    return call;
}

Value *loadShared(IRBuilderBase &builder, StringRef name, Type *type)
{
    LoadInst *load = builder.CreateLoad(
        type, builder.GetInsertBlock()->getModule()->getOrInsertGlobal(name, type));
    load->setAtomic(AtomicOrdering::Unordered);
    return load;
}

GlobalVariable *detailFlag(Module &module)
{
    constexpr StringLiteral name = "sd3.detailed";
    if (GlobalVariable *known = module.getNamedGlobal(name))
        return known;
    Type *type = Type::getInt32Ty(module.getContext());
    return new GlobalVariable(module, type, false, GlobalValue::PrivateLinkage,
                              ConstantInt::get(type, 0), name);
}

Value *wantsDetails(IRBuilderBase &builder)
{
    GlobalVariable *flag = detailFlag(*builder.GetInsertBlock()->getModule());
    return builder.CreateIsNotNull(builder.CreateLoad(flag->getValueType(), flag));
}

void moveAfter(IRBuilderBase &builder, Instruction &call)
{
    if (auto *invoke = dyn_cast<InvokeInst>(&call))
        builder.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
    else
        builder.SetInsertPoint(call.getNextNode());
}

} // namespace sd3
