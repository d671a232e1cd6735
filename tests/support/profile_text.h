/* profile_text.h - comparing profiles on every field. */
#ifndef SD3_TESTS_PROFILE_TEXT_H
#define SD3_TESTS_PROFILE_TEXT_H

#include <sd3/profile.h>

#include <stdio.h>

/* Every field, an item a line, in the profile's order. The caller frees it. */
char *profile_text(const sd3_profile *profile);

/* Prints the first line in which two such texts differ. */
void print_first_difference(FILE *out, const char *expected, const char *actual);

#endif
