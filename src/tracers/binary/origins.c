/* origins.c - tells the program's code from that of the system and the loader. */
#include "tracers/binary/image_tables.h"
#include "tracers/binary/step.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_START_INSTRUCTIONS = 24,
    MOST_START_FILE_BYTES = 16384
};

static const char *const loaders[] = {"ld-linux*.so*", "ld-musl-*.so*", "ld.so*"};

static const char *const system_libraries[] = {
    "libc.so*",       "libm.so*",         "libmvec.so*",     "libdl.so*",       "librt.so*",
    "libpthread.so*", "libutil.so*",      "libresolv.so*",   "libanl.so*",      "libnss_*.so*",
    "libstdc++.so*",  "libgcc_s.so*",     "libatomic.so*",   "libgfortran.so*", "libquadmath.so*",
    "libgomp.so*",    "libomp.so*",       "libiomp5.so*",    "libc++.so*",      "libc++abi.so*",
    "libunwind.so*",  "libflang_rt*.so*", "libFortran*.so*", "vgpreload_*.so",
};

static const char *const stub_sections[] = {".plt",  ".plt.got", ".plt.sec",
                                            ".iplt", ".init",    ".fini"};

static const char *const startup_functions[] = {
    "deregister_tm_clones",  "register_tm_clones",
    "__do_global_dtors_aux", "__do_global_ctors_aux",
    "frame_dummy",           "__libc_csu_init",
    "__libc_csu_fini",       "_dl_relocate_static_pie",
};

/* Names that the languages keep for their own libraries. */
static const char *const reserved_names[] = {"__*", "_IO_*", "_dl_*", "_nl_*", "_Unwind_*"};

/* These libraries may be linked into any module, and flang's always is. */
static const char *const fortran_library_names[] = {
    "_gfortran*",           "_FortranA*",           "_ZN7Fortran7runtime*", "_ZNK7Fortran7runtime*",
    "_ZN7Fortran7decimal*", "_ZNK7Fortran7decimal*"};

static bool matches(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

#define MATCHES(name, patterns) matches(name, patterns, COUNT_OF(patterns))

/* The C runtime's entry runs straight to one call and a `hlt`. Returns the callee if it is in this
   image, and otherwise 0. */
static uint64_t find_start(struct image *image)
{
    uint64_t entry = image->header.e_entry;
    struct step call = {entry}, halt;
    for (int i = 0; i < MOST_START_INSTRUCTIONS && call.flow == FLOW_ON; i++)
        if (!read_step(image, call.address + call.length, &call))
            return 0;
    if (call.flow != FLOW_CALL || !read_step(image, call.address + call.length, &halt) ||
        halt.flow != FLOW_TRAP)
        return 0;
    image->start = (struct span){entry, halt.address + halt.length - entry};
    uint64_t callee = call.target;
    return callee || (call.named && image_pointer(image, call.named, &callee)) ? callee : 0;
}

/* The first function of glibc's first file is the finalizer that the entry's callee registers. */
static uint64_t first_of_libc(const struct image *image, uint64_t callee)
{
    for (struct step step = {callee}; step.address - callee < MOST_START_FILE_BYTES &&
                                      step.flow != FLOW_RETURN &&
                                      read_step(image, step.address + step.length, &step);)
        if (step.named > image->start.address && callee - step.named < MOST_START_FILE_BYTES)
            return step.named;
    return callee;
}

/* A static link puts the C library last, and begins it with the file that the entry calls. */
static void find_libc(struct image *image, uint64_t callee)
{
    struct span text;
    if (!image_section(image, ".text", &text.address, &text.size) || !span_holds(text, callee))
        return;
    uint64_t first = first_of_libc(image, callee);
    image->libc = (struct span){first, text.address + text.size - first};
}

bool find_origins(struct image *image)
{
    const char *name = image->soname ? image->soname : image_name(image);
    image->kind = MATCHES(name, loaders)            ? CODE_LOADER
                  : MATCHES(name, system_libraries) ? CODE_SYSTEM
                                                    : CODE_PROGRAM;
    for (size_t i = 0; i < COUNT_OF(stub_sections); i++) {
        struct span section;
        if (image_section(image, stub_sections[i], &section.address, &section.size) &&
            !ARRAY_PUSH(image->stubs, section))
            return false;
    }
    SORT_BY_ADDRESS(image->stubs);
    find_libc(image, find_start(image));
    return true;
}

enum code_kind image_code_kind(const struct image *image, uint64_t address)
{
    if (item_around(ITEMS_OF(image->stubs), address) || span_holds(image->start, address))
        return CODE_LOADER;
    if (image->kind != CODE_PROGRAM)
        return image->kind;
    if (span_holds(image->libc, address))
        return CODE_SYSTEM;
    const struct symbol *function = image_function_at(image, address);
    if (!function)
        return CODE_PROGRAM;
    if (MATCHES(function->name, startup_functions))
        return CODE_LOADER;
    if (MATCHES(function->name, fortran_library_names))
        return CODE_SYSTEM;
    /* gfortran names a module's procedure __module_MOD_procedure. */
    return image->libc.size && MATCHES(function->name, reserved_names) &&
                   !strstr(function->name, "_MOD_")
               ? CODE_SYSTEM
               : CODE_PROGRAM;
}
