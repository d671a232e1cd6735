#include "mark_threads.h"

#include "names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

using namespace llvm;

namespace sd3
{
namespace
{

AtomicOrdering orderingOf(const Instruction &instruction)
{
    if (getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread)
        return AtomicOrdering::NotAtomic;
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
        return load->getOrdering();
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
        return store->getOrdering();
    if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
        return update->getOrdering();
    if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
        return exchange->getMergedOrdering();
    const auto *fence = dyn_cast<FenceInst>(&instruction);
    return fence ? fence->getOrdering() : AtomicOrdering::NotAtomic;
}

// Whether the address is only ever loaded from and stored to. Markers do not count.
bool staysInItsThread(const Value &address)
{
    return all_of(address.uses(), [](const Use &use) {
        auto *user = cast<Instruction>(use.getUser());
        if (isa<GetElementPtrInst>(user))
            return staysInItsThread(*user);
        return isa<LoadInst>(user) || asMarker(*user) ||
               (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex());
    });
}

// The guard of a C++ static is how the language makes its initialization safe in any order.
bool cannotSynchronize(const Value &object)
{
    return isa<AllocaInst>(object) ? staysInItsThread(object)
                                   : object.getName().starts_with("_ZGV");
}

// glibc's flag stays clear once a thread has been started.
Value *hasCompany(IRBuilderBase &builder)
{
    Value *isAlone = loadShared(builder, "__libc_single_threaded", builder.getInt8Ty());
    Value *shares = loadShared(builder, "sd3rt_shares_memory", builder.getInt8Ty());
    return builder.CreateOr(builder.CreateIsNull(isAlone), builder.CreateIsNotNull(shares));
}

} // namespace

void freezeUnwrittenThreadLocals(Module &module)
{
    for (GlobalVariable &variable : module.globals()) {
        GlobalStatus status;
        if (variable.isThreadLocal() && variable.hasLocalLinkage() &&
            !GlobalStatus::analyzeGlobal(&variable, status) &&
            status.StoredType == GlobalStatus::NotStored)
            variable.setConstant(true);
    }
}

// A relaxed or volatile access orders nothing, but a thread can spin on it if there is another.
void markSynchronization(Marking &marking, Instruction &instruction)
{
    AtomicOrdering ordering = orderingOf(instruction);
    if (isa<CallBase>(instruction) ||
        (ordering == AtomicOrdering::NotAtomic && !instruction.isVolatile()))
        return;
    std::string name = "fence";
    if (!isa<FenceInst>(instruction)) {
        Value *pointer = instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
        if (cannotSynchronize(*getUnderlyingObject(pointer, 0)))
            return;
        name = nameOfAccess(marking.variables, pointer, 0);
    }
    IRBuilder<> builder(&instruction);
    uint32_t site = marking.description.addSite(instruction.getDebugLoc(), name);
    if (isStrongerThanMonotonic(ordering))
        markHazard(builder, site, SD3_HAZARD_SYNCHRONIZES);
    else
        markHazardIf(builder, hasCompany(builder), site, SD3_HAZARD_SYNCHRONIZES);
}

} // namespace sd3
