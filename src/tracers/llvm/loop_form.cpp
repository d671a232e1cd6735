#include "loop_form.h"

#include "counters.h"
#include "fortran/do_form.h"
#include "fortran/fortran.h"
#include "inductions.h"
#include "library_model.h"
#include "names.h"
#include "tracers/syntax_facts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Regex.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

// NOLINTNEXTLINE(cert-err58-cpp): LLVM registers options this way, and has no exceptions.
cl::list<std::string> unfitLoops(unfitLoopOption, cl::Hidden);

// The three clauses of `for (...)`, each on one line. Empty if one has a comma operator.
SmallVector<std::string, 3> splitClauses(StringRef text)
{
    SmallVector<std::string, 3> clauses(1);
    auto addBlank = [&] {
        if (!StringRef(clauses.back()).ends_with(" "))
            clauses.back() += ' ';
    };
    if (!text.consume_front("for") || !(text = text.ltrim()).consume_front("("))
        return {};
    for (int depth = 0; !text.empty();) {
        if (text.starts_with("/*") || text.starts_with("//")) {
            text = text.split(text[1] == '*' ? "*/" : "\n").second;
            addBlank();
            continue;
        }
        char next = text.front();
        text = text.drop_front();
        depth += int(next == '(' || next == '[') - int(next == ')' || next == ']');
        if (depth < 0)
            return clauses;
        if (next == '#' || (next == ',' && depth == 0))
            break;
        if (next == ';')
            clauses.emplace_back();
        else if (isSpace(next))
            addBlank();
        else
            clauses.back() += next;
    }
    return {};
}

bool hasCanonicalText(StringRef text, const LoopShape &shape)
{
    if (is_contained(unfitLoops, lineKey(shape.start->getFilename(), shape.start->getLine())))
        return false;
    SmallVector<std::string, 3> clauses = splitClauses(text);
    if (isRangeBased(shape))
        return clauses.size() == 1;
    for (std::string &clause : clauses)
        erase(clause, ' ');
    StringRef counter = shape.counter->name();
    auto matches = [&](const std::string &clause, StringRef pattern) {
        SmallVector<StringRef> pieces;
        pattern.split(pieces, '@');
        return Regex("^(" + join(pieces, Regex::escape(counter)) + ")$").match(clause);
    };
    return clauses.size() == 3 && matches(clauses[0], "[[:alnum:]_*:<>]*@=.+") &&
           matches(clauses[1], "@(<|>|!=).+|.+(<|>|<=|>=|!=)@") &&
           matches(clauses[2], R"(\+\+@|--@|@\+\+|@--|@[-+]=.+|@=@[-+].+|@=.+\+@)");
}

// OpenMP reads `!=` as `<` or `>`, so it runs no iteration of `for (size_t i = n - 1; i != -1;
// i--)`.
bool mayWrapToBound(const Variable &counter, int64_t step, const Value *bound)
{
    return step < 0 && counter.hasEncoding(dwarf::DW_ATE_unsigned) &&
           !match(bound, m_NonNegative());
}

// The assignment of the counter's initial value, if there is one.
const Instruction *lastBefore(const LoopShape &shape)
{
    const BasicBlock *before = shape.loop->getLoopPredecessor();
    return before ? before->getTerminator()->getPrevNode() : nullptr;
}

// Likewise for `for (int i = -3; i != n; i++)` with an unsigned `n`, which the IR does not show.
bool mayStartAboveBound(const Variables &variables, const LoopShape &shape, int64_t step,
                        Value *bound)
{
    if (step < 0 || !shape.counter->hasEncoding(dwarf::DW_ATE_signed))
        return false;
    const Instruction *start = lastBefore(shape);
    const Variable *limit = variables.loadedBy(bound);
    return !(limit && limit->hasEncoding(dwarf::DW_ATE_signed)) &&
           !(start && match(start, m_Store(m_NonNegative(), m_Value())));
}

// `for (unsigned i = 50; i < n; i += back)` falls until it wraps, which OpenMP does not allow.
bool mayFallPastZero(const Variables &variables, const LoopShape &shape, Value *amount)
{
    const Instruction *start = lastBefore(shape);
    if (!amount || !isUnsigned(*shape.counter) ||
        (start && match(start, m_Store(m_Zero(), m_Value()))))
        return false;
    const Variable *holder = variables.loadedBy(amount);
    return isa<SExtInst>(amount) || match(amount, m_NSWSub(m_Value(), m_Value())) ||
           (holder && holder->hasEncoding(dwarf::DW_ATE_signed));
}

// The test compares the counter itself with a bound that the step moves it towards.
bool hasCanonicalTest(const Variables &variables, const LoopShape &shape)
{
    Value *condition = shape.test->getCondition();
    // An iterator's `!=` may be written as `!(a == b)`.
    bool isNegated = match(condition, m_Not(m_Value(condition)));
    auto *compare = dyn_cast<ICmpInst>(condition);
    std::optional<Induction> induction = findInduction(variables, *shape.loop, *shape.counter);
    if (!compare || !induction)
        return false;
    auto isCounter = m_ZExtOrSExtOrSelf(m_Load(m_Specific(shape.counter->storage)));
    unsigned side = match(compare->getOperand(0), isCounter) ? 0 : 1;
    if (!match(compare->getOperand(side), isCounter) ||
        !isInvariant(variables, *shape.loop, compare->getOperand(1 - side)))
        return false;

    CmpInst::Predicate relation = side ? compare->getSwappedPredicate() : compare->getPredicate();
    if (isNegated)
        relation = CmpInst::getInversePredicate(relation);
    std::optional<int64_t> step = induction->constantStep;
    if (ICmpInst::isEquality(relation))
        return step && std::abs(*step) == 1 && isa<LoadInst>(compare->getOperand(side)) &&
               !mayWrapToBound(*shape.counter, *step, compare->getOperand(1 - side)) &&
               !mayStartAboveBound(variables, shape, *step, compare->getOperand(1 - side));
    bool rises = ICmpInst::isLT(relation) || ICmpInst::isLE(relation);
    return step ? (*step > 0) == rises
                : !(rises && mayFallPastZero(variables, shape, induction->amount));
}

bool isWrittenInLoop(const Variables &variables, const Loop &loop, LoadInst &load)
{
    if (const Variable *variable = variables.loadedBy(&load))
        return !accessesIn<StoreInst>(loop, *variable).empty();
    std::string name = nameOfAccess(variables, load.getPointerOperand(), 0);
    for (BasicBlock *block : loop.blocks())
        for (Instruction &instruction : *block)
            if (auto *store = dyn_cast<StoreInst>(&instruction))
                if (nameOfAccess(variables, store->getPointerOperand(), 0) == name)
                    return true;
    return false;
}

// Every thread evaluates the initial value, so it must have no effect and must not change.
bool hasCanonicalStart(const Variables &variables, const LoopShape &shape)
{
    BasicBlock *block = shape.loop->getLoopPredecessor();
    auto *first =
        block ? dyn_cast_or_null<StoreInst>(block->getTerminator()->getPrevNode()) : nullptr;
    auto startsRange = [&](const Instruction &instruction) {
        const auto *store = dyn_cast<StoreInst>(&instruction);
        const Variable *hidden = store ? variables.inRegister(store->getPointerOperand()) : nullptr;
        return isRangeBased(shape) && hidden && hidden->isCompilerTemporary();
    };
    if (!first || (first->getPointerOperand() != shape.counter->storage && !startsRange(*first)))
        return false;
    // In `i = 0; for (; i < n; i++)` the loop has no start of its own.
    if (const DILocation *where = first->getDebugLoc();
        !isRangeBased(shape) && (!where || (where->getFile() == shape.start->getFile() &&
                                            !isAtOrBefore(*shape.start, *where))))
        return false;
    const DILocation *end = shape.loop->getLocRange().getEnd();
    for (BasicBlock &candidate : *block->getParent())
        for (Instruction &instruction : candidate) {
            const DILocation *where = instruction.getDebugLoc();
            if (&instruction == first)
                return true;
            // Landing pads come early in a function, with the place where a scope ends.
            if (!where || where->getFile() != shape.start->getFile() ||
                !isAtOrBefore(*shape.start, *where) || (end && !isAtOrBefore(*where, *end)) ||
                startsRange(instruction))
                continue;
            auto *load = dyn_cast<LoadInst>(&instruction);
            auto *call = dyn_cast<CallBase>(&instruction);
            if ((load && isWrittenInLoop(variables, *shape.loop, *load)) ||
                (call ? !isPureCall(*call) : instruction.mayWriteToMemory()))
                return false;
        }
    return false;
}

bool isSteppedOnlyByItsClause(const LoopShape &shape)
{
    SmallVector<StoreInst *> stores = accessesIn<StoreInst>(*shape.loop, *shape.counter);
    BasicBlock *latch = shape.loop->getLoopLatch();
    auto writes = [](const Instruction &i) { return isa<StoreInst>(i); };
    return stores.size() == 1 && stores[0]->getParent() == latch && count_if(*latch, writes) == 1 &&
           none_of(*shape.loop->getHeader(), writes);
}

// Under a pragma the body is a function of its own: what `alloca` returns would not outlive the
// loop, and no label could be named outside it.
bool needsItsFunction(const BasicBlock *block)
{
    return block->hasAddressTaken() || any_of(*block, [](const Instruction &instruction) {
               return isa<AllocaInst>(instruction) && !instruction.getName().starts_with("vla");
           });
}

// The text from `where` on, if only blanks precede it on its line.
StringRef textStartingLine(SourceText &sources, const DILocation &where)
{
    StringRef text = sources.from(where.getFile(), where.getLine());
    return where.getColumn() && text.find_first_not_of(" \t") == where.getColumn() - 1
               ? text.ltrim()
               : "";
}

} // namespace

bool hasSteadyStart(const Variables &variables, const LoopShape &shape)
{
    if (!shape.start || !shape.counter)
        return false;
    if (!isFortran(variables.module()))
        return hasCanonicalStart(variables, shape);
    const StoreInst *step = findDoStep(*shape.loop);
    return step && hasFixedBounds(variables, shape, *step);
}

void describeCounter(Scalar &counter, const Variables &variables, const LoopShape &shape,
                     SourceText &sources)
{
    // A pointer is as bad as an unsigned number only where it may count down.
    std::optional<Induction> induction = findInduction(variables, *shape.loop, *shape.counter);
    bool rises = induction && induction->constantStep > 0;
    if (isUnsigned(*shape.counter) || (shape.counter->type->isPointerTy() && !rises))
        counter.flags |= SD3_VARIABLE_UNSIGNED;
    SmallVector<std::string, 3> clauses = splitClauses(textStartingLine(sources, *shape.start));
    if (clauses.size() == 3)
        counter.step = StringRef(clauses[1]).trim();
}

sd3_loop_form findForm(const Variables &variables, const LoopShape &shape, SourceText &sources)
{
    if (!shape.start || !shape.counter || shape.jumpsOut)
        return SD3_FORM_OTHER;
    if (isFortran(variables.module()))
        return isCanonicalDo(variables, shape, sources) ? SD3_FORM_FORTRAN_DO : SD3_FORM_OTHER;
    StringRef text = textStartingLine(sources, *shape.start);
    bool canonical = hasCanonicalText(text, shape) && hasCanonicalTest(variables, shape) &&
                     isSteppedOnlyByItsClause(shape) && hasCanonicalStart(variables, shape) &&
                     none_of(shape.loop->blocks(), needsItsFunction);
    return canonical ? SD3_FORM_C_FOR : SD3_FORM_OTHER;
}

} // namespace sd3
