// A call is traced inside, modelled, checked at run time, or a hazard.
#include "cxx_model.h"
#include "fortran/fortran.h"
#include "marking.h"
#include "names.h"
#include "system_code.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

// A compiler barrier or an alignment directive does nothing when it runs.
bool isHarmless(const InlineAsm &assembly)
{
    StringRef text = StringRef(assembly.getAsmString()).trim();
    return text.empty() || (text.consume_front(".p2align") && text.ltrim(" ,0123456789").empty());
}

void markCopiedArguments(Marking &marking, CallBase &call)
{
    IRBuilder<> builder(&call);
    for (unsigned i = 0; i < call.arg_size(); i++)
        if (call.isByValArgument(i)) {
            uint64_t size = call.getDataLayout().getTypeAllocSize(call.getParamByValType(i));
            marking.access(builder, call, SD3_READ, call.getArgOperand(i), builder.getInt64(size));
        }
}

// The object that a method is called on, or the first that a function is given.
std::string nameOfSubject(const Variables &variables, CallBase &call)
{
    for (Use &argument : call.args())
        if (argument->getType()->isPointerTy() &&
            !call.paramHasAttr(argument.getOperandNo(), Attribute::StructRet))
            if (std::string name = nameOfAccess(variables, argument, 0); !name.empty())
                return name;
    return nameOfCallee(variables, call.getCalledOperand());
}

void markCaller(Marking &marking, CallBase &call)
{
    const Function *callee = call.getCalledFunction();
    if (callee ? !isSystemCode(*callee) : !isCxx(*call.getModule()))
        return;
    IRBuilder<> builder(&call);
    if (isSystemCode(marking.function))
        mark(builder, MarkSameCaller);
    else
        mark(builder, MarkCaller,
             marking.description.addSite(call.getDebugLoc(),
                                         nameOfSubject(marking.variables, call)));
}

// A thunk, or one form of a constructor or destructor, passes on a call that the source made once.
bool onlyPassesOn(const Function &caller, const Function *callee)
{
    const DISubprogram *from = caller.getSubprogram();
    const DISubprogram *to = callee && callee != &caller ? callee->getSubprogram() : nullptr;
    return from && (from->isThunk() ||
                    (to && to->getDeclaration() && to->getDeclaration() == from->getDeclaration()));
}

// Nothing can follow a `musttail` call, so its callee counts as a part of its caller.
bool isProgramsOwn(const CallBase &call, StringRef name)
{
    const Function &caller = *call.getFunction();
    const auto *callee = dyn_cast<Function>(call.getCalledOperand());
    return call.getDebugLoc() && call.getDebugLoc().getLine() && !call.isMustTailCall() &&
           !call.hasFnAttr(Attribute::ReturnsTwice) && !isSystemCode(caller) &&
           !(callee && isSystemCode(*callee)) && !name.starts_with("std::") &&
           !name.starts_with("sd3rt_") && !onlyPassesOn(caller, callee);
}

void markEdges(Marking &marking, CallBase &call, StringRef name)
{
    uint32_t site = marking.description.addCall(call.getDebugLoc(), name);
    marking.calls.emplace_back(&call, site);
    IRBuilder<> builder(&call);
    mark(builder, MarkCall, site);
    if (call.doesNotReturn())
        return;
    moveAfter(builder, call);
    mark(builder, MarkReturn, site);
}

} // namespace

bool isTraced(const Function &function)
{
    return !function.isDeclarationForLinker() && !function.hasFnAttribute(Attribute::Naked) &&
           // A coroutine's loops would not nest with those of the code that resumes it.
           !function.isPresplitCoroutine() &&
           // An ifunc resolver runs before the runtime has been relocated.
           none_of(function.users(), [](const User *user) { return isa<GlobalIFunc>(user); });
}

// Otherwise the linker may choose another object's definition, which need not be traced.
bool runsThisBody(const Function &function)
{
    return isTraced(function) && !function.isWeakForLinker() && !function.isInterposable();
}

void markCall(Marking &marking, CallBase &call)
{
    IRBuilder<> builder(&call);
    Value *callee = call.getCalledOperand();
    auto site = [&](StringRef name) {
        return marking.description.addSite(call.getDebugLoc(), name);
    };

    if (call.getIntrinsicID() != Intrinsic::not_intrinsic) {
        auto *intrinsic = dyn_cast<IntrinsicInst>(&call); // Null if it is invoked.
        if (!intrinsic || !markIntrinsic(marking, *intrinsic))
            markHazard(builder, site(callee->getName()), SD3_HAZARD_UNTRACED);
        return;
    }
    if (auto *assembly = dyn_cast<InlineAsm>(callee)) {
        if (!isHarmless(*assembly))
            markHazard(builder, site("inline assembly"), SD3_HAZARD_UNTRACED);
        return;
    }
    markCopiedArguments(marking, call);
    if (const Effects *effects = findLibraryEffects(call)) {
        markLibraryCall(marking, call, *effects);
        return;
    }
    if (isFortranRuntimeCall(call))
        return markFortranRuntimeCall(marking, call);
    if (markCxxRuntimeCall(marking, call))
        return;
    markCaller(marking, call);
    // Even a `const` function writes to the ring once it is traced.
    call.removeFnAttr(Attribute::Memory);
    auto *function = dyn_cast<Function>(callee);
    if (function)
        function->removeFnAttr(Attribute::Memory);
    std::string name = nameOfCallee(marking.variables, callee);
    if (isProgramsOwn(call, name))
        markEdges(marking, call, name);
    if (!function || !runsThisBody(*function))
        mark(builder, MarkCallee, site(name), callee);
}

} // namespace sd3
