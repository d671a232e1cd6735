/* profiles.h - reading the JSON profiles that sd3-run writes. */
#ifndef SD3_TESTS_PROFILES_H
#define SD3_TESTS_PROFILES_H

#include "behaviour/shell.h"

#include <json-c/json.h>

#include <stdbool.h>

/* Goes before a program, to leave its profile in profile.json. */
#define PROFILE "sd3-run --format json -o profile.json -- "
#define SUBJECTS "\"$TESTS\"/programs/subjects/"

#define SCRATCH_SUITE(name) \
    TestSuite(name, .init = enter_scratch_directory, .fini = leave_scratch_directory)

/* Like expect_success, for a command given as to printf. */
__attribute__((format(printf, 1, 2))) const char *succeed(const char *format, ...);

/* Reads profile.json, which replaces the profile read before. */
json_object *read_profile(void);

json_object *member(json_object *object, const char *key);
/* "" if it is absent or null. */
const char *text_of(json_object *object, const char *key);
int64_t number_of(json_object *object, const char *key);

/* The one loop of this function. */
json_object *loop_in(json_object *profile, const char *function);

void expect_verdict(json_object *profile, const char *function, const char *verdict);

/* Checks that the loop in `fill` ran so often, and returns it. Removes the profile's file. */
json_object *take_fills(int64_t fills, bool complete);

/* `variable` may be NULL, for any. */
bool has_hazard(json_object *profile, json_object *loop, const char *kind, const char *variable);

#define FOR_EACH(item, array)                                                                \
    for (size_t item##_index = 0; item##_index < json_object_array_length(array) &&          \
                                  ((item) = json_object_array_get_idx(array, item##_index)); \
         item##_index++)

#endif
