#include "tools/ir/sightings.h"

#include <stdlib.h>
#include <string.h>

const struct sighting_words sighting_words[SIGHTINGS] = {
    [SEEN] = {"seen", "seen"},
    [NEVER_SEEN] = {"never_seen", "never seen"},
    [UNTOLD_TRANSITIVE] = {"transitive", "cannot tell: a profile has only direct dependences"},
    [UNTOLD_REGISTER] = {"register", "cannot tell: values in registers make no events"},
    [UNTOLD_PLACE] = {"no_place", "cannot tell: no place in the source"},
    [UNTOLD_FUNCTION] = {"not_run", "never seen: the function did not run, or made no events"},
    [UNTOLD_CALL] = {"call", "cannot tell: a callee's accesses have their own places"},
    [UNTOLD_GAPS] = {"gaps", "cannot tell: the profile has only part of the run"},
};

/* Either path may lack leading directories, since the two builds may have run in different ones. */
static bool shares_file(const sd3_ir_instruction *instruction, const struct run_site *site)
{
    struct loop_place of_site = {site->file, strlen(site->file)};
    struct loop_place of_instruction = {instruction->file, strlen(instruction->file)};
    return *site->file &&
           (is_in_file(instruction, &of_site) || loop_place_has_file(&of_instruction, site->file));
}

/* Notes the run's places that stand for an instruction. A missing column matches any. */
static bool find_places(struct sightings *sightings, const sd3_ir_instruction *instruction)
{
    const struct run *run = sightings->run;
    for (size_t i = run_first_site_from(run, instruction->line);
         i < run->site_count && run->sites[i].line == instruction->line; i++) {
        const struct run_site *site = &run->sites[i];
        bool matches = !site->column || !instruction->column || site->column == instruction->column;
        if ((!matches && sightings->function_ran) || !shares_file(instruction, site))
            continue;
        sightings->function_ran = true;
        if (matches && !ARRAY_PUSH(sightings->variables, site->variable))
            return false;
        if (matches && site->place == i && !ARRAY_PUSH(sightings->places, site->place))
            return false;
    }
    return true;
}

/* "s.x" is a part of s, but "p[]" and "p->x" are what p points to. */
static int by_variable(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    size_t a_length = strcspn(a, "."), b_length = strcspn(b, ".");
    return a_length == b_length ? memcmp(a, b, a_length) : a_length < b_length ? -1 : 1;
}

static bool has_only_locals(const sd3_ir_location *locations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (locations[i].memory && locations[i].name[0] != '%')
            return false;
    return true;
}

/* The tracer sees the accesses of a memory intrinsic at its own place. */
static bool has_callee(const sd3_ir_instruction *instruction, const char *text)
{
    return (strncmp(instruction->opcode, "call", 4) == 0 ||
            strcmp(instruction->opcode, "invoke") == 0) &&
           !strstr(text, " @llvm.mem");
}

/* Unoptimized IR has every local in memory, but a run has only those that its sites name. */
static sd3_status classify_accesses(struct sightings *sightings, const struct body *body)
{
    const char **variables = sightings->variables.items;
    size_t count = sightings->variables.count;
    qsort((void *)variables, count, sizeof *variables, by_variable);
    for (uint32_t i = 0; i < body->instructions.count; i++) {
        const sd3_ir_instruction *instruction = &body->instructions.items[i];
        sd3_ir_sets sets;
        sd3_status status = sd3_ir_get_sets(body->ir, body->index, i, &sets);
        const char *text;
        if (status || (status = sd3_ir_get_text(body->ir, body->index, i, &text)))
            return status;
        struct watch *watch = &sightings->watches.items[i];
        watch->has_callee = has_callee(instruction, text);
        watch->is_in_register =
            !watch->has_callee && has_only_locals(sets.reads, sets.read_count) &&
            has_only_locals(sets.writes, sets.write_count) &&
            !bsearch((const void *)&instruction->variable, (const void *)variables, count,
                     sizeof *variables, by_variable);
    }
    return SD3_OK;
}

sd3_status sightings_prepare(struct sightings *sightings, const struct body *body)
{
    sightings->places.count = sightings->variables.count = 0;
    sightings->function_ran = false;
    if (!ARRAY_RESERVE(sightings->watches, body->instructions.count) ||
        !ARRAY_RESERVE(sightings->variables, 1))
        return SD3_E_MEMORY;
    for (size_t i = 0; i < body->instructions.count; i++) {
        const sd3_ir_instruction *instruction = &body->instructions.items[i];
        size_t first = sightings->places.count;
        if (has_place(instruction) && !find_places(sightings, instruction))
            return SD3_E_MEMORY;
        sightings->watches.items[i] = (struct watch){first, sightings->places.count};
    }
    return classify_accesses(sightings, body);
}

static bool was_seen(const struct sightings *sightings, const struct watch *source,
                     const struct watch *sink, unsigned kind)
{
    const uint32_t *places = sightings->places.items;
    for (size_t from = source->first_place; from < source->end_place; from++)
        for (size_t to = sink->first_place; to < sink->end_place; to++)
            if (run_has(sightings->run, (struct run_dependence){places[from], places[to], kind}))
                return true;
    return false;
}

enum sighting sighting_of(const struct sightings *sightings, const struct body *body,
                          uint32_t source, uint32_t sink, unsigned kind)
{
    const sd3_ir_instruction *from = &body->instructions.items[source],
                             *to = &body->instructions.items[sink];
    const struct watch *watches = sightings->watches.items;
    if (kind == SD3_IR_TRANSITIVE)
        return UNTOLD_TRANSITIVE;
    if (!(kind == SD3_IR_ANTI ? from->reads_memory : from->writes_memory) ||
        !(kind == SD3_IR_FLOW ? to->reads_memory : to->writes_memory))
        return UNTOLD_REGISTER;
    if (sightings->function_ran && (watches[source].is_in_register || watches[sink].is_in_register))
        return UNTOLD_REGISTER;
    if (!has_place(from) || !has_place(to))
        return UNTOLD_PLACE;
    if (!sightings->function_ran)
        return sightings->run->is_whole ? UNTOLD_FUNCTION : UNTOLD_GAPS;
    if (was_seen(sightings, &watches[source], &watches[sink], kind))
        return SEEN;
    if (watches[source].has_callee || watches[sink].has_callee)
        return UNTOLD_CALL;
    return sightings->run->is_whole ? NEVER_SEEN : UNTOLD_GAPS;
}

void sightings_free(struct sightings *sightings)
{
    free(sightings->watches.items);
    free(sightings->places.items);
    free((void *)sightings->variables.items);
}
