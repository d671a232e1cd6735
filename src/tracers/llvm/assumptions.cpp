#include "assumptions.h"

#include "markers.h"

using namespace llvm;

namespace sd3
{
namespace
{

// Sums of a few spans, and differences of wide values, then cannot overflow.
constexpr unsigned spanBits = 56;
constexpr unsigned wideBits = 62;

constexpr size_t mostComparisons = 512;

// Makes `known` cover both, if they move together and leave no gap.
bool absorb(Footprint &known, const Footprint &added)
{
    std::optional<int64_t> offset = (added.address.value - known.address.value).asConstant();
    std::optional<int64_t> knownSize = known.size.asConstant();
    std::optional<int64_t> addedSize = added.size.asConstant();
    if (!offset || !knownSize || !addedSize || !isUInt<32>(uint64_t(*knownSize | *addedSize)) ||
        *offset > *knownSize || *offset < -*addedSize || known.happens != added.happens ||
        known.object != added.object || known.address.lastTrips != added.address.lastTrips)
        return false;
    int64_t first = std::min<int64_t>(*offset, 0);
    known.address.value = known.address.value + Polynomial(uint64_t(first));
    known.size = Polynomial(uint64_t(std::max(*knownSize, *offset + *addedSize) - first));
    return true;
}

void addFootprint(std::vector<Footprint> &all, size_t compared, const Footprint &added)
{
    for (Footprint &known : drop_begin(all, compared))
        if (absorb(known, added))
            return;
    all.push_back(added);
}

} // namespace

Assumptions::Assumptions(Prologue &prologue) : prologue(prologue), failures(prologue.getInt64(0))
{
}

void Assumptions::require(Value *condition)
{
    isRefuted |= condition == prologue.getFalse();
    if (condition == prologue.getTrue() || !required.insert(condition).second)
        return;
    // The optimizer takes long over a chain of one operator, so two take turns.
    failures = prologue.CreateBinOp(
        required.size() % 2 ? Instruction::Or : Instruction::Add, failures,
        prologue.CreateZExt(prologue.CreateNot(condition), failures->getType()));
}

Value *Assumptions::noneFails()
{
    return isRefuted ? prologue.getFalse() : prologue.CreateIsNull(failures);
}

std::pair<Value *, Value *> Assumptions::reachOf(const Sweep &sweep)
{
    Value *zero = prologue.getInt64(0);
    Value *below = zero;
    Value *above = zero;
    for (unsigned level : sweep.value.movingLevels()) {
        Value *step = prologue.emit(sweep.value.step(level));
        Value *&span = spans[{step, sweep.lastTrips[level]}];
        if (!span) {
            Type *twice = prologue.getInt128Ty();
            Value *exact = prologue.CreateMul(prologue.CreateSExt(step, twice),
                                              prologue.CreateZExt(sweep.lastTrips[level], twice));
            Value *cut = prologue.CreateTrunc(exact, prologue.getIntNTy(spanBits));
            require(prologue.CreateICmpEQ(prologue.CreateSExt(cut, twice), exact));
            span = prologue.CreateMul(step, sweep.lastTrips[level]);
        }
        Value *falls = prologue.CreateIsNeg(step);
        below = prologue.CreateAdd(below, prologue.CreateSelect(falls, span, zero));
        above = prologue.CreateAdd(above, prologue.CreateSelect(falls, zero, span));
    }
    return {below, above};
}

void Assumptions::requireFit(const Sweep &sweep, Type *type, bool isSigned)
{
    unsigned bits = type->isPointerTy() ? wideBits : std::min(type->getIntegerBitWidth(), wideBits);
    int64_t least = isSigned ? minIntN(bits) : 0;
    uint64_t most = isSigned ? uint64_t(maxIntN(bits)) : maxUIntN(bits);
    auto [below, above] = reachOf(sweep);
    Value *start = prologue.emit(sweep.value.start());
    require(prologue.CreateICmpSGE(start,
                                   prologue.CreateSub(prologue.getInt64(uint64_t(least)), below)));
    require(prologue.CreateICmpSLE(start, prologue.CreateSub(prologue.getInt64(most), above)));
}

void Assumptions::requireOneOutcome(const Sweep &difference, CmpInst::Predicate predicate)
{
    auto [below, above] = reachOf(difference);
    Value *start = prologue.emit(difference.value.start());
    auto isSameAtBothEnds = [&, below = below, above = above](CmpInst::Predicate order) {
        auto outcome = [&](Value *offset) {
            return prologue.CreateICmp(order, prologue.CreateAdd(start, offset),
                                       prologue.getInt64(0));
        };
        Value *atLeast = outcome(below);
        return prologue.CreateICmpEQ(atLeast, outcome(above));
    };
    if (ICmpInst::isEquality(predicate)) {
        require(isSameAtBothEnds(CmpInst::ICMP_SLT));
        require(isSameAtBothEnds(CmpInst::ICMP_SGT));
    } else {
        require(isSameAtBothEnds(ICmpInst::getSignedPredicate(predicate)));
    }
}

void Assumptions::requirePointers(const Footprint &table, const Polynomial &pointers)
{
    tables.emplace_back(table, pointers);
}

void Assumptions::addReadAhead(const Footprint &read)
{
    addFootprint(reads, comparedReads, read);
}

void Assumptions::addWrite(const Footprint &write)
{
    addFootprint(writes, comparedWrites, write);
}

void Assumptions::requireApart(const Footprint &read, const Footprint &write)
{
    if (read.object && write.object && read.object != write.object)
        return;
    if (++comparisons > mostComparisons)
        return require(prologue.getFalse());
    Value *gap = prologue.emit(write.address.value.start() - read.address.value.start());
    auto [readBelow, readAbove] = reachOf(read.address);
    auto [writeBelow, writeAbove] = reachOf(write.address);
    Value *readEnd = prologue.CreateAdd(readAbove, prologue.emit(read.size));
    Value *writeEnd = prologue.CreateAdd(writeAbove, prologue.emit(write.size));
    Value *isAfter = prologue.CreateICmpSGE(gap, prologue.CreateSub(readEnd, writeBelow));
    Value *isBefore = prologue.CreateICmpSLE(gap, prologue.CreateSub(readBelow, writeEnd));
    Value *isIdle = prologue.CreateNot(prologue.CreateAnd(read.happens, write.happens));
    // Where they meet for certain, a check could pass only when it is not worth having.
    Value *isApart = prologue.CreateOr(isAfter, isBefore);
    require(isa<Constant>(isApart) ? isApart : prologue.CreateOr({isApart, isIdle}));
}

Value *Assumptions::holdSoFar()
{
    for (size_t read = 0; read < reads.size(); read++)
        for (size_t write = read < comparedReads ? comparedWrites : 0; write < writes.size();
             write++)
            requireApart(reads[read], writes[write]);
    comparedReads = reads.size();
    comparedWrites = reads.empty() ? 0 : writes.size();
    return noneFails();
}

void Assumptions::checkPointers(const Footprint &table, const Polynomial &pointers)
{
    SmallVector<unsigned> levels = table.address.value.movingLevels();
    SmallVector<Value *> fields; // Each three are a `struct table_axis`.
    for (unsigned level : levels)
        fields.append({table.address.lastTrips[level],
                       prologue.emit(table.address.value.step(level)),
                       prologue.emit(pointers.step(level))});
    Type *word = prologue.getInt64Ty();
    Value *axes = IRBuilder<>(&prologue.GetInsertBlock()->getParent()->front().front())
                      .CreateAlloca(ArrayType::get(word, fields.size()));
    for (auto [index, field] : enumerate(fields))
        prologue.CreateStore(field, prologue.CreateConstGEP1_64(word, axes, index));
    Value *first = prologue.emitAs(table.address.value.start(), prologue.getPtrTy());
    first = prologue.CreateSelect(prologue.CreateAnd(noneFails(), table.happens), first,
                                  Constant::getNullValue(first->getType()));
    require(prologue.CreateIsNotNull(
        callRuntime(prologue, "are_rows_even", prologue.getInt32Ty(),
                    {first, axes, prologue.getInt32(static_cast<uint32_t>(levels.size()))})));
}

Value *Assumptions::hold()
{
    holdSoFar();
    for (const auto &[table, pointers] : tables)
        checkPointers(table, pointers);
    return noneFails();
}

} // namespace sd3
