// Stack addresses are reused all the time. A local gets a new life each time its declaration is
// reached, which is also when C makes its value indeterminate, and dies with its frame.
#include "marking.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Computing an address does not count, and a choice between addresses is made on the way to it.
void collectUses(Value &address, SmallVector<Instruction *> &uses)
{
    for (Use &use : address.uses()) {
        auto *user = cast<Instruction>(use.getUser());
        if (auto *choice = dyn_cast<PHINode>(user))
            uses.push_back(choice->getIncomingBlock(use)->getTerminator());
        else if (isa<GetElementPtrInst>(user))
            collectUses(*user, uses);
        else
            uses.push_back(user);
    }
}

// The last point that precedes all of a temporary's uses. It holds no value before that.
Instruction *firstUse(const Variable &temporary, const DominatorTree &dominators)
{
    SmallVector<Instruction *> uses;
    collectUses(*temporary.storage, uses);
    Instruction *first = nullptr;
    for (Instruction *use : uses)
        first = first ? dominators.findNearestCommonDominator(first, use) : use;
    return first;
}

class Frame
{
  public:
    explicit Frame(Marking &marking)
        : marking(marking), dominators(marking.function),
          entry(&*marking.function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
    {
        for (BasicBlock &block : marking.function)
            if (isa<ReturnInst, ResumeInst>(block.getTerminator())) {
                CallInst *tailCall = block.getTerminatingMustTailCall();
                exits.push_back(tailCall ? tailCall : block.getTerminator());
            }
    }

    void markLocal(const Variable &local)
    {
        AllocaInst *storage = cast<AllocaInst>(local.storage);
        uint32_t site = marking.objects.siteOf(local);
        std::optional<TypeSize> size = storage->getAllocationSize(storage->getDataLayout());
        if (!storage->isStaticAlloca() || !size || size->isScalable() ||
            !storage->comesBefore(entry)) {
            IRBuilder<> builder(storage->getNextNode());
            Value *each = builder.CreateTypeSize(
                builder.getInt64Ty(),
                storage->getDataLayout().getTypeAllocSize(storage->getAllocatedType()));
            Value *count = builder.CreateZExtOrTrunc(storage->getArraySize(), each->getType());
            mark(builder, SD3_ALLOC, site, storage, builder.CreateMul(each, count));
            return;
        }
        Instruction *birth =
            local.isCompilerTemporary() ? firstUse(local, dominators) : local.birth;
        // A jump may pass over the declaration, so it cannot be the only start of life.
        bool isCertain =
            birth && all_of(storage->users(), [&](User *user) {
                return user == birth || dominators.dominates(birth, cast<Instruction>(user));
            });
        if (birth)
            markBirth(birth, site, storage, *size);
        if (!isCertain)
            markBirth(entry, site, storage, *size);
        markDeath(storage, *size);
    }

    void markCopiedArgument(Argument &argument)
    {
        uint64_t size = argument.getPassPointeeByValueCopySize(marking.function.getDataLayout());
        markBirth(entry, marking.description.addSite(nullptr, argument.getName()), &argument, size);
        markDeath(&argument, size);
    }

  private:
    void markBirth(Instruction *at, uint32_t site, Value *storage, uint64_t size)
    {
        bool isInPrologue = at->getParent() == entry->getParent() && at->comesBefore(entry);
        IRBuilder<> builder(isInPrologue ? entry : at);
        mark(builder, SD3_ALLOC, site, storage, builder.getInt64(size));
    }

    void markDeath(Value *storage, uint64_t size)
    {
        for (Instruction *exit : exits) {
            IRBuilder<> builder(exit);
            mark(builder, SD3_FREE, 0, storage, builder.getInt64(size));
        }
    }

    Marking &marking;
    DominatorTree dominators;
    Instruction *entry;
    SmallVector<Instruction *> exits;
};

} // namespace

void markStackLifetimes(Marking &marking)
{
    Frame frame(marking);
    for (Argument &argument : marking.function.args())
        if (argument.hasByValAttr())
            frame.markCopiedArgument(argument);
    for (const Variable &local : marking.variables.all())
        if (isa<AllocaInst>(local.storage) && !local.inRegister && !local.storage->use_empty() &&
            !marking.freshLocals.contains(local.storage))
            frame.markLocal(local);
}

} // namespace sd3
