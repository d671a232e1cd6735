/*
 * ir.h - static dependences between the instructions of each function in LLVM IR. Link with
 * libsd3-ir.
 *
 * A function is solved when first asked about, and only the last one's solution is kept, so ask
 * about one function at a time. Counts are kept for all. Use a module from one thread at a time.
 * Functions and instructions are numbered from 0, in the order of the IR.
 */
#ifndef SD3_IR_H
#define SD3_IR_H

#include <sd3/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sd3_ir sd3_ir;

/** All methods give the same results. */
typedef enum sd3_ir_method {
    SD3_IR_DEFAULT,  /**< The fastest that is known. */
    SD3_IR_BASELINE, /**< All pairs, then Warshall's algorithm, on one thread. */
    SD3_IR_CPU,
    SD3_IR_GPU /**< Opening fails where there is none. */
} sd3_ir_method;

/** Which functions also get dependences from one of their calls to a later or deeper one. */
typedef enum sd3_ir_calls {
    SD3_IR_AS_CALLED, /**< Those that the module itself may call more than once. */
    SD3_IR_ONE_CALL,  /**< None. */
    SD3_IR_MANY_CALLS /**< All. */
} sd3_ir_calls;

/** All zero gives the defaults. */
typedef struct sd3_ir_options {
    sd3_ir_method method;
    uint32_t jobs;                /**< Threads, or 0 for one a core. */
    const char *const *functions; /**< Keep only these, by symbol or source name. */
    size_t function_count;        /**< 0 keeps all. A name that matches none is an error. */
    sd3_ir_calls calls;
    bool is_trusted; /**< Start no child: twice as fast, but damaged input may crash the caller. */
    SD3_ROOM(4);
} sd3_ir_options;

typedef struct sd3_ir_error {
    uint32_t line; /**< In a text file, from 1; 0 if not known. */
    uint32_t column;
    char message[2048]; /**< Whole, as in "a.ll:3:7: error: expected type"; maybe several lines. */
} sd3_ir_error;

/**
 * Reads and verifies a module, as text or bitcode, told apart by content.
 *
 * Damaged input can crash LLVM, so a forked child reads it first. The caller may have threads, and
 * may ignore or handle SIGCHLD, which it then gets. The first call also sets LLVM's option
 * -disable-auto-upgrade-debug-info, for the whole process.
 *
 * @param path     "-" is the standard input.
 * @param options  May be NULL.
 * @param ir       Receives the module, or NULL on an error.
 * @param error    May be NULL.
 * @return SD3_E_IO, SD3_E_SYNTAX for what LLVM cannot read, SD3_E_CORRUPT for what it cannot
 * verify, SD3_E_LIMIT for too long a function, or SD3_E_ARGUMENT for options that cannot be met.
 */
SD3_API sd3_status sd3_ir_open(const char *path, const sd3_ir_options *options, sd3_ir **ir,
                               sd3_ir_error *error);

/** As sd3_ir_open. The bytes are not kept; @p name is for messages. */
SD3_API sd3_status sd3_ir_open_buffer(const void *bytes, size_t size, const char *name,
                                      const sd3_ir_options *options, sd3_ir **ir,
                                      sd3_ir_error *error);

/** NULL is fine. */
SD3_API void sd3_ir_close(sd3_ir *ir);

/** Strings last as long as the module, and are "" where unknown. Numbers are then 0. */
typedef struct sd3_ir_function {
    const char *name;        /**< The symbol. */
    const char *source_name; /**< From debug data, or else the symbol. */
    const char *file;
    const char *directory; /**< What a relative `file` starts from. */
    uint32_t line;
    uint32_t instruction_count; /**< Calls of debug intrinsics are left out. */
    SD3_ROOM(2);
} sd3_ir_function;

/** The number of functions with a body that the options kept. */
SD3_API uint32_t sd3_ir_function_count(const sd3_ir *ir);

SD3_API sd3_status sd3_ir_get_function(sd3_ir *ir, uint32_t function, sd3_ir_function *result);

/** Strings last as long as the module, and are "" where unknown. Numbers are then 0. */
typedef struct sd3_ir_instruction {
    const char *opcode; /**< As in the text form: "load". */
    const char *file;   /**< For inlined code, the place in the inlined function. */
    const char *directory;
    uint32_t line;
    uint32_t column;
    uint32_t block;
    bool reads_memory; /**< As opposed to SSA values. */
    bool writes_memory;
    const char *variable; /**< The source name of what it accesses, declares or computes. */
    SD3_ROOM(2);
} sd3_ir_instruction;

SD3_API sd3_status sd3_ir_get_instruction(sd3_ir *ir, uint32_t function, uint32_t instruction,
                                          sd3_ir_instruction *result);

/**
 * The instruction as LLVM prints it, on one line and without its metadata. The first call prints
 * the whole module.
 *
 * @param text  Receives a string that lasts as long as the module.
 */
SD3_API sd3_status sd3_ir_get_text(sd3_ir *ir, uint32_t function, uint32_t instruction,
                                   const char **text);

/** A member of a read or write set. */
typedef struct sd3_ir_location {
    const char *name; /**< "%0", "%a", "@g", "%s[4..8)", "*%p[0..4)", "<escaped>", "<hidden>". */
    bool memory;      /**< Otherwise an SSA value. */
    bool may;         /**< The instruction may leave some or all of it alone. */
    SD3_ROOM(1);
} sd3_ir_location;

typedef struct sd3_ir_sets {
    const sd3_ir_location *reads;
    size_t read_count;
    const sd3_ir_location *writes;
    size_t write_count;
    SD3_ROOM(2);
} sd3_ir_sets;

/** What @p sets points to lasts until the next call of this function. */
SD3_API sd3_status sd3_ir_get_sets(sd3_ir *ir, uint32_t function, uint32_t instruction,
                                   sd3_ir_sets *sets);

/** Bits, since a pair can have several kinds. */
typedef enum sd3_ir_kind {
    SD3_IR_NONE = 0,
    SD3_IR_FLOW = 1,
    SD3_IR_ANTI = 2,
    SD3_IR_OUTPUT = 4,
    SD3_IR_DIRECT = 7,
    SD3_IR_TRANSITIVE = 8, /**< A chain of two or more flows in one call, direct pair or not. */
    SD3_IR_ALL = 15
} sd3_ir_kind;

/** A cell of the matrix: how the instruction `sink` depends on `source`. */
typedef struct sd3_ir_dependence {
    uint32_t source;
    uint32_t sink;
    unsigned kinds;  /**< Bits of sd3_ir_kind. */
    unsigned may;    /**< Those of `kinds` that hold only if pointers alias, or the like. */
    unsigned across; /**< Those of `may` that hold only between two calls of the function. */
} sd3_ir_dependence;

SD3_API sd3_status sd3_ir_query(sd3_ir *ir, uint32_t function, uint32_t source, uint32_t sink,
                                sd3_ir_dependence *result);

/** Returns false to stop. It may ask about the same function, but no other. */
typedef bool sd3_ir_visitor(void *context, const sd3_ir_dependence *dependence);

/** Visits each pair that has one of @p kinds, by source and then sink, showing only those kinds. */
SD3_API sd3_status sd3_ir_visit(sd3_ir *ir, uint32_t function, unsigned kinds,
                                sd3_ir_visitor *visitor, void *context);

/** Numbers of pairs. */
typedef struct sd3_ir_tally {
    uint64_t flow;
    uint64_t anti;
    uint64_t output;
    uint64_t transitive;
} sd3_ir_tally;

typedef struct sd3_ir_counts {
    uint64_t instructions;
    sd3_ir_tally all;
    sd3_ir_tally may; /**< The part of `all` that is marked so. */
    SD3_ROOM(4);
} sd3_ir_counts;

SD3_API sd3_status sd3_ir_count_function(sd3_ir *ir, uint32_t function, sd3_ir_counts *counts);

/** Solves the functions in parallel, so call it before asking for the counts of each. */
SD3_API sd3_status sd3_ir_count_module(sd3_ir *ir, sd3_ir_counts *counts);

typedef enum sd3_ir_direction {
    SD3_IR_BACKWARD, /**< What the criteria's values come from. */
    SD3_IR_FORWARD   /**< What they go to. */
} sd3_ir_direction;

typedef enum sd3_ir_membership {
    SD3_IR_OUTSIDE,
    SD3_IR_MAYBE, /**< Every chain to or from a criterion has a link marked "may". */
    SD3_IR_INSIDE
} sd3_ir_membership;

/**
 * Follows flow dependences, those across calls too, from @p criteria, which are inside the slice.
 *
 * @param members  Receives an sd3_ir_membership for each of the function's instructions.
 */
SD3_API sd3_status sd3_ir_slice(sd3_ir *ir, uint32_t function, sd3_ir_direction direction,
                                const uint32_t *criteria, size_t criterion_count, uint8_t *members);

/** Seconds spent so far. The last three are summed over threads. */
typedef struct sd3_ir_times {
    double parse; /**< Reading and verifying. */
    double sets;  /**< Finding read and write sets. */
    double direct;
    double transitive;
    SD3_ROOM(4);
} sd3_ir_times;

SD3_API sd3_status sd3_ir_get_times(const sd3_ir *ir, sd3_ir_times *times);

#ifdef __cplusplus
}
#endif

#endif
