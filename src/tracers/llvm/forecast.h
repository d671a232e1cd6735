// forecast.h - works out, before a nest runs, its trip counts and the values that it will compute.
//
// Code for them goes in the nest's prologue. What cannot be proved is assumed, and checked there:
// that an integer does not wrap, that the nest leaves alone what it loads, that a comparison always
// has one outcome, that a table's pointers are evenly spaced. Types and `restrict` prove nothing.
#ifndef SD3_LLVM_FORECAST_H
#define SD3_LLVM_FORECAST_H

#include "assumptions.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace sd3
{

// The nest must be in LCSSA form, and each of its loops have a preheader, one latch, and a counted
// exit whose test every trip passes. Side exits must leave the whole nest. A question with no
// answer makes the forecast fail, and gets any answer.
class Forecast
{
  public:
    Forecast(llvm::Loop &nest, const llvm::LoopInfo &loops, const llvm::DominatorTree &dominators,
             Prologue &prologue);

    Polynomial valueOf(llvm::Value *value);
    // The prologue's copy of a value that is the same throughout the nest.
    llvm::Value *fixed(llvm::Value *value);
    // How often the loop's test lets it go on.
    llvm::Value *repeatsOf(const llvm::Loop &loop);
    // Whether the block runs at all. If so, it runs in every trip of the loops around it.
    llvm::Value *runs(llvm::BasicBlock *block);

    unsigned levelOf(const llvm::Loop &loop) const;
    llvm::BasicBlock *testOf(const llvm::Loop &loop) const;
    bool followsTest(const llvm::Loop &loop, const llvm::BasicBlock *block) const;

    // To be told of every load, write and side exit, in the order in which they first run.
    void passLoad(const llvm::LoadInst &load);
    void passWrite(llvm::Value *address, llvm::Value *size, llvm::BasicBlock *block);

    void passSideExit(llvm::BranchInst &branch);

    void require(llvm::Value *condition);
    void fail();
    // Whether the forecast is right, or null if it has failed.
    llvm::Value *finish();

    bool hasFailed = false;
    bool hasGuessed = false; // It assumes what may well be false here, but true of an inner loop.

  private:
    // The polynomial has the value's bits. If it is exact, it is the value with its sign.
    struct Form {
        Polynomial value = Polynomial(0);
        bool isExact = true;
    };
    struct Fit {
        Polynomial value;
        llvm::Type *type;
        bool isSigned;
        llvm::BasicBlock *block;
    };
    struct ReadAhead {
        llvm::LoadInst *load;
        Polynomial address;
        Form result;
    };

    Form formOf(llvm::Value *value);
    Form derive(llvm::Instruction &instruction);
    Form deriveArithmetic(llvm::BinaryOperator &operation);
    Form derivePhi(llvm::PHINode &phi);
    Form offsetOf(llvm::GEPOperator &element, llvm::BasicBlock *block);
    Form choose(llvm::Value *condition, const Form &ifTrue, const Form &ifFalse);
    Form afterLoop(Form form, const llvm::PHINode &exit);
    Form gainPerTrip(llvm::PHINode &induction);
    std::optional<Form> gainSince(llvm::PHINode &induction, llvm::Value *value);
    Polynomial extend(llvm::Value *value, bool isSigned, llvm::BasicBlock *block);
    Polynomial steady(const Polynomial &value);
    llvm::Value *copyOf(llvm::Instruction &instruction);
    llvm::Value *compare(llvm::CmpInst::Predicate predicate, llvm::Value *left, llvm::Value *right,
                         llvm::BasicBlock *block);

    Form readAhead(llvm::LoadInst &load);
    llvm::Value *loadIf(llvm::Value *condition, const Polynomial &address, llvm::Type *type);
    Polynomial guessRows(const Footprint &table, const Polynomial &first);

    llvm::Value *countWhile(const llvm::Loop &loop, llvm::Value *condition, bool staysIfTrue,
                            bool isWholeTest);
    llvm::Value *countWhileBoth(const llvm::Loop &loop, llvm::PHINode &both);
    bool isSideExit(const llvm::BasicBlock *from, const llvm::BasicBlock *to) const;
    llvm::Value *isTaken(llvm::BasicBlock *from, llvm::BasicBlock *to);
    bool alwaysLeadsTo(llvm::BasicBlock *from, llvm::BasicBlock *to) const;
    const llvm::Loop &loopAt(unsigned level, const llvm::BasicBlock *block) const;
    Sweep sweepOf(const Polynomial &value, llvm::BasicBlock *block);
    llvm::Value *holdsSoFar();

    llvm::Loop &nest;
    const llvm::LoopInfo &loops;
    const llvm::DominatorTree &dominators;
    Prologue &prologue;
    Assumptions assumptions;

    llvm::DenseMap<const llvm::Loop *, llvm::BasicBlock *> tests;

    // An empty entry is being worked out.
    llvm::DenseMap<llvm::Value *, std::optional<Form>> forms;
    llvm::DenseMap<const llvm::Loop *, llvm::Value *> repeats;
    llvm::DenseMap<llvm::BasicBlock *, llvm::Value *> running;

    llvm::DenseMap<llvm::Value *, llvm::Value *> copies;
    llvm::DenseMap<const llvm::Loop *, llvm::Value *> lastTrips;
    llvm::SmallPtrSet<const llvm::LoadInst *, 16> passed;
    std::vector<ReadAhead> readsAhead;
    std::vector<Fit> uncheckedFits;
    llvm::SmallDenseSet<unsigned> rowSpacings; // Symbols.
};

} // namespace sd3

#endif
