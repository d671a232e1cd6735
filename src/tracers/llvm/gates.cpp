// The module's table of gates. gate_tests.cpp writes the code that tests them.
#include "gates.h"

#include "library_model.h"
#include "markers.h"
#include "system_code.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr int afterSegmentsAreNumbered = 2;

Function *defineGateHook(Module &module, IRBuilderBase &builder, StringRef name)
{
    Function *function = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                          GlobalValue::InternalLinkage, name, module);
    builder.SetInsertPoint(ReturnInst::Create(
        module.getContext(), BasicBlock::Create(module.getContext(), "", function)));
    return function;
}

} // namespace

void connectFortranControl(Module &module)
{
    for (StringRef what : {"start", "stop"})
        if (Function *empty = module.getFunction(("_QMsd3_controlPsd3_" + what).str()))
            empty->replaceAllUsesWith(
                module.getOrInsertFunction(("sd3rt_" + what).str(), empty->getFunctionType())
                    .getCallee());
}

Gates::Gates(Module &module, Description &description)
    : module(module), description(description),
      placeholder(new GlobalVariable(module, Type::getInt8Ty(module.getContext()), false,
                                     GlobalValue::ExternalLinkage, nullptr, "sd3.gates"))
{
    for (const Function &function : module)
        isQuiet(function);
}

bool Gates::isQuiet(const CallBase &call)
{
    const Function *callee = call.getCalledFunction();
    if (!callee)
        return call.isInlineAsm();
    if (callee->getName().starts_with("sd3rt_"))
        return callee->getName() != "sd3rt_start" && callee->getName() != "sd3rt_stop";
    if (const Effects *effects = findLibraryEffects(call))
        return !call.doesNotReturn() && all_of(*effects, [](const Effect &effect) {
            return changesBlocks(effect.action) ||
                   is_contained({Action::Read, Action::Write, Action::SetErrno}, effect.action);
        });
    return callee->isIntrinsic() || callee->getName() == "__errno_location" || isQuiet(*callee);
}

bool Gates::isQuiet(const Function &function)
{
    if (auto [entry, isNew] = quiet.try_emplace(&function, false); !isNew)
        return entry->second;
    if (function.isDeclaration() || function.isInterposable())
        return false;
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
    if (!isSystemCode(function))
        FindFunctionBackedges(function, backEdges);
    bool result = backEdges.empty() && all_of(instructions(function), [&](const Instruction &at) {
                      return !isa<CallBase>(at) || isQuiet(cast<CallBase>(at));
                  });
    return quiet[&function] = result;
}

loop_gate &Gates::gateOf(uint32_t loop)
{
    auto [entry, isNew] = indices.try_emplace(loop, gates.size());
    if (isNew)
        gates.push_back({0, 0, GATE_LEAF, 0,
                         description.addSegment({{SD3_BEGIN, loop, 0, 0, 0, 0}}, 1), nullptr});
    return gates[entry->second];
}

Value *Gates::addressOf(uint32_t loop, size_t offset)
{
    IRBuilder<> builder(module.getContext());
    offset += sizeof(gate_table) + indices.lookup(loop) * sizeof(loop_gate);
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), placeholder, offset);
}

void Gates::exempt(Function &constructor)
{
    IRBuilder<> builder(&constructor.front().front());
    Value *wasPaused = callRuntime(builder, "wake", builder.getInt32Ty(), {});
    builder.SetInsertPoint(constructor.back().getTerminator());
    callRuntime(builder, "doze", builder.getVoidTy(), wasPaused);
}

void Gates::registerTable()
{
    if (gates.empty())
        return placeholder->eraseFromParent();
    // A survey makes these calls all the time, so they skip the procedure linkage table.
    for (StringRef name : {"sd3rt_enter_loop", "sd3rt_leave_loop", "sd3rt_enter_nest"})
        if (Function *function = module.getFunction(name))
            function->addFnAttr(Attribute::NonLazyBind);
    gate_table head = {nullptr, gates.size()};
    std::string bytes(reinterpret_cast<const char *>(&head), sizeof head);
    bytes.append(reinterpret_cast<const char *>(gates.data()), gates.size() * sizeof(loop_gate));
    Constant *content = ConstantDataArray::getString(module.getContext(), bytes, false);
    auto *table =
        new GlobalVariable(module, content->getType(), false, GlobalValue::PrivateLinkage, content);
    table->setAlignment(Align(alignof(gate_table)));
    table->takeName(placeholder);
    placeholder->replaceAllUsesWith(table);
    placeholder->eraseFromParent();

    IRBuilder<> builder(module.getContext());
    appendToGlobalCtors(module, defineGateHook(module, builder, "sd3.add_gates"),
                        afterSegmentsAreNumbered);
    Value *first =
        builder.CreateLoad(builder.getInt64Ty(), module.getNamedGlobal("sd3.first_segment"));
    callRuntime(builder, "add_gates", builder.getVoidTy(), {table, first});
    if (!module.getFunction("sd3.unregister"))
        return;
    appendToGlobalDtors(module, defineGateHook(module, builder, "sd3.remove_gates"),
                        afterSegmentsAreNumbered);
    callRuntime(builder, "remove_gates", builder.getVoidTy(), table);
}

} // namespace sd3
