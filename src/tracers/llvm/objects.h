// objects.h - the sites that stand for variables in memory, and what an access says about them.
#ifndef SD3_LLVM_OBJECTS_H
#define SD3_LLVM_OBJECTS_H

#include "addresses.h"
#include "description.h"

namespace sd3
{

// The subscripts and members that lead from `base` to an address.
struct AccessPath {
    llvm::Value *base;
    llvm::Instruction *first; // The instruction that uses `base`, or null if the access does.

    explicit AccessPath(llvm::Value *pointer);
};

// Of one module.
class Objects
{
  public:
    Objects(llvm::Module &module, Description &description);

    // Finds the function's updates, so it must not have markers yet.
    void enterFunction(llvm::Function &function, const Variables &variables);
    // Loops come before those inside them.
    void enterLoop(const llvm::Loop &loop, uint32_t id);

    uint32_t siteOf(const Variable &variable);
    // For whatever a pointer variable leads to.
    uint32_t siteOfPointee(const Variable &pointer);
    // Says that some loop may cover the variable with a clause.
    void declare(const Variable &variable, bool isWatched);

    sd3_operator updateBy(const llvm::Instruction &access) const
    {
        return updates.lookup(&access);
    }
    AccessFacts describeAccess(const Variables &variables, const llvm::Instruction &at,
                               llvm::Value *pointer);

    // Whether a static may be read before it is assigned, in some function.
    bool isReadOnEntry(const llvm::Value &global) const
    {
        return readOnEntry.contains(&global);
    }

    // Adds a constructor that marks the birth of each static that the module defines or a loop
    // declares. Null if there is none.
    llvm::Function *markStatics();

    Addresses addresses;

  private:
    llvm::Module &module;
    Description &description;
    llvm::DenseSet<const llvm::Value *> readOnEntry;
    llvm::DenseMap<const llvm::Value *, uint32_t> staticSites;
    llvm::SetVector<llvm::GlobalVariable *> declaredStatics;
    llvm::SmallVector<llvm::GlobalVariable *> ownStatics;

    // Of the current function.
    llvm::DenseMap<const llvm::Value *, uint32_t> localSites;
    llvm::DenseMap<const llvm::Value *, uint32_t> pointeeSites;
    llvm::DenseMap<const llvm::Instruction *, sd3_ref> loops;
    llvm::DenseMap<const llvm::Instruction *, sd3_operator> updates;
};

} // namespace sd3

#endif
