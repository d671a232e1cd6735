#include "fresh_locals.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr uint64_t largestFreshLocal = 64;

struct Accesses {
    SmallVector<Instruction *> all;
    SmallVector<Instruction *> writes;
};

// False unless the address is only used to access fixed parts of the object.
bool collectPlainAccesses(Value &address, Accesses &accesses)
{
    return all_of(address.uses(), [&](Use &use) {
        auto *user = cast<Instruction>(use.getUser());
        if (auto *member = dyn_cast<GetElementPtrInst>(user))
            return member->hasAllConstantIndices() && collectPlainAccesses(*member, accesses);
        auto *block = dyn_cast<MemIntrinsic>(user);
        bool isRead = isa<LoadInst>(user) || (block && use.getOperandNo() == 1);
        accesses.all.push_back(user);
        if (!isRead)
            accesses.writes.push_back(user);
        if (user->isVolatile() || user->isAtomic())
            return false;
        return block ? isa<ConstantInt>(block->getLength())
                     : isRead || (isa<StoreInst>(user) &&
                                  use.getOperandNo() == StoreInst::getPointerOperandIndex());
    });
}

bool isFresh(const Variable &local, const DominatorTree &dominators, const LoopInfo &loops)
{
    Accesses accesses;
    if (!collectPlainAccesses(*local.storage, accesses) || accesses.all.empty())
        return false;
    Instruction *first = accesses.all.front();
    for (Instruction *access : accesses.all)
        first = dominators.findNearestCommonDominator(first, access);
    const Instruction *birth = local.isCompilerTemporary() ? first : local.birth;
    if (!birth || !dominators.dominates(birth->getParent(), first->getParent()))
        return false;
    return all_of(accesses.writes, [&](const Instruction *write) {
        return loops.getLoopFor(write->getParent()) == loops.getLoopFor(birth->getParent());
    });
}

} // namespace

FreshLocals findFreshLocals(Function &function, const Variables &variables)
{
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    FreshLocals fresh;
    for (const Variable &local : variables.all())
        if (auto *storage = dyn_cast<AllocaInst>(local.storage);
            storage && storage->isStaticAlloca() && local.type->isStructTy() && !local.inRegister &&
            local.size() <= largestFreshLocal && isFresh(local, dominators, loops))
            fresh.insert(storage);
    return fresh;
}

} // namespace sd3
