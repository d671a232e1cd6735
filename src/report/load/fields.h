/*
 * fields.h - reading and checking the fields of a saved profile.
 *
 * The first error sticks, with its place. From then on every reader gives 0, NULL or no items, so a
 * record is read straight through; but test `failed` before following an index that was read.
 *
 * Each reader takes a record and a key, or with the key ITSELF, a value such as an array's item.
 * `null` counts as absent. A `read` gives 0 or NULL for an absent field, and a `need` refuses it.
 */
#ifndef SD3_REPORT_LOAD_FIELDS_H
#define SD3_REPORT_LOAD_FIELDS_H

#include "report/load/tape.h"

#include <sd3/profile.h>

#define ITSELF NULL

struct loader {
    sd3_profile *profile;
    const char *name;
    const char *end; /* Of the text. */
    sd3_status status;
    sd3_problem problem;
};

/* A value, and the way to it. It lasts as long as its parent. */
struct field {
    struct loader *loader;
    const struct node *node; /* NULL if it is absent. */
    const struct field *parent;
    const char *key; /* NULL for an array's item. */
    size_t index;    /* Of an item. */
};

static inline bool failed(const struct field *field)
{
    return field->loader->status != SD3_OK;
}

/* What has been loaded so far. parts.h gives the order. */
static inline sd3_profile *profile_of(const struct field *field)
{
    return field->loader->profile;
}

struct field sd3i_field(const struct field *record, const char *key);
bool sd3i_has_field(const struct field *record, const char *key);

/* Whether it is absent by being `null`. */
bool sd3i_is_null_field(const struct field *record, const char *key);

/* Unless `holds`, fails with SD3_E_CORRUPT, as in "p.json: .loops[2].parent: CAUSE". Returns
   whether all is still well. */
__attribute__((format(printf, 4, 5))) bool sd3i_demand(const struct field *record, const char *key,
                                                       bool holds, const char *cause, ...);

/* Refuses an absent field. Returns likewise. */
bool sd3i_need_field(const struct field *record, const char *key);

/* Zeroed memory of the profile, or NULL after an error. */
void *sd3i_load_allocate(const struct field *field, size_t count, size_t item_size);

/* Fails with SD3_E_MEMORY if a block is NULL. Returns whether all is still well. */
bool sd3i_load_got(const struct field *field, const void *block);

bool sd3i_read_boolean(const struct field *record, const char *key);
bool sd3i_need_boolean(const struct field *record, const char *key);
uint64_t sd3i_read_u64(const struct field *record, const char *key);
uint64_t sd3i_need_u64(const struct field *record, const char *key);
uint32_t sd3i_read_u32(const struct field *record, const char *key);
int64_t sd3i_read_i64(const struct field *record, const char *key);

/* What sd3i_emit_fraction wrote. */
double sd3i_read_fraction(const struct field *record, const char *key);

/* An index below `count`; the second gives it as an SD3_REF. A loaded site's or loop's id is its
   index. */
uint32_t sd3i_need_index(const struct field *record, const char *key, size_t count);
sd3_ref sd3i_read_ref(const struct field *record, const char *key, size_t count);

/* A copy that the profile owns, with the bytes that sd3i_emit_text was given. An empty text
   counts as absent. */
const char *sd3i_read_text(const struct field *record, const char *key);
const char *sd3i_need_text(const struct field *record, const char *key);

/* An array of those. Its items are not NULL. */
const char *const *sd3i_read_texts(const struct field *record, const char *key, size_t *count);

/* The word for a value or a bit, or NULL past the last. words.h has those of the enumerations. */
typedef const char *vocabulary(unsigned value);

unsigned sd3i_read_word(const struct field *record, const char *key, vocabulary *word_for);
unsigned sd3i_need_word(const struct field *record, const char *key, vocabulary *word_for);

/* What sd3i_emit_words wrote. */
uint32_t sd3i_read_words(const struct field *record, const char *key, vocabulary *word_for);

/* An array's length. One of more than `most` fails with SD3_E_LIMIT. */
size_t sd3i_count_items(const struct field *record, const char *key, size_t most);

/* Visits an array's items, until an error. Those of the document's own arrays are parsed one at a
   time, so anything long belongs in one of those. */
typedef void item_visitor(const struct field *item, void *context);
void sd3i_visit_items(const struct field *record, const char *key, item_visitor *visit,
                      void *context);

/* Allocates an array's items, of which there may be none, and has `load` fill each in turn. */
typedef void item_loader(const struct field *item, void *target, const void *context);
void *sd3i_load_items(const struct field *record, const char *key, size_t item_size, size_t *count,
                      item_loader *load, const void *context);

/* Sets `items`, a pointer of any type, and `count`. */
#define LOAD_ITEMS(record, key, items, count, load, context) \
    ((items) = sd3i_load_items(record, key, sizeof *(items), &(count), load, context))

/* Refuses a record whose `id`, if it has one, is not its index. */
void sd3i_check_id(const struct field *item);

#endif
