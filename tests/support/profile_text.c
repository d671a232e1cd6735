#include "support/profile_text.h"

#include "support/harness.h"

#include <sd3/ranking.h>

#include <inttypes.h>
#include <string.h>

static const char *or_dash(const char *text)
{
    return text ? text : "-";
}

static void print_site(FILE *out, const sd3_site *site)
{
    const sd3_site_info *info = &site->info;
    fprintf(out, "site %u narrowest=%" PRIu64 " %s %s:%u:%u %s %s\n", site->id, site->narrowest,
            or_dash(info->name), or_dash(info->file), info->line, info->column,
            or_dash(info->function), or_dash(info->variable));
}

static void print_dependence(FILE *out, const sd3_dependence *record)
{
    fprintf(out,
            "%s %u->%u loop=%d %s bytes=%" PRIu64 " count=%" PRIu64 " distance=%" PRIu64
            "..%" PRIu64 "\n",
            sd3_dependence_type_name(record->type), record->source, record->sink, (int)record->loop,
            record->carried ? "carried" : "independent", record->bytes, record->count,
            record->min_distance, record->max_distance);
}

static void print_variable(FILE *out, const sd3_variable *variable)
{
    const sd3_variable_info *info = &variable->info;
    fprintf(out, " variable=%s/%s/%s/%s/%u/%u/%u/%s", info->name, or_dash(info->step),
            sd3_role_name(info->role), sd3_operator_name(info->op), info->flags, info->write_line,
            info->read_line, sd3_verdict_name(variable->verdict));
}

static void print_loop(FILE *out, const sd3_profile *profile, const sd3_loop *loop)
{
    const sd3_loop_info *info = &loop->info;
    fprintf(out,
            "loop %u %s invocations=%" PRIu64 " iterations=%" PRIu64 " most=%" PRIu64
            " work=%" PRIu64 " accesses=%" PRIu64 " dependences=%td+%zu %s %s:%u:%u %s %s %s",
            loop->id, sd3_verdict_name(loop->verdict), loop->invocations, loop->iterations,
            loop->most_iterations, loop->work, loop->accesses,
            loop->dependence_count ? loop->dependences - profile->dependences : 0,
            loop->dependence_count, or_dash(info->name), or_dash(info->file), info->line,
            info->column, or_dash(info->function), sd3_form_name(info->form),
            or_dash(loop->pragma));
    for (size_t i = 0; i < loop->clause_count; i++)
        fprintf(out, " %s", loop->clauses[i]);
    for (size_t i = 0; i < loop->hazard_count; i++)
        fprintf(out, " %s@%u", sd3_hazard_name(loop->hazards[i].kind), loop->hazards[i].site);
    for (size_t i = 0; i < loop->variable_count; i++)
        print_variable(out, &loop->variables[i]);
    fputc('\n', out);
}

static void print_node(FILE *out, const sd3_loop_node *node)
{
    fprintf(out,
            "node loop=%d parent=%u children=%u+%u recursive=%d invocations=%" PRIu64
            " iterations=%" PRIu64 " work=%" PRIu64 " accesses=%" PRIu64 "\n",
            (int)node->loop, node->parent, node->first_child, node->child_count, node->recursive,
            node->invocations, node->iterations, node->work, node->accesses);
}

char *profile_text(const sd3_profile *profile)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out != NULL);
    fprintf(out, "complete=%d work=%" PRIu64 " accesses=%" PRIu64 "\n", profile->complete,
            profile->work, profile->accesses);
    for (size_t i = 0; i < profile->site_count; i++)
        print_site(out, &profile->sites[i]);
    for (size_t i = 0; i < profile->dependence_count; i++)
        print_dependence(out, &profile->dependences[i]);
    for (size_t i = 0; i < profile->loop_count; i++)
        print_loop(out, profile, &profile->loops[i]);
    for (size_t i = 0; i < profile->tree->node_count; i++)
        print_node(out, &profile->tree->nodes[i]);
    REQUIRE(fclose(out) == 0);
    return text;
}

void print_first_difference(FILE *out, const char *expected, const char *actual)
{
    size_t line = 0;
    for (size_t at = 0; expected[at] && expected[at] == actual[at]; at++)
        if (expected[at] == '\n')
            line = at + 1;
    fprintf(out, "  expected: %.*s\n", (int)strcspn(expected + line, "\n"), expected + line);
    fprintf(out, "  actual:   %.*s\n", (int)strcspn(actual + line, "\n"), actual + line);
}
