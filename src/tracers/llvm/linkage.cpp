#include "linkage.h"

#include "markers.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr int afterModuleRegistration = 2;

void dropUnusedCopies(Module &module)
{
    for (bool dropped = true; std::exchange(dropped, false);)
        for (Function &function : make_early_inc_range(module))
            if (function.hasLinkOnceODRLinkage() && function.use_empty()) {
                function.eraseFromParent();
                dropped = true;
            }
}

// A call to the runtime that the linker keeps or discards with this very body.
Function *defineInGroup(Function &function, Constant *body, StringRef runtimeFunction)
{
    IRBuilder<> builder(function.getContext());
    Function *caller = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                        GlobalValue::InternalLinkage, "sd3." + runtimeFunction,
                                        function.getParent());
    caller->setComdat(function.getComdat());
    builder.SetInsertPoint(BasicBlock::Create(function.getContext(), "", caller));
    // A `struct traced_function`.
    Constant *addresses =
        ConstantStruct::getAnon({body, &function, ConstantPointerNull::get(builder.getPtrTy())});
    Value *entry = builder.CreateAlloca(addresses->getType());
    builder.CreateStore(addresses, entry);
    callRuntime(builder, runtimeFunction, builder.getVoidTy(), {entry, builder.getInt64(1)});
    builder.CreateRetVoid();
    return caller;
}

} // namespace

void keepOwnCopies(Module &module)
{
    dropUnusedCopies(module);
    SmallVector<GlobalValue *> used;
    collectUsedGlobalVariables(module, used, false);
    collectUsedGlobalVariables(module, used, true);
    for (Function &function : module) {
        bool isAliased =
            any_of(function.users(), [](const User *user) { return isa<GlobalAlias>(user); });
        if (function.hasLinkOnceODRLinkage() && !isAliased && !is_contained(used, &function) &&
            (function.hasGlobalUnnamedAddr() || !function.hasAddressTaken())) {
            function.setComdat(nullptr);
            function.setLinkage(GlobalValue::InternalLinkage);
        }
    }
}

void registerIfKept(Function &function)
{
    Module &module = *function.getParent();
    Constant *body =
        GlobalAlias::create(GlobalValue::PrivateLinkage, function.getName() + ".body", &function);
    appendToGlobalCtors(module, defineInGroup(function, body, "add_functions"),
                        afterModuleRegistration, &function);
    appendToGlobalDtors(module, defineInGroup(function, body, "remove_functions"),
                        afterModuleRegistration, &function);
}

} // namespace sd3
