/* option_values.h - the values of options. False comes with a message that names the option. */
#ifndef SD3_TOOLS_OPTION_VALUES_H
#define SD3_TOOLS_OPTION_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool parse_number(const char *option, const char *word, unsigned least, unsigned most,
                  unsigned *result);

/* The word's place among the names, some of which may be NULL. */
bool parse_choice(const char *option, const char *word, const char *const *names, size_t count,
                  unsigned *result);

/* Adds `1 << verdict` for each in a list with commas. */
bool parse_verdicts(const char *option, const char *list, uint32_t *verdicts);

/* As in "5" or "0.5%". The result is from 0 to 1. */
bool parse_percentage(const char *option, const char *word, double *share);

/* As in "512M" or "1.5GiB". Units go by 1024, and a bare number is of bytes. */
bool parse_size(const char *option, const char *word, uint64_t *bytes);

bool parse_shard(const char *word, uint32_t *shard, uint32_t *count);
bool parse_folder(const char *option, const char *path, const char **folder);

#endif
