#include "report/explanation.h"
#include "report/conflicts.h"
#include "report/evidence.h"
#include "report/formats.h"
#include "report/paths.h"
#include "report/quote.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
enum {
    MOST_PASSAGES = 2
};
static void sd3i_say_path(struct page *page, uint32_t context, size_t length)
{
    struct phrases phrases = {0};
    sd3i_say(page, "%s", sd3i_phrase_path(&phrases, page->profile, context, length));
    page->out_of_memory |= phrases.out_of_memory;
    sd3i_forget_phrases(&phrases);
}
static void say_call(struct page *page, sd3_ref call, const char *leads_to, const char *verb)
{
    if (!call)
        return;
    struct place place = sd3i_place_of_site(sd3_find_call(page->profile, SD3_REF_ID(call)));
    sd3i_say_detail(page, "call");
    sd3i_say_place(page, &place);
    sd3i_say(page, ", in the loop, leads to %s%s", leads_to, verb);
    sd3i_quote_source(page, &place, QUOTE_INDENT);
}

static void say_passages(struct page *page, const sd3_dependence *dependence)
{
    const sd3_dependence_detail *detail = dependence->detail;
    for (size_t i = 0; i < detail->passage_count && i < MOST_PASSAGES; i++) {
        const sd3_passage *passage = &detail->passages[i];
        if (passage->source_call == passage->sink_call) {
            say_call(page, passage->sink_call, "both", "");
            continue;
        }
        say_call(page, passage->source_call, "the earlier ", source_verb(dependence->type));
        say_call(page, passage->sink_call, "the later ", sink_verb(dependence->type));
    }
    if (detail->passage_count > MOST_PASSAGES) {
        sd3i_say_detail(page, "... and ");
        sd3i_say_count(page, detail->passage_count - MOST_PASSAGES, "more way", "more ways");
        sd3i_say(page, " through the loop's calls");
    }
}

/* NULL unless the loop's indices are the values of one known variable. */
static const char *name_of_counter(const sd3_loop *loop)
{
    const char *name = NULL;
    size_t count = 0;
    for (size_t i = 0; i < loop->variable_count; i++) {
        if (loop->variables[i].info.role == SD3_ROLE_COUNTER) {
            name = loop->variables[i].info.name;
            count++;
        }
    }
    return count == 1 && !(loop->detail->ran & SD3_RAN_UNINDEXED) ? name : NULL;
}

static void say_occasion(struct page *page, const sd3_loop *loop, const char *verb,
                         const sd3_occasion *occasion)
{
    const char *counter = name_of_counter(loop);
    sd3i_new_line(page, DETAIL_INDENT + 2);
    sd3i_say(page, "%-6s", verb);
    if (counter)
        sd3i_say(page, "at %s = %" PRId64, counter, occasion->index);
    else
        sd3i_say(page, "in iteration %" PRId64, occasion->index);
    if (occasion->context) {
        sd3i_say(page, ", called from ");
        sd3i_say_path(page, occasion->context, WHOLE_PATH);
    }
}

static void sd3i_say_witness(struct page *page, const sd3_loop *loop,
                             const sd3_dependence *dependence)
{
    if (!dependence->detail)
        return;
    say_passages(page, dependence);
    const sd3_witness *witness = &dependence->detail->witness;
    sd3i_say_detail(page, "witness: ");
    sd3i_say(page, "address 0x%" PRIx64, witness->address);
    if (page->profile->threads > 1)
        sd3i_say(page, ", on thread %" PRIu32, witness->thread);
    say_occasion(page, loop, source_verb(dependence->type), &witness->source);
    say_occasion(page, loop, sink_verb(dependence->type), &witness->sink);
}

static void sd3i_say_register_witness(struct page *page, const sd3_loop *loop)
{
    if (!loop->detail || !loop->detail->context_count)
        return;
    const sd3_loop_context *longest = loop->detail->contexts;
    for (size_t i = 1; i < loop->detail->context_count; i++)
        if (loop->detail->contexts[i].most_iterations > longest->most_iterations)
            longest = &loop->detail->contexts[i];
    sd3i_say_detail(page, "witness: ");
    sd3i_say(page, "the loop's text, as a register has no address");
    sd3i_new_line(page, DETAIL_INDENT + 2);
    sd3i_say(page, "it ran ");
    sd3i_say_count(page, longest->most_iterations, "iteration", "iterations");
    if (longest->context) {
        sd3i_say(page, ", called from ");
        sd3i_say_path(page, longest->context, WHOLE_PATH);
    }
}

static void say_clauses(struct page *page, const sd3_loop *loop)
{
    if (loop->clause_count)
        sd3i_say_line(page, "given");
    for (size_t i = 0; i < loop->clause_count; i++)
        sd3i_say(page, " %s", loop->clauses[i]);
    /* A loop with no source has nowhere to paste one. */
    if (loop->no_pragma != SD3_NO_PRAGMA_FORM || is_known(loop->info.file)) {
        sd3i_say_line(page, "no pragma: ");
        sd3i_say(page, "%s", sd3_no_pragma_reason(loop->no_pragma));
    }
}

static void say_cautions(struct page *page, const sd3_variable *variable)
{
    if (variable->cautions & SD3_CAUTION_ROUNDING) {
        sd3i_say_line(page, "note: ");
        sd3i_say(page, "%s is a floating-point reduction, so its rounding will change",
                 variable->info.name);
    }
    if (variable->cautions & SD3_CAUTION_STACK) {
        sd3i_say_line(page, "note: ");
        sd3i_say(page,
                 "each thread's copy of %s takes %s bytes of stack, which could overflow it; see "
                 "OMP_STACKSIZE and ulimit -s",
                 variable->info.name, sd3i_group(variable->size).text);
    }
}

static void sd3i_say_pragma(struct page *page, const sd3_loop *loop)
{
    /* A long Fortran directive has continuation lines. */
    sd3i_say_lines(page, LOOP_INDENT, loop->pragma);
    if (!loop->pragma)
        say_clauses(page, loop);
    for (size_t i = 0; i < loop->variable_count; i++)
        say_cautions(page, &loop->variables[i]);
}

static bool relies_on(const sd3_loop *loop, sd3_ref assumption)
{
    bool relies = false;
    for (size_t i = 0; i < loop->dependence_count; i++)
        relies |= loop->dependences[i].assumption == assumption;
    for (size_t i = 0; i < loop->variable_count; i++)
        relies |= loop->variables[i].assumption == assumption;
    for (size_t i = 0; i < loop->hazard_count; i++)
        relies |= loop->hazards[i].assumption == assumption;
    return relies;
}

static void sd3i_say_assumptions(struct page *page, const sd3_loop *loop)
{
    for (size_t i = 0; i < page->profile->assumption_count; i++) {
        const sd3_assumption *assumption = &page->profile->assumptions[i];
        if (!relies_on(loop, SD3_REF(i)))
            continue;
        sd3i_say_line(page, "assuming that ");
        sd3i_say(page, "%s %s", assumption->name,
                 assumption->kind == SD3_ASSUME_PURE ? "is pure" : "is taken out of the loop");
    }
}

enum {
    MOST_CONFLICTS = 4,
    MOST_VARIABLES = 4,
    MOST_HAZARDS_OF_A_KIND = 2
};

static void say_remedy(struct page *page, sd3_remedy remedy, const char *name)
{
    static const struct {
        const char *before, *after;
    } sentences[] = {
        [SD3_REMEDY_BUFFER] = {"give each thread its own buffer for ", ""},
        [SD3_REMEDY_THREADPRIVATE] = {"declare ",
                                      " threadprivate, so that each thread has its own"},
        [SD3_REMEDY_COPY] = {"read from a copy of ", " that is made before the loop"},
        [SD3_REMEDY_ATOMIC] = {"make each update of ", " atomic (omp atomic)"},
        [SD3_REMEDY_SCAN] = {"compute the running values of ", " with a scan (omp scan)"},
    };
    if (!sentences[remedy].before)
        return;
    sd3i_say_detail(page, "remedy: ");
    sd3i_say(page, "%s%s%s", sentences[remedy].before, is_known(name) ? name : "this memory",
             sentences[remedy].after);
}

static const char *describe_obstacle(sd3_obstacle obstacle)
{
    static const char *const descriptions[] = {
        [SD3_OBSTACLE_UNCLASSIFIED] =
            "is assigned in the loop, in a way that the tracer could not classify",
        [SD3_OBSTACLE_CARRIES_VALUE] = "carries a value from one iteration to a later one",
        [SD3_OBSTACLE_UNNAMEABLE] = "needs a clause, but no clause can name it",
        [SD3_OBSTACLE_STEP] = "is an induction whose type or step `linear` does not take",
        [SD3_OBSTACLE_PARTLY_ASSIGNED] =
            "cannot be private: not every iteration assigns all of it, and it may be used outside",
        [SD3_OBSTACLE_OTHER_NAMES] =
            "can have no clause: the loop may also reach it through a pointer or a call",
        [SD3_OBSTACLE_RECURSION] = "can have no clause: the loop runs inside itself",
        [SD3_OBSTACLE_TOO_LARGE] = "can have no clause: a copy would not fit on a thread's stack",
        [SD3_OBSTACLE_UNREDUCIBLE] =
            "is only updated, but no reduction clause suits its type and operator",
    };
    return descriptions[obstacle];
}

/* Why the obvious cure, a clause, was not given. Where a conflict says it all, this adds nothing.
 */
static void say_why_no_clause(struct page *page, const sd3_loop *loop,
                              const struct conflict *conflict)
{
    sd3_ref object = writer_of(conflict)->info.object;
    if (!object || conflict->remedy == SD3_REMEDY_COPY)
        return;
    for (size_t i = 0; i < loop->variable_count; i++) {
        const sd3_variable *variable = &loop->variables[i];
        if (variable->info.object == object && variable->obstacle &&
            variable->obstacle != SD3_OBSTACLE_CARRIES_VALUE) {
            sd3i_new_line(page, DETAIL_INDENT);
            sd3i_say(page, "%s %s", variable->info.name, describe_obstacle(variable->obstacle));
            return;
        }
    }
}

static void say_names(struct page *page, const char *source, const char *sink)
{
    if (is_known(source) && is_known(sink) && strcmp(source, sink) != 0)
        sd3i_say(page, " on %s, then reached as %s", source, sink);
    else if (is_known(source) || is_known(sink))
        sd3i_say(page, " on %s", is_known(source) ? source : sink);
}

/* The variable itself if the access goes through its name, or else the expression. */
static const char *name_of_storage(const struct page *page, const struct conflict *conflict)
{
    const sd3_site *site = writer_of(conflict);
    const sd3_site *object = sd3_find_object(page->profile, site->info.object);
    return object && is_known(object->info.variable) ? object->info.variable : site->info.variable;
}

static void say_conflict(struct page *page, const sd3_loop *loop, const struct conflict *conflict)
{
    static const char *const meanings[] = {[SD3_RAW] = "reads what an earlier one wrote",
                                           [SD3_WAR] = "overwrites what an earlier one read",
                                           [SD3_WAW] = "overwrites what an earlier one wrote"};
    sd3i_say_line(page, sd3_dependence_type_name(conflict->type));
    say_names(page, conflict->source->info.variable, conflict->sink->info.variable);
    sd3i_say(page, ": an iteration %s (", meanings[conflict->type]);
    sd3i_say_count(page, conflict->count, "time", "times");
    sd3i_say(page, ", distance %" PRIu64, conflict->min_distance);
    if (conflict->max_distance != conflict->min_distance)
        sd3i_say(page, " to %" PRIu64, conflict->max_distance);
    sd3i_say(page, ")");
    sd3i_say_accesses(page, conflict->type, sd3i_place_of_site(conflict->source),
                      sd3i_place_of_site(conflict->sink));
    sd3i_say_witness(page, loop, conflict->first);
    say_why_no_clause(page, loop, conflict);
    say_remedy(page, conflict->remedy, name_of_storage(page, conflict));
}

static void say_conflicts(struct page *page, const sd3_loop *loop,
                          const struct conflicts *conflicts)
{
    const struct conflict *shown[MOST_CONFLICTS];
    size_t count = 0;
    for (size_t i = 0; i < conflicts->count; i++) {
        bool adds = true;
        for (size_t k = 0; k < count && k < MOST_CONFLICTS; k++)
            adds &= !sd3i_conflict_implies(shown[k], &conflicts->items[i]);
        if (adds && count < MOST_CONFLICTS) {
            shown[count] = &conflicts->items[i];
            say_conflict(page, loop, shown[count]);
        }
        count += adds;
    }
    sd3i_say_left_out(page, count, MOST_CONFLICTS, "more carried dependence",
                      "more carried dependences");
}

/* As in "--pure dgemm", quoted for a shell where it must be. */
static void say_option(struct page *page, sd3_assumption_kind kind, const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:";
    const char *quote = name[strspn(name, plain)] ? "'" : "";
    sd3i_say(page, "--%s %s", sd3_assumption_name(kind), quote);
    while (*name) {
        int length = (int)strcspn(name, "'");
        sd3i_say(page, "%.*s%s", length, name, name[length] ? "'\\''" : "");
        name += length + (name[length] != '\0');
    }
    sd3i_say(page, "%s", quote);
}

static void say_hazard_remedy(struct page *page, sd3_hazard_kind kind, const char *name)
{
    static const char *const remedies[SD3_HAZARD_LATE_FREE + 1] = {
        [SD3_HAZARD_ORDERED_IO] = "do it before or after the loop",
        [SD3_HAZARD_HIDDEN_STATE] = "use a variant that takes its state as an argument",
        [SD3_HAZARD_UNTRACED] = "build that code with the tracer too",
        [SD3_HAZARD_THREAD_LOCAL] = "use a local copy in the loop",
        [SD3_HAZARD_LATE_FREE] = "free it after the loop",
    };
    if (!remedies[kind])
        return;
    sd3i_say_detail(page, "remedy: ");
    sd3i_say(page, "%s", remedies[kind]);
    if (!is_known(name) || kind == SD3_HAZARD_LATE_FREE)
        return;
    bool is_untraced = kind == SD3_HAZARD_UNTRACED;
    sd3i_say(page, is_untraced ? ", or pass " : "; ");
    say_option(page, is_untraced ? SD3_ASSUME_PURE : SD3_ASSUME_ABSENT, name);
    sd3i_say(page, is_untraced ? " if it has no effects" : " shows what else is in the way");
}

static const char *sd3i_describe_hazard(sd3_hazard_kind kind)
{
    static const char *const descriptions[] = {
        [SD3_HAZARD_EARLY_EXIT] =
            "it stopped on a condition, so its trip count is not known in advance",
        [SD3_HAZARD_ORDERED_IO] = "it does input or output, whose order matters",
        [SD3_HAZARD_HIDDEN_STATE] = "it calls a function that keeps state between calls",
        [SD3_HAZARD_UNTRACED] = "it runs code that was not traced",
        [SD3_HAZARD_SYNCHRONIZES] = "it synchronizes with another thread",
        [SD3_HAZARD_THREAD_LOCAL] =
            "it uses a thread-local variable, which other threads would not see",
        [SD3_HAZARD_LATE_FREE] = "it frees memory that an earlier iteration used",
    };
    return descriptions[kind];
}

static void say_hazard(struct page *page, const sd3_hazard *hazard)
{
    const sd3_site *site = sd3_find_site(page->profile, hazard->site);
    const char *name = site->info.variable;
    sd3i_say_line(page, sd3i_describe_hazard(hazard->kind));
    if (is_known(name))
        sd3i_say(page, ": %s", name);
    sd3i_say_evidence(page, hazard->kind == SD3_HAZARD_LATE_FREE ? "used" : "at",
                      sd3i_place_of_site(site));
    say_hazard_remedy(page, hazard->kind, name);
}

/* A second place with the same kind and name would only repeat the first one's remedy. */
static bool repeats(const struct page *page, const sd3_hazard *shown, const sd3_hazard *hazard)
{
    if (!shown || shown->kind != hazard->kind)
        return false;
    const char *first = sd3_find_site(page->profile, shown->site)->info.variable;
    const char *second = sd3_find_site(page->profile, hazard->site)->info.variable;
    return is_known(first) && is_known(second) && strcmp(first, second) == 0;
}

static void say_hazards(struct page *page, const sd3_loop *loop)
{
    size_t of_kind[SD3_HAZARD_LATE_FREE + 1] = {0};
    const sd3_hazard *last_shown = NULL;
    size_t standing = 0, shown = 0;
    for (const sd3_hazard *hazard = loop->hazards; hazard < loop->hazards + loop->hazard_count;
         hazard++) {
        if (sd3_remedy_removes(hazard->remedy))
            continue;
        standing++;
        if (!repeats(page, last_shown, hazard) &&
            of_kind[hazard->kind]++ < MOST_HAZARDS_OF_A_KIND) {
            say_hazard(page, hazard);
            last_shown = hazard;
            shown++;
        }
    }
    sd3i_say_left_out(page, standing, shown, "more such place", "more such places");
}

static void say_variable_lines(struct page *page, const char *file, const sd3_variable_info *info)
{
    struct place write = {.file = file, .line = info->write_line};
    struct place read = {.file = file, .line = info->read_line};
    if (write.line && read.line)
        sd3i_say_accesses(page, SD3_RAW, write, read);
    else if (write.line)
        sd3i_say_evidence(page, "write", write);
    else if (read.line)
        sd3i_say_evidence(page, "read", read);
}

static void say_variable(struct page *page, const sd3_loop *loop, const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    sd3i_say_line(page, variable->obstacle == SD3_OBSTACLE_CARRIES_VALUE ? "RAW: " : "");
    sd3i_say(page, "%s %s", info->name, describe_obstacle(variable->obstacle));
    if (is_known(loop->info.file))
        say_variable_lines(page, loop->info.file, info);
    sd3i_say_register_witness(page, loop);
    say_remedy(page, variable->remedy, info->name);
}

static void say_variables(struct page *page, const sd3_loop *loop)
{
    size_t blocking = 0;
    for (sd3_verdict verdict = SD3_SERIAL; verdict != SD3_PARALLEL; verdict--) {
        for (size_t i = 0; i < loop->variable_count; i++) {
            const sd3_variable *variable = &loop->variables[i];
            if (variable->verdict == verdict && !sd3_remedy_removes(variable->remedy) &&
                blocking++ < MOST_VARIABLES)
                say_variable(page, loop, variable);
        }
    }
    sd3i_say_left_out(page, blocking, MOST_VARIABLES, "more such variable", "more such variables");
}

static void say_blockers(struct page *page, const sd3_loop *loop)
{
    struct conflicts conflicts;
    if (!sd3i_find_conflicts(page->profile, loop, &conflicts))
        page->out_of_memory = true;
    bool conflicts_lead = conflicts.count && conflicts.items[0].type == SD3_RAW;
    say_variables(page, loop);
    if (conflicts_lead)
        say_conflicts(page, loop, &conflicts);
    say_hazards(page, loop);
    if (!conflicts_lead)
        say_conflicts(page, loop, &conflicts);
    free(conflicts.items);

    if (loop->verdict == SD3_UNKNOWN && loop->too_short && loop->coverage == SD3_WATCHED)
        sd3i_say_line(page, "it never ran two iterations, so it could show no dependence");
    if (loop->info.flags & SD3_LOOP_IRREDUCIBLE)
        sd3i_say_line(page,
                      "it is irreducible: a cycle with several entries has no clear iterations");
    if (loop->coverage == SD3_WATCHED_SOMETIMES)
        sd3i_say_line(page,
                      "it also ran outside the chosen loops, unwatched: choose it with --loop");
    if (loop->coverage == SD3_WATCHED_IN_PART)
        sd3i_say_line(page,
                      "it was only partly watched: the analysis started or stopped inside it");
    if (loop->verdict == SD3_UNKNOWN && !page->profile->complete)
        sd3i_say_line(page, "the run is incomplete, so a dependence may have been missed");
}

void sd3i_explain_loop(struct page *page, const sd3_loop *loop)
{
    sd3i_say_assumptions(page, loop);
    if (loop->verdict == SD3_PARALLEL)
        sd3i_say_pragma(page, loop);
    else
        say_blockers(page, loop);
}
