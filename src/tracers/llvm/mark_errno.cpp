#include "mark_errno.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr StringLiteral errnoLocation = "__errno_location";

bool isCallOf(const Value *value, StringRef name)
{
    const auto *call = dyn_cast_or_null<CallBase>(value);
    return call && call->getCalledOperand()->getName() == name;
}

bool accessesErrno(const Value *value)
{
    return isErrnoAddress(getLoadStorePointerOperand(value));
}

// What an instruction means for a later read of errno.
enum class ErrnoStep : uint8_t {
    Passes,
    Decides, // It sets errno, or is a call that programs test errno after without clearing it.
    MayCrossLoop
};

ErrnoStep stepOfCall(const CallBase &call)
{
    const Effects *effects = findLibraryEffects(call);
    if (!effects)
        return isa<IntrinsicInst>(call) || call.getCalledOperand()->getName().starts_with("sd3rt_")
                   ? ErrnoStep::Passes
                   : ErrnoStep::MayCrossLoop;
    for (const Effect &effect : *effects) {
        if (is_contained({Action::CallBack, Action::Land}, effect.action))
            return ErrnoStep::MayCrossLoop;
        if (is_contained({Action::OrderedIo, Action::Synchronize}, effect.action) ||
            (changesBlocks(effect.action) && effect.action != Action::Free))
            return ErrnoStep::Decides;
    }
    return ErrnoStep::Passes;
}

ErrnoStep stepOf(Instruction &instruction)
{
    if (std::optional<Marker> marker = asMarker(instruction))
        return is_contained<uint32_t>({SD3_BEGIN, SD3_ITER, SD3_END_LOOP}, marker->kind)
                   ? ErrnoStep::MayCrossLoop
                   : ErrnoStep::Passes;
    if (const auto *call = dyn_cast<CallBase>(&instruction))
        return stepOfCall(*call);
    return isa<StoreInst>(instruction) && accessesErrno(&instruction) ? ErrnoStep::Decides
                                                                      : ErrnoStep::Passes;
}

// Whether every path back from the read decides errno before it can cross a loop's boundary.
bool readsFreshErrno(Instruction &read)
{
    SmallPtrSet<BasicBlock *, 8> seen;
    SmallVector<Instruction *> pending = {&read};
    while (!pending.empty()) {
        Instruction *at = pending.pop_back_val();
        BasicBlock *block = at->getParent();
        ErrnoStep step = at == &read ? ErrnoStep::Passes : stepOf(*at);
        while (step == ErrnoStep::Passes && (at = at->getPrevNode()))
            step = stepOf(*at);
        if (step == ErrnoStep::Decides)
            continue;
        if (step == ErrnoStep::MayCrossLoop || block->isEntryBlock())
            return false;
        for (BasicBlock *earlier : predecessors(block))
            if (seen.insert(earlier).second)
                pending.push_back(earlier->getTerminator());
    }
    return true;
}

uint32_t errnoSite(Marking &marking, const Instruction &at)
{
    return marking.description.addSite(at.getDebugLoc(), "errno");
}

Value *isErrnoRead(IRBuilderBase &builder)
{
    return builder.CreateIsNotNull(loadShared(builder, "sd3rt_errno_is_read", builder.getInt8Ty()));
}

void markStaleRead(Marking &marking, Instruction &read)
{
    constexpr StringLiteral watch = "sd3rt_watch_errno";
    IRBuilder<> builder(&read);
    markHazard(builder, errnoSite(marking, read), SD3_HAZARD_HIDDEN_STATE);
    Module &module = *read.getModule();
    if (!module.getFunction(watch))
        appendToGlobalCtors(
            module,
            cast<Function>(module.getOrInsertFunction(watch, builder.getVoidTy()).getCallee()), 1);
}

} // namespace

bool isErrnoAddress(const Value *value)
{
    return isCallOf(value, errnoLocation);
}

bool markErrnoUse(Marking &marking, Instruction &instruction)
{
    bool isAccess = accessesErrno(&instruction);
    // std::stoi and its kin clear errno, test it, and put back what it was.
    if (marking.function.getName().starts_with("_ZN9__gnu_cxx6__stoa"))
        return isAccess;
    bool isRead = (isAccess && isa<LoadInst>(instruction)) || isCallOf(&instruction, "perror");
    bool takesAddress = isErrnoAddress(&instruction) && !all_of(instruction.users(), accessesErrno);
    if (takesAddress || (isRead && !readsFreshErrno(instruction)))
        markStaleRead(marking, instruction);
    if (isAccess && !isRead) {
        IRBuilder<> builder(&instruction);
        markHazardIf(builder, isErrnoRead(builder), errnoSite(marking, instruction),
                     SD3_HAZARD_HIDDEN_STATE);
    }
    return isAccess;
}

void markErrnoChange(Marking &marking, CallBase &call, IRBuilderBase &before, IRBuilderBase &after)
{
    if (call.onlyReadsMemory())
        return;
    CallInst *place =
        before.CreateCall(call.getModule()->getOrInsertFunction(errnoLocation, before.getPtrTy()));
    place->setDoesNotAccessMemory();
    place->setDoesNotThrow();
    place->addFnAttr(Attribute::WillReturn);
    Value *old = before.CreateLoad(before.getInt32Ty(), place);
    Value *changed = after.CreateICmpNE(old, after.CreateLoad(after.getInt32Ty(), place));
    markHazardIf(after, after.CreateLogicalAnd(isErrnoRead(after), changed),
                 errnoSite(marking, call), SD3_HAZARD_HIDDEN_STATE);
}

} // namespace sd3
