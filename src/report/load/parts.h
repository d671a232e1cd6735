/*
 * parts.h - the parts of a saved profile. load.c loads them in this order.
 *
 * A loaded profile numbers its sites and loops by their indexes. Objects, then calls, then
 * other code take the ids after the sites'. Each part checks all that a report relies on.
 */
#ifndef SD3_REPORT_LOAD_PARTS_H
#define SD3_REPORT_LOAD_PARTS_H

#include "report/load/fields.h"

#include <sd3/locality.h>

/* The profile already has its totals, assumptions and counts of sites, objects and loops. */
void sd3i_load_inputs(const struct field *root);
void sd3i_load_sites(const struct field *root);
void sd3i_load_calls(const struct field *root);
void sd3i_load_code(const struct field *root);
void sd3i_load_dependences(const struct field *root);
void sd3i_load_loops(const struct field *root);
void sd3i_load_nests(const struct field *root);
void sd3i_load_locality(const struct field *root);
void sd3i_load_pragmas(const struct field *root);
void sd3i_load_tree(const struct field *root);
void sd3i_load_evidence(const struct field *root);

/* Last: refuses a `parallel` that the rest of the profile contradicts. */
void sd3i_check_verdicts(const struct field *root);

/* Pieces that parts share. */

/* Any list of sites, which get ids from `first_id` on. */
const sd3_site *sd3i_load_site_list(const struct field *root, const char *key, size_t first_id,
                                    size_t *count);

/* NULL if the record's name only repeats its location. */
const char *sd3i_read_name(const struct field *record, const char *file, uint32_t line,
                           uint32_t column);

/* These take an index in the JSON. The first two give a reference by id. */
sd3_ref sd3i_read_object(const struct field *record, const char *key);
sd3_ref sd3i_read_call(const struct field *record, const char *key);
const sd3_dependence *sd3i_read_dependence(const struct field *record, const char *key);

/* A record's `remedy` and `assumption`. */
sd3_remedy sd3i_read_remedy(const struct field *record, sd3_ref *assumption);

/* A loop's verdict, clauses and pragma, as sd3i_emit_advice wrote them. */
void sd3i_read_advice(const struct field *record, sd3_loop *loop);

void sd3i_load_runs(const struct field *record, sd3_loop *loop);
void sd3i_load_unexecuted(const struct field *record, sd3_loop *loop);
void sd3i_load_variables(const struct field *record, sd3_loop *loop);
void sd3i_load_loop_contexts(const struct field *record, const sd3_loop *loop,
                             sd3_loop_detail *detail);
const sd3_dependence_detail *sd3i_read_dependence_detail(const struct field *record,
                                                         const sd3_dependence *dependence);
sd3_witness sd3i_need_witness(const struct field *record);
sd3_ruling sd3i_read_ruling(const struct field *record);
sd3_refusal sd3i_read_refusal(const struct field *record);

/* An array of at most `most` different loops. Returns their number. */
uint32_t sd3i_read_loop_list(const struct field *record, const char *key, uint32_t *loops,
                             size_t most);

/* An item_loader of uint32_t indexes. Its context is the size_t that they must be below. */
void sd3i_load_index(const struct field *item, void *target, const void *context);

/* A record of the profile's array `key`, to blame once the array has been read. */
#define RECORD_AT(root, array_key, place)                                             \
    (&(struct field){(root)->loader,                                                  \
                     .parent = &(struct field){.parent = (root), .key = (array_key)}, \
                     .index = (place)})

#endif
