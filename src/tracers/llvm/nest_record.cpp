#include "nest_record.h"

#include "counted_exit.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

// Goes through a nest's markers in the order in which they first run.
class NestWalk
{
  public:
    // A record without details is right only in a run that wants none.
    NestWalk(Loop &nest, const LoopInfo &loops, const DominatorTree &dominators, bool hasDetails)
        : nest(nest), loops(loops), dominators(dominators), hasDetails(hasDetails),
          prologue(*nest.getLoopPreheader()->getTerminator()),
          forecast(nest, loops, dominators, prologue)
    {
    }

    std::optional<NestRecord> run(Instruction &begin)
    {
        SmallVector<Instruction *> entry(
            make_pointer_range(make_range(begin.getIterator(), begin.getParent()->end())));
        add(STEP_NEST);
        for (Instruction *instruction : entry)
            visit(*instruction);
        visitLoop(nest);
        for (Instruction &instruction : *countedExit(nest))
            if (!open.empty())
                visit(instruction);
        if (!hasDetails)
            forecast.require(prologue.CreateNot(isDetailed()));
        if (!forecast.hasFailed && open.empty()) {
            record.isRight = fitsOneRecord() ? forecast.finish() : nullptr;
            mayBlameDetails = details != 0;
        }
        record.isGuess = forecast.hasGuessed;
        if (record.isRight)
            return record;
        prologue.discard();
        return std::nullopt;
    }

    bool mayBlameDetails = false; // For a failure.

  private:
    // Or an edge of a call, which has no address.
    struct Access {
        Marker marker;
        Polynomial address;
    };

    struct OpenLoop {
        const Loop *loop;
        size_t begin;
        bool iterates;
        bool testsLast;
        SmallVector<Access, 2> testReads; // Made before the first trip, and after each.
    };

    void visitLoop(Loop &loop)
    {
        LoopBlocksRPO order(&loop);
        order.perform(&loops);
        if (open.empty() || open.back().loop != &loop ||
            containsIrreducibleCFG<const BasicBlock *>(order, loops))
            return forecast.fail();
        for (BasicBlock *block : order) {
            Loop *inner = loops.getLoopFor(block);
            if (inner == &loop)
                for (Instruction &instruction : *block)
                    visit(instruction);
            else if (inner->getHeader() == block && inner->getParentLoop() == &loop)
                visitLoop(*inner);
        }
    }

    void visit(Instruction &instruction)
    {
        if (auto *load = dyn_cast<LoadInst>(&instruction))
            forecast.passLoad(*load);
        if (instruction.isTerminator())
            visitExits(instruction);
        std::optional<Marker> marker = asMarker(instruction);
        if (!marker || forecast.hasFailed)
            return;
        BasicBlock *block = instruction.getParent();
        if (marker->kind == SD3_BEGIN)
            begin(*marker, block);
        record.replaced.emplace_back(*marker, open.empty() ? 0 : open.back().begin);
        if (forecast.hasFailed)
            return;
        if (marksDetail(*marker))
            return hasDetails ? addDetail(*marker, block) : void();
        switch (marker->kind) {
        case SD3_ITER:
            return iterate(block);
        case SD3_END_LOOP:
            return end(block);
        case SD3_READ:
        case SD3_WRITE:
            return access(*marker, block);
        case MarkHazardIf:
            return ruleOut(marker->address);
        case SD3_BEGIN:
        case SD3_WORK:
        case MarkDeferredWork:
            return;
        default:
            return forecast.fail();
        }
    }

    void visitExits(Instruction &jump)
    {
        BasicBlock *block = jump.getParent();
        const Loop *loop = loops.getLoopFor(block);
        if (!nest.contains(block) || !loop->isLoopExiting(block) || block == forecast.testOf(*loop))
            return;
        auto *branch = dyn_cast<BranchInst>(&jump);
        if (!branch ||
            all_of(successors(block), [&](BasicBlock *next) { return nest.contains(next); }))
            return forecast.fail();
        forecast.passSideExit(*branch);
        record.sideExits.push_back(branch);
    }

    // Whether the block is in the part of the innermost open loop that runs once a trip.
    bool isInBody(const BasicBlock *block) const
    {
        const OpenLoop &around = open.back();
        return around.iterates && around.loop->contains(block) &&
               around.testsLast != forecast.followsTest(*around.loop, block);
    }

    // Given that the loop around it makes a trip.
    Value *isReached(BasicBlock *block)
    {
        bool isCertain = !nest.contains(block) ||
                         dominators.dominates(block, loops.getLoopFor(block)->getLoopLatch());
        return isCertain ? prologue.getTrue() : forecast.runs(block);
    }

    // The block's events have this size, or none.
    Value *ifReached(BasicBlock *block, const Polynomial &size)
    {
        Value *condition = isReached(block);
        Value *whole = prologue.emit(size);
        Value *&chosen = choices[{condition, whole}];
        if (!chosen)
            chosen = prologue.CreateSelect(condition, whole, prologue.getInt64(0));
        return chosen;
    }

    void begin(const Marker &marker, BasicBlock *block)
    {
        BasicBlock *header = block->getSingleSuccessor();
        const Loop *loop = header ? loops.getLoopFor(header) : nullptr;
        if (!loop || loop->getLoopPreheader() != block || (!open.empty() && !isInBody(block)))
            return forecast.fail();
        open.push_back({loop, record.steps.size(), false, false, {}});
        add(SD3_BEGIN, marker.id, ifReached(block, Polynomial(1)));
    }

    void iterate(BasicBlock *block)
    {
        OpenLoop &around = open.back();
        const Loop &loop = *around.loop;
        around.testsLast = !forecast.followsTest(loop, block);
        bool isBare = record.steps[around.begin].id == SD3_NO_LOOP;
        if (std::exchange(around.iterates, true) || loops.getLoopFor(block) != &loop ||
            !dominators.dominates(block, loop.getLoopLatch()) ||
            ((around.testsLast || isBare) && !around.testReads.empty()))
            return forecast.fail();
        add(SD3_ITER, 0, nullptr,
            prologue.CreateAdd(forecast.repeatsOf(loop), prologue.getInt64(around.testsLast)));
    }

    void end(const BasicBlock *block)
    {
        OpenLoop ended = open.pop_back_val();
        if (!ended.iterates || block->getSinglePredecessor() != forecast.testOf(*ended.loop))
            return forecast.fail();
        unsigned level = forecast.levelOf(*ended.loop);
        for (const Access &read : ended.testReads)
            if (marksDetail(read.marker))
                addEdge(read.marker);
            else
                addAccess(read.marker, read.address + read.address.step(level));
        add(SD3_END_LOOP);
    }

    void access(const Marker &marker, BasicBlock *block)
    {
        OpenLoop &around = open.back();
        Polynomial address = forecast.valueOf(marker.address);
        if (around.iterates ? !isInBody(block) : marker.kind == SD3_WRITE)
            return forecast.fail();
        if (marker.kind == SD3_WRITE)
            forecast.passWrite(marker.address, marker.size, block);
        if (!around.iterates && around.loop->contains(block)) {
            if (forecast.followsTest(*around.loop, block))
                return forecast.fail();
            around.testReads.push_back({marker, address});
            address = address.at(forecast.levelOf(*around.loop), Polynomial());
        }
        addAccess(marker, address);
    }

    void addAccess(const Marker &marker, const Polynomial &address)
    {
        Polynomial size = forecast.valueOf(marker.size);
        if (size.moves())
            return forecast.fail();
        Value *start = prologue.emit(address.start());
        add(marker.kind, marker.id, start, ifReached(marker.call->getParent(), size));
        for (unsigned level : address.movingLevels())
            add(STEP_STRIDE, 0, prologue.emit(address.step(level)), prologue.getInt64(level));
    }

    Value *isDetailed()
    {
        if (!detailed)
            detailed = wantsDetails(prologue);
        return detailed;
    }

    void addDetail(const Marker &marker, BasicBlock *block)
    {
        details++;
        if (marker.kind == SD3_INDEX)
            addIndex(marker);
        else
            passEdge(marker, block);
        mayBlameDetails = forecast.hasFailed;
    }

    void passEdge(const Marker &marker, BasicBlock *block)
    {
        OpenLoop &around = open.back();
        bool isInTest = !around.iterates && around.loop->contains(block) &&
                        !forecast.followsTest(*around.loop, block);
        if (record.steps[around.begin].id == SD3_NO_LOOP || !(isInTest || isInBody(block)))
            return forecast.fail();
        if (isInTest)
            around.testReads.push_back({marker, Polynomial()});
        addEdge(marker);
    }

    void addEdge(const Marker &marker)
    {
        add(marker.kind == SD3_CALL || marker.kind == MarkCall ? SD3_CALL : SD3_RETURN, marker.id,
            ifReached(marker.call->getParent(), Polynomial(1)));
    }

    // Zero in a run without details, where it must not keep two records from being the same.
    Value *onlyIfDetailed(Value *value)
    {
        if (isa<Constant>(value))
            return value;
        Value *&chosen = choices[{isDetailed(), value}];
        if (!chosen)
            chosen = prologue.CreateSelect(isDetailed(), value, prologue.getInt64(0));
        return chosen;
    }

    void addIndex(const Marker &marker)
    {
        Polynomial start = forecast.valueOf(marker.address);
        Polynomial step = forecast.valueOf(marker.size);
        if (step.moves())
            return forecast.fail();
        Value *element = prologue.getInt64(std::max(marker.id, 1U));
        Value *first = onlyIfDetailed(prologue.CreateUDiv(prologue.emit(start.start()), element));
        add(SD3_INDEX, 0, first, onlyIfDetailed(prologue.emit(step)));
        for (unsigned level : start.movingLevels()) {
            Value *bytes = onlyIfDetailed(prologue.emit(start.step(level)));
            forecast.require(prologue.CreateIsNull(prologue.CreateSRem(bytes, element)));
            add(STEP_STRIDE, 0, prologue.CreateSDiv(bytes, element), prologue.getInt64(level));
        }
    }

    // A change of errno is a hazard only if a flag of the runtime's says so too.
    void ruleOut(Value *hazard)
    {
        Value *flag = hazard;
        match(hazard, m_LogicalAnd(m_Value(flag), m_Value()));
        forecast.require(prologue.CreateNot(forecast.fixed(flag)));
    }

    void add(uint32_t kind, uint32_t id = 0, Value *address = nullptr, Value *size = nullptr)
    {
        record.steps.push_back({kind, id, address, size, nullptr});
    }

    bool fitsOneRecord() const
    {
        SmallPtrSet<const Value *, 32> operands;
        size_t loopCount = 0;
        size_t events = 0;
        for (const Marker &step : record.steps) {
            loopCount += step.kind == SD3_BEGIN;
            events += step.kind != STEP_STRIDE;
            for (Value *value : {step.address, step.size})
                if (Value *operand =
                        value ? splitOperand(value, nest.getHeader()->getDataLayout()).first
                              : nullptr)
                    operands.insert(operand);
        }
        return operands.size() + loopCount < MAX_RECORD_WORDS && events <= SD3_MAX_STREAMS &&
               record.steps.size() < MAX_NEST_STEPS;
    }

    Loop &nest;
    const LoopInfo &loops;
    const DominatorTree &dominators;
    bool hasDetails;
    size_t details = 0;
    Value *detailed = nullptr;
    Prologue prologue;
    Forecast forecast;
    NestRecord record;
    SmallVector<OpenLoop, 4> open;
    DenseMap<std::pair<Value *, Value *>, Value *> choices;
};

} // namespace

std::optional<NestRecord> forecastRecord(Loop &nest, Instruction &begin, const LoopInfo &loops,
                                         const DominatorTree &dominators)
{
    NestWalk whole(nest, loops, dominators, true);
    std::optional<NestRecord> record = whole.run(begin);
    return record || !whole.mayBlameDetails ? record
                                            : NestWalk(nest, loops, dominators, false).run(begin);
}

} // namespace sd3
