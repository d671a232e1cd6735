// Flang has lowered arrays and descriptors by the time the plugin runs. What is left of the
// source's variables is told from the compiler's own by debug records alone.
#include "fortran.h"

#include "../references.h"
#include "../source_text.h"
#include "../temporaries.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace sd3
{
namespace
{

constexpr const char *descriptorTemporary = "descriptor.tmp";
constexpr unsigned leastDescriptorFields = 7;

// Flang loads a whole descriptor for each use of an array.
void loadOnlyUsedFields(LoadInst &whole)
{
    IRBuilder<> builder(&whole);
    for (User *user : make_early_inc_range(whole.users()))
        if (auto *field = dyn_cast<ExtractValueInst>(user); field && !field->use_empty()) {
            SmallVector<Value *> path = {builder.getInt32(0)};
            for (unsigned index : field->indices())
                path.push_back(builder.getInt32(index));
            field->replaceAllUsesWith(builder.CreateLoad(
                field->getType(),
                builder.CreateGEP(whole.getType(), whole.getPointerOperand(), path)));
        }
}

// Addresses keep their steps, which tell a variable from its first element or component.
Value *simplify(Instruction &instruction)
{
    if (auto *field = dyn_cast<ExtractValueInst>(&instruction))
        return FindInsertedValue(field->getAggregateOperand(), field->getIndices());
    bool isArithmetic = isa<BinaryOperator>(instruction) && instruction.getType()->isIntegerTy();
    return isArithmetic ? simplifyInstruction(&instruction, instruction.getDataLayout()) : nullptr;
}

void simplifyArithmetic(Function &function)
{
    for (Instruction &instruction : instructions(function))
        if (Value *simpler = simplify(instruction))
            instruction.replaceAllUsesWith(simpler);
    for (Instruction &instruction : instructions(function))
        if (auto *load = dyn_cast<LoadInst>(&instruction);
            load && load->isSimple() && isDescriptor(load->getType()))
            loadOnlyUsedFields(*load);
    for (BasicBlock &block : reverse(function)) {
        auto *branch = dyn_cast<BranchInst>(block.getTerminator());
        if (Value *negated = nullptr; branch && branch->isConditional() &&
                                      match(branch->getCondition(), m_Not(m_Value(negated)))) {
            branch->setCondition(negated);
            branch->swapSuccessors();
        }
        for (Instruction &instruction : make_early_inc_range(reverse(block)))
            if (!isa<AllocaInst>(instruction) && !instruction.isUsedByMetadata() &&
                isInstructionTriviallyDead(&instruction))
                instruction.eraseFromParent();
    }
}

using Declarations = MapVector<Value *, SmallVector<DbgVariableRecord *, 1>>;

Declarations findDeclarations(Function &function)
{
    Declarations declarations;
    for (Instruction &instruction : instructions(function))
        for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
            if (record.isDbgDeclare() && record.getAddress())
                declarations[record.getAddress()].push_back(&record);
    return declarations;
}

// A local is the user's if any part of it has a name, as in an `equivalence`.
void nameTemporaries(Function &function)
{
    SmallPtrSet<const Value *, 16> declared;
    for (auto &[address, records] : findDeclarations(function))
        declared.insert(getUnderlyingObject(address, 0));
    for (Instruction &instruction : instructions(function))
        if (auto *storage = dyn_cast<AllocaInst>(&instruction);
            storage && !declared.contains(storage))
            storage->setName(isDescriptor(storage->getAllocatedType()) ? descriptorTemporary
                                                                       : "fortran.tmp");
}

// As `associate` and `equivalence` make. A clause would cover only one name, so none may have one.
void forgetAliasedNames(Function &function)
{
    for (auto &[address, records] : findDeclarations(function)) {
        StringRef name = records.front()->getVariable()->getName();
        auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
        if (global && isa<Constant>(address) && demangleFortran(*global) != name)
            global->eraseMetadata(LLVMContext::MD_dbg);
        if (records.size() == 1)
            continue;
        if (!isa<Constant>(address))
            address->setName(name);
        for (DbgVariableRecord *record : records)
            record->eraseFromParent();
    }
}

bool isHostOrCommon(const Value *address)
{
    if (const auto *load = dyn_cast<LoadInst>(address)) {
        const auto *host = dyn_cast<Argument>(getUnderlyingObject(load->getPointerOperand()));
        return host && host->hasNestAttr();
    }
    const auto *block = dyn_cast<GlobalVariable>(getUnderlyingObject(address));
    return isa<Constant>(address) && block && !block->hasMetadata(LLVMContext::MD_dbg);
}

// The variables of a host or a common block become what C++ would call references.
void referToShared(Function &function, DbgVariableRecord &record)
{
    SmallVector<Use *> uses;
    for (Use &use : record.getAddress()->uses())
        if (auto *user = dyn_cast<Instruction>(use.getUser());
            user && user->getFunction() == &function && !isa<PHINode>(user))
            uses.push_back(&use);
    makeReference(function, record.getAddress(), uses, record.getVariable()->getName(),
                  record.getVariable()->getType());
    record.eraseFromParent();
}

// A variable of a module in another file has no record here.
void describeUsedVariable(GlobalVariable &global, DICompileUnit &unit)
{
    Type *element = global.getValueType();
    while (element->isArrayTy())
        element = element->getArrayElementType();
    DIBuilder builder(*global.getParent());
    DIType *type = builder.createBasicType("number", element->getScalarSizeInBits(),
                                           element->isFloatingPointTy() ? dwarf::DW_ATE_float
                                                                        : dwarf::DW_ATE_signed);
    global.addDebugInfo(builder.createGlobalVariableExpression(
        &unit, demangleFortran(global), global.getName(), unit.getFile(), 0, type, false, false));
}

void prepareFunction(Function &function, SourceText &text)
{
    EliminateUnreachableBlocks(function);
    simplifyArithmetic(function);
    nameTemporaries(function);
    scalarize(function, [](const AllocaInst &storage) { return storage.hasName(); });
    simplifyArithmetic(function);
    forgetAliasedNames(function);
    reshapeDoLoops(function, text);
    for (auto &[address, records] : findDeclarations(function))
        if (isHostOrCommon(address))
            referToShared(function, *records.front());
}

} // namespace

bool isFortran(const Module &module)
{
    return any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
        return dwarf::isFortran(static_cast<dwarf::SourceLanguage>(unit->getSourceLanguage()));
    });
}

bool isDescriptor(const Type *type)
{
    const auto *record = dyn_cast<StructType>(type);
    return record && record->isLiteral() && record->getNumElements() >= leastDescriptorFields &&
           record->getElementType(0)->isPointerTy() && record->getElementType(1)->isIntegerTy();
}

bool holdsPointer(const Type *type)
{
    return type->isPointerTy() || any_of(type->subtypes(), holdsPointer);
}

SmallVector<Instruction *> findBorrowers(StoreInst &store)
{
    Value *holder = getUnderlyingObject(store.getPointerOperand());
    if (!isa<AllocaInst>(holder) || !holder->getName().starts_with(descriptorTemporary))
        return {};
    SmallVector<Instruction *> borrowers;
    SmallSetVector<Value *, 16> parts;
    parts.insert(holder);
    for (size_t i = 0; i < parts.size(); i++)
        for (Use &use : parts[i]->uses()) {
            auto *user = cast<Instruction>(use.getUser());
            auto *call = dyn_cast<CallBase>(user);
            if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
                parts.insert(user);
            else if ((isa<LoadInst>(user) && holdsPointer(user->getType())) ||
                     (call && !isa<IntrinsicInst>(call) &&
                      !call->getCalledOperand()->getName().starts_with("_FortranAPointer")))
                borrowers.push_back(user);
            else if (!isa<LoadInst>(user) && (!isa<StoreInst>(user) || use.getOperandNo() == 0))
                return {};
        }
    return borrowers;
}

void prepareFortran(Module &module)
{
    if ((*module.debug_compile_units_begin())->getEmissionKind() != DICompileUnit::FullDebug)
        module.getContext().emitError(
            "sd3 needs full debug records to trace Fortran; leave out -g1 and -gline-tables-only");
    module.getContext().setDiscardValueNames(false);
    for (GlobalVariable &global : module.globals())
        if (global.isDeclaration() && global.getName().starts_with("_QM") &&
            !global.hasMetadata(LLVMContext::MD_dbg))
            describeUsedVariable(global, **module.debug_compile_units_begin());
    SourceText text(module);
    for (Function &function : module)
        if (!function.isDeclaration())
            prepareFunction(function, text);
}

} // namespace sd3
