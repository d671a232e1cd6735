#include "variables.h"

#include "fortran/fortran.h"
#include "tracers/openmp_facts.h"
#include "tracers/syntax_facts.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

// NOLINTNEXTLINE(cert-err58-cpp): LLVM registers options this way, and has no exceptions.
cl::list<std::string> lookalikeUses(lookalikeUseOption, cl::Hidden);

bool isParameter(const DIVariable *source)
{
    const auto *local = dyn_cast_or_null<DILocalVariable>(source);
    return local && local->isParameter();
}

bool isArtificial(const DIVariable *source)
{
    const auto *local = dyn_cast_or_null<DILocalVariable>(source);
    return local && local->isArtificial() && !local->isParameter();
}

Variable describe(Value &storage, Type *type)
{
    Variable variable;
    variable.storage = &storage;
    variable.type = type;
    const auto *slot = dyn_cast<AllocaInst>(&storage);
    variable.inRegister = slot && slot->isStaticAlloca() && !slot->isArrayAllocation() &&
                          isAllocaPromotable(slot) && !slot->hasMetadata(TRACED_ANNOTATION);
    for (DbgVariableRecord *declaration : findDVRDeclares(&storage)) {
        variable.source = declaration->getVariable();
        variable.location = declaration->getDebugLoc();
        // A parameter is declared after it has been given its value.
        if (!isParameter(variable.source))
            variable.birth = declaration->getMarker()->MarkedInstr;
    }
    // The members of an anonymous union are the user's, though their records are artificial.
    if (const auto *record = dyn_cast<StructType>(type); record && record->hasName() &&
                                                         record->getName().starts_with("union.") &&
                                                         isArtificial(variable.source))
        variable.source = nullptr;
    return variable;
}

// A declaration in code that cannot be reached, as at the top of a `switch`, has no debug record.
// Its variable's name may still be one that clang gives to temporaries.
void findSkippedDeclarations(MapVector<const Value *, Variable> &variables)
{
    auto isRecorded = [&](StringRef declaration) {
        return any_of(make_second_range(variables), [&](const Variable &variable) {
            return variable.source && declaration == declarationKey(variable.source->getName(),
                                                                    variable.source->getLine());
        });
    };
    auto maySpellSkipped = [&](const User *user) {
        const DILocation *place = cast<Instruction>(user)->getDebugLoc();
        std::string prefix = place ? lineKey(place->getFilename(), place->getLine()) + " " : "";
        return place && any_of(lookalikeUses, [&](StringRef use) {
                   return use.consume_front(prefix) && !isRecorded(use);
               });
    };
    for (Variable &variable : make_second_range(variables))
        variable.isSkipped = !variable.source && isa<AllocaInst>(variable.storage) &&
                             isNameOfTemporary(variable.storage->getName()) &&
                             any_of(variable.storage->users(), maySpellSkipped);
}

} // namespace

const DIType *plainType(const DIType *type)
{
    while (const auto *derived = dyn_cast_or_null<DIDerivedType>(type)) {
        if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                           dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type,
                           dwarf::DW_TAG_atomic_type},
                          derived->getTag()))
            break;
        type = derived->getBaseType();
    }
    return type;
}

const DICompositeType *asArray(const DIType *type)
{
    const auto *array = dyn_cast_or_null<DICompositeType>(plainType(type));
    return array && array->getTag() == dwarf::DW_TAG_array_type && !array->isVector() ? array
                                                                                      : nullptr;
}

bool hasEncoding(const DIType *type, unsigned encoding)
{
    const auto *basic = dyn_cast_or_null<DIBasicType>(plainType(type));
    return basic && basic->getEncoding() == encoding;
}

bool keepsSign(const CastInst &widening, const DIType *type)
{
    const auto *basic = dyn_cast_or_null<DIBasicType>(plainType(type));
    std::optional<DIBasicType::Signedness> sign = basic ? basic->getSignedness() : std::nullopt;
    return !sign || (*sign == DIBasicType::Signedness::Signed) == isa<SExtInst>(widening);
}

StringRef Variable::name() const
{
    if (source && !source->getName().empty())
        return source->getName();
    return storage->hasName() && !isCompilerTemporary() ? storage->getName() : "(temporary)";
}

bool Variable::isCompilerTemporary() const
{
    if (source)
        return isArtificial(source);
    return storage->getName().find_first_of(".-") != StringRef::npos ||
           (isNameOfTemporary(storage->getName()) && !isSkipped);
}

bool Variable::hasEncoding(unsigned encoding) const
{
    return source && sd3::hasEncoding(source->getType(), encoding);
}

bool Variable::isStatic() const
{
    return isa<GlobalVariable>(storage);
}

bool Variable::isReference() const
{
    const DIType *declared = source ? plainType(source->getType()) : nullptr;
    return isa<Argument>(storage) ||
           (declared && declared->getTag() == dwarf::DW_TAG_reference_type);
}

bool Variable::isAggregate() const
{
    return type->isAggregateType() || size() == 0;
}

bool Variable::isEnumeration() const
{
    const DIType *element = source ? plainType(source->getType()) : nullptr;
    while (const DICompositeType *array = asArray(element))
        element = plainType(array->getBaseType());
    return element && element->getTag() == dwarf::DW_TAG_enumeration_type;
}

uint64_t Variable::size() const
{
    if (const auto *global = dyn_cast<GlobalVariable>(storage))
        return global->getDataLayout().getTypeAllocSize(type);
    const auto *slot = dyn_cast<AllocaInst>(storage);
    std::optional<TypeSize> bytes =
        slot ? slot->getAllocationSize(slot->getDataLayout()) : std::nullopt;
    return bytes ? bytes->getKnownMinValue() : 0;
}

bool isStaticVariable(const GlobalVariable &global)
{
    return !global.isConstant() && !global.isThreadLocal() && global.getAddressSpace() == 0 &&
           global.getValueType()->isSized() && !global.hasPrivateLinkage() &&
           !global.hasAppendingLinkage();
}

Variable describeStatic(GlobalVariable &global)
{
    Variable variable;
    variable.storage = &global;
    variable.type = global.getValueType();
    SmallVector<DIGlobalVariableExpression *, 1> records;
    global.getDebugInfo(records);
    if (records.size() == 1)
        variable.source = records[0]->getVariable();
    return variable;
}

bool isFortran(const Variable &variable)
{
    const auto *local = dyn_cast<Instruction>(variable.storage);
    const auto *parameter = dyn_cast<Argument>(variable.storage);
    const Module *module = local       ? local->getModule()
                           : parameter ? parameter->getParent()->getParent()
                                       : cast<GlobalValue>(variable.storage)->getParent();
    return isFortran(*module);
}

Variables::Variables(Function &function) : owner(*function.getParent())
{
    for (Argument &parameter : function.args())
        if (parameter.getType()->isPointerTy())
            if (Variable variable = describe(parameter, parameter.getType()); variable.source)
                variables.insert({&parameter, variable});
    for (BasicBlock &block : function)
        for (Instruction &instruction : block) {
            if (auto *storage = dyn_cast<AllocaInst>(&instruction))
                variables.insert({storage, describe(*storage, storage->getAllocatedType())});
            for (Value *operand : instruction.operand_values())
                addStatics(operand);
        }
    findSkippedDeclarations(variables);
}

void Variables::addStatics(Value *operand)
{
    while (isa<Constant>(operand) && isa<GEPOperator>(operand))
        operand = cast<GEPOperator>(operand)->getPointerOperand();
    auto *global = dyn_cast<GlobalVariable>(operand);
    if (global && isStaticVariable(*global) && !variables.contains(global))
        variables.insert({global, describeStatic(*global)});
}

const Variable *Variables::find(const Value *storage) const
{
    const auto *entry = variables.find(storage);
    return entry == variables.end() ? nullptr : &entry->second;
}

const Variable *Variables::inRegister(const Value *storage) const
{
    const Variable *variable = find(storage);
    return variable && variable->inRegister ? variable : nullptr;
}

const Variable *Variables::loadedBy(const Value *value) const
{
    const auto *load = dyn_cast<LoadInst>(value);
    return load ? inRegister(load->getPointerOperand()) : nullptr;
}

const Variable *Variables::namedBy(const Value *value) const
{
    const auto *load = dyn_cast<LoadInst>(value);
    const Variable *variable = load && load->isSimple() ? find(load->getPointerOperand()) : nullptr;
    return variable && variable->type == load->getType() && !variable->isAggregate() ? variable
                                                                                     : nullptr;
}

// A static may be reached by a qualified name, or by a symbol that is not its name at all.
bool Variables::isUnambiguous(const Variable &variable) const
{
    if (!variable.isStatic())
        return true;
    const auto *source = cast_or_null<DIGlobalVariable>(variable.source);
    const DIScope *scope = source ? source->getScope() : nullptr;
    while (scope && isa<DINamespace>(scope) && scope->getName().empty())
        scope = scope->getScope();
    if (source ? isa_and_nonnull<DINamespace>(scope) || source->getStaticDataMemberDeclaration()
               : variable.name().starts_with("_") || variable.name().contains('\1') ||
                     isFortran(variable))
        return false;
    return none_of(all(), [&](const Variable &other) {
        return &other != &variable && other.name() == variable.name();
    });
}

std::vector<AllocaInst *> Variables::registers() const
{
    std::vector<AllocaInst *> storage;
    for (const Variable &variable : all())
        if (variable.inRegister)
            storage.push_back(cast<AllocaInst>(variable.storage));
    return storage;
}

} // namespace sd3
