// flow.h - where a variable's current value goes, judged by the first mention of it in each block.
#ifndef SD3_LLVM_FLOW_H
#define SD3_LLVM_FLOW_H

#include "variables.h"

namespace sd3
{

// Visits the blocks reachable from `starts`, going on past those for which `visit` is true.
void walkBlocks(llvm::ArrayRef<llvm::BasicBlock *> starts,
                llvm::function_ref<bool(const llvm::BasicBlock *)> visit);

class Flow
{
  public:
    // Every use of the variable's name counts as a read, except a store to all of it.
    explicit Flow(const Variable &variable);

    // A read that may see the value held on entering one of `starts`. With `within`, only paths
    // inside that loop count.
    const llvm::Instruction *findReader(llvm::ArrayRef<llvm::BasicBlock *> starts,
                                        const llvm::Loop *within) const;
    bool isReadAfter(const llvm::Loop &loop) const;

  private:
    struct First {
        const llvm::Instruction *at = nullptr;
        bool reads = false;
    };

    void note(const llvm::Instruction *at, bool reads);

    llvm::DenseMap<const llvm::BasicBlock *, First> mentions;
};

// The loads of a register variable that may see what `store` put in it.
llvm::SmallVector<llvm::LoadInst *> loadsReachedBy(llvm::StoreInst &store);

// The operands of instructions that are `storage`, or a constant address within it.
llvm::SmallVector<llvm::Use *> usesOfName(llvm::Value &storage);

uint32_t lineOf(const llvm::Instruction *instruction);

} // namespace sd3

#endif
