/* program_tables.h - what the programs' results say, and the targets for them. */
#ifndef SD3_BENCH_PROGRAM_TABLES_H
#define SD3_BENCH_PROGRAM_TABLES_H

#include "program_runs.h"

void print_program_tables(const struct results *results, size_t count);

#endif
