#include "loans.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

void describeParameter(const Argument &parameter, const Fate &fate, Description &description)
{
    std::string name = loanName(parameter);
    if (fate.kept || fate.returned || parameter.getParent()->isInterposable())
        return description.addLoan(LOAN_KEPT, name);
    description.addLoan(LOAN_RECEIVED, name);
    for (Parameter next : fate.foreign)
        description.addLoan(LOAN_FORWARDS, name, loanName(*next));
}

void describeGlobal(GlobalVariable &global, Addresses &addresses, Description &description)
{
    if (!global.isDeclaration())
        description.addLoan(LOAN_OWNED, loanName(global));
    if (addresses.isInData(global) ||
        any_of(addresses.mentionsOf(global),
               [](const Mention &mention) { return mention.fate.passedOn; }))
        description.addLoan(LOAN_LENT, loanName(global));
}

} // namespace

bool isExportedVariable(const GlobalVariable &global)
{
    return isStaticVariable(global) && !global.hasLocalLinkage();
}

std::string loanName(const Value &value)
{
    const auto *parameter = dyn_cast<Argument>(&value);
    return parameter
               ? (parameter->getParent()->getName() + "#" + Twine(parameter->getArgNo())).str()
               : value.getName().str();
}

void describeLoans(Module &module, Addresses &addresses, Description &description)
{
    for (const Function &function : module)
        if (!function.isDeclaration() && !function.hasLocalLinkage())
            for (const Argument &parameter : function.args())
                if (parameter.getType()->isPointerTy())
                    describeParameter(parameter, addresses.fateOf(&parameter), description);
    for (GlobalVariable &global : module.globals())
        if (isExportedVariable(global))
            describeGlobal(global, addresses, description);
}

} // namespace sd3
