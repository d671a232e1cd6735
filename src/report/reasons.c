#include "report/reasons.h"

#include "report/conflicts.h"
#include "report/formats.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DETAIL_INDENT = LOOP_INDENT + 2,
    MOST_CONFLICTS = 4,
    MOST_SCALARS = 4,
    MOST_HAZARDS_OF_A_KIND = 2
};

static void say_line(struct page *page, const char *text)
{
    sd3i_new_line(page, LOOP_INDENT);
    sd3i_say(page, "%s", text);
}

static void say_left_out(struct page *page, size_t count, size_t most, const char *singular,
                         const char *plural)
{
    if (count > most) {
        say_line(page, "... and ");
        sd3i_say_count(page, count - most, singular, plural);
    }
}

static void say_evidence(struct page *page, const char *what, struct place place)
{
    sd3i_new_line(page, DETAIL_INDENT);
    sd3i_say(page, "%-6s", what);
    sd3i_say_place_and_source(page, &place);
}

static void say_names(struct page *page, const char *source, const char *sink)
{
    if (is_known(source) && is_known(sink) && strcmp(source, sink) != 0)
        sd3i_say(page, " on %s, then reached as %s", source, sink);
    else if (is_known(source) || is_known(sink))
        sd3i_say(page, " on %s", is_known(source) ? source : sink);
}

static void say_conflict(struct page *page, const struct conflict *conflict)
{
    say_line(page, sd3_dependence_type_name(conflict->type));
    say_names(page, conflict->source->info.variable, conflict->sink->info.variable);
    sd3i_say(page, ": ");
    sd3i_say_count(page, conflict->count, "time", "times");
    sd3i_say(page, ", distance %" PRIu64, conflict->min_distance);
    if (conflict->max_distance != conflict->min_distance)
        sd3i_say(page, " to %" PRIu64, conflict->max_distance);
    say_evidence(page, conflict->type == SD3_WAR ? "read" : "write",
                 sd3i_place_of_site(conflict->source));
    say_evidence(page, conflict->type == SD3_RAW ? "read" : "write",
                 sd3i_place_of_site(conflict->sink));
}

static void say_conflicts(struct page *page, const sd3_loop *loop)
{
    struct conflicts conflicts;
    if (!sd3i_find_conflicts(page->profile, loop, &conflicts))
        page->out_of_memory = true;
    for (size_t i = 0; i < conflicts.count && i < MOST_CONFLICTS; i++)
        say_conflict(page, &conflicts.items[i]);
    say_left_out(page, conflicts.count, MOST_CONFLICTS, "more carried dependence",
                 "more carried dependences");
    free(conflicts.items);
}

static void say_hazard(struct page *page, const sd3_hazard *hazard)
{
    static const char *const descriptions[] = {
        [SD3_HAZARD_EARLY_EXIT] = "it was left early",
        [SD3_HAZARD_ORDERED_IO] = "it does input or output, whose order matters",
        [SD3_HAZARD_HIDDEN_STATE] = "it calls a function that keeps state between calls",
        [SD3_HAZARD_UNTRACED] = "it runs code that was not traced",
        [SD3_HAZARD_SYNCHRONIZES] = "it synchronizes with another thread",
        [SD3_HAZARD_LATE_FREE] = "it frees memory that an earlier iteration used",
    };
    const sd3_site *site = sd3_find_site(page->profile, hazard->site);
    say_line(page, descriptions[hazard->kind]);
    if (is_known(site->info.variable))
        sd3i_say(page, ": %s", site->info.variable);
    say_evidence(page, hazard->kind == SD3_HAZARD_LATE_FREE ? "used" : "at",
                 sd3i_place_of_site(site));
}

static void say_hazards(struct page *page, const sd3_loop *loop)
{
    size_t shown = 0;
    for (size_t i = 0; i < loop->hazard_count; i++) {
        if (i < MOST_HAZARDS_OF_A_KIND ||
            loop->hazards[i - MOST_HAZARDS_OF_A_KIND].kind != loop->hazards[i].kind) {
            say_hazard(page, &loop->hazards[i]);
            shown++;
        }
    }
    say_left_out(page, loop->hazard_count, shown, "more such place", "more such places");
}

static const char *describe_variable(const sd3_variable_info *info)
{
    bool unnameable = info->flags & SD3_VARIABLE_UNNAMEABLE;
    switch (info->role) {
    case SD3_ROLE_RECURRENCE:
        return "carries a value from one iteration to a later one";
    case SD3_ROLE_REDUCTION:
        return unnameable ? "is a reduction that no clause can name"
                          : "is a reduction that no clause can express";
    case SD3_ROLE_COUNTER:
    case SD3_ROLE_INDUCTION:
        return unnameable ? "is an induction that no clause can name"
                          : "is an induction that no clause can express";
    case SD3_ROLE_TEMPORARY:
        return unnameable ? "is reused by the iterations, and no clause can name it"
                          : "is assigned in only some iterations and may be read after the loop";
    default:
        return "is assigned in the loop, in a way that the tracer could not classify";
    }
}

static void say_variable_line(struct page *page, const sd3_loop *loop, const char *what,
                              uint32_t line)
{
    if (line && is_known(loop->info.file))
        say_evidence(page, what, (struct place){.file = loop->info.file, .line = line});
}

static void say_variables(struct page *page, const sd3_loop *loop)
{
    size_t blocking = 0;
    for (sd3_verdict verdict = SD3_SERIAL; verdict != SD3_PARALLEL; verdict--) {
        for (size_t i = 0; i < loop->variable_count; i++) {
            const sd3_variable_info *info = &loop->variables[i].info;
            if (loop->variables[i].verdict != verdict || blocking++ >= MOST_SCALARS)
                continue;
            say_line(page, info->role == SD3_ROLE_RECURRENCE ? "RAW: " : "");
            sd3i_say(page, "%s %s", info->name, describe_variable(info));
            say_variable_line(page, loop, "write", info->write_line);
            say_variable_line(page, loop, "read", info->read_line);
        }
    }
    say_left_out(page, blocking, MOST_SCALARS, "more such variable", "more such variables");
}

static void say_clauses(struct page *page, const sd3_loop *loop)
{
    if (loop->pragma) {
        say_line(page, loop->pragma);
        return;
    }
    for (size_t i = 0; i < loop->clause_count; i++) {
        if (i == 0)
            say_line(page, "given");
        sd3i_say(page, " %s", loop->clauses[i]);
    }
    if (loop->info.form != SD3_FORM_OTHER)
        say_line(page, "no pragma: OpenMP would not set its counter when it has no iteration");
    else if (is_known(loop->info.file))
        say_line(page, "no pragma: the loop is not known to have a form that OpenMP takes");
}

static void say_rounding(struct page *page, const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->variable_count; i++) {
        const sd3_variable_info *info = &loop->variables[i].info;
        if (info->role == SD3_ROLE_REDUCTION && info->flags & SD3_VARIABLE_FLOATING &&
            (info->op == SD3_OP_ADD || info->op == SD3_OP_MULTIPLY)) {
            say_line(page, "note: ");
            sd3i_say(page, "%s is a floating-point reduction, so its rounding will change",
                     info->name);
        }
    }
}

void sd3i_explain_loop(struct page *page, const sd3_loop *loop)
{
    if (loop->verdict == SD3_PARALLEL) {
        say_clauses(page, loop);
        say_rounding(page, loop);
        return;
    }
    if (loop->verdict == SD3_RENAMABLE)
        say_line(page, "only reused storage orders it: it needs a copy, or a buffer per thread");
    say_variables(page, loop);
    const sd3_dependence *first = loop->dependences;
    if (loop->dependence_count && first->carried && first->type == SD3_RAW) {
        say_conflicts(page, loop);
        say_hazards(page, loop);
    } else {
        say_hazards(page, loop);
        say_conflicts(page, loop);
    }
    if (loop->verdict == SD3_UNKNOWN && loop->most_iterations < 2)
        say_line(page, "it never ran two iterations, so it could show no dependence");
    if (loop->verdict == SD3_UNKNOWN && !page->profile->complete)
        say_line(page, "the run is incomplete, so a dependence may have been missed");
}
