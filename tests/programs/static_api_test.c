/* <sd3/ir.h> on small modules, whole and broken. */
#include "profiles.h"

#include "support/harness.h"

#include <sd3/ir.h>

#include <criterion/redirect.h>

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

SCRATCH_SUITE(static_api);

/* DRPC's Figure 1, as its text tells it: a = 1; b = a; c = 2; d = b. */
static const char FIGURE_1[] = "define void @main() {\n"
                               "  %a = alloca i32\n"
                               "  %b = alloca i32\n"
                               "  %c = alloca i32\n"
                               "  %d = alloca i32\n"
                               "  store i32 1, i32* %a\n"
                               "  %1 = load i32, i32* %a\n"
                               "  store i32 %1, i32* %b\n"
                               "  store i32 2, i32* %c\n"
                               "  %2 = load i32, i32* %b\n"
                               "  store i32 %2, i32* %d\n"
                               "  ret void\n"
                               "}\n";

static sd3_ir *open_text(const char *text, const sd3_ir_options *options)
{
    sd3_ir *ir;
    sd3_ir_error error;
    cr_assert_eq(sd3_ir_open_buffer(text, strlen(text), "m.ll", options, &ir, &error), SD3_OK, "%s",
                 error.message);
    return ir;
}

static void expect_sets(sd3_ir *ir, uint32_t instruction, const char *expected)
{
    sd3_ir_sets sets;
    REQUIRE(sd3_ir_get_sets(ir, 0, instruction, &sets) == SD3_OK);
    char text[256];
    FILE *stream = fmemopen(text, sizeof text, "w");
    for (size_t i = 0; i < sets.read_count; i++)
        fprintf(stream, "%s%s ", sets.reads[i].name, sets.reads[i].may ? "?" : "");
    fputs("->", stream);
    for (size_t i = 0; i < sets.write_count; i++)
        fprintf(stream, " %s%s", sets.writes[i].name, sets.writes[i].may ? "?" : "");
    fclose(stream);
    cr_expect_str_eq(text, expected);
}

static sd3_ir_dependence cell(sd3_ir *ir, uint32_t source, uint32_t sink)
{
    sd3_ir_dependence result;
    REQUIRE(sd3_ir_query(ir, 0, source, sink, &result) == SD3_OK);
    return result;
}

Test(static_api, figure_1)
{
    for (sd3_ir_method method = SD3_IR_DEFAULT; method <= SD3_IR_CPU; method++) {
        sd3_ir *ir = open_text(FIGURE_1, &(sd3_ir_options){method});
        expect_sets(ir, 0, "->");
        expect_sets(ir, 4, "-> %a");
        expect_sets(ir, 5, "%a -> %1");
        expect_sets(ir, 6, "%1 -> %b");
        cr_expect_eq(cell(ir, 4, 5).kinds, SD3_IR_FLOW);
        cr_expect_eq(cell(ir, 4, 9).kinds, SD3_IR_TRANSITIVE);
        cr_expect_eq(cell(ir, 5, 4).kinds, SD3_IR_NONE);
        cr_expect_eq(cell(ir, 7, 9).kinds, SD3_IR_NONE);

        sd3_ir_counts counts;
        REQUIRE(sd3_ir_count_module(ir, &counts) == SD3_OK);
        cr_expect_arr_eq(&counts, (&(sd3_ir_counts){11, {4, 0, 0, 6}}), sizeof counts);
        uint8_t members[11];
        REQUIRE(sd3_ir_slice(ir, 0, SD3_IR_BACKWARD, &(uint32_t){8}, 1, members) == SD3_OK);
        cr_expect_arr_eq(members, ((uint8_t[]){0, 0, 0, 0, 2, 2, 2, 0, 2, 0, 0}), sizeof members);
        sd3_ir_close(ir);
    }
}

static void hang(void)
{
    for (;;)
        pause();
}

/* The handler stands for a lock that another thread held at the fork. */
Test(static_api, a_stuck_child_is_given_up)
{
    REQUIRE(signal(SIGCHLD, SIG_IGN) != SIG_ERR && pthread_atfork(NULL, NULL, hang) == 0);
    sd3_ir_close(open_text(FIGURE_1, NULL));
    REQUIRE(signal(SIGCHLD, SIG_DFL) != SIG_ERR);
}

static void refuse_to_fork(void)
{
    cr_assert_fail("a child was started");
}

Test(static_api, trusted_input_needs_no_child)
{
    REQUIRE(pthread_atfork(refuse_to_fork, NULL, NULL) == 0);
    sd3_ir_close(open_text(FIGURE_1, &(sd3_ir_options){.is_trusted = true}));
}

Test(static_api, sets_of_rarer_instructions)
{
    sd3_ir *ir =
        open_text("declare void @g()\n"
                  "define void @f(ptr %p, <4 x i1> %m, <4 x ptr> %v, i64 %n) personality ptr @g {\n"
                  "  %a = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 4, <4 x i1> %m, <4 "
                  "x i32> undef)\n"
                  "  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %a, <4 x ptr> %v, i32 4, "
                  "<4 x i1> %m)\n"
                  "  %b = cmpxchg ptr %p, i16 0, i16 1 monotonic monotonic\n"
                  "  %c = va_arg ptr %p, i32\n"
                  "  %d = load <vscale x 4 x i32>, ptr %p\n"
                  "  %e = alloca i8, i64 %n\n"
                  "  call void @llvm.memset.p0.i64(ptr %e, i8 0, i64 %n, i1 false)\n"
                  "  invoke void @g() to label %done unwind label %pad\n"
                  "pad:\n  %x = landingpad i32 cleanup\n  br label %done\n"
                  "done:\n  ret void\n}\n",
                  NULL);
    expect_sets(ir, 0, "%p %m *%p[0..16)? -> %a");
    expect_sets(ir, 1, "%a %v %m -> <escaped>? <hidden>?");
    expect_sets(ir, 2, "%p *%p[0..2) -> %b *%p[0..2)?");
    expect_sets(ir, 3, "%p *%p? <escaped>? -> %c *%p?");
    expect_sets(ir, 4, "%p *%p[0..)? -> %d");
    expect_sets(ir, 6, "%e %n -> %e[0..)?");
    expect_sets(ir, 7, "<escaped>? <hidden>? -> <escaped>? <hidden>?");
    const char *text;
    REQUIRE(sd3_ir_get_text(ir, 0, 7, &text) == SD3_OK);
    cr_expect_str_eq(text, "invoke void @g() to label %done unwind label %pad");
    REQUIRE(sd3_ir_get_text(ir, 0, 10, &text) == SD3_OK);
    cr_expect_str_eq(text, "ret void");
    sd3_ir_close(ir);
}

static bool add_to_counts(void *context, const sd3_ir_dependence *dependence)
{
    sd3_ir_counts *counts = context;
    for (int i = 0; i < 2; i++) {
        sd3_ir_tally *tally = i ? &counts->may : &counts->all;
        unsigned kinds = i ? dependence->may : dependence->kinds;
        tally->flow += !!(kinds & SD3_IR_FLOW);
        tally->anti += !!(kinds & SD3_IR_ANTI);
        tally->output += !!(kinds & SD3_IR_OUTPUT);
        tally->transitive += !!(kinds & SD3_IR_TRANSITIVE);
    }
    return true;
}

Test(static_api, the_baseline_visits_what_the_default_counts)
{
    succeed("clang-19 -c -emit-llvm " SUBJECTS "static/pairs.c -o ir");
    uint64_t fewer = 0;
    const sd3_ir_calls choices[] = {SD3_IR_ONE_CALL, SD3_IR_AS_CALLED, SD3_IR_MANY_CALLS};
    for (size_t i = 0; i < 3; i++) {
        sd3_ir *fast;
        sd3_ir *plain;
        REQUIRE(!sd3_ir_open("ir", &(sd3_ir_options){.jobs = 3, .calls = choices[i]}, &fast, NULL));
        REQUIRE(!sd3_ir_open("ir", &(sd3_ir_options){SD3_IR_BASELINE, .calls = choices[i]}, &plain,
                             NULL));
        sd3_ir_counts counted;
        REQUIRE(sd3_ir_count_module(fast, &counted) == SD3_OK);
        sd3_ir_counts visited = {counted.instructions};
        for (uint32_t function = 0; function < sd3_ir_function_count(plain); function++)
            REQUIRE(sd3_ir_visit(plain, function, SD3_IR_ALL, add_to_counts, &visited) == SD3_OK);
        cr_expect_arr_eq(&visited, &counted, sizeof counted);
        cr_expect_gt(counted.may.flow, fewer);
        fewer = counted.may.flow;
        sd3_ir_close(fast);
        sd3_ir_close(plain);
    }
}

static void expect_refusal(const char *text, sd3_status status, const char *message)
{
    sd3_ir *ir;
    sd3_ir_error error;
    cr_expect_eq(sd3_ir_open_buffer(text, strlen(text), "m.ll", NULL, &ir, &error), status);
    cr_expect_null(ir);
    expect_part(error.message, message);
}

Test(static_api, bad_text_is_refused_with_its_place)
{
    cr_redirect_stderr();
    expect_refusal("define void @f() {\n  %a = ptrtoaddr ptr null to i64\n}", SD3_E_SYNTAX,
                   "m.ll:2:8: error: expected instruction opcode");
    expect_refusal(
        "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %b\n}\n"
        "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n",
        SD3_E_CORRUPT, "m.ll:3:3: error: in function f: Instruction does not dominate");
    expect_refusal("\xFF\xFE;", SD3_E_SYNTAX, "UTF-16");
    expect_refusal("", SD3_E_SYNTAX, "empty");
    cr_expect_stderr_eq_str("");
    sd3_ir_close(open_text("\xEF\xBB\xBF"
                           "define void @f() {\r\n  ret void\r\n}\r\n",
                           NULL));
}

Test(static_api, damaged_bitcode_is_refused_or_read)
{
    succeed("echo 'int f(int *p) { return p[1] + *p; }' | clang-19 -g -c -emit-llvm -xc - -o ir");
    cr_redirect_stderr();
    char bytes[1 << 14];
    FILE *file = fopen("ir", "rb");
    REQUIRE(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    unsigned refused = 0;
    for (size_t at = 4; at < size; at += 23) {
        sd3_ir *ir;
        sd3_ir_error error;
        bytes[at] ^= 0x55;
        if (sd3_ir_open_buffer(bytes, size, "m.bc", NULL, &ir, &error) != SD3_OK) {
            expect_part(error.message, "m.bc: error: ");
            refused++;
        }
        sd3_ir_close(ir);
        bytes[at] ^= 0x55;
    }
    cr_expect_gt(refused, 20);
    cr_expect_stderr_eq_str("");
}
