// call_statement.h - the code around a call that a task would run with it.
#ifndef SD3_LLVM_CALL_STATEMENT_H
#define SD3_LLVM_CALL_STATEMENT_H

#include "variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstrTypes.h>

namespace sd3
{

using Instructions = llvm::SmallSetVector<llvm::Instruction *, 8>;

// Of a call whose edges are marked, while scalars are not in registers yet.
struct CallStatement {
    CallStatement(const Variables &variables, const llvm::DominatorTree &dominators,
                  llvm::CallBase &call);

    llvm::CallBase &call;
    Instructions arguments;  // What evaluates them, the last first.
    bool isSeparable = true; // They take no branch, and no other marked call.
    Instructions expression; // The call, and the arithmetic on its result.
    Instructions terms;      // That arithmetic's other operands, as far as they are from registers.
    Instructions joints;     // Those of its steps that have any other, such as a read or a call.
    Instructions consumers;  // What else takes the result, or one of the call's temporaries.
    llvm::SmallSetVector<const Variable *, 4> named;    // By any of these.
    llvm::SmallSetVector<const Variable *, 4> assigned; // Those in registers that they store to.

    // Makes the arguments' events a part of the call.
    void beginAtArguments() const;

  private:
    void findArguments(const llvm::DominatorTree &dominators);
    void findResult();
    void followTemporary(llvm::AllocaInst &temporary, const llvm::DominatorTree &dominators);
    bool addTerm(const Variables &variables, llvm::Value *value);
    void addName(const Variables &variables, const llvm::Value *value);
    void findVariables(const Variables &variables);
};

// Whether it may touch memory that makes events.
bool touchesMemory(const Variables &variables, llvm::Instruction &instruction);

} // namespace sd3

#endif
