/*
 * gates.h - how a run watches only some of a program, or only counts its loops.
 *
 * Each loop of a module has a gate: two bytes that instrumented code tests as it enters and leaves
 * the loop. In a run that watches everything they stay zero.
 */
#ifndef SD3_TRACERS_GATES_H
#define SD3_TRACERS_GATES_H

#include <stdint.h>

enum gate_trait {
    GATE_CALLS = 1 << 0,  /* Other functions' loops, or a start or a stop, may happen inside it. */
    GATE_LEAF = 1 << 1,   /* No other loop can begin inside it. */
    GATE_CHOSEN = 1 << 2, /* Set by the runtime: the run focuses on it. */
    GATE_NOTED = 1 << 3   /* Likewise: the analyzer knows that it ran outside the focus. */
};

struct loop_gate {
    uint8_t heeds_entry;
    uint8_t heeds_exit;
    uint8_t traits;
    uint8_t idle_entries; /* Since it was last armed. */
    /* One that only begins the loop: numbered within the module, until the runtime has the gate. */
    uint32_t segment;
    struct loop_context *context; /* In a survey: the latest that the first thread ran it in. */
};

/* The gates follow it. */
struct gate_table {
    struct gate_table *next;
    uint64_t count;
};

/* One loop of a nest that has just run, and is about to be sent as one record. */
struct nested_loop {
    struct loop_gate *gate;
    uint64_t level; /* From 0. The loops come in the order of the record. */
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work;
};

/* What the runtime asks of the code at a gate, as bits. */
enum gate_answer {
    GATE_WANTS_BIRTHS = 1 << 0, /* The loop's variables must be born again. */
    GATE_WANTS_END = 1 << 1     /* Call sd3rt_leave_nest after the record. */
};

/* What a survey counts of one loop inside one chain of others. A loop that runs inside itself has
   a context that counts only that inner run; the loops in it join the chain as it was before. */
struct loop_context {
    uint32_t segment; /* As in its gate. 0 for a thread's root, which is no loop. */
    uint32_t parent;  /* Like the next three, an index, or 0 for none. */
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t chain; /* The parent of the contexts that begin inside this one. */
    uint64_t invocations;
    uint64_t iterations;
    uint64_t work; /* Leaving out the contexts inside it. */
};

#endif
