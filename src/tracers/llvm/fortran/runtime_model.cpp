// What the entries of flang's runtime do, from the declarations in flang/Runtime/*.h.
#include "fortran.h"

#include "../marking.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

using namespace llvm;

namespace sd3
{
namespace
{

// A row has a letter for each of the first arguments:
//
//   .  nothing of the program's
//   d  a descriptor that is read; D if it is also changed
//   r  one whose elements are read; w if they are written, i if initialized
//   a  one that may be allocated or freed; A if its elements are then written
//   m  one that is set to a new array; n if its elements are then written
//   f  one whose array is freed
//   s  bytes that are read, as many as the next argument says; S if they are written
//   c  bytes that are read, as many as the argument after the next says
//   1, 4, 8 and x  that many bytes that are written, x being 16
//   t  bytes of unknown number, which is a hazard unless they are the compiler's
struct Entry {
    StringRef patterns; // Without the prefix _FortranA. The first row that matches holds.
    StringRef arguments;
    std::optional<sd3_hazard_kind> hazard = std::nullopt;
};

constexpr sd3_hazard_kind transfers = SD3_HAZARD_ORDERED_IO;
constexpr sd3_hazard_kind hasState = SD3_HAZARD_HIDDEN_STATE;

// Only a statement's first call is a hazard, and not if its unit is a variable.
std::vector<Entry> inputAndOutput()
{
    return {
        {"ioBeginInternalListOutput", "S"},
        {"ioBeginInternalListInput", "s"},
        {"ioBeginInternalFormattedOutput", "S.s.r"},
        {"ioBeginInternalFormattedInput", "s.s.r"},
        {"ioBeginInternalArrayListOutput", "w"},
        {"ioBeginInternalArrayListInput", "r"},
        {"ioBeginInternalArrayFormattedOutput", "ws.r"},
        {"ioBeginInternalArrayFormattedInput", "rs.r"},
        {"ioBeginExternalFormatted*", "s.r", transfers},
        {"ioBegin* Pause*", "", transfers},
        {"ioOutputDescriptor", ".r"},
        {"ioInputDescriptor", ".w"},
        {"ioOutputAscii ioSet*", ".s"},
        {"ioInputAscii ioInputInteger ioGetIoMsg ioGetNewUnit", ".S"},
        {"ioInquireCharacter ioInquireInteger64", "..S"},
        {"ioInquireLogical", "..1"},
        {"ioInputLogical", ".1"},
        {"ioInputReal32", ".4"},
        {"ioInputReal64 ioInputComplex32", ".8"},
        {"ioInputComplex64", ".x"},
        {"ioOutputInteger* ioOutputReal* ioOutputComplex* ioOutputLogical ioEnableHandlers "
         "ioEndIoStatement ioGetSize ioGetIoLength ioCheckUnit*",
         ""},
    };
}

std::vector<Entry> storage()
{
    return {
        {"Assign AssignTemporary AssignExplicitLengthCharacter AssignPolymorphic "
         "AllocatableAllocateSource",
         "Ar"},
        {"AllocatableAllocate AllocatableDeallocate*", "a"},
        {"PointerAllocate", "m"},
        {"PointerAllocateSource", "nr"},
        {"PointerDeallocate*", "f"},
        {"CopyInAssign", "nr"},
        {"CopyOutAssign", "wf"},
        {"MoveAlloc", "fD"},
        {"AllocatableInit* *SetBounds PointerNullify* PointerAssociateScalar", "D"},
        {"*ApplyMold PointerAssociate CopyAndUpdateDescriptor", "Dd"},
        {"PointerAssociateLowerBounds PointerAssociateRemapping", "Ddr"},
        {"Initialize", "i"},
        {"Destroy*", "r"},
        {"Size* LboundDim IsContiguous IsAssumedSize ClassIs PointerIsAssociated", "d"},
        {"PointerIsAssociatedWith SameTypeAs ExtendsTypeOf", "dd"},
        {"Lbound Ubound Shape", ".d"},
        // The array that is being constructed is the compiler's.
        {"InitArrayConstructorVector", ""},
        {"PushArrayConstructorValue", ".r"},
        {"PushArrayConstructorSimpleScalar", ".t"},
    };
}

std::vector<Entry> intrinsics()
{
    return {
        {"SumDim ProductDim M??valDim IAllDim IAnyDim IParityDim", "nr...r"},
        {"M??locDim", "nr....r"},
        {"M??loc*", "nr...r"},
        {"M??valCharacter", "nr..r"},
        {"FindlocDim", "nrr....r"},
        {"Findloc", "nrr...r"},
        {"AllDim AnyDim CountDim ParityDim Norm2Dim Transpose Spread CshiftVector Trim Adjust? "
         "Repeat LenTrim",
         "nr"},
        {"Sum* Product* M??val* IAll* IAny* IParity*", "r...r"},
        {"CppSum* CppProduct*", ".r...r"},
        {"All Any Count Parity Norm2_*", "r"},
        {"DotProduct* CharacterCompareScalar", "rr"},
        {"CppDotProduct*", ".rr"},
        {"Matmul*Direct*", "wrr"},
        {"Matmul* Cshift CharacterCompare", "nrr"},
        {"Transfer TransferSize", "nrd"},
        {"EoshiftVector", "nr.r"},
        {"Eoshift Pack Unpack Index Scan Verify", "nrrr"},
        {"Reshape", "nrrrr"},
        {"CharacterCompareScalar1", "cc"},
        {"Index1 Scan1 Verify1", "s.s"},
        {"LenTrim1 StopStatementText", "s"},
        {"Mod[IRu]* Ceiling* Floor* Nint* Exponent* SetExponent* Fraction* Nearest* *Spacing* "
         "Scale* IsFinite* IsNaN* ErfcScaled* FPow* *pow[ik] ArgumentCount StopStatement "
         "ProgramStart ProgramEndStatement Exit Abort ReportFatalUserError",
         ""},
        {"RandomNumber RandomSeedSize RandomSeedGet", "w", hasState},
        {"RandomSeedPut", "r", hasState},
        {"Random* CpuTime SystemClock* DateAndTime Etime", "", hasState},
    };
}

const Entry *findEntry(const CallBase &call)
{
    static const auto table = [] {
        std::vector<std::pair<GlobPattern, Entry>> rows;
        for (const std::vector<Entry> &entries : {inputAndOutput(), storage(), intrinsics()})
            for (const Entry &entry : entries)
                for (StringRef pattern : split(entry.patterns, ' '))
                    rows.emplace_back(cantFail(GlobPattern::create(pattern)), entry);
        return rows;
    }();
    const auto *callee = dyn_cast<Function>(call.getCalledOperand());
    StringRef name = callee && callee->isDeclaration() ? callee->getName() : "";
    if (!name.consume_front("_FortranA"))
        return nullptr;
    auto row = find_if(table, [&](const auto &candidate) { return candidate.first.match(name); });
    return row == table.end() ? nullptr : &row->second;
}

class EntryCall
{
  public:
    EntryCall(Marking &marking, CallBase &call)
        : marking(marking), call(call), before(&call), after(call.getNextNode())
    {
        after.SetCurrentDebugLocation(call.getDebugLoc());
    }

    void apply(const Entry &entry)
    {
        if (entry.hazard)
            markHazard(before, calleeSite(), *entry.hazard);
        for (auto [index, letter] : enumerate(entry.arguments.take_front(call.arg_size())))
            if (Value *pointer = call.getArgOperand(static_cast<unsigned>(index));
                pointer->getType()->isPointerTy() && !isa<ConstantPointerNull>(pointer) &&
                letter != '.') {
                if (StringRef("sSc148x").contains(letter))
                    markBytes(letter, static_cast<unsigned>(index));
                else if (letter == 't')
                    requireTemporary(pointer);
                else
                    markArray(letter, pointer);
            }
    }

  private:
    void markBytes(char letter, unsigned index)
    {
        Value *pointer = call.getArgOperand(index);
        Value *size = isDigit(letter) ? before.getInt64(hexDigitValue(letter))
                      : letter == 'x' ? before.getInt64(2 * sizeof(double))
                                      : call.getArgOperand(index + (letter == 'c' ? 2 : 1));
        if (letter == 's' || letter == 'c')
            marking.access(before, call, SD3_READ, pointer, size);
        else
            marking.access(after, call, SD3_WRITE, pointer, size);
    }

    void requireTemporary(const Value *pointer)
    {
        const Variable *local = marking.variables.find(pointer);
        if (!local || !local->isCompilerTemporary())
            markHazard(before, calleeSite(), SD3_HAZARD_UNTRACED);
    }

    void markArray(char letter, Value *descriptor)
    {
        auto isOneOf = [&](StringRef letters) { return letters.contains(letter); };
        if (!isOneOf("n"))
            marking.access(before, call, SD3_READ, descriptor,
                           measure(before, "descriptor_size", descriptor));
        if (isOneOf("rwaAf"))
            checkComponents(descriptor, isOneOf("af"));
        if (isOneOf("r"))
            markElements(before, descriptor, LENT_READ);
        if (isOneOf("f"))
            mark(before, SD3_FREE, 0, baseOf(before, descriptor),
                 measure(before, "array_size", descriptor));
        if (isOneOf("aA"))
            markReallocation(descriptor);
        if (isOneOf("Dnmf"))
            marking.access(after, call, SD3_WRITE, descriptor,
                           measure(after, "descriptor_size", descriptor));
        if (isOneOf("nm"))
            mark(after, SD3_ALLOC, siteOf(descriptor), baseOf(after, descriptor),
                 measure(after, "array_size", descriptor));
        if (isOneOf("wiAn"))
            markElements(after, descriptor, LENT_WRITE);
    }

    // The runtime follows allocatable components and calls final procedures, unseen.
    void checkComponents(Value *descriptor, bool onlyIfAllocated)
    {
        Value *isDeep = before.CreateIsNotNull(measure(before, "has_deep_elements", descriptor));
        if (onlyIfAllocated)
            isDeep = before.CreateAnd(isDeep, before.CreateIsNotNull(baseOf(before, descriptor)));
        markHazardIf(before, isDeep, calleeSite(), SD3_HAZARD_UNTRACED);
    }

    void markReallocation(Value *descriptor)
    {
        Value *oldBase = before.CreatePtrToInt(baseOf(before, descriptor), before.getInt64Ty());
        Value *oldSize = measure(before, "array_size", descriptor);
        Value *isNew = after.CreateICmpNE(measure(before, "array_layout", descriptor),
                                          measure(after, "array_layout", descriptor));
        auto ifNew = [&](Value *size) {
            return after.CreateSelect(isNew, size, after.getInt64(0));
        };
        mark(after, SD3_FREE, 0, oldBase, ifNew(oldSize));
        mark(after, SD3_ALLOC, siteOf(descriptor), baseOf(after, descriptor),
             ifNew(measure(after, "array_size", descriptor)));
        marking.access(after, call, SD3_WRITE, descriptor,
                       ifNew(measure(after, "descriptor_size", descriptor)));
    }

    void markElements(IRBuilderBase &builder, Value *descriptor, lent_segment kind)
    {
        mark(builder, MarkLend, siteOf(descriptor));
        callRuntime(builder, "array_elements", builder.getVoidTy(),
                    {builder.getInt64(0), builder.getInt64(kind), descriptor});
    }

    static Value *measure(IRBuilderBase &builder, StringRef what, Value *descriptor)
    {
        return callRuntime(builder, what, builder.getInt64Ty(), descriptor);
    }

    static Value *baseOf(IRBuilderBase &builder, Value *descriptor)
    {
        return builder.CreateLoad(builder.getPtrTy(), descriptor);
    }

    uint32_t siteOf(Value *descriptor)
    {
        return marking.description.addSite(call.getDebugLoc(),
                                           nameInFortran(marking.variables, descriptor));
    }

    uint32_t calleeSite()
    {
        return marking.description.addSite(
            call.getDebugLoc(), demangleFortran(*cast<Function>(call.getCalledOperand())));
    }

    Marking &marking;
    CallBase &call;
    IRBuilder<> before;
    IRBuilder<> after;
};

} // namespace

bool isFortranRuntimeCall(const CallBase &call)
{
    return isa<CallInst>(call) && findEntry(call);
}

bool isFortranInquiry(const CallBase &call)
{
    const Entry *entry = findEntry(call);
    return entry && !entry->hazard && entry->arguments.ltrim(".d").empty();
}

void markFortranRuntimeCall(Marking &marking, CallBase &call)
{
    EntryCall(marking, call).apply(*findEntry(call));
}

} // namespace sd3
