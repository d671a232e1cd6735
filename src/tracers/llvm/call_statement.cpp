// The IR has no statements. Arguments are known by their values, and by lying after the callee's
// name in the source.
#include "call_statement.h"

#include "markers.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace sd3
{
namespace
{

// The line and column in the function's own text, even for inlined code. 0 if they are unknown.
std::pair<unsigned, unsigned> placeOf(const Instruction &instruction)
{
    const DILocation *at = instruction.getDebugLoc();
    while (at && at->getInlinedAt())
        at = at->getInlinedAt();
    return at ? std::pair(at->getLine(), at->getColumn()) : std::pair(0U, 0U);
}

bool hasPlace(const Instruction &instruction)
{
    return placeOf(instruction).first != 0;
}

// A call cannot be made to begin before one of these.
bool isBoundary(Instruction &instruction)
{
    std::optional<Marker> marker = asMarker(instruction);
    return marker && is_contained<uint32_t>(
                         {SD3_BEGIN, SD3_ITER, SD3_END_LOOP, SD3_INDEX, MarkReturn, MarkUnwind},
                         marker->kind);
}

// Null where paths meet or part.
Instruction *straightBefore(Instruction &instruction)
{
    if (Instruction *previous = instruction.getPrevNode())
        return previous;
    BasicBlock *before = instruction.getParent()->getSinglePredecessor();
    return before && (before->getSingleSuccessor() || isa<InvokeInst>(before->getTerminator()))
               ? before->getTerminator()
               : nullptr;
}

// The nameless local that a pointer leads into, or null.
AllocaInst *temporaryAt(Value *pointer)
{
    auto *slot = pointer->getType()->isPointerTy()
                     ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer))
                     : nullptr;
    return slot && findDVRDeclares(slot).empty() ? slot : nullptr;
}

} // namespace

CallStatement::CallStatement(const Variables &variables, const DominatorTree &dominators,
                             CallBase &call)
    : call(call)
{
    findArguments(dominators);
    findResult();
    for (Instruction *step : drop_begin(expression))
        for (Value *operand : step->operand_values())
            if (!is_contained(expression, operand) && !addTerm(variables, operand))
                joints.insert(step);
    for (Value *argument : call.args())
        if (AllocaInst *temporary = temporaryAt(argument))
            followTemporary(*temporary, dominators);
    findVariables(variables);
}

void CallStatement::findArguments(const DominatorTree &dominators)
{
    SmallPtrSet<Value *, 16> wanted(call.value_op_begin(), call.value_op_end());
    auto belongs = [&](Instruction &instruction) {
        auto *store = dyn_cast<StoreInst>(&instruction);
        return wanted.contains(&instruction) || placeOf(instruction) >= placeOf(call) ||
               (store && wanted.contains(temporaryAt(store->getPointerOperand())));
    };
    Instruction *at = &call, *before = nullptr;
    for (; (before = straightBefore(*at)) && !isBoundary(*before); at = before) {
        if (asMarker(*before) || !hasPlace(*before))
            continue;
        if (isa<AllocaInst>(before) || !belongs(*before))
            return;
        arguments.insert(before);
        wanted.insert(before->value_op_begin(), before->value_op_end());
    }
    // What lies beyond the boundary is out of reach, and must be another statement's.
    while (before && (asMarker(*before) || !hasPlace(*before)))
        before = straightBefore(*(at = before));
    const DomTreeNode *node = dominators.getNode(at->getParent());
    if (!before && node && node->getIDom())
        before = node->getIDom()->getBlock()->getTerminator();
    isSeparable = !(before && belongs(*before)) &&
                  none_of(at->getParent()->phis(), [&](PHINode &phi) { return belongs(phi); });
}

void CallStatement::findResult()
{
    expression.insert(&call);
    for (size_t i = 0; i < expression.size(); i++)
        for (User *user : expression[i]->users()) {
            bool computes = isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
                                PHINode, ExtractValueInst, GetElementPtrInst>(user);
            (computes ? expression : consumers).insert(cast<Instruction>(user));
        }
}

// False unless the value is computed from constants and registers alone.
bool CallStatement::addTerm(const Variables &variables, Value *value)
{
    auto *term = dyn_cast<Instruction>(value);
    if (!term)
        return true;
    bool isPlain = term->hasOneUse() && (variables.loadedBy(term) ||
                                         (isa<BinaryOperator, UnaryOperator, CastInst>(term) &&
                                          all_of(term->operand_values(), [&](Value *operand) {
                                              return addTerm(variables, operand);
                                          })));
    if (isPlain)
        terms.insert(term);
    return isPlain;
}

// One that an earlier statement has set, as Fortran's copy of a descriptor is, is not the call's.
void CallStatement::followTemporary(AllocaInst &temporary, const DominatorTree &dominators)
{
    Instructions others;
    for (User *user : temporary.users())
        if (auto *at = cast<Instruction>(user);
            at != &call && !arguments.contains(at) && !asMarker(*at))
            others.insert(at);
    if (none_of(others, [&](Instruction *at) { return dominators.dominates(at, &call); }))
        consumers.insert(others.begin(), others.end());
}

void CallStatement::findVariables(const Variables &variables)
{
    for (const Instructions *part : {&arguments, &terms, &consumers})
        for (Instruction *instruction : *part) {
            auto *store = dyn_cast<StoreInst>(instruction);
            if (part == &consumers && !store)
                continue;
            if (const Variable *target =
                    store ? variables.inRegister(store->getPointerOperand()) : nullptr)
                assigned.insert(target);
            for (const Value *operand : instruction->operand_values())
                addName(variables, operand);
        }
    for (const Value *argument : call.operand_values())
        addName(variables, argument);
}

void CallStatement::addName(const Variables &variables, const Value *value)
{
    for (const Variable *variable : {variables.find(value), variables.loadedBy(value)})
        if (variable)
            named.insert(variable);
}

void CallStatement::beginAtArguments() const
{
    // An access's markers stand before it.
    Instruction *first = arguments.empty() ? &call : arguments.back();
    for (Instruction *before = first->getPrevNode();
         before && asMarker(*before) && !isBoundary(*before) &&
         before->getDebugLoc() == first->getDebugLoc();
         before = before->getPrevNode())
        first = before;

    Instruction *edge = nullptr;
    bool passesEvents = false;
    for (Instruction *at = &call; at != first;) {
        at = straightBefore(*at);
        std::optional<Marker> marker = asMarker(*at);
        if (marker && marker->kind == MarkCall)
            edge = at;
        else
            passesEvents |= edge && isa<CallBase>(at);
    }
    if (passesEvents)
        edge->moveBefore(first);
}

bool touchesMemory(const Variables &variables, Instruction &instruction)
{
    const Value *pointer = getLoadStorePointerOperand(&instruction);
    return pointer ? !variables.inRegister(pointer)
                   : instruction.mayReadOrWriteMemory() && !asMarker(instruction);
}

} // namespace sd3
