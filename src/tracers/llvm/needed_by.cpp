// A result makes no events on its way to its caller, so the code is searched for its first use.
#include "marking.h"

#include <sd3/regions.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned longestSearch = 4000; // In instructions. Giving up only makes a result earlier.

// Whatever else the result's own expression flows into, and each mention of a variable that gets
// it.
SmallPtrSet<const Instruction *, 16> findUses(const Variables &variables, const CallBase &call)
{
    SmallPtrSet<const Instruction *, 16> uses;
    SmallSetVector<const Instruction *, 8> expression;
    expression.insert(&call);
    for (size_t i = 0; i < expression.size(); i++)
        for (const User *user : expression[i]->users()) {
            const auto *at = cast<Instruction>(user);
            const auto *store = dyn_cast<StoreInst>(at);
            if (isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode,
                    ExtractValueInst, GetElementPtrInst>(at)) {
                expression.insert(at);
            } else if (store && variables.inRegister(store->getPointerOperand())) {
                for (const User *mention : store->getPointerOperand()->users())
                    if (isa<StoreInst, LoadInst>(mention) && mention != store)
                        uses.insert(cast<Instruction>(mention));
            } else {
                uses.insert(at);
            }
        }
    return uses;
}

// Follows every path from a call, those with the fewest returns first.
class Search
{
  public:
    Search(const Marking &marking, const LoopInfo &loops, CallBase &call, uint32_t site)
        : loops(loops), call(call), site(site), uses(findUses(marking.variables, call))
    {
    }

    uint32_t run()
    {
        if (uses.empty())
            return 0;
        IRBuilder<> after(call.getContext());
        moveAfter(after, call);
        later.push_back(&*after.GetInsertPoint());
        for (uint32_t neededBy = 1; !later.empty(); neededBy++)
            for (pending = std::exchange(later, {}); !pending.empty();)
                if (neededBy > SD3_MAX_CALL_GAP || mayUse(pending.pop_back_val()))
                    return neededBy;
        return 0;
    }

  private:
    // Calls in other loops are never paired with this one, so they do not count.
    bool endsAnotherCall(Instruction &instruction) const
    {
        std::optional<Marker> marker = asMarker(instruction);
        return marker && marker->kind == MarkReturn && marker->id != site &&
               loops.getLoopFor(instruction.getParent()) == loops.getLoopFor(call.getParent());
    }

    // Up to the next return, or the end of the block.
    bool mayUse(Instruction *first)
    {
        for (Instruction &at : make_range(first->getIterator(), first->getParent()->end())) {
            if (uses.contains(&at) || ++visited > longestSearch)
                return true;
            if (endsAnotherCall(at)) {
                later.push_back(at.getNextNode());
                return false;
            }
        }
        for (BasicBlock *next : successors(first->getParent()))
            if (seen.insert(next).second)
                pending.push_back(&next->front());
        return false;
    }

    const LoopInfo &loops;
    CallBase &call;
    uint32_t site;
    SmallPtrSet<const Instruction *, 16> uses;
    SmallPtrSet<const BasicBlock *, 16> seen;
    SmallVector<Instruction *> pending;
    SmallVector<Instruction *> later; // After one more return.
    unsigned visited = 0;
};

} // namespace

void describeResults(Marking &marking)
{
    if (all_of(make_first_range(marking.calls), [](CallBase *call) { return call->use_empty(); }))
        return;
    DominatorTree dominators(marking.function);
    LoopInfo loops(dominators);
    for (auto [call, site] : marking.calls)
        marking.description.setNeededBy(site, Search(marking, loops, *call, site).run());
}

} // namespace sd3
