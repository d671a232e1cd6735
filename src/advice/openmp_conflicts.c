/* openmp_conflicts.c - the dependences that a pragma's loops carry, and their hazards. */
#include "advice/openmp_guards.h"

#include "advice/assumptions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A carried dependence on trial. */
struct conflict {
    const sd3_loop *loop;
    const struct link *link;
    const sd3_site_info *source;
    const sd3_site_info *sink;
    const sd3_variable *variable; /* The loop's own that it is on, or NULL. */
};

static const char *name_of(const sd3_site_info *site)
{
    return site->variable ? site->variable : "memory";
}

static void report(struct trial *trial, const struct conflict *conflict, bool is_certain,
                   const char *remark)
{
    static const char *const verbs[][2] = {[SD3_RAW] = {"reads", "wrote"},
                                           [SD3_WAR] = {"overwrites", "read"},
                                           [SD3_WAW] = {"overwrites", "wrote"}};
    const sd3_link *dependence = &conflict->link->is;
    sd3_finding finding = {
        .outcome = is_certain ? SD3_REFUTED : SD3_UNDECIDED,
        .variable = conflict->variable ? conflict->variable->info.name : name_of(conflict->sink),
        .clause = is_certain ? sd3i_needed_clause(trial, conflict->variable) : NULL,
        .dependence = conflict->link->record};
    sd3i_find(trial, finding,
              "line %u %s `%s`, which line %u %s %" PRIu64 " iteration%s earlier%s%s",
              conflict->sink->line, verbs[dependence->type][0], name_of(conflict->sink),
              conflict->source->line, verbs[dependence->type][1], dependence->min_distance,
              dependence->min_distance == 1 ? "" : "s", remark ? "; " : "", remark ? remark : "");
}

static const sd3_openmp_info *copy_at(const struct trial *trial, uint32_t id, sd3_ref hit)
{
    const sd3_site_info *site = site_at(trial, id);
    const sd3_openmp_info *copy = sd3i_copy_of_object(trial, hit);
    copy = copy ? copy : sd3i_copy_of_object(trial, site->object);
    return copy ? copy : sd3i_copy_by_name(trial, site);
}

static bool joins_updates(const struct conflict *conflict)
{
    return conflict->source->update != SD3_OP_NONE &&
           conflict->source->update == conflict->sink->update;
}

/* One function may add to a thread-local variable, and another collect it. */
static bool is_merged(const struct trial *trial, const sd3_openmp_info *copy)
{
    if (copy->kind != SD3_OPENMP_THREADPRIVATE)
        return copy->flags & SD3_OPENMP_MERGED;
    FOR_EACH_FACT(fact, trial->ranges)
    {
        if (fact->info.kind == copy->kind && (fact->info.flags & SD3_OPENMP_MERGED) &&
            strcmp(fact->info.name, copy->name) == 0)
            return true;
    }
    return false;
}

/* No other thread has these bytes, so only the order of a thread's iterations can matter. */
static void try_private_conflict(struct trial *trial, const struct conflict *conflict,
                                 const sd3_openmp_info *copy)
{
    if (copy->kind == SD3_OPENMP_COUNTER || (copy->flags & SD3_OPENMP_OPAQUE))
        return;
    if (copy->kind == SD3_OPENMP_LINEAR || copy->kind == SD3_OPENMP_REDUCTION) {
        if (!conflict->variable)
            report(trial, conflict, false, "its clause is not seen to cover that");
    } else if (copy->kind == SD3_OPENMP_SECTION) {
        if (copy_at(trial, conflict->link->is.source, conflict->link->is.source_object) !=
            copy_at(trial, conflict->link->is.sink, conflict->link->is.sink_object))
            report(trial, conflict, false, "only one of them names the reduction");
    } else if (conflict->link->is.type == SD3_RAW) {
        bool is_the_loops = copy->kind == SD3_OPENMP_PRIVATE &&
                            !(copy->flags & (SD3_OPENMP_INHERITED | SD3_OPENMP_PER_THREAD));
        if (!joins_updates(conflict) || !is_merged(trial, copy))
            report(trial, conflict, is_the_loops,
                   is_the_loops
                       ? "each thread has its own, so the value depends on the schedule"
                       : "each thread has its own, so the value may depend on the schedule");
    } else if (conflict->link->record->remedy == SD3_REMEDY_COPY) {
        report(trial, conflict, false,
               "each thread has its own, but needs its iterations in order");
    }
}

/* Lanes run each statement together, which keeps a dependence that points forward in the text. */
static bool points_forward(const struct trial *trial, const struct conflict *conflict)
{
    uint32_t from = conflict->source->line, to = conflict->sink->line;
    return !is_site_in(trial->text, conflict->source) || !is_site_in(trial->text, conflict->sink) ||
           from < to || (from == to && conflict->link->is.type == SD3_WAR);
}

static bool is_in_private_object(const struct trial *trial, const sd3_site_info *site)
{
    FOR_EACH_FACT(fact, trial->own)
    {
        if (fact->info.kind == SD3_OPENMP_PRIVATE && (fact->info.flags & SD3_OPENMP_PER_THREAD) &&
            sd3i_starts_from(site->variable, fact->info.name))
            return true;
    }
    return false;
}

/* Scratch storage and accumulators are what programs give each thread for itself. */
static bool may_be_per_thread(const struct trial *trial, const struct conflict *conflict)
{
    const sd3_dependence *record = conflict->link->record;
    const sd3_variable *variable = conflict->variable;
    bool is_scalar =
        variable && variable->size == narrowest_at(trial->evidence->profile, record->sink);
    bool is_reused = conflict->link->is.type != SD3_RAW ? record->remedy != SD3_REMEDY_COPY
                                                        : joins_updates(conflict);
    return is_in_private_object(trial, conflict->sink) ||
           (!is_scalar && is_reused && (trial->pragma->flags & SD3_OPENMP_PER_THREAD));
}

/* Why a dependence on shared memory may yet be harmless, or NULL. */
static const char *find_doubt(const struct trial *trial, const struct conflict *conflict)
{
    if (trial->doubt)
        return trial->doubt;
    bool source_in_doubt = sd3i_may_be_guarded(trial, conflict->source);
    bool sink_in_doubt = sd3i_may_be_guarded(trial, conflict->sink);
    if ((source_in_doubt && (sink_in_doubt || sd3i_guards_of(trial, conflict->sink))) ||
        (sink_in_doubt && sd3i_guards_of(trial, conflict->source)))
        return "`critical`, `atomic` or `ordered` may protect both";
    if ((trial->pragma->flags & SD3_OPENMP_THREADS) && (trial->pragma->flags & SD3_OPENMP_NUMBERED))
        return "the thread's number may keep them apart";
    if (trial->pragma->flags & SD3_OPENMP_THREADS)
        return may_be_per_thread(trial, conflict) ? "each thread may have its own" : NULL;
    if (trial->pragma->value && conflict->loop != trial->loops.items[trial->loops.count - 1])
        return "`safelen` is checked only for the innermost loop of a `collapse`";
    return points_forward(trial, conflict) ? "lanes that run in step may keep that order" : NULL;
}

static bool is_beyond_safelen(const struct trial *trial, const struct conflict *conflict)
{
    return !(trial->pragma->flags & SD3_OPENMP_THREADS) && trial->pragma->value &&
           conflict->loop == trial->loops.items[trial->loops.count - 1] &&
           conflict->link->is.min_distance >= trial->pragma->value;
}

/* `common` is made when it is first needed. */
static void try_shared_conflict(struct trial *trial, const struct conflict *conflict,
                                uint64_t **common)
{
    if (is_beyond_safelen(trial, conflict))
        return;
    if (!(sd3i_guards_of(trial, conflict->source) & sd3i_guards_of(trial, conflict->sink))) {
        const char *doubt = find_doubt(trial, conflict);
        bool has_safelen = trial->pragma->value && !(trial->pragma->flags & SD3_OPENMP_THREADS);
        report(trial, conflict, !doubt, doubt || !has_safelen ? doubt : "`safelen` is larger");
        return;
    }
    *common = *common ? *common : sd3i_common_guards(trial);
    if (!*common)
        trial->out_of_memory = true;
    else if (!(*common)[conflict->link->is.sink])
        report(trial, conflict, false, "both are protected, but another access in the loop is not");
}

static const sd3_variable *find_variable(const struct trial *trial, const sd3_loop *loop,
                                         const struct link *link)
{
    sd3_ref named = site_at(trial, link->is.sink)->object;
    for (size_t i = 0; i < loop->variable_count; i++) {
        sd3_ref object = loop->variables[i].info.object;
        if (object && (object == named || object == link->is.sink_object))
            return &loop->variables[i];
    }
    return NULL;
}

static void try_dependences(struct trial *trial, const sd3_loop *loop, uint64_t **common)
{
    for (size_t i = 0; i < trial->evidence->link_count; i++) {
        const struct link *link = &trial->evidence->links[i];
        if (link->is.loop != loop->id || !link->is.carried || !link->record)
            continue;
        struct conflict conflict = {loop, link, site_at(trial, link->is.source),
                                    site_at(trial, link->is.sink),
                                    find_variable(trial, loop, link)};
        const sd3_openmp_info *copy = copy_at(trial, link->is.sink, link->is.sink_object);
        copy = copy ? copy : copy_at(trial, link->is.source, link->is.source_object);
        if (copy)
            try_private_conflict(trial, &conflict, copy);
        else
            try_shared_conflict(trial, &conflict, common);
    }
}

static bool is_copied_in(const struct trial *trial, const sd3_openmp_info *variable)
{
    FOR_EACH_FACT(fact, trial->own)
    {
        if (fact->info.kind == SD3_OPENMP_PRIVATE && (fact->info.flags & SD3_OPENMP_FIRST) &&
            strcmp(fact->info.name, variable->name) == 0)
            return true;
    }
    return false;
}

static bool reads_older_value(const struct trial *trial, const sd3_openmp_info *variable,
                              uint32_t line)
{
    const sd3_profile *profile = trial->evidence->profile;
    for (size_t i = 0; i < profile->dependence_count; i++) {
        const sd3_dependence *dependence = &profile->dependences[i];
        const sd3_site_info *sink = site_at(trial, dependence->sink);
        if (dependence->type == SD3_RAW && !is_inside(trial, dependence) && sink->line == line &&
            sd3i_copy_by_name(trial, sink) == variable)
            return true;
    }
    return false;
}

/* A thread-local variable is a hazard to a loop's own verdict. Here its accesses are judged, if a
   fact covers them. Returns whether one does. */
static bool try_thread_local(struct trial *trial, const sd3_site_info *site)
{
    const sd3_openmp_info *variable = sd3i_copy_by_name(trial, site);
    if (variable && !is_copied_in(trial, variable) &&
        reads_older_value(trial, variable, site->line))
        sd3i_find(
            trial, (sd3_finding){.outcome = SD3_UNDECIDED, .variable = variable->name},
            "line %u reads a value of `%s` from before the loop, which other threads may lack",
            site->line, variable->name);
    return variable;
}

static bool is_effect(const sd3_hazard *hazard)
{
    return hazard->kind == SD3_HAZARD_ORDERED_IO || hazard->kind == SD3_HAZARD_HIDDEN_STATE;
}

static bool are_effects_guarded(const struct trial *trial, const sd3_loop *loop)
{
    uint64_t guards = UINT64_MAX;
    for (size_t i = 0; i < loop->hazard_count; i++)
        if (is_effect(&loop->hazards[i]))
            guards &= sd3i_guards_of(trial, site_at(trial, loop->hazards[i].site));
    return guards;
}

static void try_hazard(struct trial *trial, const sd3_hazard *hazard)
{
    static const char *const effects[] = {
        [SD3_HAZARD_EARLY_EXIT] = "leaves the loop",
        [SD3_HAZARD_ORDERED_IO] = "does input or output, whose order depends on the schedule",
        [SD3_HAZARD_HIDDEN_STATE] = "has hidden state that the threads share",
        [SD3_HAZARD_UNTRACED] = "is not traced",
        [SD3_HAZARD_SYNCHRONIZES] = "synchronizes with another thread",
        [SD3_HAZARD_THREAD_LOCAL] = "is thread-local",
        [SD3_HAZARD_LATE_FREE] = "is freed by a later iteration"};
    const sd3_site_info *site = site_at(trial, hazard->site);
    bool is_thread_local = hazard->kind == SD3_HAZARD_THREAD_LOCAL;
    /* No jump may leave an OpenMP loop: this is a test that was not known to give a trip count. */
    if (hazard->kind == SD3_HAZARD_EARLY_EXIT || (is_thread_local && try_thread_local(trial, site)))
        return;
    if (hazard->kind == SD3_HAZARD_SYNCHRONIZES ||
        (hazard->kind == SD3_HAZARD_UNTRACED && strstr(name_of(site), "lock")))
        trial->doubt = "a lock may protect both";
    else if (is_thread_local)
        trial->doubt = "each thread may have its own";
    sd3i_find(trial, (sd3_finding){.outcome = SD3_UNDECIDED, .variable = name_of(site)},
              "`%s` at line %u %s", name_of(site), site->line, effects[hazard->kind]);
}

void sd3i_try_conflicts(struct trial *trial)
{
    const sd3_loop *outermost = trial->loops.items[0];
    bool effects_are_guarded = are_effects_guarded(trial, outermost);
    for (size_t i = 0; i < outermost->hazard_count; i++)
        if (!effects_are_guarded || !is_effect(&outermost->hazards[i]))
            try_hazard(trial, &outermost->hazards[i]);
    uint64_t *common = NULL;
    for (size_t i = 0; i < trial->loops.count; i++)
        try_dependences(trial, trial->loops.items[i], &common);
    free(common);
}
