#include "coverage.h"

#include "fortran/fortran.h"
#include "mark_errno.h"
#include "marking.h"
#include "system_code.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

using Blocks = SmallPtrSet<const BasicBlock *, 32>;
using LineAndColumn = std::pair<unsigned, unsigned>;

// Leaves out the handling of exceptions, and dead ends such as a failed assertion's.
Blocks findOrdinaryBlocks(Function &function, const LoopInfo &loops)
{
    auto spread = [](SmallVector<BasicBlock *> work, auto neighbours, auto admits) {
        Blocks found;
        while (!work.empty())
            if (BasicBlock *block = work.pop_back_val();
                admits(block) && found.insert(block).second)
                append_range(work, neighbours(block));
        return found;
    };
    Blocks entered = spread(
        {&function.getEntryBlock()}, [](BasicBlock *block) { return successors(block); },
        [](const BasicBlock *block) { return !block->isEHPad(); });
    SmallVector<BasicBlock *> ends;
    for (BasicBlock &block : function)
        if (isa<ReturnInst>(block.getTerminator()) || loops.isLoopHeader(&block))
            ends.push_back(&block);
    return spread(
        ends, [](BasicBlock *block) { return predecessors(block); },
        [&](const BasicBlock *block) { return entered.contains(block); });
}

sd3_ref loopBegunAhead(const Loop &loop)
{
    for (BasicBlock *entry : predecessors(loop.getHeader()))
        if (!loop.contains(entry))
            for (Instruction &instruction : reverse(*entry))
                if (std::optional<Marker> marker = asMarker(instruction);
                    marker && marker->kind == SD3_BEGIN)
                    return SD3_REF(marker->id);
    return 0;
}

bool alwaysMakesEvent(const Marker &marker)
{
    const auto *size = dyn_cast<ConstantInt>(marker.size);
    return marker.kind == SD3_HAZARD || (marker.kind <= SD3_WRITE && size && !size->isZero());
}

bool isHarmless(const CallBase &call)
{
    return isa<IntrinsicInst>(call)
               ? !isa<AnyMemIntrinsic>(call)
               : call.isInlineAsm() || isPureCall(call) || isErrnoAddress(&call) ||
                     call.getCalledOperand()->getName().starts_with("sd3rt_");
}

// Whether it is a short function that only computes in registers.
bool onlyComputes(Function &function)
{
    constexpr unsigned mostExamined = 200;
    unsigned examined = 0;
    return isTraced(function) && all_of(instructions(function), [&](Instruction &instruction) {
               const auto *call = dyn_cast<CallBase>(&instruction);
               std::optional<Marker> marker = asMarker(instruction);
               return ++examined <= mostExamined &&
                      (marker ? marker->kind == SD3_WORK || marker->kind == MarkDeferredWork
                              : !call || isHarmless(*call));
           });
}

bool mayHaveEffect(CallBase &call)
{
    Function *callee = call.getCalledFunction();
    return !isHarmless(call) && !(callee && onlyComputes(*callee));
}

// The program's own routine that is called, as far as the call shows.
const GlobalValue *ownCallee(const CallBase &call)
{
    const auto *callee = dyn_cast<GlobalValue>(call.getCalledOperand()->stripPointerCasts());
    const auto *function = dyn_cast_or_null<Function>(callee);
    bool isLibrarys = function && (function->isIntrinsic() || isSystemCode(*function) ||
                                   findLibraryEffects(call));
    return isLibrarys ? nullptr : callee;
}

std::string shortNameOfCallee(const CallBase &call)
{
    if (isa<AnyMemIntrinsic>(call))
        return isa<AnyMemSetInst>(call) ? "memset" : "memcpy";
    const Function *callee = call.getCalledFunction();
    if (callee && callee->getSubprogram())
        return callee->getSubprogram()->getName().str();
    return callee ? StringRef(demangle(callee->getName())).split('(').first.str() : "";
}

class CodeDescriber
{
  public:
    CodeDescriber(Function &function, Description &description)
        : function(function), description(description), dominators(function),
          postDominators(function), loops(dominators)
    {
    }

    void run()
    {
        description.enterFunction(function);
        for (const Loop *loop : loops.getLoopsInPreorder()) {
            sd3_ref own = loopBegunAhead(*loop);
            loopIds[loop] = own ? own : loopIds.lookup(loop->getParentLoop());
            if (own)
                description.addCode(0, own);
        }
        if (isCxx(*function.getParent()) || isFortran(*function.getParent()))
            findBranches();
        Blocks ordinary = findOrdinaryBlocks(function, loops);
        for (BasicBlock &block : function)
            if (ordinary.contains(&block))
                describeBlock(block);
    }

  private:
    void findBranches()
    {
        for (BasicBlock &block : function)
            if (const Instruction *end = block.getTerminator(); isa<BranchInst, SwitchInst>(end) &&
                                                                end->getNumSuccessors() > 1 &&
                                                                end->getDebugLoc())
                branches[{end->getDebugLoc().getLine(), end->getDebugLoc().getCol()}].push_back(
                    &block);
    }

    // False for what the compiler makes of one construct, behind a branch that the source does not
    // show: the guard of a static, or the reallocation in an assignment.
    bool isWritten(LineAndColumn place, const BasicBlock &block) const
    {
        auto found = branches.find(place);
        return place.first != 0 &&
               (found == branches.end() || none_of(found->second, [&](const BasicBlock *branch) {
                    return dominators.properlyDominates(branch, &block);
                }));
    }

    // The loop that a `break`, `return` or `goto` leaves by this edge. A loop's own test is none.
    sd3_ref loopLeftBy(const BasicBlock &edge) const
    {
        const BasicBlock *from = edge.getUniquePredecessor(), *to = edge.getUniqueSuccessor();
        const Loop *loop = from ? loops.getLoopFor(from) : nullptr;
        if (!loop || !to || from == loop->getHeader() ||
            any_of(ArrayRef<StringRef>{"for.end", "for.cond.cleanup", "while.end", "while.exit",
                                       "do.end"},
                   [&](StringRef name) { return isNamed(to, name); }))
            return 0;
        return loopIds.lookup(loop);
    }

    // Returns the site, if its events will show that the block ran.
    sd3_ref describeMarker(const Marker &marker, const BasicBlock &block, sd3_ref loop)
    {
        if (!alwaysMakesEvent(marker))
            return 0;
        const described_place &place = description.placeOf(marker.id);
        bool isExit = marker.kind == SD3_HAZARD &&
                      cast<ConstantInt>(marker.size)->equalsInt(SD3_HAZARD_EARLY_EXIT);
        if (isExit)
            loop = loopLeftBy(block);
        if ((isExit && !loop) || !isWritten({place.line, place.column}, block))
            return 0;
        description.addCode(SD3_REF(marker.id), loop);
        return SD3_REF(marker.id);
    }

    sd3_ref addProbe(BasicBlock &block, const CallBase &call, sd3_ref loop)
    {
        uint32_t site = description.addSite(call.getDebugLoc(), shortNameOfCallee(call));
        IRBuilder<> builder(&block, block.getFirstInsertionPt());
        Value *zero = builder.getInt64(0);
        builder.CreateIntrinsic(Intrinsic::pseudoprobe, {},
                                {builder.getInt64(site), zero, builder.getInt32(0), zero});
        description.addCode(SD3_REF(site), loop);
        return SD3_REF(site);
    }

    void describeBlock(BasicBlock &block)
    {
        sd3_ref loop = loopIds.lookup(loops.getLoopFor(&block)), witness = 0;
        SmallVector<const CallBase *> calls;
        for (Instruction &instruction : block)
            if (std::optional<Marker> marker = asMarker(instruction)) {
                sd3_ref site = describeMarker(*marker, block, loop);
                witness = witness ? witness : site;
            } else if (auto *call = dyn_cast<CallBase>(&instruction);
                       call && call->getDebugLoc() && mayHaveEffect(*call) &&
                       isWritten({call->getDebugLoc().getLine(), call->getDebugLoc().getCol()},
                                 block)) {
                calls.push_back(call);
            }
        bool alwaysRuns = !loop && postDominators.dominates(&block, &function.getEntryBlock());
        if (!witness && !alwaysRuns && !calls.empty())
            witness = addProbe(block, *calls.front(), loop);
        for (const CallBase *call : calls)
            if (const GlobalValue *callee = ownCallee(*call))
                description.addCode(witness, loop, callee);
    }

    Function &function;
    Description &description;
    DominatorTree dominators;
    PostDominatorTree postDominators;
    LoopInfo loops;
    DenseMap<const Loop *, sd3_ref> loopIds; // Of the innermost traced loop.
    DenseMap<LineAndColumn, SmallVector<const BasicBlock *, 1>> branches;
};

bool hasMarkers(const Loop &loop)
{
    return any_of(loop.blocks(), [](BasicBlock *block) {
        return any_of(*block, [](Instruction &at) { return asMarker(at).has_value(); });
    });
}

// Returns the local that remembers whether the probe was reached.
AllocaInst *markAfterNest(Instruction &probe, uint32_t site, const Loop &nest)
{
    IRBuilder<> builder(&probe.getFunction()->getEntryBlock().front());
    AllocaInst *wasReached = builder.CreateAlloca(builder.getInt1Ty());
    builder.SetInsertPointPastAllocas(probe.getFunction());
    builder.CreateStore(builder.getFalse(), wasReached);
    builder.SetInsertPoint(&probe);
    builder.CreateStore(builder.getTrue(), wasReached);
    SmallVector<BasicBlock *> exits;
    nest.getUniqueExitBlocks(exits);
    for (BasicBlock *exit : exits) {
        builder.SetInsertPoint(exit->getFirstInsertionPt());
        mark(builder, MarkProbe, site, builder.CreateLoad(builder.getInt1Ty(), wasReached));
    }
    return wasReached;
}

} // namespace

void describeCode(Function &function, Description &description)
{
    if (!isSystemCode(function) && function.getSubprogram())
        CodeDescriber(function, description).run();
}

void markProbes(Function &function)
{
    SmallVector<PseudoProbeInst *> probes;
    for (Instruction &instruction : instructions(function))
        if (auto *probe = dyn_cast<PseudoProbeInst>(&instruction);
            probe && probe->getIndex()->isZero()) // LLVM's own count from 1.
            probes.push_back(probe);
    if (probes.empty())
        return;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    DenseMap<const Loop *, const Loop *> nests; // The outermost with no markers, around each.
    for (const Loop *loop : loops.getLoopsInPreorder())
        if (const Loop *outer = nests.lookup(loop->getParentLoop()); outer || !hasMarkers(*loop))
            nests[loop] = outer ? outer : loop;
    SmallVector<AllocaInst *> registers;
    for (PseudoProbeInst *probe : probes) {
        auto site = static_cast<uint32_t>(probe->getFuncGuid()->getZExtValue());
        IRBuilder<> builder(probe);
        if (const Loop *nest = nests.lookup(loops.getLoopFor(probe->getParent())))
            registers.push_back(markAfterNest(*probe, site, *nest));
        else
            mark(builder, MarkProbe, site, builder.getTrue());
        probe->eraseFromParent();
    }
    if (!registers.empty())
        PromoteMemToReg(registers, dominators);
}

} // namespace sd3
