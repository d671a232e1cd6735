// nest_record.h - the record that stands for all the events of one loop nest.
#ifndef SD3_LLVM_NEST_RECORD_H
#define SD3_LLVM_NEST_RECORD_H

#include "forecast.h"
#include "markers.h"

namespace sd3
{

struct NestRecord {
    // As protocol.h lays them out. An SD3_BEGIN has no size yet: its work is counted as it runs.
    std::vector<Marker> steps;
    // The markers that it replaces, each with the step that begins the loop which it is in.
    std::vector<std::pair<Marker, size_t>> replaced;
    std::vector<llvm::BranchInst *> sideExits; // It is right only if none is taken.
    llvm::Value *isRight = nullptr;            // Computed in the preheader.
    bool isGuess = false; // If it is wrong, the records of inner loops may be right.
};

// `begin` is the nest's own marker. The nest must be as a Forecast needs it.
std::optional<NestRecord> forecastRecord(llvm::Loop &nest, llvm::Instruction &begin,
                                         const llvm::LoopInfo &loops,
                                         const llvm::DominatorTree &dominators);

} // namespace sd3

#endif
