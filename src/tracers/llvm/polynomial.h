// polynomial.h - the integers of a loop nest, in terms of its trip numbers and of fixed values.
#ifndef SD3_LLVM_POLYNOMIAL_H
#define SD3_LLVM_POLYNOMIAL_H

#include <sd3/events.h>

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace sd3
{

// Modulo 2^64. A symbol below SD3_MAX_NEST_DEPTH counts, from 0, the trips of the loop at that
// level of the nest. No term has two of those.
class Polynomial
{
  public:
    using Product = llvm::SmallVector<unsigned, 4>; // Of symbols, in order.

    explicit Polynomial(uint64_t constant = 0);
    static Polynomial symbol(unsigned number);

    Polynomial operator+(const Polynomial &other) const;
    Polynomial operator-(const Polynomial &other) const;
    // At most one of the two may move.
    Polynomial operator*(const Polynomial &other) const;
    bool operator==(const Polynomial &other) const;
    bool operator<(const Polynomial &other) const;

    Polynomial start() const;
    Polynomial step(unsigned level) const;
    Polynomial at(unsigned level, const Polynomial &trip) const;
    llvm::SmallVector<unsigned> movingLevels() const;
    bool moves() const;

    uint64_t constantTerm() const;
    Polynomial withoutConstant() const;
    std::optional<int64_t> asConstant() const;

    std::map<Product, uint64_t> terms; // No coefficient is zero.

  private:
    void add(const Product &product, uint64_t coefficient);
};

// Writes the code that runs before a nest, and knows the values that symbols stand for there.
class Prologue : public llvm::IRBuilder<llvm::InstSimplifyFolder>
{
  public:
    explicit Prologue(llvm::Instruction &before);

    // An integer, with its sign extended, or a pointer.
    Polynomial symbolFor(llvm::Value *value);
    // The same value in few terms, which keeps products from growing without bound.
    Polynomial shorten(const Polynomial &value);

    // It must not move. Polynomials that differ by a constant share all but a last addition.
    llvm::Value *emit(const Polynomial &value);
    llvm::Value *emitAs(const Polynomial &value, llvm::Type *type);

    void discard();

  private:
    llvm::Instruction *previous; // What the code follows, if anything.
    llvm::SmallVector<llvm::Value *> symbols;
    llvm::DenseMap<llvm::Value *, unsigned> numbers;
    std::map<Polynomial, llvm::Value *> emitted;
};

} // namespace sd3

#endif
