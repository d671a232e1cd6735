/* Static dependences of compiled programs: none that happens is missed, and not all are "may". */
#include "profiles.h"

#include "support/harness.h"

#include <sd3/ir.h>

#include <glob.h>
#include <string.h>

SCRATCH_SUITE(static_pairs);
SCRATCH_SUITE(static_cases);

static sd3_ir *open_ir(const char *path)
{
    sd3_ir *ir;
    sd3_ir_error error;
    cr_assert_eq(sd3_ir_open(path, NULL, &ir, &error), SD3_OK, "%s", error.message);
    return ir;
}

/* A column of 0 stands for any, and a null file too. */
struct place {
    const char *file;
    uint32_t line;
    uint32_t column;
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool accesses_at(sd3_ir *ir, uint32_t function, uint32_t number, struct place place)
{
    sd3_ir_instruction it;
    REQUIRE(sd3_ir_get_instruction(ir, function, number, &it) == SD3_OK);
    return (it.reads_memory || it.writes_memory) && it.line == place.line &&
           (!place.column || it.column == place.column) &&
           (!place.file || strcmp(base_name(it.file), base_name(place.file)) == 0);
}

struct found {
    unsigned sure;
    unsigned may;
    unsigned across;
};

static void add_between(sd3_ir *ir, uint32_t function, struct place from, struct place to,
                        struct found *found)
{
    sd3_ir_function about;
    REQUIRE(sd3_ir_get_function(ir, function, &about) == SD3_OK);
    for (uint32_t source = 0; source < about.instruction_count; source++) {
        if (!accesses_at(ir, function, source, from))
            continue;
        for (uint32_t sink = 0; sink < about.instruction_count; sink++) {
            sd3_ir_dependence cell;
            if (!accesses_at(ir, function, sink, to))
                continue;
            REQUIRE(sd3_ir_query(ir, function, source, sink, &cell) == SD3_OK);
            found->sure |= cell.kinds & ~cell.may & SD3_IR_DIRECT;
            found->may |= cell.may & ~cell.across & SD3_IR_DIRECT;
            found->across |= cell.across;
        }
    }
}

static struct place marked_after(const char *source, uint32_t first_line, const char *mark)
{
    struct place place = {.line = 1};
    for (const char *at = source; place.line < first_line || strncmp(at, mark, strlen(mark)) != 0;
         at++)
        place.line += *at == '\n';
    return place;
}

static void check_pairs(const char *flags)
{
    succeed("${SD3_TEST_CLANG:-clang-19} -g -emit-llvm %s " SUBJECTS "static/pairs.c -o ir", flags);
    char *source = read_file(TESTS_DIRECTORY "/programs/subjects/static/pairs.c");
    sd3_ir *ir = open_ir("ir");
    unsigned checked = 0;
    for (uint32_t function = 0; function < sd3_ir_function_count(ir); function++) {
        sd3_ir_function about;
        REQUIRE(sd3_ir_get_function(ir, function, &about) == SD3_OK);
        if (strcmp(about.name, "call_twice") == 0 || strcmp(base_name(about.file), "pairs.c") != 0)
            continue;
        struct found found = {0};
        add_between(ir, function, marked_after(source, about.line, "// first"),
                    marked_after(source, about.line, "// second"), &found);
        const char *answer = found.sure     ? "sure"
                             : found.may    ? "may"
                             : found.across ? "across"
                                            : "apart";
        cr_expect(strncmp(about.name, answer, strlen(answer)) == 0, "%s is %s with %s", about.name,
                  answer, flags);
        checked++;
    }
    cr_expect_eq(checked, 40);
    sd3_ir_close(ir);
    free(source);
}

Test(static_pairs, unoptimized_text)
{
    check_pairs("-O0 -S");
}

Test(static_pairs, optimized_bitcode)
{
    check_pairs("-O1 -c");
}

static struct place place_of(json_object *site)
{
    return (struct place){text_of(site, "file"), (uint32_t)number_of(site, "line"),
                          (uint32_t)number_of(site, "column")};
}

static void check_dependence(sd3_ir *ir, const char *type, json_object *source, json_object *sink)
{
    struct found found = {0};
    for (uint32_t function = 0; function < sd3_ir_function_count(ir); function++)
        add_between(ir, function, place_of(source), place_of(sink), &found);
    unsigned kind = strcmp(type, "RAW") == 0   ? SD3_IR_FLOW
                    : strcmp(type, "WAR") == 0 ? SD3_IR_ANTI
                                               : SD3_IR_OUTPUT;
    cr_expect((found.sure | found.may | found.across) & kind, "no static %s from %s to %s", type,
              json_object_to_json_string(source), json_object_to_json_string(sink));
}

/* The profile shows what one call into a system header does inside itself at the call's place. */
static bool is_inside_a_call(sd3_ir *ir, json_object *dependence, json_object *source)
{
    if (number_of(dependence, "source") != number_of(dependence, "sink") ||
        json_object_get_boolean(member(dependence, "carried")))
        return false;
    sd3_ir_instruction it;
    for (uint32_t function = 0; function < sd3_ir_function_count(ir); function++)
        for (uint32_t i = 0; sd3_ir_get_instruction(ir, function, i, &it) == SD3_OK; i++)
            if ((strcmp(it.opcode, "call") == 0 || strcmp(it.opcode, "invoke") == 0) &&
                accesses_at(ir, function, i, place_of(source)))
                return true;
    return false;
}

static void check_cases(const char *pattern, const char *traced, const char *plain)
{
    glob_t paths;
    REQUIRE(glob(pattern, 0, NULL, &paths) == 0);
    size_t checked = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        succeed("f='%s'; %s -g \"$f\" -lm -o traced && %s -g -c -emit-llvm \"$f\" -o ir && " PROFILE
                "./traced >/dev/null",
                paths.gl_pathv[i], traced, plain);
        json_object *profile = read_profile();
        json_object *sites = member(profile, "sites");
        json_object *dependence;
        sd3_ir *ir = open_ir("ir");
        FOR_EACH(dependence, member(profile, "dependences"))
        {
            json_object *source =
                json_object_array_get_idx(sites, (size_t)number_of(dependence, "source"));
            json_object *sink =
                json_object_array_get_idx(sites, (size_t)number_of(dependence, "sink"));
            if (strcmp(text_of(source, "function"), text_of(sink, "function")) != 0 ||
                is_inside_a_call(ir, dependence, source))
                continue;
            check_dependence(ir, text_of(dependence, "type"), source, sink);
            checked++;
        }
        sd3_ir_close(ir);
    }
    cr_expect_geq(checked, paths.gl_pathc);
    cr_log_info("%zu dependences in %zu programs", checked, paths.gl_pathc);
    globfree(&paths);
}

Test(static_cases, every_dependence_of_c_is_static)
{
    check_cases(TESTS_DIRECTORY "/cases/*.c", "sd3-cc", "clang-19");
}

Test(static_cases, every_dependence_of_cpp_is_static)
{
    check_cases(TESTS_DIRECTORY "/cases/*.cpp", "sd3-c++", "clang++-19");
}

Test(static_cases, every_dependence_of_fortran_is_static)
{
    check_cases(TESTS_DIRECTORY "/cases/*.f90", "sd3-fc", "flang-new-19");
}
