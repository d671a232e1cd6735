/* phrases.h - pieces of text that are put together and freed all at once. They are not escaped. */
#ifndef SD3_WRITING_PHRASES_H
#define SD3_WRITING_PHRASES_H

#include "base/array.h"
#include "writing/place.h"

/* All zero is empty. If memory runs out, phrases are "" and this remembers it. */
struct phrases {
    ARRAY_OF(char *) texts;
    bool out_of_memory;
};

__attribute__((format(printf, 2, 3))) const char *sd3i_phrase(struct phrases *phrases,
                                                              const char *format, ...);

/* As in "12,345 loops" or "1 loop". */
const char *sd3i_phrase_count(struct phrases *phrases, uint64_t count, const char *singular,
                              const char *plural);

/* The words, with blanks between. */
const char *sd3i_phrase_words(struct phrases *phrases, const char *const *words, size_t count);

/* The location and the name, as far as they are known. */
const char *sd3i_phrase_place(struct phrases *phrases, const struct place *place);

/* Frees the texts, and leaves it ready for more. */
void sd3i_forget_phrases(struct phrases *phrases);

struct grouped {
    char text[sizeof "18,446,744,073,709,551,615"];
};

/* With commas between the thousands, whatever the locale. */
struct grouped sd3i_group(uint64_t number);

#endif
