// nest_facts.h - how a loop lies in the loops around it: what a reordering of them must know.
//
// A bound in memory counts as fixed unless the loops assign it by name. Any other write to it shows
// as a dependence: of the loop, or from its heading into it.
#ifndef SD3_LLVM_NEST_FACTS_H
#define SD3_LLVM_NEST_FACTS_H

#include "counters.h"
#include "description.h"

#include <llvm/ADT/StringSet.h>

#include <map>

namespace sd3
{

// Reads the loops of one function, before any has markers.
class NestReader
{
  public:
    NestReader(const Variables &variables, const llvm::DominatorTree &dominators)
        : variables(variables), dominators(dominators)
    {
    }

    // A loop must come after its parent.
    NestFacts read(const LoopShape &shape, const std::optional<Counter> &counter);

  private:
    friend class BoundsCheck;

    struct KnownLoop {
        LoopShape shape;
        bool hasIndex;
        std::optional<llvm::StringSet<>> written; // The names of the memory that it stores to.
    };

    bool assigns(KnownLoop &known, const llvm::LoadInst &load);

    const Variables &variables;
    const llvm::DominatorTree &dominators;
    std::map<const llvm::Loop *, KnownLoop> loops;
};

} // namespace sd3

#endif
