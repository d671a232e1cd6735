#include "stand_ins.h"

#include "library_model.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr StringLiteral standInSuffix = ".stand_in";

void defineStandIn(Function &original)
{
    Module &module = *original.getParent();
    Function *standIn =
        Function::createWithDefaultAttr(original.getFunctionType(), GlobalValue::InternalLinkage, 0,
                                        original.getName() + standInSuffix, &module);
    AttributeList passing = original.getAttributes().removeFnAttributes(module.getContext());
    standIn->setAttributes(passing.addFnAttributes(
        module.getContext(),
        AttrBuilder(module.getContext(), standIn->getAttributes().getFnAttrs())));
    IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", standIn));
    CallInst *call =
        builder.CreateCall(&original, SmallVector<Value *>(make_pointer_range(standIn->args())));
    call->setAttributes(passing);
    builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    if (findLibraryEffects(*call))
        appendToCompilerUsed(module, standIn);
    else
        standIn->eraseFromParent();
}

} // namespace

void defineStandIns(Module &module)
{
    for (Function *function : SmallVector<Function *>(make_pointer_range(module)))
        if (function->isDeclaration() && !function->isVarArg() && !function->isIntrinsic() &&
            !function->hasExternalWeakLinkage() &&
            !function->hasFnAttribute(Attribute::ReturnsTwice) && function->hasAddressTaken())
            defineStandIn(*function);
}

bool hasStandIn(const Function &function)
{
    return function.getParent()->getFunction((function.getName() + standInSuffix).str());
}

Function *originalOf(const Function &function)
{
    StringRef name = function.getName();
    return name.consume_back(standInSuffix) ? function.getParent()->getFunction(name) : nullptr;
}

} // namespace sd3
