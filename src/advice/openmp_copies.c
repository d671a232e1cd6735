/*
 * openmp_copies.c - clauses against conduct.
 *
 * The program ran with real copies, so a loop's variables are those copies. One is sound if what
 * it holds never depends on which iterations its thread has run, or does so only as its clause
 * provides for.
 */
#include "advice/openmp_trial.h"

#include "advice/assumptions.h"

#include <stdlib.h>
#include <string.h>

static sd3_finding about(const char *name, bool is_certain)
{
    return (sd3_finding){.outcome = is_certain ? SD3_REFUTED : SD3_UNDECIDED, .variable = name};
}

static sd3_finding wanting(struct trial *trial, const sd3_variable *variable, bool is_certain)
{
    sd3_finding finding = about(variable->info.name, is_certain);
    finding.clause = sd3i_needed_clause(trial, variable);
    return finding;
}

static sd3_finding wanting_clause(struct trial *trial, const char *start, const char *name,
                                  bool is_certain)
{
    sd3_finding finding = about(name, is_certain);
    finding.clause = sd3i_profile_format(trial->evidence->profile, "%s%s)", start, name);
    trial->out_of_memory |= !finding.clause;
    return finding;
}

static bool is_always_assigned(const sd3_variable *variable)
{
    return !(variable->info.flags & SD3_VARIABLE_CONDITIONAL);
}

/* On truth values, these pairs agree. */
static bool may_agree(sd3_operator a, sd3_operator b)
{
    static const uint8_t family[] = {
        [SD3_OP_MULTIPLY] = 1, [SD3_OP_MIN] = 1,    [SD3_OP_BIT_AND] = 1, [SD3_OP_AND] = 1,
        [SD3_OP_MAX] = 2,      [SD3_OP_BIT_OR] = 2, [SD3_OP_OR] = 2};
    return family[a] && family[a] == family[b];
}

static void try_operator(struct trial *trial, const sd3_openmp_info *copy, sd3_operator used,
                         const char *clause)
{
    sd3_operator declared = (sd3_operator)copy->value;
    sd3_finding finding = about(copy->name, !may_agree(used, declared));
    finding.clause = clause;
    if (used != declared)
        sd3i_find(trial, finding, "`%s` is reduced by %s, but the loop updates it by %s",
                  copy->name, sd3_operator_name(declared), sd3_operator_name(used));
}

static void try_reduction(struct trial *trial, const sd3_openmp_info *copy,
                          const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    if (info->role == SD3_ROLE_REDUCTION)
        try_operator(trial, copy, info->op, sd3i_needed_clause(trial, variable));
    else if (info->role == SD3_ROLE_INDUCTION || info->op != SD3_OP_NONE)
        sd3i_find(trial, wanting(trial, variable, true),
                  "`%s` is a reduction, but the loop uses its running value", copy->name);
    else if (info->role == SD3_ROLE_TEMPORARY && is_always_assigned(variable))
        sd3i_find(trial, wanting(trial, variable, true),
                  "`%s` is a reduction, but each iteration overwrites it", copy->name);
    else
        sd3i_find(trial, about(copy->name, false),
                  "the loop's use of `%s` is not recognized as a reduction", copy->name);
}

static bool is_number(const char *text)
{
    return text && *text && text[strspn(text, "-0123456789")] == '\0';
}

static void try_linear(struct trial *trial, const sd3_openmp_info *copy,
                       const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    const char *step = copy->detail ? copy->detail : "1";
    if (trial->loops.count > 1)
        sd3i_find(trial, about(copy->name, false), "`linear` is not checked under `collapse`");
    else if (info->role != SD3_ROLE_INDUCTION || !info->step)
        sd3i_find(trial, about(copy->name, info->role == SD3_ROLE_RECURRENCE),
                  "`%s` is linear, but is not seen to change by one step in every iteration",
                  copy->name);
    else if (strcmp(info->step, step) != 0)
        sd3i_find(trial, wanting(trial, variable, is_number(step) && is_number(info->step)),
                  "`%s` is linear with step %s, but the loop steps it by %s", copy->name, step,
                  info->step);
}

static void doubt_last_value(struct trial *trial, const sd3_openmp_info *copy)
{
    sd3i_find(trial, about(copy->name, false),
              "`%s` is lastprivate, but the last iteration may not assign all of it", copy->name);
}

static void try_last_value(struct trial *trial, const sd3_openmp_info *copy,
                           const sd3_variable *variable)
{
    bool is_whole = variable->info.object ? variable->clauses & SD3_CLAUSE_LASTPRIVATE
                                          : is_always_assigned(variable);
    if (copy->detail && !variable->info.object)
        return; /* It is `conditional`. */
    if (!is_whole)
        doubt_last_value(trial, copy);
    else if ((variable->clauses & SD3_CLAUSE_FIRSTPRIVATE) && !(copy->flags & SD3_OPENMP_FIRST))
        sd3i_find(trial, wanting_clause(trial, "firstprivate(", copy->name, true),
                  "the loop keeps part of the value that `%s` had before it", copy->name);
}

static void try_private(struct trial *trial, const sd3_openmp_info *copy,
                        const sd3_variable *variable, bool is_innermost)
{
    sd3_variable_role role = variable->info.role;
    bool is_inherited = copy->flags & SD3_OPENMP_INHERITED;
    bool is_certain = role == SD3_ROLE_REDUCTION || role == SD3_ROLE_INDUCTION ||
                      (role == SD3_ROLE_RECURRENCE && is_always_assigned(variable));
    /* In memory, its dependences show what it carries. */
    if (role == SD3_ROLE_TEMPORARY || variable->info.object) {
        if ((copy->flags & SD3_OPENMP_LAST) && is_innermost)
            try_last_value(trial, copy, variable);
    } else if (role != SD3_ROLE_REDUCTION || !(copy->flags & SD3_OPENMP_MERGED)) {
        sd3i_find(
            trial, wanting(trial, variable, is_certain && !is_inherited),
            "each thread has its own `%s`, but an iteration %s what an earlier one left in it",
            copy->name, is_certain ? "reads" : "may read");
    }
}

static const sd3_openmp_info *copy_of(const struct trial *trial, const sd3_variable_info *variable)
{
    if (variable->object)
        return sd3i_copy_of_object(trial, variable->object);
    FOR_EACH_FACT(fact, trial->own)
    {
        const sd3_openmp_info *copy = &fact->info;
        if (copy->kind >= SD3_OPENMP_COUNTER && copy->kind <= SD3_OPENMP_REDUCTION &&
            strcmp(copy->name, variable->name) == 0)
            return copy;
    }
    return NULL;
}

static void try_variable(struct trial *trial, const sd3_variable *variable, bool is_innermost)
{
    const sd3_variable_info *info = &variable->info;
    const sd3_openmp_info *copy = copy_of(trial, info);
    if (!copy) {
        bool is_certain = info->role != SD3_ROLE_UNKNOWN && is_always_assigned(variable) &&
                          !(info->flags & SD3_VARIABLE_UNNAMEABLE);
        if (!info->object && info->role != SD3_ROLE_COUNTER)
            sd3i_find(trial, wanting(trial, variable, is_certain),
                      "the loop assigns `%s`, which no clause covers", info->name);
    } else if (copy->kind == SD3_OPENMP_REDUCTION) {
        try_reduction(trial, copy, variable);
    } else if (copy->kind == SD3_OPENMP_LINEAR) {
        try_linear(trial, copy, variable);
    } else if (copy->kind == SD3_OPENMP_PRIVATE) {
        try_private(trial, copy, variable, is_innermost);
    } else if (info->role == SD3_ROLE_RECURRENCE) {
        sd3i_find(trial, about(info->name, false), "the body may change the counter `%s`",
                  info->name);
    }
}

/* Every access to a section must be an update by its operator, and lie inside it. */
static void try_section(struct trial *trial, const sd3_openmp_info *copy)
{
    const sd3_profile *profile = trial->evidence->profile;
    for (size_t i = 0; i < profile->site_count; i++) {
        const sd3_site_info *site = &profile->sites[i].info;
        if (sd3i_is_outside_section(copy, site))
            sd3i_find(trial, about(copy->name, true),
                      "the loop updates an element of `%s` outside the reduction's section",
                      copy->name);
        else if (sd3i_copy_by_name(trial, site) != copy)
            continue;
        else if (site->update != SD3_OP_NONE)
            try_operator(trial, copy, site->update, NULL);
        else
            sd3i_find(trial, about(copy->name, false),
                      "the use of `%s` at line %u is not recognized as a reduction", copy->name,
                      site->line);
    }
}

static bool is_named_elsewhere(const struct trial *trial, const char *name)
{
    const sd3_profile *profile = trial->evidence->profile;
    const char *function = trial->loops.items[0]->info.function;
    for (size_t i = 0; i < profile->site_count; i++) {
        const sd3_site_info *site = &profile->sites[i].info;
        if (sd3i_starts_from(site->variable, name) && site->function && function &&
            strcmp(site->function, function) != 0)
            return true;
    }
    return false;
}

static bool is_assigned(const struct trial *trial, const sd3_openmp_info *copy)
{
    const sd3_loop *loop = trial->loops.items[trial->loops.count - 1];
    for (size_t i = 0; i < loop->variable_count; i++)
        if (copy_of(trial, &loop->variables[i].info) == copy)
            return true;
    return false;
}

/* What the code around the loop expects of a copy. */
static void try_surroundings(struct trial *trial, const sd3_openmp_info *copy)
{
    uint32_t flags = copy->flags;
    bool is_inherited = flags & SD3_OPENMP_INHERITED;
    bool is_kept =
        copy->kind == SD3_OPENMP_REDUCTION || (flags & (SD3_OPENMP_LAST | SD3_OPENMP_MERGED));
    bool is_read_next = flags & SD3_OPENMP_READ_NEXT;
    if (copy->kind == SD3_OPENMP_PRIVATE && (flags & SD3_OPENMP_LAST) && !is_assigned(trial, copy))
        doubt_last_value(trial, copy);
    if (flags & SD3_OPENMP_UNSET)
        sd3i_find(trial, wanting_clause(trial, "firstprivate(", copy->name, true),
                  "`%s` is private, so it has no value where the loop reads it", copy->name);
    if (!is_kept && (is_read_next || (flags & SD3_OPENMP_USED_LATER)))
        sd3i_find(trial,
                  is_inherited ? about(copy->name, false)
                               : wanting_clause(trial, "lastprivate(", copy->name,
                                                is_read_next && !(flags & SD3_OPENMP_FIRST)),
                  "the loop assigns a thread's own `%s`, and later code %s `%s`", copy->name,
                  is_read_next ? "reads" : "may read", copy->name);
    if ((flags & SD3_OPENMP_ALIASED) ||
        ((flags & SD3_OPENMP_GLOBAL) && (trial->pragma->flags & SD3_OPENMP_CALLS) &&
         is_named_elsewhere(trial, copy->name)))
        sd3i_find(trial, about(copy->name, false),
                  "a pointer or a called function may use the original `%s` in place of the copy",
                  copy->name);
}

/* A copy's birth stands for the value that it lacks. Wide reads may be of padding. */
static void try_first_reads(struct trial *trial)
{
    const sd3_profile *profile = trial->evidence->profile;
    for (size_t i = 0; i < trial->evidence->link_count; i++) {
        const sd3_link *link = &trial->evidence->links[i].is;
        if (!trial->evidence->links[i].is_birth || link->type != SD3_RAW)
            continue;
        const sd3_openmp_info *copy = sd3i_copy_of_object(trial, SD3_REF(link->source));
        if (copy && copy->kind == SD3_OPENMP_PRIVATE &&
            !(copy->flags & (SD3_OPENMP_FIRST | SD3_OPENMP_INHERITED)))
            sd3i_find(trial,
                      wanting_clause(trial, "firstprivate(", copy->name,
                                     narrowest_at(profile, link->sink) <= sizeof(uint64_t)),
                      "`%s` is private, so it has no value where line %u reads it", copy->name,
                      site_at(trial, link->sink)->line);
    }
}

void sd3i_try_copies(struct trial *trial)
{
    for (size_t level = 0; level < trial->loops.count; level++) {
        const sd3_loop *loop = trial->loops.items[level];
        for (size_t i = 0; i < loop->variable_count; i++)
            try_variable(trial, &loop->variables[i], level + 1 == trial->loops.count);
    }
    try_first_reads(trial);
    FOR_EACH_FACT(fact, trial->own)
    {
        const sd3_openmp_info *copy = &fact->info;
        if (copy->kind < SD3_OPENMP_COUNTER)
            continue;
        if (copy->flags & SD3_OPENMP_OPAQUE) {
            sd3i_find(trial, about(copy->name, false),
                      "the check cannot follow this use of `%s` under its clause", copy->name);
            trial->doubt = "a clause that is not checked may cover it";
        } else if (copy->kind == SD3_OPENMP_SECTION) {
            try_section(trial, copy);
        } else {
            try_surroundings(trial, copy);
        }
    }
}
