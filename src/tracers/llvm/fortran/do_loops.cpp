// Every loop that flang makes counts a phi down to zero, those of array syntax too. Only a `do`
// also steps a variable: through a second phi, or in memory if its body has jumps.
#include "fortran.h"

#include "../library_model.h"
#include "../source_text.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr StringLiteral stepTag = "sd3.do-step";

bool countsDown(const Loop &loop)
{
    BasicBlock *latch = loop.getLoopLatch();
    Value *trips = nullptr;
    if (!latch || !latch->getSingleSuccessor() ||
        !match(loop.getHeader()->getTerminator(),
               m_Br(m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(trips), m_Zero()), m_BasicBlock(),
                    m_BasicBlock())))
        return false;
    auto *counter = dyn_cast<PHINode>(trips);
    return counter && counter->getParent() == loop.getHeader() &&
           match(counter->getIncomingValueForBlock(latch), m_Sub(m_Specific(counter), m_One()));
}

// The address of the variable, if `next` is its value plus a step.
Value *steppedVariable(Value *next)
{
    Value *address = nullptr;
    return match(next, m_Add(m_Load(m_Value(address)), m_Value())) ? address : nullptr;
}

// Flang stores the phi at the top of the body and after the loop.
StoreInst *stepInMemory(PHINode &value, const Loop &loop)
{
    Value *next = value.getIncomingValueForBlock(loop.getLoopLatch());
    Value *variable = steppedVariable(next);
    if (!variable || value.use_empty() || !all_of(value.users(), [&](const User *user) {
            return isa<StoreInst>(user) && getLoadStorePointerOperand(user) == variable;
        }))
        return nullptr;
    StoreInst *step = nullptr;
    for (auto [incoming, from] : zip(value.incoming_values(), value.blocks())) {
        IRBuilder<> builder(from->getTerminator());
        builder.SetCurrentDebugLocation(loop.getHeader()->getTerminator()->getDebugLoc());
        StoreInst *store = builder.CreateStore(incoming, variable);
        step = loop.contains(from) ? store : step;
    }
    for (User *store : make_early_inc_range(value.users()))
        cast<Instruction>(store)->eraseFromParent();
    value.eraseFromParent();
    return step;
}

StoreInst *findOrMakeStep(const Loop &loop)
{
    BasicBlock *header = loop.getHeader();
    if (hasSingleElement(header->phis())) {
        auto *last =
            dyn_cast_or_null<StoreInst>(loop.getLoopLatch()->getTerminator()->getPrevNode());
        return last && steppedVariable(last->getValueOperand()) == last->getPointerOperand() &&
                       !last->getPointerOperand()->getName().contains(".tmp")
                   ? last
                   : nullptr;
    }
    for (PHINode &value : header->phis())
        if (StoreInst *step = stepInMemory(value, loop))
            return step;
    return nullptr;
}

// The index of a `do concurrent` or a `forall` is no variable of the procedure.
void forgetConstructIndices(const Loop &loop)
{
    for (BasicBlock *block : loop.blocks())
        for (Instruction &instruction : *block) {
            Value *index = nullptr;
            Value *storage = nullptr;
            if (!match(&instruction, m_Store(m_TruncOrSelf(m_Value(index)), m_Value(storage))) ||
                !isa<PHINode>(index) || cast<PHINode>(index)->getParent() != loop.getHeader() ||
                !isa<AllocaInst>(storage) || count_if(storage->users(), IsaPred<StoreInst>) != 1)
                continue;
            for (DbgVariableRecord *record : findDVRDeclares(storage))
                if (record->getVariable()->getLine() == instruction.getDebugLoc().getLine()) {
                    record->eraseFromParent();
                    storage->setName("index.tmp");
                }
        }
}

// A callee may not change the variable, so a copy does as well, and lets it live in a register.
void passCopies(const Loop &loop, StoreInst &step)
{
    Value *variable = step.getPointerOperand();
    Type *type = step.getValueOperand()->getType();
    for (Use &use : make_early_inc_range(variable->uses()))
        if (auto *call = dyn_cast<CallBase>(use.getUser()); call && loop.contains(call)) {
            IRBuilder<> builder(&step.getFunction()->getEntryBlock().front());
            Value *copy = builder.CreateAlloca(type, nullptr, "argument.tmp");
            builder.SetInsertPoint(call);
            builder.CreateStore(builder.CreateLoad(type, variable), copy);
            use.set(copy);
        }
}

// The standard forbids overflow. Knowing that of `i + 1` makes subscripts affine.
void ruleOutOverflow(const Loop &loop, StoreInst &step)
{
    for (User *load : step.getPointerOperand()->users())
        if (isa<LoadInst>(load) && loop.contains(cast<LoadInst>(load)))
            for (User *user : load->users())
                if (user == step.getValueOperand() ||
                    ((match(user, m_Add(m_Value(), m_ConstantInt())) ||
                      match(user, m_Sub(m_Value(), m_ConstantInt()))) &&
                     all_of(user->users(), IsaPred<SExtInst>)))
                    cast<Instruction>(user)->setHasNoSignedWrap();
}

void setRange(const Loop &loop, DILocation *start)
{
    unsigned last = start->getLine();
    for (const BasicBlock *block : loop.blocks())
        for (const Instruction &instruction : *block)
            if (const DILocation *where = instruction.getDebugLoc();
                where && where->getFile() == start->getFile())
                last = std::max(last, where->getLine());
    LLVMContext &context = start->getContext();
    MDNode *id = MDNode::getDistinct(
        context, {nullptr, start, DILocation::get(context, last, UINT16_MAX, start->getScope())});
    id->replaceOperandWith(0, id);
    loop.setLoopID(id);
}

bool callsProcedure(const BasicBlock *block)
{
    return any_of(*block, [](const Instruction &instruction) {
        const auto *call = dyn_cast<CallBase>(&instruction);
        return call && !isa<IntrinsicInst>(call) && !findLibraryEffects(*call) &&
               !isFortranRuntimeCall(*call);
    });
}

class Reshaper
{
  public:
    Reshaper(Function &function, SourceText &text)
        : function(function), text(text), dominators(function), loops(dominators)
    {
    }

    void run()
    {
        for (Loop *loop : loops.getLoopsInPreorder()) {
            if (countsDown(*loop))
                reshapeCounted(*loop);
            else if (!isa<PHINode>(loop->getHeader()->front()))
                placeEndless(*loop);
        }
        for (Loop *loop : loops.getLoopsInPreorder())
            if (findDoStep(*loop) && none_of(loop->blocks(), callsProcedure))
                for (Loop *inner : loop->getLoopsInPreorder())
                    if (StoreInst *step = findDoStep(*inner))
                        localize(*loop, *step);
    }

  private:
    void reshapeCounted(Loop &loop)
    {
        BasicBlock *header = loop.getHeader();
        DILocation *start = header->getTerminator()->getDebugLoc();
        if (!loop.getLoopPreheader())
            InsertPreheaderForLoop(&loop, &dominators, &loops, nullptr, false);
        StoreInst *step = start && loop.getLoopPreheader() ? findOrMakeStep(loop) : nullptr;
        if (!step)
            return forgetConstructIndices(loop);
        step->setMetadata(stepTag, MDNode::get(function.getContext(), {}));
        header->setName("for.cond");
        giveOwnBody(loop)->setName("for.body");
        setRange(loop, start);
        passCopies(loop, *step);
        ruleOutOverflow(loop, *step);
    }

    // The body may start with another loop.
    BasicBlock *giveOwnBody(Loop &loop)
    {
        auto *test = dyn_cast<BranchInst>(loop.getHeader()->getTerminator());
        if (!test || !test->isConditional())
            return nullptr;
        BasicBlock *body = test->getSuccessor(loop.contains(test->getSuccessor(0)) ? 0 : 1);
        return body->getSinglePredecessor() || body == loop.getHeader()
                   ? body
                   : SplitEdge(loop.getHeader(), body, &dominators, &loops);
    }

    // A bare `do` leaves no instruction, so it is looked for above the body's first.
    void placeEndless(Loop &loop)
    {
        giveOwnBody(loop);
        auto first =
            find_if(*loop.getHeader(), [](Instruction &i) { return bool(i.getDebugLoc()); });
        if (first == loop.getHeader()->end())
            return;
        DILocation *where = first->getDebugLoc();
        unsigned line = where->getLine();
        while (line > 1 && !text.from(where->getFile(), line).empty() &&
               comment.match(text.line(where->getFile(), --line))) {
        }
        StringRef above = text.line(where->getFile(), line);
        if (!bareDo.match(above))
            return;
        loop.getHeader()->setName("for.cond");
        auto column = static_cast<unsigned>(above.size() - above.ltrim().size() + 1);
        setRange(loop, DILocation::get(where->getContext(), line, column, where->getScope()));
    }

    // No clause can cover what a host or a common block holds, so a nest that calls nothing counts
    // in a local of the same name, and stores its value afterwards.
    void localize(Loop &nest, StoreInst &step)
    {
        Value *shared = step.getPointerOperand();
        DbgVariableRecord *record = isa<AllocaInst, Argument>(shared) ? nullptr : recordOf(shared);
        if (!record)
            return;
        formDedicatedExitBlocks(&nest, &dominators, &loops, nullptr, false);
        Type *type = step.getValueOperand()->getType();
        IRBuilder<> builder(&function.getEntryBlock().front());
        AllocaInst *local = builder.CreateAlloca(type);
        DbgVariableRecord *declaration = record->clone();
        declaration->replaceVariableLocationOp(shared, local);
        local->getParent()->insertDbgRecordAfter(declaration, local);

        Instruction *first = nest.getLoopPreheader()->getTerminator()->getPrevNode();
        shared->replaceUsesWithIf(local, [&](Use &use) {
            auto *user = dyn_cast<Instruction>(use.getUser());
            return user && (nest.contains(user) || (user == first && &step == findDoStep(nest)));
        });
        if (&step != findDoStep(nest)) {
            builder.SetInsertPoint(first);
            builder.SetCurrentDebugLocation({});
            builder.CreateStore(builder.CreateLoad(type, shared), local);
        }
        SmallVector<BasicBlock *> exits;
        nest.getUniqueExitBlocks(exits);
        for (BasicBlock *exit : exits) {
            builder.SetInsertPoint(exit->getFirstInsertionPt());
            builder.SetCurrentDebugLocation(step.getDebugLoc());
            builder.CreateStore(builder.CreateLoad(type, local), shared);
        }
    }

    DbgVariableRecord *recordOf(const Value *address) const
    {
        for (BasicBlock &block : function)
            for (Instruction &instruction : block)
                for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                    if (record.isDbgDeclare() && record.getAddress() == address)
                        return &record;
        return nullptr;
    }

    Function &function;
    SourceText &text;
    DominatorTree dominators;
    LoopInfo loops;
    Regex comment{"^([[:space:]]*(!.*)?|[c*]([^[:alnum:]_].*)?)$", Regex::IgnoreCase};
    Regex bareDo{"^[[:space:]0-9]*([[:alnum:]_]+ *: *)?do[ 0-9]*(!.*)?$", Regex::IgnoreCase};
};

} // namespace

void reshapeDoLoops(Function &function, SourceText &text)
{
    Reshaper(function, text).run();
}

StoreInst *findDoStep(const Loop &loop)
{
    BasicBlock *latch = loop.getLoopLatch();
    Instruction *last = latch ? latch->getTerminator()->getPrevNode() : nullptr;
    return last && last->getMetadata(stepTag) ? cast<StoreInst>(last) : nullptr;
}

} // namespace sd3
