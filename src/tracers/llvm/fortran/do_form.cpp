#include "do_form.h"

#include "../library_model.h"
#include "fortran.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace sd3
{
namespace
{

bool hasWord(StringRef text, const Twine &pattern)
{
    return Regex(("(^|[^[:alnum:]_%])(" + pattern + ")([^[:alnum:]_]|$)").str(), Regex::IgnoreCase)
        .match(text);
}

// In free form the line before ends with `&`; in fixed form this one has a mark in column 6.
bool continues(StringRef before, StringRef line)
{
    return before.split('!').first.rtrim().ends_with("&") ||
           (line.size() > 5 && line.starts_with("     ") && !StringRef(" 0").contains(line[5]));
}

// The lines from `first` to the end of the statement that has `last`, without comments.
std::string statements(SourceText &text, const DIFile *file, unsigned first, unsigned last)
{
    std::string code;
    StringRef before;
    for (StringRef rest = text.from(file, first); !rest.empty(); first++) {
        auto [line, next] = rest.split('\n');
        if (first > last && !continues(before, line))
            break;
        code.append(line.split('!').first).push_back(' ');
        before = line;
        rest = next;
    }
    return code;
}

// What computes the bounds: the `do` statement's code, and what that shares with earlier ones.
SmallPtrSet<const Instruction *, 16> findBounds(const LoopShape &shape, const StoreInst &step)
{
    const Loop &loop = *shape.loop;
    BasicBlock *preheader = loop.getLoopPreheader();
    SmallVector<const Value *> pending = {
        cast<PHINode>(loop.getHeader()->front()).getIncomingValueForBlock(preheader),
        cast<Instruction>(step.getValueOperand())->getOperand(1)};
    for (const Instruction &instruction : instructions(*preheader->getParent()))
        if (instruction.getDebugLoc() && !isa<StoreInst>(instruction) &&
            instruction.getDebugLoc().getLine() == shape.start->getLine() &&
            !is_contained(successors(shape.test), instruction.getParent()))
            pending.push_back(&instruction);
    pending.push_back(preheader->getTerminator()->getPrevNode());

    SmallPtrSet<const Instruction *, 16> bounds;
    while (!pending.empty())
        if (const auto *next = dyn_cast_or_null<Instruction>(pending.pop_back_val());
            next && !loop.contains(next) && !isa<AllocaInst>(next) && bounds.insert(next).second)
            append_range(pending, next->operand_values());
    return bounds;
}

bool isToTemporary(const Variables &variables, const Instruction &store)
{
    const Variable *target =
        variables.find(getUnderlyingObject(getLoadStorePointerOperand(&store)));
    return target && target->isCompilerTemporary();
}

// Neither a pure procedure nor a `do concurrent` may hold the directive.
bool mayHoldDirective(const LoopShape &shape, SourceText &text)
{
    for (const Loop *outer = shape.loop; (outer = outer->getParentLoop());)
        if (!isTraceable(*outer) ||
            (outer->getLoopID() &&
             hasWord(text.line(shape.start->getFile(), outer->getStartLoc().getLine()),
                     "do +concurrent")))
            return false;
    const DISubprogram *procedure = shape.start->getScope()->getSubprogram();
    std::string heading =
        statements(text, procedure->getFile(), procedure->getLine(), procedure->getLine());
    return !hasWord(heading, "pure|elemental") || hasWord(heading, "impure");
}

// Empty if the loop's lines are not known.
std::string textOf(const Loop &loop, SourceText &text)
{
    Loop::LocRange range = loop.getLocRange();
    if (!loop.getLoopID() || !range)
        return "";
    return statements(text, range.getStart()->getFile(), range.getStart().getLine(),
                      range.getEnd().getLine());
}

// Flang emits nothing for `if (debug) exit` if `debug` is a parameter, yet OpenMP forbids it.
bool spellsJumpOut(const Loop &loop, SourceText &text)
{
    std::string code = textOf(loop, text);
    return hasWord(code, "return") ||
           (loop.isInnermost() && hasWord(code, "exit") && !hasWord(code, "call +exit"));
}

// No clause takes a name that `associate` or `select type` makes.
bool isAssociateName(const Loop &loop, StringRef name, SourceText &text)
{
    const DILocation *start = loop.getStartLoc();
    if (!start)
        return false;
    unsigned heading = start->getScope()->getSubprogram()->getLine();
    return Regex("[(,][ &]*" + Regex::escape(name) + " *=>", Regex::IgnoreCase)
        .match(statements(text, start->getFile(), heading, start->getLine()));
}

} // namespace

std::string placeOf(const Variables &variables, const Instruction &access)
{
    auto *pointer = const_cast<Value *>(getLoadStorePointerOperand(&access));
    const auto *field = dyn_cast<GEPOperator>(pointer);
    const auto *local = dyn_cast<AllocaInst>(pointer);
    bool isInDescriptor = (field && isDescriptor(field->getSourceElementType())) ||
                          (local && isDescriptor(local->getAllocatedType())) ||
                          getLoadStoreType(const_cast<Instruction *>(&access))->isPointerTy();
    return nameInFortran(variables, pointer) + (isInDescriptor ? ":" : "");
}

bool hasFixedBounds(const Variables &variables, const LoopShape &shape, const StoreInst &step)
{
    StringSet<> written;
    for (const BasicBlock *block : shape.loop->blocks())
        for (const Instruction &instruction : *block)
            if (isa<StoreInst>(instruction) && !isToTemporary(variables, instruction))
                written.insert(placeOf(variables, instruction));
    written.erase("");
    written.erase(":");
    return none_of(findBounds(shape, step), [&](const Instruction *instruction) {
        if (const auto *call = dyn_cast<CallBase>(instruction))
            return !isPureCall(*call) && !isFortranInquiry(*call) && !isa<IntrinsicInst>(call);
        return isa<LoadInst>(instruction) && written.contains(placeOf(variables, *instruction));
    });
}

bool isCanonicalDo(const Variables &variables, const LoopShape &shape, SourceText &text)
{
    const StoreInst *step = findDoStep(*shape.loop);
    // With a label, it may be the target of a jump.
    Regex statement("^[[:space:]]*([[:alpha:]][[:alnum:]_]* *: *)?do[ ,0-9]*" +
                        Regex::escape(shape.counter->name()) + " *=",
                    Regex::IgnoreCase);
    return step && statement.match(text.line(shape.start->getFile(), shape.start->getLine())) &&
           mayHoldDirective(shape, text) && !spellsJumpOut(*shape.loop, text) &&
           hasFixedBounds(variables, shape, *step);
}

bool spellsName(const Loop &loop, StringRef name, SourceText &text)
{
    std::string code = textOf(loop, text);
    return (code.empty() || hasWord(code, Regex::escape(name))) &&
           !isAssociateName(loop, name, text);
}

} // namespace sd3
