/* SPDX-License-Identifier: GPL-2.0-or-later */
/* tool.h - what the parts of the Valgrind tool share. Valgrind runs one thread at a time. */
#ifndef SD3_VALGRIND_TOOL_H
#define SD3_VALGRIND_TOOL_H

#include "tracers/machine_records.h"
#include "tracers/ring_writer.h"

#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcassert.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>

/* stream.c */
extern struct ring *ring;
extern struct stream *stream;
bool open_stream(const char *path);
void make_room(void);
void write_record(const void *words, size_t count);

/* threads.c. Events are the running thread's. */
void watch_threads(void);
void send_event(const uint64_t *words, size_t count);
void send_range(enum machine_record kind, Addr address, SizeT size);
void note_stack(Addr start, SizeT size);
bool is_last_thread(void);

/* stretches.c */
struct description {
    uint64_t record_kind;
    struct described_stretch stretch;
    struct described_access accesses[MOST_STRETCH_ACCESSES];
};
void watch_code(void);
uint64_t number_stretch(const struct description *description);
void forget_code(Addr start, SizeT size);
const char *file_name_at(Addr address); /* Without its folder. Empty if there is none. */

/* instrument.c */
IRSB *instrument(IRSB *original);

/* heap.c. An alignment is a power of two, and a block's size may be more than was asked for. */
enum {
    LEAST_ALIGNMENT = 16
};
void *heap_take(SizeT size, SizeT alignment);
SizeT heap_size_of(void *block);
void heap_give(void *block);

/* requests.c */
UWord serve_request(UWord request, UWord first, UWord second, UWord third);

/* system_calls.c */
void watch_system_calls(void);
extern bool is_exiting;

static inline bool starts_with(const char *text, const char *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

#endif
