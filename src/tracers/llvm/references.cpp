#include "references.h"

#include "variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace sd3
{
namespace
{

const DICompositeType *classOf(const Function &method)
{
    const DISubprogram *source = method.getSubprogram();
    return source ? dyn_cast_or_null<DICompositeType>(source->getScope()) : nullptr;
}

// Clang loads `this` once, on entry.
Instruction *findThis(Function &method)
{
    for (Instruction &instruction : method.getEntryBlock())
        if (isa<LoadInst>(instruction) && instruction.getName() == "this1")
            return &instruction;
    return nullptr;
}

bool declaresName(Function &function, StringRef name)
{
    return any_of(instructions(function), [&](Instruction &instruction) {
        return any_of(
            filterDbgVars(instruction.getDbgRecordRange()),
            [&](DbgVariableRecord &record) { return record.getVariable()->getName() == name; });
    });
}

// Each evaluation of a member's address. For a reference, that is the load of what it refers to.
SmallVector<Instruction *> findAddresses(Instruction &object, const DIDerivedType &member,
                                         bool isReference)
{
    SmallVector<Instruction *> addresses;
    for (User *user : object.users()) {
        auto *field = dyn_cast<GetElementPtrInst>(user);
        APInt offset(64, 0);
        if (!field || !field->getSourceElementType()->isStructTy() ||
            !field->accumulateConstantOffset(object.getDataLayout(), offset) ||
            offset != member.getOffsetInBits() / 8)
            continue;
        if (!isReference)
            addresses.push_back(field);
        else if (field->hasOneUse() && isa<LoadInst>(field->user_back()))
            addresses.push_back(field->user_back());
    }
    return addresses;
}

void referToMember(Instruction &object, const DIDerivedType &member, bool isClosure)
{
    Function &method = *object.getFunction();
    DIType *type = member.getBaseType();
    bool isReference = type && type->getTag() == dwarf::DW_TAG_reference_type;
    if (isReference)
        type = cast<DIDerivedType>(type)->getBaseType();
    if (!isa_and_nonnull<DIBasicType>(plainType(type)) || isReference != isClosure)
        return;

    SmallVector<Instruction *> addresses = findAddresses(object, member, isReference);
    SmallVector<Use *> uses;
    for (Instruction *address : addresses)
        append_range(uses, make_pointer_range(address->uses()));
    auto assigns = [](const Use *use) {
        return isa<StoreInst>(use->getUser()) && use->getOperandNo() == 1;
    };
    auto isChoice = [](const Use *use) { return isa<PHINode>(use->getUser()); };
    if (none_of(uses, assigns) || any_of(uses, isChoice) || declaresName(method, member.getName()))
        return;

    IRBuilder<> builder(object.getNextNode());
    builder.SetCurrentDebugLocation({});
    Value *address = builder.CreatePtrAdd(&object, builder.getInt64(member.getOffsetInBits() / 8));
    makeReference(method, isReference ? builder.CreateLoad(builder.getPtrTy(), address) : address,
                  uses, member.getName(), type);
    for (Instruction *unused : addresses)
        unused->eraseFromParent();
}

bool hasLoop(const Function &function)
{
    return any_of(function, [](const BasicBlock &block) {
        return block.getTerminator()->hasMetadata(LLVMContext::MD_loop);
    });
}

} // namespace

void makeReference(Function &function, Value *address, ArrayRef<Use *> uses, StringRef name,
                   DIType *type)
{
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *reference = builder.CreateAlloca(address->getType());
    if (auto *instruction = dyn_cast<Instruction>(address))
        builder.SetInsertPoint(instruction->getNextNode());
    else
        builder.SetInsertPointPastAllocas(&function);
    builder.SetCurrentDebugLocation({});
    StoreInst *binding = builder.CreateStore(address, reference);
    for (Use *use : uses) {
        builder.SetInsertPoint(cast<Instruction>(use->getUser()));
        use->set(builder.CreateLoad(address->getType(), reference));
    }

    DISubprogram *scope = function.getSubprogram();
    DIBuilder records(*function.getParent());
    records.insertDeclare(
        reference,
        records.createAutoVariable(scope, name, scope->getFile(), scope->getLine(),
                                   records.createReferenceType(dwarf::DW_TAG_reference_type, type)),
        records.createExpression(),
        DILocation::get(function.getContext(), scope->getLine(), 0, scope), binding);
}

void referToUpdatedMembers(Function &function)
{
    const DICompositeType *owner = classOf(function);
    Instruction *object = owner && hasLoop(function) ? findThis(function) : nullptr;
    if (!object || owner->getTag() == dwarf::DW_TAG_union_type)
        return;
    for (const DINode *element : owner->getElements())
        if (const auto *member = dyn_cast<DIDerivedType>(element);
            member && member->getTag() == dwarf::DW_TAG_member && !member->isStaticMember() &&
            !member->isBitField())
            referToMember(*object, *member, owner->getName().empty());
}

} // namespace sd3
