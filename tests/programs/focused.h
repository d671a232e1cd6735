/* focused.h - comparing focused runs and surveys with a full run. */
#ifndef SD3_TESTS_FOCUSED_H
#define SD3_TESTS_FOCUSED_H

#include "profiles.h"

/* Gets a loop of a focused run whose pragma the full run does not give. */
typedef void new_pragma_check(const char *path, int line, const char *pragma);

/* ./traced was built from `path`, and prints native.txt. Its full run is in
   `full` and events.zst. */
void compare_focused_runs(const char *path, json_object *full, new_pragma_check *check);

#endif
