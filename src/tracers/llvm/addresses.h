// addresses.h - what becomes of an address: where it travels, and what is done through it.
#ifndef SD3_LLVM_ADDRESSES_H
#define SD3_LLVM_ADDRESSES_H

#include "variables.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

namespace sd3
{

using Parameter = const llvm::Argument *;

struct Fate {
    bool written = false;
    bool passedOn = false; // It is used other than by a subscript or member of the name itself.
    bool kept = false;     // It is stored in memory, or lost from sight.
    bool returned = false;
    llvm::SmallSetVector<llvm::Type *, 2> types; // Of the loads and stores.
    // Where it goes in other modules. Only they can tell whether it is kept.
    llvm::SmallSetVector<Parameter, 2> foreign;

    // These two cover only the function that it starts in.
    llvm::SmallPtrSet<const llvm::BasicBlock *, 4> blocks;
    llvm::SmallPtrSet<const llvm::Function *, 2> callees;

    void add(const Fate &other);
};

// One evaluation of a variable's name.
struct Mention {
    llvm::Function *function;
    llvm::Instruction *at; // Valid until the function is instrumented.
    Fate fate;
};

// Made before any function is instrumented, since that stores every address.
class Addresses
{
  public:
    explicit Addresses(llvm::Module &module);

    // For a local, the first call must come before its function is instrumented.
    llvm::ArrayRef<Mention> mentionsOf(llvm::Value &storage);
    void forgetLocals()
    {
        localMentions.clear();
    }
    const Fate &fateOf(Parameter parameter) const;
    // Whether data, such as a table's initializer, holds the global's address.
    bool isInData(const llvm::Value &global) const;
    // Whether `to` may be called, by any chain, while `from` runs.
    bool mayCall(const llvm::Function &from, const llvm::Function &to);

  private:
    void summarizeParameters(llvm::Module &module);
    void listCalls(llvm::Function &function);

    llvm::DenseMap<Parameter, Fate> parameters;
    llvm::DenseMap<const llvm::Value *, std::vector<Mention>> staticMentions;
    llvm::DenseMap<const llvm::Value *, std::vector<Mention>> localMentions;
    llvm::DenseSet<const llvm::Value *> inData;
    // Null stands for all code that this module lacks.
    llvm::DenseMap<const llvm::Function *, llvm::SmallSetVector<const llvm::Function *, 4>> calls;
    llvm::DenseMap<const llvm::Function *, llvm::DenseSet<const llvm::Function *>> reachable;
};

} // namespace sd3

#endif
