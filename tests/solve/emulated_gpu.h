/*
 * emulated_gpu.h - the GPU method on the CPU: the same pipeline and kernels, run thread by thread
 * and phase by phase.
 *
 * It is as unkind as a GPU may be. A stream does nothing until it is waited for, new memory holds
 * rubbish, and blocks and threads run in changing orders.
 */
#ifndef SD3_TESTS_EMULATED_GPU_H
#define SD3_TESTS_EMULATED_GPU_H

#include "static/solve/solver.h"

extern const struct solver emulated_gpu_solver;

/* These are each thread's own. */
struct emulation {
    unsigned calls;
    unsigned failing_call; /* Counted from 1. It gives SD3_E_IO. */
    int held;              /* Streams and allocations. */
    unsigned overlaps;     /* Kernels queued while another stream had a copy to make. */
};
extern _Thread_local struct emulation emulation;

#endif
