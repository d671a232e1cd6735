#include "tracers/binary/source/scopes.h"

#include <stdlib.h>

struct reading {
    struct source *source;
    struct procedure *procedure;
    span_list spans; /* A scope's come before those of the scopes in it. */
};

static const struct scope *add_scope(struct reading *reading, Dwarf_Die *entry,
                                     const struct scope *parent)
{
    struct source *source = reading->source;
    struct unit *unit = reading->procedure->unit;
    struct scope *scope = source_allocate(source, 1, sizeof *scope);
    if (!scope)
        return NULL;
    *scope = (struct scope){parent, parent ? parent->body : scope, *entry};
    if (dwarf_tag(entry) != DW_TAG_lexical_block) {
        const struct source_file *home = file_of(source, unit, *entry, DW_AT_decl_file);
        scope->is_system = home && home->is_system;
        reading->procedure->has_user_code |= !scope->is_system;
        scope->body = scope;
        scope->call = (struct position){file_of(source, unit, *entry, DW_AT_call_file),
                                        (uint32_t)number_of(*entry, DW_AT_call_line),
                                        (uint32_t)number_of(*entry, DW_AT_call_column)};
        if (!scope->call.file || !scope->call.line)
            scope->call = (struct position){0};
    }
    add_spans(source, &reading->spans, entry, scope);
    return scope;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static void read_children(struct reading *reading, const struct scope *scope, int depth)
{
    Dwarf_Die entry = scope ? scope->entry : (Dwarf_Die){0};
    FOR_EACH_CHILD(child, &entry)
    {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
            const char *name = text_of(child, DW_AT_name);
            struct local local = {name ? source_print(reading->source, "%s", name) : NULL, scope,
                                  child};
            if (local.name)
                note_success(reading->source, ARRAY_PUSH(reading->procedure->locals, local));
        } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                   depth < DEEPEST_ENTRY) {
            read_children(reading, add_scope(reading, &child, scope), depth + 1);
        }
    }
}

/* Cuts the addresses at each end of a span, and gives each piece to the last span that has it. */
static void flatten(struct source *source, const span_list *nested, span_list *flat)
{
    if (!note_success(source, ARRAY_RESERVE(*flat, 2 * nested->count)))
        return;
    for (size_t i = 0; i < nested->count; i++) {
        flat->items[flat->count++].address = nested->items[i].address;
        flat->items[flat->count++].address = nested->items[i].address + nested->items[i].size;
    }
    SORT_BY_ADDRESS(*flat);
    size_t kept = 0;
    for (size_t i = 0; i + 1 < flat->count; i++) {
        uint64_t start = flat->items[i].address, end = flat->items[i + 1].address;
        if (start != end)
            flat->items[kept++] = (struct owned_span){start, end - start};
    }
    flat->count = kept;
    for (size_t i = 0; i < nested->count; i++) {
        struct owned_span span = nested->items[i];
        for (size_t at = (size_t)(span_at(flat, span.address) - flat->items);
             at < kept && flat->items[at].address - span.address < span.size; at++)
            flat->items[at].owner = span.owner;
    }
}

struct procedure *procedure_at(struct source *source, uint64_t address)
{
    struct unit *unit = unit_at(source, address);
    const struct owned_span *span = unit ? span_at(&unit->procedures, address) : NULL;
    struct procedure *procedure = span ? span->owner : NULL;
    if (!procedure || procedure->outermost)
        return procedure;
    struct reading reading = {source, procedure};
    procedure->outermost = add_scope(&reading, &procedure->entry, NULL);
    read_children(&reading, procedure->outermost, 0);
    flatten(source, &reading.spans, &procedure->scopes);
    free(reading.spans.items);
    ADOPT_ARRAY(source, procedure->scopes);
    ADOPT_ARRAY(source, procedure->locals);
    return procedure->outermost ? procedure : NULL;
}

struct origin origin_at(struct source *source, uint64_t address)
{
    struct unit *unit = unit_at(source, address);
    if (!unit)
        return (struct origin){0};
    const struct procedure *procedure = procedure_at(source, address);
    const struct owned_span *span = procedure ? span_at(&procedure->scopes, address) : NULL;
    return (struct origin){line_at(source, unit, address), span ? span->owner : NULL};
}

bool lies_in(const struct scope *inner, const struct scope *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

struct position position_in(struct origin origin, const struct scope *body)
{
    while (body_of(origin) != body && is_inlined(origin))
        origin = caller_of(origin);
    return body_of(origin) == body ? origin.position : (struct position){0};
}

struct origin blamed(struct origin origin)
{
    while (is_inlined(origin) && (!origin.position.file || origin.position.file->is_system))
        origin = caller_of(origin);
    return origin;
}

uint32_t source_line(struct source *source, uint64_t address)
{
    return blamed(origin_at(source, address)).position.line;
}

bool source_is_system(struct source *source, uint64_t address)
{
    const struct procedure *procedure = procedure_at(source, address);
    return procedure && !procedure->has_user_code;
}

enum result_kind source_result(struct source *source, uint64_t address)
{
    /* Minimal debug data has neither variables nor types. */
    struct procedure *procedure = procedure_at(source, address);
    if (!procedure || procedure->locals.count == 0)
        return RESULT_ANY;
    if (!dwarf_hasattr_integrate(&procedure->entry, DW_AT_type))
        return RESULT_NONE;
    Dwarf_Die type = type_of(procedure->entry);
    if (!is_scalar(type) || size_of(type) > sizeof(uint64_t))
        return RESULT_ANY;
    return is_floating(type)                      ? RESULT_FLOATING
           : is_integer(type) || is_pointer(type) ? RESULT_INTEGER
                                                  : RESULT_ANY;
}
