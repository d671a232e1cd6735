#include "system_code.h"

#include "description.h"
#include "temporaries.h"
#include "variables.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace sd3
{
namespace
{

// NOLINTNEXTLINE(cert-err58-cpp): LLVM registers options this way, and has no exceptions.
cl::list<std::string> systemFolders("sd3-system-folder", cl::desc("A folder of system headers"));

constexpr StringLiteral systemAttribute = "sd3-system-code";
constexpr unsigned mostInlinedInstructions = 32;

bool liesIn(StringRef path, StringRef given)
{
    SmallString<256> folder(given);
    if (sys::fs::make_absolute(folder))
        return false;
    sys::path::remove_dots(folder, true);
    return path.consume_front(folder) && path.starts_with("/");
}

// Debug records do not say which headers the compiler took for the system's.
bool isSystemHeader(const DIFile *file)
{
    if (!file)
        return false;
    SmallString<256> path(absolutePath(*file));
    sys::path::remove_dots(path, true);
    auto holds = [&](StringRef folder) { return liesIn(path, folder); };
    return path.str().contains("/include/c++/") || path.str().contains("/lib/clang/") ||
           holds("/usr/include") || holds("/usr/local/include") || any_of(systemFolders, holds);
}

void findSystemCode(Module &module)
{
    DenseMap<const DIFile *, bool> known;
    for (Function &function : module) {
        const DISubprogram *source = function.getSubprogram();
        if (function.isDeclaration() || !source || !source->getFile())
            continue;
        auto [entry, isNew] = known.try_emplace(source->getFile());
        if (isNew)
            entry->second =
                isSystemHeader(source->getFile()) &&
                absolutePath(*source->getFile()) != absolutePath(*source->getUnit()->getFile());
        if (entry->second)
            function.addFnAttr(systemAttribute);
    }
}

bool isWorthInlining(Function &function)
{
    if (function.getInstructionCount() > mostInlinedInstructions || function.isInterposable() ||
        function.isPresplitCoroutine() || !isInlineViable(function).isSuccess())
        return false;
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
    FindFunctionBackedges(function, backEdges);
    return backEdges.empty() &&
           none_of(instructions(function), [](Instruction &i) { return isa<AllocaInst>(i); });
}

// Code with no lines of its own takes the call's. `noalias` would leave calls of an intrinsic.
void prepareForInlining(Function &function)
{
    stripDebugInfo(function);
    for (Argument &parameter : function.args())
        parameter.removeAttr(Attribute::NoAlias);
    for (User *user : function.users())
        if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
            for (unsigned i = 0; i < call->arg_size(); i++)
                call->removeParamAttr(i, Attribute::NoAlias);
}

// The blocks that are named after a statement's parts stay as they are.
void rejoinBlocks(Function &function)
{
    EliminateUnreachableBlocks(function);
    for (BasicBlock &block : make_early_inc_range(function))
        if (block.getName().starts_with("invoke.cont") || block.getName().contains(".exit"))
            MergeBlockIntoPredecessor(&block);
}

// Whether memory is unchanged from the start of `block` to `load`, which it leads straight to.
bool readsAsOnEntering(const BasicBlock *block, const LoadInst &load)
{
    auto writes = [](const Instruction &instruction) { return instruction.mayHaveSideEffects(); };
    const BasicBlock *at = load.getParent();
    if (!load.isSimple() || std::any_of(at->begin(), load.getIterator(), writes))
        return false;
    while (at != block)
        if (!(at = at->getSinglePredecessor()) || any_of(*at, writes))
            return false;
    return true;
}

// `std::max` chooses between references. As a choice between values it can be a reduction.
void chooseValues(PHINode &references)
{
    BasicBlock *block = references.getParent();
    SmallVector<LoadInst *> loads;
    for (User *user : references.users())
        if (auto *load = dyn_cast<LoadInst>(user); load && readsAsOnEntering(block, *load))
            loads.push_back(load);
    auto *const *certain =
        find_if(loads, [&](LoadInst *load) { return load->getParent() == block; });
    if (certain == loads.end() ||
        !all_of(references.blocks(), [](BasicBlock *arm) { return arm->getSingleSuccessor(); }))
        return;

    PHINode *values = PHINode::Create((*certain)->getType(), references.getNumIncomingValues(), "",
                                      references.getIterator());
    for (auto [reference, arm] : zip(references.incoming_values(), references.blocks())) {
        Instruction *load = (*certain)->clone();
        load->setOperand(0, reference);
        load->insertBefore(arm->getTerminator());
        values->addIncoming(load, arm);
    }
    for (LoadInst *load : loads)
        if (load->getType() == values->getType()) {
            load->replaceAllUsesWith(values);
            load->eraseFromParent();
        }
    if (references.use_empty())
        references.eraseFromParent();
}

// From the last to the first, since one choice may be an arm of the next.
void chooseAllValues(Function &function)
{
    for (BasicBlock &block : reverse(function))
        for (PHINode &choice : make_early_inc_range(block.phis()))
            if (choice.getType()->isPointerTy() && choice.getName().starts_with("retval"))
                chooseValues(choice);
}

bool wrapsOnePointer(Type *type)
{
    while (type->isStructTy() && type->getStructNumElements() == 1)
        type = type->getStructElementType(0);
    return type->isPointerTy();
}

bool isPointerCopy(const User *user)
{
    const auto *copy = dyn_cast<MemCpyInst>(user);
    const auto *size = copy ? dyn_cast<ConstantInt>(copy->getLength()) : nullptr;
    return size && size->equalsInt(sizeof(void *)) && !copy->isVolatile();
}

// An iterator that holds one pointer becomes that pointer, which can be a loop's counter.
void unwrapIterator(AllocaInst &storage)
{
    storage.setAllocatedType(PointerType::getUnqual(storage.getContext()));
    auto isWrapping = [](const User *user) {
        const auto *member = dyn_cast<GetElementPtrInst>(user);
        return (member && member->hasAllZeroIndices()) || isPointerCopy(user);
    };
    for (Value::user_iterator next;
         (next = find_if(storage.users(), isWrapping)) != storage.user_end();) {
        auto *wrapping = cast<Instruction>(*next);
        IRBuilder<> builder(wrapping);
        if (auto *copy = dyn_cast<MemCpyInst>(wrapping))
            builder.CreateAlignedStore(builder.CreateAlignedLoad(builder.getPtrTy(),
                                                                 copy->getRawSource(),
                                                                 copy->getSourceAlign()),
                                       copy->getRawDest(), copy->getDestAlign());
        else
            wrapping->replaceAllUsesWith(&storage);
        wrapping->eraseFromParent();
    }
}

void unwrapIterators(Function &function)
{
    for (Instruction &instruction : function.getEntryBlock())
        if (auto *storage = dyn_cast<AllocaInst>(&instruction))
            for (const DbgVariableRecord *declaration : findDVRDeclares(storage)) {
                const DIType *type = plainType(declaration->getVariable()->getType());
                if (wrapsOnePointer(storage->getAllocatedType()) && isSystemClass(type) &&
                    type->getName().split('<').first.ends_with("iterator"))
                    unwrapIterator(*storage);
            }
}

class Folder
{
  public:
    // Callees first, so that each is judged by what is left of it.
    void fold(Function &function)
    {
        if (!visited.insert(&function).second)
            return;
        bool hasInlined = inlineSmallCallees(function);
        if (hasInlined) {
            rejoinBlocks(function);
            chooseAllValues(function);
        }
        if (isSystemCode(function)) {
            scalarize(function, [](const AllocaInst &) { return true; });
            if (isWorthInlining(function) && small.insert(&function).second)
                prepareForInlining(function);
        } else if (hasInlined) {
            unwrapIterators(function);
            scalarize(function, [](AllocaInst &storage) {
                StringRef stem = storage.getName().rtrim("0123456789");
                return is_contained<StringRef>({"tmp", "ref.tmp", "agg.tmp", "agg.tmp.ensured"},
                                               stem) &&
                       findDVRDeclares(&storage).empty();
            });
        }
    }

  private:
    bool inlineSmallCallees(Function &function)
    {
        SmallVector<CallBase *> calls;
        for (Instruction &instruction : instructions(function))
            if (auto *call = dyn_cast<CallBase>(&instruction))
                if (call->getCalledFunction() && isSystemCode(*call->getCalledFunction()))
                    calls.push_back(call);
        bool hasInlined = false;
        for (CallBase *call : calls) {
            fold(*call->getCalledFunction());
            InlineFunctionInfo info;
            if (small.contains(call->getCalledFunction()) && !call->isMustTailCall())
                hasInlined |= InlineFunction(*call, info, false, nullptr, false).isSuccess();
        }
        return hasInlined;
    }

    SmallPtrSet<const Function *, 32> visited;
    SmallPtrSet<const Function *, 32> small;
};

} // namespace

bool isCxx(const Module &module)
{
    return any_of(module.debug_compile_units(), [](const DICompileUnit *unit) {
        return dwarf::isCPlusPlus(static_cast<dwarf::SourceLanguage>(unit->getSourceLanguage()));
    });
}

bool isSystemClass(const DIType *type)
{
    const auto *record = dyn_cast_or_null<DICompositeType>(plainType(type));
    // The structs of C headers are in no namespace, and their members are public.
    return record && isa_and_nonnull<DINamespace, DICompositeType>(record->getScope()) &&
           isSystemHeader(record->getFile());
}

bool isSystemCode(const Function &function)
{
    return function.hasFnAttribute(systemAttribute);
}

void foldSystemCode(Module &module)
{
    findSystemCode(module);
    Folder folder;
    for (Function *function : SmallVector<Function *>(make_pointer_range(module)))
        if (!function->isDeclaration())
            folder.fold(*function);
}

} // namespace sd3
