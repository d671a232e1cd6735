// A gate is tested where a segment ends anyway, so that a run which ignores gates writes no more
// records. The loop has begun by then, and if the thread was not watched the runtime begins it
// again.
#include "gates.h"

#include "markers.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

using OpenLoops = SmallVector<uint32_t, 4>;

// A loop's entry or exit, or the record of a whole nest.
struct Passage {
    Passage(const Marker &marker, uint32_t loop, Value *work)
        : marker(marker), loop(loop), work(work)
    {
    }

    Marker marker;
    uint32_t loop;
    Value *work;                   // Since the passage before.
    Instruction *gate = nullptr;   // It goes before this.
    SmallVector<Marker, 2> births; // Of the variables that the loop and those in it declare.
    SmallVector<Marker, 0> steps;  // Of a nest: those about its loops.
};

bool writesRecords(const Instruction &instruction)
{
    return instruction.isTerminator() ||
           (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction));
}

// The end of the marker's segment, or the first marker before that which `needsGate`.
Instruction *findGatePlace(const Marker &marker, function_ref<bool(const Marker &)> needsGate)
{
    for (Instruction *at = marker.call->getNextNode();; at = at->getNextNode())
        if (std::optional<Marker> next = asMarker(*at);
            next ? needsGate(*next) : writesRecords(*at))
            return at;
}

} // namespace

class FunctionGates
{
  public:
    FunctionGates(Gates &gates, Function &function)
        : gates(gates), function(function), builder(function.getContext()),
          word(builder.getInt64Ty())
    {
    }

    void run()
    {
        followLoops();
        if (passages.empty())
            return;
        DominatorTree dominators(function);
        for (Passage &passage : passages)
            place(passage, dominators);
        for (const Passage &passage : passages)
            insert(passage);
        dominators.recalculate(function);
        PromoteMemToReg(slots, dominators);
    }

  private:
    struct Counters {
        AllocaInst *iterations = nullptr;
        AllocaInst *workBefore = nullptr;
    };

    // Markers nest in the same way on every path, so one visit to each block finds its open loops.
    void followLoops()
    {
        SmallPtrSet<BasicBlock *, 32> seen;
        SmallVector<std::pair<BasicBlock *, OpenLoops>> pending = {{&function.getEntryBlock(), {}}};
        while (!pending.empty()) {
            auto [block, open] = pending.pop_back_val();
            lastWork = std::nullopt;
            for (Instruction &instruction : *block) {
                if (std::optional<Marker> marker = asMarker(instruction))
                    follow(*marker, open);
                else if (!open.empty() && mayLoseControl(instruction))
                    for (uint32_t loop : open)
                        gates.gateOf(loop).traits = GATE_CALLS;
            }
            for (BasicBlock *next : reverse(successors(block)))
                if (seen.insert(next).second)
                    pending.emplace_back(next, open);
        }
    }

    bool mayLoseControl(const Instruction &instruction) const
    {
        const auto *call = dyn_cast<CallBase>(&instruction);
        return isa<IndirectBrInst, CallBrInst>(instruction) || (call && !gates.isQuiet(*call));
    }

    void follow(const Marker &marker, OpenLoops &open)
    {
        if (nestDepth) {
            followNest(marker, open);
        } else if (marker.kind == STEP_NEST) {
            passages.emplace_back(marker, 0, workBeforeRecord(marker));
            nestDepth = open.size();
        } else if (marker.kind == SD3_WORK) {
            lastWork = marker;
        } else if (marker.kind == SD3_ALLOC) {
            allocations.push_back(marker);
        } else if (marker.kind == SD3_BEGIN) {
            begin(marker.id, open);
            passages.emplace_back(marker, marker.id,
                                  lastWork ? takeWork() : workBeforeRecord(marker));
        } else if (marker.kind == MarkUnwind) {
            open.truncate(std::min(open.size(), cast<ConstantInt>(marker.size)->getZExtValue()));
        } else if (marker.kind == SD3_ITER && !open.empty()) {
            AllocaInst *count = countersOf(open.back()).iterations;
            builder.SetInsertPoint(marker.call);
            builder.CreateStore(
                builder.CreateNUWAdd(builder.CreateLoad(word, count), builder.getInt64(1)), count);
        } else if (marker.kind == SD3_END_LOOP && !open.empty()) {
            passages.emplace_back(marker, open.pop_back_val(), takeWork());
        }
    }

    void followNest(const Marker &step, OpenLoops &open)
    {
        Passage &nest = passages.back();
        if (step.kind == SD3_BEGIN)
            begin(step.id, open);
        else if (step.kind == SD3_END_LOOP)
            nest.loop = open.pop_back_val();
        else if (step.kind != SD3_ITER)
            return;
        nest.steps.push_back(step);
        if (open.size() == nestDepth)
            nestDepth = std::nullopt;
    }

    void begin(uint32_t loop, OpenLoops &open)
    {
        gates.gateOf(loop);
        if (!open.empty())
            gates.gateOf(open.back()).traits &= uint8_t(~GATE_LEAF);
        open.push_back(loop);
    }

    // What a work marker will send: its own amount, and what callees have left.
    Value *totalOf(const Marker &work)
    {
        builder.SetInsertPoint(work.call);
        Value *thread =
            builder.CreateThreadLocalAddress(function.getParent()->getNamedGlobal("sd3rt_thread"));
        Value *left = builder.CreatePtrAdd(thread, builder.getInt64(offsetof(thread_state, work)));
        return builder.CreateAdd(builder.CreateLoad(word, left), work.size);
    }

    Value *takeWork()
    {
        std::optional<Marker> work = std::exchange(lastWork, std::nullopt);
        return work ? totalOf(*work) : builder.getInt64(0);
    }

    // The work marker of the loop's entry stays where it was, ahead of the loop itself.
    Value *workBeforeRecord(const Marker &record)
    {
        if (!earlyDominators)
            earlyDominators.emplace(function);
        for (const DomTreeNode *node = earlyDominators->getNode(record.call->getParent()); node;
             node = node->getIDom())
            for (Instruction &instruction : reverse(*node->getBlock()))
                if (std::optional<Marker> marker = asMarker(instruction);
                    marker && marker->kind == SD3_WORK &&
                    earlyDominators->dominates(marker->call, record.call))
                    return totalOf(*marker);
        return builder.getInt64(0);
    }

    const Counters &countersOf(uint32_t loop)
    {
        Counters &found = counters[loop];
        if (!found.iterations) {
            IRBuilder<> atEntry(&function.getEntryBlock().front());
            found = {atEntry.CreateAlloca(word), atEntry.CreateAlloca(word)};
            slots.append({found.iterations, found.workBefore});
        }
        return found;
    }

    void place(Passage &passage, const DominatorTree &dominators) const
    {
        if (passage.steps.empty())
            passage.gate = findGatePlace(passage.marker, [&](const Marker &next) {
                return passage.marker.kind == SD3_BEGIN || next.kind == SD3_BEGIN ||
                       next.kind == SD3_CALL || next.kind >= STEP_NEST;
            });
        if (passage.marker.kind == SD3_END_LOOP)
            return;
        SmallVector<uint32_t> wanted = gates.description.variablesWithin(passage.loop);
        for (const Marker &birth : allocations)
            if (auto *site = find(wanted, birth.id);
                site != wanted.end() && dominators.dominates(birth.call, passage.marker.call)) {
                passage.births.push_back(birth);
                erase(wanted, birth.id);
            }
    }

    void enterIf(Value *condition)
    {
        MDNode *weights = MDBuilder(function.getContext()).createUnlikelyBranchWeights();
        builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(condition),
                                                         builder.GetInsertPoint(), false, weights));
    }

    Value *loadFlags(Type *type, uint32_t loop, size_t offset)
    {
        LoadInst *flags = builder.CreateLoad(type, gates.addressOf(loop, offset));
        flags->setAtomic(AtomicOrdering::Unordered);
        return flags;
    }

    void repeatBirths(const Passage &passage, Value *answer)
    {
        if (passage.births.empty())
            return;
        enterIf(builder.CreateAnd(answer, GATE_WANTS_BIRTHS));
        for (const Marker &birth : passage.births)
            mark(builder, SD3_ALLOC, birth.id, birth.address, birth.size);
    }

    void insertEntry(const Passage &passage)
    {
        Counters own = countersOf(passage.loop);
        bool isLeaf = gates.gateOf(passage.loop).traits & GATE_LEAF;
        builder.SetInsertPoint(passage.gate);
        builder.CreateStore(builder.getInt64(0), own.iterations);
        builder.CreateStore(isLeaf ? passage.work : builder.getInt64(0), own.workBefore);
        enterIf(loadFlags(builder.getInt8Ty(), passage.loop, offsetof(loop_gate, heeds_entry)));
        repeatBirths(passage, callRuntime(builder, "enter_loop", builder.getInt32Ty(),
                                          {gates.addressOf(passage.loop), passage.work}));
    }

    void insertExit(const Passage &passage)
    {
        Counters own = countersOf(passage.loop);
        builder.SetInsertPoint(passage.marker.call);
        Value *workBefore = builder.CreateLoad(word, own.workBefore);
        Value *iterations = builder.CreateLoad(word, own.iterations);
        builder.SetInsertPoint(passage.gate);
        enterIf(loadFlags(builder.getInt8Ty(), passage.loop, offsetof(loop_gate, heeds_exit)));
        callRuntime(builder, "leave_loop", builder.getVoidTy(),
                    {gates.addressOf(passage.loop), workBefore, iterations, passage.work});
    }

    // The words of a `struct nested_loop` for each loop.
    SmallVector<Value *> describeNest(ArrayRef<Marker> steps)
    {
        SmallVector<Value *> words;
        SmallVector<size_t> open; // Where their iterations are.
        for (const Marker &step : steps) {
            if (step.kind == SD3_BEGIN) {
                Value *times = open.empty() ? step.address
                                            : builder.CreateMul(words[open.back()], step.address);
                words.append({gates.addressOf(step.id), builder.getInt64(open.size()), times, times,
                              step.size});
                open.push_back(words.size() - 2);
            } else if (step.kind == SD3_ITER) {
                words[open.back()] = builder.CreateMul(words[open.back()], step.size);
            } else {
                open.pop_back();
            }
        }
        return words;
    }

    // The function's nests share one array.
    Value *store(ArrayRef<Value *> words)
    {
        if (!nestWords)
            nestWords = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(word);
        if (cast<ConstantInt>(nestWords->getArraySize())->getZExtValue() < words.size())
            nestWords->setOperand(0, builder.getInt64(words.size()));
        for (auto [index, value] : enumerate(words))
            builder.CreateStore(value, builder.CreateConstGEP1_64(word, nestWords, index));
        return nestWords;
    }

    void insertAroundNest(const Passage &nest)
    {
        builder.SetInsertPoint(&function.getEntryBlock().front());
        AllocaInst *slot = slots.emplace_back(builder.CreateAlloca(builder.getInt32Ty()));
        builder.SetInsertPoint(nest.marker.call);
        builder.CreateStore(builder.getInt32(0), slot);
        Value *heeds = builder.getInt16(0);
        uint64_t count = 0;
        for (const Marker &step : nest.steps)
            if (step.kind == SD3_BEGIN) {
                heeds = builder.CreateOr(loadFlags(heeds->getType(), step.id, 0), heeds);
                count++;
            }
        enterIf(heeds);
        Value *answer =
            callRuntime(builder, "enter_nest", builder.getInt32Ty(),
                        {store(describeNest(nest.steps)), builder.getInt64(count), nest.work});
        builder.CreateStore(answer, slot);
        repeatBirths(nest, answer);

        builder.SetInsertPoint(nest.steps.back().call->getNextNode());
        enterIf(builder.CreateAnd(builder.CreateLoad(builder.getInt32Ty(), slot), GATE_WANTS_END));
        callRuntime(builder, "leave_nest", builder.getVoidTy(), {});
    }

    void insert(const Passage &passage)
    {
        if (passage.marker.kind == STEP_NEST)
            return insertAroundNest(passage);
        return passage.marker.kind == SD3_BEGIN ? insertEntry(passage) : insertExit(passage);
    }

    Gates &gates;
    Function &function;
    IRBuilder<> builder;
    IntegerType *word;
    std::optional<DominatorTree> earlyDominators;
    std::optional<Marker> lastWork;
    std::optional<size_t> nestDepth; // While in a record: the loops that are open around it.
    AllocaInst *nestWords = nullptr;
    SmallVector<Passage, 0> passages;
    SmallVector<Marker> allocations;
    DenseMap<uint32_t, Counters> counters;
    SmallVector<AllocaInst *> slots;
};

void Gates::add(Function &function)
{
    FunctionGates(*this, function).run();
}

} // namespace sd3
