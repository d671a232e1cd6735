/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tool's end of the ring. sd3-run has opened the stream, and sees the process end. */
#include "tool.h"

#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>

#include <stdarg.h>

/* Valgrind's core has it, but not its headers for tools. */
SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT length, UInt protection, Int file,
                                               Off64T offset);

struct ring *ring;
struct stream *stream;
static bool is_unread;

/* There is no C library, and ring.h needs this. An error is a negative result. */
long syscall(long number, ...) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    register long fourth __asm__("r10") = words[3];
    register long fifth __asm__("r8") = words[4];
    register long sixth __asm__("r9") = words[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth),
                       "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

void make_room(void)
{
    static uint64_t unread[CHUNK_WORDS];
    is_unread = is_unread || ring->tool.is_dismissed || !stream_start_next_chunk(ring, stream);
    if (is_unread)
        stream->cursor = (struct ring_cursor){unread, unread + CHUNK_LIMIT};
}

void write_record(const void *words, size_t count)
{
    if (stream->cursor.next + count > stream->cursor.limit + MAX_RECORD_WORDS)
        make_room();
    uint64_t *next = stream->cursor.next;
    for (size_t i = 0; i < count; i++)
        __builtin_memcpy(next + i, (const char *)words + i * sizeof *next, sizeof *next);
    atomic_signal_fence(memory_order_release);
    stream->cursor.next = next + count;
}

/* Translations have the cursor's address, so a child gets memory of its own there. */
static void leave_stream_to_parent(ThreadId thread)
{
    (void)thread;
    ring->tool.has_forked = true;
    if (syscall(SYS_mmap, ring, sizeof *ring, (long)(VKI_PROT_READ | VKI_PROT_WRITE),
                (long)(VKI_MAP_FIXED | VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | VKI_MAP_NORESERVE),
                -1L, 0L) < 0)
        VG_(exit)(1);
    is_unread = true;
    make_room();
}

bool open_stream(const char *path)
{
    Int file = VG_(fd_open)(path, VKI_O_RDWR, 0);
    if (file < 0)
        return false;
    SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
        sizeof *ring, VKI_PROT_READ | VKI_PROT_WRITE, file, 0);
    VG_(close)(file);
    if (sr_isError(mapped))
        return false;
    ring = (struct ring *)sr_Res(mapped);
    if (ring->magic != RING_MAGIC)
        return false;
    stream = &ring->streams[MACHINE_STREAM];
    make_room();
    VG_(atfork)(NULL, NULL, leave_stream_to_parent);
    return true;
}
