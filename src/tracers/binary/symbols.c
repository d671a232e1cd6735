/* symbols.c - an image's symbols, and what the loader binds to them. */
#include "tracers/binary/decode.h"
#include "tracers/binary/image_tables.h"

#include <limits.h>
#include <string.h>

static const char *name_of(const struct image *image, const GElf_Shdr *table,
                           const GElf_Sym *symbol)
{
    const char *name = elf_strptr(image->elf, table->sh_link, symbol->st_name);
    return name && *name ? name : NULL;
}

static symbol_list *list_for(struct image *image, const GElf_Sym *symbol)
{
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS)
        return NULL;
    switch (GELF_ST_TYPE(symbol->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
        return &image->functions;
    case STT_OBJECT:
        return symbol->st_size ? &image->objects : NULL;
    default:
        return NULL;
    }
}

static bool read_table(struct image *image, const GElf_Shdr *table, Elf_Data *data)
{
    GElf_Sym symbol;
    for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
        const char *name = name_of(image, table, &symbol);
        symbol_list *list = list_for(image, &symbol);
        if (name && list &&
            !ARRAY_PUSH(*list, (struct symbol){symbol.st_value, symbol.st_size, name}))
            return false;
    }
    return true;
}

/* Of aliases, the widest comes first, and then the one with the plainest name. */
static int compare_symbols(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->address != b->address)
        return compare_u64(a->address, b->address);
    if (a->size != b->size)
        return compare_u64(b->size, a->size);
    int order = compare_u64(strlen(a->name), strlen(b->name));
    return order ? order : strcmp(a->name, b->name);
}

/* Drops the symbols that begin inside another. One with no size reaches to the next. */
static void settle(symbol_list *list)
{
    if (!list->count)
        return;
    qsort(ITEMS_OF(*list), compare_symbols);
    struct symbol *last = list->items;
    for (const struct symbol *next = last + 1; next < list->items + list->count; next++) {
        if (next->address - last->address < max_u64(last->size, 1))
            continue;
        if (!last->size)
            last->size = next->address - last->address;
        *++last = *next;
    }
    list->count = (size_t)(last + 1 - list->items);
}

static bool read_relocations(struct image *image, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Shdr table;
    Elf_Scn *section = elf_getscn(image->elf, header->sh_link);
    Elf_Data *symbols =
        section && gelf_getshdr(section, &table) ? elf_getdata(section, NULL) : NULL;
    GElf_Rela entry;
    for (int i = 0; i < INT_MAX && gelf_getrela(data, i, &entry); i++) {
        struct relocation relocation = {entry.r_offset};
        uint64_t type = GELF_R_TYPE(entry.r_info), addend = (uint64_t)entry.r_addend;
        GElf_Sym symbol;
        if (type == R_X86_64_RELATIVE) {
            relocation.value = addend;
        } else if (type == R_X86_64_IRELATIVE) {
            const struct symbol *chooser = image_function_at(image, addend);
            relocation.name = chooser && chooser->address == addend ? chooser->name : NULL;
        } else if ((type == R_X86_64_64 || type == R_X86_64_GLOB_DAT ||
                    type == R_X86_64_JUMP_SLOT) &&
                   symbols && gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol)) {
            if (type != R_X86_64_64)
                relocation.name = name_of(image, &table, &symbol);
            if (symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC)
                relocation.value = symbol.st_value + addend;
        }
        if (!ARRAY_PUSH(image->relocations, relocation))
            return false;
    }
    return true;
}

static bool read_soname(struct image *image, const GElf_Shdr *header, Elf_Data *data)
{
    GElf_Dyn entry;
    for (int i = 0; i < INT_MAX && gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            image->soname = elf_strptr(image->elf, header->sh_link, entry.d_un.d_val);
    return true;
}

static bool read_sections(struct image *image, GElf_Word type,
                          bool (*read)(struct image *, const GElf_Shdr *, Elf_Data *))
{
    /* Sections might overlap, but no more is read than the file has. */
    size_t left = image->file_size;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != type || header.sh_size > left ||
            (type == SHT_RELA && !(header.sh_flags & SHF_ALLOC)))
            continue;
        left -= header.sh_size;
        Elf_Data *data = elf_getdata(section, NULL);
        if (data && !read(image, &header, data))
            return false;
    }
    return true;
}

bool read_symbols(struct image *image)
{
    if (!read_sections(image, SHT_SYMTAB, read_table) ||
        !read_sections(image, SHT_DYNSYM, read_table))
        return false;
    settle(&image->functions);
    settle(&image->objects);
    if (!read_sections(image, SHT_RELA, read_relocations))
        return false;
    SORT_BY_ADDRESS(image->relocations);
    return read_sections(image, SHT_DYNAMIC, read_soname);
}

const struct symbol *image_function_at(const struct image *image, uint64_t address)
{
    return item_around(ITEMS_OF(image->functions), address);
}

const struct symbol *image_object_at(const struct image *image, uint64_t address)
{
    return item_around(ITEMS_OF(image->objects), address);
}

const struct symbol *image_functions(const struct image *image, size_t *count)
{
    *count = image->functions.count;
    return image->functions.items;
}

/* The slot that a stub jumps through, or 0. Some linkers' stubs first load their own number. */
static uint64_t slot_of_stub(const struct image *image, uint64_t address)
{
    struct decoded decoded;
    for (int i = 0; i < 3 && decode(image, address, &decoded); i++) {
        if (decoded.info.mnemonic == ZYDIS_MNEMONIC_JMP)
            return fixed_address(&decoded, &decoded.operands[0]);
        address += decoded.info.length;
    }
    return 0;
}

const char *image_import(const struct image *image, uint64_t address)
{
    if (item_around(ITEMS_OF(image->stubs), address))
        address = slot_of_stub(image, address);
    const struct relocation *relocation = item_at(ITEMS_OF(image->relocations), address);
    return relocation ? relocation->name : NULL;
}
