// variables.h - a function's locals and the statics that it names, as the front end left them.
//
// Before any optimization each local is an alloca, and each read or write in the source is a load
// or store of it. Scalars whose address is never taken will live in registers and make no events,
// so their use is analyzed here, statically. All other locals stay in memory and are traced.
#ifndef SD3_LLVM_VARIABLES_H
#define SD3_LLVM_VARIABLES_H

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace sd3
{

struct Variable {
    llvm::Value *storage = nullptr; // An alloca, a global, or a parameter passed by address.
    llvm::Type *type = nullptr;     // Of a variable-length array: its element's.
    const llvm::DIVariable *source = nullptr;
    const llvm::DILocation *location = nullptr;
    llvm::Instruction *birth = nullptr; // Its declaration is reached just before this.
    bool inRegister = false;
    bool isSkipped = false; // It has a temporary's name and no record, yet is the user's.

    llvm::StringRef name() const;
    bool isCompilerTemporary() const;
    bool hasEncoding(unsigned encoding) const;
    bool isStatic() const;
    // Its name stands for storage that belongs to something else.
    bool isReference() const;
    bool isAggregate() const;
    bool isEnumeration() const; // Or an array of them.
    uint64_t size() const;      // 0 if it is not fixed.
};

// Whether the global is a variable of the program that all threads share.
bool isStaticVariable(const llvm::GlobalVariable &global);
Variable describeStatic(llvm::GlobalVariable &global);
bool isFortran(const Variable &variable);

class Variables
{
  public:
    explicit Variables(llvm::Function &function);

    auto all() const
    {
        return llvm::make_second_range(variables);
    }
    const Variable *find(const llvm::Value *storage) const;
    const Variable *inRegister(const llvm::Value *storage) const;
    // The register variable that `value` loads, or null.
    const Variable *loadedBy(const llvm::Value *value) const;
    // The variable, in a register or not, that `value` loads whole, or null.
    const Variable *namedBy(const llvm::Value *value) const;
    // Whether its bare name is sure to mean it wherever the function uses it.
    bool isUnambiguous(const Variable &variable) const;
    std::vector<llvm::AllocaInst *> registers() const;
    const llvm::DataLayout &layout() const
    {
        return owner.getDataLayout();
    }
    const llvm::Module &module() const
    {
        return owner;
    }

  private:
    void addStatics(llvm::Value *operand);

    const llvm::Module &owner;
    llvm::MapVector<const llvm::Value *, Variable> variables;
};

// The loads or stores of a variable that lie in a loop, in the order of the source.
template <typename Access>
llvm::SmallVector<Access *> accessesIn(const llvm::Loop &loop, const Variable &variable)
{
    llvm::SmallVector<Access *> accesses;
    for (llvm::User *user : variable.storage->users())
        if (auto *access = llvm::dyn_cast<Access>(user);
            access && access->getPointerOperand() == variable.storage && loop.contains(access))
            accesses.push_back(access);
    std::reverse(accesses.begin(), accesses.end());
    return accesses;
}

// The type behind typedefs and qualifiers.
const llvm::DIType *plainType(const llvm::DIType *type);
// Null unless the plain type is an array.
const llvm::DICompositeType *asArray(const llvm::DIType *type);
bool hasEncoding(const llvm::DIType *type, unsigned encoding);
// False if a value of the type is widened as if it had the other signedness, as after a cast.
bool keepsSign(const llvm::CastInst &widening, const llvm::DIType *type);

} // namespace sd3

#endif
