#include "sections.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned maxRangeDepth = 6;

class SubscriptSpeller
{
  public:
    SubscriptSpeller(const Variables &variables, function_ref<bool(const Variable &)> isFixed)
        : variables(variables), isFixed(isFixed)
    {
    }

    // Empty if it cannot be written. A sum is bracketed if it is a `factor`.
    std::string spell(Value *value, bool factor = false) const
    {
        if (auto *constant = dyn_cast<ConstantInt>(value))
            return constant->isNegative() ? "" : toString(constant->getValue(), 10, true);
        if (isa<SExtInst, ZExtInst>(value))
            return spellWidened(*cast<CastInst>(value), factor);
        if (const Variable *variable = variables.namedBy(value))
            return variable->source && isFixed(*variable) ? variable->name().str() : "";
        auto *operation = dyn_cast<BinaryOperator>(value);
        if (!operation)
            return "";
        unsigned opcode = operation->getOpcode();
        if (!is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, opcode))
            return "";
        bool multiplies = opcode == Instruction::Mul;
        std::string left = spell(operation->getOperand(0), multiplies);
        std::string right = spell(operation->getOperand(1), opcode != Instruction::Add);
        if (left.empty() || right.empty())
            return "";
        if (multiplies)
            return left + "*" + right;
        std::string sum = left + (opcode == Instruction::Add ? "+" : "-") + right;
        return factor ? "(" + sum + ")" : sum;
    }

  private:
    // A cast to the other signedness would change the value, and is not spelled.
    std::string spellWidened(CastInst &widening, bool factor) const
    {
        const Variable *variable = variables.namedBy(widening.getOperand(0));
        bool isUnsigned = variable && (variable->hasEncoding(dwarf::DW_ATE_unsigned) ||
                                       variable->hasEncoding(dwarf::DW_ATE_unsigned_char));
        return variable && isUnsigned != isa<ZExtInst>(widening)
                   ? ""
                   : spell(widening.getOperand(0), factor);
    }

    const Variables &variables;
    function_ref<bool(const Variable &)> isFixed;
};

// The bytes between neighbours in each dimension, outermost first. Empty unless the variable is an
// array of `element`, or points to one, with fixed inner dimensions.
SmallVector<uint64_t> stridesOf(const Variable &variable, uint64_t elementBytes)
{
    const DIType *type = plainType(variable.source->getType());
    SmallVector<const ConstantInt *> counts;
    if (const auto *pointer = dyn_cast_or_null<DIDerivedType>(type)) {
        if (pointer->getTag() == dwarf::DW_TAG_pointer_type)
            counts.push_back(nullptr);
        type = plainType(pointer->getBaseType());
    }
    for (const DICompositeType *array; (array = asArray(type));
         type = plainType(array->getBaseType()))
        for (const DINode *dimension : array->getElements()) {
            const auto *range = dyn_cast<DISubrange>(dimension);
            counts.push_back(range ? dyn_cast_if_present<ConstantInt *>(range->getCount())
                                   : nullptr);
        }
    if (!isa_and_nonnull<DIBasicType>(type) || type->getSizeInBits() != 8 * elementBytes)
        return {};

    SmallVector<uint64_t> strides = {elementBytes};
    for (size_t inner = counts.size(); inner > 1; inner--) {
        if (!counts[inner - 1] || counts[inner - 1]->isZero())
            return {};
        strides.insert(strides.begin(), strides.front() * counts[inner - 1]->getZExtValue());
    }
    return strides;
}

bool isArrayOrPointer(const Variable &variable)
{
    const DIType *type = plainType(variable.source->getType());
    if (variable.isReference() && isa_and_nonnull<DIDerivedType>(type))
        type = plainType(cast<DIDerivedType>(type)->getBaseType());
    return !isa_and_nonnull<DIBasicType>(type);
}

// Follows a local that is assigned once.
ConstantRange rangeOf(const Variables &variables, Value *subscript, unsigned depth = 0)
{
    if (auto *widening = dyn_cast<CastInst>(subscript);
        widening && isa<SExtInst, ZExtInst>(widening))
        return rangeOf(variables, widening->getOperand(0), depth)
            .castOp(widening->getOpcode(), widening->getType()->getIntegerBitWidth());
    if (const Variable *local = variables.loadedBy(subscript); local && depth < maxRangeDepth) {
        auto users = local->storage->users();
        if (count_if(users, IsaPred<StoreInst>) == 1)
            return rangeOf(variables, find_if(users, IsaPred<StoreInst>)->getOperand(0), depth + 1);
    }
    if (auto *operation = dyn_cast<BinaryOperator>(subscript); operation && depth < maxRangeDepth)
        return rangeOf(variables, operation->getOperand(0), depth + 1)
            .binaryOp(operation->getOpcode(),
                      rangeOf(variables, operation->getOperand(1), depth + 1));
    return computeConstantRange(subscript, false);
}

} // namespace

std::string spellElement(const Variables &variables, const Variable &variable, Value *address,
                         Type *element, function_ref<bool(const Variable &)> isFixed)
{
    // Flang describes a derived type as if it were an integer.
    if (isFortran(variable) && isa<GEPOperator>(address))
        return "";
    MapVector<Value *, APInt> subscripts;
    APInt constant(64, 0);
    for (GEPOperator *step; (step = dyn_cast<GEPOperator>(address));
         address = step->getPointerOperand())
        if (!step->collectOffset(variables.layout(), 64, subscripts, constant))
            return "";
    SmallVector<uint64_t> strides =
        stridesOf(variable, variables.layout().getTypeAllocSize(element));
    if (strides.empty() || constant.isNegative())
        return "";
    std::string text = variable.name().str();
    if (!isArrayOrPointer(variable))
        return subscripts.empty() && constant.isZero() ? text : "";
    if (isFortran(variable))
        return "";

    uint64_t offset = constant.getZExtValue();
    for (auto [dimension, stride] : enumerate(strides)) {
        SmallVector<std::string> terms;
        for (auto &[subscript, scale] : subscripts)
            if (scale == stride) {
                terms.push_back(SubscriptSpeller(variables, isFixed).spell(subscript));
                scale = 0;
            }
        if (is_contained(terms, ""))
            return "";
        if (terms.empty() || offset >= stride)
            terms.push_back(utostr(offset / stride));
        offset %= stride;
        text += "[" + join(terms, "+") + (dimension + 1 == strides.size() ? ":1]" : "]");
    }
    return offset == 0 && all_of(make_second_range(subscripts), std::mem_fn(&APInt::isZero)) ? text
                                                                                             : "";
}

std::optional<Section> findBounds(const Variables &variables, const Variable &pointer,
                                  Instruction &access)
{
    Type *element = getLoadStoreType(&access);
    Value *address = getLoadStorePointerOperand(&access);
    if (isFortran(pointer) || pointer.isReference() ||
        stridesOf(pointer, variables.layout().getTypeAllocSize(element)).size() != 1)
        return std::nullopt;
    if (variables.namedBy(address) == &pointer)
        return Section{0, 1};
    auto *step = dyn_cast<GetElementPtrInst>(address);
    if (!step || step->getSourceElementType() != element ||
        variables.namedBy(step->getPointerOperand()) != &pointer)
        return std::nullopt;
    ConstantRange range = rangeOf(variables, step->getOperand(1));
    if (range.isEmptySet() || !range.getUnsignedMax().isIntN(16))
        return std::nullopt;
    uint64_t first = range.getUnsignedMin().getZExtValue();
    return Section{first, range.getUnsignedMax().getZExtValue() + 1 - first};
}

} // namespace sd3
