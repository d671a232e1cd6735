#include "scalars.h"

#include "inductions.h"
#include "reductions.h"

using namespace llvm;

namespace sd3
{
namespace
{

// Where a variable's current value goes, judged by the first mention of it in each block.
class Flow
{
  public:
    explicit Flow(const Variable &variable)
    {
        for (User *user : variable.storage->users())
            if (isa<LoadInst, StoreInst>(user))
                note(cast<Instruction>(user), isa<LoadInst>(user));
        if (variable.birth)
            note(variable.birth, false);
    }

    // A load that may see the value held on entering one of `starts`. With `within`, only paths
    // inside that loop count.
    const Instruction *findReader(ArrayRef<BasicBlock *> starts, const Loop *within) const
    {
        const Instruction *reader = nullptr;
        walk(starts, [&](const BasicBlock *block) {
            if (reader || (within && !within->contains(block)))
                return false;
            Mention first = mentions.lookup(block);
            if (first.reads)
                reader = first.at;
            return !first.at;
        });
        return reader;
    }

    // Visits the blocks reachable from `starts`, going on past those for which `visit` is true.
    static void walk(ArrayRef<BasicBlock *> starts, function_ref<bool(const BasicBlock *)> visit)
    {
        SmallPtrSet<const BasicBlock *, 32> seen;
        SmallVector<const BasicBlock *> pending(starts);
        while (!pending.empty()) {
            const BasicBlock *block = pending.pop_back_val();
            if (seen.insert(block).second && visit(block))
                append_range(pending, successors(block));
        }
    }

  private:
    struct Mention {
        const Instruction *at = nullptr;
        bool reads = false;
    };

    void note(const Instruction *at, bool reads)
    {
        Mention &first = mentions[at->getParent()];
        if (!first.at || at == first.at || at->comesBefore(first.at))
            first = {at, reads};
    }

    DenseMap<const BasicBlock *, Mention> mentions;
};

bool maySkipAssignment(const Loop &loop, ArrayRef<StoreInst *> stores)
{
    bool skips = false;
    Flow::walk(loop.getHeader(), [&](const BasicBlock *block) {
        if (!loop.contains(block) ||
            any_of(stores, [&](const StoreInst *store) { return store->getParent() == block; }))
            return false;
        skips |= loop.isLoopLatch(block);
        return true;
    });
    return skips;
}

uint32_t lineOf(const Instruction *instruction)
{
    return instruction && instruction->getDebugLoc() ? instruction->getDebugLoc().getLine() : 0;
}

void classifyCarried(const Variables &variables, const Loop &loop, const Variable &variable,
                     Scalar &scalar)
{
    scalar.op = findReduction(loop, variable);
    if (scalar.op != SD3_OP_NONE) {
        scalar.role = SD3_ROLE_REDUCTION;
        if (variable.storage->getAllocatedType()->isVectorTy())
            scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
    } else if (std::optional<Induction> induction = findInduction(variables, loop, variable)) {
        scalar.role = SD3_ROLE_INDUCTION;
        scalar.step = induction->step;
        if (scalar.step.empty())
            scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
    } else {
        scalar.role = SD3_ROLE_RECURRENCE;
    }
}

std::optional<Scalar> classify(const Variables &variables, const Loop &loop,
                               const Variable &variable, bool isCounter)
{
    SmallVector<StoreInst *> stores = accessesIn<StoreInst>(loop, variable);
    if (stores.empty())
        return std::nullopt;

    Flow flow(variable);
    SmallVector<BasicBlock *> exits;
    loop.getExitBlocks(exits);
    const Instruction *carriedRead = flow.findReader(loop.getHeader(), &loop);
    bool isBornInside = variable.birth && loop.contains(variable.birth);
    if (!carriedRead && (isBornInside || variable.isCompilerTemporary()))
        return std::nullopt;

    Scalar scalar;
    scalar.name = variable.name();
    scalar.writeLine = lineOf(stores.front());
    scalar.readLine = lineOf(carriedRead);
    if (flow.findReader(exits, nullptr))
        scalar.flags |= SD3_VARIABLE_LIVE_AFTER;
    if (maySkipAssignment(loop, stores))
        scalar.flags |= SD3_VARIABLE_CONDITIONAL;
    if (variable.storage->getAllocatedType()->isFPOrFPVectorTy())
        scalar.flags |= SD3_VARIABLE_FLOATING;
    if (!variable.source || isBornInside || variable.isCompilerTemporary())
        scalar.flags |= SD3_VARIABLE_UNNAMEABLE;

    if (isCounter)
        scalar.role = SD3_ROLE_COUNTER;
    else if (carriedRead)
        classifyCarried(variables, loop, variable, scalar);
    else
        scalar.role = SD3_ROLE_TEMPORARY;
    return scalar;
}

} // namespace

std::vector<Scalar> classifyScalars(const Variables &variables, const Loop &loop,
                                    const Variable *counter)
{
    std::vector<Scalar> scalars;
    for (const Variable &variable : variables.all())
        if (variable.inRegister)
            if (auto scalar = classify(variables, loop, variable, &variable == counter))
                scalars.push_back(*scalar);

    // Input that is already in SSA form carries values that belong to no variable.
    if (isa<PHINode>(loop.getHeader()->front())) {
        scalars.emplace_back();
        scalars.back().name = "(register)";
        scalars.back().flags = SD3_VARIABLE_UNNAMEABLE;
    }
    return scalars;
}

} // namespace sd3
