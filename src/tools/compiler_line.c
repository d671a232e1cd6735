#include "tools/compiler_line.h"

#include "base/compiler.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_RESPONSE_DEPTH = 16
};

struct scan {
    struct compiler_line line;
    enum {
        ANYTHING,
        VALUE,
        LANGUAGE
    } expected;
    bool compiles_headers;
    int depth;
};

static const char *const take_a_value[] = {"-o",       "-I",      "-L",          "-D",
                                           "-U",       "-B",      "-MF",         "-MT",
                                           "-MQ",      "-MJ",     "-include",    "-imacros",
                                           "-isystem", "-iquote", "-idirafter",  "-isysroot",
                                           "-Xclang",  "-mllvm",  "-Xassembler", "-Xpreprocessor",
                                           "-Xlinker", "-target", "--sysroot",   "-include-pch"};

static bool takes_a_value(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(take_a_value); i++)
        if (strcmp(option, take_a_value[i]) == 0)
            return true;
    return false;
}

static void scan_option(struct scan *scan, const char *option)
{
    if (takes_a_value(option))
        scan->expected = VALUE;
    else if (strcmp(option, "-x") == 0)
        scan->expected = LANGUAGE;
    else if (starts_with(option, "-x"))
        scan->compiles_headers = strstr(option, "-header");
    else if (starts_with(option, "-g") && !starts_with(option, "-gno-"))
        scan->line.wants_debug_info = strcmp(option, "-g0") != 0;
    else if (strcmp(option, "-static") == 0 || strcmp(option, "--static") == 0 ||
             strcmp(option, "-static-pie") == 0)
        scan->line.links_statically = true;
    else if (strcmp(option, "-c") == 0)
        scan->line.only_compiles = true;
    else if (strcmp(option, "-S") == 0 || strcmp(option, "-E") == 0 ||
             strcmp(option, "-fsyntax-only") == 0)
        scan->line.makes_no_object = true;
    else if (strcmp(option, "-flto") == 0 || starts_with(option, "-flto="))
        scan->line.wants_lto = true;
    else if (starts_with(option, "-fwhole-program-vtables") ||
             starts_with(option, "-fvirtual-function-elimination") ||
             (starts_with(option, "-fsanitize=") && strstr(option, "cfi")))
        scan->line.needs_lto = true;
    else if (strcmp(option, "-fopenmp") == 0 || starts_with(option, "-fopenmp=") ||
             strcmp(option, "-fopenmp-simd") == 0)
        scan->line.uses_openmp = true;
    else if (strcmp(option, "-r") == 0 || strcmp(option, "-Wl,-r") == 0)
        scan->line.links_partially = true;
    else if (starts_with(option, "-l") || starts_with(option, "-Wl,"))
        scan->line.has_linkable_input = true;
}

/* Splits as GCC and Clang do. A word too long for `word` is cut, which no option of ours is. */
static bool read_word(FILE *file, char *word, size_t size)
{
    size_t length = 0;
    int quote = 0;
    bool escaped = false;
    for (int next; !feof(file) && !ferror(file) && (next = getc(file)) != EOF;) {
        if (!escaped && next == '\\') {
            escaped = true;
        } else if (!escaped && !quote && isspace(next)) {
            if (length)
                break;
        } else if (!escaped && (quote ? next == quote : next == '"' || next == '\'')) {
            quote = quote ? 0 : next;
        } else {
            escaped = false;
            if (length + 1 < size)
                word[length++] = (char)next;
        }
    }
    word[length] = '\0';
    return length > 0;
}

static void scan_argument(struct scan *scan, const char *argument);

/* A pipe is left alone, since the compiler must still be able to read it. */
static bool scan_response_file(struct scan *scan, const char *path)
{
    struct stat status;
    if (scan->depth == MAX_RESPONSE_DEPTH || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char word[PATH_MAX];
    scan->depth++;
    while (read_word(file, word, sizeof word))
        scan_argument(scan, word);
    scan->depth--;
    fclose(file);
    return true;
}

static void scan_argument(struct scan *scan, const char *argument)
{
    if (argument[0] == '@' && scan_response_file(scan, argument + 1))
        return;
    const char *extension = strrchr(argument, '.');
    if (scan->expected != ANYTHING) {
        if (scan->expected == LANGUAGE)
            scan->compiles_headers = strstr(argument, "-header");
        scan->expected = ANYTHING;
    } else if (argument[0] == '-' && argument[1]) {
        scan_option(scan, argument);
    } else if (!scan->compiles_headers && !(extension && strcmp(extension, ".h") == 0)) {
        scan->line.has_linkable_input |= argument[0] == '-' || access(argument, F_OK) == 0;
    }
}

struct compiler_line read_compiler_line(char *const *arguments)
{
    struct scan scan = {0};
    for (; *arguments; arguments++)
        scan_argument(&scan, *arguments);
    return scan.line;
}
