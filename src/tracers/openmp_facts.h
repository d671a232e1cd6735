/* openmp_facts.h - the annotations by which the OpenMP front end speaks to the pass. */
#ifndef SD3_TRACERS_OPENMP_FACTS_H
#define SD3_TRACERS_OPENMP_FACTS_H

/* Each construct leaves an unused local with this prefix and a JSON array of facts. A fact is the
   array [name, detail, line, column, end_line, end_column, kind, value, flags]. */
#define OPENMP_ANNOTATION "sd3.openmp:"

/* The local must stay in memory, so that its accesses are traced. */
#define TRACED_ANNOTATION "sd3.traced"

#endif
