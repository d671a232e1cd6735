#include "tracers/binary/source/registers.h"

enum {
    NAMED_REGISTERS = 33 /* The general ones, the return address, and XMM0 to XMM15. */
};

struct holding {
    uint64_t start;
    uint64_t end;
    struct held_variable variable;
};

struct holdings {
    ARRAY_OF(struct holding) by_register[NAMED_REGISTERS];
};

static uint64_t register_of(const Dwarf_Op *location, bool *is_indirect)
{
    *is_indirect = location->atom >= DW_OP_breg0 && location->atom <= DW_OP_breg31;
    if (*is_indirect)
        return location->number ? NAMED_REGISTERS : (uint64_t)(location->atom - DW_OP_breg0);
    return location->atom == DW_OP_regx ? location->number
                                        : (uint64_t)(location->atom - DW_OP_reg0);
}

static void add_holdings(struct source *source, struct holdings *holdings,
                         const struct local *local)
{
    Dwarf_Die entry = local->entry;
    Dwarf_Attribute attribute;
    Dwarf_Addr base;
    Dwarf_Op *location;
    size_t count;
    struct holding holding = {.variable.local = local};
    if (!dwarf_attr(&entry, DW_AT_location, &attribute))
        return;
    for (ptrdiff_t at = 0; (at = dwarf_getlocations(&attribute, at, &base, &holding.start,
                                                    &holding.end, &location, &count)) > 0;) {
        uint64_t number =
            count == 1 ? register_of(location, &holding.variable.is_indirect) : NAMED_REGISTERS;
        if (number < NAMED_REGISTERS)
            note_success(source, ARRAY_PUSH(holdings->by_register[number], holding));
    }
}

static const struct holdings *holdings_of(struct source *source, struct procedure *procedure)
{
    if (procedure->holdings)
        return procedure->holdings;
    struct holdings *holdings = source_allocate(source, 1, sizeof *holdings);
    for (size_t i = 0; holdings && i < procedure->locals.count; i++)
        if (!procedure->locals.items[i].scope->body->is_system)
            add_holdings(source, holdings, &procedure->locals.items[i]);
    for (size_t i = 0; holdings && i < NAMED_REGISTERS; i++)
        ADOPT_ARRAY(source, holdings->by_register[i]);
    return procedure->holdings = holdings;
}

/* Several may have one value. Those in scope are preferred, and among them the innermost. */
struct held_variable held_in(struct source *source, uint64_t address, unsigned number)
{
    struct procedure *procedure = number < NAMED_REGISTERS ? procedure_at(source, address) : NULL;
    const struct holdings *holdings = procedure ? holdings_of(source, procedure) : NULL;
    const struct owned_span *span = holdings ? span_at(&procedure->scopes, address) : NULL;
    struct held_variable found = {0};
    for (size_t i = 0; span && i < holdings->by_register[number].count; i++) {
        const struct holding *holding = &holdings->by_register[number].items[i];
        if (address < holding->start || address >= holding->end)
            continue;
        const struct scope *scope = holding->variable.local->scope;
        if (lies_in(span->owner, scope) ? !found.local || found.local->scope != scope
                                        : !found.local && holding->start != 0)
            found = holding->variable;
    }
    return found;
}

const char *source_register_name(struct source *source, uint64_t address, unsigned number)
{
    struct held_variable held = held_in(source, address, number);
    return held.local && !held.is_indirect ? held.local->name : NULL;
}
