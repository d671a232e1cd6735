/* scalars.c - reading numbers, booleans and words. */
#include "report/load/fields.h"

#include "writing/json_writer.h"

#include <string.h>

static struct field needed(const struct field *record, const char *key)
{
    struct field field = sd3i_field(record, key);
    if (!field.node)
        sd3i_need_field(record, key);
    return field;
}

static bool boolean_of(struct field field)
{
    return field.node &&
           sd3i_demand(&field, ITSELF, field.node->kind == NODE_BOOLEAN, "must be true or false") &&
           field.node->as.whole;
}

bool sd3i_read_boolean(const struct field *record, const char *key)
{
    return boolean_of(sd3i_field(record, key));
}

bool sd3i_need_boolean(const struct field *record, const char *key)
{
    return boolean_of(needed(record, key));
}

/* Tools that keep numbers as doubles write large ones with exponents, and round the largest up. */
static bool as_whole(double real, uint64_t *whole)
{
    if (!(real >= 0 && real <= 0x1p64))
        return false;
    *whole = real < 0x1p64 ? (uint64_t)real : UINT64_MAX;
    return (double)*whole == real;
}

static uint64_t whole_of(struct field field)
{
    if (!field.node || field.node->kind == NODE_WHOLE)
        return field.node ? field.node->as.whole : 0;
    uint64_t whole = 0;
    bool is_whole = field.node->kind == NODE_REAL && as_whole(field.node->as.real, &whole);
    return sd3i_demand(&field, ITSELF, is_whole, "must be a whole number, from 0 to 2^64 - 1")
               ? whole
               : 0;
}

uint64_t sd3i_read_u64(const struct field *record, const char *key)
{
    return whole_of(sd3i_field(record, key));
}

uint64_t sd3i_need_u64(const struct field *record, const char *key)
{
    return whole_of(needed(record, key));
}

uint32_t sd3i_read_u32(const struct field *record, const char *key)
{
    uint64_t number = sd3i_read_u64(record, key);
    return sd3i_demand(record, key, number <= UINT32_MAX, "must be below 2^32") ? (uint32_t)number
                                                                                : 0;
}

int64_t sd3i_read_i64(const struct field *record, const char *key)
{
    const uint64_t limit = UINT64_C(1) << 63, rounding = 1024;
    const struct node *node = sd3i_field(record, key).node;
    if (!node || node->kind == NODE_NEGATIVE)
        return node ? node->as.negative : 0;
    bool is_negative = node->kind == NODE_REAL && node->as.real < 0;
    uint64_t size = node->kind == NODE_WHOLE ? node->as.whole : 0;
    bool is_whole =
        node->kind == NODE_WHOLE ||
        (node->kind == NODE_REAL && as_whole(is_negative ? -node->as.real : node->as.real, &size));
    if (!sd3i_demand(record, key, is_whole && size < limit + rounding,
                     "must be a whole number of 64 bits"))
        return 0;
    if (size >= limit)
        return is_negative ? INT64_MIN : INT64_MAX;
    return is_negative ? -(int64_t)size : (int64_t)size;
}

double sd3i_read_fraction(const struct field *record, const char *key)
{
    const struct node *node = sd3i_field(record, key).node;
    if (!node)
        return 0;
    double real = node->kind == NODE_REAL ? node->as.real : -1;
    if (node->kind == NODE_WHOLE)
        real = (double)node->as.whole;
    return sd3i_demand(record, key, real >= 0 && real <= GREATEST_FRACTION,
                       "must be a number from 0 to 10^19")
               ? real
               : 0;
}

static uint32_t index_of(struct field field, size_t count)
{
    uint64_t index = whole_of(field);
    if (index < count)
        return (uint32_t)index;
    sd3i_demand(&field, ITSELF, false, "is %ju, but there are %zu to refer to", (uintmax_t)index,
                count);
    return 0;
}

uint32_t sd3i_need_index(const struct field *record, const char *key, size_t count)
{
    return index_of(needed(record, key), count);
}

sd3_ref sd3i_read_ref(const struct field *record, const char *key, size_t count)
{
    struct field field = sd3i_field(record, key);
    sd3_ref ref = field.node ? SD3_REF(index_of(field, count)) : 0;
    return failed(record) ? 0 : ref;
}

static unsigned value_of_word(struct field field, vocabulary *word_for)
{
    const struct node *node = field.node;
    if (!node)
        return 0;
    for (unsigned value = 0; node->kind == NODE_STRING && word_for(value); value++) {
        const char *word = word_for(value);
        if (strlen(word) == node->count && memcmp(word, node->as.text, node->count) == 0)
            return value;
    }
    char words[512] = "";
    for (unsigned value = 0; word_for(value); value++) {
        size_t used = strlen(words);
        (void)snprintf(words + used, sizeof words - used, "%s\"%s\"", comma(value),
                       word_for(value));
    }
    sd3i_demand(&field, ITSELF, false, "must be one of %s", words);
    return 0;
}

unsigned sd3i_read_word(const struct field *record, const char *key, vocabulary *word_for)
{
    return value_of_word(sd3i_field(record, key), word_for);
}

unsigned sd3i_need_word(const struct field *record, const char *key, vocabulary *word_for)
{
    return value_of_word(needed(record, key), word_for);
}

struct bits {
    vocabulary *word_for;
    uint32_t set;
};

static void add_bit(const struct field *item, void *context)
{
    struct bits *bits = context;
    bits->set |= UINT32_C(1) << sd3i_need_word(item, ITSELF, bits->word_for);
}

uint32_t sd3i_read_words(const struct field *record, const char *key, vocabulary *word_for)
{
    struct bits bits = {word_for, 0};
    sd3i_visit_items(record, key, add_bit, &bits);
    return failed(record) ? 0 : bits.set;
}
