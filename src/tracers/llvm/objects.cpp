#include "objects.h"

#include "flow.h"
#include "markers.h"
#include "reductions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Just after the module has registered.
constexpr int staticsPriority = 2;

bool mayBeReadOnEntry(GlobalVariable &global, ArrayRef<Mention> mentions)
{
    SmallSetVector<BasicBlock *, 8> entries;
    for (const Mention &mention : mentions)
        entries.insert(&mention.function->getEntryBlock());
    return Flow(describeStatic(global)).findReader(entries.getArrayRef(), nullptr);
}

// One that nothing here uses may be dead, and must not keep what it points to in the link. One
// that is local to a comdat may be discarded with it.
bool isOwnObject(GlobalVariable &global)
{
    if (global.isDeclarationForLinker() || global.isThreadLocal() || global.getAddressSpace() != 0)
        return false;
    if ((global.use_empty() && global.getInitializer()->needsRelocation()) ||
        (global.hasComdat() && global.hasLocalLinkage()))
        return false;
    return isStaticVariable(global) ||
           (!global.hasPrivateLinkage() && describeStatic(global).source);
}

} // namespace

AccessPath::AccessPath(Value *pointer) : base(pointer), first(nullptr)
{
    for (GEPOperator *step; (step = dyn_cast<GEPOperator>(base)); base = step->getPointerOperand())
        if (auto *instruction = dyn_cast<Instruction>(step))
            first = instruction;
}

Objects::Objects(Module &module, Description &description)
    : addresses(module), module(module), description(description)
{
    for (GlobalVariable &global : module.globals()) {
        if (isStaticVariable(global) && mayBeReadOnEntry(global, addresses.mentionsOf(global)))
            readOnEntry.insert(&global);
        if (isOwnObject(global))
            ownStatics.push_back(&global);
    }
}

void Objects::enterFunction(Function &function, const Variables &variables)
{
    localSites.clear();
    pointeeSites.clear();
    loops.clear();
    updates.clear();
    addresses.forgetLocals();
    for (Instruction &instruction : instructions(function)) {
        auto *store = dyn_cast<StoreInst>(&instruction);
        if (!store || variables.inRegister(store->getPointerOperand()))
            continue;
        if (std::optional<Update> update = findUpdate(variables, *store)) {
            updates[store] = update->op;
            for (const LoadInst *load : update->loads)
                updates[load] = update->op;
        }
    }
}

void Objects::enterLoop(const Loop &loop, uint32_t id)
{
    for (const BasicBlock *block : loop.blocks())
        for (const Instruction &instruction : *block)
            loops[&instruction] = SD3_REF(id);
}

uint32_t Objects::siteOf(const Variable &variable)
{
    const auto *global = dyn_cast<GlobalVariable>(variable.storage);
    auto [entry, isNew] = (global ? staticSites : localSites).try_emplace(variable.storage);
    if (isNew)
        entry->second = global ? description.addStatic(*global, variable.source, variable.name())
                               : description.addSite(variable.location, variable.name());
    return entry->second;
}

uint32_t Objects::siteOfPointee(const Variable &pointer)
{
    auto [entry, isNew] = pointeeSites.try_emplace(pointer.storage);
    if (isNew)
        entry->second = description.addSite(pointer.location, ("*" + pointer.name()).str());
    return entry->second;
}

void Objects::declare(const Variable &variable, bool isWatched)
{
    description.addSiteFlags(siteOf(variable),
                             SD3_SITE_VARIABLE | (isWatched ? uint32_t(SD3_SITE_WATCHED) : 0));
    if (auto *global = dyn_cast<GlobalVariable>(variable.storage))
        declaredStatics.insert(global);
}

AccessFacts Objects::describeAccess(const Variables &variables, const Instruction &at,
                                    Value *pointer)
{
    AccessFacts facts = {0, 0, updateBy(at)};
    AccessPath path(pointer);
    auto *load = dyn_cast<LoadInst>(path.base);
    auto pointee = pointeeSites.find(load ? load->getPointerOperand() : path.base);
    if (const Variable *variable = variables.find(path.base); variable && !variable->isReference())
        facts.object = SD3_REF(siteOf(*variable));
    else if (pointee != pointeeSites.end())
        facts.object = SD3_REF(pointee->second);
    if (facts.object)
        facts.loop = loops.lookup(load ? load : path.first ? path.first : &at);
    return facts;
}

Function *Objects::markStatics()
{
    SetVector<GlobalVariable *> statics = declaredStatics;
    statics.insert(ownStatics.begin(), ownStatics.end());
    if (statics.empty())
        return nullptr;
    IRBuilder<> builder(module.getContext());
    Function *function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                          GlobalValue::InternalLinkage, "sd3.statics", module);
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
    for (GlobalVariable *global : statics)
        mark(builder, SD3_ALLOC, siteOf(describeStatic(*global)), global,
             builder.getInt64(module.getDataLayout().getTypeAllocSize(global->getValueType())));
    builder.CreateRetVoid();
    appendToGlobalCtors(module, function, staticsPriority);
    return function;
}

} // namespace sd3
