// library_call.h - the marking of one call to a modelled function.
//
// What is read is measured before the call, and what is written after it.
#ifndef SD3_LLVM_LIBRARY_CALL_H
#define SD3_LLVM_LIBRARY_CALL_H

#include "marking.h"

struct conversion;

namespace sd3
{

class LibraryCall
{
  public:
    LibraryCall(Marking &marking, llvm::CallBase &call);
    void apply(const Effect &effect);

  private:
    using Value = llvm::Value;

    // In mark_library.cpp.
    uint32_t site(llvm::StringRef name);
    uint32_t site();
    Value *operand(int index) const;
    Value *onlyIf(Value *condition, Value *size);
    Value *unlessNull(Value *pointer, Value *size);
    Value *number(llvm::IRBuilderBase &builder, int index) const;
    static Value *measure(llvm::IRBuilderBase &builder, llvm::StringRef what,
                          llvm::ArrayRef<Value *> arguments);
    Value *extent(const Effect &effect, llvm::IRBuilderBase &builder);
    void access(sd3_event_kind kind, Value *pointer, Value *size);
    void readString(Value *pointer, Value *limit);
    void write(const Effect &effect);
    void tokenize(int state);
    void tellRuntime(const Effect &effect);

    // In mark_blocks.cpp.
    void changeBlocks(const Effect &effect);
    void move(Value *old, Value *held, Value *size, Value *succeeded, Value *released);
    void reallocate(Value *old, Value *size);
    Value *isMapped();
    Value *flagsAmong(int index, uint64_t mask);
    void map(Value *size);
    void remap(Value *old, Value *size);
    void deliver(Value *place, Value *size);
    void refill(Value *place, Value *size);

    // In mark_formats.cpp.
    bool readFormat(int index, std::string &text);
    void format(int index, bool takesList);
    bool followPrinted(const char *text, int next);
    void scan(int index);
    bool followScanned(const char *text, int next);
    void assignScanned(const conversion &scanned, Value *pointer, Value *isAssigned);
    bool isPointerArgument(int index) const;

    Marking &marking;
    llvm::CallBase &call;
    llvm::IRBuilder<> before;
    llvm::IRBuilder<> after;
};

} // namespace sd3

#endif
