/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Serves the preload. The heap's upkeep makes no events. */
#include "requests.h"
#include "tool.h"

#include <linux/mman.h>

enum {
    MOST_ALIGNMENT = 1 << 24, /* The arena's. */
    LEAST_LAZILY_ZEROED = 1 << 17
};

static void *allocate(SizeT size, SizeT alignment)
{
    if ((SSizeT)size < 0 || alignment > MOST_ALIGNMENT)
        return NULL;
    SizeT power = LEAST_ALIGNMENT;
    while (power < alignment)
        power *= 2;
    void *block = heap_take(size, power);
    if (block)
        send_range(MACHINE_ALLOC, (Addr)block, heap_size_of(block));
    return block;
}

/* Pages that the program never touches must cost nothing. */
static void *allocate_zeroed(SizeT size)
{
    char *block = allocate(size, 0);
    if (!block)
        return NULL;
    char *pages = (char *)VG_PGROUNDUP(block), *end = (char *)VG_PGROUNDDN(block + size);
    if (size < LEAST_LAZILY_ZEROED ||
        syscall(SYS_madvise, pages, end - pages, (long)MADV_DONTNEED) != 0)
        pages = end = block;
    VG_(memset)(block, 0, (SizeT)(pages - block));
    VG_(memset)(end, 0, (SizeT)(block + size - end));
    return block;
}

static void release(void *block)
{
    send_range(MACHINE_FREE, (Addr)block, heap_size_of(block));
    heap_give(block);
}

static void send_copy(Addr to, Addr from, SizeT size)
{
    send_range(MACHINE_READ, from, size);
    send_range(MACHINE_WRITE, to, size);
}

/* A block that grows gets room to spare, so that growing by small steps takes linear time. */
static void *reallocate(void *block, SizeT size)
{
    SizeT room = heap_size_of(block), kept = size < room ? size : room;
    if (size <= room && size >= room / 2) {
        send_copy((Addr)block, (Addr)block, kept);
        return block;
    }
    SizeT ample = room + room / 4;
    void *moved = allocate(size > room && size < ample ? ample : size, 0);
    if (!moved)
        return NULL;
    VG_(memcpy)(moved, block, kept);
    send_copy((Addr)moved, (Addr)block, kept);
    release(block);
    return moved;
}

UWord serve_request(UWord request, UWord first, UWord second, UWord third)
{
    switch ((enum request)request) {
    case REQUEST_ALLOCATE:
        return (UWord)allocate(first, second);
    case REQUEST_ALLOCATE_ZEROED:
        return (UWord)allocate_zeroed(first);
    case REQUEST_REALLOCATE:
        return (UWord)reallocate((void *)first, second);
    case REQUEST_USABLE_SIZE:
        return heap_size_of((void *)first);
    case REQUEST_FREE:
        release((void *)first);
        break;
    case REQUEST_READ:
        send_range(MACHINE_READ, first, second);
        break;
    case REQUEST_READ_BOTH:
        send_range(MACHINE_READ, first, third);
        send_range(MACHINE_READ, second, third);
        break;
    case REQUEST_WRITE:
        send_range(MACHINE_WRITE, first, second);
        break;
    case REQUEST_COPY:
        send_copy(first, second, third);
        break;
    case REQUEST_STACK:
        note_stack(first, second);
        break;
    }
    return 0;
}
