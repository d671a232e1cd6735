#include "advice/clauses.h"

#include "profile/profile.h"

#include <stdlib.h>
#include <string.h>

static const char *spell_operator(sd3_operator op, sd3_loop_form form)
{
    static const char *const fortran[] = {[SD3_OP_BIT_AND] = "iand",
                                          [SD3_OP_BIT_OR] = "ior",
                                          [SD3_OP_BIT_XOR] = "ieor",
                                          [SD3_OP_AND] = ".and.",
                                          [SD3_OP_OR] = ".or."};
    return form == SD3_FORM_FORTRAN_DO && fortran[op] ? fortran[op] : sd3_operator_name(op);
}

/* Clang multiplies the step by the iteration's number, which may be an `unsigned`. Unless the step
   is as wide as the variable, a negative or large product comes out wrong. */
static const char *write_linear(sd3_profile *profile, const sd3_variable_info *variable,
                                sd3_loop_form form)
{
    const char *name = variable->name, *step = variable->step;
    if (strcmp(step, "1") == 0)
        return sd3i_profile_format(profile, "linear(%s)", name);
    const char *magnitude = step + (*step == '-');
    bool is_long = strncmp(magnitude + strspn(magnitude, "("), "long)", strlen("long)")) == 0;
    if (!(variable->flags & SD3_VARIABLE_WIDE) || is_long || form == SD3_FORM_FORTRAN_DO)
        return sd3i_profile_format(profile, "linear(%s:%s)", name, step);
    if (magnitude[strspn(magnitude, "0123456789")] == '\0')
        return sd3i_profile_format(profile, "linear(%s:%sL)", name, step);
    return sd3i_profile_format(profile, "linear(%s:(long)%s)", name, step);
}

const char *sd3i_write_clause(sd3_profile *profile, const sd3_variable_info *variable,
                              uint32_t clause, sd3_loop_form form)
{
    if (clause == SD3_CLAUSE_REDUCTION)
        return sd3i_profile_format(profile, "reduction(%s:%s)", spell_operator(variable->op, form),
                                   variable->name);
    if (clause == SD3_CLAUSE_PRIVATE)
        return sd3i_profile_format(profile, "private(%s)", variable->name);
    if (clause != SD3_CLAUSE_LINEAR)
        return sd3i_profile_format(profile, "%sprivate(%s)",
                                   clause == SD3_CLAUSE_FIRSTPRIVATE ? "first" : "last",
                                   variable->name);
    return write_linear(profile, variable, form);
}

const char *sd3i_write_directive(sd3_profile *profile, const sd3_loop *loop, const char *start)
{
    /* Fortran's lines end at column 132, and the user may indent these. */
    enum {
        FORTRAN_COLUMNS = 100
    };
    static const char continuation[] = " &\n!$omp&";
    size_t size = strlen(start) + 1;
    for (size_t i = 0; i < loop->clause_count; i++)
        size += sizeof continuation + strlen(loop->clauses[i]);
    char *pragma = sd3_profile_allocate(profile, size, 1);
    if (!pragma)
        return NULL;

    char *end = stpcpy(pragma, start);
    const char *line = pragma;
    for (size_t i = 0; i < loop->clause_count; i++) {
        if (loop->info.form == SD3_FORM_FORTRAN_DO &&
            (size_t)(end - line) + strlen(loop->clauses[i]) >= FORTRAN_COLUMNS) {
            line = end + strcspn(continuation, "!");
            end = stpcpy(end, continuation);
        }
        end = stpcpy(stpcpy(end, " "), loop->clauses[i]);
    }
    return pragma;
}

const char *sd3i_parallel_directive(sd3_loop_form form)
{
    return form == SD3_FORM_C_FOR ? "#pragma omp parallel for" : "!$omp parallel do";
}

/* Stacks have 8 MiB by default, and the program needs some of that. */
static bool overflows_stack(const sd3_loop *loop)
{
    uint64_t room = UINT64_C(7) << 20;
    for (size_t i = 0; i < loop->variable_count; i++) {
        uint64_t size = loop->variables[i].clauses ? loop->variables[i].size : 0;
        if (size > room)
            return true;
        room -= size;
    }
    return false;
}

bool sd3i_write_clauses(sd3_profile *profile, sd3_loop *loop, bool as_written)
{
    /* Only firstprivate and lastprivate can go together. */
    const char **clauses =
        (const char **)sd3_profile_allocate(profile, 2 * loop->variable_count, sizeof *clauses);
    if (!clauses)
        return false;
    loop->clauses = clauses;

    for (size_t i = 0; i < loop->variable_count; i++) {
        const sd3_variable *variable = &loop->variables[i];
        /* Copies of a loop, such as a template's, may have one name for several objects. */
        if (i > 0 && strcmp(variable->info.name, variable[-1].info.name) == 0) {
            bool same = variable->clauses == variable[-1].clauses &&
                        variable->info.op == variable[-1].info.op;
            if (same)
                continue;
            loop->no_pragma = SD3_NO_PRAGMA_COPIES_DIFFER;
        }
        /* With no iteration, OpenMP does not give the counter its initial value. */
        if (variable->info.role == SD3_ROLE_COUNTER && variable->clauses && loop->empty_invocations)
            loop->no_pragma = SD3_NO_PRAGMA_EMPTY;
        for (uint32_t left = variable->clauses; left; left &= left - 1) {
            clauses[loop->clause_count] =
                sd3i_write_clause(profile, &variable->info, left & -left, loop->info.form);
            if (!clauses[loop->clause_count++])
                return false;
        }
    }
    if (overflows_stack(loop))
        loop->no_pragma = SD3_NO_PRAGMA_STACK;
    if (loop->info.form == SD3_FORM_OTHER)
        loop->no_pragma = SD3_NO_PRAGMA_FORM;
    if (loop->info.flags & SD3_LOOP_MACHINE_CODE)
        loop->no_pragma = SD3_NO_PRAGMA_MACHINE_CODE;
    if (!as_written)
        loop->no_pragma = SD3_NO_PRAGMA_ASSUMPTION;
    if (!loop->no_pragma)
        loop->pragma =
            sd3i_write_directive(profile, loop, sd3i_parallel_directive(loop->info.form));
    return loop->no_pragma || loop->pragma;
}
