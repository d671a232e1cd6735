#include "advice/legality/variables.h"

#include <stdlib.h>
#include <string.h>

const sd3_variable *sd3i_counter_of(const sd3_loop *loop)
{
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].info.role == SD3_ROLE_COUNTER)
            return &loop->variables[i];
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const sd3_variable *)a)->info.name, ((const sd3_variable *)b)->info.name);
}

/* The same variable, as this loop declares it, or NULL. */
static const sd3_variable *seen_by(const sd3_loop *loop, const sd3_variable *variable)
{
    const sd3_variable *all = loop->variables, *found = bsearch(variable, all, loop->variable_count,
                                                                sizeof *all, compare_names);
    if (!found)
        return NULL;
    while (found > all && compare_names(found - 1, variable) == 0)
        found--;
    for (; found < all + loop->variable_count && compare_names(found, variable) == 0; found++)
        if (found->info.object == variable->info.object)
            return found;
    return NULL;
}

/* The loops around a counter's own see a temporary. */
bool sd3i_counts_band(const struct band *band, const sd3_variable *variable)
{
    if (variable->info.role != SD3_ROLE_TEMPORARY)
        return variable->info.role == SD3_ROLE_COUNTER;
    for (uint32_t place = 1; place < band->depth; place++) {
        const sd3_variable *there = seen_by(band->loops[place], variable);
        if (there && there->info.role == SD3_ROLE_COUNTER)
            return true;
    }
    return false;
}

static bool is_used_afterwards(const sd3_variable *variable)
{
    return variable->info.object ? variable->clauses & SD3_CLAUSE_LASTPRIVATE
                                 : variable->info.flags & SD3_VARIABLE_LIVE_AFTER;
}

static bool had_empty_loop(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (band->loops[place]->empty_invocations)
            return true;
    return false;
}

static const char *fault_counter(const struct band *band, const sd3_variable *variable,
                                 enum ending ending)
{
    if (variable->info.object && variable->remedy != SD3_REMEDY_CLAUSE)
        return "is a counter that the nest may also reach through a pointer or a call";
    /* Outside an empty loop, a counter is set; inside one, it is not. */
    if (is_used_afterwards(variable) && (ending != ENDS_WITH_SAME_COUNTERS || had_empty_loop(band)))
        return "is a counter that is used afterwards, and could end with another value";
    return NULL;
}

static bool has_role(const sd3_variable *variable, const sd3_variable *model)
{
    return variable && variable->info.role == model->info.role &&
           variable->info.op == model->info.op &&
           (!variable->info.object || variable->remedy == SD3_REMEDY_CLAUSE);
}

/* What the outermost loop only updates may be updated in any order. */
static const char *fault_reduction(const struct band *band, const sd3_variable *variable)
{
    return has_role(seen_by(band->loops[0], variable), variable)
               ? NULL
               : "is a reduction of an inner loop, but not of the whole nest";
}

/* Each innermost iteration must make the values that it uses, and the last must leave them all. */
static const char *fault_temporary(const struct band *band, const sd3_variable *variable,
                                   enum ending ending)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (!has_role(seen_by(band->loops[place], variable), variable))
            return "is a temporary of one loop, but not of each iteration of the nest";
    const sd3_variable *innermost = seen_by(band->loops[band->depth - 1], variable);
    if (!is_used_afterwards(seen_by(band->loops[0], variable)))
        return NULL;
    bool always_assigned = variable->info.object
                               ? is_used_afterwards(innermost)
                               : !(innermost->info.flags & SD3_VARIABLE_CONDITIONAL);
    return ending != ENDS_ANYWHERE && always_assigned
               ? NULL
               : "is used afterwards, and another iteration could be the last to assign it";
}

static const char *fault_role(const sd3_variable *variable)
{
    switch (variable->info.role) {
    case SD3_ROLE_INDUCTION:
        return "is an induction, whose value depends on the order";
    case SD3_ROLE_RECURRENCE:
        return "carries a value from one iteration to a later one";
    default:
        return "is assigned in a way that the tracer could not classify";
    }
}

/* Why the order of the band's iterations may matter to the variable, or NULL. */
static const char *fault(const struct band *band, const sd3_variable *variable, enum ending ending)
{
    if (sd3i_counts_band(band, variable))
        return fault_counter(band, variable, ending);
    if (variable->info.role == SD3_ROLE_REDUCTION)
        return fault_reduction(band, variable);
    if (variable->info.role == SD3_ROLE_TEMPORARY)
        return fault_temporary(band, variable, ending);
    return fault_role(variable);
}

static uint32_t notes_for(const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    bool rounds = info->role == SD3_ROLE_REDUCTION && (info->flags & SD3_VARIABLE_FLOATING) &&
                  (info->op == SD3_OP_ADD || info->op == SD3_OP_MULTIPLY);
    return rounds ? SD3_NOTE_ROUNDING : 0;
}

sd3_ruling sd3i_check_registers(const struct band *band, enum ending ending)
{
    uint32_t notes = 0;
    for (uint32_t place = 0; place < band->depth; place++) {
        const sd3_loop *loop = band->loops[place];
        for (const sd3_variable *variable = loop->variables;
             variable < loop->variables + loop->variable_count; variable++) {
            if (variable->info.object && variable->info.role != SD3_ROLE_COUNTER)
                continue;
            const char *phrase = fault(band, variable, ending);
            if (phrase && variable->remedy != SD3_REMEDY_ASSUMED)
                return rule(refuse_variable(loop, variable, phrase), 0);
            notes |= phrase ? SD3_NOTE_ASSUMED : notes_for(variable);
        }
    }
    return rule((sd3_refusal){0}, notes);
}

/* The object that both ends name, if the loop has a clause for it. */
static sd3_ref covered_object(const struct band *band, const struct carried *carried)
{
    const sd3_loop *loop = band->loops[carried->carrier];
    sd3_ref object = sd3_find_site(band->profile, carried->dependence->source)->info.object;
    if (object != sd3_find_site(band->profile, carried->dependence->sink)->info.object)
        return 0;
    for (size_t i = 0; i < loop->variable_count; i++)
        if (loop->variables[i].info.object == object &&
            loop->variables[i].remedy == SD3_REMEDY_CLAUSE)
            return object;
    return 0;
}

bool sd3i_may_reverse(const struct band *band, const struct carried *carried, enum ending ending,
                      uint32_t *notes)
{
    if (carried->dependence->remedy == SD3_REMEDY_ASSUMED)
        *notes |= SD3_NOTE_ASSUMED;
    if (carried->dependence->remedy != SD3_REMEDY_CLAUSE)
        return carried->dependence->remedy == SD3_REMEDY_ASSUMED;

    /* Through a pointer, it may be on any variable that has a clause. */
    sd3_ref object = covered_object(band, carried);
    const sd3_loop *loop = band->loops[carried->carrier];
    uint32_t added = 0;
    for (const sd3_variable *variable = loop->variables;
         variable < loop->variables + loop->variable_count; variable++) {
        if (!variable->info.object || variable->remedy != SD3_REMEDY_CLAUSE ||
            (object && variable->info.object != object))
            continue;
        if (fault(band, variable, ending))
            return false;
        added |= notes_for(variable);
    }
    *notes |= added;
    return true;
}

sd3_refusal sd3i_check_shared_clauses(const struct band *band)
{
    for (uint32_t place = 0; place < band->depth; place++) {
        const sd3_loop *loop = band->loops[place];
        for (const sd3_variable *variable = loop->variables;
             variable < loop->variables + loop->variable_count; variable++) {
            const char *phrase =
                variable->clauses ? fault(band, variable, ENDS_WITH_SAME_COUNTERS) : NULL;
            if (sd3i_counts_band(band, variable) && (variable->clauses & SD3_CLAUSE_FIRSTPRIVATE))
                phrase = "is a counter, and would have to be firstprivate";
            if (phrase)
                return refuse_variable(loop, variable, phrase);
        }
    }
    return (sd3_refusal){0};
}

sd3_refusal sd3i_check_covered(const sd3_loop *loop)
{
    for (const sd3_variable *variable = loop->variables;
         variable < loop->variables + loop->variable_count; variable++) {
        if (variable->verdict == SD3_PARALLEL || variable->remedy == SD3_REMEDY_ASSUMED)
            continue;
        bool has_no_role =
            variable->info.role == SD3_ROLE_RECURRENCE || variable->info.role == SD3_ROLE_UNKNOWN;
        return refuse_variable(loop, variable,
                               has_no_role ? fault_role(variable) : "can have no clause");
    }
    return (sd3_refusal){0};
}
