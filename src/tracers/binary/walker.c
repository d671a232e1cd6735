#include "tracers/binary/walker.h"

#include "tracers/binary/edges.h"
#include "tracers/binary/libraries.h"

#include <stdlib.h>

enum {
    RETURN_ADDRESS_BYTES = 8
};

struct known_hazard {
    uint32_t key[2];
    struct recipe recipe;
};

void walker_start(struct walker *walker, struct plans *plans, uint64_t stack, uint64_t stack_size)
{
    *walker = (struct walker){plans,
                              stack,
                              stack_size,
                              UINT64_MAX,
                              NO_FUNCTION,
                              .frame = {UINT64_MAX, NO_FUNCTION},
                              .hazards = {sizeof(struct known_hazard)}};
}

void walker_free(struct walker *walker)
{
    free(walker->callers.items);
    sd3i_ledger_destroy(&walker->hazards);
}

static struct outlet *outlet_of(const struct walker *walker)
{
    return walker->plans->atlas->outlet;
}

static ALWAYS_INLINE void send(struct walker *walker, const struct recipe *recipe,
                               const uint64_t *record)
{
    outlet_send(outlet_of(walker), recipe, record, walker->frame.address, walker->frame.blame);
}

/* For a recipe that has none of the tool's operands. */
static void send_alone(struct walker *walker, struct recipe recipe)
{
    static const uint64_t no_operands[1];
    send(walker, &recipe, no_operands);
}

static void send_hazard(struct walker *walker, sd3_hazard_kind kind, uint32_t site)
{
    uint32_t key[] = {kind, site};
    struct known_hazard *known = ledger_at(&walker->hazards, key, sizeof key);
    if (!outlet_check(outlet_of(walker), known) || !known)
        return;
    if (!known->recipe.parts)
        known->recipe = outlet_prepare(
            outlet_of(walker), &(sd3_pattern_event){SD3_HAZARD, site, .size = kind}, 1, false);
    send_alone(walker, known->recipe);
}

static uint32_t nameless_site(const struct walker *walker, const char *what)
{
    return atlas_site(walker->plans->atlas, &(sd3_site_info){what, .variable = what});
}

void walker_take_hazard(struct walker *walker, sd3_hazard_kind kind)
{
    uint32_t blamed = walker->frame.blamed;
    if (blamed && !walker->frame.blame && kind == SD3_HAZARD_SYNCHRONIZES)
        return; /* The unwinder has set itself up. */
    send_hazard(walker, kind,
                blamed ? walker->plans->calls.items[blamed - 1].site
                       : nameless_site(walker, "a system call"));
}

static void send_range(struct walker *walker, const uint64_t *record)
{
    static const sd3_event_kind kinds[] = {[MACHINE_ALLOC] = SD3_ALLOC,
                                           [MACHINE_FREE] = SD3_FREE,
                                           [MACHINE_READ] = SD3_READ,
                                           [MACHINE_WRITE] = SD3_WRITE};
    struct recipe *recipe = &walker->lone[record[0]];
    if (UNLIKELY(!recipe->parts)) {
        bool has_site = record[0] != MACHINE_FREE;
        sd3_site_info unblamed = {"start-up", .variable = "the system"};
        sd3_pattern_event event = {
            kinds[record[0]], has_site ? atlas_site(walker->plans->atlas, &unblamed) : 0, 1, 2};
        *recipe = outlet_prepare(outlet_of(walker), &event, 1, has_site);
    }
    send(walker, recipe, record);
}

/* The innermost frame that lies above an address. */
static const struct machine_frame *frame_around(const struct walker *walker, uint64_t address)
{
    if (address < walker->frame.address || !walker->callers.count)
        return &walker->frame;
    size_t low = 0, high = walker->callers.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(address < walker->callers.items[middle].address ? &low : &high) = middle;
    }
    return &walker->callers.items[low];
}

/* Notes an access to the stack. False if it meets a slot that was taken to need no events. */
static bool admit(struct walker *walker, uint64_t address, uint64_t size)
{
    if (!size || address - walker->stack >= walker->stack_size)
        return true;
    walker->lowest = min_u64(walker->lowest, address);
    const struct machine_frame *frame = frame_around(walker, address);
    const struct function *function = function_at(walker->plans->atlas, frame->position);
    if (!function)
        return true;
    const struct frame_range *slots = function->values->guarded.items;
    int64_t offset = (int64_t)(address - frame->address);
    size_t low = 0, high = function->values->guarded.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (slots[middle].offset + (int64_t)slots[middle].size <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low == function->values->guarded.count ||
           (slots[low].offset > offset && (uint64_t)(slots[low].offset - offset) >= size);
}

static void refuse_pointer(struct walker *walker)
{
    send_hazard(walker, SD3_HAZARD_UNTRACED,
                nameless_site(walker, "a pointer to a stack slot that seemed to have none"));
}

void walker_take_range(struct walker *walker, const uint64_t *record)
{
    if (record[0] >= MACHINE_READ && !admit(walker, record[1], record[2]))
        refuse_pointer(walker);
    send_range(walker, record);
}

static NOINLINE void probe_stack(struct walker *walker, const struct plan *plan,
                                 const uint64_t *record)
{
    const struct probe *probe = &walker->plans->probes.items[plan->first_probe];
    for (const struct probe *end = probe + plan->probe_count; probe < end; probe++)
        if (!admit(walker, record[probe->address_operand] + probe->address,
                   probe->size + (probe->size_operand ? record[probe->size_operand] : 0)))
            refuse_pointer(walker);
}

static ALWAYS_INLINE bool meets_stack(const struct walker *walker, const struct plan *plan,
                                      const uint64_t *record)
{
    bool meets = false;
    for (size_t i = 0; i < plan->leading_probes; i++) {
        const struct probe *probe = &walker->plans->probes.items[plan->first_probe + i];
        meets |=
            record[probe->address_operand] + probe->address - walker->stack < walker->stack_size;
    }
    return meets;
}

static void arrive(struct walker *walker, struct plan *plan)
{
    code_position from = walker->frame.position;
    if (plan->came_from != from) {
        plan->came_from = from;
        plan->arrival = plans_transfer(walker->plans, from, plan->first);
    }
    send_alone(walker, plan->arrival);
    if (UNLIKELY(walker->has_returned && from >> 32 != plan->first >> 32))
        send_hazard(walker, SD3_HAZARD_UNTRACED, nameless_site(walker, "a switch of stacks"));
    walker->has_returned = false;
    walker->frame.position = plan->first;
}

static void enter_frame(struct walker *walker, const struct plan *plan, uint64_t stack_pointer)
{
    struct machine_frame *frame = &walker->frame;
    if (!ARRAY_PUSH(walker->callers, *frame))
        outlet_check(outlet_of(walker), false);
    *frame = (struct machine_frame){stack_pointer + RETURN_ADDRESS_BYTES, NO_FUNCTION, plan->call,
                                    frame->blamed, frame->blame};
    if (plan->kind == CODE_SYSTEM)
        return;
    frame->blamed = plan->call;
    frame->blame = plan->call ? walker->plans->calls.items[plan->call - 1].blame : 0;
}

static bool is_in_loop(const struct walker *walker, code_position position)
{
    const struct function *function = function_at(walker->plans->atlas, position);
    return function && has_open_loop(function, (uint32_t)position);
}

bool walker_is_in_loop(const struct walker *walker)
{
    for (size_t i = 0; i < walker->callers.count; i++)
        if (is_in_loop(walker, walker->callers.items[i].position))
            return true;
    return is_in_loop(walker, walker->frame.position);
}

static NOINLINE void take_errno(const struct walker *walker)
{
    struct atlas *atlas = walker->plans->atlas;
    for (size_t i = 0; i < walker->callers.count; i++) {
        code_position position = walker->callers.items[i].position;
        if (position != NO_FUNCTION)
            note_errno_set(atlas, function_at(atlas, position), (uint32_t)position);
    }
}

static void leave_loops(struct walker *walker)
{
    code_position position = walker->frame.position;
    if (is_in_loop(walker, position))
        send_alone(walker, plans_transfer(walker->plans, position, NO_FUNCTION));
}

static void leave_frame(struct walker *walker, bool unwound)
{
    struct machine_frame *frame = &walker->frame;
    leave_loops(walker);
    if (walker->lowest < frame->address && frame->address - walker->stack <= walker->stack_size) {
        send_range(walker,
                   (uint64_t[]){MACHINE_FREE, walker->lowest, frame->address - walker->lowest});
        walker->lowest = frame->address;
    }
    if (frame->call)
        send(walker, &walker->plans->calls.items[frame->call - 1].returns[unwound],
             &frame->address);
    *frame = walker->callers.items[--walker->callers.count];
    walker->has_returned = true;
}

static void take_way_out(struct walker *walker, const struct plan *plan, uint64_t stack_pointer)
{
    walker->expected = UNSETTLED;
    if (plan->way_out == OUT_CALL) {
        enter_frame(walker, plan, stack_pointer);
        return;
    }
    while (walker->callers.count && walker->frame.address <= stack_pointer)
        leave_frame(walker, plan->way_out != OUT_RETURN || walker->frame.address != stack_pointer);
    walker->has_returned |= plan->way_out == OUT_RETURN;
}

const uint64_t *walker_run(struct walker *walker, const uint64_t *record, const uint64_t *end)
{
    struct plans *plans = walker->plans;
    struct outlet *outlet = outlet_of(walker);
    while (record < end && record[0] - FIRST_STRETCH < plans->list.count) {
        struct plan *plan = &plans->list.items[record[0] - FIRST_STRETCH];
        if (UNLIKELY(plan->words > end - record))
            break;
        if (plan->first != walker->expected)
            arrive(walker, plan);
        /* A library that the program did not call is starting up, or serving the loader. */
        if (plan->kind == CODE_PROGRAM || walker->frame.blame) {
            outlet->work += plan->instruction_count;
            if (UNLIKELY(plan->sets_errno))
                take_errno(walker);
            if (UNLIKELY(plan->synchronizes))
                walker_take_hazard(walker, SD3_HAZARD_SYNCHRONIZES);
            if (meets_stack(walker, plan, record))
                probe_stack(walker, plan, record);
            outlet_send(outlet, &plan->recipe, record, walker->frame.address, walker->frame.blame);
        }
        walker->expected = walker->frame.position = plan->next;
        if (plan->way_out != OUT_DIRECT)
            take_way_out(walker, plan, record[plan->stack_operand]);
        record += plan->words;
    }
    return record;
}

void walker_exit(struct walker *walker)
{
    while (walker->callers.count)
        leave_frame(walker, true);
    leave_loops(walker);
    walker->expected = walker->frame.position = NO_FUNCTION;
    walker->has_returned = false;
}
