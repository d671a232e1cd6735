#include "advice/openmp_trial.h"

#include "advice/assumptions.h"
#include "advice/clauses.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool is_same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static bool is_outweighed(const struct trial *trial, const sd3_finding *finding)
{
    for (size_t i = 0; i < trial->findings.count; i++) {
        const sd3_finding *known = &trial->findings.items[i];
        if (known->outcome >= finding->outcome &&
            (is_same_text(known->variable, finding->variable) ||
             is_same_text(known->reason, finding->reason)))
            return true;
    }
    return false;
}

static void drop_findings_of(struct trial *trial, const char *variable)
{
    size_t kept = 0;
    for (size_t i = 0; i < trial->findings.count; i++)
        if (!is_same_text(trial->findings.items[i].variable, variable))
            trial->findings.items[kept++] = trial->findings.items[i];
    trial->findings.count = kept;
}

void sd3i_find(struct trial *trial, sd3_finding finding, const char *reason, ...)
{
    sd3_profile *profile = trial->evidence->profile;
    char *text;
    va_list arguments;
    va_start(arguments, reason);
    int length = vasprintf(&text, reason, arguments);
    va_end(arguments);
    finding.reason = length < 0 ? NULL : sd3i_profile_keep(profile, text);
    if (finding.reason && is_outweighed(trial, &finding))
        return;
    drop_findings_of(trial, finding.variable);
    trial->out_of_memory |= !finding.reason || !sd3i_profile_own_text(profile, &finding.variable) ||
                            !ARRAY_PUSH(trial->findings, finding);
}

const char *sd3i_needed_clause(struct trial *trial, const sd3_variable *variable)
{
    if (!variable || !variable->clauses)
        return NULL;
    /* Of firstprivate and lastprivate, the first is found wanting once the second is there. */
    uint32_t clause =
        variable->clauses & SD3_CLAUSE_LASTPRIVATE ? SD3_CLAUSE_LASTPRIVATE : variable->clauses;
    const char *text =
        sd3i_write_clause(trial->evidence->profile, &variable->info, clause, SD3_FORM_C_FOR);
    trial->out_of_memory |= !text;
    return text;
}

static uint64_t position(uint32_t line, uint32_t column)
{
    return (uint64_t)line << 32 | column;
}

bool sd3i_is_in_range(const sd3_openmp_info *range, const char *file, uint32_t line,
                      uint32_t column)
{
    return position(range->line, range->column) <= position(line, column) &&
           position(line, column) <= position(range->end_line, range->end_column) &&
           is_same_text(range->file, file);
}

const sd3_openmp_info *sd3i_copy_of_object(const struct trial *trial, sd3_ref object)
{
    if (!object)
        return NULL;
    const sd3_site_info *made = &sd3_find_object(trial->evidence->profile, object)->info;
    FOR_EACH_FACT(fact, trial->own)
    {
        const sd3_openmp_info *copy = &fact->info;
        if (copy->kind >= SD3_OPENMP_COUNTER && copy->kind <= SD3_OPENMP_REDUCTION &&
            copy->line == made->line && copy->column == made->column &&
            is_same_text(copy->name, made->variable) && is_same_text(copy->file, made->file))
            return copy;
    }
    return NULL;
}

bool sd3i_is_outside_section(const sd3_openmp_info *section, const sd3_site_info *site)
{
    return section->kind == SD3_OPENMP_SECTION && site->line == section->line &&
           is_same_text(site->variable, section->detail);
}

const sd3_openmp_info *sd3i_copy_by_name(const struct trial *trial, const sd3_site_info *site)
{
    FOR_EACH_FACT(fact, trial->own)
    {
        const sd3_openmp_info *copy = &fact->info;
        if (sd3i_is_outside_section(copy, site))
            return copy;
        if ((copy->kind == SD3_OPENMP_SECTION || copy->kind == SD3_OPENMP_BUFFER) &&
            sd3i_starts_from(site->variable, copy->name) &&
            !((copy->flags & SD3_OPENMP_POINTER) && is_same_text(site->variable, copy->name)) &&
            is_site_in(trial->text, site))
            return copy;
    }
    if (!(trial->pragma->flags & SD3_OPENMP_THREADS) || (trial->pragma->flags & SD3_OPENMP_LANES))
        return NULL;
    FOR_EACH_FACT(fact, trial->ranges)
    {
        if (fact->info.kind == SD3_OPENMP_THREADPRIVATE &&
            sd3i_starts_from(site->variable, fact->info.name) && is_site_in(&fact->info, site))
            return &fact->info;
    }
    return NULL;
}
