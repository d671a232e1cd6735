#include "variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

Variable describe(AllocaInst &storage)
{
    Variable variable;
    variable.storage = &storage;
    variable.inRegister =
        storage.isStaticAlloca() && !storage.isArrayAllocation() && isAllocaPromotable(&storage);
    for (DbgVariableRecord *declaration : findDVRDeclares(&storage)) {
        variable.source = declaration->getVariable();
        variable.location = declaration->getDebugLoc();
        // A parameter is declared after it has been given its value.
        if (!variable.source->isParameter())
            variable.birth = declaration->getMarker()->MarkedInstr;
    }
    return variable;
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

StringRef Variable::name() const
{
    if (source && !source->getName().empty())
        return source->getName();
    return storage->hasName() && !isCompilerTemporary() ? storage->getName() : "(temporary)";
}

// A declaration that a `switch` or `goto` jumps over has no debug record, yet is the user's.
bool Variable::isCompilerTemporary() const
{
    if (source)
        return source->isArtificial() && !source->isParameter();
    StringRef stem = storage->getName().rtrim("0123456789");
    return stem.find_first_of(".-") != StringRef::npos ||
           is_contained<StringRef>({"tmp", "coerce", "retval", "saved_stack"}, stem);
}

bool Variable::hasEncoding(unsigned encoding) const
{
    const auto *basic =
        source ? dyn_cast_or_null<DIBasicType>(plainType(source->getType())) : nullptr;
    return basic && basic->getEncoding() == encoding;
}

Variables::Variables(Function &function) : dataLayout(function.getDataLayout())
{
    for (BasicBlock &block : function)
        for (Instruction &instruction : block)
            if (auto *storage = dyn_cast<AllocaInst>(&instruction))
                variables.insert({storage, describe(*storage)});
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

std::vector<AllocaInst *> Variables::registers() const
{
    std::vector<AllocaInst *> storage;
    for (const Variable &variable : all())
        if (variable.inRegister)
            storage.push_back(variable.storage);
    return storage;
}

} // namespace sd3
