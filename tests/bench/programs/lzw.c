/* Compresses a text with LZW, whose dictionary is a trie, and expands it again. */
#include "common.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LITERALS = 256,
    CODES = 65535
};

static void write_text(unsigned char *text, size_t size)
{
    static const char *const words[] = {
        "the ",  "river ", "runs ",  "under ", "a ",     "stone ", "bridge ", "and ",
        "past ", "old ",   "mills ", "where ", "grain ", "was ",   "ground ", "daily.\n"};
    uint64_t seed = 37;
    size_t used = 0;
    while (used < size)
        for (const char *c = words[next_random(&seed) % 16]; *c && used < size; c++)
            text[used++] = (unsigned char)*c;
}

static size_t compress(const unsigned char *text, size_t size, uint16_t *codes)
{
    static struct {
        uint16_t child, sibling;
        unsigned char letter;
    } trie[CODES];
    uint16_t next = LITERALS;
    uint16_t phrase = text[0];
    size_t count = 0;
    for (size_t i = 1; i < size; i++) {
        uint16_t longer = trie[phrase].child;
        while (longer && trie[longer].letter != text[i])
            longer = trie[longer].sibling;
        if (longer) {
            phrase = longer;
            continue;
        }
        codes[count++] = phrase;
        if (next < CODES) {
            trie[next].letter = text[i];
            trie[next].sibling = trie[phrase].child;
            trie[phrase].child = next++;
        }
        phrase = text[i];
    }
    codes[count++] = phrase;
    return count;
}

static void expand(const uint16_t *codes, size_t count, unsigned char *text)
{
    static uint16_t prefix[CODES];
    static unsigned char last[CODES], stack[CODES];
    uint16_t next = LITERALS;
    unsigned char first = (unsigned char)codes[0];
    *text++ = first;
    for (size_t i = 1; i < count; i++) {
        uint16_t code = codes[i];
        size_t depth = 0;
        /* A code may name the very phrase that it is about to define. */
        if (code == next) {
            stack[depth++] = first;
            code = codes[i - 1];
        }
        for (; code >= LITERALS; code = prefix[code])
            stack[depth++] = last[code];
        first = (unsigned char)code;
        *text++ = first;
        while (depth > 0)
            *text++ = stack[--depth];
        if (next < CODES) {
            prefix[next] = codes[i - 1];
            last[next++] = first;
        }
    }
}

int main(int argc, char **argv)
{
    size_t size = (size_t)size_argument(argc, argv, 10000000);
    unsigned char *text = allocate(size, 1);
    unsigned char *copy = allocate(size, 1);
    uint16_t *codes = allocate(size, sizeof *codes);
    write_text(text, size);
    size_t count = compress(text, size, codes);
    expand(codes, count, copy);
    int differs = memcmp(text, copy, size) != 0;
    printf("%zu codes, ending in %d\n", count, codes[count - 1]);
    free(text);
    free(copy);
    free(codes);
    return differs;
}
