#include "base/text.h"
#include "tracers/binary/image_tables.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 4096,
    MOST_SEGMENTS = 256
};

static bool open_file(struct image *image)
{
    struct stat status;
    image->descriptor = open(image->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (image->descriptor < 0 || fstat(image->descriptor, &status) != 0 ||
        !S_ISREG(status.st_mode) || elf_version(EV_CURRENT) == EV_NONE)
        return false;
    image->elf = elf_begin(image->descriptor, ELF_C_READ_MMAP, NULL);
    if (!image->elf || !gelf_getehdr(image->elf, &image->header))
        return false;
    image->file = (const uint8_t *)elf_rawfile(image->elf, &image->file_size);
    return image->file && image->header.e_machine == EM_X86_64 &&
           image->header.e_ident[EI_CLASS] == ELFCLASS64 &&
           image->header.e_ident[EI_DATA] == ELFDATA2LSB;
}

static bool read_segments(struct image *image)
{
    GElf_Phdr segment;
    for (int i = 0; i < MOST_SEGMENTS && gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD && segment.p_type != PT_GNU_RELRO)
            continue;
        segment.p_offset = min_u64(segment.p_offset, image->file_size);
        segment.p_filesz = min_u64(segment.p_filesz, image->file_size - segment.p_offset);
        if (segment.p_vaddr <= INT64_MAX && !ARRAY_PUSH(image->segments, segment))
            return false;
    }
    return image->segments.count > 0;
}

struct image *image_open(const char *path)
{
    struct image *image = calloc(1, sizeof *image);
    if (!image)
        return NULL;
    image->descriptor = -1;
    image->path = strdup(path);
    if (image->path && open_file(image) && read_segments(image) && read_symbols(image) &&
        find_origins(image))
        return image;
    image_close(image);
    return NULL;
}

void image_close(struct image *image)
{
    if (!image)
        return;
    elf_end(image->elf);
    if (image->descriptor >= 0)
        close(image->descriptor);
    free(image->segments.items);
    free(image->functions.items);
    free(image->objects.items);
    free(image->relocations.items);
    free(image->stubs.items);
    free(image->path);
    free(image);
}

const char *image_path(const struct image *image)
{
    return image->path;
}

const char *image_name(const struct image *image)
{
    return last_component(image->path);
}

struct Elf *image_elf(const struct image *image)
{
    return image->elf;
}

bool image_is_fixed(const struct image *image)
{
    return image->header.e_type == ET_EXEC;
}

bool image_section(const struct image *image, const char *name, uint64_t *address, uint64_t *size)
{
    size_t names;
    if (elf_getshdrstrndx(image->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        const char *found = elf_strptr(image->elf, names, header.sh_name);
        if (found && strcmp(found, name) == 0) {
            *address = header.sh_addr;
            *size = header.sh_size;
            return true;
        }
    }
    return false;
}

/* Segments may share a page of the file. Then the mapping is taken to be the one with code. */
bool image_bias(const struct image *image, uint64_t start, uint64_t file_offset, uint64_t *bias)
{
    const GElf_Phdr *found = NULL;
    for (size_t i = 0; i < image->segments.count; i++) {
        const GElf_Phdr *segment = &image->segments.items[i];
        if (segment->p_type == PT_LOAD &&
            file_offset >= segment->p_offset / PAGE_BYTES * PAGE_BYTES &&
            file_offset < segment->p_offset + segment->p_filesz &&
            (!found || !(found->p_flags & PF_X)))
            found = segment;
    }
    if (found)
        *bias = start - (found->p_vaddr - found->p_offset + file_offset);
    return found;
}

bool image_is_constant(const struct image *image, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < image->segments.count; i++) {
        const GElf_Phdr *segment = &image->segments.items[i];
        uint64_t offset = address - segment->p_vaddr;
        if ((segment->p_type == PT_GNU_RELRO || !(segment->p_flags & PF_W)) &&
            offset < segment->p_memsz && size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

static const GElf_Phdr *segment_with_bytes(const struct image *image, uint64_t address)
{
    for (size_t i = 0; i < image->segments.count; i++) {
        const GElf_Phdr *segment = &image->segments.items[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
            return segment;
    }
    return NULL;
}

bool image_is_code(const struct image *image, uint64_t address)
{
    const GElf_Phdr *segment = segment_with_bytes(image, address);
    return segment && segment->p_flags & PF_X;
}

const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *count)
{
    const GElf_Phdr *segment = segment_with_bytes(image, address);
    *count = segment ? segment->p_filesz - (address - segment->p_vaddr) : 0;
    return segment ? image->file + segment->p_offset + (address - segment->p_vaddr) : NULL;
}

bool image_pointer(const struct image *image, uint64_t address, uint64_t *value)
{
    const struct relocation *relocation = item_at(ITEMS_OF(image->relocations), address);
    if (relocation) {
        *value = relocation->value;
        return relocation->value != 0;
    }
    size_t count;
    const uint8_t *bytes = image_bytes(image, address, &count);
    if (!bytes || count < sizeof *value)
        return false;
    memcpy(value, bytes, sizeof *value);
    return true;
}
