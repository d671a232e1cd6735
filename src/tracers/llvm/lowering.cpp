#include "lowering.h"

#include "markers.h"
#include "stand_ins.h"
#include "system_code.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr int constructorPriority = 1;

// A segment's steps and the operands that they share.
class Segment
{
  public:
    void add(const Marker &marker, const DataLayout &layout)
    {
        described_step step{marker.kind, marker.id, 0, 0, 0, 0};
        std::tie(step.address_operand, step.address) = split(marker.address, layout);
        std::tie(step.size_operand, step.size) = split(marker.size, layout);
        steps.push_back(step);
        depthChange += int(marker.kind == SD3_BEGIN) - int(marker.kind == SD3_END_LOOP);
    }

    bool isNest() const
    {
        return !steps.empty() &&
               is_contained<uint32_t>({STEP_NEST, STEP_BARE_LOOP}, steps.front().kind);
    }

    SmallVector<described_step> steps;
    SmallVector<Value *> operands;
    int depthChange = 0;

  private:
    // An operand's number and a constant to add to it.
    std::pair<uint32_t, uint64_t> split(Value *value, const DataLayout &layout)
    {
        auto [operand, constant] = splitOperand(value, layout);
        if (!operand)
            return {0, constant};
        if (!is_contained(operands, operand))
            operands.push_back(operand);
        return {find(operands, operand) - operands.begin() + 1, constant};
    }
};

// Whether other records may be written while the instruction runs.
bool endsSegment(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallBase>(&instruction);
    return instruction.isTerminator() ||
           (call && (!isa<IntrinsicInst>(call) || call->doesNotReturn()));
}

// Calls the runtime and keeps the integer registers, so that the code around a call that is seldom
// made need not spill.
CallInst *callSeldom(IRBuilderBase &builder, StringRef name, Type *result,
                     ArrayRef<Value *> arguments)
{
    Module &module = *builder.GetInsertBlock()->getModule();
    Function *keeper = module.getFunction(("sd3." + name).str());
    if (!keeper) {
        SmallVector<Type *> types(map_range(arguments, [](Value *v) { return v->getType(); }));
        keeper = Function::Create(FunctionType::get(result, types, false),
                                  GlobalValue::InternalLinkage, "sd3." + name, module);
        keeper->setCallingConv(CallingConv::PreserveMost);
        for (Attribute::AttrKind kind : {Attribute::NoInline, Attribute::NoUnwind, Attribute::Cold})
            keeper->addFnAttr(kind);
        IRBuilder<> body(BasicBlock::Create(module.getContext(), "", keeper));
        Value *answer = callRuntime(body, name, result,
                                    SmallVector<Value *>(make_pointer_range(keeper->args())));
        body.CreateRet(result->isVoidTy() ? nullptr : answer);
    }
    CallInst *call = builder.CreateCall(keeper, arguments);
    call->setCallingConv(CallingConv::PreserveMost);
    return call;
}

class FunctionLowering
{
  public:
    FunctionLowering(Function &function, Description &description, GlobalVariable *thread,
                     GlobalVariable *firstSegment)
        : function(function), description(description), thread(thread), firstSegment(firstSegment),
          builder(function.getContext()), word(builder.getInt64Ty())
    {
    }

    void run()
    {
        SmallVector<Instruction *> instructions(make_pointer_range(llvm::instructions(function)));
        builder.SetInsertPointPastAllocas(&function);
        ownThread = builder.CreateThreadLocalAddress(thread);
        if (isSystemCode(function) || originalOf(function))
            caller = builder.CreateLoad(word, threadField(offsetof(thread_state, caller)));
        for (Instruction *instruction : instructions) {
            if (std::optional<Marker> marker = asMarker(*instruction)) {
                lowerMarker(*marker);
                instruction->eraseFromParent();
            } else if (endsSegment(*instruction)) {
                flushBefore(instruction);
            }
        }
    }

  private:
    Value *threadField(size_t offset)
    {
        return offset ? builder.CreatePtrAdd(ownThread, builder.getInt64(offset)) : ownThread;
    }

    void addToThreadField(size_t offset, Value *amount)
    {
        Value *field = threadField(offset);
        builder.CreateStore(builder.CreateAdd(builder.CreateLoad(word, field), amount), field);
    }

    Value *describe(ArrayRef<described_step> steps, size_t operandCount)
    {
        uint32_t index = description.addSegment(steps, static_cast<uint32_t>(1 + operandCount));
        return numberOf(index);
    }

    Value *numberOf(uint32_t segment)
    {
        return builder.CreateAdd(builder.CreateLoad(word, firstSegment), builder.getInt64(segment));
    }

    void sendIndex(const Marker &marker)
    {
        if (!indexSegment)
            indexSegment = description.addSegment({{SD3_INDEX, 0, 1, 2, 0, 0}}, 3, true);
        enterUnlikely(wantsDetails(builder));
        Value *start = marker.address;
        if (marker.id)
            start = builder.CreateUDiv(builder.CreatePtrToInt(start, word),
                                       builder.getInt64(marker.id));
        callSeldom(builder, "index", builder.getVoidTy(),
                   {numberOf(*indexSegment), start, marker.size});
    }

    void sendEdge(const Marker &marker, StringRef edge)
    {
        auto [segments, isNew] = callSegments.try_emplace(marker.id);
        auto add = [&](uint32_t kind, uint64_t unwinds) {
            return description.addSegment(
                {{SD3_WORK, 0, 0, 1, 0, 0}, {kind, marker.id, 0, 0, 0, unwinds}}, 2, true);
        };
        if (isNew) {
            segments->second = add(SD3_CALL, 0);
            add(SD3_RETURN, 0);
            add(SD3_RETURN, 1);
        }
        enterUnlikely(wantsDetails(builder));
        callSeldom(builder, edge, builder.getVoidTy(), numberOf(segments->second));
    }

    void lowerMarker(Marker marker)
    {
        bool isLoneIndex = marker.kind == SD3_INDEX && !pending.isNest();
        if (isLoneIndex ||
            is_contained<uint32_t>({MarkCallee, MarkCall, MarkReturn, MarkNoReturn, MarkHazardIf,
                                    MarkUnwind, STEP_NEST, STEP_BARE_LOOP, MarkEndOfNest},
                                   marker.kind) ||
            (!pending.isNest() && pending.steps.size() + (caller != nullptr) == MAX_SEGMENT_STEPS))
            flushBefore(marker.call);
        builder.SetInsertPoint(marker.call);
        if (isLoneIndex)
            return sendIndex(marker);
        switch (marker.kind) {
        case MarkCall:
            return sendEdge(marker, "call");
        case MarkReturn:
            return sendEdge(marker, "return");
        case MarkNoReturn:
            return sendEdge(marker, "adopt_call");
        case MarkProbe:
            return probe(marker);
        case MarkEndOfNest:
            return;
        case MarkCallee:
            return checkCallee(marker);
        case MarkHazardIf:
            return reportHazardIf(marker);
        case MarkLend:
            return lendSegments(marker);
        case MarkCaller:
            return setCaller(describe({{SD3_READ, marker.id, 0, 0, 0, 0}}, 0));
        case MarkSameCaller:
            return setCaller(caller);
        case MarkUnwind:
            return unwind(marker);
        case MarkDeferredWork:
            return addToThreadField(offsetof(thread_state, work), marker.size);
        case SD3_WORK:
            marker.size = withDeferredWork(marker.size);
            break;
        default:
            break;
        }
        pending.add(marker, function.getDataLayout());
    }

    void setCaller(Value *segment)
    {
        builder.CreateStore(segment, threadField(offsetof(thread_state, caller)));
    }

    Value *withDeferredWork(Value *work)
    {
        Value *field = threadField(offsetof(thread_state, work));
        Value *total = builder.CreateAdd(builder.CreateLoad(word, field), work);
        builder.CreateStore(builder.getInt64(0), field);
        return total;
    }

    void enterUnlikely(Value *condition)
    {
        MDNode *weights = MDBuilder(function.getContext()).createUnlikelyBranchWeights();
        builder.SetInsertPoint(
            SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, weights));
    }

    Value *describeHazard(uint32_t site, uint64_t kind)
    {
        return describe({{SD3_HAZARD, site, 0, 0, 0, kind}}, 0);
    }

    void reportHazardIf(const Marker &marker)
    {
        enterUnlikely(marker.address);
        callRuntime(builder, "run_segment", builder.getVoidTy(),
                    describeHazard(marker.id, cast<ConstantInt>(marker.size)->getZExtValue()));
    }

    // A thread that is not traced leaves the flag as it is, so that one that is will send it.
    void probe(const Marker &marker)
    {
        auto *wasSent =
            new GlobalVariable(*function.getParent(), builder.getInt8Ty(), false,
                               GlobalValue::PrivateLinkage, builder.getInt8(0), "sd3.probe");
        LoadInst *flag = builder.CreateLoad(builder.getInt8Ty(), wasSent);
        flag->setAtomic(AtomicOrdering::Unordered);
        enterUnlikely(builder.CreateAnd(builder.CreateIsNull(flag), marker.address));
        enterUnlikely(builder.CreateIsNotNull(
            builder.CreateLoad(builder.getPtrTy(), threadField(offsetof(thread_state, cursor)))));
        uint32_t segment = description.addSegment({{SD3_READ, marker.id, 0, 0, 0, 0}}, 1, true);
        callSeldom(builder, "reach", builder.getVoidTy(), {numberOf(segment), wasSent});
    }

    void lendSegments(const Marker &marker)
    {
        marker.call->getNextNode()->setOperand(0, describe({{SD3_READ, marker.id, 1, 2, 0, 0}}, 2));
        description.addSegment({{SD3_WRITE, marker.id, 1, 2, 0, 0}}, 3);
        describeHazard(marker.id, SD3_HAZARD_UNTRACED);
    }

    // The call that a callee's marker precedes, if a stand-in may take the callee's place in it.
    static CallBase *findRedirectable(const Marker &marker)
    {
        const auto *named = dyn_cast<Function>(marker.address);
        for (Instruction *next = marker.call->getNextNode(); next && (!named || hasStandIn(*named));
             next = next->getNextNode())
            if (auto *call = dyn_cast<CallBase>(next);
                call && !asMarker(*call) && is_contained(call->operand_values(), marker.address))
                return call;
        return nullptr;
    }

    // Each call site remembers the last callee that the runtime found to be traced.
    void checkCallee(const Marker &marker)
    {
        auto *known =
            new GlobalVariable(*function.getParent(), word, false, GlobalValue::PrivateLinkage,
                               builder.getInt64(0), "sd3.callee");
        LoadInst *last = builder.CreateLoad(word, known);
        last->setAtomic(AtomicOrdering::Unordered);
        Value *current = builder.CreateAdd(builder.CreatePtrToInt(marker.address, word),
                                           loadShared(builder, "sd3rt_code_epoch", word));
        CallBase *call = findRedirectable(marker);
        BasicBlock *wasKnown = builder.GetInsertBlock();
        enterUnlikely(builder.CreateICmpNE(last, current));
        CallInst *chosen =
            callRuntime(builder, "check_callee", builder.getPtrTy(),
                        {marker.address, known, describeHazard(marker.id, SD3_HAZARD_UNTRACED),
                         builder.getInt32(call != nullptr)});
        if (!call)
            return;
        builder.SetInsertPoint(marker.call);
        PHINode *callee = builder.CreatePHI(builder.getPtrTy(), 2);
        callee->addIncoming(marker.address, wasKnown);
        callee->addIncoming(chosen, chosen->getParent());
        if (call->getCalledOperand() == marker.address)
            call->setCalledOperand(callee);
        else
            call->replaceUsesOfWith(marker.address, callee);
    }

    // What a field was as the function began. It is in a volatile slot, to survive a longjmp.
    Value *fieldOnEntry(size_t offset)
    {
        AllocaInst *&slot = entrySlots[offset];
        if (!slot) {
            IRBuilderBase::InsertPointGuard guard(builder);
            builder.SetInsertPoint(ownThread->getNextNode());
            slot = builder.CreateAlloca(word);
            builder.CreateStore(builder.CreateLoad(word, threadField(offset)), slot, true);
        }
        return builder.CreateLoad(word, slot, true);
    }

    void unwind(const Marker &marker)
    {
        Value *leave = describe({{SD3_WORK, 0, 0, 1, 0, 0},
                                 {SD3_HAZARD, marker.id, 0, 0, 0, SD3_HAZARD_EARLY_EXIT},
                                 {SD3_END_LOOP, 0, 0, 0, 0, 0}},
                                1);
        Value *depth = builder.CreateAdd(fieldOnEntry(offsetof(thread_state, depth)), marker.size);
        callRuntime(builder, "unwind", builder.getVoidTy(),
                    {depth, leave, fieldOnEntry(offsetof(thread_state, calls))});
    }

    void flushBefore(Instruction *end)
    {
        if (pending.steps.empty())
            return;
        builder.SetInsertPoint(end);
        if (all_of(pending.steps,
                   [](const described_step &step) { return is_detail(step.kind); })) {
            enterUnlikely(wantsDetails(builder));
            callSeldom(builder, "inlined", builder.getVoidTy(),
                       numberOf(description.addSegment(pending.steps, 1, true)));
            pending = {};
            return;
        }
        if (caller)
            pending.add({STEP_CALLER, 0, caller, builder.getInt64(0), nullptr},
                        function.getDataLayout());
        if (pending.depthChange)
            addToThreadField(offsetof(thread_state, depth),
                             ConstantInt::getSigned(word, pending.depthChange));
        Value *cursor =
            builder.CreateLoad(builder.getPtrTy(), threadField(offsetof(thread_state, cursor)));
        builder.SetInsertPoint(
            SplitBlockAndInsertIfThen(builder.CreateIsNotNull(cursor), end->getIterator(), false));
        writeRecord(cursor);
        pending = {};
    }

    // The cursor moves last, so that after a crash the ring holds only whole records.
    void writeRecord(Value *cursor)
    {
        PointerType *pointer = builder.getPtrTy();
        Instruction *end = &*builder.GetInsertPoint();
        BasicBlock *hasRoom = end->getParent();
        Value *next = builder.CreateLoad(pointer, cursor, true);
        Value *limit = builder.CreateLoad(
            pointer, builder.CreatePtrAdd(cursor, builder.getInt64(offsetof(ring_cursor, limit))));
        enterUnlikely(builder.CreateICmpUGE(next, limit));
        Value *newCursor = callSeldom(builder, "make_room", pointer, {});
        Value *newNext = builder.CreateLoad(pointer, newCursor, true);
        BasicBlock *madeRoom = builder.GetInsertBlock();

        builder.SetInsertPoint(end);
        auto either = [&](Value *old, Value *fresh) {
            PHINode *choice = builder.CreatePHI(pointer, 2);
            choice->addIncoming(old, hasRoom);
            choice->addIncoming(fresh, madeRoom);
            return choice;
        };
        cursor = either(cursor, newCursor);
        next = either(next, newNext);
        pending.operands.insert(pending.operands.begin(),
                                describe(pending.steps, pending.operands.size()));
        for (auto [index, operand] : enumerate(pending.operands))
            builder.CreateStore(operand, builder.CreateConstGEP1_64(word, next, index), true);
        builder.CreateStore(builder.CreateConstGEP1_64(word, next, pending.operands.size()), cursor,
                            true);
    }

    Function &function;
    Description &description;
    GlobalVariable *thread;
    GlobalVariable *firstSegment;
    IRBuilder<> builder;
    IntegerType *word;
    Segment pending;
    Instruction *ownThread = nullptr;
    SmallDenseMap<size_t, AllocaInst *> entrySlots;
    DenseMap<uint32_t, uint32_t> callSegments; // By site: the first of enum call_segment.
    std::optional<uint32_t> indexSegment;
    Value *caller = nullptr; // Only in system code.
};

GlobalVariable *privateConstant(Module &module, Constant *value, StringRef name)
{
    return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value,
                              name);
}

// The address of this very body, whichever definition the linker chooses for its name.
Constant *addressOfBody(Function *function)
{
    if (function->hasLocalLinkage())
        return function;
    return GlobalAlias::create(GlobalValue::PrivateLinkage, function->getName() + ".body",
                               function);
}

} // namespace

Lowering::Lowering(Module &module, Description &description)
    : module(module), description(description)
{
    IRBuilder<> builder(module.getContext());
    thread = new GlobalVariable(module, ArrayType::get(builder.getInt8Ty(), sizeof(thread_state)),
                                false, GlobalValue::ExternalLinkage, nullptr, "sd3rt_thread",
                                nullptr, GlobalValue::InitialExecTLSModel);
    thread->setAlignment(Align(alignof(thread_state)));
    firstSegment =
        new GlobalVariable(module, builder.getInt64Ty(), false, GlobalValue::PrivateLinkage,
                           builder.getInt64(UNREGISTERED_SEGMENT), "sd3.first_segment");
}

void Lowering::lower(Function &function)
{
    FunctionLowering(function, description, thread, firstSegment).run();
}

void Lowering::registerModule(ArrayRef<Function *> callable)
{
    IRBuilder<> builder(module.getContext());
    std::string bytes = description.serialize();
    GlobalVariable *described = privateConstant(
        module, ConstantDataArray::getString(module.getContext(), bytes, false), "sd3.description");
    described->setAlignment(Align(sizeof(uint64_t)));
    SmallVector<Constant *> addresses; // Each three are a `struct traced_function`.
    for (Function *function : callable) {
        Constant *original = originalOf(*function);
        addresses.append({addressOfBody(function), function,
                          original ? original : ConstantPointerNull::get(builder.getPtrTy())});
    }
    GlobalVariable *functions = privateConstant(
        module, ConstantArray::get(ArrayType::get(builder.getPtrTy(), addresses.size()), addresses),
        "sd3.functions");

    auto define = [&](StringRef name) {
        Function *function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                              GlobalValue::InternalLinkage, name, module);
        builder.SetInsertPoint(ReturnInst::Create(
            module.getContext(), BasicBlock::Create(module.getContext(), "", function)));
        return function;
    };
    appendToGlobalCtors(module, define("sd3.register"), constructorPriority);
    Value *first = callRuntime(
        builder, "register_module", builder.getInt64Ty(),
        {builder.getInt32(PROTOCOL_VERSION), described, builder.getInt64(bytes.size())});
    builder.CreateStore(first, firstSegment);
    builder.CreateStore(callRuntime(builder, "is_detailed", builder.getInt32Ty(), {}),
                        detailFlag(module));
    callRuntime(builder, "add_functions", builder.getVoidTy(),
                {functions, builder.getInt64(callable.size())});

    // Only a shared library can be unloaded.
    if (module.getPICLevel() == PICLevel::NotPIC || module.getPIELevel() != PIELevel::Default)
        return;
    appendToGlobalDtors(module, define("sd3.unregister"), constructorPriority);
    callRuntime(builder, "remove_functions", builder.getVoidTy(),
                {functions, builder.getInt64(callable.size())});
}

} // namespace sd3
