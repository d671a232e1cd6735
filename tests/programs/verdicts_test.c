/*
 * Programs whose loops say what is expected of them:
 *
 *     // expect: VERDICT CLAUSE... FACT...; and so on for another loop on the same line
 *
 * The facts are iterations=N, invocations=N, form=other, strided, [no-]remedy=NAME, and hazards as
 * KIND or KIND=VARIABLE. Each pragma is pasted in, and the program must then print the same on four
 * threads. The profile must be the same at -O0, at -O2, and without strided loops. Focused runs
 * must agree with it, and any pragma of their own is tried too.
 */
#include "focused.h"

#include "support/harness.h"

#include <glob.h>
#include <string.h>

SCRATCH_SUITE(verdicts);

struct language {
    const char *suffix;
    const char *mark;
    const char *counted_loop;
    const char *wrapper;
    const char *compiler;
    const char *same_at_every_level; /* Prints that part of a profile. */
    /* Compiling is slow, so all the pragmas are pasted in together. */
    bool is_slow;
};

/* Flang 19 lacks `linear` and gets some array reductions wrong,
   so gfortran compiles the pragmas. */
static const struct language languages[] = {
    {".c", "// expect:", "for", "sd3-cc -fverify-intermediate-code", "clang-19", "cat"},
    {".cpp", "// expect:", "for", "sd3-c++ -fverify-intermediate-code", "clang++-19",
     "jq -c '.loops[] | [.line, .invocations, .iterations, .verdict, .clauses, .pragma]'", true},
    {".f90", "! expect:", "do", "sd3-fc", "gfortran", "cat", true},
};

static const struct language *language_of(const char *path)
{
    const struct language *language = languages;
    while (strcmp(strrchr(path, '.'), language->suffix) != 0)
        REQUIRE(++language < languages + sizeof languages / sizeof *languages);
    return language;
}

struct subject {
    const char *path;
    /* Else the clauses that are named are the least, and leave out sections and steps. */
    bool is_exact;
    json_object *profile;
    int line;
    bool is_for; /* The line starts a `for` or a `do`. */
};

#define EXPECT(subject, loop, condition, wanted)                                               \
    cr_expect(condition, "%s:%d: expected %s of %s", (subject)->path, (subject)->line, wanted, \
              json_object_to_json_string(loop))

static json_object *find_loop(const struct subject *subject, int skip)
{
    json_object *loop;
    FOR_EACH(loop, member(subject->profile, "loops"))
    {
        if (number_of(loop, "line") == subject->line &&
            strcmp(text_of(loop, "file"), subject->path) == 0 && skip-- == 0)
            return loop;
    }
    return NULL;
}

static bool is_same_clause(const struct subject *subject, const char *clause, const char *wanted)
{
    /* An expectation is one word, so it leaves out the blanks. */
    for (; wanted[1]; wanted++, clause++) {
        clause += strspn(clause, " ");
        if (*clause != *wanted)
            return false;
    }
    return *clause && strchr(subject->is_exact ? ")" : ")[:", *clause);
}

static bool has_clause(const struct subject *subject, json_object *loop, const char *wanted)
{
    json_object *clause;
    FOR_EACH(clause, member(loop, "clauses"))
    {
        if (is_same_clause(subject, json_object_get_string(clause), wanted))
            return true;
    }
    return false;
}

/* Whether the loop travels whole, by itself or in a nest. Only there does `iter` take a number. */
static bool is_strided(json_object *loop)
{
    return *succeed("sd3-replay --dump events.zst | awk '$1 == \"loop\" && / line=%d / { ids[$2] } "
                    "$1 == \"begin\" || $1 == \"nest\" { last = $2 } "
                    "$1 == \"strided\" && $2 in ids || $1 == \"iter\" && NF > 1 && last in ids'",
                    (int)number_of(loop, "line"));
}

/* Whether something that the loop carries has this remedy. */
static bool has_remedy(json_object *profile, json_object *loop, const char *wanted)
{
    json_object *item;
    FOR_EACH(item, member(loop, "variables"))
    {
        if (strcmp(text_of(item, "remedy"), wanted) == 0)
            return true;
    }
    FOR_EACH(item, member(profile, "dependences"))
    {
        if (number_of(item, "loop") == number_of(loop, "id") &&
            strcmp(text_of(item, "remedy"), wanted) == 0)
            return true;
    }
    return false;
}

static bool holds(const struct subject *subject, json_object *loop, char *fact)
{
    const char *key = strsep(&fact, "=");
    if (strcmp(key, "strided") == 0)
        return is_strided(loop);
    if (strcmp(key, "remedy") == 0)
        return fact && has_remedy(subject->profile, loop, fact);
    if (strcmp(key, "no-remedy") == 0)
        return fact && !has_remedy(subject->profile, loop, fact);
    if (member(loop, key))
        return fact && strcmp(text_of(loop, key), fact) == 0;
    return has_hazard(subject->profile, loop, key, fact);
}

/* The file `pragmas` has a line's number and its pragma on each line. */
static void check_pragmas(const char *path)
{
    const struct language *language = language_of(path);
    succeed("awk -F '\\t' 'FILENAME == \"pragmas\" { at[$1] = $2; next } FNR in at { print at[FNR] "
            "} 1' "
            "pragmas '%s' >pasted%s && %s -w -fopenmp -I " SUBJECTS " pasted%s -lm -o pasted && "
            "OMP_NUM_THREADS=4 OMP_MAX_ACTIVE_LEVELS=%d ./pasted | cmp - native.txt || "
            "{ cat pragmas >&2; false; }",
            path, language->suffix, language->compiler, language->suffix,
            language->is_slow ? 2 : 1);
    write_file("pragmas", "");
}

static void check_pragma(const char *path, int line, const char *pragma)
{
    FILE *pragmas = fopen("pragmas", "a");
    REQUIRE(pragmas != NULL);
    fprintf(pragmas, "%d\t%s\n", line, pragma);
    REQUIRE(fclose(pragmas) == 0);
    if (!language_of(path)->is_slow)
        check_pragmas(path);
}

static void check_loop(const struct subject *subject, json_object *loop, char *expectation)
{
    bool is_excused = strstr(expectation, "form=other") || strstr(expectation, "no_pragma=");
    bool wants_pragma = subject->is_exact ? !is_excused : subject->is_for;
    char *rest = NULL;
    const char *verdict = strtok_r(expectation, " ", &rest);
    bool is_parallel = strcmp(text_of(loop, "verdict"), "parallel") == 0;
    if (!is_parallel && strcmp(verdict, "not-parallel") == 0)
        return;
    EXPECT(subject, loop, strcmp(text_of(loop, "verdict"), verdict) == 0, verdict);

    size_t clauses = 0;
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        bool is_clause = strchr(word, '(');
        clauses += is_clause;
        EXPECT(subject, loop,
               is_clause ? has_clause(subject, loop, word) : holds(subject, loop, word), word);
    }
    if (subject->is_exact)
        EXPECT(subject, loop, json_object_array_length(member(loop, "clauses")) == clauses,
               "no other clause");
    if (*text_of(loop, "pragma"))
        check_pragma(subject->path, subject->line, text_of(loop, "pragma"));
    else
        EXPECT(subject, loop, !is_parallel || !wants_pragma, "a pragma");
}

static void profile_every_way(const char *path)
{
    static const char *const ways[] = {"-O0 -mllvm -sd3-strided-loops=false", "-O0", "-O2"};
    const struct language *language = language_of(path);
    succeed("%s -w '%s' -lm -o native && ./native >native.txt", language->compiler, path);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        succeed("%s -w %s '%s' -lm -o traced && ./traced | cmp - native.txt", language->wrapper,
                ways[i], path);
        succeed("sd3-run --format json -o profile.json --record events.zst ./traced >traced.txt && "
                "cmp traced.txt native.txt # %s",
                path);
        const char *part = i == 2 ? language->same_at_every_level : "cat";
        succeed(i ? "%s first.json >same.json && %s profile.json | diff - same.json >&2 # %s %s"
                  : "cp profile.json first.json # %s %s %s %s",
                part, part, ways[i], path);
    }
}

static void check_saved_profile(const char *path)
{
    succeed("sd3-report --format json profile.json | cmp - profile.json && "
            "sd3-replay -o direct.txt events.zst && sd3-report profile.json | diff direct.txt - "
            ">&2 # %s",
            path);
}

static void check_program(const char *path, bool is_exact)
{
    const struct language *language = language_of(path);
    profile_every_way(path);
    check_saved_profile(path);
    struct subject subject = {path, is_exact, read_profile(), 0, false};
    cr_expect(json_object_get_boolean(member(subject.profile, "complete")), "%s", path);
    int checked = 0;
    char *source = read_file(path);
    for (char *lines = source, *line; (line = strsep(&lines, "\n"));) {
        subject.line++;
        char *expectations = strstr(line, language->mark);
        if (!expectations)
            continue;
        expectations += strlen(language->mark);
        subject.is_for = strncmp(line + strspn(line, " "), language->counted_loop,
                                 strlen(language->counted_loop)) == 0;
        for (int skip = 0; expectations; skip++, checked++) {
            json_object *loop = find_loop(&subject, skip);
            cr_assert(loop != NULL, "%s:%d: no such loop", path, subject.line);
            check_loop(&subject, loop, strsep(&expectations, ";"));
        }
    }
    if (language->is_slow)
        check_pragmas(path);
    compare_focused_runs(path, subject.profile, check_pragma);
    if (language->is_slow && *succeed("cat pragmas"))
        check_pragmas(path);
    cr_expect(checked > 0, "%s expects nothing", path);
    free(source);
}

#define SUBJECT(name)                                                          \
    Test(verdicts, name)                                                       \
    {                                                                          \
        check_program(TESTS_DIRECTORY "/programs/subjects/" #name ".c", true); \
    }

SUBJECT(affine)
SUBJECT(calls)
SUBJECT(errors)
SUBJECT(exits)
SUBJECT(forms)
SUBJECT(library)
SUBJECT(memory)
SUBJECT(nests)
SUBJECT(private_memory)
SUBJECT(reduced_memory)
SUBJECT(scalars)
SUBJECT(sharing)
SUBJECT(traps)
SUBJECT(trip_counts)

static void check_all(const char *pattern, bool is_exact)
{
    glob_t programs;
    REQUIRE(glob(pattern, 0, NULL, &programs) == 0);
    for (size_t i = 0; i < programs.gl_pathc; i++)
        check_program(programs.gl_pathv[i], is_exact);
    globfree(&programs);
}

Test(verdicts, every_case_is_right)
{
    check_all(TESTS_DIRECTORY "/cases/*.c", false);
}

Test(verdicts, cxx_cases)
{
    check_all(TESTS_DIRECTORY "/cases/*.cpp", false);
}

Test(verdicts, cxx_subjects)
{
    check_all(TESTS_DIRECTORY "/programs/subjects/*.cpp", true);
}

Test(verdicts, fortran_cases)
{
    check_all(TESTS_DIRECTORY "/cases/*.f90", false);
}

Test(verdicts, fortran_subjects)
{
    check_all(TESTS_DIRECTORY "/programs/subjects/*.f90", true);
}

Test(verdicts, stb_codecs_print_the_same_and_replay_the_same)
{
    check_program(TESTS_DIRECTORY "/programs/stb_codecs.c", true);
    succeed("sd3-replay --format json events.zst | cmp - profile.json");

    json_object *profile = read_profile();
    cr_expect(json_object_array_length(member(profile, "loops")) > 80);
    cr_expect_str_eq(text_of(loop_in(profile, "stbiw__crc32"), "verdict"), "serial");
    cr_expect(has_hazard(profile, loop_in(profile, "stbiw__zlib_countm"), "early-exit", NULL));
    const char *report = succeed("sd3-replay events.zst");
    expect_part(report, "in stbi_zlib_compress");
    expect_part(report, "WAW on line_buffer[]");
}

Test(verdicts, sites_are_named_as_the_source_has_them)
{
    static const char names_mark[] = "// names:";
    succeed("sd3-cc " SUBJECTS "names.c && " PROFILE "./a.out");
    json_object *profile = read_profile();
    char *source = read_file(TESTS_DIRECTORY "/programs/subjects/names.c");
    int number = 1;
    for (char *lines = source, *line; (line = strsep(&lines, "\n")); number++) {
        const char *expected = strstr(line, names_mark);
        char names[256] = "";
        json_object *site;
        FOR_EACH(site, member(profile, "sites"))
        {
            if (number_of(site, "line") == number && number_of(site, "column") > 0)
                snprintf(strchr(names, '\0'), sizeof names - strlen(names), " %s",
                         text_of(site, "variable"));
        }
        if (expected)
            cr_expect_str_eq(names, expected + strlen(names_mark), "line %d has%s", number, names);
    }
    free(source);
}
