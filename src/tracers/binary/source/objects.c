/*
 * objects.c - the variables in memory that a routine's loops could give to a clause.
 *
 * Each is watched, so the library sees every access to it, and gives no clause if one in the loop
 * is not known to follow its name. What must be certain here is only the converse.
 */
#include "tracers/binary/source/form.h"
#include "tracers/binary/source/loans.h"
#include "tracers/binary/source/names.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_OBJECT = 1 << 20, /* Watching more would slow many accesses for a rare gain. */
    MOST_OBJECTS = SD3_MAX_VARIABLES / 2
};

struct variable {
    struct source_object object;
    Dwarf_Die entry;
    const struct local *local; /* NULL if it is no local of this routine. */
};

/* An access or a taking. */
struct mention {
    struct variable variable;
    uint32_t instruction;
    const struct taking *taking;
};

typedef ARRAY_OF(struct mention) mention_list;

/* One variable, and all that its routine does with it. */
struct inquiry {
    struct study *study;
    struct routines *routines;
    const struct variable *variable;
    const struct mention *first;
    const struct mention *end;
};

static struct variable variable_at(const struct study *study, struct root root,
                                   uint32_t instruction)
{
    if (root.kind == ROOT_IN_FRAME) {
        const struct slot *slot = slot_at(study, instruction, (int64_t)root.address);
        if (!slot || slot->is_indirect)
            return (struct variable){0};
        return (struct variable){
            {slot->local->name, .address = (uint64_t)slot->range.offset, .size = slot->range.size},
            slot->local->entry,
            slot->local};
    }
    struct static_variable found = static_at(study->source, study->unit, root.address);
    return (struct variable){{found.name, NULL, 0, true, found.address, found.size}, found.entry};
}

static bool line_spells(struct study *study, uint32_t instruction, const char *name)
{
    struct position position = study->origins[instruction].position;
    const struct text *text = read_text(study->source, position.file);
    if (!text)
        return false;
    position.column = 0;
    uint32_t at = token_at(text, position);
    /* Fortran gives a whole statement one of its lines. */
    while (position.file->is_fortran && at != NO_INDEX && at > 0 && !token_is(text, at - 1, ";"))
        at--;
    for (; at < text->tokens.count && text->tokens.items[at].line <= position.line; at++)
        if (spells(&text->tokens.items[at], name))
            return true;
    return false;
}

static void add_mention(struct study *study, mention_list *mentions, struct mention mention)
{
    const struct source_object *object = &mention.variable.object;
    if (object->name && object->size && object->size <= LARGEST_OBJECT)
        note_success(study->source, ARRAY_PUSH(*mentions, mention));
}

/* A compiler may fold a part of a subscript into the address, which then lies in a neighbour. For
   the same reason, a pointer just past a variable may be that variable's. */
static void list_mentions(struct study *study, mention_list *mentions)
{
    for (uint32_t i = 0; i < study->routine->instructions.count; i++) {
        struct root root = study->names[i].root;
        struct variable variable = root.kind ? variable_at(study, root, i) : (struct variable){0};
        uint64_t inside = root.address - variable.object.address;
        if (variable.object.name &&
            (root.is_subscripted ? inside == 0 && line_spells(study, i, variable.object.name)
                                 : inside + study->names[i].size <= variable.object.size))
            add_mention(study, mentions, (struct mention){variable, i});
    }
    for (size_t i = 0; i < study->takings.count; i++) {
        const struct taking *taking = &study->takings.items[i];
        struct root before = {taking->root.kind, false, taking->root.address - 1};
        struct variable at = variable_at(study, taking->root, taking->instruction);
        struct variable below = variable_at(study, before, taking->instruction);
        add_mention(study, mentions, (struct mention){at, taking->instruction, taking});
        if (below.object.name && below.object.name != at.object.name &&
            line_spells(study, taking->instruction, below.object.name))
            add_mention(study, mentions, (struct mention){below, taking->instruction, taking});
    }
}

static int compare_variables(const struct variable *a, const struct variable *b)
{
    if (a->object.is_static != b->object.is_static)
        return a->object.is_static ? 1 : -1;
    return a->object.address != b->object.address
               ? compare_u64(a->object.address, b->object.address)
               : (a->local > b->local) - (a->local < b->local);
}

static int compare_mentions(const void *a, const void *b)
{
    const struct mention *left = a, *right = b;
    int order = compare_variables(&left->variable, &right->variable);
    return order ? order : compare_u64(left->instruction, right->instruction);
}

/* Whether a thread's copy is just bytes, which it may assign. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static bool is_plain_data(Dwarf_Die type, int depth)
{
    int tag = tag_of(type);
    if (depth > 8 || (tag && dwarf_hasattr(&type, DW_AT_data_location)))
        return false;
    if (tag == DW_TAG_typedef || tag == DW_TAG_restrict_type || tag == DW_TAG_array_type)
        return is_plain_data(declared_type(type), depth + 1);
    if (tag != DW_TAG_structure_type && tag != DW_TAG_union_type)
        return tag == DW_TAG_base_type || tag == DW_TAG_pointer_type ||
               tag == DW_TAG_enumeration_type || tag == DW_TAG_string_type;
    FOR_EACH_CHILD(member, &type)
    {
        if (dwarf_tag(&member) != DW_TAG_member || !is_plain_data(declared_type(member), depth + 1))
            return false;
    }
    return !has_flag(type, DW_AT_declaration);
}

static Dwarf_Die element_of(const struct variable *variable)
{
    Dwarf_Die type = type_of(variable->entry);
    for (int depth = 0; tag_of(type) == DW_TAG_array_type && depth < DEEPEST_ENTRY; depth++)
        type = type_of(type);
    return type;
}

static bool has_own_bytes(const struct study *study, const struct variable *variable)
{
    for (size_t i = 0; variable->local && i < study->slots.count; i++) {
        const struct slot *slot = &study->slots.items[i];
        uint64_t distance = (uint64_t)slot->range.offset - variable->object.address;
        if (slot->local != variable->local &&
            (distance < variable->object.size || -distance < slot->range.size))
            return false;
    }
    return true;
}

static bool is_in_loop(const struct inquiry *inquiry, uint32_t loop, const struct mention *mention)
{
    const struct routine *routine = inquiry->study->routine;
    return loop_holds(routine, loop, routine->instructions.items[mention->instruction].block);
}

static bool is_only_lent(const struct inquiry *inquiry, const struct mention *mention)
{
    struct study *study = inquiry->study;
    return mention->taking->is_lent &&
           (study->unit->is_fortran ||
            only_borrows(study, inquiry->routines,
                         study->routine->instructions.items[mention->instruction].block));
}

static bool has_inner_procedure(const struct study *study)
{
    Dwarf_Die entry = study->procedure->entry;
    FOR_EACH_CHILD(child, &entry)
    {
        if (dwarf_tag(&child) == DW_TAG_subprogram && !has_flag(child, DW_AT_declaration))
            return true;
    }
    return false;
}

static bool is_declared_with(const struct loop_match *match, const char *words)
{
    return find_token(match->text, function_token(match), match->statement->first, words) !=
           NO_INDEX;
}

/* No other code can name it, and each pointer to it ends with the call that borrows it. */
static bool is_exclusive(const struct inquiry *inquiry, const struct loop_match *match,
                         bool is_local)
{
    bool is_fortran = inquiry->study->unit->is_fortran;
    if (!is_local || (inquiry->variable->object.is_static && !is_fortran) ||
        has_inner_procedure(inquiry->study) ||
        (is_fortran && is_declared_with(match, "recursive target entry")))
        return false;
    for (const struct mention *at = inquiry->first; at < inquiry->end; at++)
        if (at->taking && !is_only_lent(inquiry, at))
            return false;
    return true;
}

/* As in `a[i] = x`. No clause would help such an array, and watching it has a cost. */
static bool is_at_counter(const struct text *text, uint32_t name, uint32_t counter)
{
    const struct token *tokens = text->tokens.items;
    for (uint32_t open = name + 1; token_is(text, open, "[ (") && tokens[open].partner != NO_INDEX;
         open = tokens[open].partner + 1)
        for (uint32_t at = open + 1; at < tokens[open].partner; at++) {
            if (token_is(text, at, "[ (") && is_word(text, at - 1))
                at = tokens[at].partner;
            else if (is_same_token(&tokens[at], &tokens[counter]) &&
                     find_outer_token(text, open + 1, tokens[open].partner, "% & / >>") == NO_INDEX)
                return true;
        }
    return false;
}

/* The body spells it, not always at the counter. The heading must not, or a clause would hide that
   the bounds change. */
static bool is_worth_a_clause(const struct loop_match *match, const char *name, uint32_t counter)
{
    for (uint32_t at = match->statement->body; at < match->statement->tail; at++)
        if (spells(&match->text->tokens.items[at], name) &&
            !is_at_counter(match->text, at, counter))
            return !heading_spells(match, name);
    return false;
}

/* Whether the name means this variable above the loop, and no other in it. */
static bool is_nameable(const struct inquiry *inquiry, uint32_t loop, bool is_counter,
                        bool *is_local)
{
    const struct study *study = inquiry->study;
    const struct variable *variable = inquiry->variable;
    const struct loop_match *match = &study->loops[loop];
    uint32_t header = study->routine->blocks.items[study->routine->loops.items[loop].header].first;
    const struct local *seen = visible_local(study, header, variable->object.name);
    *is_local = seen && !has_flag(seen->entry, DW_AT_external);
    for (size_t i = 0; i < study->procedure->locals.count; i++) {
        const struct local *local = &study->procedure->locals.items[i];
        uint64_t line = number_of(local->entry, DW_AT_decl_line);
        if (local->name == variable->object.name && !(is_counter && local == seen) &&
            line >= match->origin.position.line &&
            line <= match->text->tokens.items[match->statement->last].line)
            return false;
    }
    if (study->unit->is_fortran && is_declared_with(match, "equivalence namelist threadprivate"))
        return false;
    if (seen || !variable->object.is_static)
        return seen && seen->entry.addr == variable->entry.addr;
    /* A name in a namespace may need more than its last part, and a common block's bytes may have
       other names. */
    const struct symbol *symbol = image_object_at(study->source->image, variable->object.address);
    return symbol && (study->unit->is_fortran ? strstr(symbol->name, "_MOD_") != NULL
                                              : strncmp(symbol->name, "_ZN", 3) != 0);
}

/* False if the loop does not assign the variable, or no clause could take it. */
static bool describe_use(const struct inquiry *inquiry, uint32_t loop, uint32_t counter,
                         sd3_variable_info *info)
{
    const struct study *study = inquiry->study;
    const struct loop_match *match = &study->loops[loop];
    const char *name = inquiry->variable->object.name;
    bool is_counter = spells(&match->text->tokens.items[counter], name), is_lent = false, is_local;
    Dwarf_Die element = element_of(inquiry->variable);
    *info = (sd3_variable_info){name, .role = is_counter ? SD3_ROLE_COUNTER : SD3_ROLE_OBSERVED};
    for (const struct mention *at = inquiry->first; at < inquiry->end; at++) {
        const struct access_name *access = &study->names[at->instruction];
        if (!is_in_loop(inquiry, loop, at))
            continue;
        /* A thread's copy dies with the loop, so no pointer to it may be left behind. */
        if (at->taking && !is_only_lent(inquiry, at))
            return false;
        if (body_of(study->origins[at->instruction]) != body_of(match->origin))
            return false;
        if (is_counter && access->writes && !at->taking &&
            is_in_body(match->statement, token_of(match, study->origins[at->instruction])))
            return false;
        is_lent |= at->taking != NULL;
        if ((at->taking || access->writes) && !info->write_line)
            info->write_line = study->origins[at->instruction].position.line;
        if (!at->taking && access->size != size_of(element))
            info->flags |= SD3_VARIABLE_MIXED;
    }
    if (!info->write_line || !is_nameable(inquiry, loop, is_counter, &is_local) ||
        !(is_counter ? is_integer(type_of(inquiry->variable->entry))
                     : is_worth_a_clause(match, name, counter)))
        return false;
    bool exclusive = is_exclusive(inquiry, match, is_local);
    info->flags |= (exclusive ? SD3_VARIABLE_EXCLUSIVE : 0u) |
                   (is_floating(element) ? SD3_VARIABLE_FLOATING : 0u) |
                   (is_counter && is_local ? 0u : SD3_VARIABLE_LIVE_AFTER) |
                   (is_integer(element) || is_floating(element) ? 0u : SD3_VARIABLE_MIXED);
    return exclusive || !is_lent;
}

static bool is_ever_taken(const struct inquiry *inquiry)
{
    for (const struct mention *at = inquiry->first; at < inquiry->end; at++)
        if (at->taking)
            return true;
    return false;
}

static void add_object(const struct inquiry *inquiry, const uint32_t *counters)
{
    struct study *study = inquiry->study;
    struct routine_objects *objects = study->objects;
    const struct variable *variable = inquiry->variable;
    if (!is_plain_data(declared_type(variable->entry), 0) || !has_own_bytes(study, variable) ||
        objects->list.count >= MOST_OBJECTS ||
        (variable->local && is_scalar(type_of(variable->entry)) && !is_ever_taken(inquiry)))
        return;
    size_t earlier_uses = objects->uses.count;
    for (uint32_t loop = 0; loop < study->routine->loops.count; loop++) {
        struct object_use use = {loop, (uint32_t)objects->list.count};
        if (counters[loop] != NO_INDEX &&
            describe_use(inquiry, loop, counters[loop], &use.variable))
            note_success(study->source, ARRAY_PUSH(objects->uses, use));
    }
    if (objects->uses.count == earlier_uses)
        return;
    struct source_object object = variable->object;
    const struct source_file *file =
        file_of(study->source, study->unit, variable->entry, DW_AT_decl_file);
    object.file = file ? file->shown : NULL;
    object.line = (uint32_t)number_of(variable->entry, DW_AT_decl_line);
    note_success(study->source, ARRAY_PUSH(objects->list, object));
    for (const struct mention *at = inquiry->first; at < inquiry->end; at++)
        if (!at->taking)
            objects->named[at->instruction] = (uint32_t)objects->list.count;
}

static void find_objects(struct study *study, struct routines *routines)
{
    struct source *source = study->source;
    const struct routine *routine = study->routine;
    uint32_t *counters = source_allocate(source, routine->loops.count, sizeof *counters);
    study->objects->named = source_allocate(source, routine->instructions.count, sizeof(uint32_t));
    if (!counters || !study->objects->named || !names_of(study))
        return;
    for (uint32_t loop = 0; loop < routine->loops.count; loop++)
        counters[loop] = counter_token(study, loop);
    mention_list mentions = {0};
    list_mentions(study, &mentions);
    if (mentions.count)
        qsort(mentions.items, mentions.count, sizeof *mentions.items, compare_mentions);
    for (size_t first = 0, end = 0; first < mentions.count; first = end) {
        const struct variable *variable = &mentions.items[first].variable;
        while (end < mentions.count && !compare_variables(variable, &mentions.items[end].variable))
            end++;
        add_object(&(struct inquiry){study, routines, variable, mentions.items + first,
                                     mentions.items + end},
                   counters);
    }
    free(mentions.items);
    ADOPT_ARRAY(source, study->objects->list);
    ADOPT_ARRAY(source, study->objects->uses);
}

const struct routine_objects *source_objects(struct source *source, struct routines *routines,
                                             const struct routine *routine)
{
    struct study *study = study_of(source, routine);
    if (study && !study->objects) {
        study->objects = source_allocate(source, 1, sizeof *study->objects);
        if (study->objects && study->is_literal && routine->loops.count)
            find_objects(study, routines);
    }
    return study && !source->failed ? study->objects : NULL;
}

const struct routine *source_next_sibling(struct source *source, struct routines *routines,
                                          const struct routine *routine, size_t *cursor)
{
    const struct study *study = study_of(source, routine);
    if (!study || !study->is_literal || (*cursor == 0 && study->unit->has_listed_siblings))
        return NULL;
    study->unit->has_listed_siblings = true;
    while (*cursor < study->unit->procedures.count) {
        uint64_t address = study->unit->procedures.items[(*cursor)++].address;
        const struct routine *sibling = NULL;
        if (!source_is_system(source, address) &&
            note_success(source, routine_at(routines, address, &sibling)) && sibling &&
            sibling->loops.count)
            return sibling;
    }
    return NULL;
}

bool source_counts_in_memory(struct source *source, const struct routine *routine, uint32_t loop)
{
    const struct study *study = study_of(source, routine);
    for (size_t i = 0; study && study->objects && i < study->objects->uses.count; i++)
        if (study->objects->uses.items[i].loop == loop &&
            study->objects->uses.items[i].variable.role == SD3_ROLE_COUNTER)
            return true;
    return false;
}
