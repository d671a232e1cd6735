/*
 * protocol.h - what instrumented code, the runtime and the analyzer agree on.
 *
 * The plugin cuts each function into segments: stretches with no branch and no call. All that is
 * static about a segment's events goes in the module's description, which is sent once. Running a
 * segment appends one record of 64-bit words to the ring:
 *
 *     [segment number] [operand 1] [operand 2] ...
 *
 * Counters and calls are *details*, which only some runs want. In the others the analyzer leaves
 * their steps out, and the program skips the segments that exist only for them.
 */
#ifndef SD3_TRACERS_PROTOCOL_H
#define SD3_TRACERS_PROTOCOL_H

#include <sd3/events.h>

#include <stdint.h>

enum {
    PROTOCOL_VERSION = 7,
    DESCRIPTION_RECORD_HEAD = 3,
    MAX_SEGMENT_STEPS = 128,
    MAX_NEST_STEPS = 32767, /* A nest's segment has this limit instead. */
    MAX_RECORD_WORDS = 1 + 2 * MAX_SEGMENT_STEPS
};

/* The first segment of a module that the analyzer does not know: invalid, so never misread. */
#define UNREGISTERED_SEGMENT (UINT64_C(1) << 62)

/* Records that the runtime itself writes. Modules' segments are numbered after them. */
enum record_kind {
    RECORD_DESCRIPTION, /* [words still to come] [words here] [the words...] */
    RECORD_WORK,        /* [work] What a thread has not yet sent as it ends. */
    RECORD_GAP,         /* The open loops have run unwatched for a while. */
    RECORD_PAUSE,       /* The same, and no more will be heard of them. */
    RECORD_UNWATCHED,   /* [a gate's segment] Its loop ran outside the focus. */
    RECORD_REACHED,     /* [a probe's segment] The site of its step has run. Sent about once. */
    FIRST_SEGMENT
};

/* Segments of one site that the plugin lends to the runtime, in this order. */
enum lent_segment {
    LENT_READ, /* [address] [size] */
    LENT_WRITE,
    LENT_HAZARD /* Untraced. */
};

/* The segments of a call, in this order. Each has one operand: the work that has not been sent. */
enum call_segment {
    CALL_BEGINS,
    CALL_RETURNS,
    CALL_UNWINDS
};

/* A step's kind is an sd3_event_kind or one of these. */
enum step_kind {
    /* The rest of the segment is one loop nest, with the events and fields of an sd3_nest. The
       address of an SD3_BEGIN, SD3_CALL or SD3_RETURN is 0 on a branch that is not taken. */
    STEP_NEST = 64,
    STEP_STRIDE, /* address: the step of the access or index before; size: its loop's level. */
    /* Ends a segment of system code. address: a segment whose first step has the site that this
       one's accesses and allocations take, or 0 if they keep their own. */
    STEP_CALLER,
    /* size: trips. The rest of the segment is the accesses of a strided loop with SD3_NO_LOOP. */
    STEP_BARE_LOOP
};

/* One event of a segment. Each of its values is a constant plus an operand; operand 0 is zero. */
struct described_step {
    uint32_t kind;
    uint32_t id; /* A site or loop, numbered within the module. */
    uint32_t address_operand;
    uint32_t size_operand;
    uint64_t address;
    uint64_t size;
};

struct described_segment {
    uint32_t step_count; /* Its steps follow those of the segment before. */
    uint16_t record_words;
    uint16_t is_for_details;
};

/* Texts are offsets into the description's strings, where 0 means none. */
struct described_place {
    uint32_t identity; /* Equal for copies of one site or loop, in any module. */
    uint32_t file;
    uint32_t function;
    uint32_t line;
    uint32_t column;
};

struct described_site {
    struct described_place place;
    uint32_t variable;
    uint32_t flags;
    sd3_ref object; /* Like every reference here, numbered within the module. */
    sd3_ref loop;
    uint32_t update;
    uint32_t needed_by;
};

struct described_loop {
    struct described_place place;
    uint32_t form;
    sd3_ref parent;
    uint32_t flags;
    uint32_t fixed_levels;
    uint32_t affine_levels;
};

struct described_scalar {
    uint32_t loop;
    uint32_t name;
    uint32_t step;
    uint32_t role;
    uint32_t op;
    uint32_t flags;
    uint32_t write_line;
    uint32_t read_line;
    sd3_ref object;
};

/* About a parameter or a global that other modules know by the same name. */
enum loan_kind {
    LOAN_KEPT,     /* The function may store or return the pointer. */
    LOAN_RECEIVED, /* It does neither, though it may forward it. */
    LOAN_FORWARDS, /* other: the name of a parameter that it is passed to. */
    LOAN_OWNED,    /* The module defines the global. */
    LOAN_LENT,     /* The module passes the global's address on. */
    /* other: a scalar whose flags hold only if the name's address is kept or lent nowhere else. */
    LOAN_EXCLUSIVE_IF,
    LOAN_NAMEABLE_IF
};

struct described_loan {
    uint32_t kind;
    uint32_t name;
    uint32_t other;
};

/* As in sd3_openmp_info. */
struct openmp_numbers {
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t end_column;
    uint32_t kind;
    uint32_t value;
    uint32_t flags;
};

/* The facts of one construct are adjacent, and have one identity in every module. */
struct described_openmp {
    uint32_t identity;
    uint32_t file;
    uint32_t name;
    uint32_t detail;
    struct openmp_numbers numbers;
};

struct described_source {
    uint32_t file; /* As places name it. */
    uint32_t directory;
    uint32_t md5;
    uint32_t path; /* The whole of it, the same in every module. */
};

/* As in sd3_code_info. Routines are given by their identities. The code of one is adjacent. */
struct described_code {
    sd3_ref site;
    sd3_ref loop;
    uint32_t routine;
    uint32_t callee;
};

/* A description is this header, then these arrays in this order, with no padding. */
struct description_header {
    uint32_t step_count;
    uint32_t segment_count;
    uint32_t site_count;
    uint32_t loop_count;
    uint32_t scalar_count;
    uint32_t openmp_count;
    uint32_t loan_count;
    uint32_t source_count;
    uint32_t code_count;
    uint32_t string_bytes;
};

/* One way through a table of pointers to rows. */
struct table_axis {
    uint64_t last;    /* Entries are counted from 0. */
    uint64_t step;    /* From one entry to the next. */
    uint64_t spacing; /* From one row to the next. */
};

/* Where the next record goes. One of any size fits while `next` is below `limit`. */
struct ring_cursor {
    uint64_t *volatile next;
    uint64_t *volatile limit;
};

/* The thread-local `sd3rt_thread`, which instrumented code uses inline. */
struct thread_state {
    struct ring_cursor *cursor; /* NULL while the thread is not traced. */
    uint64_t work;              /* Not yet sent. */
    uint64_t depth;             /* Open loops. */
    uint64_t caller;            /* For STEP_CALLER. */
    uint64_t calls;             /* Open ones that the runtime has been told of. */
};

static inline int is_detail(uint32_t kind)
{
    return kind == SD3_INDEX || kind == SD3_CALL || kind == SD3_RETURN;
}

#endif
