// Variables in registers make no events, so the code is searched for the first place by which a
// call's statement must have run.
#include "call_statement.h"
#include "marking.h"

#include <sd3/regions.h>

#include <llvm/IR/DebugInfoMetadata.h>

#include <map>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned longestSearch = 4000; // In instructions. Giving up only makes a need earlier.

using Statements = std::map<uint32_t, CallStatement>; // By site.

bool isInScope(const Variable &variable, const CallBase &call)
{
    const auto *local = dyn_cast_or_null<DILocalVariable>(variable.source);
    const DIScope *scope = call.getDebugLoc()->getScope();
    while (local && scope && scope != local->getScope())
        scope = scope->getScope();
    return scope;
}

// Follows every path from a call, those with the fewest returns first.
class Search
{
  public:
    Search(const Variables &variables, const LoopInfo &loops, const Statements &statements,
           const CallStatement &task)
        : variables(variables), loops(loops), statements(statements), task(task)
    {
    }

    // 0 if nothing ever waits for it.
    uint32_t run()
    {
        if (!task.isSeparable)
            return 1;
        IRBuilder<> after(task.call.getContext());
        moveAfter(after, task.call);
        later.push_back(&*after.GetInsertPoint());
        for (uint32_t neededBy = 1; !later.empty() && neededBy <= SD3_MAX_CALL_GAP; neededBy++)
            for (pending = std::exchange(later, {}); !pending.empty();)
                if (mayNeed(pending.pop_back_val()))
                    return neededBy;
        return later.empty() || task.call.use_empty() ? 0 : SD3_MAX_CALL_GAP + 1;
    }

    // Whether the run came to a call that this one may overlap.
    bool metPartner() const
    {
        return hasPartner;
    }

  private:
    // It takes the result, other than into a register, or joins it with another call's or a read.
    bool takesResult(Instruction &at) const
    {
        if (task.consumers.contains(&at))
            return !isa<StoreInst>(at) || touchesMemory(variables, at);
        return task.joints.contains(&at);
    }

    bool racesInRegister(Instruction &at) const
    {
        const Value *pointer = getLoadStorePointerOperand(&at);
        const Variable *variable = pointer ? variables.inRegister(pointer) : nullptr;
        return variable && !task.consumers.contains(&at) &&
               (isa<StoreInst>(at) ? task.named : task.assigned).contains(variable);
    }

    // Calls in other loops are never paired with this one, so they do not count.
    const CallStatement *otherCallEndedBy(Instruction &at) const
    {
        std::optional<Marker> marker = asMarker(at);
        if (!marker || marker->kind != MarkReturn ||
            loops.getLoopFor(at.getParent()) != loops.getLoopFor(task.call.getParent()))
            return nullptr;
        const CallStatement &other = statements.at(marker->id);
        return &other == &task ? nullptr : &other;
    }

    // The wait comes after the whole of the other statement, but events show only up to its call's
    // return. Two calls in one expression have to be taken apart anyway.
    bool canWaitAfter(const CallStatement &other, Instruction &itsReturn) const
    {
        if (!all_of(task.named, [&](const Variable *name) { return isInScope(*name, other.call); }))
            return false;
        size_t left = other.consumers.size();
        for (Instruction *at = &itsReturn; left; at = at->getNextNode()) {
            if (takesResult(*at))
                return true;
            if (at->isTerminator() || touchesMemory(variables, *at) || racesInRegister(*at))
                return false;
            left -= other.consumers.contains(at);
        }
        // Such a variable is the function's own result, so the statement is a `return`.
        return none_of(other.assigned,
                       [](const Variable *target) { return target->isCompilerTemporary(); });
    }

    // Up to the next return, or the end of the block.
    bool mayNeed(Instruction *first)
    {
        for (Instruction &at : make_range(first->getIterator(), first->getParent()->end())) {
            if (takesResult(at) || racesInRegister(at) || ++visited > longestSearch)
                return true;
            if (const CallStatement *other = otherCallEndedBy(at)) {
                if (!canWaitAfter(*other, at))
                    return true;
                hasPartner = true;
                later.push_back(at.getNextNode());
                return false;
            }
        }
        for (BasicBlock *next : successors(first->getParent()))
            if (seen.insert(next).second)
                pending.push_back(&next->front());
        return false;
    }

    const Variables &variables;
    const LoopInfo &loops;
    const Statements &statements;
    const CallStatement &task;
    SmallPtrSet<const BasicBlock *, 16> seen;
    SmallVector<Instruction *> pending;
    SmallVector<Instruction *> later; // After one more return.
    unsigned visited = 0;
    bool hasPartner = false;
};

} // namespace

void describeTasks(Marking &marking)
{
    if (marking.calls.empty())
        return;
    DominatorTree dominators(marking.function);
    LoopInfo loops(dominators);
    Statements statements;
    for (auto [call, site] : marking.calls)
        statements.try_emplace(site, marking.variables, dominators, *call);
    for (const auto &[site, statement] : statements) {
        if (statement.call.doesNotReturn())
            continue;
        Search search(marking.variables, loops, statements, statement);
        uint32_t neededBy = search.run();
        marking.description.setNeededBy(site, neededBy);
        if (search.metPartner() && neededBy != 1)
            statement.beginAtArguments();
    }
}

} // namespace sd3
