/* literal.c - whether a routine was compiled statement by statement. */
#include "tracers/binary/source/study.h"

#include <string.h>

/* Gcc lists its options. The last -O counts. */
static bool has_optimizing_option(const char *producer)
{
    const char *level = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    return level && level[0] != '0';
}

/* Clang describes the calls of optimized functions only, and only from DWARF 4 on. */
static bool is_optimized_by_clang(const struct procedure *procedure)
{
    Dwarf_Half version = 0;
    dwarf_cu_info(procedure->entry.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    return version < 4 || has_flag(procedure->entry, DW_AT_call_all_calls) ||
           has_flag(procedure->entry, DW_AT_GNU_all_call_sites);
}

/* An optimized scalar moves about, is a constant, or is gone. `register` puts one in a register,
   and one that is never used may have no place. */
static bool keeps_variables_in_place(const struct study *study, bool is_strict)
{
    size_t placeless = 0;
    for (size_t i = 0; i < study->procedure->locals.count; i++) {
        Dwarf_Die entry = study->procedure->locals.items[i].entry;
        Dwarf_Op *operations;
        size_t count = sole_expression(entry, DW_AT_location, &operations);
        if (dwarf_hasattr(&entry, DW_AT_declaration) || has_flag(entry, DW_AT_artificial) ||
            !is_scalar(type_of(entry)))
            continue;
        if (!count && dwarf_hasattr(&entry, DW_AT_location))
            return false;
        placeless += !count || (operations->atom >= DW_OP_reg0 && operations->atom <= DW_OP_reg31);
    }
    return is_strict ? !placeless && study->slots.count : !placeless || study->slots.count;
}

bool is_literal(const struct study *study)
{
    const char *producer = study->procedure ? text_of(study->unit->entry, DW_AT_producer) : NULL;
    /* An attribute can optimize one function, which then has no frame pointer. */
    if (!producer || !study->frame_register.is_known || study->frame_register.number != DWARF_RBP)
        return false;
    /* OpenMP rewrites the loops that it takes. */
    const char *name = text_of(study->procedure->entry, DW_AT_name);
    if (!name || strstr(name, "._omp_fn") || strstr(name, "omp_outlined") ||
        has_optimizing_option(producer))
        return false;
    if (strstr(producer, "clang version"))
        return !is_optimized_by_clang(study->procedure) && study->slots.count &&
               keeps_variables_in_place(study, false);
    if (strncmp(producer, "GNU C", 5) == 0 || strncmp(producer, "GNU Fortran", 11) == 0)
        return keeps_variables_in_place(study, !strstr(producer, " -"));
    return false;
}
