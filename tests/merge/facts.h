/* facts.h - a profile as sorted lines that go by names, so that ids do not matter. */
#ifndef SD3_TESTS_MERGE_FACTS_H
#define SD3_TESTS_MERGE_FACTS_H

#include <sd3/profile.h>

/* All that must not depend on the order of runs, or on whether they were merged. The caller frees
   it. */
char *list_facts(const sd3_profile *profile);

#endif
