/* form.c - checks a canonical text against the code, which also shows what macros hide. */
#include "tracers/binary/source/form.h"

#include "base/id_set.h"
#include "tracers/binary/decode.h"
#include "tracers/binary/source/names.h"

#include <stdlib.h>
#include <string.h>

struct candidate {
    struct study *study;
    const struct loop_values *values;
    uint32_t loop;
    const struct loop_match *match;
    const struct token *counter;
};

static bool is_in_statement(const struct candidate *candidate, uint32_t instruction)
{
    uint32_t token = token_of(candidate->match, candidate->study->origins[instruction]);
    return token >= candidate->match->statement->first &&
           token <= candidate->match->statement->last;
}

/* Whether all paths from a block end within the loop's text, as a failed assertion's do. */
static bool is_dead_end(const struct candidate *candidate, uint32_t first)
{
    const struct routine *routine = candidate->study->routine;
    struct source *source = candidate->study->source;
    id_set reached = {0};
    bool ends = note_success(source, sd3i_id_set_add(&reached, first));
    for (size_t i = 0; ends && i < reached.count; i++) {
        uint32_t index = reached.items[i];
        const struct block *block = &routine->blocks.items[index];
        ends = block->end != ENDS_IN_RETURN && block->end != ENDS_IN_TAIL_CALL &&
               is_in_statement(candidate, last_of(routine, index));
        for (size_t next = 0; ends && next < block->successors.count; next++)
            ends = block->successors.items[next] > index &&
                   note_success(source, sd3i_id_set_add(&reached, block->successors.items[next]));
    }
    free(reached.items);
    return ends;
}

static bool leaves_only_by_test(const struct candidate *candidate, uint32_t test)
{
    const struct routine *routine = candidate->study->routine;
    const index_list *blocks = &routine->loops.items[candidate->loop].blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        uint32_t from = blocks->items[i];
        const index_list *successors = &routine->blocks.items[from].successors;
        for (size_t next = 0; from != test && next < successors->count; next++) {
            uint32_t to = successors->items[next];
            if (!loop_holds(routine, candidate->loop, to) && !is_unwinding(routine, from, to) &&
                !is_dead_end(candidate, to))
                return false;
        }
    }
    return true;
}

static bool is_taken(const struct study *study, struct root root)
{
    for (size_t i = 0; i < study->takings.count; i++)
        if (study->takings.items[i].root.kind == root.kind &&
            study->takings.items[i].root.address == root.address)
            return true;
    return false;
}

/* What the loop itself reads again shows its changes as dependences. What is read once before it
   does not, so any call or pointer counts. Fortran's arguments have no aliases. */
static bool may_change(const struct candidate *candidate, uint32_t instruction)
{
    const struct study *study = candidate->study;
    const struct routine *routine = study->routine;
    const struct access_name *read = &study->names[instruction];
    bool is_fortran = study->unit->is_fortran;
    bool is_exposed =
        !loop_holds(routine, candidate->loop, routine->instructions.items[instruction].block) &&
        (read->root.kind == ROOT_IN_FRAME ? !is_fortran && is_taken(study, read->root)
                                          : !is_fortran || read->root.kind == ROOT_STATIC);
    const index_list *blocks = &routine->loops.items[candidate->loop].blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct block *block = &routine->blocks.items[blocks->items[i]];
        if (is_exposed && block->end == ENDS_IN_CALL)
            return true;
        for (uint32_t at = block->first; at < block->first + block->count; at++) {
            const struct access_name *other = &study->names[at];
            bool may_alias =
                is_exposed && !is_fortran && other->size == read->size &&
                (!other->root.kind || (!read->root.kind && other->root.kind == ROOT_STATIC));
            if (other->writes && (may_alias || (read->text && other->text == read->text)))
                return true;
        }
    }
    return false;
}

static bool uses_floating_point(const struct decoded *decoded)
{
    for (unsigned i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        ZydisRegisterClass kind = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                      ? ZydisRegisterGetClass(operand->reg.value)
                                      : ZYDIS_REGCLASS_INVALID;
        if (kind == ZYDIS_REGCLASS_XMM || kind == ZYDIS_REGCLASS_X87)
            return true;
    }
    return false;
}

/* Every thread evaluates the heading, once. So it must have no effect, and must not change. */
static bool has_fixed_heading(const struct candidate *candidate)
{
    struct study *study = candidate->study;
    const struct statement *statement = candidate->match->statement;
    const struct access_name *names = names_of(study);
    for (uint32_t i = 0; names && i < study->routine->instructions.count; i++) {
        struct position position = study->origins[i].position;
        uint32_t token =
            position.line <= candidate->match->text->tokens.items[statement->body - 1].line &&
                    position.line >= candidate->match->origin.position.line
                ? token_of(candidate->match, study->origins[i])
                : NO_INDEX;
        struct decoded decoded;
        if (token < statement->first || token >= statement->body ||
            (names[i].text && spells(candidate->counter, names[i].text)))
            continue;
        if (!decode(study->routine->image, study->routine->instructions.items[i].address,
                    &decoded) ||
            decoded.info.mnemonic == ZYDIS_MNEMONIC_CALL || uses_floating_point(&decoded) ||
            (names[i].text && names[i].writes) || (names[i].reads && may_change(candidate, i)))
            return false;
    }
    return names;
}

/* Clang keeps no record of a declaration that a jump skips, so no clause would name it. */
static bool assigns_unknown_variable(const struct candidate *candidate)
{
    const struct study *study = candidate->study;
    const index_list *blocks = &study->routine->loops.items[candidate->loop].blocks;
    for (size_t i = 0; i < blocks->count && !study->unit->is_fortran; i++)
        for (uint32_t at = study->routine->blocks.items[blocks->items[i]].first;
             at <= last_of(study->routine, blocks->items[i]); at++) {
            const struct access_name *name = &study->names[at];
            if (!name->writes || name->text || name->root.kind != ROOT_IN_FRAME)
                continue;
            uint32_t token = token_of(candidate->match, study->origins[at]);
            if (token_is(candidate->match->text, token, "=") &&
                is_word(candidate->match->text, token - 1))
                return true;
        }
    return false;
}

const struct local *visible_local(const struct study *study, uint32_t instruction, const char *name)
{
    const struct scope *scope = study->origins[instruction].scope;
    const struct local *found = NULL;
    for (size_t i = 0; scope && i < study->procedure->locals.count; i++) {
        const struct local *local = &study->procedure->locals.items[i];
        if (local->scope->body == scope->body && lies_in(scope, local->scope) &&
            strcmp(local->name, name) == 0 && (!found || lies_in(local->scope, found->scope)))
            found = local;
    }
    return found;
}

bool heading_spells(const struct loop_match *match, const char *name)
{
    for (uint32_t at = match->statement->keyword; at < match->statement->body; at++)
        if (spells(&match->text->tokens.items[at], name) && !token_is(match->text, at - 1, ". ->"))
            return true;
    return false;
}

/* With a negative step, an unsigned counter reaches its bound by wrapping,
   which OpenMP's does not. */
static bool may_wrap(const struct candidate *candidate, uint32_t test)
{
    const struct text *text = candidate->match->text;
    uint32_t counter = (uint32_t)(candidate->counter - text->tokens.items);
    if (token_is(text, counter + 2, "0") && token_is(text, counter + 3, ";"))
        return false;
    const struct procedure *procedure = candidate->study->procedure;
    for (uint32_t at = candidate->match->statement->body - 1;
         at > counter && !token_is(text, at, ";"); at--)
        for (size_t i = 0; i < procedure->locals.count; i++) {
            const struct local *local = &procedure->locals.items[i];
            if (spells(&text->tokens.items[at], local->name) && is_signed(type_of(local->entry)) &&
                local == visible_local(candidate->study, test, local->name))
                return true;
        }
    return false;
}

/* The text's counter is the code's, and each clause would name a variable that is in scope. */
static bool has_known_variables(const struct candidate *candidate, uint32_t test)
{
    bool is_counted = false;
    for (size_t i = 0; i < candidate->values->variables.count; i++) {
        const sd3_variable_info *variable = &candidate->values->variables.items[i];
        if (variable->flags & SD3_VARIABLE_UNNAMEABLE || !variable->name)
            continue;
        const struct local *local = visible_local(candidate->study, test, variable->name);
        bool is_counter = spells(candidate->counter, variable->name);
        if (is_counter != (variable->role == SD3_ROLE_COUNTER) || !local ||
            (!is_counter && heading_spells(candidate->match, variable->name)))
            return false;
        Dwarf_Die type = type_of(local->entry);
        if (is_counter && is_integer(type) && !is_signed(type) && may_wrap(candidate, test))
            return false;
        is_counted |= is_counter && (is_integer(type) || tag_of(type) == DW_TAG_pointer_type);
    }
    return is_counted || source_counts_in_memory(candidate->study->source,
                                                 candidate->study->routine, candidate->loop);
}

uint32_t function_token(const struct loop_match *match)
{
    uint32_t line = (uint32_t)number_of(match->origin.scope->entry, DW_AT_decl_line);
    uint32_t token = token_at(match->text, (struct position){NULL, line});
    return token < match->statement->first ? token : 0;
}

uint32_t counter_token(const struct study *study, uint32_t loop)
{
    const struct loop_match *match = &study->loops[loop];
    if (!study->is_literal || !match->is_certain || !match->origin.scope ||
        study->routine->loops.items[loop].irreducible)
        return NO_INDEX;
    return match->origin.position.file->is_fortran
               ? canonical_do(match->text, match->statement, function_token(match))
               : canonical_for(match->text, match->statement, function_token(match));
}

sd3_loop_form find_form(struct study *study, const struct loop_values *values, uint32_t loop)
{
    const struct loop_match *match = &study->loops[loop];
    uint32_t counter = counter_token(study, loop);
    if (counter == NO_INDEX || values->counted_exits.count != 1)
        return SD3_FORM_OTHER;
    uint32_t test = values->counted_exits.items[0];
    struct candidate candidate = {study, values, loop, match, &match->text->tokens.items[counter]};
    if (!has_known_variables(&candidate, last_of(study->routine, test)) ||
        !leaves_only_by_test(&candidate, test) || !has_fixed_heading(&candidate) ||
        assigns_unknown_variable(&candidate))
        return SD3_FORM_OTHER;
    return match->origin.position.file->is_fortran ? SD3_FORM_FORTRAN_DO : SD3_FORM_C_FOR;
}
