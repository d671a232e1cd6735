#include "memory_variables.h"

#include "flow.h"
#include "fortran/fortran.h"
#include "inductions.h"
#include "loans.h"
#include "sections.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

// No thread's stack would hold a copy of more.
constexpr uint64_t largestVariable = uint64_t(16) << 20;
// The most that is worth copying for the sake of one element.
constexpr uint64_t largestStandIn = uint64_t(1) << 20;
// Watching a larger static only for `lastprivate` would slow many accesses for a rare gain.
constexpr uint64_t largestWatchedScratch = uint64_t(64) << 10;

// Whether a thread's copy is just bytes, which it may assign.
bool isPlainData(const DIType *type)
{
    if (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
        if (is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_restrict_type, dwarf::DW_TAG_member,
                          dwarf::DW_TAG_inheritance},
                         derived->getTag()))
            return derived->isStaticMember() || isPlainData(derived->getBaseType());
        return derived->getTag() == dwarf::DW_TAG_pointer_type;
    }
    const auto *composite = dyn_cast_or_null<DICompositeType>(type);
    if (!composite)
        return isa_and_nonnull<DIBasicType, DIStringType>(type);
    if (const DICompositeType *array = asArray(type))
        return !array->getRawDataLocation() && isPlainData(array->getBaseType());
    return !composite->isForwardDecl() && !composite->isTypePassByReference() &&
           !(composite->getFlags() & DINode::FlagNonTrivial) &&
           all_of(composite->getElements(), [](const DINode *element) {
               const auto *member = dyn_cast<DIDerivedType>(element);
               return !member || member->getTag() == dwarf::DW_TAG_variable || isPlainData(member);
           });
}

Type *elementOf(Type *type)
{
    while (type->isArrayTy())
        type = type->getArrayElementType();
    return type;
}

// The loads, stores and calls that use an address, or a subscript or member of it.
void collectAccesses(Instruction *user, SmallVector<Instruction *> &accesses)
{
    if (!isa<GetElementPtrInst>(user))
        return accesses.push_back(user);
    for (User *next : user->users())
        collectAccesses(cast<Instruction>(next), accesses);
}

class Declarer
{
  public:
    Declarer(Objects &objects, const Variables &variables, const LoopShape &shape,
             ArrayRef<Scalar> registers)
        : objects(objects), variables(variables), shape(shape), loop(*shape.loop),
          function(*loop.getHeader()->getParent()),
          mayBeParallel(shape.counter && none_of(registers, [](const Scalar &scalar) {
                            return scalar.role == SD3_ROLE_RECURRENCE;
                        }))
    {
    }

    std::vector<Scalar> run()
    {
        findMentions();
        pinControl();
        std::vector<Scalar> declared;
        for (const auto &[variable, usage] : usages) {
            std::optional<Scalar> scalar = declarePointee(*variable, usage);
            if (!scalar)
                scalar = declareWhole(*variable, usage);
            if (scalar && declared.size() < SD3_MAX_VARIABLES / 2)
                declared.push_back(*scalar);
        }
        return declared;
    }

  private:
    // What the loop's own text does with a name.
    struct Usage {
        Fate fate;
        SmallVector<Instruction *> accesses;
    };

    void findMentions()
    {
        for (const Variable &variable : variables.all())
            if (!variable.isCompilerTemporary() && !isDeclaredInside(variable) &&
                (!variable.inRegister || variable.type->isPointerTy()))
                for (const Mention &mention : objects.addresses.mentionsOf(*variable.storage))
                    if (isInside(mention)) {
                        usages[&variable].fate.add(mention.fate);
                        collectAccesses(mention.at, usages[&variable].accesses);
                    }
    }

    bool isInside(const Mention &mention) const
    {
        return mention.function == &function && loop.contains(mention.at);
    }

    bool isDeclaredInside(const Variable &variable) const
    {
        if (!variable.isStatic())
            return (variable.birth && loop.contains(variable.birth)) ||
                   (isa<Instruction>(variable.storage) &&
                    loop.contains(cast<Instruction>(variable.storage)));
        return variable.source && isa<DILocalScope>(variable.source->getScope()) &&
               (!shape.start || variable.source->getLine() >= shape.start->getLine());
    }

    // Bounds and steps count as invariant because a change would show as a dependence. So no clause
    // may remove the dependences of what they read.
    void pinControl()
    {
        if (shape.test && shape.body != loop.getHeader())
            walkBlocks(loop.getHeader(), [&](const BasicBlock *block) {
                if (block == shape.body || !loop.contains(block))
                    return false;
                pin(block->getTerminator());
                return true;
            });
        else if (shape.test)
            pin(shape.test);
        for (const Variable &variable : variables.all())
            if (std::optional<Induction> induction = findInduction(variables, loop, variable))
                for (const Value *input : induction->inputs)
                    pin(input);
        if (const BasicBlock *before = loop.getLoopPredecessor(); before && shape.counter)
            if (const auto *first =
                    dyn_cast_or_null<StoreInst>(before->getTerminator()->getPrevNode());
                first && first->getPointerOperand() == shape.counter->storage)
                pin(first->getValueOperand());
    }

    void pin(const Value *value)
    {
        if (!pinned.insert(value).second || isa<GlobalValue, AllocaInst>(value))
            return;
        if (const auto *choice = dyn_cast<PHINode>(value)) {
            if (const BranchInst *fork = findFork(*choice))
                pin(fork);
            for (const BasicBlock *arm : choice->blocks())
                if (const BasicBlock *fork = arm->getSinglePredecessor())
                    pin(fork->getTerminator());
        }
        if (const auto *user = dyn_cast<User>(value))
            for (const Value *operand : user->operand_values())
                pin(operand);
    }

    bool onlyUpdates(ArrayRef<Instruction *> accesses) const
    {
        return all_of(accesses, [&](const Instruction *access) {
            return objects.updateBy(*access) != SD3_OP_NONE;
        });
    }

    // Whether the name means the same variable, with the same value, above the loop and all in it.
    bool isFixed(const Variable &variable) const
    {
        if (isDeclaredInside(variable) || !variables.isUnambiguous(variable))
            return false;
        return variable.inRegister ? accessesIn<StoreInst>(loop, variable).empty()
                                   : !usages.lookup(&variable).fate.written;
    }

    Scalar describe(const Variable &variable, ArrayRef<Instruction *> accesses, Type *element) const
    {
        Scalar scalar;
        scalar.name = variable.name();
        scalar.role = SD3_ROLE_OBSERVED;
        const auto *write = find_if_not(accesses, IsaPred<LoadInst>);
        scalar.writeLine = lineOf(write == accesses.end() ? nullptr : *write);
        if (element->isFloatingPointTy())
            scalar.flags |= SD3_VARIABLE_FLOATING;
        return scalar;
    }

    // The loop's only use of the name is to update one fixed element, or those of a fixed section.
    std::optional<Scalar> declarePointee(const Variable &variable, const Usage &usage)
    {
        bool isPointer = variable.type->isPointerTy() && !isa<Argument>(variable.storage);
        if (!variable.source || !variables.isUnambiguous(variable) ||
            (isPointer ? usage.fate.written
                       : !variable.isReference() && !asArray(variable.source->getType())))
            return std::nullopt;
        SmallVector<Instruction *> accesses = isPointer ? throughPointer(usage) : usage.accesses;
        if (accesses.empty() || !onlyUpdates(accesses))
            return std::nullopt;

        Scalar scalar = describe(variable, accesses, getLoadStoreType(accesses[0]));
        if (!nameElement(variable, accesses, scalar) &&
            !(isPointer && nameSection(variable, accesses, scalar)))
            return std::nullopt;
        if (hasInvariantBranch() || (hasCall() && maySkip(accesses)))
            scalar.flags |= SD3_VARIABLE_CONDITIONAL;
        // Clang accepts a section of a global, but leaves it shared. A whole array is safe.
        if (variable.isStatic() && !isPointer && variable.size() <= largestStandIn)
            return std::nullopt;
        scalar.flags |=
            SD3_VARIABLE_POINTEE | (variable.isStatic() ? uint32_t(SD3_VARIABLE_UNNAMEABLE) : 0);
        scalar.object =
            SD3_REF(isPointer || variable.isReference() ? objects.siteOfPointee(variable)
                                                        : objects.siteOf(variable));
        return scalar;
    }

    bool nameElement(const Variable &variable, ArrayRef<Instruction *> accesses,
                     Scalar &scalar) const
    {
        for (Instruction *access : accesses) {
            Value *address = getLoadStorePointerOperand(access);
            Value *base = AccessPath(address).base;
            std::string name = spellElement(variables, variable, address, getLoadStoreType(access),
                                            [&](const Variable &v) { return isFixed(v); });
            if (name.empty() || (access != accesses[0] && name != scalar.name) ||
                (base != variable.storage && getLoadStorePointerOperand(base) != variable.storage))
                return false;
            scalar.name = name;
        }
        return true;
    }

    bool nameSection(const Variable &pointer, ArrayRef<Instruction *> accesses,
                     Scalar &scalar) const
    {
        uint64_t first = UINT64_MAX;
        uint64_t end = 0;
        for (Instruction *access : accesses) {
            std::optional<Section> section = findBounds(variables, pointer, *access);
            if (!section)
                return false;
            first = std::min(first, section->first);
            end = std::max(end, section->first + section->count);
        }
        scalar.step = std::to_string(end - first);
        scalar.name = (pointer.name() + "[" + Twine(first) + ":" + scalar.step + "]").str();
        return true;
    }

    // As in `if (wanted) *total += x`, where the pointer need not be valid otherwise.
    bool hasInvariantBranch() const
    {
        return any_of(loop.blocks(), [&](const BasicBlock *block) {
            const Instruction *end = block->getTerminator();
            return isa<BranchInst, SwitchInst>(end) && end->getNumSuccessors() > 1 &&
                   isInvariant(variables, loop, end->getOperand(0));
        });
    }

    // Whether an iteration can make none of the accesses.
    bool maySkip(ArrayRef<Instruction *> accesses) const
    {
        SmallPtrSet<const BasicBlock *, 8> blocks;
        for (const Instruction *access : accesses)
            blocks.insert(access->getParent());
        bool skips = false;
        walkBlocks(loop.getHeader(), [&](const BasicBlock *block) {
            if (!loop.contains(block) || blocks.contains(block))
                return false;
            skips |= loop.isLoopLatch(block);
            return true;
        });
        return skips;
    }

    template <typename Test> bool hasInstruction(Test test) const
    {
        return any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, test); });
    }

    bool hasCall() const
    {
        return hasInstruction([](const Instruction &instruction) {
            return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) &&
                   instruction.mayReadOrWriteMemory();
        });
    }

    bool usesPointer() const
    {
        return hasInstruction([](const Instruction &instruction) {
            Value *address = const_cast<Value *>(getLoadStorePointerOperand(&instruction));
            return address ? !isa<AllocaInst, GlobalVariable>(AccessPath(address).base)
                           : isa<MemIntrinsic>(instruction);
        });
    }

    static SmallVector<Instruction *> throughPointer(const Usage &usage)
    {
        SmallVector<Instruction *> accesses;
        for (Instruction *load : usage.accesses) {
            if (!isa<LoadInst>(load))
                return {};
            for (User *user : load->users())
                collectAccesses(cast<Instruction>(user), accesses);
        }
        return accesses;
    }

    std::optional<Scalar> declareWhole(const Variable &variable, const Usage &usage)
    {
        if (variable.inRegister || variable.isReference() || !usage.fate.written ||
            variable.size() > largestVariable || hasAnElementForEachIteration(usage))
            return std::nullopt;
        Type *element = elementOf(variable.type);
        Scalar scalar = describe(variable, usage.accesses, element);
        scalar.object = SD3_REF(objects.siteOf(variable));
        if (hasNoOlderPointer(variable, usage))
            scalar.flags |= SD3_VARIABLE_EXCLUSIVE;
        if (isLiveAfter(variable))
            scalar.flags |= SD3_VARIABLE_LIVE_AFTER;
        if (!(element->isIntegerTy() || element->isFloatingPointTy()) || variable.isEnumeration() ||
            any_of(usage.fate.types, [&](const Type *type) { return type != element; }))
            scalar.flags |= SD3_VARIABLE_MIXED;
        findRole(variable, usage, scalar);

        // A pointer made in the loop would lead to the copy, even for bytes that the text leaves
        // alone. The trace cannot tell it from an older one, which would not.
        bool hasBothPointers = usage.fate.passedOn && !(scalar.flags & SD3_VARIABLE_EXCLUSIVE) &&
                               scalar.role != SD3_ROLE_COUNTER;
        if (hasBothPointers || !canBeNamed(variable, usage)) {
            scalar.flags |= SD3_VARIABLE_UNNAMEABLE;
            return scalar;
        }
        addConditions(variable, usage, scalar);
        objects.declare(variable, mayBeParallel && needsWatching(variable, usage, scalar));
        return scalar;
    }

    // Fortran keeps no pointer to an argument.
    void addConditions(const Variable &variable, const Usage &usage, Scalar &scalar) const
    {
        bool isExclusive = scalar.flags & SD3_VARIABLE_EXCLUSIVE;
        if (isExclusive && isExported(variable))
            scalar.conditions.emplace_back(LOAN_EXCLUSIVE_IF, loanName(*variable.storage));
        if (isFortran(variable))
            return;
        for (Parameter parameter : usage.fate.foreign)
            scalar.conditions.emplace_back(LOAN_NAMEABLE_IF, loanName(*parameter));
        SmallSetVector<Parameter, 2> borrowers;
        for (const Mention &mention : objects.addresses.mentionsOf(*variable.storage))
            if (isExclusive && !mention.fate.foreign.empty() && !isInside(mention) &&
                mayRunFirst(variable, mention))
                borrowers.insert(mention.fate.foreign.begin(), mention.fate.foreign.end());
        for (Parameter parameter : borrowers)
            scalar.conditions.emplace_back(LOAN_EXCLUSIVE_IF, loanName(*parameter));
    }

    void findRole(const Variable &variable, const Usage &usage, Scalar &scalar) const
    {
        if (&variable == shape.counter) {
            scalar.role = SD3_ROLE_COUNTER;
        } else if (std::optional<Induction> induction = findInduction(variables, loop, variable);
                   induction && !onlyUpdates(usage.accesses)) {
            scalar.role = SD3_ROLE_INDUCTION;
            scalar.step = induction->step;
            scalar.flags |= inductionFlags(variable);
        }
    }

    // As in `a[i] = x`. No clause would help such an array, and declaring it has a cost.
    bool hasAnElementForEachIteration(const Usage &usage) const
    {
        auto isAtCounter = [&](Instruction *access) {
            const Value *address = getLoadStorePointerOperand(access);
            for (const GEPOperator *step; (step = dyn_cast_or_null<GEPOperator>(address));
                 address = step->getPointerOperand())
                for (const Value *subscript : step->indices())
                    if (match(subscript,
                              m_ZExtOrSExtOrSelf(m_Load(m_Specific(shape.counter->storage)))))
                        return true;
            return false;
        };
        if (!shape.counter)
            return false;
        if (onlyUpdates(usage.accesses))
            return all_of(usage.accesses, isAtCounter);
        return any_of(usage.accesses, [&](Instruction *access) {
            return isa<StoreInst>(access) && isAtCounter(access);
        });
    }

    // A thread's copy dies with the loop, so no pointer to it may be left behind.
    bool canBeNamed(const Variable &variable, const Usage &usage) const
    {
        bool isCopyable = variable.source ? isPlainData(variable.source->getType())
                                          : variable.isStatic() && variable.size() > 0 &&
                                                elementOf(variable.type)->isSingleValueType() &&
                                                none_of(usage.accesses, [](const Instruction *i) {
                                                    return i->isVolatile() || i->isAtomic();
                                                });
        return isCopyable && !(isFortran(variable) && holdsPointer(variable.type)) &&
               variables.isUnambiguous(variable) && !usage.fate.kept && !usage.fate.returned &&
               (&variable == shape.counter || !pinned.contains(variable.storage)) &&
               all_of(usage.fate.blocks,
                      [&](const BasicBlock *block) { return loop.contains(block); });
    }

    // The loop's own text uses the value that an iteration starts with, and assigns another.
    bool isPlainRecurrence(const Variable &variable) const
    {
        const Instruction *reader = Flow(variable).findReader(loop.getHeader(), &loop);
        return isa_and_nonnull<LoadInst>(reader) && !variable.isAggregate() &&
               objects.updateBy(*reader) == SD3_OP_NONE;
    }

    // Only watching shows that nothing else touches the bytes that the loop's text leaves alone.
    bool needsWatching(const Variable &variable, const Usage &usage, const Scalar &scalar) const
    {
        uint32_t flags = scalar.flags;
        bool isExclusive = flags & SD3_VARIABLE_EXCLUSIVE;
        if (usage.fate.passedOn && isExclusive)
            return scalar.role != SD3_ROLE_OBSERVED || !isPlainRecurrence(variable);
        if (usage.fate.passedOn || (isExclusive && !variable.isStatic()))
            return false;
        // An invocation that never assigns a scalar shows no conflict with another use of it, but
        // the clause would assign it all the same.
        if (!variable.isAggregate())
            return scalar.role == SD3_ROLE_OBSERVED &&
                   maySkip(to_vector(make_filter_range(usage.accesses, IsaPred<StoreInst>))) &&
                   (hasCall() || (!isExclusive && usesPointer()));
        return onlyUpdates(usage.accesses) ||
               (variable.isStatic() && (flags & SD3_VARIABLE_LIVE_AFTER) &&
                variable.size() <= largestWatchedScratch);
    }

    static bool isExported(const Variable &variable)
    {
        return variable.isStatic() && isExportedVariable(*cast<GlobalVariable>(variable.storage));
    }

    // As far as this module can tell. Others only hear of a global that is passed on here.
    bool hasNoOlderPointer(const Variable &variable, const Usage &usage) const
    {
        // Each module has its own copy of a header's static, and they share a site.
        bool isFromHeader = variable.isStatic() && variable.source && function.getSubprogram() &&
                            absolutePath(*variable.source->getFile()) !=
                                absolutePath(*function.getSubprogram()->getUnit()->getFile());
        return (!isExported(variable) || usage.fate.passedOn) &&
               !objects.addresses.isInData(*variable.storage) && !isFromHeader &&
               none_of(objects.addresses.mentionsOf(*variable.storage),
                       [&](const Mention &mention) {
                           return mention.fate.passedOn && !isInside(mention) &&
                                  mayReachLoop(variable, mention);
                       });
    }

    bool mayRunFirst(const Variable &variable, const Mention &mention) const
    {
        return variable.isStatic() || objects.addresses.mayCall(function, function) ||
               precedesLoop(variable, *mention.at);
    }

    // Whether the pointer that a mention outside the loop makes may be used while the loop runs.
    bool mayReachLoop(const Variable &variable, const Mention &mention) const
    {
        Addresses &addresses = objects.addresses;
        const Fate &fate = mention.fate;
        if ((fate.kept || fate.returned) && mayRunFirst(variable, mention))
            return true;
        if (any_of(fate.callees, [&](const Function *callee) {
                return callee == &function ||
                       (!callee->isDeclaration() && addresses.mayCall(*callee, function));
            }))
            return true;
        if (mention.function == &function &&
            any_of(fate.blocks, [&](const BasicBlock *block) { return loop.contains(block); }))
            return true;
        return variable.isStatic() && addresses.mayCall(function, *mention.function);
    }

    // Within one life of the variable.
    bool precedesLoop(const Variable &variable, Instruction &at) const
    {
        const BasicBlock *birth = variable.birth ? variable.birth->getParent() : nullptr;
        bool arrives = false;
        walkBlocks(at.getParent(), [&](const BasicBlock *block) {
            arrives |= block == loop.getHeader();
            return !arrives && (block != birth || block == at.getParent());
        });
        return arrives;
    }

    bool isLiveAfter(const Variable &variable) const
    {
        if (variable.location && shape.start && isAtOrBefore(*shape.start, *variable.location) &&
            &variable == shape.counter)
            return false;
        ArrayRef<Mention> mentions = objects.addresses.mentionsOf(*variable.storage);
        if (isExported(variable) || objects.addresses.isInData(*variable.storage) ||
            any_of(mentions, [&](const Mention &mention) {
                const Fate &fate = mention.fate;
                return !isInside(mention) && (fate.kept || fate.returned ||
                                              (!fate.foreign.empty() && !isFortran(variable)));
            }))
            return true;
        if (all_of(mentions, [&](const Mention &mention) { return isInside(mention); }))
            return false;
        return Flow(variable).isReadAfter(loop) || objects.isReadOnEntry(*variable.storage);
    }

    Objects &objects;
    const Variables &variables;
    const LoopShape &shape;
    const Loop &loop;
    const Function &function;
    bool mayBeParallel;
    MapVector<const Variable *, Usage> usages;
    SmallPtrSet<const Value *, 16> pinned;
};

} // namespace

std::vector<Scalar> declareMemoryVariables(Objects &objects, const Variables &variables,
                                           const LoopShape &shape, ArrayRef<Scalar> registers)
{
    return Declarer(objects, variables, shape, registers).run();
}

} // namespace sd3
