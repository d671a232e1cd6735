#include "nest_facts.h"

#include "fortran/do_form.h"
#include "fortran/fortran.h"
#include "inductions.h"
#include "library_model.h"
#include "loop_form.h"
#include "names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr unsigned deepestExpression = 64;

// How a value changes. The greater of two covers both.
enum class Change : uint8_t {
    None,
    WithOwnCounter, // Affinely, and with nothing else.
    Affine,         // Or as the greatest or least of affine values.
    Other
};

// The assignment whose value the counter has as the loop begins, if every way in passes it.
StoreInst *findStart(const LoopShape &shape, const DominatorTree &dominators)
{
    for (BasicBlock *block = shape.loop->getLoopPredecessor(); block;) {
        for (Instruction &instruction : reverse(*block))
            if (auto *store = dyn_cast<StoreInst>(&instruction);
                store && store->getPointerOperand() == shape.counter->storage)
                return store;
        BasicBlock *before = block->getSinglePredecessor();
        // The arms of a `?:` in a range's end assign nothing of the counter's.
        if (!before && isRangeBased(shape) && !block->isEntryBlock())
            before = dominators.getNode(block)->getIDom()->getBlock();
        block = before;
    }
    return nullptr;
}

// Flang counts the trips before the loop begins.
Value *findDoTrips(const Loop &loop)
{
    return findDoStep(loop) ? cast<PHINode>(loop.getHeader()->front())
                                  .getIncomingValueForBlock(loop.getLoopPreheader())
                            : nullptr;
}

// As a macro's argument is when the macro uses it twice.
bool isSameExpression(const Value *a, const Value *b, unsigned depth = deepestExpression)
{
    if (a == b)
        return true;
    const auto *first = dyn_cast<Instruction>(a);
    const auto *second = dyn_cast<Instruction>(b);
    if (!first || !second || depth == 0 || isa<AllocaInst>(first) ||
        !first->isSameOperationAs(second))
        return false;
    if (const auto *choice = dyn_cast<PHINode>(first)) {
        const BranchInst *one = findFork(*choice);
        const BranchInst *other = findFork(*cast<PHINode>(second));
        if (!one || !other ||
            !isSameExpression(one->getCondition(), other->getCondition(), depth - 1))
            return false;
    }
    return equal(first->operand_values(), second->operand_values(),
                 [&](const Value *x, const Value *y) { return isSameExpression(x, y, depth - 1); });
}

bool choosesExtreme(const Value *condition, const Value *one, const Value *other)
{
    const auto *compare = dyn_cast<ICmpInst>(condition);
    auto compares = [&](const Value *left, const Value *right) {
        return isSameExpression(compare->getOperand(0), left) &&
               isSameExpression(compare->getOperand(1), right);
    };
    return compare && compare->isRelational() && (compares(one, other) || compares(other, one));
}

std::string nameOfMemory(const Variables &variables, const Instruction &access)
{
    return isFortran(variables.module())
               ? placeOf(variables, access)
               : nameOfAccess(
                     variables, const_cast<Value *>(getLoadStorePointerOperand(&access)),
                     variables.layout()
                         .getTypeStoreSize(getLoadStoreType(const_cast<Instruction *>(&access)))
                         .getKnownMinValue());
}

// Exceptions and failed assertions aside.
bool leavesOtherwise(const LoopShape &shape, const BasicBlock *block)
{
    return block->getTerminator() != shape.test &&
           any_of(successors(block), [&](const BasicBlock *next) {
               return !shape.loop->contains(next) && !next->isEHPad() &&
                      !isa<UnreachableInst>(next->getTerminator());
           });
}

bool isEnteredEachTrip(const LoopShape &parent, const Loop &loop, const DominatorTree &dominators)
{
    return all_of(parent.loop->blocks(), [&](const BasicBlock *block) {
        return dominators.dominates(loop.getHeader(), block) ||
               (!parent.loop->isLoopLatch(block) && !leavesOtherwise(parent, block));
    });
}

// Only then can two headings change places: it alone assigns its counter, and assigns nothing else.
bool hasPlainHeading(const LoopShape &shape)
{
    BasicBlock *header = shape.loop->getHeader();
    BasicBlock *latch = shape.loop->getLoopLatch();
    if (!shape.counter || !latch || !isNamed(header, "for.cond"))
        return false;
    if (findDoStep(*shape.loop))
        return true;
    auto isInHeading = [&](const BasicBlock *block) {
        return block == header || (block == latch && isNamed(latch, "for.inc"));
    };
    return all_of(shape.loop->blocks(), [&](const BasicBlock *block) {
        return all_of(*block, [&](const Instruction &store) {
            return !isa<StoreInst>(store) || (getLoadStorePointerOperand(&store) ==
                                              shape.counter->storage) == isInHeading(block);
        });
    });
}

// As in `{ int j; for (j = 0; ...`.
bool isDeclaredApart(const LoopShape &shape)
{
    return shape.start &&
           any_of(findDVRDeclares(shape.counter->storage), [&](const DbgVariableRecord *record) {
               return shape.loop->getParentLoop()->contains(record->getParent()) &&
                      !isAtOrBefore(*shape.start, *record->getDebugLoc());
           });
}

// Checks that the parent's body has nothing but the loop and what its heading computes.
class BodyCheck
{
  public:
    BodyCheck(const Variables &variables, const LoopShape &parent, const LoopShape &shape)
        : variables(variables), parent(parent), shape(shape)
    {
    }

    bool run(StoreInst &start, const DominatorTree &dominators)
    {
        if (parent.loop->getSubLoops().size() != 1 || !hasPlainHeading(parent) ||
            !hasPlainHeading(shape))
            return false;
        SmallVector<BasicBlock *> own(
            make_filter_range(parent.loop->blocks(), [&](BasicBlock *block) {
                return !shape.loop->contains(block) && dominators.dominates(parent.body, block);
            }));
        findElement();
        heading.insert(&start);
        add(findDoTrips(*shape.loop));
        for (BasicBlock *block : own)
            for (Instruction &instruction : *block)
                if (auto *store = dyn_cast<StoreInst>(&instruction);
                    store && isPartOfHeading(*store))
                    heading.insert(store);
        addInputs();
        return all_of(own, [&](BasicBlock *block) {
            return !leavesOtherwise(parent, block) && all_of(*block, [&](Instruction &at) {
                return belongs(at) && !declaresOther(at);
            });
        });
    }

  private:
    // The variable that a loop over a range sets to each element.
    void findElement()
    {
        if (!isRangeBased(parent))
            return;
        for (Instruction &instruction : *parent.body)
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                element = element ? element : record.getAddress();
    }

    // Of either loop.
    bool isPartOfHeading(StoreInst &store)
    {
        Value *target = store.getPointerOperand();
        if (target == parent.counter->storage)
            return true;
        if (target == element)
            return !std::exchange(hasSetElement, true);
        const Variable *variable = variables.inRegister(target);
        return variable && variable->isCompilerTemporary();
    }

    void add(Value *value)
    {
        if (auto *instruction = dyn_cast_or_null<Instruction>(value);
            instruction && parent.loop->contains(instruction))
            heading.insert(instruction);
    }

    void addInputs()
    {
        for (size_t i = 0; i < heading.size(); i++) {
            for (Value *operand : heading[i]->operand_values())
                add(operand);
            if (const auto *choice = dyn_cast<PHINode>(heading[i]))
                add(const_cast<BranchInst *>(findFork(*choice)));
        }
    }

    bool belongs(Instruction &instruction) const
    {
        if (heading.contains(&instruction) || instruction.isLifetimeStartOrEnd())
            return true;
        if (const auto *branch = dyn_cast<BranchInst>(&instruction))
            return branch->isUnconditional();
        return !instruction.isTerminator() && !isa<CallBase, AllocaInst>(instruction) &&
               !instruction.mayHaveSideEffects();
    }

    bool declaresOther(Instruction &instruction) const
    {
        return any_of(filterDbgVars(instruction.getDbgRecordRange()),
                      [&](DbgVariableRecord &record) {
                          const Variable *declared = variables.find(record.getAddress());
                          return declared && declared != shape.counter &&
                                 declared->storage != element && !declared->isCompilerTemporary();
                      });
    }

    const Variables &variables;
    const LoopShape &parent;
    const LoopShape &shape;
    SmallSetVector<Instruction *, 32> heading;
    const Value *element = nullptr;
    bool hasSetElement = false;
};

} // namespace

// Finds how a loop's start, bound and step change during one invocation of a loop around it.
class BoundsCheck
{
  public:
    BoundsCheck(NestReader &reader, const LoopShape &shape, NestReader::KnownLoop &outermost)
        : reader(reader), variables(reader.variables), shape(shape), outermost(outermost),
          region(*outermost.shape.loop)
    {
    }

    Change run(StoreInst &start, const Counter &counter)
    {
        if (changeOf(counter.step) != Change::None)
            return Change::Other;
        Change first = changeOf(start.getValueOperand());
        if (first == Change::WithOwnCounter)
            return Change::Other;
        if (Value *trips = findDoTrips(*shape.loop))
            return std::max(first, changeOfTrips(trips));
        return std::max(first, changeOfTest(shape.test->getCondition()));
    }

  private:
    // They are the distance to the bound, over the step.
    Change changeOfTrips(Value *trips)
    {
        Value *step = nullptr;
        if (match(trips, m_SDiv(m_Value(), m_Value(step))) && changeOf(step) == Change::None)
            trips = cast<Instruction>(trips)->getOperand(0);
        Change change = changeOf(trips);
        return change == Change::WithOwnCounter ? Change::Other : change;
    }

    Change changeOfTest(Value *condition)
    {
        while (match(condition, m_Not(m_Value(condition)))) {
        }
        if (auto *both = dyn_cast<PHINode>(condition))
            return changeOfBoth(*both);
        auto *compare = dyn_cast<ICmpInst>(condition);
        return compare ? changeOfOperands(*compare) : changeOf(condition);
    }

    // `a && b && c`, whose bound is the least of theirs.
    Change changeOfBoth(PHINode &both)
    {
        Change change = Change::None;
        for (auto [term, from] : zip(both.incoming_values(), both.blocks())) {
            auto *fork = dyn_cast<BranchInst>(from->getTerminator());
            bool stopsEarly = match(term.get(), m_Zero());
            if (!fork || fork->isConditional() != stopsEarly ||
                !isNamed(both.getParent(), "land.end") ||
                (from != shape.loop->getHeader() && !from->getSinglePredecessor()))
                return Change::Other;
            change = std::max(change, changeOfTest(stopsEarly ? fork->getCondition() : term.get()));
        }
        return change;
    }

    Change changeOfOperands(Instruction &instruction)
    {
        Change change = Change::None;
        for (Value *operand : instruction.operand_values())
            change = std::max(change, changeOf(operand));
        return change;
    }

    Change changeOf(Value *value)
    {
        auto *instruction = dyn_cast<Instruction>(value);
        if (!instruction || !region.contains(instruction))
            return isInvariant(variables, region, value) ? Change::None : Change::Other;
        if (auto [known, isNew] = changes.try_emplace(value, Change::Other); !isNew)
            return known->second;
        if (depth == deepestExpression)
            return Change::Other;
        depth++;
        Change change = derive(*instruction);
        depth--;
        return changes[value] = change;
    }

    Change derive(Instruction &instruction)
    {
        if (instruction.isVolatile() || instruction.isAtomic() || isa<AllocaInst>(instruction))
            return Change::Other;
        if (auto *load = dyn_cast<LoadInst>(&instruction))
            return changeOfLoad(*load);
        Change inputs = changeOfOperands(instruction);
        if (auto *choice = dyn_cast<PHINode>(&instruction)) {
            const BranchInst *fork = findFork(*choice);
            return fork ? changeOfChoice(fork->getCondition(), choice->getIncomingValue(0),
                                         choice->getIncomingValue(1))
                        : Change::Other;
        }
        if (auto *choice = dyn_cast<SelectInst>(&instruction))
            return changeOfChoice(choice->getCondition(), choice->getTrueValue(),
                                  choice->getFalseValue());
        if (auto *call = dyn_cast<CallBase>(&instruction);
            call && !isa<IntrinsicInst>(call) &&
            (hasCounterInMemory() || (findLibraryEffects(*call) && !isPureCall(*call))))
            return Change::Other;
        return inputs == Change::None || keepsAffine(instruction) ? inputs : Change::Other;
    }

    Change changeOfChoice(Value *condition, Value *one, Value *other)
    {
        return changeOf(condition) == Change::None || choosesExtreme(condition, one, other)
                   ? std::max(changeOf(one), changeOf(other))
                   : Change::Other;
    }

    bool keepsAffine(Instruction &instruction)
    {
        auto isFixed = [&](unsigned i) {
            return changeOf(instruction.getOperand(i)) == Change::None;
        };
        switch (instruction.getOpcode()) {
        case Instruction::Mul:
            return isFixed(0) || isFixed(1);
        case Instruction::Shl:
            return isFixed(1);
        case Instruction::Trunc:
            return instruction.getType()->getScalarSizeInBits() >= 32;
        default:
            return isa<SExtInst, ZExtInst, GetElementPtrInst, PtrToIntInst, MinMaxIntrinsic>(
                       instruction) ||
                   is_contained({Instruction::Add, Instruction::Sub}, instruction.getOpcode());
        }
    }

    // From the parent to the outermost.
    SmallVector<const NestReader::KnownLoop *> loopsAround() const
    {
        SmallVector<const NestReader::KnownLoop *> around;
        for (const Loop *loop = shape.loop; loop != &region;)
            around.push_back(&reader.loops.at(loop = loop->getParentLoop()));
        return around;
    }

    // A pointer or a callee may then read it, and a counter's dependences are excused.
    bool hasCounterInMemory() const
    {
        return any_of(loopsAround(), [](const NestReader::KnownLoop *outer) {
            return outer->shape.counter && !outer->shape.counter->inRegister;
        });
    }

    // Whether a load of an outer loop's counter is always the same distance from that loop's index.
    bool followsIndex(const NestReader::KnownLoop &outer, const LoadInst &load) const
    {
        SmallVector<StoreInst *> steps =
            accessesIn<StoreInst>(*outer.shape.loop, *outer.shape.counter);
        return outer.hasIndex && steps.size() == 1 && outer.shape.loop->contains(&load) &&
               none_of(*outer.shape.loop,
                       [&](const Loop *inner) { return inner->contains(steps.front()); });
    }

    Change changeOfLoad(LoadInst &load)
    {
        const Variable *variable = variables.namedBy(&load);
        if (variable == shape.counter)
            return shape.loop->contains(&load) ? Change::WithOwnCounter : Change::Other;
        SmallVector<StoreInst *> stores;
        if (variable)
            stores = accessesIn<StoreInst>(region, *variable);
        for (const NestReader::KnownLoop *outer : loopsAround())
            if (variable && variable == outer->shape.counter)
                return followsIndex(*outer, load) ? Change::Affine : Change::Other;
        if (variable && variable->inRegister)
            return stores.empty() ? Change::None : changeOfAssigned(load, stores);
        bool isFixed = changeOf(load.getPointerOperand()) == Change::None && stores.empty() &&
                       (variable || !hasCounterInMemory()) && !reader.assigns(outermost, load);
        return isFixed ? Change::None : Change::Other;
    }

    // As in `int end = start + size;`, ahead of the loop.
    Change changeOfAssigned(const LoadInst &load, ArrayRef<StoreInst *> stores)
    {
        StoreInst *store = stores.front();
        bool isInOtherLoop = any_of(loopsAround(), [&](const NestReader::KnownLoop *outer) {
            return any_of(*outer->shape.loop, [&](const Loop *inner) {
                return inner->contains(store) &&
                       (inner == shape.loop || !inner->contains(shape.loop));
            });
        });
        return stores.size() == 1 && !isInOtherLoop && reader.dominators.dominates(store, &load)
                   ? changeOf(store->getValueOperand())
                   : Change::Other;
    }

    NestReader &reader;
    const Variables &variables;
    const LoopShape &shape;
    NestReader::KnownLoop &outermost;
    const Loop &region;
    DenseMap<const Value *, Change> changes;
    unsigned depth = 0;
};

bool NestReader::assigns(KnownLoop &known, const LoadInst &load)
{
    if (!known.written) {
        known.written.emplace();
        for (const BasicBlock *block : known.shape.loop->blocks())
            for (const Instruction &store : *block)
                if (isa<StoreInst>(store) &&
                    !variables.inRegister(getLoadStorePointerOperand(&store)))
                    known.written->insert(nameOfMemory(variables, store));
    }
    std::string name = nameOfMemory(variables, load);
    return !StringRef(name).rtrim(':').empty() && known.written->contains(name);
}

NestFacts NestReader::read(const LoopShape &shape, const std::optional<Counter> &counter)
{
    const Loop &loop = *shape.loop;
    loops.insert({&loop, {shape, counter.has_value(), std::nullopt}});
    NestFacts facts = {SD3_LOOP_READ, 0, 0};
    auto outer = loops.find(loop.getParentLoop());
    bool isEntered = outer == loops.end()
                         ? loop.isOutermost()
                         : isEnteredEachTrip(outer->second.shape, loop, dominators);
    if (isEntered && shape.test && !shape.jumpsOut)
        facts.flags |= SD3_LOOP_UNCONDITIONAL;

    if (shape.counter && !loop.isInnermost() && !hasSteadyStart(variables, shape))
        facts.flags |= SD3_LOOP_UNSTEADY_START;

    StoreInst *start =
        shape.counter && outer != loops.end() ? findStart(shape, dominators) : nullptr;
    if (!start || !loop.getParentLoop()->contains(start))
        return facts;
    if (isEntered && BodyCheck(variables, outer->second.shape, shape).run(*start, dominators))
        facts.flags |= SD3_LOOP_WHOLE_BODY;
    if (!isRangeBased(shape) && isDeclaredApart(shape))
        facts.flags |= SD3_LOOP_DECLARED_APART;
    for (; counter && outer != loops.end(); outer = loops.find(outer->first->getParentLoop())) {
        Change change = BoundsCheck(*this, shape, outer->second).run(*start, *counter);
        if (change == Change::Other)
            break;
        facts.fixedLevels += change < Change::Affine && facts.fixedLevels == facts.affineLevels;
        facts.affineLevels++;
    }
    return facts;
}

} // namespace sd3
