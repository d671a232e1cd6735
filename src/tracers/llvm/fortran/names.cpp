// Flang's symbols are tagged parts, such as _QMmoduleFhostPprocedure, and names are in lower case.
#include "fortran.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned mostSteps = 16;
// Fields of __fortran_type_info's `component`.
constexpr unsigned componentName = 0;
constexpr unsigned componentOffset = 6;

// Debug records lack the components of derived types, but the runtime's tables have them.
std::string nameOfComponent(const Module &module, StructType &type, unsigned index)
{
    auto [scope, name] = type.getName().rsplit('T');
    const GlobalVariable *table = module.getNamedGlobal((scope + "E.c." + name).str());
    if (!table || !table->hasInitializer())
        return "";
    uint64_t offset = module.getDataLayout().getStructLayout(&type)->getElementOffset(index);
    for (const Value *row : table->getInitializer()->operand_values()) {
        const auto *component = cast<Constant>(row);
        const auto *place =
            dyn_cast_or_null<ConstantInt>(component->getAggregateElement(componentOffset));
        StringRef text;
        if (place && place->equalsInt(offset) &&
            getConstantStringInfo(
                component->getAggregateElement(componentName)->getAggregateElement(0U), text))
            return "%" + text.str();
    }
    return "";
}

std::string nameOfComponents(const Module &module, const GEPOperator &step)
{
    auto *type = dyn_cast<StructType>(step.getSourceElementType());
    if (!type || !type->hasName() || step.getNumIndices() < 2)
        return "";
    return nameOfComponent(
        module, *type,
        static_cast<unsigned>(cast<ConstantInt>(step.getOperand(2))->getZExtValue()));
}

// The array that a descriptor was made for.
Value *describedBy(AllocaInst &descriptor)
{
    SmallVector<User *> users(descriptor.users());
    for (User *user : descriptor.users())
        append_range(users, user->users());
    for (User *user : users)
        if (auto *store = dyn_cast<StoreInst>(user);
            store && store->getValueOperand()->getType()->isPointerTy() &&
            store->getPointerOperand()->stripPointerCasts() == &descriptor)
            return store->getValueOperand();
    return nullptr;
}

std::string declaredName(const Variables &variables, Value &address)
{
    if (const Variable *variable = variables.find(&address); variable && variable->source)
        return variable->name().str();
    if (const auto *global = dyn_cast<GlobalVariable>(&address))
        return global->getName().starts_with("_QQ") ? "" : demangleFortran(*global);
    if (isa<Constant>(address))
        return "";
    for (const DbgVariableRecord *record : findDVRDeclares(&address))
        return record->getVariable()->getName().str();
    return address.getName().contains('.') ? "" : address.getName().str();
}

// One step towards the variable that an address lies in, or that points to it.
Value *originOf(Value &address)
{
    if (auto *choice = dyn_cast<PHINode>(&address))
        return choice->getIncomingValue(choice->getNumIncomingValues() - 1);
    if (auto *choice = dyn_cast<SelectInst>(&address))
        return choice->getTrueValue();
    if (auto *temporary = dyn_cast<AllocaInst>(&address))
        return describedBy(*temporary);
    return isa<GEPOperator, LoadInst, ExtractValueInst>(address) ? cast<User>(address).getOperand(0)
                                                                 : nullptr;
}

} // namespace

std::string nameInFortran(const Variables &variables, Value *pointer)
{
    std::string components;
    for (unsigned steps = 0; pointer && steps < mostSteps; steps++) {
        if (std::string name = declaredName(variables, *pointer); !name.empty())
            return name + components;
        if (const auto *step = dyn_cast<GEPOperator>(pointer))
            components.insert(0, nameOfComponents(variables.module(), *step));
        pointer = originOf(*pointer);
    }
    return "";
}

std::string demangleFortran(const GlobalValue &symbol)
{
    StringRef name = symbol.getName();
    if (name.consume_front("_FortranA"))
        return name.starts_with("io") ? "Fortran I/O" : name.str();
    if (name.starts_with("_Q"))
        return name.substr(name.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1).str();
    name.consume_back("_");
    return name.str();
}

} // namespace sd3
