// markers.h - events as placeholder calls.
//
// The passes that find events only leave markers. Markers follow their operands through the
// promotion of scalars, can be rewritten as nests, and are finally lowered to ring records.
#ifndef SD3_LLVM_MARKERS_H
#define SD3_LLVM_MARKERS_H

#include "tracers/protocol.h"

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace sd3
{

// A marker's kind is a step's kind or one of these. An SD3_INDEX of a pointer has the size of an
// element as its id, and its address in bytes.
enum MarkerKind : uint8_t {
    MarkCallee = 128, // id: site; address: a function, which is a hazard unless it is traced.
    MarkHazardIf,     // id: site; address: a condition; size: the kind of hazard.
    MarkLend,       // id: site. The next call gets the site's lent segments as its first argument.
    MarkCaller,     // id: site, to which the events of the system code that is called next belong.
    MarkSameCaller, // In system code: those events belong where this function's do.
    MarkUnwind,     // id: site; size: how many of this function's loops stay open.
    // id: site. The runtime follows these calls, so that it can unwind them and send their work.
    // SD3_CALL and SD3_RETURN are for inlined calls, which it need not know.
    MarkCall,
    MarkReturn,
    MarkNoReturn, // id: site. An inlined call is about to be unwound, so the runtime takes it over.
    MarkProbe,    // id: site; address: whether it has run, which is sent the first time.
    MarkEndOfNest,   // Follows the last step of a STEP_NEST or a STEP_BARE_LOOP.
    MarkDeferredWork // size: work to send with the next SD3_WORK, in whatever function.
};

struct Marker {
    uint32_t kind;
    uint32_t id;
    llvm::Value *address; // A pointer or a 64-bit integer.
    llvm::Value *size;
    llvm::CallInst *call;
};

void mark(llvm::IRBuilderBase &builder, uint32_t kind, uint32_t id = 0,
          llvm::Value *address = nullptr, llvm::Value *size = nullptr);
void markHazard(llvm::IRBuilderBase &builder, uint32_t site, sd3_hazard_kind kind);
void markHazardIf(llvm::IRBuilderBase &builder, llvm::Value *condition, uint32_t site,
                  sd3_hazard_kind kind);
std::optional<Marker> asMarker(llvm::Instruction &instruction);
// Whether it is about a counter or a call.
bool marksDetail(const Marker &marker);
// The part of a marker's value that a record must carry, or null, and a constant to add to it.
std::pair<llvm::Value *, uint64_t> splitOperand(llvm::Value *value, const llvm::DataLayout &layout);
void removeMarkerDeclaration(llvm::Module &module);

// Calls the runtime's `sd3rt_<name>`.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *result,
                            llvm::ArrayRef<llvm::Value *> arguments);

// Reads a variable of the runtime or of libc, which any thread may be changing.
llvm::Value *loadShared(llvm::IRBuilderBase &builder, llvm::StringRef name, llvm::Type *type);

// The module's own copy of whether the run wants details.
llvm::GlobalVariable *detailFlag(llvm::Module &module);
llvm::Value *wantsDetails(llvm::IRBuilderBase &builder);

// A builder whose instructions run once `call` has returned.
void moveAfter(llvm::IRBuilderBase &builder, llvm::Instruction &call);

} // namespace sd3

#endif
