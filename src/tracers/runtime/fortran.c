/* Measures the arrays that flang's runtime is given. A null descriptor is an absent argument. */
#include "runtime.h"

enum {
    DERIVED_TYPE = 42, /* CFI_type_struct */
    /* In flang 19's description of a derived type. */
    SPECIAL_BINDINGS = 424,
    NEEDS_NO_DESTRUCTION = 430,
    MOST_DIMENSIONS = 15
};

struct dimension {
    int64_t lower;
    int64_t extent;
    int64_t stride; /* In bytes. */
};

/* CFI_cdesc_t, as flang's ISO_Fortran_binding.h has it. */
struct fortran_descriptor {
    const char *base;
    uint64_t element_size;
    int32_t version;
    uint8_t rank;
    int8_t type;
    uint8_t attribute;
    uint8_t has_addendum; /* After the dimensions. It starts with the derived type's description. */
    struct dimension dimensions[];
};

uint64_t sd3rt_descriptor_size(const struct fortran_descriptor *array)
{
    return array ? sizeof *array + array->rank * sizeof(struct dimension) : 0;
}

uint64_t sd3rt_array_size(const struct fortran_descriptor *array)
{
    if (!array || !array->base)
        return 0;
    uint64_t size = array->element_size;
    for (size_t i = 0; i < array->rank; i++)
        size *= array->dimensions[i].extent > 0 ? (uint64_t)array->dimensions[i].extent : 0;
    return size;
}

uint64_t sd3rt_array_layout(const struct fortran_descriptor *array)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t hash = (uintptr_t)array->base * prime + array->element_size;
    for (size_t i = 0; i < array->rank; i++)
        hash = (hash * prime + (uint64_t)array->dimensions[i].lower) * prime +
               (uint64_t)array->dimensions[i].extent;
    return hash;
}

uint64_t sd3rt_has_deep_elements(const struct fortran_descriptor *array)
{
    if (!array || array->type != DERIVED_TYPE || !array->has_addendum)
        return false;
    const char *type = *(const char *const *)(array->dimensions + array->rank);
    return type && (!type[NEEDS_NO_DESTRUCTION] || *(const uint32_t *)(type + SPECIAL_BINDINGS));
}

/* `dimensions` ends with the one that varies slowest. */
static void run_pieces(uint64_t segment, const char *start, uint64_t size,
                       const struct dimension *dimensions, size_t rank)
{
    if (rank == 0) {
        run_range(segment, start, size);
        return;
    }
    for (int64_t i = 0; i < dimensions[rank - 1].extent; i++)
        run_pieces(segment, start + i * dimensions[rank - 1].stride, size, dimensions, rank - 1);
}

void sd3rt_array_elements(uint64_t segments, uint64_t kind, const struct fortran_descriptor *array)
{
    if (!is_tracing() || !sd3rt_array_size(array) || array->rank > MOST_DIMENSIONS)
        return;
    uint64_t size = array->element_size;
    size_t joined = 0;
    while (joined < array->rank && array->dimensions[joined].stride == (int64_t)size)
        size *= (uint64_t)array->dimensions[joined++].extent;
    run_pieces(segments + kind, array->base, size, array->dimensions + joined,
               array->rank - joined);
}
