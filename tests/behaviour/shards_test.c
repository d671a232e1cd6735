/* shards_test.c - sd3-replay with --shard, in several passes, and under MPI. */
#include "shell.h"

#include "support/harness.h"
#include "support/random.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define JSON "sd3-replay --format json "
/* The session gets half of so low a limit, and the trace needs about three times that. */
#define TIGHT JSON "--jobs 1 --memory-limit 6M "
#define SAME " | cmp - whole.json"

enum {
    HEAP = 1 << 28,
    WORDS = 200000
};

/* A parallel loop and a serial one. With `is_lopsided`, the first of two shards gets few bytes. */
static void write_trace(const char *path, bool is_lopsided)
{
    const uint64_t unit = 7 << 12;
    struct random random = {1};
    FILE *trace = fopen(path, "w");
    REQUIRE(trace != NULL);
    fputs("loop fill file=a.c line=3\nloop mix file=a.c line=7\nbegin fill\n", trace);
    for (unsigned i = 0; i < 100; i++)
        fprintf(trace, "iter\nwrite init %u 4000\n", HEAP + i * 4000);
    fputs("end\nbegin mix\n", trace);
    for (unsigned i = 0; i < WORDS / 4; i++) {
        uint64_t address = HEAP + random_below(&random, WORDS) * 8;
        address += is_lopsided ? (address / unit + 1) * unit : 0;
        fprintf(trace, "iter\n%s %" PRIu64 " 8\n", random_one_in(&random, 2) ? "read r" : "write w",
                address);
    }
    fputs("end\n", trace);
    REQUIRE(fclose(trace) == 0);
}

static void set_up(void)
{
    enter_scratch_directory();
    write_trace("t", false);
    /* The ranks talk through shared memory alone. */
    REQUIRE(setenv("UCX_TLS", "self,sm", true) == 0 && setenv("TMPDIR", ".", true) == 0);
    expect_success(JSON "--record t.zst -o whole.json t");
}

static size_t lines_in(const char *text)
{
    size_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static void expect_one_line(const char *command, int status, const char *part)
{
    struct result result = shell(command);
    cr_expect(result.status == status && lines_in(result.err) == 1, "%s: status %d: %s", command,
              result.status, result.err);
    expect_part(result.err, part);
}

TestSuite(shards, .init = set_up, .fini = leave_scratch_directory);

Test(shards, merge_into_the_whole_profile)
{
    expect_success(JSON "--shard 0/3 -o 0.json t.zst && " JSON
                        "--shard 1/3 -j2 -o 1.json t && " JSON
                        "--shard 2/3 --engine pairwise -o 2.json - <t.zst");
    expect_success("sd3-report --format json 2.json 0.json 1.json" SAME);
    expect_success(JSON "--shard 0/1 t" SAME);
    cr_expect_str_eq(expect_success("sd3-report --format json 0.json 1.json 2>/dev/null | jq -c "
                                    "'[.loops[].verdict]'"),
                     "[\"unknown\",\"serial\"]\n");
    expect_failure("sd3-report 0.json 1.json 1.json 2.json", 1, "1.json");
    expect_success("sed 's/^write init 268435456 /write init 268435455 /' t >u && " JSON
                   "--shard 1/3 -o other.json u");
    expect_failure("sd3-report 0.json other.json 2.json", 1, "events");
}

/* Ids go by first use, so the two traces have the same events. */
Test(shards, of_traces_whose_names_are_swapped_do_not_merge)
{
    write_file("u", "begin l\nwrite a 0 8\nwrite b 28672 8\nend\nbegin m\nread c 0 32768\nend\n");
    expect_success(JSON
                   "--shard 0/2 -o 0.json u && sed 's/ a / B /; s/ b / a /; s/B/b/' u | " JSON
                   "--shard 1/2 -o sites.json - && sed 's/ l$/ M/; s/ m$/ l/; s/M/m/' u | " JSON
                   "--shard 1/2 -o loops.json -");
    expect_failure("sd3-report 0.json sites.json", 1, "have different sites");
    expect_failure("sd3-report 0.json loops.json", 1, "have different loops");
}

Test(shards, with_followers_are_exact_too)
{
    expect_success(JSON "--nests --states -o whole.json t && for i in 0 1; do " JSON
                        "--nests --states --shard $i/2 -o $i.json t; done");
    expect_success("sd3-report --format json 1.json 0.json" SAME);
    expect_success(JSON "--shard 1/2 -o 1.json t");
    expect_failure("sd3-report 0.json 1.json", 1, "1.json");
}

Test(shards, a_trace_that_does_not_fit_takes_several_passes)
{
    expect_one_line(TIGHT "t.zst" SAME, 0, "--memory-limit of 6 MiB, so it took");
    expect_one_line("cat t | " TIGHT "-" SAME, 0, "passes");
    expect_one_line(TIGHT "--record again.zst t" SAME " && cmp again.zst t.zst", 0, "passes");
    expect_success(JSON "--loop a.c:7 -o whole.json t");
    expect_one_line(TIGHT "--loop a.c:7 t" SAME, 0, "passes");
}

Test(shards, passes_take_no_more_jobs_than_fit)
{
    expect_one_line(JSON "--jobs 4 --memory-limit 10M t.zst" SAME, 0, "passes");
}

Test(shards, a_shard_is_divided_again_as_it_needs)
{
    write_trace("t", true);
    expect_success(JSON "-o whole.json t");
    expect_one_line(TIGHT "t" SAME, 0, "passes");
    expect_success(JSON "--shard 1/2 -o whole.json t");
    expect_one_line(TIGHT "--shard 1/2 t" SAME, 0, "passes");
}

Test(shards, a_flaw_in_the_trace_is_told_once_in_all_passes)
{
    expect_failure("echo nonsense >>t; " JSON "-o whole.json t", 1, "nonsense");
    struct result result = shell(TIGHT "-o passes.json t");
    cr_expect(result.status == 1 && lines_in(result.err) == 2, "%s", result.err);
    expect_success("cat passes.json" SAME);
}

Test(shards, so_is_an_event_that_the_analysis_refuses)
{
    struct result result =
        shell("seq -f 'variable mix name=v%.0f role=reduction op=+' 4097 >>t; " TIGHT "t");
    cr_expect(result.status == 1 && lines_in(result.err) == 3, "%s", result.err);
    expect_part(result.err, "more than 4096 variables");
}

static void expect_incomplete(const char *command, const char *cause)
{
    expect_one_line(command, 1, cause);
    cr_expect_str_eq(expect_success("jq .complete part.json && rm part.json"), "false\n");
}

Test(shards, what_no_passes_can_help_is_reported_as_incomplete)
{
    expect_incomplete(TIGHT "--states -o part.json t", "--states cannot take several passes");
    expect_incomplete("cat t 2>/dev/null | TMPDIR=missing " TIGHT "-o part.json -",
                      "<stdin> cannot be kept in $TMPDIR for further passes: No such file");
    expect_incomplete("seq -f 'hazard s%g untraced' 100000 >sites && " TIGHT "-o part.json sites",
                      "passes would not fit either");
}

Test(shards, ranks_that_cannot_join_write_no_reports)
{
    expect_one_line("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=0 sd3-replay -o out t", 1,
                    "it is one of 2 ranks, but its launcher is not MPICH's");
    expect_failure("PMI_SIZE=2 PMI_RANK=0 sd3-replay -o out t", 1, "it is one of 2 ranks, but");
    expect_success("test ! -e out && export PMI_SIZE=2 PMI_RANK=1 && SD3_MPI=0 " JSON "t" SAME
                   " && " JSON "--shard=0/1 t" SAME);
    expect_success("! ldd \"$(command -v sd3-replay)\" | grep mpi");
}

#ifdef MPIEXEC
#define RANKS "timeout 100 " MPIEXEC " -launcher fork -hosts 127.0.0.1 -iface lo "

TestSuite(mpi, .init = set_up, .fini = leave_scratch_directory);

Test(mpi, gives_the_report_of_one_process)
{
    expect_success(RANKS "-n 3 " JSON "--record again.zst t" SAME " && cmp again.zst t.zst");
    expect_success("sd3-replay --hottest 1 t >one 2>/dev/null && " RANKS
                   "-n 2 sd3-replay --hottest 1 -o two t 2>/dev/null && cmp one two");
    expect_one_line(RANKS "-n 2 sd3-replay --require-parallel a.c:3 --require-parallel a.c:7 t", 3,
                    "a.c:7");
    expect_failure(RANKS "-n 2 " JSON "--jobs 1 --memory-limit 4M t.zst" SAME, 0, "passes");
    expect_one_line("sd3-replay --dump t >one && " RANKS "-n 2 sd3-replay --dump t | cmp - one", 0,
                    "only rank 0 works");
}

Test(mpi, its_own_warnings_stay_out_of_the_report)
{
    expect_failure("UCX_WARN_UNUSED_ENV_VARS=y UCX_NO_SUCH_SETTING=1 " RANKS "-n 2 " JSON "t" SAME,
                   0, "");
}

Test(mpi, a_script_may_keep_its_ranks_apart)
{
    expect_success(RANKS "-n 2 sh -c '" JSON "--shard $PMI_RANK/$PMI_SIZE -o $PMI_RANK.json t' && "
                         "sd3-report --format json 0.json 1.json" SAME);
}

Test(mpi, errors_are_told_once)
{
    expect_one_line(RANKS "-n 3 sd3-replay missing", 1, "cannot read missing");
    expect_one_line(RANKS "-n 2 sd3-replay -", 2, "it must be a file");
    expect_one_line(RANKS "-n 2 sd3-replay -o missing/out t", 1, "missing/out");
    cr_expect_str_eq(expect_success(RANKS "-n 2 sd3-replay --jobs 0 t 2>&1 | grep -c -e --jobs"),
                     "1\n");
    expect_one_line("echo nonsense >>t; " RANKS "-n 2 " JSON "-o two t", 1, "nonsense");
    expect_success(JSON "t 2>/dev/null | cmp - two");
}

Test(mpi, a_rank_that_fails_or_differs_fails_the_job)
{
    expect_one_line(RANKS "-n 1 sd3-replay -o out t : -n 1 sd3-replay -o out missing", 1,
                    "rank 1: sd3-replay: cannot read missing");
    expect_one_line("sed 4,5d t >u; " RANKS "-n 1 sd3-replay -o out t : -n 1 sd3-replay -o out u",
                    1, "rank 1");
    expect_success("test ! -e out");
}

Test(mpi, a_rank_that_never_joins_fails_the_job_but_a_late_one_does_not)
{
    expect_success(RANKS "-n 1 " JSON "t : -n 1 sh -c 'sleep 0.6; " JSON "t'" SAME);
    if (access("/proc/thread-self/children", R_OK) != 0)
        cr_skip_test("this kernel does not list a process's children");
    struct result result = shell(RANKS "-n 2 sd3-replay -o out t : -n 1 true");
    cr_expect_neq(result.status, 0);
    expect_part(result.err, "another rank ended before it had joined");
    expect_success("test ! -e out");
}

/* The second rank joins, and then waits for a writer to the pipe that it is to take loops from. */
Test(mpi, a_dead_rank_fails_the_job)
{
    struct result result =
        shell("mkfifo pipe; " RANKS "-n 1 sd3-replay -o out t : -n 1 sh -c "
              "'echo $$ >pid; exec sd3-replay --hottest 1 --from-survey pipe t' & "
              "exec 3>pipe; kill -KILL $(cat pid); wait $!");
    cr_expect(result.status != 0 && result.status != 124, "status %d", result.status);
    expect_success("test ! -e out");
}

/* Opening the pipe shows that the first rank is about to start. */
Test(mpi, an_interrupted_rank_fails_the_job)
{
    write_file("endless", "begin l\nrepeat 1000000000000\niter\nwrite w 0 8\nend-repeat\nend\n");
    struct result result =
        shell("mkfifo pipe; printf kept >out; " RANKS "-n 2 sh -c 'echo $$ >pid$PMI_RANK; "
              "exec sd3-replay --engine pairwise -o out --record pipe endless' & "
              "exec 3<pipe; kill $(cat pid0); wait $!");
    cr_expect(result.status != 0 && result.status != 124, "status %d", result.status);
    cr_expect_str_eq(expect_success("cat out"), "kept");
}
#endif
