#include "tracers/binary/parts.h"

#include <elfutils/libdw.h>
#include <fnmatch.h>
#include <string.h>

enum {
    MOST_TAIL_CALLS = 4 /* How long a chain of them is followed in search of a return. */
};

static bool add_part(struct parts *parts, struct unwound_code code)
{
    size_t available;
    image_bytes(parts->image, code.address, &available);
    code.size = min_u64(code.size, available);
    if (!code.size ||
        (parts->list.count &&
         span_holds(span_of(&parts->list.items[parts->list.count - 1]), code.address)))
        return true;
    return ARRAY_PUSH(parts->list, (struct part){code});
}

/* Symbols give the parts that the unwind tables lack. */
bool parts_read(struct parts *parts, const struct image *image)
{
    *parts = (struct parts){image, dwarf_getcfi_elf(image_elf(image))};
    unwound_list unwound = {0};
    bool ok = read_unwound_code(image, &unwound);
    SORT_BY_ADDRESS(unwound);
    size_t symbol_count, next = 0;
    const struct symbol *symbols = image_functions(image, &symbol_count);
    for (size_t i = 0; ok && i <= unwound.count; i++) {
        uint64_t limit = i < unwound.count ? unwound.items[i].address : UINT64_MAX;
        for (; ok && next < symbol_count && symbols[next].address < limit; next++) {
            uint64_t address = symbols[next].address;
            ok = add_part(parts, (struct unwound_code){
                                     address, min_u64(symbols[next].size, limit - address)});
        }
        ok = ok && (i == unwound.count || add_part(parts, unwound.items[i]));
    }
    free(unwound.items);
    return ok;
}

void parts_free(struct parts *parts)
{
    if (parts->frames)
        dwarf_cfi_end(parts->frames);
    free(parts->list.items);
}

struct part *part_at(const struct parts *parts, uint64_t address)
{
    return item_around(ITEMS_OF(parts->list), address);
}

static const char *name_at(const struct image *image, uint64_t address)
{
    const struct symbol *symbol = image_function_at(image, address);
    return symbol && symbol->address == address ? symbol->name : NULL;
}

bool is_cold(const struct parts *parts, const struct part *part)
{
    const char *name = name_at(parts->image, part->code.address);
    return (name && strstr(name, ".cold")) || has_frame_at(parts->frames, part->code.address);
}

/* Reads a part from start to end, or to the first invalid instruction. */
#define FOR_STEPS(step, parts, part)                                  \
    for (struct step step = {(part)->code.address};                   \
         span_holds(span_of(part), (step).address + (step).length) && \
         read_step((parts)->image, (step).address + (step).length, &(step));)

static bool leads_into(const struct parts *parts, const struct part *part, struct span function)
{
    FOR_STEPS (step, parts, part)
        if (step.target != function.address && span_holds(function, step.target))
            return true;
    return false;
}

/* The cold part of a function with no frame looks like a function, once its name is stripped. But
   its unwind entry comes right after that of its function, and it lies in an earlier section. */
bool continues(const struct parts *parts, struct span function, const struct part *part,
               uint64_t target, enum jump_kind kind)
{
    bool is_next = part->code.follows == function.address;
    if (part->owner || (kind == JUMP_GUESSED && !is_next) ||
        image_code_kind(parts->image, target) == CODE_LOADER)
        return false;
    if (is_cold(parts, part))
        return true;
    if (name_at(parts->image, part->code.address) || !is_next)
        return false;
    if (target < function.address && (kind != JUMP_DIRECT || target != part->code.address))
        return true;
    return kind != JUMP_GUESSED &&
           (target != part->code.address || leads_into(parts, part, function));
}

const char *import_of(const struct image *image, const struct step *step)
{
    uint64_t address = step->target ? step->target : step->named;
    return address ? image_import(image, address) : NULL;
}

static bool is_known_to_end(const char *name)
{
    static const char *const patterns[] = {
        "abort",
        "exit",
        "_exit",
        "_Exit",
        "quick_exit",
        "pthread_exit",
        "thrd_exit",
        "err",
        "errx",
        "verr",
        "verrx",
        "longjmp",
        "_longjmp",
        "siglongjmp",
        "__longjmp_chk",
        "__assert",
        "__assert_fail",
        "__assert_perror_fail",
        "__stack_chk_fail",
        "__chk_fail",
        "__fortify_fail",
        "__libc_start_main",
        "__pthread_unwind_next",
        "_Unwind_Resume",
        "__cxa_throw",
        "__cxa_rethrow",
        "__cxa_bad_cast",
        "__cxa_bad_typeid",
        "__cxa_call_unexpected",
        "__cxa_call_terminate",
        "__cxa_throw_bad_array_new_length",
        "_ZSt9terminatev",
        "_ZSt[0-9][0-9]__throw_*",
        "_ZNSt3__1[0-9][0-9]__throw_*",
        "_ZSt17rethrow_exception*",
        "_ZSt21__glibcxx_assert_fail*",
        "_gfortran_stop_*",
        "_gfortran_error_stop_*",
        "_gfortran_runtime_error",
        "_gfortran_runtime_error_at",
        "_gfortran_os_error",
        "_gfortran_os_error_at",
        "_gfortran_abort",
        "_gfortran_exit_i[48]",
        "_FortranAStopStatement*",
    };
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (name[0] == patterns[i][0] && fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool leads_to_end(struct parts *parts, const struct step *step, const struct part *origin,
                         unsigned depth);

/* A compiler leaves out what follows a call that never returns, so it is enough to look for a way
   out anywhere in the part. */
static bool has_no_way_out(struct parts *parts, const struct part *part, const struct part *origin,
                           unsigned depth)
{
    uint64_t end = part->code.address;
    bool runs_on = true;
    FOR_STEPS (step, parts, part) {
        bool leaves = (step.flow == FLOW_JUMP || step.flow == FLOW_BRANCH) &&
                      !span_holds(span_of(part), step.target) &&
                      !(origin && span_holds(span_of(origin), step.target) && is_cold(parts, part));
        if (step.flow == FLOW_RETURN || (leaves && !leads_to_end(parts, &step, part, depth + 1)))
            return false;
        end = step.address + step.length;
        if (!step.is_padding)
            runs_on = step.flow == FLOW_ON || step.flow == FLOW_BRANCH;
    }
    return !runs_on && !span_holds(span_of(part), end);
}

/* `origin` is the part that jumps there, if any. Its cold part may jump back to it. */
static bool leads_to_end(struct parts *parts, const struct step *step, const struct part *origin,
                         unsigned depth)
{
    const char *import = import_of(parts->image, step);
    if (import)
        return is_known_to_end(import);
    struct part *part = step->target ? part_at(parts, step->target) : NULL;
    if (!part || depth > MOST_TAIL_CALLS)
        return false;
    if (part->returns != RETURNS_UNASKED)
        return part->returns == RETURNS_NEVER;
    part->returns = RETURNS_MAYBE;
    const char *name = name_at(parts->image, part->code.address);
    bool ends = (name && image_code_kind(parts->image, step->target) == CODE_SYSTEM &&
                 is_known_to_end(name)) ||
                has_no_way_out(parts, part, origin, depth);
    if (ends && (!origin || !is_cold(parts, part)))
        part->returns = RETURNS_NEVER;
    return ends;
}

bool never_returns(struct parts *parts, const struct step *step)
{
    return leads_to_end(parts, step, NULL, 0);
}
