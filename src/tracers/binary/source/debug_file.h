/* debug_file.h - finds an image's debug data: in the image, or in a separate file on this disk. */
#ifndef SD3_BINARY_SOURCE_DEBUG_FILE_H
#define SD3_BINARY_SOURCE_DEBUG_FILE_H

#include "tracers/binary/image.h"

#include <elfutils/libdw.h>

/* NULL if there is none. `*separate` is the other file, if one was opened: end it afterwards. */
Dwarf *open_debug_data(const struct image *image, Elf **separate);

#endif
