/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the kernel does for the program: its reads and writes, its pages, and its hazards. */
#include "tool.h"

#include <sd3/events.h>

#include <linux/mman.h>

enum {
    HARMLESS = -1
};

bool is_exiting;

static int hazard_of(UInt number, const UWord *arguments)
{
    switch (number) {
    case SYS_mmap:
        return arguments[3] & MAP_ANONYMOUS ? HARMLESS : SD3_HAZARD_ORDERED_IO;
    case SYS_madvise: /* Some advice empties the pages. */
        return arguments[2] <= MADV_WILLNEED || arguments[2] == MADV_HUGEPAGE
                   ? HARMLESS
                   : SD3_HAZARD_HIDDEN_STATE;
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_brk:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_uname:
    case SYS_getcwd:
    case SYS_getrlimit:
    case SYS_clock_getres:
    case SYS_sched_getaffinity:
        return HARMLESS;
    case SYS_clock_gettime:
    case SYS_gettimeofday:
    case SYS_time:
    case SYS_times:
    case SYS_getrusage:
    case SYS_getrandom:
    case SYS_getcpu:
    case SYS_gettid:
    case SYS_sysinfo:
        return SD3_HAZARD_HIDDEN_STATE;
    case SYS_futex:
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
    case SYS_wait4:
    case SYS_waitid:
    case SYS_sched_yield:
        return SD3_HAZARD_SYNCHRONIZES;
    default:
        return SD3_HAZARD_ORDERED_IO;
    }
}

static void before_call(ThreadId thread, UInt number, UWord *arguments, UInt count)
{
    (void)thread, (void)count;
    int hazard = hazard_of(number, arguments);
    if (hazard != HARMLESS)
        send_event((uint64_t[]){MACHINE_HAZARD, (uint64_t)hazard}, 2);
    is_exiting |= number == SYS_exit_group || (number == SYS_exit && is_last_thread());
    if (number == SYS_execve || number == SYS_execveat)
        ring->tool.has_replaced_itself = true;
}

static void after_call(ThreadId thread, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)thread, (void)count;
    if (number == SYS_execve || number == SYS_execveat)
        ring->tool.has_replaced_itself = false;
    if (number == SYS_mmap && !sr_isError(result) && arguments[3] & MAP_STACK)
        note_stack(sr_Res(result), arguments[1]);
}

static void on_read(CorePart part, ThreadId thread, const HChar *what, Addr address, SizeT size)
{
    (void)thread, (void)what;
    if (part == Vg_CoreSysCall && address + size > address &&
        VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ))
        send_range(MACHINE_READ, address, size);
}

static void on_string_read(CorePart part, ThreadId thread, const HChar *what, Addr address)
{
    for (Addr at = address;; at++) {
        if ((at == address || VG_IS_PAGE_ALIGNED(at)) &&
            !VG_(am_is_valid_for_client)(at, 1, VKI_PROT_READ))
            return;
        if (!*(const char *)at) {
            on_read(part, thread, what, address, at + 1 - address);
            return;
        }
    }
}

static void on_write(CorePart part, ThreadId thread, Addr address, SizeT size)
{
    (void)thread;
    if (part == Vg_CoreSysCall)
        send_range(MACHINE_WRITE, address, size);
}

static void on_growth(Addr address, SizeT size, ThreadId thread)
{
    (void)thread;
    forget_code(address, size);
    send_range(MACHINE_ALLOC, address, size);
}

static void on_map(Addr address, SizeT size, Bool reads, Bool writes, Bool runs, ULong debug_data)
{
    (void)reads, (void)writes, (void)runs, (void)debug_data;
    on_growth(address, size, VG_INVALID_THREADID);
}

static void on_unmap(Addr address, SizeT size)
{
    forget_code(address, size);
    send_range(MACHINE_FREE, address, size);
}

static void on_remap(Addr from, Addr to, SizeT size)
{
    send_range(MACHINE_READ, from, size);
    on_growth(to, size, VG_INVALID_THREADID);
    send_range(MACHINE_WRITE, to, size);
}

void watch_system_calls(void)
{
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_pre_mem_read)(on_read);
    VG_(track_pre_mem_read_asciiz)(on_string_read);
    VG_(track_post_mem_write)(on_write);
    VG_(track_new_mem_mmap)(on_map);
    VG_(track_new_mem_brk)(on_growth);
    VG_(track_die_mem_munmap)(on_unmap);
    VG_(track_die_mem_brk)(on_unmap);
    VG_(track_copy_mem_remap)(on_remap);
}
