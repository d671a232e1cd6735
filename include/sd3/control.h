/*
 * control.h - lets a program start and stop its own analysis.
 *
 * The calling thread obeys at once, and every other at the next loop that it enters or leaves.
 * There is nothing to link, and both do nothing unless sd3-run started the program. Fortran has
 * control.f90.
 */
#ifndef SD3_CONTROL_H
#define SD3_CONTROL_H

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, nothrow)) void sd3rt_start(void);
__attribute__((weak, nothrow)) void sd3rt_stop(void);

#ifdef __cplusplus
}
#endif

/** Calls do not nest: a second start, or a second stop, changes nothing. */
#define SD3_START() (sd3rt_start ? sd3rt_start() : (void)0)
#define SD3_STOP() (sd3rt_stop ? sd3rt_stop() : (void)0)

#endif
