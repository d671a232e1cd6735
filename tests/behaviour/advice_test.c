/* advice_test.c - clauses, remedies and assumptions, from text traces through the library. */
#include "fixture.h"

#include "support/harness.h"

#include <sd3/trace.h>

#include <string.h>

TestSuite(advice, .fini = end_session);

/* Loop L is loop 0. It declares x, 16 bytes at address 0, which r and w reach by name. */
#define DECLARE(site_flags, variable_flags)                                  \
    "loop L form=for\nsite x variable=x flags=variable" site_flags "\n"      \
    "site r variable=x object=x loop=L\nsite w variable=x object=x loop=L\n" \
    "site add variable=x object=x loop=L update=+\n"                         \
    "site times variable=x object=x loop=L update=*\n"                       \
    "variable L name=x role=observed object=x flags=" variable_flags "\n"
#define LOCAL DECLARE("", "exclusive") "alloc x 0 16\n"
#define SHARED DECLARE(",watched", "") "alloc x 0 16\n"
#define LENT DECLARE(",watched", "exclusive") "alloc x 0 16\n"
#define LOOP(body) "begin L\niter\n" body "iter\n" body "iter\n" body "end\n"
#define SCRATCH "write w 0 16\nread r 0 16\n"
#define UPDATE(site) "read " site " 0 8\nwrite " site " 0 8\n"
#define IN_REGISTER(fields) "loop L form=for\nvariable L name=v " fields "\n" LOOP("")

static void apply_trace(const char *trace)
{
    FILE *input = fmemopen((char *)trace, strlen(trace), "r");
    sd3_reader *reader = NULL;
    REQUIRE(input && sd3_reader_create(input, "trace", &reader) == SD3_OK);
    sd3_message message;
    while (sd3_reader_next(reader, &message) == SD3_OK)
        sd3_apply(session, &message);
    cr_assert_str_empty(sd3_reader_error(reader), "%s", sd3_reader_error(reader));
    sd3_reader_destroy(reader);
    fclose(input);
}

static void print_variable(FILE *out, const sd3_variable *variable)
{
    if (variable->obstacle)
        fprintf(out, " !%s", sd3_obstacle_name(variable->obstacle));
    for (unsigned bit = 0; sd3_caution_name(bit); bit++)
        if (variable->cautions >> bit & 1)
            fprintf(out, " ?%s", sd3_caution_name(bit));
}

/* As in "serial !unnameable +atomic": the verdict, clauses, obstacles, cautions and remedies. */
static char *summarize(const sd3_loop *loop)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out != NULL);
    fprintf(out, "%s%s", loop->conditional ? "conditionally " : "",
            sd3_verdict_name(loop->verdict));
    for (size_t i = 0; i < loop->clause_count; i++)
        fprintf(out, " %s", loop->clauses[i]);
    if (loop->no_pragma)
        fprintf(out, " no-pragma:%s", sd3_no_pragma_name(loop->no_pragma));
    unsigned remedies = 0;
    for (size_t i = 0; i < loop->variable_count; i++) {
        print_variable(out, &loop->variables[i]);
        remedies |= 1U << loop->variables[i].remedy;
    }
    for (size_t i = 0; i < loop->dependence_count; i++)
        remedies |= 1U << loop->dependences[i].remedy;
    for (sd3_remedy remedy = SD3_REMEDY_BUFFER; sd3_remedy_name(remedy); remedy++)
        if (remedies >> remedy & 1)
            fprintf(out, " +%s", sd3_remedy_name(remedy));
    REQUIRE(fclose(out) == 0);
    return text;
}

static void expect_assuming(sd3_assumption assumption, const char *trace, const char *expected)
{
    for (sd3_engine engine = 0; engine <= SD3_ENGINE_PAIRWISE; engine++) {
        start_session(engine, 1);
        if (assumption.name)
            sd3_assume(session, assumption.kind, assumption.name);
        apply_trace(trace);
        take_profile();
        const sd3_loop *loop = sd3_find_loop(profile, 0);
        char *summary = summarize(loop);
        cr_expect_str_eq(summary, expected, "'%s', not '%s', for\n%s", summary, expected, trace);
        cr_expect_eq(loop->pragma != NULL, loop->verdict == SD3_PARALLEL && !loop->no_pragma);
        if (assumption.name)
            cr_expect_eq(profile->assumptions[0].used, assumption.used, "for\n%s", trace);
        free(summary);
    }
}

static void expect(const char *trace, const char *expected)
{
    expect_assuming((sd3_assumption){0}, trace, expected);
}

Test(advice, a_long_fortran_directive_is_continued)
{
    start_session(SD3_ENGINE_SD3, 1);
    apply_trace("loop L form=do\n"
                "variable L name=a_temporary_with_quite_a_long_name role=temporary\n"
                "variable L name=b_temporary_with_quite_a_long_name role=temporary\n"
                "variable L name=c role=temporary\n"
                "begin L\niter\niter\nend\n");
    take_profile();
    cr_expect_str_eq(profile->loops[0].pragma,
                     "!$omp parallel do private(a_temporary_with_quite_a_long_name) &\n"
                     "!$omp& private(b_temporary_with_quite_a_long_name) private(c)");
}

Test(advice, variables_in_registers)
{
    expect(IN_REGISTER("role=counter"), "parallel");
    expect(IN_REGISTER("role=counter flags=live-after"), "parallel lastprivate(v)");
    expect(IN_REGISTER("role=counter flags=live-after") "begin L\nend\n",
           "parallel lastprivate(v) no-pragma:empty");
    expect(IN_REGISTER("role=induction step=1"), "parallel linear(v)");
    expect(IN_REGISTER("role=induction step=n"), "parallel linear(v:n)");
    expect(IN_REGISTER("role=induction step=1 flags=floating"), "unknown !step");
    expect(IN_REGISTER("role=reduction op=* flags=floating"), "parallel reduction(*:v) ?rounding");
    expect(IN_REGISTER("role=reduction op=min flags=floating"), "parallel reduction(min:v)");
    expect(IN_REGISTER("role=reduction op=+ flags=unnameable"), "unknown !unnameable +atomic");
    expect(IN_REGISTER("role=temporary flags=conditional"), "parallel private(v)");
    expect(IN_REGISTER("role=temporary flags=live-after"), "parallel lastprivate(v)");
    expect(IN_REGISTER("role=temporary flags=live-after,conditional"),
           "renamable !partly-assigned");
    expect(IN_REGISTER("role=recurrence"), "serial !carries-value");
    expect(IN_REGISTER("role=recurrence op=+"), "serial !carries-value +scan");
    expect(IN_REGISTER("role=unknown"), "unknown !unclassified");
}

Test(advice, private_copies_go_in_and_out_only_where_that_is_safe)
{
    expect(LOCAL LOOP(SCRATCH), "parallel private(x)");
    expect(LOCAL LOOP(SCRATCH) "write later 0 16\nread later 0 16\n", "parallel private(x)");
    expect(LOCAL LOOP(SCRATCH) "read later 8 8\n", "parallel lastprivate(x)");
    expect(LOCAL "write earlier 8 8\n" LOOP("write w 0 8\nread r 0 16\n"),
           "parallel firstprivate(x)");
    expect(LOCAL LOOP("write w 0 8\nread r 0 8\n") "read later 0 16\n",
           "parallel firstprivate(x) lastprivate(x)");
    expect(LOCAL "begin L\niter\n" SCRATCH "iter\n" SCRATCH "iter\nend\nread later 0 8\n",
           "renamable !partly-assigned +buffer-per-thread");
    expect(DECLARE(",static", "live-after") "alloc x 0 16\n" LOOP(SCRATCH),
           "parallel lastprivate(x)");
}

Test(advice, a_clause_covers_names_and_not_addresses)
{
    expect(SHARED LOOP("write w 0 16\nread pointer 0 16\n"),
           "renamable !other-names +buffer-per-thread");
    expect(SHARED LOOP("write w 0 8\nread r 0 8\nread pointer 8 8\n"),
           "renamable !other-names +buffer-per-thread");
    expect(LENT LOOP("write callee 0 16\nread r 0 16\n"), "parallel private(x)");
    expect(DECLARE("", "unnameable") "alloc x 0 16\n" LOOP(SCRATCH),
           "renamable !unnameable +buffer-per-thread");
    expect(SHARED "begin L\niter\n" SCRATCH "iter\n" LOOP(SCRATCH) "end\n",
           "renamable !recursion +buffer-per-thread");
}

Test(advice, a_reduction_has_one_operator_and_no_other_use)
{
    expect(LOCAL LOOP(UPDATE("add")), "parallel reduction(+:x)");
    expect(DECLARE("", "exclusive,floating") "alloc x 0 16\n" LOOP(UPDATE("add")),
           "parallel reduction(+:x) ?rounding");
    expect(LOCAL LOOP(UPDATE("add") UPDATE("times")), "serial !carries-value");
    expect(LOCAL LOOP(UPDATE("add") "read r 0 8\n"), "serial !carries-value");
    expect(DECLARE("", "exclusive,mixed") "alloc x 0 16\n" LOOP(UPDATE("add")),
           "serial !unreducible +atomic");
}

Test(advice, large_copies_are_flagged_and_huge_ones_refused)
{
    expect(DECLARE("", "exclusive") "alloc x 0 0xfffff\n" LOOP(SCRATCH), "parallel private(x)");
    expect(DECLARE("", "exclusive") "alloc x 0 0x100000\n" LOOP(SCRATCH),
           "parallel private(x) ?stack");
    start_session(SD3_ENGINE_SD3, 1);
    apply_trace(DECLARE("", "exclusive") "alloc x 0 0x2000000\n" LOOP(SCRATCH));
    take_profile();
    cr_expect_eq(verdict_of(0), SD3_RENAMABLE);
    cr_expect_eq(profile->loops[0].variables[0].obstacle, SD3_OBSTACLE_TOO_LARGE);
}

Test(advice, remedies)
{
    expect(LOOP("write a 0 8\nread b 0 8\n"), "renamable +buffer-per-thread");
    expect("site g flags=static\nsite a object=g\n" LOOP("write a 0 8\nread b 0 8\n"),
           "renamable +threadprivate");
    expect("strided L 9\nread a 8 8 step=8\nwrite b 0 8 step=8\nend\n", "renamable +copy");
    expect("site a update=+\n" LOOP(UPDATE("a")), "serial +atomic");
    expect("site a update=+\n" LOOP(UPDATE("a") "read b 0 8\n"), "serial");
    expect(LOOP("write a 0 8\n"), "renamable");
    expect("strided L 9\nread a 0 8 step=8\nwrite b 8 8 step=8\nend\n", "serial");
}

#define CALL(kind) "loop L form=for\nsite c variable=f\n" LOOP("hazard c " kind "\n")
#define SEED(name) "loop L form=for\nsite s variable=" name "\n" LOOP(UPDATE("s"))

Test(advice, a_pure_function_excuses_only_untraced_calls_to_it)
{
    const sd3_assumption used = {SD3_ASSUME_PURE, "f", true}, idle = {SD3_ASSUME_PURE, "f", false};
    expect(CALL("untraced"), "unknown");
    expect_assuming(used, CALL("untraced"), "conditionally parallel");
    expect_assuming(used, CALL("untraced") LOOP(UPDATE("s")), "serial");
    expect_assuming(used, CALL("untraced") LOOP("hazard other untraced\n"), "unknown");
    expect_assuming(idle, CALL("ordered-io"), "serial");
    expect_assuming(idle, CALL("untraced") "site c variable=free\n", "unknown");
}

Test(advice, without_a_variable_there_is_a_verdict_but_no_pragma)
{
    const char *excused = "conditionally parallel no-pragma:assumption";
    const sd3_assumption used = {SD3_ASSUME_ABSENT, "f", true},
                         idle = {SD3_ASSUME_ABSENT, "f", false};
    expect_assuming(used, CALL("hidden-state"), excused);
    expect_assuming(used, SEED("f"), excused);
    expect_assuming(used, SEED("*f"), excused);
    expect_assuming(used, SEED("f->state[]"), excused);
    expect_assuming(used, SEED("f") LOOP("write w 8 8\n"), "conditionally renamable");
    expect_assuming(idle, SEED("fast"), "serial");
    expect_assuming(idle, CALL("early-exit"), "serial");
    expect_assuming((sd3_assumption){SD3_ASSUME_ABSENT, "v", true}, IN_REGISTER("role=recurrence"),
                    "conditionally parallel no-pragma:assumption !carries-value");
}

Test(advice, an_assumption_needs_a_name)
{
    start_default_session();
    cr_expect_eq(sd3_assume(session, SD3_ASSUME_PURE, ""), SD3_E_ARGUMENT);
}
