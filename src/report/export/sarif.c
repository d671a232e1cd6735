/* sarif.c - SARIF 2.1.0: a result for each loop that matters, and each pragma that is in doubt. */
#include "report/diagnosis.h"
#include "report/export/fingerprints.h"
#include "report/export/sarif_rules.h"
#include "report/export/sarif_writer.h"
#include "report/warnings.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_RESULTS = 5000, /* As many as GitHub shows. */
    MOST_REASONS = 4
};

/* A loop with this share outside parallel loops matters even if it has nothing to gain. */
static const double notable_share = 0.01;

struct log {
    struct sarif sarif;
    struct fingerprint *fingerprints;
    bool *is_chosen;  /* This and the next are by the loops' places in the profile. */
    bool *has_pragma; /* Its pragma's outcome says more than its verdict. */
    size_t results;   /* Those over the limit too. */
    size_t unplaced;
    size_t notifications;
};

/* The reasons, then the remarks, then NULL. Their marks are numbered from 1, in this order. */
static const struct reason *reason_at(const struct diagnosis *diagnosis, size_t i)
{
    if (i < diagnosis->reasons.count)
        return &diagnosis->reasons.items[i];
    i -= diagnosis->reasons.count;
    return i < diagnosis->remarks.count ? &diagnosis->remarks.items[i] : NULL;
}

/* Review tools refuse a location with no file. */
static bool is_placed(const struct mark *mark)
{
    return is_known(mark->place.file);
}

static void add_reasons(struct sarif *sarif, const struct diagnosis *diagnosis)
{
    size_t id = 0;
    const struct reason *reason;
    for (size_t i = 0; (reason = reason_at(diagnosis, i)) != NULL; i++) {
        sd3i_add_text(sarif, "\\n", reason->message);
        sd3i_add_text(sarif, "; ", reason->extent);
        for (size_t k = 0; k < reason->mark_count; k++) {
            const struct mark *mark = &reason->marks[k];
            sd3i_emit(&sarif->json, "%s%s", k ? ", " : " (", is_placed(mark) ? "[" : "");
            sd3i_add_text(sarif, "", mark->label);
            if (is_placed(mark))
                sd3i_emit(&sarif->json, "](%zu)", ++id);
            else
                sd3i_add_text(sarif, " ", mark->place.name);
        }
        sd3i_emit(&sarif->json, "%s.", reason->mark_count ? ")" : "");
        for (size_t k = 0; k < reason->note_count; k++) {
            sd3i_add_text(sarif, " Note: ", reason->notes[k]);
            sd3i_emit(&sarif->json, ".");
        }
        sd3i_add_text(sarif, " Remedy: ", reason->remedy);
        sd3i_emit(&sarif->json, "%s", reason->remedy ? "." : "");
    }
}

static void emit_mark(struct sarif *sarif, const struct mark *mark)
{
    sd3i_emit_place(sarif, &mark->place);
    sd3i_emit(&sarif->json, ", ");
    sd3i_emit_message(sarif, mark->label);
}

static void emit_related(struct sarif *sarif, const struct diagnosis *diagnosis)
{
    size_t id = 0;
    const struct reason *reason;
    for (size_t i = 0; (reason = reason_at(diagnosis, i)) != NULL; i++) {
        for (size_t k = 0; k < reason->mark_count; k++) {
            if (!is_placed(&reason->marks[k]))
                continue;
            sd3i_emit(&sarif->json, "%s{\"id\": %zu, ", id ? ", " : ", \"relatedLocations\": [",
                      id + 1);
            emit_mark(sarif, &reason->marks[k]);
            sd3i_emit(&sarif->json, "}");
            id++;
        }
    }
    sd3i_emit(&sarif->json, "%s", id ? "]" : "");
}

/* From the source to the sink of each dependence. */
static void emit_flows(struct sarif *sarif, const struct diagnosis *diagnosis)
{
    struct json *json = &sarif->json;
    size_t count = 0;
    const struct reason *reason;
    for (size_t i = 0; (reason = reason_at(diagnosis, i)) != NULL; i++) {
        if (reason->mark_count < 2 || !is_placed(&reason->marks[0]) ||
            !is_placed(&reason->marks[1]))
            continue;
        sd3i_emit(json, "%s{", count++ ? ", " : ", \"codeFlows\": [");
        sd3i_emit_message(sarif, reason->message);
        sd3i_emit(json, ", \"threadFlows\": [{\"locations\": [{\"location\": {");
        emit_mark(sarif, &reason->marks[0]);
        sd3i_emit(json, "}}, {\"location\": {");
        emit_mark(sarif, &reason->marks[1]);
        sd3i_emit(json, "}}]}]}");
    }
    sd3i_emit(json, "%s", count ? "]" : "");
}

/* Leaves the message open. False if the log is full. */
static bool open_result(struct log *log, unsigned rule)
{
    if (log->results++ >= MOST_RESULTS)
        return false;
    sd3i_emit(&log->sarif.json, "%s{", new_line(log->results - 1));
    sd3i_emit_rule_of_result(&log->sarif.json, rule);
    sd3i_emit(&log->sarif.json, ", ");
    sd3i_open_message(&log->sarif);
    return true;
}

/* Closes the message, and leaves the result open. */
static void emit_places(struct sarif *sarif, const struct place *place,
                        const struct diagnosis *diagnosis, const struct fingerprint *fingerprint)
{
    const char *trouble =
        sd3i_source_trouble(sd3i_find_source(sarif->report->sources, place->file));
    if (is_known(place->file) && trouble)
        sd3i_emit(&sarif->json, "\\nIts file %s, so the lines here may be wrong.", trouble);
    sd3i_close_message(sarif);
    sd3i_emit(&sarif->json, ", \"locations\": [{");
    sd3i_emit_place(sarif, place);
    sd3i_emit(&sarif->json, "}], \"partialFingerprints\": {\"sd3Place/v1\": \"%s:%" PRIu32 "\"}",
              fingerprint->digest, fingerprint->occurrence);
    emit_related(sarif, diagnosis);
    emit_flows(sarif, diagnosis);
}

static void emit_fix(struct sarif *sarif, const struct planned_loop *planned)
{
    struct json *json = &sarif->json;
    sd3i_emit(json, ", \"fixes\": [{\"description\": {\"text\": \"Insert the OpenMP pragma.\"}, "
                    "\"artifactChanges\": [{");
    sd3i_emit_artifact(sarif, planned->source);
    sd3i_emit(json,
              ", \"replacements\": [{\"deletedRegion\": {\"startLine\": %" PRIu32
              ", \"startColumn\": 1, \"endColumn\": 1}, \"insertedContent\": {\"text\": ",
              planned->loop->info.line);
    sd3i_emit_string(json, planned->lines);
    sd3i_emit(json, "}}]}]}]");
}

static void add_advice(struct sarif *sarif, const struct planned_loop *planned,
                       struct diagnosis *diagnosis)
{
    for (const char *line = diagnosis->pragma; is_known(line);) {
        int length = (int)strcspn(line, "\n");
        sd3i_add_text(sarif, "\\n", sd3i_phrase(&diagnosis->phrases, "%.*s", length, line));
        line += length + (line[length] == '\n');
    }
    if (!diagnosis->pragma || !planned->reason)
        return;
    sd3i_add_text(sarif, "\\nNo fix is offered: ", planned->reason);
    if (planned->rival) {
        struct place place = sd3i_place_of_loop(planned->rival);
        sd3i_add_text(sarif, " ", sd3i_phrase_place(&diagnosis->phrases, &place));
    }
    sd3i_emit(&sarif->json, ".");
}

static void emit_loop(struct log *log, const sd3_prospect *prospect)
{
    struct sarif *sarif = &log->sarif;
    struct json *json = &sarif->json;
    const sd3_loop *loop = prospect->loop;
    const struct planned_loop *planned = &sarif->plan.loops[loop - json->profile->loops];
    if (!open_result(log, loop->verdict))
        return;
    struct diagnosis diagnosis;
    bool is_whole = sd3i_diagnose(json->profile, loop, MOST_REASONS, &diagnosis);
    sd3i_emit(json, "This loop is %s%s", sd3_verdict_name(loop->verdict),
              loop->conditional ? " (conditional)" : "");
    sd3i_add_text(sarif, " with the input ",
                  diagnosis.blocked_by ? diagnosis.blocked_by->name : NULL);
    sd3i_emit(json, ", and has %.1f%% of the %s", 100 * prospect->share,
              sarif->report->ranking->by_work ? "work" : "accesses");
    sd3i_add_text(sarif, ": ", diagnosis.trips);
    sd3i_emit(json, ".");
    add_advice(sarif, planned, &diagnosis);
    add_reasons(sarif, &diagnosis);
    for (size_t i = 0; i < diagnosis.omissions.count; i++)
        sd3i_add_text(sarif, "\\n... and ", diagnosis.omissions.items[i].message);

    struct place place = sd3i_place_of_loop(loop);
    emit_places(sarif, &place, &diagnosis, &log->fingerprints[loop - json->profile->loops]);
    if (planned->decision == INSERTED)
        emit_fix(sarif, planned);
    sd3i_emit(json, ", \"properties\": {\"verdict\": \"%s\"", sd3_verdict_name(loop->verdict));
    sd3i_emit_fraction(json, "share", prospect->share);
    sd3i_emit_fraction(json, "estimatedSpeedup", prospect->speedup);
    sd3i_emit(json, "}}");
    json->out_of_memory |= !is_whole || diagnosis.phrases.out_of_memory;
    sd3i_forget_diagnosis(&diagnosis);
}

static struct reason reason_of_finding(const sd3_profile *profile, const sd3_finding *finding,
                                       struct phrases *phrases)
{
    struct reason reason = {.message = finding->reason};
    if (finding->clause)
        reason.remedy = sd3i_phrase(phrases, "use %s", finding->clause);
    const sd3_dependence *dependence = finding->dependence;
    if (dependence) {
        reason.marks[reason.mark_count++] =
            (struct mark){sd3i_place_of_site(sd3_find_site(profile, dependence->source)),
                          source_verb(dependence->type)};
        reason.marks[reason.mark_count++] =
            (struct mark){sd3i_place_of_site(sd3_find_site(profile, dependence->sink)),
                          sink_verb(dependence->type)};
    }
    return reason;
}

static void emit_pragma(struct log *log, const sd3_pragma *pragma)
{
    struct sarif *sarif = &log->sarif;
    const sd3_profile *profile = sarif->json.profile;
    if (!open_result(log, pragma->outcome == SD3_REFUTED ? REFUTED_PRAGMA : UNDECIDED_PRAGMA))
        return;
    struct diagnosis diagnosis = {0};
    size_t count = 0;
    for (; count < pragma->finding_count && count < MOST_REASONS; count++) {
        struct reason reason =
            reason_of_finding(profile, &pragma->findings[count], &diagnosis.phrases);
        sarif->json.out_of_memory |= !ARRAY_PUSH(diagnosis.reasons, reason);
    }
    sd3i_emit(&sarif->json, "This pragma is %s", sd3_outcome_name(pragma->outcome));
    sd3i_add_text(sarif, ": ", pragma->text);
    add_reasons(sarif, &diagnosis);
    if (pragma->finding_count > count)
        sd3i_emit(&sarif->json, "\\n... and %zu more", pragma->finding_count - count);
    struct place place = sd3i_place_of_pragma(sarif->json.profile, pragma);
    emit_places(sarif, &place, &diagnosis,
                &log->fingerprints[profile->loop_count + (size_t)(pragma - profile->pragmas)]);
    sd3i_emit(&sarif->json, "}");
    sarif->json.out_of_memory |= diagnosis.phrases.out_of_memory;
    sd3i_forget_diagnosis(&diagnosis);
}

static void emit_pragmas(struct log *log, sd3_outcome outcome)
{
    const sd3_profile *profile = log->sarif.json.profile;
    for (size_t i = 0; i < profile->pragma_count; i++) {
        const sd3_pragma *pragma = &profile->pragmas[i];
        const sd3_loop *loop =
            pragma->loop ? sd3_find_loop(profile, SD3_REF_ID(pragma->loop)) : NULL;
        if (loop)
            log->has_pragma[loop - profile->loops] = true;
        if (pragma->outcome == outcome &&
            (loop ? log->is_chosen[loop - profile->loops] : !log->sarif.report->is_filtered))
            emit_pragma(log, pragma);
    }
}

static bool matters(const struct log *log, const sd3_prospect *prospect)
{
    ptrdiff_t place = prospect->loop - log->sarif.json.profile->loops;
    enum decision decision = log->sarif.plan.loops[place].decision;
    if (log->has_pragma[place] ||
        (prospect->loop->verdict == SD3_PARALLEL && decision == NOT_CONSIDERED))
        return false;
    return log->sarif.report->is_filtered || decision == INSERTED || prospect->gain >= LEAST_GAIN ||
           prospect->outer_share >= notable_share;
}

static void emit_results(struct log *log)
{
    const struct report *report = log->sarif.report;
    for (size_t i = 0; i < report->chosen_count; i++)
        log->is_chosen[report->chosen[i] - report->ranking->loops] = true;
    emit_pragmas(log, SD3_REFUTED);
    for (size_t i = 0; i < report->chosen_count && !ferror(report->output); i++) {
        const sd3_prospect *prospect = report->chosen[i];
        if (!matters(log, prospect))
            continue;
        /* One result with no file would make a review tool refuse those that have one. */
        if (is_known(prospect->loop->info.file) || !log->sarif.plan.files.count)
            emit_loop(log, prospect);
        else
            log->unplaced++;
    }
    emit_pragmas(log, SD3_UNDECIDED);
}

static void notify(struct log *log, const char *level, const char *text)
{
    sd3i_emit(&log->sarif.json, "%s{\"level\": \"%s\", ", new_line(log->notifications++), level);
    sd3i_emit_message(&log->sarif, text);
    sd3i_emit(&log->sarif.json, "}");
}

static int by_name(const void *first, const void *second)
{
    return strcmp((*(const struct source_file *const *)first)->name,
                  (*(const struct source_file *const *)second)->name);
}

static void emit_notifications(struct log *log)
{
    struct sarif *sarif = &log->sarif;
    const sd3_profile *profile = sarif->json.profile;
    struct phrases phrases = {0};
    struct warnings warnings = sd3i_find_warnings(profile, &phrases);
    for (size_t i = 0; i < warnings.count; i++)
        notify(log, "warning",
               sd3i_phrase(&phrases, "%s %s", warnings.items[i].word, warnings.items[i].text));
    if (log->results > MOST_RESULTS)
        notify(log, "note",
               sd3i_phrase(
                   &phrases, "Left out, as the log is full: %s. Filters can choose them.",
                   sd3i_phrase_count(&phrases, log->results - MOST_RESULTS, "result", "results")));
    if (log->unplaced)
        notify(log, "note",
               sd3i_phrase(&phrases, "Left out for lack of a source file: %s.",
                           sd3i_phrase_count(&phrases, log->unplaced, "loop", "loops")));
    const struct source_file **files = sarif->troubled.items;
    if (files)
        qsort((void *)files, sarif->troubled.count, sizeof *files, by_name);
    for (size_t i = 0; files && i < sarif->troubled.count; i++)
        if (i == 0 || files[i] != files[i - 1])
            notify(log, "warning",
                   sd3i_phrase(&phrases, "The file %s %s.", files[i]->name,
                               sd3i_source_trouble(files[i])));
    sarif->json.out_of_memory |= phrases.out_of_memory;
    sd3i_forget_phrases(&phrases);
}

static void emit_log(struct log *log)
{
    struct json *json = &log->sarif.json;
    sd3i_emit(json, "{\"$schema\": \"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                    "schemas/sarif-schema-2.1.0.json\",\n \"version\": \"2.1.0\", \"runs\": [{\n ");
    sd3i_emit_tool(json);
    sd3i_emit(json,
              ",\n \"columnKind\": \"utf16CodeUnits\", \"originalUriBaseIds\": {\"SRCROOT\": {");
    sd3i_emit_uri(&log->sarif, log->sarif.plan.root.path);
    sd3i_emit(json, "}},\n \"results\": [");
    emit_results(log);
    sd3i_emit(json, "],\n \"invocations\": [{\"executionSuccessful\": true, "
                    "\"toolExecutionNotifications\": [");
    emit_notifications(log);
    sd3i_emit(json, "]}]}]}\n");
}

bool sd3i_write_sarif(const struct report *report)
{
    struct log log = {{{.profile = report->profile, .output = report->output}, report}};
    log.is_chosen = calloc(report->profile->loop_count + 1, sizeof *log.is_chosen);
    log.has_pragma = calloc(report->profile->loop_count + 1, sizeof *log.has_pragma);
    if (sd3i_make_plan(report, &log.sarif.plan) && log.is_chosen && log.has_pragma)
        log.fingerprints = sd3i_make_fingerprints(report, &log.sarif.plan);
    if (log.fingerprints)
        emit_log(&log);
    bool written = log.fingerprints && !log.sarif.json.out_of_memory;
    free(log.fingerprints);
    free(log.is_chosen);
    free(log.has_pragma);
    free((void *)log.sarif.troubled.items);
    sd3i_destroy_plan(&log.sarif.plan);
    return written;
}
