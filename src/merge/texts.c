#include "merge/texts.h"

struct known_text {
    uint64_t key[2]; /* Its hash, and how many earlier texts had that too. */
    const char *text;
};

uint32_t sd3i_number_text(struct texts *texts, const char *text)
{
    if (!has_text(text))
        return 0;
    uint64_t key[2] = {0};
    for (const char *letter = text; *letter; letter++)
        key[0] = hash_u64((key[0] >> 32 | key[0] << 32) ^ (unsigned char)*letter);
    texts->known.row_size = sizeof(struct known_text);
    for (;; key[1]++) {
        struct known_text *known = ledger_at(&texts->known, key, sizeof key);
        if (!known) {
            texts->out_of_memory = true;
            return 0;
        }
        known->text = known->text ? known->text : text;
        if (strcmp(known->text, text) == 0)
            return (uint32_t)(known - (struct known_text *)texts->known.rows) + 1;
    }
}
