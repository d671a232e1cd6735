/* Input at each stated limit is reported on, and input just past it is refused, both under caps on
   memory and processor time. The caps are loose: they catch growth that is out of proportion. */
#include "shell.h"

#include "support/harness.h"

#include <stdarg.h>
#include <sys/resource.h>

TestSuite(limits, .init = enter_scratch_directory, .fini = leave_scratch_directory);

enum {
    LITTLE = 64, /* MiB of address space. */
    MUCH = 768
};

#define REPLAY "sd3-replay --jobs 1 "
#define TWO_TRIPS "begin l\\niter\\nwrite s 0 8\\niter\\nread s 0 8\\nend\\n"

/* It lasts until the next call. */
__attribute__((format(printf, 2, 3))) static const char *capped(int mebibytes, const char *command,
                                                                ...)
{
    static char whole[2000];
    int start = snprintf(whole, sizeof whole, "ulimit -v %d; ulimit -t 20; ", mebibytes << 10);
    va_list arguments;
    va_start(arguments, command);
    vsnprintf(whole + start, sizeof whole - start, command, arguments);
    va_end(arguments);
    return whole;
}

/* `source` prints a trace. The jq filter must make this line of its profile, before and after
   saving. */
static void expect_profile(int mebibytes, const char *source, const char *filter,
                           const char *expected)
{
    expect_success(capped(mebibytes, "{ %s; } | " REPLAY "--format json -o p.json -", source));
    expect_success(capped(mebibytes, "sd3-report --format json p.json | cmp - p.json"));
    cr_expect_str_eq(expect_success(capped(MUCH, "jq -j '%s | tojson' p.json", filter)), expected);
}

static void expect_reports(int mebibytes, const char *source, const char *filter,
                           const char *expected)
{
    expect_profile(mebibytes, source, filter, expected);
    expect_success(capped(mebibytes, "for format in text html dot sarif patch; do "
                                     "sd3-report --format $format -o report p.json || exit; done"));
}

static void expect_refusal(int mebibytes, const char *source, const char *error)
{
    expect_failure(capped(mebibytes, "{ %s; } | " REPLAY "-", source), 1, error);
}

Test(limits, depth)
{
    expect_reports(MUCH,
                   "yes 'begin l\niter\nwrite s 0 8' | head -n 3000000; yes end | head -n 1000000",
                   "[.loops[0].invocations, .dependences[0].count]", "[1000000,999999]");
    expect_refusal(MUCH, "yes 'begin l'", "<stdin>:1000001: loops are nested more than 1000000");
}

Test(limits, many_loops_nested)
{
    expect_reports(MUCH,
                   "awk 'BEGIN { for (i = 1; i <= 30000; i++) print \"loop\", i, \"file=a.c "
                   "form=for line=\" i, \"parent=\" i - 1 \"\\nbegin\", i, \"\\niter\\niter\" }'; "
                   "yes end | head -n 30000",
                   ".loops | length", "30000");
}

/* Each site's loop is found by way of all the later ones. */
Test(limits, long_chain_of_loops_that_never_ran)
{
    expect_profile(MUCH,
                   "awk 'BEGIN { n = 200000; print \"begin\", n; for (i = 0; i < n; i++) print "
                   "\"loop\", i, \"parent=\" i + 1; for (i = 0; i < n / 4; i++) print \"site\", i, "
                   "\"loop=\" i \"\\nread\", i, \"0 1\"; print \"end\" }'",
                   "[.sites[].loop] | unique", "[0]");
}

Test(limits, loops_that_are_their_own_parents)
{
    expect_reports(LITTLE,
                   "printf 'loop l parent=l\\nloop a parent=b\\nloop b parent=a\\n"
                   "site s loop=a\\n" TWO_TRIPS "'",
                   "[.loops[0].parent, .sites[0].loop, .loops[0].verdict]",
                   "[null,null,\"serial\"]");
}

Test(limits, open_calls)
{
    expect_success(capped(MUCH, "yes 'call c' | head -n 1000000 | " REPLAY "--nests -"));
    struct result result = shell(capped(MUCH, "{ printf '" TWO_TRIPS "'; yes 'call c'; } | " REPLAY
                                              "--nests --format json -"));
    cr_expect_eq(result.status, 1);
    expect_part(result.err, "more than 1000000 calls are open\n<stdin>:100");
    expect_part(result.out, "\"complete\": false");
    expect_part(result.out, "\"verdict\": \"serial\"");
}

Test(limits, the_place_in_a_binary_trace_is_a_block)
{
    expect_success("yes 'call c' | head -n 1100000 | " REPLAY "--record calls.zst -");
    expect_failure(capped(MUCH, REPLAY "--nests calls.zst"), 1,
                   "calls are open\ncalls.zst: the cause is in block ");
}

Test(limits, access_size)
{
    expect_reports(LITTLE,
                   "printf 'begin l\\niter\\nwrite s 0 0x1000000000000\\niter\\n"
                   "read s 0 0x1000000000000\\nend\\nfree 0 0xffffffffffffffff\\n'",
                   ".dependences[0].bytes", "281474976710656");
    expect_refusal(LITTLE, "echo read s 0 0x1000000000001",
                   "<stdin>:1: one access is larger than 2^48 bytes");
}

Test(limits, bytes_of_a_dependence)
{
#define REREADS(times)                                  \
    "printf 'write s 0 0x1000000000000\\nrepeat " times \
    "\\nread s 0 0x1000000000000\\nend-repeat\\n'"
    expect_reports(LITTLE, REREADS("65535"), ".dependences[0].count", "65535");
    expect_refusal(LITTLE, REREADS("65536"), "a dependence stands for 2^64 bytes or more\n");
}

Test(limits, iterations)
{
    expect_reports(
        LITTLE,
        "printf 'strided l 0x10000000000\\nwrite s 8 8 step=8\\nread s 0 8 step=8\\nend\\n'",
        "[.loops[0].iterations, .dependences[0].count]", "[1099511627776,1099511627775]");
    expect_refusal(LITTLE, "printf 'strided l 0x10000000001\\nend\\n'",
                   "<stdin>:1: a strided loop has more than 2^40 iterations");
    expect_refusal(LITTLE, "printf 'begin a\\niter\\nstrided l 0x10000000000\\nend\\nend\\n'",
                   "more than 2^40 iterations\n<stdin>:4: the cause is on this line or before it");
}

Test(limits, events_in_all)
{
#define OFTEN(times, block) "printf 'repeat " times "\\n" block "\\nend-repeat\\n'"
#define LONGEST "strided l 0x10000000000"
    static const char error[] = "the run has 2^63 events or more";
    expect_reports(LITTLE, OFTEN("0x7fff00", LONGEST "\\nend"),
                   ".loops[0].iterations / 1099511627776", "8388352");
    expect_refusal(LITTLE, OFTEN("0x800000", LONGEST "\\nend"), error);
    expect_refusal(
        LITTLE, OFTEN("0x10000000000", "repeat 0x10000000000\\nbegin l\\nend\\nend-repeat"), error);
    expect_refusal(LITTLE, OFTEN("0x10000000000", "repeat 0x10000000000\\nread s 0 8\\nend-repeat"),
                   error);
    expect_refusal(LITTLE, "yes 'nest a\niter 1024\nbegin b\niter 0xff00000000\nend\nend'", error);
}

Test(limits, ids)
{
    expect_reports(256, "printf 'site s id=3999999\\n" TWO_TRIPS "'", ".loops[0].verdict",
                   "\"serial\"");
    expect_reports(MUCH, "printf 'loop l id=499999\\nthread 999999\\n" TWO_TRIPS "'",
                   ".loops[0].verdict", "\"serial\"");
    expect_refusal(LITTLE, "echo site s id=4000000", "<stdin>:1: too many sites");
    expect_refusal(LITTLE, "echo loop l id=500000", "<stdin>:1: too many loops");
    expect_refusal(LITTLE, "echo thread 1000000", "<stdin>:1: too many threads");
    expect_refusal(MUCH, "seq -f 'loop %.0f' inf", "<stdin>:500001: too many loops");
}

Test(limits, many_sites_read_one_address)
{
    expect_reports(MUCH, "seq -f 'read %.0f 0 8' 50000; echo write s 0 8", ".dependences | length",
                   "50000");
}

Test(limits, states_of_many_sites)
{
    cr_expect_str_eq(
        expect_success(capped(MUCH, "awk 'BEGIN { print \"begin l\"; for (i = 0; i < 200000; i++) "
                                    "print \"write\", i, 8 * i, 8; print \"end\" }' | " REPLAY
                                    "--states --format json - | grep -o 'write_first[^,]*'")),
        "write_first\": 1600000\n");
}

Test(limits, variables)
{
#define VARIABLES(count)                                        \
    "seq -f 'variable l name=v%.0f role=reduction op=+' " count \
    "; printf 'begin l\\niter\\niter\\nend\\n'"
    expect_reports(LITTLE, VARIABLES("4096"), ".loops[0].clauses | length", "4096");
    expect_refusal(LITTLE, VARIABLES("inf"), "a loop has more than 4096 variables\n<stdin>:4097: ");
}

Test(limits, streams)
{
#define STREAMS(count) \
    "echo strided l 1000; seq -f 'write s %.0f000000 8 step=8' " count "; echo end"
    expect_reports(LITTLE, STREAMS("4096"), ".accesses", "4096000");
    expect_refusal(LITTLE, STREAMS("inf"),
                   "<stdin>:4098: a strided loop has more than 4096 streams");
}

Test(limits, nests)
{
#define LEVELS(count)                                                   \
    "printf 'nest l\\niter 2\\n'; seq -f 'begin %.0f\niter 2' 2 " count \
    "; echo write s 0 8; yes end | head -n " count
#define EVENTS(count) "printf 'nest l\\niter 2\\n'; seq -f 'read s %.0f00 8' 4 " count "; echo end"
    expect_reports(LITTLE, LEVELS("8"), ".accesses", "256");
    expect_refusal(LITTLE, LEVELS("9"), "<stdin>:28: a nest is more than 8 loops deep");
    expect_reports(LITTLE, EVENTS("8192"), ".accesses", "16378");
    expect_refusal(LITTLE, EVENTS("inf"), "<stdin>:8193: a nest has more than 8192 events");
}

Test(limits, repeats)
{
#define BRACKETS(count) \
    "yes repeat 30 | head -n " count "; echo write s 0 1; yes end-repeat | head -n " count
#define TIMES(count) \
    "printf 'begin l\\nrepeat " count "\\niter\\nwrite s 0 8\\nend-repeat\\nend\\n'"
    expect_reports(LITTLE, BRACKETS("8"), ".accesses", "656100000000");
    expect_refusal(LITTLE, BRACKETS("9"), "<stdin>:9: repeats are nested more than 8 deep");
    expect_reports(LITTLE, TIMES("0x10000000000"), ".loops[0].iterations", "1099511627776");
    expect_refusal(LITTLE, TIMES("0x10000000001"), "<stdin>:2: a repeat needs 1 to 2^40 times");
}

#define LETTERS(count) "head -c " count " /dev/zero | tr '\\0' x"

Test(limits, names)
{
    expect_reports(LITTLE,
                   "n=$(" LETTERS("65535") "); printf 'loop l name=%s file=%s function=%s line=1\\n"
                                           "site s name=%s file=%s variable=%s line=2\\nvariable l "
                                           "name=%s role=recurrence\\n" TWO_TRIPS
                                           "read %s 0 1\\n' $n $n $n $n $n $n $n $n",
                   "[.sites[].name, .loops[0].file | length]", "[65535,65535,65535]");
    expect_refusal(LITTLE, "printf 'begin '; " LETTERS("65536"),
                   "<stdin>:1: a name is longer than 65535 bytes");
    expect_refusal(LITTLE, "printf 'site s file='; " LETTERS("65536"),
                   "<stdin>:1: a value is longer than 65535 bytes");
}

Test(limits, lines)
{
    expect_profile(LITTLE, "printf '#'; " LETTERS("2097151") "; echo; echo read s 0 8", ".accesses",
                   "1");
    expect_refusal(LITTLE, "printf '#'; " LETTERS("2097152"),
                   "<stdin>:1: the line is longer than 2 MiB");
    expect_refusal(LITTLE, "echo; tr '\\0' x </dev/zero",
                   "<stdin>:2: the line is longer than 2 MiB");
}

/* The sixth byte gives the window, and then one block holds the text as it is. */
#define FRAME(window) "printf '\\050\\265\\057\\375\\000" window "\\131\\000\\000read s 0 8\\n'"

Test(limits, zstd_window)
{
    expect_profile(256, FRAME("\\210"), ".accesses", "1");
    expect_refusal(LITTLE, FRAME("\\211"), "needs a window of more than 128 MiB");
    expect_refusal(LITTLE, FRAME("\\250"), "<stdin>: a zstd frame is corrupt or needs a window");
}

Test(limits, text_that_decompresses_to_more_than_the_memory)
{
    expect_success("{ yes \"#$(printf %0100d 0)\" | head -n 1000000; yes '' | head -n 10000000; "
                   "echo read s 0 8; } | zstd -1 >small.zst");
    expect_profile(LITTLE, "cat small.zst", ".accesses", "1");
}

Test(limits, saved_profiles)
{
#define PROFILE(rest)                                                                            \
    "{ printf '{\"format\": 1, \"complete\": true, \"sites\": [], \"dependences\": [], '; " rest \
    "; echo '}'; } | sd3-report -"
#define BRACES(count)                                                                            \
    "printf '\"loops\": [], \"x\": {\"y\": '; yes [ | head -n " count "; yes ] | head -n " count \
    "; echo '}'"
    expect_success(capped(LITTLE, PROFILE(BRACES("63"))));
    expect_failure(capped(LITTLE, PROFILE(BRACES("1000000"))), 1,
                   "<stdin>:64:1: this is not JSON: nesting too deep");
    expect_failure(
        capped(LITTLE, PROFILE("echo '\"loops\": ['; yes {}, | head -n 500000; echo {}]")), 1,
        ".loops: has more than 500000 items");
    expect_failure(capped(LITTLE, "yes | sd3-report -"), 1, "<stdin> is no profile");
}

/* It needs about 40 MiB. */
#define WRITE_SCATTERED                                                                  \
    "awk 'BEGIN { print \"begin l\"; for (i = 0; i < 200000; i++) print \"iter\\nbegin " \
    "m\\niter\\nwrite w\", int(rand() * 3000000) * 8, 8, \"\\nend\"; print \"end\" }' >t"

Test(limits, a_replay_stays_below_its_memory_limit_as_a_whole)
{
    expect_success(WRITE_SCATTERED);
    expect_failure("sd3-replay --jobs 2 --memory-limit 24M t", 0, "passes");
    struct rusage used;
    REQUIRE(getrusage(RUSAGE_CHILDREN, &used) == 0);
    cr_expect_leq(used.ru_maxrss, 24 << 10, "%ld KiB", used.ru_maxrss);
}

Test(limits, a_replay_stays_exact_in_few_addresses)
{
    expect_success(WRITE_SCATTERED " && " REPLAY "--format json -o whole.json t");
    expect_failure(capped(24, "sd3-replay --format json t | cmp - whole.json"), 0, "passes");
    expect_failure(capped(24, "cat t | sd3-replay -"), 1, "give a file, or give --memory-limit");
}
