#include "static/read/offsets.h"

#include <stdlib.h>

/* Larger offsets and sizes are not followed, so sums of the rest cannot overflow. */
#define MAX_OFFSET (INT64_C(1) << 56)

static uint32_t common_stride(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a > INT32_MAX ? 1 : (uint32_t)a;
}

static void lose_offset(struct address *address)
{
    *address = (struct address){address->base, .stride = 1, .grain = 1};
}

static void advance(struct address *address, int64_t count, uint64_t size)
{
    int64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > MAX_OFFSET || bytes < -MAX_OFFSET ||
        llabs(address->offset + bytes) > MAX_OFFSET)
        lose_offset(address);
    else
        address->offset += bytes;
}

static void apply_index(struct address *address, LLVMValueRef index, uint64_t size, bool may_wrap)
{
    int64_t count;
    if (sd3i_constant(index, &count))
        advance(address, count, size);
    else /* Only powers of two survive wrapping. */
        address->stride = common_stride(address->stride, may_wrap ? size & -size : size);
}

static bool is_bytes(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return type == LLVMInt8TypeInContext(LLVMGetTypeContext(type));
}

static bool is_bounded_field(LLVMTypeRef type, unsigned field)
{
    LLVMTypeRef array = LLVMStructGetTypeAtIndex(type, field);
    unsigned count = LLVMCountStructElementTypes(type);
    /* Clang writes an array that is initialized in part as a packed struct with no name. */
    if (LLVMGetTypeKind(array) != LLVMArrayTypeKind || field + 1 == count ||
        (LLVMIsPackedStruct(type) && LLVMIsLiteralStruct(type)))
        return false;
    /* It may add padding after what the source has last, as bytes. */
    LLVMTypeRef next = LLVMStructGetTypeAtIndex(type, field + 1);
    bool may_be_last = field + 2 == count && is_bytes(next);
    return !may_be_last || (LLVMGetArrayLength2(array) > 1 && !LLVMIsPackedStruct(type));
}

static void enter_field(struct address *address, uint64_t size)
{
    bool is_indexed = address->field.size && address->field.period != address->stride;
    if (!is_indexed && size <= INT32_MAX)
        address->field = (struct field){address->offset, (uint32_t)size, address->stride, size};
}

/* Compilers fold away the step to a field of a variable, so look for the array in its type. */
static bool is_field_of_base(const struct address *address, LLVMTypeRef array,
                             LLVMTargetDataRef layout)
{
    LLVMTypeRef type = LLVMIsAAllocaInst(address->base) ? LLVMGetAllocatedType(address->base)
                       : LLVMIsAGlobalVariable(address->base)
                           ? LLVMGlobalGetValueType(address->base)
                           : NULL;
    uint64_t offset = (uint64_t)address->offset;
    while (type && !address->stride) {
        uint64_t size = sd3i_element_size(layout, type);
        if (size == UNKNOWN_SIZE || offset >= size)
            return false;
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
            offset %= size / LLVMGetArrayLength2(type);
            type = LLVMGetElementType(type);
            continue;
        }
        if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
            return false;
        unsigned field = LLVMElementAtOffset(layout, type, offset);
        offset -= LLVMOffsetOfElement(layout, type, field);
        if (!offset && LLVMStructGetTypeAtIndex(type, field) == array)
            return is_bounded_field(type, field);
        type = LLVMStructGetTypeAtIndex(type, field);
    }
    return false;
}

/* The first index, which moves the pointer by whole objects. */
static void shift(struct address *address, LLVMValueRef step, uint64_t size)
{
    LLVMValueRef index = LLVMGetOperand(step, 1);
    int64_t count;
    if (sd3i_constant(index, &count) && count == 0)
        return;
    bool is_struct = LLVMGetTypeKind(LLVMGetGEPSourceElementType(step)) == LLVMStructTypeKind;
    address->grain = common_stride(address->grain, is_struct ? size : 1);
    address->field = (struct field){0};
    apply_index(address, index, size, !LLVMIsInBounds(step));
}

void sd3i_address_step(struct address *address, LLVMValueRef step, LLVMTargetDataRef layout,
                       bool hides_casts)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(step);
    uint64_t size = sd3i_element_size(layout, type);
    unsigned count = (unsigned)LLVMGetNumOperands(step);
    if (count < 2)
        return;
    if (size > MAX_OFFSET) {
        lose_offset(address);
        return;
    }
    if (size > address->field.room)
        address->field = (struct field){0};
    shift(address, step, size);
    if (count > 2 && LLVMGetTypeKind(type) == LLVMArrayTypeKind &&
        is_field_of_base(address, type, layout))
        enter_field(address, size);

    for (unsigned i = 2; i < count; i++) {
        LLVMValueRef index = LLVMGetOperand(step, i);
        int64_t number = 0;
        (void)sd3i_constant(index, &number);
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            bool is_bounded = (number || !hides_casts) && is_bounded_field(type, (unsigned)number);
            advance(address, 1, LLVMOffsetOfElement(layout, type, (unsigned)number));
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
            size = sd3i_element_size(layout, type);
            if (is_bounded)
                enter_field(address, size);
        } else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
            if ((uint64_t)number >= LLVMGetArrayLength2(type))
                address->field = (struct field){0};
            type = LLVMGetElementType(type);
            size = sd3i_element_size(layout, type);
            apply_index(address, index, size, !LLVMIsInBounds(step));
        } else {
            lose_offset(address);
            return;
        }
    }
    if (address->field.size)
        address->field.room = size;
}

bool sd3i_address_equal(const struct address *a, const struct address *b)
{
    return a->base == b->base && a->offset == b->offset && a->stride == b->stride &&
           a->grain == b->grain && a->field.start == b->field.start &&
           a->field.size == b->field.size && a->field.period == b->field.period &&
           a->field.room == b->field.room;
}

void sd3i_address_join(struct address *address, const struct address *other)
{
    if (sd3i_address_equal(address, other))
        return;
    address->stride = common_stride(common_stride(address->stride, other->stride),
                                    (uint64_t)llabs(address->offset - other->offset));
    address->grain = common_stride(address->grain, other->grain);
    address->field = (struct field){0};
}

void sd3i_address_let_base_move(struct address *address)
{
    address->stride = common_stride(address->stride, address->grain);
    address->field.period = common_stride(address->field.period, address->grain);
}

static void repeat(struct location *location, int64_t offset, uint64_t size, uint32_t stride)
{
    if (size < stride) {
        location->offset = (offset % stride + stride) % stride;
        location->size = (uint32_t)size;
        location->stride = stride;
    }
}

struct location sd3i_address_extent(const struct address *address, uint64_t size)
{
    struct location location = EVERY_BYTE;
    if (!address->stride) {
        location.low = address->offset;
        location.is_exact = size <= MAX_OFFSET;
        if (location.is_exact)
            location.high = address->offset + (int64_t)size;
        return location;
    }
    repeat(&location, address->offset, size, address->stride);
    const struct field *field = &address->field;
    if (!field->size || size > field->room || field->period == address->stride)
        return location;
    if (field->period) {
        repeat(&location, field->start, field->size, field->period);
    } else {
        location.low = field->start;
        location.high = field->start + field->size;
    }
    return location;
}
