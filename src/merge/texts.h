/* texts.h - a number for each different text, so that keys can hold texts. */
#ifndef SD3_MERGE_TEXTS_H
#define SD3_MERGE_TEXTS_H

#include "base/ledger.h"

#include <stdbool.h>

/* All zero is empty. The texts are borrowed. */
struct texts {
    struct ledger known;
    bool out_of_memory;
};

/* 0 for NULL, for an empty text, and if memory ran out. */
uint32_t sd3i_number_text(struct texts *texts, const char *text);

static inline bool has_text(const char *text)
{
    return text && *text;
}

static inline bool are_same_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

#endif
