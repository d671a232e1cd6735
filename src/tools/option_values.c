#include "tools/option_values.h"

#include "tools/complain.h"

#include <sd3/sd3.h>

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns what follows the digits, or NULL if there are none or they are out of range. */
static const char *take_number(const char *word, unsigned least, unsigned most, unsigned *result)
{
    char *end;
    unsigned long number = strtoul(word, &end, 10);
    *result = (unsigned)number;
    return isdigit((unsigned char)*word) && number >= least && number <= most ? end : NULL;
}

bool parse_number(const char *option, const char *word, unsigned least, unsigned most,
                  unsigned *result)
{
    const char *end = take_number(word, least, most, result);
    return (end && !*end) ||
           complain("%s takes a number from %u to %u, not '%s'", option, least, most, word);
}

bool parse_choice(const char *option, const char *word, const char *const *names, size_t count,
                  unsigned *result)
{
    char choices[128] = "";
    const char *last = NULL;
    for (*result = 0; *result < count; ++*result) {
        if (!names[*result])
            continue;
        if (strcmp(word, names[*result]) == 0)
            return true;
        size_t length = strlen(choices);
        if (last)
            snprintf(choices + length, sizeof choices - length, "%s%s", length ? ", " : "", last);
        last = names[*result];
    }
    return complain("%s takes %s or %s, not '%s'", option, choices, last, word);
}

bool parse_verdicts(const char *option, const char *list, uint32_t *verdicts)
{
    const char *names[SD3_SERIAL + 1];
    for (sd3_verdict verdict = SD3_PARALLEL; verdict <= SD3_SERIAL; verdict++)
        names[verdict] = sd3_verdict_name(verdict);
    for (const char *next = list;; next++) {
        next += strspn(next, " ");
        char word[64];
        int length = (int)strcspn(next, ",");
        unsigned verdict;
        snprintf(word, sizeof word, "%.*s", length, next);
        if (!parse_choice(option, word, names, SD3_SERIAL + 1, &verdict))
            return false;
        *verdicts |= 1U << verdict;
        next += length;
        if (!*next)
            return true;
    }
}

/* -1 unless the word starts with a plain decimal number. */
static double take_decimal(const char *word, const char **rest)
{
    char *end;
    double number = strtod(word, &end);
    *rest = word + strspn(word, "0123456789.");
    return end == *rest && end != word ? number : -1;
}

bool parse_percentage(const char *option, const char *word, double *share)
{
    const char *rest;
    *share = take_decimal(word, &rest) / 100;
    return (*share >= 0 && *share <= 1 && (!*rest || strcmp(rest, "%") == 0)) ||
           complain("%s takes a percentage from 0 to 100, not '%s'", option, word);
}

bool parse_size(const char *option, const char *word, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    const char *rest;
    double size = take_decimal(word, &rest);
    rest += *rest == ' ';
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    if (size < 1 << 20 || size > 0x1p60 || (*rest && strcasecmp(rest, "B") != 0))
        return complain("%s takes a size of at least 1M, as in 512M or 8G, not '%s'", option, word);
    *bytes = (uint64_t)size;
    return true;
}

bool parse_shard(const char *word, uint32_t *shard, uint32_t *count)
{
    const char *end = take_number(word, 0, SD3_MAX_SHARDS - 1, shard);
    end = end && *end == '/' ? take_number(end + 1, *shard + 1, SD3_MAX_SHARDS, count) : NULL;
    return (end && !*end) ||
           complain("--shard takes I/N, with I from 0 to N - 1 and N at most %u, not '%s'",
                    SD3_MAX_SHARDS, word);
}

bool parse_folder(const char *option, const char *path, const char **folder)
{
    struct stat found;
    *folder = path;
    int failure = stat(path, &found) != 0 ? errno : S_ISDIR(found.st_mode) ? 0 : ENOTDIR;
    return !failure || complain("%s %s: %s", option, path, strerror(failure));
}
