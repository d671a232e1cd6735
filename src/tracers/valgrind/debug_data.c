/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps Valgrind from reading debug data, which is slow, and on some of which it aborts. It needs
 * only the symbols of the C library and of the preloads, to replace functions.
 *
 * It has no option for that, so the linker's --wrap puts these between the parts of its core.
 */
#include "tool.h"

#define WRAPPER(type, name, parameters)                   \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

static bool has_needed_symbols(const char *name)
{
    return (starts_with(name, "libc.so") || starts_with(name, "libc-2.") ||
            starts_with(name, "vgpreload_")) &&
           !VG_(strstr)(name, ".debug");
}

WRAPPER(ULong, vgPlain_di_notify_mmap, (Addr address, Bool may_be_own, Int file))
{
    return has_needed_symbols(file_name_at(address))
               ? real_vgPlain_di_notify_mmap(address, may_be_own, file)
               : 0;
}

/* Refuses separate debug files. */
WRAPPER(void *, vgModuleLocal_img_from_local_file, (const HChar *path))
{
    const char *slash = VG_(strrchr)(path, '/');
    return slash && has_needed_symbols(slash + 1) ? real_vgModuleLocal_img_from_local_file(path)
                                                  : NULL;
}

WRAPPER(HChar *, vgPlain_getenv, (const HChar *name))
{
    return starts_with(name, "DEBUGINFOD_") ? NULL : real_vgPlain_getenv(name);
}

WRAPPER(void, vgModuleLocal_read_debuginfo_dwarf3, (void))
{
}

WRAPPER(void, vgModuleLocal_read_callframe_info_dwarf3, (void))
{
}

WRAPPER(void, vgModuleLocal_new_dwarf3_reader, (void))
{
}
