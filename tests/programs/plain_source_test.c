/* Plain programs in the terms of their source: places, names, clauses and pragmas. */
#include "profiles.h"

#include "support/harness.h"

#include <string.h>

SCRATCH_SUITE(plain_source);

#define TRACE "2>notice.txt " PROFILE
#define PLAIN SUBJECTS "plain/"
#define PLACES PLAIN "places.c"
#define BOTH PLACES " " PLAIN "places_main.c"

static void expect_marked_loops(const char *build)
{
    succeed("%s && " TRACE "./program && grep -n '// loop$' " PLACES " | cut -d: -f1 >marked && "
            "jq '.loops[].line' profile.json | sort -n | diff marked - >&2",
            build);
}

static void expect_site(int line, const char *function, const char *variable)
{
    succeed("jq -e 'any(.sites[]; .line == %d and .function == \"%s\" and .variable == \"%s\" and "
            "(.file | endswith(\"/places.c\")))' profile.json",
            line, function, variable);
}

static void expect_names(void)
{
    expect_site(15, "scale", "row[]");
    expect_site(22, "shift", "from[]");
    expect_site(30, "walk", "list->next");
    expect_site(39, "work", "table");
}

Test(plain_source, names_are_found_in_every_kind_of_module)
{
    static const char *const builds[] = {
        "gcc -g -pie -fPIE " BOTH " -o program",
        "gcc -gdwarf-4 -no-pie -fno-pie " BOTH " -o program", "clang-19 -g " BOTH " -o program",
        "gcc -g -shared -fPIC " PLACES " -o libplaces.so && "
        "gcc " PLAIN "places_main.c ./libplaces.so -o program",
        "gcc -g " BOTH " -o program && objcopy --only-keep-debug program program.debug && "
        "objcopy --strip-all --add-gnu-debuglink=program.debug program"};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        expect_marked_loops(builds[i]);
        expect_names();
    }
}

Test(plain_source, the_copies_of_a_loop_are_one_with_the_worst_verdict)
{
    static const char *const builds[] = {"gcc -g -O3 " BOTH " -o program",
                                         "clang-19 -g -O2 " BOTH " -o program"};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        expect_marked_loops(builds[i]);
        json_object *profile = read_profile();
        expect_verdict(profile, "shift", "serial");
        expect_verdict(profile, "scale", "parallel");
        cr_expect_str_eq(text_of(loop_in(profile, "scale"), "pragma"), "");
    }
}

Test(plain_source, code_without_debug_data_goes_by_symbols_or_offsets)
{
    succeed("gcc " BOTH " -o program && " TRACE "./program && jq -e '"
            "any(.sites[]; .function == \"work\" and .variable == \"table\") and "
            "any(.loops[]; .function == \"walk\")' profile.json");
    succeed("strip program && " TRACE "./program && jq -e '(.loops | length) == 6 and "
            "all(.loops[]; (.name | test(\"^program[+]0x[0-9a-f]+$\")) and .pragma == null)' "
            "profile.json");
}

Test(plain_source, a_source_that_has_changed_gives_no_pragma)
{
    succeed("cp " PLACES " . && gcc -g places.c " PLAIN "places_main.c -o program && " TRACE
            "./program && jq -e 'any(.loops[]; .pragma and .file == \"places.c\")' profile.json");
    succeed("touch -d tomorrow places.c && " TRACE "./program && "
            "jq -e '(.loops | length) == 6 and all(.loops[]; .pragma == null)' profile.json");
}

/* Pastes in all the pragmas of a plain build. The output must stay the same. */
static void try_pragmas(const char *compiler, const char *path)
{
    succeed("source=%s && pasted=pasted.${source##*.} && "
            "%s -g -w \"$source\" -lm -o program && " TRACE "./program >serial.txt && "
            "jq -r '.loops[] | select(.pragma) | \"\\(.line)\\t\\(.pragma)\"' profile.json >pragmas"
            " && awk -F '\\t' 'FILENAME == \"pragmas\" { at[$1] = $2; next } "
            "FNR in at { print at[FNR] } 1' pragmas \"$source\" >$pasted && "
            "%s -w -fopenmp $pasted -lm -o pasted && OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive "
            "./pasted | cmp - serial.txt || { cat pragmas >&2; false; }",
            path, compiler, compiler);
}

static void expect_commented_verdicts(const char *compiler, const char *path)
{
    try_pragmas(compiler, path);
    succeed("grep -nE '(//|!) (parallel|renamable|serial)' %s | sed -E 's,:.*(//|!),,' >wanted && "
            "jq -r '.loops[] | [.line, .verdict, if .pragma then .clauses[] elif .verdict == "
            "\"parallel\" then \"without a pragma\" else empty end] | join(\" \")' profile.json "
            ">found && ! grep -vxFf found wanted >&2",
            path);
}

Test(plain_source, variables_in_memory_get_clauses)
{
    expect_commented_verdicts("gcc", PLAIN "memory.c");
    expect_commented_verdicts("clang-19", PLAIN "memory.c");
    expect_commented_verdicts("gfortran", PLAIN "memory.f90");
}

Test(plain_source, pragmas_keep_the_output)
{
    char *cases = strdup(succeed("cd \"$TESTS\"/cases && ls *.c *.f90"));
    REQUIRE(cases != NULL);
    size_t count = 0;
    for (char *rest = NULL, *name = strtok_r(cases, "\n", &rest); name;
         name = strtok_r(NULL, "\n", &rest)) {
        char path[256];
        (void)snprintf(path, sizeof path, "\"$TESTS\"/cases/%s", name);
        try_pragmas(strstr(name, ".f90") ? "gfortran" : "gcc", path);
        count += strtoul(succeed("wc -l <pragmas"), NULL, 10);
    }
    cr_expect_geq(count, 50);
    free(cases);
}

Test(plain_source, pragmas_keep_the_output_where_types_differ)
{
    try_pragmas("gcc", PLAIN "disguises.c");
    try_pragmas("clang-19", PLAIN "disguises.c");
}

Test(plain_source, a_vector_loop_in_fortran_has_the_line_of_its_do)
{
    succeed("gfortran -g -O3 -ffast-math " PLAIN "vectors.f90 -o program && " TRACE "./program");
    succeed(
        "grep -nE '! (parallel|serial)' " PLAIN "vectors.f90 | sed 's/:.*!//' >wanted && "
        "jq -r '.loops[] | \"\\(.line) \\(.verdict)\"' profile.json | sort -n | diff wanted - >&2");
}

Test(plain_source, locks_and_atomics_in_system_headers_synchronize)
{
    succeed("g++ -g " PLAIN "locks.cpp -o program && " TRACE "./program && jq -e '"
            "[.loops[] | select(.function == \"main\") | .hazards | any(.kind == "
            "\"synchronizes\")] == [true, true]' profile.json");
}

Test(plain_source, a_break_without_debug_data_is_not_taken_for_the_count)
{
    succeed("gcc " PLAIN "disguises.c -o program && " TRACE "./program && jq -e '[.loops[] | "
            "select(.function == \"breaks_by_the_counter\") | .verdict] == "
            "[\"unknown\", \"unknown\"]' profile.json");
}
