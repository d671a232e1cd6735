/* scopes.h - a procedure's blocks, the calls inlined in it, and their variables. */
#ifndef SD3_BINARY_SOURCE_SCOPES_H
#define SD3_BINARY_SOURCE_SCOPES_H

#include "tracers/binary/source/units.h"

struct scope {
    const struct scope *parent;
    const struct scope *body; /* The procedure or inlined call whose text it is in: maybe itself. */
    Dwarf_Die entry;
    struct position call; /* Of an inlined call. */
    bool is_system;       /* Of a body: its text is in a system header. */
};

struct local {
    const char *name;
    const struct scope *scope;
    Dwarf_Die entry;
};

struct procedure {
    struct unit *unit;
    Dwarf_Die entry;
    const struct scope *outermost;   /* NULL until it is read. */
    span_list scopes;                /* The innermost at each address. */
    ARRAY_OF(struct local) locals;   /* Named variables and parameters, statics too. */
    const struct holdings *holdings; /* NULL until they are needed. */
    bool has_user_code;
};

/* The procedure whose code is there, or NULL. */
struct procedure *procedure_at(struct source *source, uint64_t address);

/* What some code was made from. Either part may be unknown. */
struct origin {
    struct position position;
    const struct scope *scope;
};

struct origin origin_at(struct source *source, uint64_t address);

/* Each takes NULL too, which lies in nothing. */
bool lies_in(const struct scope *inner, const struct scope *outer);

static inline const struct scope *body_of(struct origin origin)
{
    return origin.scope ? origin.scope->body : NULL;
}

static inline bool is_same_place(struct position a, struct position b)
{
    return a.file == b.file && a.line == b.line && a.column == b.column;
}

static inline bool is_inlined(struct origin origin)
{
    return origin.scope && origin.scope->body->parent;
}

/* The call that inlined code stands for. */
static inline struct origin caller_of(struct origin origin)
{
    return (struct origin){origin.scope->body->call, origin.scope->body->parent};
}

/* Where the text of `body` has the code, or a call that leads to it. Unknown if it has neither. */
struct position position_in(struct origin origin, const struct scope *body);

/* Code that was inlined from a system header is blamed on the call. */
struct origin blamed(struct origin origin);

#endif
