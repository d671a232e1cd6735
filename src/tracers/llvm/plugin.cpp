// The pass runs at the start of the pipeline, before any optimization can erase a dependence.
#include "coverage.h"
#include "gates.h"
#include "leaf_calls.h"
#include "linkage.h"
#include "loans.h"
#include "lowering.h"
#include "mark_errno.h"
#include "mark_threads.h"
#include "marking.h"
#include "nests.h"
#include "openmp.h"
#include "prepare.h"
#include "stand_ins.h"
#include "temporaries.h"
#include "work.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

// NOLINTBEGIN(cert-err58-cpp): LLVM registers options this way, and has no exceptions.
cl::opt<bool> stridedLoops("sd3-strided-loops", cl::init(true),
                           cl::desc("Send each affine loop nest as one record"));
cl::opt<bool> stripDebug("sd3-strip-debug", cl::desc("Drop debug information once it is read"));
// NOLINTEND(cert-err58-cpp)

constexpr StringLiteral instrumentedFlag = "sd3.instrumented";

void markFunction(Function &function, Description &description, Objects &objects,
                  SourceText &sources)
{
    Variables variables(function);
    BlockWork work = measureWork(function, variables);
    SmallVector<Instruction *> original(make_pointer_range(instructions(function)));

    description.enterFunction(function);
    objects.enterFunction(function, variables);
    Marking marking = {
        function, variables, description, objects, findFreshLocals(function, variables), {}, {}};
    markLoops(marking, sources);
    markStackLifetimes(marking);
    for (Instruction *instruction : original) {
        markSynchronization(marking, *instruction);
        if (!markErrnoUse(marking, *instruction))
            markInstruction(marking, *instruction);
    }
    describeTasks(marking);
    closeLoopsOnThrow(marking, original);

    std::vector<AllocaInst *> registers = variables.registers();
    registers.push_back(markWork(function, work));
    DominatorTree dominators(function);
    PromoteMemToReg(registers, dominators);
    scalarize(function, [&](AllocaInst &local) { return marking.freshLocals.contains(&local); });
}

void instrument(Module &module)
{
    connectFortranControl(module);
    prepareModule(module);
    freezeUnwrittenThreadLocals(module);
    defineStandIns(module);
    SmallVector<Function *> traced(make_pointer_range(make_filter_range(module, isTraced)));
    SmallVector<Function *> callable(make_filter_range(traced, [](const Function *function) {
        return !function->hasComdat() &&
               (!function->hasLocalLinkage() || function->hasAddressTaken());
    }));
    if (traced.empty() && none_of(module.globals(), isExportedVariable))
        return;

    Description description;
    for (Function *function : traced)
        takeOpenMpAnnotations(*function, description);
    Objects objects(module, description);
    describeLoans(module, objects.addresses, description);
    SourceText sources(module);
    Lowering lowering(module, description);
    Gates gates(module, description);
    for (Function *function : traced) {
        function->removeFnAttr(Attribute::Memory);
        markFunction(*function, description, objects, sources);
    }
    for (Function *function : traced)
        describeCode(*function, description);
    if (stridedLoops)
        inlineLeafCalls(traced);
    for (Function *function : traced) {
        SmallVector<ColdCode> fallbacks;
        if (stridedLoops)
            fallbacks = markNests(*function);
        markProbes(*function);
        gates.add(*function);
        lowering.lower(*function);
        for_each(fallbacks, moveOutOfLine);
    }
    for (Function *function : traced)
        if (function->hasComdat())
            registerIfKept(*function);
    if (Function *statics = objects.markStatics()) {
        Gates::exempt(*statics);
        lowering.lower(*statics);
    }
    removeMarkerDeclaration(module);
    description.addSources(sources);
    lowering.registerModule(callable);
    gates.registerTable();
}

struct TracePass : PassInfoMixin<TracePass> {
    static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/)
    {
        if (module.getModuleFlag(instrumentedFlag))
            return PreservedAnalyses::all();
        module.addModuleFlag(Module::Max, instrumentedFlag, 1);
        if (module.getDataLayout().getPointerSize() != sizeof(uint64_t)) {
            module.getContext().emitError("sd3 can only trace 64-bit programs");
            return PreservedAnalyses::all();
        }
        ScopedDbgInfoFormatSetter recordFormat(module, true);
        instrument(module);
        if (stripDebug)
            StripDebugInfo(module);
        return PreservedAnalyses::none();
    }

    static bool isRequired()
    {
        return true;
    }
};

} // namespace
} // namespace sd3

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "sd3", SD3_VERSION, [](PassBuilder &builder) {
                builder.registerPipelineStartEPCallback(
                    [](ModulePassManager &passes, OptimizationLevel) {
                        passes.addPass(sd3::TracePass());
                    });
            }};
}
