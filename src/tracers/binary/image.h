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

struct image;

enum code_kind {
    CODE_PROGRAM, /* Its loops are reported. */
    CODE_SYSTEM,  /* The languages' own libraries. Its accesses are blamed on its caller. */
    CODE_LOADER   /* The dynamic loader and its stubs. Its accesses are left out. */
};

/* NULL if it is no ELF file for this processor, or memory ran out. */
struct image *image_open(const char *path);
void image_close(struct image *image);

/* What a mapping adds to the file's addresses. False if no segment has that offset. */
bool image_bias(const struct image *image, uint64_t start, uint64_t file_offset, uint64_t *bias);

enum code_kind image_code_kind(const struct image *image, uint64_t address);

/* Whether the program cannot write these bytes, once it has been relocated. */
bool image_is_constant(const struct image *image, uint64_t address, uint64_t size);

#endif
