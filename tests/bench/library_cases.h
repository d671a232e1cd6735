/* library_cases.h - the cost of an event, on events that are made or recorded in memory. */
#ifndef SD3_BENCH_LIBRARY_CASES_H
#define SD3_BENCH_LIBRARY_CASES_H

/* Each measures, and prints its table. */
void bench_matrix(void);
void bench_events(void);

#endif
