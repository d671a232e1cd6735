/*
 * image.h - an executable or shared library on disk. Nothing in it is trusted.
 *
 * Addresses here, and in all that is derived from an image, are those of the file's own headers.
 * Texts last as long as the image.
 */
#ifndef SD3_BINARY_IMAGE_H
#define SD3_BINARY_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct Elf;
struct image;

enum code_kind {
    CODE_PROGRAM, /* Its loops are reported. */
    CODE_SYSTEM,  /* The languages' own libraries. Its accesses are blamed on its caller. */
    CODE_LOADER   /* The dynamic loader, its stubs and start-up code. Accesses are left out. */
};

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *name; /* As the linker has it. */
};

/* NULL if it is no ELF file for this processor, or memory ran out. */
struct image *image_open(const char *path);
void image_close(struct image *image);

const char *image_path(const struct image *image);
const char *image_name(const struct image *image); /* The path's last part. */
struct Elf *image_elf(const struct image *image);

/* Whether it is always loaded at its own addresses, so that plain numbers in it may be those. */
bool image_is_fixed(const struct image *image);

/* Where a section is loaded. False if there is none of that name. */
bool image_section(const struct image *image, const char *name, uint64_t *address, uint64_t *size);

/* What a mapping adds to the file's addresses. False if no segment has that offset. */
bool image_bias(const struct image *image, uint64_t start, uint64_t file_offset, uint64_t *bias);

bool image_is_code(const struct image *image, uint64_t address);
enum code_kind image_code_kind(const struct image *image, uint64_t address);

/* Whether the program cannot write these bytes, once it has been relocated. */
bool image_is_constant(const struct image *image, uint64_t address, uint64_t size);

/* The file's bytes from an address to the end of their segment. NULL, and none, if it has none. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *count);

/* The word there, once it has been relocated. False if the file does not tell. */
bool image_pointer(const struct image *image, uint64_t address, uint64_t *value);

/* The symbol whose extent holds an address, or NULL. */
const struct symbol *image_function_at(const struct image *image, uint64_t address);
const struct symbol *image_object_at(const struct image *image, uint64_t address);

/* All of them, by address. */
const struct symbol *image_functions(const struct image *image, size_t *count);

/* The name that the loader looks up for a PLT stub or a GOT slot, or NULL. */
const char *image_import(const struct image *image, uint64_t address);

#endif
