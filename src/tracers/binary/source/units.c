#include "tracers/binary/source/units.h"

#include "base/text.h"
#include "tracers/binary/source/demangle.h"
#include "tracers/binary/source/scopes.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void add_spans(struct source *source, span_list *spans, Dwarf_Die *entry, void *owner)
{
    Dwarf_Addr base, start, end;
    /* The linker leaves what it has discarded at 0 or 1. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            note_success(source,
                         ARRAY_PUSH(*spans, (struct owned_span){start, end - start, owner}));
}

/* Clang writes no table of addresses, so each unit is asked for its own. */
static void list_units(struct source *source)
{
    Dwarf_Die entry, split;
    uint8_t kind;
    source->has_listed_units = true;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(source->dwarf, at, &at, NULL, &kind, &entry, &split) == 0;) {
        if (kind != DW_UT_compile && kind != DW_UT_skeleton)
            continue;
        struct unit *unit = source_allocate(source, 1, sizeof *unit);
        if (!unit)
            break;
        *unit = (struct unit){kind == DW_UT_skeleton && is_entry(&split) ? split : entry, entry};
        uint64_t language = number_of(unit->entry, DW_AT_language);
        unit->is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                           language == DW_LANG_Fortran08;
        add_spans(source, &source->units, &entry, unit);
    }
    SORT_BY_ADDRESS(source->units);
    ADOPT_ARRAY(source, source->units);
}

static void index_variable(struct source *source, struct unit *unit, Dwarf_Die *entry)
{
    uint64_t address = static_address(*entry);
    Dwarf_Die *kept = address ? source_allocate(source, 1, sizeof *kept) : NULL;
    if (kept) {
        *kept = *entry;
        struct owned_span span = {address, max_u64(size_of(type_of(*entry)), 1), kept};
        note_success(source, ARRAY_PUSH(unit->statics, span));
    } else if (has_flag(*entry, DW_AT_external)) {
        note_success(source, ARRAY_PUSH(unit->externs, *entry));
    }
}

static void index_procedure(struct source *source, struct unit *unit, Dwarf_Die *entry)
{
    if (!dwarf_hasattr(entry, DW_AT_low_pc) && !dwarf_hasattr(entry, DW_AT_ranges))
        return;
    struct procedure *procedure = source_allocate(source, 1, sizeof *procedure);
    if (procedure) {
        *procedure = (struct procedure){unit, *entry};
        add_spans(source, &unit->procedures, entry, procedure);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static void index_children(struct source *source, struct unit *unit, Dwarf_Die *parent, int depth)
{
    FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            index_variable(source, unit, &child);
        else if (tag == DW_TAG_subprogram)
            index_procedure(source, unit, &child);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_enumeration_type &&
            depth < DEEPEST_ENTRY)
            index_children(source, unit, &child, depth + 1);
    }
}

struct unit *unit_at(struct source *source, uint64_t address)
{
    if (source->dwarf && !source->has_listed_units)
        list_units(source);
    const struct owned_span *span = span_at(&source->units, address);
    struct unit *unit = span ? span->owner : NULL;
    if (unit && !unit->is_indexed) {
        unit->is_indexed = true;
        index_children(source, unit, &unit->entry, 0);
        SORT_BY_ADDRESS(unit->procedures);
        SORT_BY_ADDRESS(unit->statics);
        ADOPT_ARRAY(source, unit->procedures);
        ADOPT_ARRAY(source, unit->statics);
        ADOPT_ARRAY(source, unit->externs);
    }
    return unit;
}

/* Debug data does not say which headers the compiler took for the system's. */
static bool is_system_header(const char *path)
{
    return strstr(path, "/include/c++/") || strstr(path, "/lib/clang/") ||
           strstr(path, "/lib/gcc/") || starts_with(path, "/usr/include/") ||
           starts_with(path, "/usr/local/include/");
}

static bool leads_to(const char *relative, const char *path)
{
    struct stat near, far;
    return stat(path, &far) != 0 ||
           (stat(relative, &near) == 0 && near.st_dev == far.st_dev && near.st_ino == far.st_ino);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct source_file *)a)->path, ((const struct source_file *)b)->path);
}

static struct source_file *add_file(struct source *source, struct unit *unit, const char *name)
{
    const char *folder = text_of(unit->with_lines, DW_AT_comp_dir);
    const char *main_file = text_of(unit->entry, DW_AT_name);
    size_t length = folder ? strlen(folder) : 0;
    const char *relative = name[0] == '/' ? NULL : name;
    if (length && starts_with(name, folder) && name[length] == '/')
        relative = name + length + 1;
    const char *path = relative && length ? source_print(source, "%s/%s", folder, relative) : name;
    if (!path)
        return NULL;
    if (name[0] == '/' && (!main_file || main_file[0] == '/'))
        relative = NULL;

    /* One header may be reached by several paths. */
    char *real = realpath(path, NULL);
    struct source_file wanted = {source_print(source, "%s", real ? real : path)};
    free(real);
    void **known = wanted.path ? (void **)tfind(&wanted, &source->files, compare_files) : NULL;
    struct source_file *file = known         ? *known
                               : wanted.path ? source_allocate(source, 1, sizeof *file)
                                             : NULL;
    if (known || !file)
        return file;
    *file = (struct source_file){
        wanted.path,
        source_print(source, "%s", relative && leads_to(relative, path) ? relative : path),
        is_system_header(wanted.path), unit->is_fortran,
        .folder = length ? source_print(source, "%s", folder) : NULL};
    note_success(source, tsearch(file, &source->files, compare_files));
    if (file->shown && *file->shown)
        note_success(source, ARRAY_PUSH(source->new_files, file));
    return file;
}

/* libdw keeps each name at one address. */
static struct source_file *file_named(struct source *source, struct unit *unit, const char *name)
{
    if (!name)
        return NULL;
    source->file_names.row_size = sizeof(struct file_name);
    struct file_name *known = ledger_at(&source->file_names, (const void *)&name, sizeof name);
    if (!note_success(source, known) || !known)
        return NULL;
    if (!known->file)
        known->file = add_file(source, unit, name);
    return known->file;
}

struct position line_at(struct source *source, struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->with_lines, address);
    int line = 0, column = 0;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0 || line <= 0)
        return (struct position){0};
    struct source_file *file = file_named(source, unit, dwarf_linesrc(row, NULL, NULL));
    return file ? (struct position){file, (uint32_t)line, (uint32_t)column} : (struct position){0};
}

struct source_file *file_of(struct source *source, struct unit *unit, Dwarf_Die entry,
                            unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    Dwarf_Die home;
    Dwarf_Files *files;
    /* With link-time optimization, the attribute may be in another unit. */
    if (!is_entry(&entry) ||
        dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &index) != 0 ||
        !dwarf_cu_die(found.cu, &home, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&home, &files, NULL) != 0)
        return NULL;
    return file_named(source, unit, dwarf_filesrc(files, index, NULL, NULL));
}

static Dwarf_Die find_extern(const struct unit *unit, const char *symbol)
{
    for (size_t i = 0; unit && i < unit->externs.count; i++) {
        const char *name = text_of(unit->externs.items[i], DW_AT_linkage_name);
        name = name ? name : text_of(unit->externs.items[i], DW_AT_name);
        if (name && strcmp(name, symbol) == 0)
            return unit->externs.items[i];
    }
    return (Dwarf_Die){0};
}

struct static_variable static_at(struct source *source, struct unit *unit, uint64_t address)
{
    const struct owned_span *span = unit ? span_at(&unit->statics, address) : NULL;
    const char *name = span ? text_of(*(Dwarf_Die *)span->owner, DW_AT_name) : NULL;
    if (name)
        return (struct static_variable){source_print(source, "%s", name), span->address, span->size,
                                        *(Dwarf_Die *)span->owner};
    const struct symbol *symbol = image_object_at(source->image, address);
    if (!symbol)
        return (struct static_variable){0};
    return (struct static_variable){demangle(source, symbol->name), symbol->address, symbol->size,
                                    find_extern(unit, symbol->name)};
}
