#include "tracers/binary/source/loans.h"

#include "tracers/binary/source/names.h"

#include <string.h>

enum {
    DEEPEST_LOAN = 8
};

static bool is_borrowing_import(const char *name)
{
    static const char known[] =
        " memset memcpy memmove memcmp strcpy strncpy strcat strncat strcmp strncmp strlen sprintf"
        " snprintf sscanf atoi atol atof abs labs sqrt cbrt hypot exp exp2 log log2 log10 pow sin"
        " cos tan atan atan2 tanh floor ceil round fmod fmin fmax frexp modf sincos sqrtf expf"
        " logf powf sinf cosf __assert_fail __stack_chk_fail abort exit ";
    size_t length = strlen(name);
    for (const char *at = known; length && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool borrows(struct study *study, struct routines *routines, uint32_t block, int depth);

/* While a routine is being judged it counts as keeping, so a recursion does. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static bool keeps_no_pointers(struct study *study, struct routines *routines, int depth)
{
    if (study->keeping != NOT_ASKED)
        return study->keeping == KEEPS_NO_POINTERS;
    study->keeping = MAY_KEEP_POINTERS;
    const struct routine *routine = study->routine;
    const struct access_name *names = study->is_literal ? names_of(study) : NULL;
    if (!names)
        return false;
    Dwarf_Die result = type_of(study->procedure->entry);
    if (is_entry(&result) && tag_of(result) != DW_TAG_base_type)
        return false;
    for (size_t i = 0; i < routine->instructions.count; i++)
        if (names[i].keeps_pointer)
            return false;
    for (uint32_t block = 0; block < routine->blocks.count; block++) {
        enum block_end end = routine->blocks.items[block].end;
        if ((end == ENDS_IN_CALL || end == ENDS_IN_TAIL_CALL) &&
            !borrows(study, routines, block, depth + 1))
            return false;
    }
    study->keeping = KEEPS_NO_POINTERS;
    return true;
}

/* Some imports return their first argument, which must then be dropped. */
static bool returns_no_pointer(const struct study *study, uint32_t block)
{
    struct position position = study->origins[last_of(study->routine, block)].position;
    const struct text *text = read_text(study->source, position.file);
    uint32_t token = text ? token_at(text, position) : NO_INDEX;
    return text && (!token_is(text, token, "memset memcpy memmove strcpy strncpy strcat strncat") ||
                    token_is(text, token - 1, "; { } ) else"));
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static bool borrows(struct study *study, struct routines *routines, uint32_t block, int depth)
{
    const struct block *call = &study->routine->blocks.items[block];
    const struct routine *callee = NULL;
    if (call->import)
        return is_borrowing_import(call->import) && returns_no_pointer(study, block);
    if (!call->callee || depth > DEEPEST_LOAN ||
        !note_success(study->source, routine_at(routines, call->callee, &callee)) || !callee)
        return false;
    struct study *other = study_of(study->source, callee);
    return other && keeps_no_pointers(other, routines, depth);
}

bool only_borrows(struct study *study, struct routines *routines, uint32_t block)
{
    return borrows(study, routines, block, 0);
}
