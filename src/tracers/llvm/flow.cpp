#include "flow.h"

#include <llvm/IR/Operator.h>

using namespace llvm;

namespace sd3
{

void walkBlocks(ArrayRef<BasicBlock *> starts, function_ref<bool(const BasicBlock *)> visit)
{
    SmallPtrSet<const BasicBlock *, 32> seen;
    SmallVector<const BasicBlock *> pending(starts);
    while (!pending.empty()) {
        const BasicBlock *block = pending.pop_back_val();
        if (seen.insert(block).second && visit(block))
            append_range(pending, successors(block));
    }
}

Flow::Flow(const Variable &variable)
{
    for (const Use *use : usesOfName(*variable.storage)) {
        const auto *user = cast<Instruction>(use->getUser());
        const auto *store = dyn_cast<StoreInst>(user);
        bool overwrites = store && store->getPointerOperand() == variable.storage &&
                          store->getValueOperand()->getType() == variable.type;
        if (!user->isLifetimeStartOrEnd())
            note(user, !overwrites);
    }
    if (variable.birth)
        note(variable.birth, false);
}

void Flow::note(const Instruction *at, bool reads)
{
    First &first = mentions[at->getParent()];
    if (!first.at || at == first.at || at->comesBefore(first.at))
        first = {at, reads};
}

const Instruction *Flow::findReader(ArrayRef<BasicBlock *> starts, const Loop *within) const
{
    const Instruction *reader = nullptr;
    walkBlocks(starts, [&](const BasicBlock *block) {
        if (reader || (within && !within->contains(block)))
            return false;
        First first = mentions.lookup(block);
        if (first.reads)
            reader = first.at;
        return !first.at;
    });
    return reader;
}

bool Flow::isReadAfter(const Loop &loop) const
{
    SmallVector<BasicBlock *> exits;
    loop.getExitBlocks(exits);
    return findReader(exits, nullptr);
}

SmallVector<LoadInst *> loadsReachedBy(StoreInst &store)
{
    SmallSetVector<LoadInst *, 8> loads;
    auto survivesFrom = [&](const Instruction *at) {
        for (; at; at = at->getNextNode()) {
            if (getLoadStorePointerOperand(at) != store.getPointerOperand())
                continue;
            if (isa<StoreInst>(at))
                return false;
            loads.insert(const_cast<LoadInst *>(cast<LoadInst>(at)));
        }
        return true;
    };
    if (survivesFrom(store.getNextNode()))
        walkBlocks(SmallVector<BasicBlock *>(successors(store.getParent())),
                   [&](const BasicBlock *block) { return survivesFrom(&block->front()); });
    return {loads.begin(), loads.end()};
}

SmallVector<Use *> usesOfName(Value &storage)
{
    SmallVector<Use *> uses;
    for (Use &use : storage.uses())
        if (isa<Instruction>(use.getUser()))
            uses.push_back(&use);
        else if (isa<GEPOperator>(use.getUser()))
            append_range(uses, usesOfName(*use.getUser()));
    std::reverse(uses.begin(), uses.end());
    return uses;
}

uint32_t lineOf(const Instruction *instruction)
{
    return instruction && instruction->getDebugLoc() ? instruction->getDebugLoc().getLine() : 0;
}

} // namespace sd3
