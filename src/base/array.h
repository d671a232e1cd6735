/* array.h - growing arrays. */
#ifndef SD3_BASE_ARRAY_H
#define SD3_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* All zero is an empty array; sd3i_free(array.items) releases it, as does `free` in code that works
   for no session. See heap.h. */
#define ARRAY_OF(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Makes room for `wanted` items, zeroing the new room. False if memory ran out. */
#define ARRAY_RESERVE(array, wanted) \
    ((wanted) <= (array).capacity || \
     sd3i_array_grow((void *)&(array).items, &(array).capacity, (wanted), sizeof *(array).items))

/* Appends an item. False if memory ran out. */
#define ARRAY_PUSH(array, ...)                  \
    (ARRAY_RESERVE(array, (array).count + 1) && \
     ((array).items[(array).count++] = (__VA_ARGS__), true))

/* `items_field` is the address of the array's pointer. */
bool sd3i_array_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size);

#endif
