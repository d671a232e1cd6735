#include "addresses.h"

#include "flow.h"
#include "fortran/fortran.h"
#include "library_model.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace sd3
{
namespace
{

// Adds what a callee does with an address, but not where.
void addDeeds(Fate &fate, const Fate &other)
{
    fate.written |= other.written;
    fate.kept |= other.kept;
    fate.types.insert(other.types.begin(), other.types.end());
    fate.foreign.insert(other.foreign.begin(), other.foreign.end());
}

size_t weightOf(const Fate &fate)
{
    return size_t(fate.written) + size_t(fate.kept) + size_t(fate.returned) + fate.types.size() +
           fate.foreign.size();
}

// Follows an address through one function.
class Pursuit
{
  public:
    explicit Pursuit(const Addresses &addresses) : addresses(addresses)
    {
    }

    Fate run(ArrayRef<Use *> starts)
    {
        pending.assign(starts.begin(), starts.end());
        while (!pending.empty())
            visit(*pending.pop_back_val());
        return fate;
    }

  private:
    void follow(Value &derived)
    {
        if (seen.insert(&derived).second)
            append_range(pending, make_pointer_range(derived.uses()));
    }

    void visit(Use &use)
    {
        auto *user = cast<Instruction>(use.getUser());
        fate.blocks.insert(user->getParent());
        if (isa<GetElementPtrInst>(user))
            return follow(*user);
        if (isa<LoadInst>(user))
            return void(fate.types.insert(user->getType()));
        if (auto *store = dyn_cast<StoreInst>(user))
            return visitStore(*store, use);
        if (auto *call = dyn_cast<CallBase>(user))
            return visitCall(*call, use);

        fate.passedOn = true;
        if (isa<PHINode, SelectInst, BitCastInst>(user))
            follow(*user);
        else if (isa<ReturnInst>(user))
            fate.returned = true;
        else if (!isa<ICmpInst>(user) && !isOnlySubtracted(*user))
            fate.kept = fate.written = true;
    }

    static bool isOnlySubtracted(const Instruction &conversion)
    {
        return isa<PtrToIntInst>(conversion) && all_of(conversion.users(), [](const User *user) {
                   return cast<Instruction>(user)->getOpcode() == Instruction::Sub &&
                          all_of(user->operand_values(), IsaPred<PtrToIntOperator>);
               });
    }

    void visitStore(StoreInst &store, const Use &use)
    {
        if (use.getOperandNo() == StoreInst::getPointerOperandIndex()) {
            fate.written = true;
            fate.types.insert(store.getValueOperand()->getType());
            return;
        }
        fate.passedOn = true;
        if (SmallVector<Instruction *> borrowers = findBorrowers(store); !borrowers.empty())
            return visitBorrowers(borrowers);
        const auto *holder = dyn_cast<AllocaInst>(store.getPointerOperand());
        if (!holder || !isAllocaPromotable(holder))
            fate.kept = fate.written = true;
        else if (seen.insert(&store).second)
            for (LoadInst *load : loadsReachedBy(store))
                follow(*load);
    }

    void visitBorrowers(ArrayRef<Instruction *> borrowers)
    {
        fate.written = true;
        for (Instruction *borrower : borrowers) {
            fate.blocks.insert(borrower->getParent());
            const auto *call = dyn_cast<CallBase>(borrower);
            if (!call)
                follow(*borrower);
            else if (const Function *callee = call->getCalledFunction())
                fate.callees.insert(callee);
            else
                fate.kept = true;
        }
    }

    void visitCall(CallBase &call, const Use &use)
    {
        if (!call.isArgOperand(&use) || call.isLifetimeStartOrEnd() ||
            call.isByValArgument(use.getOperandNo()))
            return;
        unsigned index = use.getOperandNo();
        if (isa<AnyMemIntrinsic>(call)) {
            fate.written |= index == 0;
        } else if (const Effects *effects = findLibraryEffects(call)) {
            visitLibraryCall(call, *effects, index);
        } else if (const Function *callee = call.getCalledFunction();
                   callee && !callee->isIntrinsic() && index < callee->arg_size()) {
            const Fate &inside = addresses.fateOf(callee->getArg(index));
            addDeeds(fate, inside);
            fate.passedOn = true;
            fate.callees.insert(callee);
            if (inside.returned)
                follow(call);
        } else {
            fate.passedOn = fate.written = true;
            fate.kept |= !call.doesNotCapture(index);
        }
    }

    // The result may point into the argument, and so may what is stored through another, as by
    // strtol. A function with a state of its own may keep it there.
    void visitLibraryCall(CallBase &call, const Effects &effects, unsigned index)
    {
        for (const Effect &effect : effects) {
            bool isThis = effect.pointer == static_cast<int>(index);
            fate.written |=
                isThis && effect.action != Action::Read && effect.action != Action::Format;
            fate.passedOn |= effect.action == Action::CallBack;
            fate.kept |= !isThis && effect.action == Action::Tokenize;
            fate.kept |= effect.action == Action::HiddenState && call.getType()->isPointerTy();
            fate.kept |= !isThis && effect.action == Action::Write && effect.pointer >= 0 &&
                         effect.extent == Extent::Constant && effect.a == sizeof(void *) &&
                         !isa<ConstantPointerNull>(call.getArgOperand(unsigned(effect.pointer)));
        }
        fate.passedOn |= fate.kept;
        if (call.getType()->isPointerTy() && !call.use_empty()) {
            fate.passedOn = true;
            follow(call);
        }
    }

    const Addresses &addresses;
    Fate fate;
    SmallVector<Use *> pending;
    SmallPtrSet<const Value *, 16> seen;
};

bool isForeign(const Function &function)
{
    return function.isDeclaration() || function.isInterposable();
}

bool hasUseInData(const Value &address)
{
    return any_of(address.users(), [](const User *user) {
        return !isa<Instruction>(user) && (!isa<GEPOperator>(user) || hasUseInData(*user));
    });
}

} // namespace

void Fate::add(const Fate &other)
{
    addDeeds(*this, other);
    passedOn |= other.passedOn;
    returned |= other.returned;
    blocks.insert(other.blocks.begin(), other.blocks.end());
    callees.insert(other.callees.begin(), other.callees.end());
}

Addresses::Addresses(Module &module)
{
    summarizeParameters(module);
    for (Function &function : module)
        listCalls(function);
    for (GlobalVariable &global : module.globals()) {
        global.removeDeadConstantUsers();
        if (isStaticVariable(global))
            std::ignore = mentionsOf(global);
        if (hasUseInData(global))
            inData.insert(&global);
    }
}

// Recursion makes this a fixed point. Fates only grow.
void Addresses::summarizeParameters(Module &module)
{
    SetVector<Function *> pending;
    for (Function &function : module) {
        for (const Argument &parameter : function.args()) {
            Fate &fate = parameters[&parameter];
            if (isForeign(function)) {
                fate.written = true;
                fate.foreign.insert(&parameter);
            }
        }
        if (!isForeign(function))
            pending.insert(&function);
    }
    while (!pending.empty()) {
        Function *function = pending.pop_back_val();
        bool grew = false;
        for (Argument &parameter : function->args()) {
            if (!parameter.getType()->isPointerTy())
                continue;
            Fate fate = Pursuit(*this).run(usesOfName(parameter));
            grew |= weightOf(fate) != weightOf(parameters[&parameter]);
            parameters[&parameter] = fate;
        }
        for (User *user : function->users())
            if (auto *call = dyn_cast<CallBase>(user);
                grew && call && !isForeign(*call->getFunction()))
                pending.insert(call->getFunction());
    }
}

void Addresses::listCalls(Function &function)
{
    if (function.hasAddressTaken() ||
        (!function.hasLocalLinkage() &&
         !is_contained<StringRef>({"main", "_QQmain"}, function.getName())))
        calls[nullptr].insert(&function);
    if (isForeign(function))
        calls[&function].insert(nullptr);
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        if (!call || isa<IntrinsicInst>(call) || isFortranRuntimeCall(*call))
            continue;
        const Effects *effects = findLibraryEffects(*call);
        if (!effects || any_of(*effects, [](const Effect &effect) {
                return effect.action == Action::CallBack;
            }))
            calls[&function].insert(call->getCalledFunction());
    }
}

ArrayRef<Mention> Addresses::mentionsOf(Value &storage)
{
    auto [entry, isNew] =
        (isa<GlobalValue>(storage) ? staticMentions : localMentions).try_emplace(&storage);
    if (isNew)
        for (Use *use : usesOfName(storage))
            if (auto *user = cast<Instruction>(use->getUser()); !user->isLifetimeStartOrEnd())
                entry->second.push_back({user->getFunction(), user, Pursuit(*this).run(use)});
    return entry->second;
}

const Fate &Addresses::fateOf(Parameter parameter) const
{
    return parameters.at(parameter);
}

bool Addresses::isInData(const Value &global) const
{
    return inData.contains(&global);
}

bool Addresses::mayCall(const Function &from, const Function &to)
{
    auto [entry, isNew] = reachable.try_emplace(&from);
    SmallVector<const Function *> pending(isNew, &from);
    while (!pending.empty())
        for (const Function *callee : calls[pending.pop_back_val()])
            if (entry->second.insert(callee).second)
                pending.push_back(callee);
    return entry->second.contains(&to);
}

} // namespace sd3
