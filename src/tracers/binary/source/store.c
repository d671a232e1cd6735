#include "tracers/binary/source/store.h"

#include "tracers/binary/source/debug_file.h"

#include <dlfcn.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct source *source_open(struct image *image)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source)
        return NULL;
    source->image = image;
    source->dwarf = open_debug_data(image, &source->debug_file);
    source->unwinding = source->dwarf ? dwarf_getcfi_elf(image_elf(image)) : NULL;
    return source;
}

static void leave_alone(void *owned)
{
    (void)owned;
}

void source_close(struct source *source)
{
    if (!source)
        return;
    tdestroy(source->files, leave_alone);
    tdestroy(source->texts, free);
    sd3i_ledger_destroy(&source->file_names);
    for (size_t i = 0; i < source->owned.count; i++)
        free(source->owned.items[i]);
    free((void *)source->owned.items);
    free((void *)source->studies.items);
    free((void *)source->new_files.items);
    if (source->cxx_library)
        dlclose(source->cxx_library);
    if (source->unwinding)
        dwarf_cfi_end(source->unwinding);
    dwarf_end(source->dwarf);
    elf_end(source->debug_file);
    free(source);
}

bool source_adopt(struct source *source, void *block)
{
    if (!block || note_success(source, ARRAY_PUSH(source->owned, block)))
        return true;
    free(block);
    return false;
}

void *source_allocate(struct source *source, size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    return note_success(source, block) && source_adopt(source, block) ? block : NULL;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *source_print(struct source *source, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (!note_success(source, length >= 0))
        return NULL;
    if (length > (int)SD3_MAX_TEXT)
        text[SD3_MAX_TEXT] = '\0';
    char **known = (char **)tsearch(text, &source->texts, compare_texts);
    if (!known || *known != text)
        free(text);
    note_success(source, known);
    return known ? *known : NULL;
}
