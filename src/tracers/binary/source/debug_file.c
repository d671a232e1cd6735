#include "tracers/binary/source/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_FOLDER "/usr/lib/debug"

enum {
    LONGEST_BUILD_ID = 64
};

/* What tells that a file belongs to an image: its build id, or else the link's checksum. */
struct identity {
    const void *build_id;
    ssize_t length;
    GElf_Word checksum;
};

static uint32_t crc32_of(const char *bytes, size_t count)
{
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320u : 0);
    }
    for (size_t i = 0; i < count; i++)
        sum = table[(sum ^ (uint8_t)bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

static bool belongs(Elf *file, const struct identity *wanted)
{
    if (wanted->length > 0) {
        const void *id;
        return dwelf_elf_gnu_build_id(file, &id) == wanted->length &&
               memcmp(id, wanted->build_id, (size_t)wanted->length) == 0;
    }
    size_t size;
    const char *bytes = elf_rawfile(file, &size);
    return bytes && crc32_of(bytes, size) == wanted->checksum;
}

static Dwarf *try_file(const char *path, const struct identity *wanted, Elf **separate)
{
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    Dwarf *dwarf = file && elf_cntl(file, ELF_C_FDREAD) == 0 && belongs(file, wanted)
                       ? dwarf_begin_elf(file, DWARF_C_READ, NULL)
                       : NULL;
    close(descriptor);
    if (dwarf)
        *separate = file;
    else
        elf_end(file);
    return dwarf;
}

static Dwarf *find_by_build_id(const struct identity *wanted, Elf **separate)
{
    char digits[2 * LONGEST_BUILD_ID + 1], path[PATH_MAX];
    if (wanted->length < 2 || wanted->length > LONGEST_BUILD_ID)
        return NULL;
    for (ssize_t i = 0; i < wanted->length; i++)
        (void)snprintf(digits + 2 * i, 3, "%02x", ((const uint8_t *)wanted->build_id)[i]);
    (void)snprintf(path, sizeof path, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", digits, digits + 2);
    return try_file(path, wanted, separate);
}

static Dwarf *find_by_link(const struct image *image, struct identity *wanted, Elf **separate)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_FOLDER, ""}};
    const char *link = dwelf_elf_gnu_debuglink(image_elf(image), &wanted->checksum);
    int folder = (int)(strlen(image_path(image)) - strlen(image_name(image)));
    Dwarf *dwarf = NULL;
    for (size_t i = 0; link && !dwarf && i < sizeof places / sizeof *places; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%.*s%s%s", places[i][0], folder, image_path(image),
                     places[i][1], link) < (int)sizeof path)
            dwarf = try_file(path, wanted, separate);
    }
    return dwarf;
}

Dwarf *open_debug_data(const struct image *image, Elf **separate)
{
    Dwarf *dwarf = dwarf_begin_elf(image_elf(image), DWARF_C_READ, NULL);
    Dwarf_CU *first;
    if (dwarf && dwarf_get_units(dwarf, NULL, &first, NULL, NULL, NULL, NULL) == 0)
        return dwarf;
    dwarf_end(dwarf);
    struct identity wanted = {0};
    wanted.length = dwelf_elf_gnu_build_id(image_elf(image), &wanted.build_id);
    dwarf = find_by_build_id(&wanted, separate);
    return dwarf ? dwarf : find_by_link(image, &wanted, separate);
}
