/* Prints what the functions that the tool replaces do with seeded input, next to a page's end. */
#define _GNU_SOURCE
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <wchar.h>

static uint64_t hash;
static locale_t plain;

static void note(long value)
{
    hash = hash * 1000003 + (uint64_t)value;
}

static void note_sign(int value)
{
    note((value > 0) - (value < 0));
}

static void note_place(const void *found, const void *start)
{
    note(found ? (const char *)found - (const char *)start : -1);
}

static char *random_text(char *page_end)
{
    int length = rand() % 50;
    char *text = page_end - length - 1 - rand() % 2 * (rand() % 40);
    for (int i = 0; i < length; i++)
        text[i] = rand() % 16 ? 'a' : "bc\xe9"[rand() % 3];
    text[length] = '\0';
    return text;
}

static void try_strings(char *one, char *other)
{
    size_t length = strlen(one), limit = rand() % 60, within = rand() % (length + 1);
    int value = "abc\xe9"[rand() % 5];
    note(length), note(strnlen(one, limit)), note(strspn(one, other)), note(strcspn(one, "bc"));
    note_sign(strcmp(one, other)), note_sign(strncmp(one, other, limit));
    note_sign(memcmp(one, other, strnlen(other, within)));
    note_place(strchr(one, value), one), note_place(strrchr(one, value), one);
    note_place(strchrnul(one, value), one), note_place(strpbrk(one, "c\xe9"), one);
    note_place(memchr(one, value, within), one), note_place(memrchr(one, value, within), one);
    note_place(rawmemchr(one, 0), one);
    note_place(strstr(one, other), one), note_place(strstr(one, "aab" + rand() % 4), one);
    note_sign(strcasecmp(one, other)), note_sign(strncasecmp(one, "AAAAAB", limit));
    note_sign(strcasecmp_l(one, "AAB", plain)), note_sign(strncasecmp_l(one, other, limit, plain));

    _Alignas(long) char to[320];
    note_place(memset(to, value | 1, sizeof to), to);
    note_place(strcpy(to, one), to), note_place(strcat(to, other), to);
    note_place(strncat(to, one, limit), to), note_place(stpcpy(to + 100, other), to);
    note_place(strncpy(to + 150, one, limit), to), note_place(stpncpy(to + 200, other, limit), to);
    note_place(memcpy(to + 260, one, within), to), note_place(mempcpy(to + 270, one, within), to);
    note_place(memmove(to + rand() % 40, to + rand() % 40, limit), to);
    for (size_t i = 0; i < sizeof to; i += sizeof(long))
        note(*(long *)(to + i));
}

static void try_wide(void)
{
    wchar_t one[8] = {0}, other[8] = {0}, to[8], value = rand() % 3 - 1;
    size_t limit = rand() % 8;
    for (int i = 0; i < 7; i++)
        one[i] = rand() % 4 ? 1 : rand() % 2 - 1, other[i] = rand() % 4 ? 1 : rand() % 2 - 1;
    note(wcslen(one)), note(wcsnlen(one, limit)), note_sign(wcscmp(one, other));
    note_sign(wcsncmp(one, other, limit)), note_sign(wmemcmp(one, other, limit));
    note_place(wcschr(one, value), one), note_place(wcsrchr(one, value), one);
    note_place(wmemchr(one, value, limit), one), note(wcscmp(wcscpy(to, one), one));
}

static void try_heap(void)
{
    volatile size_t huge = SIZE_MAX / 2;
    void *aligned;
    note(!malloc(huge) && errno == ENOMEM), note(!calloc(huge, 4)), note(!pvalloc(2 * huge));
    note(posix_memalign(&aligned, 24, 8)), note(posix_memalign(&aligned, 256, 8));
    note((uintptr_t)aligned % 256), note((uintptr_t)valloc(1) % 4096), note(!malloc(0));
    note((uintptr_t)aligned_alloc(64, 64) % 64), note(!realloc(aligned, huge));
    note(!realloc(aligned, 0));
    for (size_t size = 1; size < 1 << 21; size = size * 5 + 3) {
        free(memset(malloc(size), 1, size));
        char *block = calloc(size, 1);
        note(!memchr(block, 1, size)), note(malloc_usable_size(block) >= size);
        block[size - 1] = 2;
        block = realloc(block, 3 * size);
        note(block[size - 1]);
        free(block);
    }
}

/* Blocks keep their bytes while the heap fills and drains around them. */
static void try_many_blocks(void)
{
    enum {
        COUNT = 6000
    };
    static unsigned char *blocks[COUNT];
    static size_t sizes[COUNT];
    for (int round = 0; round < 6; round++) {
        for (int k = 0; k < COUNT; k++) {
            int i = round % 3 == 2 ? k : rand() % COUNT;
            if (sizes[i])
                note(blocks[i][0] + blocks[i][sizes[i] - 1] + (uintptr_t)blocks[i] % 16);
            free(blocks[i]);
            sizes[i] = round % 3 == 2 ? 0 : 1 + rand() % (k % 2 ? 24 : 600);
            blocks[i] = sizes[i] ? memset(malloc(sizes[i]), i, sizes[i]) : NULL;
        }
    }
}

int main(void)
{
    char *pages = mmap(NULL, 4 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    mprotect(pages + 3 * 4096, 4096, PROT_NONE);
    plain = newlocale(LC_ALL_MASK, "C", 0);
    for (int i = 0; i < 500; i++)
        try_strings(random_text(pages + 4096), random_text(pages + 3 * 4096)), try_wide();
    try_heap();
    try_many_blocks();
    printf("%lx\n", hash);
}
