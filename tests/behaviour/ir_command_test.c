/* sd3-ir, as a user runs it. */
#include "shell.h"

#include <signal.h>
#include <string.h>

static const char program[] = "int a, b, c, d, unrelated, rare;\n"
                              "void idle(int *p, int *q) {\n"
                              "    *p = 1;\n"
                              "    d = *q;\n"
                              "}\n"
                              "int main(int argc, char **argv) {\n"
                              "    int local = argc;\n"
                              "    a = local;\n"
                              "    unrelated = 7;\n"
                              "    b = a + 1;\n"
                              "\n"
                              "    c = b * 2;\n"
                              "    if (argc > 5)\n"
                              "        rare = c;\n"
                              "    return 0;\n"
                              "}\n";

static void compile_program(void)
{
    enter_scratch_directory();
    write_file("p.c", program);
    expect_success(CLANG " -g -S -emit-llvm p.c");
}

TestSuite(ir_command, .init = compile_program, .fini = leave_scratch_directory);

static void expect_output(const char *command, const char *expected)
{
    const char *output = expect_success(command);
    cr_expect(strcmp(output, expected) == 0, "%s gave\n%s", command, output);
}

Test(ir_command, text_has_source_lines_and_may_marks)
{
    const char *text = expect_success("sd3-ir p.ll");
    expect_part(text, "2 functions, ");
    expect_part(text, "\n  p.c:10 | b = a + 1;\n");
    expect_part(text, " load a at p.c:10\n");
    expect_part(text, " at p.c:4 (may)\n");
    cr_expect(!strstr(text, "transitive ->"));
    expect_part(expect_success("mkdir away && cd away && sd3-ir - <../p.ll"), "| b = a + 1;");
}

Test(ir_command, json_lists_what_it_counts)
{
    expect_success("sd3-ir --format json --transitive -o p.json p.ll");
    expect_output(
        "jq '([.functions[].dependences[].type] | group_by(.) | map({(.[0]): length}) | add)"
        " == (.counts | with_entries(select(.value > 0))) and .counts.transitive > 0"
        " and ([.functions[].counts.flow] | add) == .counts.flow"
        " and ([.functions[].dependences[] | select(.may)] | length) == (.may_counts | add)' "
        "p.json",
        "true\n");
}

Test(ir_command, the_limit_leaves_out_the_largest_and_says_so)
{
    const char *limited = "sd3-ir --format json --limit $(sd3-ir --format json p.ll | "
                          "jq '[.functions[].dependences | length] | add - 1') -o p.json p.ll";
    expect_failure(limited, 0, "of 1 function are counted but not listed");
    expect_output("jq -c '[.functions[].listed, .unlisted.dependences == (.functions[1].counts | "
                  ".flow + .anti + .output)]' p.json",
                  "[true,false,true]\n");
    expect_part(expect_success("sd3-ir --limit 0 p.ll"), "--limit all lists them");
}

#define SLICE(options, direction)                                             \
    "sd3-ir --format json " options " p.ll | jq -c '[.functions[]." direction \
    "[]? | [.line, .may]]'"

Test(ir_command, slices_follow_values)
{
    expect_output(SLICE("--slice p.c:10", "backward"), "[[7,false],[8,false],[10,false]]\n");
    expect_output(SLICE("--slice p.c:10", "forward"), "[[10,false],[12,false],[14,false]]\n");
    expect_output(SLICE("--slice p.c:10 --backward", "forward"), "[]\n");
    expect_output(SLICE("--slice $PWD/p.c:3 --forward", "forward"), "[[3,false],[4,true]]\n");
    const char *text = expect_success("sd3-ir --slice p.c:12 --backward p.ll");
    expect_part(text, "p.c:8 | a = local;");
    cr_expect(!strstr(text, "unrelated") && !strstr(text, "rare"));
}

Test(ir_command, values_pass_from_one_call_to_the_next)
{
    write_file("p.c", "int last;\n"
                      "int swap(int x) {\n"
                      "    int old = last;\n"
                      "    last = x;\n"
                      "    return old;\n"
                      "}\n"
                      "int main(void) { return swap(1) + swap(2); }\n");
    expect_success(CLANG " -g -S -emit-llvm p.c");
    expect_output(SLICE("--slice p.c:5", "backward"), "[[3,false],[4,true],[5,false]]\n");
    expect_output(SLICE("--slice p.c:4", "forward"), "[[3,true],[4,false],[5,true]]\n");
    expect_output(SLICE("--slice p.c:5 --calls one", "backward"), "[[3,false],[5,false]]\n");
    expect_part(expect_success("sd3-ir p.ll"), "load last at p.c:3 (may, across calls)\n");
    expect_output("for calls in one auto many; do sd3-ir --format json --calls $calls p.ll | "
                  "jq -c '[.functions[] | any(.dependences[]; .across_calls)]'; done",
                  "[false,false]\n[true,false]\n[true,true]\n");
    expect_failure("sd3-ir --calls two p.ll", 2, "takes auto, one or many");
}

Test(ir_command, an_empty_slice_says_why)
{
    expect_failure("sd3-ir --slice p.c:11 p.ll", 2,
                   "no instruction is there; the nearest is on line 10");
    expect_failure("sd3-ir --slice q.c:10 p.ll", 2, "no instruction comes from that file");
    expect_failure(CLANG " -c -emit-llvm p.c && sd3-ir --slice p.c:10 p.bc", 2, "compile with -g");
}

Test(ir_command, functions_go_by_symbol_or_source_name)
{
    expect_success(CLANG " -g -c -emit-llvm -x c++ p.c");
    expect_output("for name in idle _Z4idlePiS_; do sd3-ir --format json --function $name p.bc | "
                  "jq -r '.functions[].name'; done",
                  "_Z4idlePiS_\n_Z4idlePiS_\n");
    expect_failure("sd3-ir --function absent p.bc", 2, "absent");
}

#define MARKS(profile, source, sink)                                                          \
    "sd3-ir --format json --profile " profile " p.ll | jq -c '[.functions[].dependences[] | " \
    "select(.source_line == " #source " and .sink_line == " #sink                             \
    ") | [.seen, .cannot_tell]] | unique'"

Test(ir_command, a_profile_marks_dependences)
{
    expect_success("sd3-cc -O2 p.c && sd3-run --format json -o run.json ./a.out");
    expect_output(MARKS("run.json", 8, 10), "[[true,null]]\n");
    expect_output(MARKS("run.json", 12, 14), "[[false,null]]\n");
    expect_output(MARKS("run.json", 7, 8), "[[false,\"register\"]]\n");
    expect_output(MARKS("run.json", 3, 4), "[[false,\"not_run\"]]\n");
    expect_part(expect_success("sd3-ir --profile run.json p.ll"), "load c at p.c:14 [never seen]");

    expect_success("jq '.gaps = true' run.json >gaps.json");
    expect_output(MARKS("gaps.json", 8, 10), "[[true,null]]\n");
    expect_output(MARKS("gaps.json", 12, 14), "[[false,\"gaps\"]]\n");

    expect_success("jq '.dependences |= map(select(.type == \"RAW\") | .type = \"WAR\")' run.json "
                   ">other.json");
    expect_output(MARKS("other.json", 8, 10), "[[false,null]]\n");
    expect_failure(CLANG " -c -emit-llvm p.c && sd3-ir --profile run.json p.bc", 0,
                   "has no place in a listed function");
}

Test(ir_command, a_run_shows_copies_but_not_callees)
{
    write_file("p.c", "int a[9], b[9];\n"
                      "void clear(void) { b[0] = 0; }\n"
                      "int main(int argc, char **argv) {\n"
                      "    a[1] = argc;\n"
                      "    __builtin_memcpy(b, a, sizeof a);\n"
                      "    if (argc > 5) return b[1];\n"
                      "    clear();\n"
                      "}\n");
    expect_success(
        CLANG " -g -S -emit-llvm p.c && sd3-cc p.c && sd3-run --format json -o run.json ./a.out");
    expect_output(MARKS("run.json", 4, 5), "[[true,null]]\n");
    expect_output(MARKS("run.json", 5, 6), "[[false,null]]\n");
    expect_output(MARKS("run.json", 5, 7), "[[false,\"call\"]]\n");
}

Test(ir_command, a_bad_profile_is_refused)
{
    write_file("bad.json", "{\"format\": 1,\n \"sites\": [}");
    expect_failure("sd3-ir --profile bad.json p.ll", 1, "bad.json:2:12: this is not JSON");
    expect_failure("sd3-ir --profile absent p.ll", 1, "cannot read absent");
}

Test(ir_command, names_stay_text)
{
    write_file("q\"<&.c", "int x;\nvoid f(void) __asm__(\"f\\\"\\033\\377\");\n"
                          "void f(void) { x++; } // \"\\N &lt; <b> \033[1m \xff\n");
    expect_success(CLANG " -w -g -c -emit-llvm q*.c -o q.bc");
    expect_part(expect_success("sd3-ir q.bc"), "// \"\\N &lt; <b> \\x1b[1m \\xff\n");
    expect_output("sd3-ir --format json q.bc | jq -r '.functions[] | .name, .file'",
                  "f\"\033\xef\xbf\xbd\nq\"<&.c\n");
    expect_part(expect_success("sd3-ir --format dot q.bc | dot -Tsvg"),
                "// &quot;\\N &amp;lt; &lt;b&gt; \\x1b[1m \\xff<");
}

Test(ir_command, dot_renders)
{
    const char *picture = expect_success("sd3-ir --format dot p.ll | dot -Tsvg");
    expect_part(picture, ">Entry<");
    expect_part(picture, ">b = a + 1;<");
    expect_part(picture, ">flow (may)<");
}

Test(ir_command, methods_and_jobs_agree_on_real_code)
{
    expect_success(
        "for level in -O0 -O2; do " CLANG
        " $level -w -g -c -emit-llvm -DSTB_RECT_PACK_IMPLEMENTATION "
        "-DSTB_PERLIN_IMPLEMENTATION -include stb/stb_rect_pack.h -include stb/stb_perlin.h p.c && "
        "all='sd3-ir --transitive --limit all p.bc' && $all --method baseline -o plain && "
        "grep -q 'stbrp_pack_rects at' plain && $all --method cpu -j 1 | cmp - plain && "
        "$all -j 3 | cmp - plain || exit; done");
}

Test(ir_command, failures_leave_files_alone)
{
    write_file("bad.ll", "define void @f() {\n  frobnicate\n}\n");
    write_file("kept", "old");
    expect_failure("sd3-ir -o kept bad.ll", 1, "bad.ll:2:3: error: expected instruction opcode");
    expect_output("cat kept", "old");
    expect_failure("sd3-ir absent.ll", 1, "absent.ll");
    expect_failure("sd3-ir -o p.ll p.ll", 1, "also the input");
    expect_failure("ln kept hard; sd3-ir --profile hard -o kept p.ll", 1, "also the input");
    expect_failure("sd3-ir -o /dev/full p.ll", 1, "No space left");
    expect_failure("ulimit -f 1; sd3-ir --format json -o kept p.ll", 1, "File too large");
    expect_failure("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; sd3-ir --format dot p.ll >&4", 1,
                   "Broken pipe");
    expect_failure("sd3-ir --profile pipe -o kept p.ll & exec 3>pipe; kill $!; wait $!",
                   128 + SIGTERM, "");
    expect_output("cat kept; find . -name '.sd3*'", "old");
}

Test(ir_command, the_command_line_is_checked)
{
    expect_part(expect_success("sd3-ir --help"), "--slice FILE:LINE");
    expect_part(expect_success("sd3-ir --version"), "sd3-ir ");
    expect_failure("sd3-ir", 2, "was named");
    expect_failure("sd3-ir p.ll p.ll", 2, "one too many");
    expect_failure("sd3-ir --forward p.ll", 2, "need --slice");
    expect_failure("sd3-ir --slice p.c p.ll", 2, "takes FILE:LINE");
    expect_failure("sd3-ir --method fast p.ll", 2, "--method takes");
    expect_failure("sd3-ir --format html p.ll", 2, "text, json or dot");
}
