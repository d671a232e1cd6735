// stand_ins.h - modelled functions that are called through pointers.
//
// Each one whose address a module takes gets a stand-in: a traced function that only calls it. The
// program keeps the real address. Under sd3-run, a call to that address goes to the stand-in.
#ifndef SD3_LLVM_STAND_INS_H
#define SD3_LLVM_STAND_INS_H

#include <llvm/IR/Module.h>

namespace sd3
{

void defineStandIns(llvm::Module &module);
bool hasStandIn(const llvm::Function &function);

// The function that this one stands in for, or null.
llvm::Function *originalOf(const llvm::Function &function);

} // namespace sd3

#endif
