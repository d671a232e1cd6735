/*
 * pairwise_table.h - a hash table from words (addresses over 8) to their cells.
 *
 * Entries lie in order of arrival, so that walking or clearing a table costs only what it holds.
 */
#ifndef SD3_ENGINE_PAIRWISE_TABLE_H
#define SD3_ENGINE_PAIRWISE_TABLE_H

#include "engine/pairwise/pairwise_cell.h"

struct word_entry {
    uint64_t word;
    struct word_cell *cell; /* Owned. Entries whose cell is empty go when the table is full. */
};

/* All zero is an empty table. */
struct word_table {
    struct word_entry *entries;
    uint32_t *slots; /* 2 * capacity of them, each an entry's index plus 1, or 0. */
    uint32_t count;
    uint32_t capacity; /* A power of two. */
};

void sd3i_word_table_destroy(struct word_table *table);

/* Frees every cell and empties the table. */
void sd3i_word_table_clear(struct word_table *table);

/* Makes room for `more` new entries, which may move the old ones. False if memory ran out. */
bool sd3i_word_table_reserve(struct word_table *table, uint64_t more);

/* Finds the word's entry, or makes it in room that was reserved. */
struct word_entry *sd3i_word_table_enter(struct word_table *table, uint64_t word);

/* The word's entry, or NULL if its cell is empty. */
struct word_entry *sd3i_word_table_find(const struct word_table *table, uint64_t word);

#endif
