#include "program_list.h"

#include "base/compiler.h"
#include "support/harness.h"

#include <err.h>
#include <string.h>

#define PROGRAMS TESTS_DIRECTORY "/bench/programs/"
#define LIST PROGRAMS "list.txt"

static bool choose_compilers(struct program *program, const char *extension)
{
    static const struct {
        const char *extension, *native, *tracing;
    } languages[] = {{".c", "clang-19", TOOLS_DIRECTORY "/sd3-cc"},
                     {".cpp", "clang++-19", TOOLS_DIRECTORY "/sd3-c++"},
                     {".f90", "flang-new-19", TOOLS_DIRECTORY "/sd3-fc"}};
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (strcmp(extension, languages[i].extension) == 0) {
            program->native_compiler = languages[i].native;
            program->tracing_compiler = languages[i].tracing;
            return true;
        }
    }
    return false;
}

static bool parse_choice(const char *word, const char *yes, const char *no, bool *choice)
{
    *choice = strcmp(word, yes) == 0;
    return *choice || strcmp(word, no) == 0;
}

static bool parse_program(const char *line, struct program *program)
{
    char source[100], kind[16], half[16];
    if (sscanf(line, "%99s %15s %15s %15s %15s %15s", source, kind, half,
               program->sizes[SIZE_SMALL], program->sizes[SIZE_TENTH],
               program->sizes[SIZE_FULL]) != 6)
        return false;
    const char *file = basename(source), *extension = strrchr(file, '.');
    if (!extension || !choose_compilers(program, extension) ||
        !parse_choice(kind, "regular", "irregular", &program->regular) ||
        !parse_choice(half, "held-out", "tuning", &program->held_out))
        return false;
    program->name = strndup(file, (size_t)(extension - file));
    REQUIRE(program->name && asprintf(&program->source, PROGRAMS "%s", source) > 0);
    return true;
}

const program_list *listed_programs(void)
{
    static program_list programs;
    if (programs.count)
        return &programs;
    FILE *file = fopen(LIST, "r");
    if (!file)
        err(EXIT_FAILURE, "cannot read " LIST);
    char line[256];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        if (*line == '#' || *line == '\n')
            continue;
        struct program program;
        if (!parse_program(line, &program))
            errx(EXIT_FAILURE,
                 LIST ":%d: expected a .c, .cpp or .f90 file, `regular` or `irregular`, `tuning` "
                      "or `held-out`, and three sizes",
                 number);
        REQUIRE(ARRAY_PUSH(programs, program));
    }
    fclose(file);
    return &programs;
}
