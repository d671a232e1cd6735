// assumptions.h - what must hold as a nest starts for the forecast of its accesses to be right.
#ifndef SD3_LLVM_ASSUMPTIONS_H
#define SD3_LLVM_ASSUMPTIONS_H

#include "polynomial.h"

namespace sd3
{

// All the values that a polynomial takes at one place in a nest.
struct Sweep {
    Polynomial value;
    std::array<llvm::Value *, SD3_MAX_NEST_DEPTH> lastTrips; // Of the levels at which it moves.
};

// The memory that one load or store of a nest touches.
struct Footprint {
    Sweep address;
    Polynomial size;
    const llvm::Value *object; // The variable that it lies in, if that is known.
    llvm::Value *happens;
};

class Assumptions
{
  public:
    explicit Assumptions(Prologue &prologue);

    void require(llvm::Value *condition);
    // That no value leaves the range of an integer of this type.
    void requireFit(const Sweep &sweep, llvm::Type *type, bool isSigned);
    // That the comparison of this difference with zero always comes out the same.
    void requireOneOutcome(const Sweep &difference, llvm::CmpInst::Predicate predicate);
    // That the pointers at these addresses are `pointers`. Checked last, since it reads them all.
    void requirePointers(const Footprint &table, const Polynomial &pointers);

    // No write may touch what is read ahead.
    void addReadAhead(const Footprint &read);
    void addWrite(const Footprint &write);

    // Whether all holds that has been assumed so far, but for the pointers.
    llvm::Value *holdSoFar();
    llvm::Value *hold();

  private:
    llvm::Value *noneFails();
    // How far a sweep gets below and above its start.
    std::pair<llvm::Value *, llvm::Value *> reachOf(const Sweep &sweep);
    void requireApart(const Footprint &read, const Footprint &write);
    void checkPointers(const Footprint &table, const Polynomial &pointers);

    Prologue &prologue;
    llvm::Value *failures; // Zero if all holds.
    bool isRefuted = false;
    llvm::DenseSet<llvm::Value *> required;
    llvm::DenseMap<std::pair<llvm::Value *, llvm::Value *>, llvm::Value *> spans;
    std::vector<Footprint> reads;
    std::vector<Footprint> writes;
    size_t comparedReads = 0;
    size_t comparedWrites = 0;
    size_t comparisons = 0;
    std::vector<std::pair<Footprint, Polynomial>> tables;
};

} // namespace sd3

#endif
