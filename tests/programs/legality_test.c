/* What --nests suggests for compiled programs is applied to their source, and keeps the output. */
#include "profiles.h"

#include "support/harness.h"
#include "support/model_nest.h"

#include <inttypes.h>
#include <string.h>

SCRATCH_SUITE(legality);

#define PROFILE_NESTS "sd3-run --nests --format json -o profile.json -- "

enum {
    MOST_LINES = 500,
    RANDOM_NESTS = 120
};

struct source {
    const char *path;
    char *text;
    const char *lines[MOST_LINES];
    size_t count;
    json_object *profile;
};

/* Lines to put above each of a source's own, or in its place. */
struct edits {
    const char *above[MOST_LINES];
    char *instead[MOST_LINES];
};

static void profile_source(struct source *source, const char *compiler, const char *path)
{
    succeed("cp " SUBJECTS "reorder/%s . && %s %s -o traced && " PROFILE_NESTS
            "./traced >expected.txt",
            path, compiler, path);
    *source = (struct source){path, read_file(path), .profile = read_profile()};
    for (char *rest = source->text; rest; source->count++) {
        REQUIRE(source->count < MOST_LINES);
        source->lines[source->count] = strsep(&rest, "\n");
    }
}

static size_t line_of(json_object *loop)
{
    return (size_t)number_of(loop, "line") - 1;
}

static size_t indent_of(const char *line)
{
    return strspn(line, " ");
}

static const char *wishes_for(const struct source *source, json_object *loop)
{
    const char *line = source->lines[line_of(loop)], *comment = strstr(line, "/*");
    return comment ? comment : strchrnul(line, '!');
}

static void expect_same_output(const struct source *source, const struct edits *edits,
                               const char *compiler)
{
    char path[32];
    snprintf(path, sizeof path, "changed%s", strrchr(source->path, '.'));
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    for (size_t i = 0; i < source->count; i++)
        fprintf(file, "%s\n%s\n", edits->above[i] ? edits->above[i] : "",
                edits->instead[i] ? edits->instead[i] : source->lines[i]);
    REQUIRE(fclose(file) == 0);
    succeed("%s -w %s -o changed && OMP_WAIT_POLICY=passive OMP_NUM_THREADS=3 timeout 60 ./changed "
            "| diff expected.txt - >&2",
            compiler, path);
}

/* A header without its brace or comment, and the rest of the other line. */
static char *exchange_header(const char *line, const char *other)
{
    bool is_c = strchr(line, ';');
    int length = is_c ? (int)(strrchr(other, ')') + 1 - other) : (int)strlen(other);
    char *text;
    REQUIRE(asprintf(&text, "%.*s%s", length, other, is_c ? strrchr(line, ')') + 1 : "") > 0);
    return text;
}

static void check_interchanges(const struct source *source, const char *compiler)
{
    struct edits edits = {0};
    json_object *loop;
    FOR_EACH(loop, member(source->profile, "loops"))
    {
        const char *wishes = wishes_for(source, loop), *refusal = strstr(wishes, "no-swap:");
        if (!strstr(wishes, "swap"))
            continue;
        json_object *swap = member(member(loop, "nest"), "swap");
        size_t at = line_of(loop);
        cr_expect_eq(json_object_get_boolean(member(loop, "interchange")), !refusal, "%s: %s",
                     source->lines[at], json_object_get_string(swap));
        if (refusal) {
            const char *kind = text_of(member(swap, "refusal"), "kind");
            cr_expect(*kind && strstr(refusal, kind), "%s: %s", source->lines[at], kind);
        } else {
            edits.instead[at] = exchange_header(source->lines[at], source->lines[at + 1]);
            edits.instead[at + 1] = exchange_header(source->lines[at + 1], source->lines[at]);
        }
    }
    expect_same_output(source, &edits, compiler);
    for (size_t i = 0; i < source->count; i++)
        free(edits.instead[i]);
}

static void paste_body_lines(const struct source *source, size_t at, json_object *doacross,
                             struct edits *edits)
{
    size_t last = at + (size_t)number_of(doacross, "depth") - 1, end = last + 1;
    while (indent_of(source->lines[end]) > indent_of(source->lines[last]))
        end++;
    edits->above[last + 1] = text_of(doacross, "wait");
    edits->above[end] = text_of(doacross, "post");
}

static void check_pragmas(const struct source *source, const char *kind, const char *compiler)
{
    struct edits edits = {0};
    json_object *loop;
    FOR_EACH(loop, member(source->profile, "loops"))
    {
        const char *wish = strstr(wishes_for(source, loop), kind);
        if (!wish)
            continue;
        json_object *advice = member(member(loop, "nest"), kind);
        size_t at = line_of(loop);
        bool is_refused = wish[-1] == '-';
        cr_assert_eq(!*text_of(advice, "pragma"), is_refused, "%s: %s", source->lines[at],
                     json_object_get_string(advice));
        if (is_refused)
            continue;
        edits.above[at] = text_of(advice, "pragma");
        if (*text_of(advice, "wait"))
            paste_body_lines(source, at, advice, &edits);
    }
    expect_same_output(source, &edits, compiler);
}

static const char *const kinds[] = {"collapse", "simd", "doacross"};

Test(legality, advice_for_c_keeps_the_output)
{
    struct source source;
    profile_source(&source, "sd3-cc", "nests.c");
    check_interchanges(&source, "gcc");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        check_pragmas(&source, kinds[i], i == 1 ? "gcc -O2 -fopenmp" : "gcc -fopenmp");
        check_pragmas(&source, kinds[i], i == 1 ? "clang-19 -O2 -fopenmp" : "clang-19 -fopenmp");
    }
    free(source.text);

    cr_expect_str_eq(
        succeed("jq -c '(.loops[] | select(.function == \"sweep_ahead\") | .id) as $loop | "
                ".dependences[] | select(.loop == $loop and .type == \"RAW\") | "
                "[.level, (.vectors[][] | .direction, .distance)]' profile.json"),
        "[1,\"<\",1,\">\",-2]\n[2,\"=\",0,\"<\",1]\n");
    cr_expect_str_eq(
        succeed(PROFILE
                "./traced >/dev/null && jq '[.loops[] | has(\"interchange\")] | any' profile.json"),
        "false\n");

    const char *report = succeed("sd3-run --nests ./traced 2>&1 >/dev/null");
    expect_part(report, "interchange with j: legal\n");
    expect_part(report, "tiling: (i, j) are fully permutable\n");
    expect_part(report, "  #pragma omp ordered depend(sink: i-1, j-1)\n");
    expect_part(report, "  if (j+2 < N - 2) {\n");
    expect_part(report, "wavefront: iterations with the same 3*i + j are independent\n");
}

Test(legality, advice_for_fortran_keeps_the_output)
{
    struct source source;
    profile_source(&source, "sd3-fc", "nests.f90");
    check_interchanges(&source, "gfortran");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        check_pragmas(&source, kinds[i], "gfortran -fopenmp");
    free(source.text);
}

struct score {
    unsigned legal, found;
};

/* The loops of a nest are listed outermost first. Stores to an array that has a clause may change
   places, so only the printed half of a result must stay. */
static void check_model_loop(const struct model_nest *nest, json_object *loop, int place,
                             struct score *score)
{
    json_object *legality = member(loop, "nest"), *order;
    const char *name = text_of(loop, "function");
    int64_t first = number_of(loop, "id") - place;
    FOR_EACH(order, member(legality, "orders"))
    {
        uint8_t places[MODEL_DEPTH] = {0, 1, 2};
        json_object *id;
        FOR_EACH(id, member(order, "loops"))
        {
            places[(size_t)place + id_index] = (uint8_t)(json_object_get_int64(id) - first);
        }
        cr_expect(!(uint32_t)change_by_order(nest, places), "%s: %s", name,
                  json_object_get_string(order));
    }
    int depth = (int)number_of(member(legality, "tiling"), "depth");
    cr_expect(!(uint32_t)change_by_tiling(nest, place, depth, 2), "%s", name);
    if (place + 1 == nest->depth)
        return;
    uint8_t swapped[MODEL_DEPTH] = {0, 1, 2};
    swapped[place] = (uint8_t)(place + 1);
    swapped[place + 1] = (uint8_t)place;
    uint64_t change = change_by_order(nest, swapped);
    bool found = json_object_get_boolean(member(loop, "interchange"));
    cr_expect(!(uint32_t)change || !found, "%s", name);
    score->legal += !change || found;
    score->found += found;
}

Test(legality, random_nests_keep_their_results_in_every_legal_order)
{
    static struct model_nest nests[RANDOM_NESTS];
    static struct model_points points;
    uint64_t seed = first_seed();
    FILE *checksums = fopen("expected.txt", "w"), *source = fopen("random.c", "w");
    REQUIRE(checksums && source);
    for (size_t i = 0; i < RANDOM_NESTS; i++) {
        nests[i] = random_model_nest(seed + i);
        list_model_points(&nests[i], &points);
        fprintf(checksums, "%" PRIu32 "\n", (uint32_t)run_model_points(&nests[i], &points));
    }
    write_model_program(source, nests, RANDOM_NESTS);
    REQUIRE(fclose(checksums) == 0 && fclose(source) == 0);
    succeed("sd3-cc -w random.c -o traced && " PROFILE_NESTS "./traced | cmp - expected.txt");

    struct score score = {0};
    json_object *loop, *loops = member(read_profile(), "loops");
    FOR_EACH(loop, loops)
    {
        const char *function = text_of(loop, "function");
        if (strncmp(function, "nest", strlen("nest")) == 0)
            check_model_loop(&nests[strtoul(function + strlen("nest"), NULL, 10)], loop,
                             *text_of(member(loop, "nest"), "label") - 'i', &score);
    }
    cr_log_info("%u of %u legal interchanges found", score.found, score.legal);
    cr_expect(score.legal > RANDOM_NESTS / 2 && score.found * 100 >= score.legal * 95);
}
