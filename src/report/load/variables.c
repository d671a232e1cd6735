/* variables.c - loading a loop's variables. */
#include "report/load/parts.h"

#include "report/load/words.h"
#include "writing/json_writer.h"

#include <string.h>

static uint32_t read_flags(const struct field *record)
{
    uint32_t flags = 0;
    for (unsigned bit = 0; sd3_variable_flag_name(bit); bit++)
        flags |= (uint32_t)sd3i_read_boolean(record, sd3i_key_of(sd3_variable_flag_name(bit)).text)
                 << bit;
    return flags;
}

/* Whether a clause such as `reduction(+:x)` or `linear(x:2)` is of this kind, for this name. */
static bool is_clause_for(const char *clause, const char *kind, const char *name)
{
    size_t length = strlen(kind);
    if (strncmp(clause, kind, length) != 0 || clause[length] != '(')
        return false;
    const char *colon = strcmp(kind, "reduction") == 0 ? strchr(clause, ':') : NULL;
    const char *named = colon ? colon + 1 : clause + length + 1;
    length = strlen(name);
    return strncmp(named, name, length) == 0 && (named[length] == ')' || named[length] == ':');
}

/* Older profiles have only the loop's clauses, as text. */
static uint32_t infer_clauses(const sd3_loop *loop, const char *name)
{
    uint32_t clauses = 0;
    for (size_t i = 0; i < loop->clause_count; i++)
        for (unsigned bit = 0; sd3_clause_name(bit); bit++)
            clauses |= (uint32_t)is_clause_for(loop->clauses[i], sd3_clause_name(bit), name) << bit;
    return clauses;
}

struct owner {
    const sd3_loop *loop;
    bool is_older;
};

static void load_variable(const struct field *item, void *target, const void *context)
{
    const struct owner *owner = context;
    sd3_variable *variable = target;
    sd3_variable_info *info = &variable->info;
    info->name = sd3i_need_text(item, "name");
    info->role = sd3i_need_word(item, "role", role_word);
    info->op = sd3i_read_word(item, "operator", operator_word);
    info->step = sd3i_read_text(item, info->role == SD3_ROLE_COUNTER ? "test" : "step");
    info->write_line = sd3i_read_u32(item, "write_line");
    info->read_line = sd3i_read_u32(item, "read_line");
    info->object = sd3i_read_object(item, "object");
    info->flags = read_flags(item);
    variable->verdict = sd3i_need_word(item, "verdict", verdict_word);
    variable->size = sd3i_read_u64(item, "size");
    variable->remedy = sd3i_read_remedy(item, &variable->assumption);
    variable->obstacle = sd3i_read_word(item, "obstacle", obstacle_word);
    variable->cautions = sd3i_read_words(item, "cautions", sd3_caution_name);
    variable->clauses = sd3i_read_words(item, "clauses", sd3_clause_name);
    sd3i_demand(item, "operator", info->op || info->role != SD3_ROLE_REDUCTION,
                "is missing, but the variable is a reduction");
    sd3i_demand(item, "obstacle", variable->obstacle || variable->verdict == SD3_PARALLEL,
                "is missing, but the variable keeps its loop from being parallel");
    if (failed(item))
        return;
    if (owner->is_older)
        variable->clauses |= infer_clauses(owner->loop, info->name);
}

void sd3i_load_variables(const struct field *record, sd3_loop *loop)
{
    const struct owner owner = {loop, !sd3i_has_field(record, "fewest_iterations")};
    sd3i_count_items(record, "variables", SD3_MAX_VARIABLES);
    LOAD_ITEMS(record, "variables", loop->variables, loop->variable_count, load_variable, &owner);
}
