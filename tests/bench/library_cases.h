/* library_cases.h - the libraries alone: the cost of an event, of the dependences of IR, and of
   reports. */
#ifndef SD3_BENCH_LIBRARY_CASES_H
#define SD3_BENCH_LIBRARY_CASES_H

/* Each measures, and prints its table. */
void bench_matrix(void);
void bench_events(void);
void bench_ir(void);
void bench_report(void);
void bench_ranks(void);

#endif
