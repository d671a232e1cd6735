/* reasons.c - what keeps a loop from being parallel, in the terms of the program. */
#include "report/inquiry.h"

#include "report/conflicts.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

/* The reasons for the worst verdict come first, so that the first one alone explains it. */
static void add_reason(const struct inquiry *inquiry, const struct reason *reason)
{
    struct diagnosis *diagnosis = inquiry->diagnosis;
    if (!ARRAY_PUSH(diagnosis->reasons, *reason)) {
        inquiry->phrases->out_of_memory = true;
        return;
    }
    struct reason *at = &diagnosis->reasons.items[diagnosis->reasons.count - 1];
    for (; at > diagnosis->reasons.items && at[-1].verdict < reason->verdict; at--)
        *at = at[-1];
    *at = *reason;
}

static struct reason plain_reason(enum rule rule)
{
    const struct rule_text *text = sd3i_rule(rule);
    return (struct reason){rule, text->description, text->gist, .verdict = text->verdict};
}

static const sd3_input *find_input(const sd3_profile *profile, sd3_ref input)
{
    return input ? &profile->inputs[SD3_REF_ID(input)] : NULL;
}

static const char *phrase_remedy(struct phrases *phrases, sd3_remedy remedy, const char *name)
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
        return NULL;
    return sd3i_phrase(phrases, "%s%s%s", sentences[remedy].before,
                       is_known(name) ? name : "this memory", sentences[remedy].after);
}

static const char *phrase_obstacle(struct phrases *phrases, const sd3_variable *variable)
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
    return sd3i_phrase(phrases, "%s %s", variable->info.name, descriptions[variable->obstacle]);
}

/* Why the obvious cure, a clause, was not given. Where a conflict says it all,
   this adds nothing. */
static void note_why_no_clause(const struct inquiry *inquiry, const struct conflict *conflict,
                               struct reason *reason)
{
    sd3_ref object = writer_of(conflict)->info.object;
    if (!object || conflict->remedy == SD3_REMEDY_COPY)
        return;
    for (size_t i = 0; i < inquiry->loop->variable_count; i++) {
        const sd3_variable *variable = &inquiry->loop->variables[i];
        if (variable->info.object == object && variable->obstacle &&
            variable->obstacle != SD3_OBSTACLE_CARRIES_VALUE) {
            add_note(reason, phrase_obstacle(inquiry->phrases, variable));
            return;
        }
    }
}

/* The variable itself if the access goes through its name, or else the expression. */
static const char *name_of_storage(const sd3_profile *profile, const struct conflict *conflict)
{
    const sd3_site *site = writer_of(conflict);
    const sd3_site *object = sd3_find_object(profile, site->info.object);
    return object && is_known(object->info.variable) ? object->info.variable : site->info.variable;
}

static const char *phrase_extent(struct phrases *phrases, const struct conflict *conflict)
{
    bool is_range = conflict->max_distance != conflict->min_distance;
    return sd3i_phrase(phrases, "%s %s, distance %s%s%s", sd3i_group(conflict->count).text,
                       conflict->count == 1 ? "time" : "times",
                       sd3i_group(conflict->min_distance).text, is_range ? " to " : "",
                       is_range ? sd3i_group(conflict->max_distance).text : "");
}

static void add_conflict(const struct inquiry *inquiry, const struct conflict *conflict)
{
    static const enum rule rules[] = {
        [SD3_RAW] = RULE_RAW, [SD3_WAR] = RULE_WAR, [SD3_WAW] = RULE_WAW};
    struct phrases *phrases = inquiry->phrases;
    struct reason reason = plain_reason(rules[conflict->type]);
    const char *source = conflict->source->info.variable, *sink = conflict->sink->info.variable;
    bool has_two_names = is_known(source) && is_known(sink) && strcmp(source, sink) != 0;
    if (is_known(source) || is_known(sink))
        reason.gist =
            sd3i_phrase(phrases, "%s on %s", reason.gist, is_known(source) ? source : sink);
    reason.message =
        sd3i_phrase(phrases, "%s%s%s: %s", reason.gist, has_two_names ? ", then reached as " : "",
                    has_two_names ? sink : "", reason.message);
    reason.extent = phrase_extent(phrases, conflict);
    reason.dependence = conflict->first;
    reason.input = find_input(inquiry->profile, conflict->first->input);
    reason.remedy =
        phrase_remedy(phrases, conflict->remedy, name_of_storage(inquiry->profile, conflict));
    add_mark(&reason, sd3i_place_of_site(conflict->source), source_label(conflict->type));
    reason.main_mark = reason.mark_count;
    add_mark(&reason, sd3i_place_of_site(conflict->sink), sink_label(conflict->type));
    sd3i_add_witness(inquiry, &reason);
    note_why_no_clause(inquiry, conflict, &reason);
    add_reason(inquiry, &reason);
}

/* Moves those that it adds to the front. */
static void add_conflicts(const struct inquiry *inquiry, struct conflicts *conflicts)
{
    size_t count = 0;
    for (size_t i = 0; i < conflicts->count; i++) {
        bool is_news = true;
        for (size_t k = 0; is_news && k < count && k < inquiry->most; k++)
            is_news = !sd3i_conflict_implies(&conflicts->items[k], &conflicts->items[i]);
        if (is_news && count < inquiry->most) {
            conflicts->items[count] = conflicts->items[i];
            add_conflict(inquiry, &conflicts->items[count]);
        }
        count += is_news;
    }
    add_omission(inquiry, count, inquiry->most, "more carried dependence",
                 "more carried dependences");
}

/* As in "--pure dgemm", quoted for a shell where it must be. */
static const char *phrase_option(struct phrases *phrases, sd3_assumption_kind kind,
                                 const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:";
    static const char quoted_quote[] = "'\\''";
    char *escaped = malloc(strlen(name) * strlen(quoted_quote) + 1), *end = escaped;
    if (!escaped) {
        phrases->out_of_memory = true;
        return "";
    }
    for (const char *next = name; *next; next++) {
        if (*next == '\'')
            end = stpcpy(end, quoted_quote);
        else
            *end++ = *next;
    }
    *end = '\0';
    const char *quote = name[strspn(name, plain)] ? "'" : "";
    const char *option =
        sd3i_phrase(phrases, "--%s %s%s%s", sd3_assumption_name(kind), quote, escaped, quote);
    free(escaped);
    return option;
}

static const char *phrase_hazard_remedy(struct phrases *phrases, sd3_hazard_kind kind,
                                        const char *name)
{
    static const char *const remedies[SD3_HAZARD_LATE_FREE + 1] = {
        [SD3_HAZARD_ORDERED_IO] = "do it before or after the loop",
        [SD3_HAZARD_HIDDEN_STATE] = "use a variant that takes its state as an argument",
        [SD3_HAZARD_UNTRACED] = "build that code with the tracer too",
        [SD3_HAZARD_THREAD_LOCAL] = "use a local copy in the loop",
        [SD3_HAZARD_LATE_FREE] = "free it after the loop",
    };
    if (!remedies[kind] || !is_known(name) || kind == SD3_HAZARD_LATE_FREE)
        return remedies[kind];
    if (kind == SD3_HAZARD_UNTRACED)
        return sd3i_phrase(phrases, "%s, or pass %s if it has no effects", remedies[kind],
                           phrase_option(phrases, SD3_ASSUME_PURE, name));
    return sd3i_phrase(phrases, "%s; %s shows what else is in the way", remedies[kind],
                       phrase_option(phrases, SD3_ASSUME_ABSENT, name));
}

static void add_hazard(const struct inquiry *inquiry, const sd3_hazard *hazard)
{
    static const char *const labels[] = {
        [SD3_HAZARD_EARLY_EXIT] = "exit",
        [SD3_HAZARD_ORDERED_IO] = "call",
        [SD3_HAZARD_HIDDEN_STATE] = "call",
        [SD3_HAZARD_UNTRACED] = "call",
        [SD3_HAZARD_SYNCHRONIZES] = "synchronizes",
        [SD3_HAZARD_THREAD_LOCAL] = "used",
        [SD3_HAZARD_LATE_FREE] = "used",
    };
    const sd3_site *site = sd3_find_site(inquiry->profile, hazard->site);
    const char *name = site->info.variable;
    struct reason reason = plain_reason(sd3i_rule_of_hazard(hazard->kind));
    if (is_known(name)) {
        reason.message = sd3i_phrase(inquiry->phrases, "%s: %s", reason.message, name);
        reason.gist = sd3i_phrase(inquiry->phrases, "%s: %s", reason.gist, name);
    }
    add_mark(&reason, sd3i_place_of_site(site), labels[hazard->kind]);
    reason.remedy = phrase_hazard_remedy(inquiry->phrases, hazard->kind, name);
    reason.input = find_input(inquiry->profile, hazard->input);
    add_reason(inquiry, &reason);
}

/* A second place with the same kind and name would only repeat the first one's remedy. */
static bool repeats(const sd3_profile *profile, const sd3_hazard *shown, const sd3_hazard *hazard)
{
    if (!shown || shown->kind != hazard->kind)
        return false;
    const char *first = sd3_find_site(profile, shown->site)->info.variable;
    const char *second = sd3_find_site(profile, hazard->site)->info.variable;
    return is_known(first) && is_known(second) && strcmp(first, second) == 0;
}

static void add_hazards(const struct inquiry *inquiry)
{
    size_t of_kind[SD3_HAZARD_LATE_FREE + 1] = {0};
    const sd3_hazard *last_shown = NULL;
    size_t standing = 0, shown = 0;
    for (size_t i = 0; i < inquiry->loop->hazard_count; i++) {
        const sd3_hazard *hazard = &inquiry->loop->hazards[i];
        if (sd3_remedy_removes(hazard->remedy))
            continue;
        standing++;
        if (!repeats(inquiry->profile, last_shown, hazard) &&
            2 * of_kind[hazard->kind]++ < inquiry->most) {
            add_hazard(inquiry, hazard);
            last_shown = hazard;
            shown++;
        }
    }
    add_omission(inquiry, standing, shown, "more such place", "more such places");
}

static void add_variable(const struct inquiry *inquiry, const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    const char *file = inquiry->loop->info.file;
    bool carries = variable->obstacle == SD3_OBSTACLE_CARRIES_VALUE;
    struct reason reason = plain_reason(carries ? RULE_CARRIED_VARIABLE : RULE_NO_CLAUSE);
    reason.gist = sd3i_phrase(inquiry->phrases, "%s %s", reason.gist, info->name);
    reason.message = sd3i_phrase(inquiry->phrases, "%s%s", carries ? "RAW: " : "",
                                 phrase_obstacle(inquiry->phrases, variable));
    if (is_known(file) && info->write_line)
        add_mark(&reason, (struct place){.file = file, .line = info->write_line}, "write");
    if (is_known(file) && info->read_line) {
        reason.main_mark = reason.mark_count;
        add_mark(&reason, (struct place){.file = file, .line = info->read_line}, "read");
    }
    reason.variable = variable;
    reason.verdict = variable->verdict;
    sd3i_add_register_witness(inquiry, &reason);
    reason.remedy = phrase_remedy(inquiry->phrases, variable->remedy, info->name);
    add_reason(inquiry, &reason);
}

static void add_variables(const struct inquiry *inquiry)
{
    size_t blocking = 0;
    for (sd3_verdict verdict = SD3_SERIAL; verdict != SD3_PARALLEL; verdict--) {
        for (size_t i = 0; i < inquiry->loop->variable_count; i++) {
            const sd3_variable *variable = &inquiry->loop->variables[i];
            if (variable->verdict == verdict && !sd3_remedy_removes(variable->remedy) &&
                blocking++ < inquiry->most)
                add_variable(inquiry, variable);
        }
    }
    add_omission(inquiry, blocking, inquiry->most, "more such variable", "more such variables");
}

static void add_blind_spot(const struct inquiry *inquiry, bool applies, enum rule rule)
{
    if (!applies)
        return;
    struct reason reason = plain_reason(rule);
    if (rule == RULE_MISSING_SHARDS)
        reason.message =
            sd3i_phrase(inquiry->phrases, "%s, so a dependence may have been missed",
                        sd3i_phrase_missing_shards(inquiry->phrases, inquiry->profile->shards));
    add_reason(inquiry, &reason);
}

void sd3i_find_reasons(const struct inquiry *inquiry)
{
    const sd3_profile *profile = inquiry->profile;
    const sd3_loop *loop = inquiry->loop;
    struct conflicts conflicts;
    inquiry->phrases->out_of_memory |= !sd3i_find_conflicts(profile, loop, &conflicts);
    bool conflicts_lead = conflicts.count && conflicts.items[0].type == SD3_RAW;
    add_variables(inquiry);
    if (conflicts_lead)
        add_conflicts(inquiry, &conflicts);
    add_hazards(inquiry);
    if (!conflicts_lead)
        add_conflicts(inquiry, &conflicts);
    free(conflicts.items);

    bool is_unknown = loop->verdict == SD3_UNKNOWN;
    bool is_short = loop->too_short || loop->iterations < 2;
    add_blind_spot(inquiry, is_unknown && is_short && loop->coverage == SD3_WATCHED,
                   RULE_TOO_SHORT);
    add_blind_spot(inquiry, loop->info.flags & SD3_LOOP_IRREDUCIBLE, RULE_IRREDUCIBLE);
    add_blind_spot(inquiry, loop->coverage == SD3_WATCHED_SOMETIMES, RULE_UNWATCHED);
    add_blind_spot(inquiry, loop->coverage == SD3_WATCHED_IN_PART, RULE_PARTLY_WATCHED);
    add_blind_spot(inquiry, is_unknown && !profile->complete, RULE_INCOMPLETE);
    add_blind_spot(inquiry, is_unknown && profile->shards, RULE_MISSING_SHARDS);
    add_blind_spot(inquiry, is_unknown && !inquiry->diagnosis->reasons.count,
                   profile->input_count && !inquiry->diagnosis->blocked_by ? RULE_DISPUTED
                                                                           : RULE_UNEXPLAINED);
}
