#include "program_tables.h"

#include "base/compiler.h"
#include "settings.h"
#include "support/harness.h"
#include "table.h"

#include <math.h>

static struct row live_row(const struct results *results)
{
    bool regular = results->program->regular;
    struct measurement native = results->full.native, traced = results->full.traced;
    return (struct row){
        .cells = {{"Accesses, millions", .value = results->full.accesses / 1e6, .no_mean = true},
                  {"Native, s", .value = native.seconds, .no_mean = true},
                  {"Wall, s", .value = traced.seconds, .no_mean = true},
                  {"Wall, × native", .value = traced.seconds / native.seconds,
                   .mean_target = regular ? 5 : 18, .each_target = regular ? 20 : 40},
                  {"CPU, × native", .value = traced.cpu_seconds / native.cpu_seconds},
                  {"Native, MB", .value = native.megabytes, .no_mean = true},
                  {"Extra MB", .value = traced.megabytes - native.megabytes,
                   .each_target = regular ? 32 : 0, .no_mean = true},
                  {"Memory, × native", .value = traced.megabytes / native.megabytes,
                   .mean_target = regular ? 2.5 : 10}}};
}

static struct row binary_row(const struct results *results)
{
    struct measurement native = results->full.native, traced = results->full.traced;
    struct measurement bare = results->bare_valgrind;
    return (struct row){
        .cells = {
            {"Accesses, millions", .value = results->full.accesses / 1e6, .no_mean = true},
            {"Wall, × native", .value = traced.seconds / native.seconds, .mean_target = 70},
            {"CPU, × native", .value = traced.cpu_seconds / native.cpu_seconds},
            {"Valgrind alone, × native", .value = bare.seconds / native.seconds},
            {"Valgrind's own MB", .value = bare.megabytes - native.megabytes, .no_mean = true},
            {"Other memory, × native",
             .value = 1 + (traced.megabytes - bare.megabytes) / native.megabytes,
             .mean_target = results->program->regular ? 2.5 : 10}}};
}

static struct row nests_row(const struct results *results)
{
    const struct comparison *plain = &results->tenth;
    struct measurement nests = results->nests;
    return (struct row){
        .cells = {{"ns an access", .value = nests.seconds * 1e9 / plain->accesses},
                  {"Wall, × native", .value = nests.seconds / plain->native.seconds},
                  {"× a default run", .value = nests.seconds / plain->traced.seconds},
                  {"MB", .value = nests.megabytes, .no_mean = true},
                  {"Memory, × a default run", .value = nests.megabytes / plain->traced.megabytes}}};
}

static struct row trace_row(const struct results *results)
{
    struct measurement native = results->full.native;
    struct measurement record = results->record, replay = results->replay;
    return (struct row){
        .cells = {{"Record: wall", .value = record.seconds / native.seconds},
                  {"CPU", .value = record.cpu_seconds / native.cpu_seconds},
                  {"memory", .value = record.megabytes / native.megabytes},
                  {"wall, × live", .value = record.seconds / results->full.traced.seconds,
                   .mean_target = 1.3},
                  {"Trace, MB", .value = results->trace_bytes / 1e6, .no_mean = true},
                  {"× smaller than 12 bytes an access",
                   .value = 12 * results->full.accesses / results->trace_bytes,
                   .each_target = results->program->regular ? 1000 : 0, .more_is_better = true},
                  {"Replay: wall", .value = replay.seconds / native.seconds},
                  {"CPU", .value = replay.cpu_seconds / native.cpu_seconds},
                  {"memory", .value = replay.megabytes / native.megabytes}}};
}

static struct row library_row(const struct results *results)
{
    struct measurement native = results->library.native;
    struct measurement calls = results->calls, batches = results->batches;
    double accesses = results->library.accesses;
    return (struct row){
        .cells = {{"`sd3_access`: ns an access", .value = calls.seconds * 1e9 / accesses},
                  {"× native", .value = calls.seconds / native.seconds},
                  {"MB", .value = calls.megabytes},
                  {"`sd3_submit`: ns an access", .value = batches.seconds * 1e9 / accesses},
                  {"× native", .value = batches.seconds / native.seconds},
                  {"MB", .value = batches.megabytes}}};
}

static struct row pairwise_row(const struct results *results)
{
    struct measurement traced = results->small.traced, pairwise = results->pairwise;
    return (struct row){
        .cells = {{"Accesses, millions", .value = results->small.accesses / 1e6, .no_mean = true},
                  {"Wall, s", .value = pairwise.seconds, .no_mean = true},
                  {"ns an access", .value = pairwise.seconds * 1e9 / results->small.accesses},
                  {"Wall, × `sd3`", .value = pairwise.seconds / traced.seconds},
                  {"CPU, × `sd3`", .value = pairwise.cpu_seconds / traced.cpu_seconds},
                  {"Memory, × `sd3`", .value = pairwise.megabytes / traced.megabytes}}};
}

static struct row survey_and_build_row(const struct results *results)
{
    double build = results->traced_build.seconds;
    return (struct row){
        .cells = {{"`--survey`, × native",
                   .value = results->survey.seconds / results->full.native.seconds,
                   .mean_target = 2},
                  {"Compiling, s", .value = build, .no_mean = true},
                  {"Compiling, × native", .value = build / results->native_build.seconds,
                   .mean_target = 2.5}}};
}

static struct row scaling_row(const struct results *results)
{
    const struct comparison *full = &results->full, *tenth = &results->tenth;
    double growth = full->accesses / tenth->accesses, to_ten = 10 / growth;
    return (struct row){
        .cells = {{"Accesses, ×", .value = growth},
                  {"For 10×: native wall",
                   .value = full->native.seconds / tenth->native.seconds * to_ten},
                  {"`sd3-run` wall", .value = full->traced.seconds / tenth->traced.seconds * to_ten,
                   .mean_target = 10},
                  {"`sd3-run` memory",
                   .value = full->traced.megabytes / tenth->traced.megabytes * to_ten,
                   .mean_target = 10}}};
}

/* Amdahl's law for the analyzer, which runs beside the program and cannot finish before it. */
static double projected_seconds(struct usage usage, int cores)
{
    double program = usage.cpu_seconds - usage.own_cpu_seconds;
    double divisible = usage.own_cpu_seconds - usage.leading_cpu_seconds;
    return fmax(program, usage.leading_cpu_seconds + divisible / (cores - 1));
}

static struct row serial_row(const struct results *results)
{
    struct usage usage = results->leader_last;
    double native = results->full.native.seconds;
    return (struct row){
        .cells = {
            {"Program's CPU, × native",
             .value = (usage.cpu_seconds - usage.own_cpu_seconds) / native},
            {"Analyzer's CPU, × native", .value = usage.own_cpu_seconds / native},
            {"Serial, % of that", .value = 100 * usage.leading_cpu_seconds / usage.own_cpu_seconds},
            {"Projected wall on 8 cores, × native", .value = projected_seconds(usage, 8) / native},
            {"On 32", .value = projected_seconds(usage, 32) / native}}};
}

static void print_table(const char *title, struct row (*row_of)(const struct results *),
                        const struct results *results, size_t count)
{
    static const struct {
        const char *name;
        bool regular, held_out;
    } groups[] = {{"regular, tuning", true, false},
                  {"regular, held out", true, true},
                  {"irregular, tuning", false, false},
                  {"irregular, held out", false, true}};
    struct row *rows = allocate_zeroed(count, sizeof *rows);
    rows[0] = row_of(results);
    print_headings(title, rows);
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        size_t members = 0;
        for (size_t i = 0; i < count; i++) {
            const struct program *program = results[i].program;
            if (program->regular == groups[group].regular &&
                program->held_out == groups[group].held_out) {
                rows[members] = row_of(&results[i]);
                rows[members++].name = program->name;
            }
        }
        if (members)
            print_group(groups[group].name, rows, members);
    }
    free(rows);
}

void print_program_tables(const struct results *results, size_t count)
{
    if (count == 0)
        return;
    if (settings.subject == SUBJECT_BINARY)
        print_table("`sd3-run` on the native builds", binary_row, results, count);
    else if (settings.subject == SUBJECT_NESTS)
        print_table("`sd3-run --nests`, at a tenth of the size", nests_row, results, count);
    else
        print_table("`sd3-run`", live_row, results, count);
    if (settings.subject != SUBJECT_ALL)
        return;
    print_table("`--record` and `sd3-replay`, × native", trace_row, results, count);
    print_table("The library on one core, on up to 20 million accesses", library_row, results,
                count);
    print_table("`pairwise`, at the small size", pairwise_row, results, count);
    print_table("Surveying and compiling", survey_and_build_row, results, count);
    print_table("From a tenth of the size to the full size", scaling_row, results, count);
    print_table("The serial share, and a projection from it", serial_row, results, count);
}
