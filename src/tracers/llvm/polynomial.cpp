#include "polynomial.h"

using namespace llvm;

namespace sd3
{
namespace
{

constexpr size_t mostTerms = 12;
constexpr size_t mostFactors = 4;

bool countsTrips(const Polynomial::Product &product)
{
    return !product.empty() && product.front() < SD3_MAX_NEST_DEPTH;
}

} // namespace

Polynomial::Polynomial(uint64_t constant)
{
    add({}, constant);
}

Polynomial Polynomial::symbol(unsigned number)
{
    Polynomial result;
    result.add({number}, 1);
    return result;
}

void Polynomial::add(const Product &product, uint64_t coefficient)
{
    if (coefficient != 0 && (terms[product] += coefficient) == 0)
        terms.erase(product);
}

Polynomial Polynomial::operator+(const Polynomial &other) const
{
    Polynomial sum = *this;
    for (const auto &[product, coefficient] : other.terms)
        sum.add(product, coefficient);
    return sum;
}

Polynomial Polynomial::operator-(const Polynomial &other) const
{
    return *this + other * Polynomial(UINT64_MAX);
}

Polynomial Polynomial::operator*(const Polynomial &other) const
{
    Polynomial result;
    for (const auto &[left, leftCoefficient] : terms)
        for (const auto &[right, rightCoefficient] : other.terms) {
            Product product;
            std::merge(left.begin(), left.end(), right.begin(), right.end(),
                       std::back_inserter(product));
            result.add(product, leftCoefficient * rightCoefficient);
        }
    return result;
}

bool Polynomial::operator==(const Polynomial &other) const
{
    return terms == other.terms;
}

bool Polynomial::operator<(const Polynomial &other) const
{
    return terms < other.terms;
}

Polynomial Polynomial::start() const
{
    Polynomial result;
    for (const auto &[product, coefficient] : terms)
        if (!countsTrips(product))
            result.add(product, coefficient);
    return result;
}

Polynomial Polynomial::step(unsigned level) const
{
    Polynomial result;
    for (const auto &[product, coefficient] : terms)
        if (!product.empty() && product.front() == level)
            result.add(Product(drop_begin(product)), coefficient);
    return result;
}

Polynomial Polynomial::at(unsigned level, const Polynomial &trip) const
{
    return *this + step(level) * (trip - symbol(level));
}

SmallVector<unsigned> Polynomial::movingLevels() const
{
    SmallVector<unsigned> levels;
    for (const Product &product : make_first_range(terms))
        if (countsTrips(product) && !is_contained(levels, product.front()))
            levels.push_back(product.front());
    return levels;
}

bool Polynomial::moves() const
{
    return any_of(make_first_range(terms), countsTrips);
}

uint64_t Polynomial::constantTerm() const
{
    return !terms.empty() && terms.begin()->first.empty() ? terms.begin()->second : 0;
}

Polynomial Polynomial::withoutConstant() const
{
    return *this + Polynomial(-constantTerm());
}

std::optional<int64_t> Polynomial::asConstant() const
{
    if (terms.size() > (constantTerm() != 0))
        return std::nullopt;
    return static_cast<int64_t>(constantTerm());
}

Prologue::Prologue(Instruction &before)
    : IRBuilder(before.getContext(), InstSimplifyFolder(before.getDataLayout())),
      previous(before.getPrevNode())
{
    SetInsertPoint(&before);
}

Polynomial Prologue::symbolFor(Value *value)
{
    if (auto *constant = dyn_cast<ConstantInt>(value))
        return Polynomial(static_cast<uint64_t>(constant->getSExtValue()));
    auto [entry, isNew] = numbers.try_emplace(value, SD3_MAX_NEST_DEPTH + symbols.size());
    if (isNew) {
        // The nest may never use it, and then it need not have been initialized.
        Value *defined = isa<GlobalValue>(value) ? value : CreateFreeze(value);
        symbols.push_back(value->getType()->isPointerTy() ? CreatePtrToInt(defined, getInt64Ty())
                                                          : CreateSExt(defined, getInt64Ty()));
    }
    return Polynomial::symbol(entry->second);
}

Polynomial Prologue::shorten(const Polynomial &value)
{
    if (value.terms.size() <= mostTerms &&
        all_of(value.terms, [](const auto &term) { return term.first.size() <= mostFactors; }))
        return value;
    Polynomial result = symbolFor(emit(value.start()));
    for (unsigned level : value.movingLevels())
        result = result + symbolFor(emit(value.step(level))) * Polynomial::symbol(level);
    return result;
}

Value *Prologue::emit(const Polynomial &value)
{
    if (value.asConstant())
        return getInt64(value.constantTerm());
    Value *&sum = emitted[value];
    if (sum)
        return sum;
    if (value.constantTerm() != 0)
        return sum = CreateAdd(emit(value.withoutConstant()), getInt64(value.constantTerm()));
    sum = getInt64(0);
    for (const auto &[product, coefficient] : value.terms) {
        Value *term = getInt64(coefficient);
        for (unsigned number : product)
            term = CreateMul(symbols[number - SD3_MAX_NEST_DEPTH], term);
        sum = CreateAdd(sum, term);
    }
    return sum;
}

Value *Prologue::emitAs(const Polynomial &value, Type *type)
{
    return type->isPointerTy() ? CreateIntToPtr(emit(value), type) : CreateTrunc(emit(value), type);
}

void Prologue::discard()
{
    while (GetInsertPoint()->getPrevNode() != previous)
        GetInsertPoint()->getPrevNode()->eraseFromParent();
}

} // namespace sd3
