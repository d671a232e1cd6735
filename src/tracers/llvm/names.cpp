#include "names.h"

#include "fortran/fortran.h"
#include "system_code.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace sd3
{
namespace
{

constexpr unsigned maxDepth = 12;

// Somewhere in the object `text`, or in the object that `text` points to.
struct Place {
    std::string text;
    const DIType *type = nullptr;
    int64_t offset = 0; // Variable subscripts count as zero.
    bool throughPointer = false;
    bool subscripted = false; // Of that pointer.
    bool exact = true;        // No subscript or choice was dropped.
};

uint64_t bytesOf(const DIType *type)
{
    type = plainType(type);
    return type ? type->getSizeInBits() / 8 : 0;
}

bool isEmptyBase(const DIDerivedType &member)
{
    const auto *base = dyn_cast_or_null<DICompositeType>(plainType(member.getBaseType()));
    return member.getTag() == dwarf::DW_TAG_inheritance &&
           (!base || bytesOf(base) <= 1 || member.isVirtual());
}

// A lambda's captures are members of a class with no name.
bool isClosure(const DIType *type)
{
    type = plainType(type);
    return type && type->getTag() == dwarf::DW_TAG_class_type && type->getName().empty();
}

// Of the members of a union, one of the right size is preferred.
const DIDerivedType *memberAt(const DICompositeType &record, int64_t offset, uint64_t size)
{
    const DIDerivedType *found = nullptr;
    for (const DINode *element : record.getElements()) {
        const auto *member = dyn_cast<DIDerivedType>(element);
        if (!member || member->isStaticMember() ||
            !is_contained({dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}, member->getTag()) ||
            isEmptyBase(*member))
            continue;
        auto inside = static_cast<uint64_t>(offset) - member->getOffsetInBits() / 8;
        uint64_t bytes = bytesOf(member->getBaseType());
        bool isFlexible = bytes == 0 && static_cast<int64_t>(inside) >= 0;
        if (!isFlexible && (inside >= bytes || size > bytes - inside))
            continue;
        if (!found || (bytes == size && bytesOf(found->getBaseType()) != size))
            found = member;
    }
    return found;
}

void keepOffsetWithinElement(Place &place)
{
    if (auto bytes = static_cast<int64_t>(bytesOf(place.type)))
        place.offset = (place.offset % bytes + bytes) % bytes;
}

void enterElement(Place &place, const DIType *element)
{
    place.text = place.throughPointer ? "(*" + place.text + ")[]" : place.text + "[]";
    place.throughPointer = place.exact = false;
    place.type = element;
    keepOffsetWithinElement(place);
}

void enterMember(Place &place, const DIDerivedType &member, bool inUnion)
{
    if (isSystemClass(place.type) && member.getName().starts_with("_")) {
        // The user knows only the container, and no expression can name its parts.
        place.exact = false;
    } else if (isClosure(place.type) && place.text == "this") {
        place.text = member.getName() == "__this" ? "this" : member.getName();
        place.throughPointer = false;
    } else if (!member.getName().empty()) {
        place.text += (place.throughPointer ? "->" : ".") + member.getName().str();
        place.throughPointer = false;
    }
    place.exact &= !inUnion && !member.isBitField();
    place.type = member.getBaseType();
    place.offset -= static_cast<int64_t>(member.getOffsetInBits() / 8);
}

// Narrows a place to the element or member that holds `size` bytes.
Place narrow(Place place, uint64_t size)
{
    if (place.subscripted) {
        place.throughPointer = place.subscripted = false;
        enterElement(place, place.type);
    }
    while (const auto *composite = dyn_cast_or_null<DICompositeType>(plainType(place.type))) {
        if (composite->getTag() == dwarf::DW_TAG_array_type && !composite->isVector()) {
            enterElement(place, composite->getBaseType());
            continue;
        }
        const DIDerivedType *member = memberAt(*composite, place.offset, size);
        if (!member || (size == 0 && place.offset == 0))
            break;
        enterMember(place, *member, composite->getTag() == dwarf::DW_TAG_union_type);
    }
    if (place.throughPointer)
        place.text.insert(0, "*");
    return place;
}

bool isReferenceTag(unsigned tag)
{
    return tag == dwarf::DW_TAG_reference_type || tag == dwarf::DW_TAG_rvalue_reference_type;
}

class Namer
{
  public:
    explicit Namer(const Variables &variables) : variables(variables)
    {
    }

    Place placeOf(Value *pointer, unsigned depth = 0) const
    {
        if (depth > maxDepth)
            return {};
        if (auto *global = dyn_cast<GlobalVariable>(pointer))
            return placeOfGlobal(*global);
        if (const Variable *variable = variables.find(pointer))
            return {variable->name().str(),
                    variable->source ? variable->source->getType() : nullptr};
        if (auto *element = dyn_cast<GEPOperator>(pointer))
            return placeOfElement(*element, depth);
        if (auto *load = dyn_cast<LoadInst>(pointer))
            return placeOfLoaded(*load, depth);
        if (auto *local = dyn_cast<IntrinsicInst>(pointer);
            local && local->getIntrinsicID() == Intrinsic::threadlocal_address)
            return placeOf(local->getArgOperand(0), depth + 1);
        if (isa<Argument>(pointer))
            for (const DbgVariableRecord *declaration : findDVRDeclares(pointer))
                return {declaration->getVariable()->getName().str(),
                        declaration->getVariable()->getType()};
        Place place = guessPlace(pointer, depth);
        place.exact = false;
        return place;
    }

    Place loaded(LoadInst &load, unsigned depth = 0) const
    {
        uint64_t size = load.getDataLayout().getTypeStoreSize(load.getType()).getKnownMinValue();
        Place place = placeOf(load.getPointerOperand(), depth + 1);
        return place.text.empty() ? place : narrow(place, size);
    }

  private:
    static Place placeOfGlobal(const GlobalVariable &global)
    {
        SmallVector<DIGlobalVariableExpression *, 1> records;
        global.getDebugInfo(records);
        if (records.empty())
            return {demangle(global.getName())};
        return {records[0]->getVariable()->getName().str(), records[0]->getVariable()->getType()};
    }

    // The hidden variables of a range-based `for` go by the name of the range.
    Place placeOfLoaded(LoadInst &load, unsigned depth) const
    {
        const Variable *variable = variables.loadedBy(&load);
        Place place = pointee(loaded(load, depth));
        if (!variable || !variable->source || !variable->isCompilerTemporary())
            return place;
        StoreInst *first = nullptr;
        for (User *user : variable->storage->users())
            if (auto *store = dyn_cast<StoreInst>(user);
                store &&
                variables.loadedBy(getUnderlyingObject(store->getValueOperand())) != variable)
                first = store;
        if (!first)
            return place;
        Place range = placeOf(first->getValueOperand(), depth + 1);
        range.subscripted |= range.throughPointer && !variable->isReference();
        range.exact = false;
        return range;
    }

    static Place pointee(Place pointer)
    {
        const auto *type = dyn_cast_or_null<DIDerivedType>(plainType(pointer.type));
        if (type && isReferenceTag(type->getTag()))
            return {pointer.text, type->getBaseType(), 0, false, false, pointer.exact};
        if (StringRef(pointer.text).starts_with("*"))
            pointer.text = "(" + pointer.text + ")";
        return {pointer.text, type ? type->getBaseType() : nullptr, 0, true, false, pointer.exact};
    }

    Place placeOfElement(GEPOperator &element, unsigned depth) const
    {
        Place place = placeOf(element.getPointerOperand(), depth + 1);
        for (auto index = gep_type_begin(element); index != gep_type_end(element); ++index) {
            auto *constant = dyn_cast<ConstantInt>(index.getOperand());
            if (index == gep_type_begin(element) && (!constant || element.getNumIndices() == 1)) {
                place.subscripted |=
                    place.throughPointer && !place.offset && !insideMember(element);
                place.exact = false;
            }
            if (StructType *record = index.getStructTypeOrNull())
                place.offset += static_cast<int64_t>(
                    variables.layout().getStructLayout(record)->getElementOffset(
                        static_cast<unsigned>(constant->getZExtValue())));
            else if (constant && isa<Constant>(element))
                place.offset +=
                    constant->getSExtValue() *
                    static_cast<int64_t>(
                        index.getSequentialElementStride(variables.layout()).getKnownMinValue());
        }
        return place;
    }

    // Whether the base of a subscript is an array inside the pointed-to object, not the pointer.
    static bool insideMember(const GEPOperator &element)
    {
        const auto *base = dyn_cast<GEPOperator>(element.getPointerOperand());
        return base && base->getNumIndices() > 1;
    }

    Place guessPlace(Value *pointer, unsigned depth) const
    {
        if (auto *choice = dyn_cast<PHINode>(pointer))
            return placeOf(choice->getIncomingValue(0), depth + 1);
        if (auto *choice = dyn_cast<SelectInst>(pointer))
            return placeOf(choice->getTrueValue(), depth + 1);
        if (auto *call = dyn_cast<CallBase>(pointer); call && call->getCalledFunction())
            return {nameOfSymbol(call->getCalledFunction()->getName()) + "()", nullptr, 0, true};
        return {};
    }

    const Variables &variables;
};

std::string withoutTemplateArguments(StringRef text)
{
    std::string plain;
    int depth = 0;
    for (char next : text) {
        depth += int(next == '<');
        if (depth == 0)
            plain += next;
        depth -= int(next == '>' && depth > 0);
    }
    return plain;
}

const char *operatorText(unsigned opcode)
{
    switch (opcode) {
    case Instruction::Add:
        return " + ";
    case Instruction::Sub:
        return " - ";
    case Instruction::Mul:
        return " * ";
    default:
        return nullptr;
    }
}

} // namespace

std::string nameOfAccess(const Variables &variables, Value *pointer, uint64_t size)
{
    if (isFortran(variables.module()))
        return nameInFortran(variables, pointer);
    Place whole = Namer(variables).placeOf(pointer);
    if (whole.text.empty())
        return "";
    std::string text = narrow(whole, size).text;
    bool isPlainArray = !whole.throughPointer && StringRef(text).rtrim("[]") == whole.text;
    return isPlainArray ? whole.text : text;
}

const DIType *typeOfAccess(const Variables &variables, Value *pointer, uint64_t size)
{
    return narrow(Namer(variables).placeOf(pointer), size).type;
}

std::string nameOfSymbol(StringRef symbol)
{
    std::string name = symbol.ltrim('\1').str();
    ItaniumPartialDemangler parts;
    if (parts.partialDemangle(name.c_str()) || !parts.isFunction())
        return name;
    using Text = std::unique_ptr<char, decltype(&free)>;
    Text scope(parts.getFunctionDeclContextName(nullptr, nullptr), free);
    Text base(parts.getFunctionBaseName(nullptr, nullptr), free);
    std::string plainScope = withoutTemplateArguments(scope.get());
    std::string qualified;
    for (StringRef part : split(plainScope, "::"))
        // libstdc++ has inline namespaces for its versions.
        if (!is_contained<StringRef>({"", "__cxx11", "_V2"}, part))
            qualified.append(part).append("::");
    return qualified + base.get();
}

std::string nameOfCallee(const Variables &variables, Value *callee)
{
    if (auto *symbol = dyn_cast<GlobalValue>(callee))
        return isFortran(variables.module()) ? demangleFortran(*symbol)
                                             : nameOfSymbol(symbol->getName());
    auto *load = dyn_cast<LoadInst>(callee);
    if (load && load->getPointerOperand()->getName().rtrim("0123456789") == "vfn")
        return "a virtual function";
    std::string holder = load ? Namer(variables).loaded(*load).text : "";
    return holder.empty() ? "a function pointer" : holder;
}

std::string sourceExpression(const Variables &variables, Value *value)
{
    if (auto *constant = dyn_cast<ConstantInt>(value))
        return toString(constant->getValue(), 10, true);
    if (isa<SExtInst, ZExtInst>(value)) {
        Value *narrow = cast<CastInst>(value)->getOperand(0);
        auto *load = dyn_cast<LoadInst>(narrow);
        return !load || keepsSign(*cast<CastInst>(value), Namer(variables).loaded(*load).type)
                   ? sourceExpression(variables, narrow)
                   : "";
    }
    if (auto *load = dyn_cast<LoadInst>(value)) {
        // Flang describes a derived type as if it were an integer.
        if (isFortran(variables.module()) && isa<GEPOperator>(load->getPointerOperand()))
            return "";
        Place place = Namer(variables).loaded(*load);
        const DIType *type = plainType(place.type);
        bool isWhole = isa_and_nonnull<DIBasicType>(type) && place.offset == 0 &&
                       type->getSizeInBits() == load->getType()->getPrimitiveSizeInBits();
        return place.exact && isWhole ? place.text : "";
    }
    auto *operation = dyn_cast<BinaryOperator>(value);
    if (!operation || !operatorText(operation->getOpcode()))
        return "";
    auto isUnsigned = [&](Value *operand) {
        auto *load = dyn_cast<LoadInst>(operand);
        return load && hasEncoding(Namer(variables).loaded(*load).type, dwarf::DW_ATE_unsigned);
    };
    // As in `(int)u - 1`, where the cast leaves no instruction.
    if (isa<OverflowingBinaryOperator>(operation) && operation->hasNoSignedWrap() &&
        any_of(operation->operand_values(), isUnsigned))
        return "";
    std::string left = sourceExpression(variables, operation->getOperand(0));
    std::string right = sourceExpression(variables, operation->getOperand(1));
    if (left.empty() || right.empty())
        return "";
    // The operands' widening was not spelled, and without it the operation could wrap.
    if (operation->getType()->isIntegerTy(64) &&
        all_of(operation->operand_values(), IsaPred<SExtInst, ZExtInst, ConstantInt>))
        left.insert(0, "(long)");
    return "(" + left + operatorText(operation->getOpcode()) + right + ")";
}

} // namespace sd3
