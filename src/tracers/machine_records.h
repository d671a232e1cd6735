/*
 * machine_records.h - what the Valgrind tool writes to its stream of the ring.
 *
 * The tool knows nothing of loops or debug data. It cuts the code into *stretches*: instructions
 * that follow each other in memory, run to one way out. It describes each once, before its first
 * record, and running one then appends
 *
 *     [stretch number] [operand 1] [operand 2] ...
 *
 * No record spans two chunks. This header needs no C library.
 */
#ifndef SD3_TRACERS_MACHINE_RECORDS_H
#define SD3_TRACERS_MACHINE_RECORDS_H

#include <stdint.h>

enum {
    MOST_STRETCH_ACCESSES = 100,
    MOST_STRETCH_OPERANDS = 200,
    MOST_PATH_WORDS = 512
};

/* Each is followed by these words. Stretches are numbered after them, as they are described. */
enum machine_record {
    MACHINE_STRETCH,    /* A described_stretch, then its described_accesses. */
    MACHINE_MAPPING,    /* [start] [size] [file offset] [words] [a path and a NUL...] Code. */
    MACHINE_THREAD,     /* [number] [stack's lowest address] [its size] The first is 0. */
    MACHINE_THREAD_END, /* Of the current one. */
    MACHINE_ALLOC,      /* [address] [size] A block, or fresh pages. */
    MACHINE_FREE,       /* [address] [size] */
    MACHINE_READ,       /* [address] [size] By the kernel, or by what replaces a library's code. */
    MACHINE_WRITE,      /* [address] [size] */
    MACHINE_HAZARD,     /* [sd3_hazard_kind] Of a system call. */
    MACHINE_SIGNAL,     /* Control goes into a handler, or comes back from one. */
    FIRST_STRETCH
};

enum way_out {
    OUT_DIRECT, /* To `target`, by a jump or by running on. */
    /* These three have `stack_operand`. The next stretch shows where they went. */
    OUT_INDIRECT,
    OUT_CALL,
    OUT_RETURN
};

struct described_stretch {
    uint64_t first;  /* The address of its first instruction. */
    uint64_t last;   /* Of its last, which is the only one that may branch. */
    uint64_t target; /* With OUT_DIRECT. With OUT_CALL, where the call returns to. */
    uint16_t way_out;
    uint16_t instruction_count;
    uint16_t access_count;
    uint8_t operand_count;
    uint8_t stack_operand; /* The stack pointer once it has left. */
};

enum access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_RELEASE, /* A move to the stack pointer raises it past these bytes. */
    /* These have no address or size. */
    ACCESS_ATOMIC,      /* The instruction is a locked one, or a fence. */
    ACCESS_HIDDEN_STATE /* It reads a clock, or random bits. */
};

/* How an address was made. */
enum access_base {
    BASE_OTHER,
    BASE_STACK_POINTER, /* That plus a constant. */
    BASE_THREAD_POINTER /* That plus anything. */
};

/* In order. The return address of a call or a return is left out. Operand 0 is zero. */
struct described_access {
    uint64_t address;     /* Added to its operand. */
    uint16_t instruction; /* Bytes from the stretch's first. */
    uint16_t size;        /* Added to its operand, which a masked access has. */
    uint8_t kind;
    uint8_t base;
    uint8_t address_operand;
    uint8_t size_operand;
};

#endif
