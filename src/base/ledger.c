#include "base/ledger.h"

#include "base/array.h"
#include "base/heap.h"

enum {
    FIRST_SLOT_BITS = 6,
    SLOTS_A_ROW = 4
};

void sd3i_ledger_destroy(struct ledger *ledger)
{
    sd3i_free(ledger->rows);
    sd3i_free(ledger->slots);
}

static bool add_slots(struct ledger *ledger, size_t key_size)
{
    unsigned bits = ledger->slots ? ledger->slot_bits + 1 : FIRST_SLOT_BITS;
    uint32_t *slots = bits <= 32 ? sd3i_calloc((size_t)1 << bits, sizeof *slots) : NULL;
    if (!slots)
        return false;
    sd3i_free(ledger->slots);
    ledger->slots = slots;
    ledger->slot_bits = bits;
    for (size_t i = 0; i < ledger->count; i++)
        *ledger_slot(ledger, ledger_row(ledger, i), key_size) = (uint32_t)i + 1;
    return true;
}

void *sd3i_ledger_add(struct ledger *ledger, const void *key, size_t key_size)
{
    if ((!ledger->slots || ledger->count * SLOTS_A_ROW >> ledger->slot_bits) &&
        !add_slots(ledger, key_size))
        return NULL;
    if (ledger->count == ledger->capacity &&
        !sd3i_array_grow((void *)&ledger->rows, &ledger->capacity, ledger->count + 1,
                         ledger->row_size))
        return NULL;
    *ledger_slot(ledger, key, key_size) = (uint32_t)ledger->count + 1;
    return memcpy(ledger_row(ledger, ledger->count++), key, key_size);
}
