#include "tracers/binary/unwind.h"

#include "base/compiler.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
    STACK_POINTER = 7, /* As DWARF numbers it. */
    RETURN_ADDRESS_BYTES = 8
};

/* libdw splits .eh_frame into entries, but does not decode the pointers in them. */
struct cursor {
    const uint8_t *at;
    size_t left;
    uint64_t address;
    bool failed;
};

static struct cursor cursor_at(const struct image *image, uint64_t address)
{
    struct cursor cursor = {.address = address};
    cursor.at = image_bytes(image, address, &cursor.left);
    return cursor;
}

static uint8_t read_byte(struct cursor *cursor)
{
    if (!cursor->left) {
        cursor->failed = true;
        return 0;
    }
    cursor->left--;
    cursor->address++;
    return *cursor->at++;
}

static uint64_t read_number(struct cursor *cursor, unsigned encoding)
{
    static const uint8_t widths[] = {[DW_EH_PE_absptr] = 64,
                                     [DW_EH_PE_udata2] = 16,
                                     [DW_EH_PE_udata4] = 32,
                                     [DW_EH_PE_udata8] = 64,
                                     [7] = 0};
    unsigned format = encoding & FORMAT_BITS & ~(unsigned)DW_EH_PE_signed, bits = 0;
    uint64_t value = 0;
    if (format == DW_EH_PE_uleb128) {
        for (uint8_t byte = 0x80; byte & 0x80 && bits < 64; bits += 7)
            value |= (uint64_t)((byte = read_byte(cursor)) & 0x7f) << bits;
    } else {
        for (; bits < widths[format]; bits += 8)
            value |= (uint64_t)read_byte(cursor) << bits;
    }
    cursor->failed |= !bits;
    if (encoding & DW_EH_PE_signed && bits && bits < 64 && value >> (bits - 1))
        value |= UINT64_MAX << bits;
    return value;
}

static uint64_t read_pointer(struct cursor *cursor, unsigned encoding)
{
    uint64_t place = cursor->address, value = read_number(cursor, encoding);
    cursor->failed |= (encoding & BASE_BITS) > DW_EH_PE_pcrel;
    return value && encoding & DW_EH_PE_pcrel ? place + value : value;
}

struct encodings {
    uint8_t code;
    uint8_t handlers;
};

static bool read_encodings(const Dwarf_CIE *common, struct encodings *encodings)
{
    struct cursor cursor = {common->augmentation_data, common->augmentation_data_size};
    *encodings = (struct encodings){DW_EH_PE_absptr, DW_EH_PE_omit};
    if (common->augmentation[0] != 'z')
        return !common->augmentation[0];
    for (const char *letter = common->augmentation + 1; *letter && !cursor.failed; letter++) {
        if (*letter == 'R')
            encodings->code = read_byte(&cursor);
        else if (*letter == 'L')
            encodings->handlers = read_byte(&cursor);
        else if (*letter == 'P')
            read_number(&cursor, read_byte(&cursor));
    }
    return !cursor.failed;
}

/* With no section headers, the table's index says where it is. */
static struct cursor find_frame_table(const struct image *image)
{
    uint64_t address, size;
    if (image_section(image, ".eh_frame", &address, &size)) {
        struct cursor table = cursor_at(image, address);
        table.left = min_u64(table.left, size);
        return table;
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image_elf(image), i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        struct cursor index = cursor_at(image, segment.p_vaddr);
        uint8_t encoding = (uint8_t)(read_number(&index, DW_EH_PE_udata4) >> 8);
        address = read_pointer(&index, encoding);
        if (!index.failed)
            return cursor_at(image, address);
    }
    return (struct cursor){0};
}

bool read_unwound_code(const struct image *image, unwound_list *list)
{
    struct cursor table = find_frame_table(image);
    const unsigned char *identity = (const unsigned char *)elf_getident(image_elf(image), NULL);
    Elf_Data data = {(void *)table.at, ELF_T_BYTE, EV_CURRENT, table.left};
    Dwarf_CFI_Entry entry, common;
    for (Dwarf_Off offset = 0, next, unused;
         table.at && dwarf_next_cfi(identity, &data, true, offset, &next, &entry) == 0 &&
         next > offset;
         offset = next) {
        struct encodings encodings;
        if (dwarf_cfi_cie_p(&entry) || entry.fde.CIE_pointer >= offset ||
            dwarf_next_cfi(identity, &data, true, entry.fde.CIE_pointer, &unused, &common) != 0 ||
            !dwarf_cfi_cie_p(&common) || !read_encodings(&common.cie, &encodings))
            continue;
        struct cursor cursor = {entry.fde.start, (size_t)(entry.fde.end - entry.fde.start),
                                table.address + (uint64_t)(entry.fde.start - table.at)};
        struct unwound_code code = {read_pointer(&cursor, encodings.code)};
        code.size = read_number(&cursor, encodings.code);
        if (encodings.handlers != DW_EH_PE_omit && read_number(&cursor, DW_EH_PE_uleb128))
            code.handlers = read_pointer(&cursor, encodings.handlers);
        code.follows = list->count ? list->items[list->count - 1].address : 0;
        if (!cursor.failed && code.address && code.size && !ARRAY_PUSH(*list, code))
            return false;
    }
    return true;
}

bool read_landings(const struct image *image, const struct unwound_code *code, landing_list *list)
{
    if (!code->handlers)
        return true;
    struct cursor cursor = cursor_at(image, code->handlers);
    uint8_t encoding = read_byte(&cursor);
    uint64_t pads = encoding == DW_EH_PE_omit ? code->address : read_pointer(&cursor, encoding);
    if (read_byte(&cursor) != DW_EH_PE_omit)
        read_number(&cursor, DW_EH_PE_uleb128); /* Where the types are. */
    encoding = read_byte(&cursor);
    uint64_t size = read_number(&cursor, DW_EH_PE_uleb128);
    cursor.left = min_u64(cursor.left, size);
    for (uint64_t count = 0; cursor.left && count < code->size; count++) {
        uint64_t offset = read_number(&cursor, encoding), length = read_number(&cursor, encoding);
        uint64_t pad = read_number(&cursor, encoding);
        read_number(&cursor, DW_EH_PE_uleb128); /* The action. */
        if (cursor.failed || offset >= code->size)
            break;
        if (pad && !ARRAY_PUSH(*list, (struct landing){code->address + offset, length, pads + pad}))
            return false;
    }
    return true;
}

bool has_frame_at(Dwarf_CFI *frames, uint64_t address)
{
    Dwarf_Frame *frame;
    if (!frames || dwarf_cfi_addrframe(frames, address, &frame) != 0)
        return false;
    Dwarf_Op *rule;
    size_t length;
    bool has_frame = dwarf_frame_cfa(frame, &rule, &length) == 0 && length > 0 &&
                     !(length == 1 && rule->atom == DW_OP_bregx && rule->number == STACK_POINTER &&
                       rule->number2 == RETURN_ADDRESS_BYTES);
    free(frame);
    return has_frame;
}
