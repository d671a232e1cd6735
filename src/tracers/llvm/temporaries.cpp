#include "temporaries.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace sd3
{

void scalarize(Function &function, function_ref<bool(AllocaInst &)> chosen)
{
    // SROA takes every local that it can, so the others escape for as long as it runs.
    SmallVector<Value *> kept;
    bool hasChosen = false;
    for (Instruction &instruction : function.getEntryBlock())
        if (auto *storage = dyn_cast<AllocaInst>(&instruction)) {
            if (chosen(*storage))
                hasChosen = true;
            else
                kept.push_back(storage);
        }
    if (!hasChosen)
        return;
    IRBuilder<> builder(function.getEntryBlock().getTerminator());
    CallInst *escape = builder.CreateCall(FunctionType::get(builder.getVoidTy(), true),
                                          PoisonValue::get(builder.getPtrTy()), kept);

    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return AssumptionAnalysis(); });
    analyses.registerPass([] { return TargetIRAnalysis(); });
    SROAPass(SROAOptions::PreserveCFG).run(function, analyses);
    escape->eraseFromParent();
}

} // namespace sd3
