#include "tracers/binary/plans.h"

#include "tracers/binary/libraries.h"
#include "tracers/binary/variables.h"

#include <stdlib.h>

struct transfer {
    code_position ends[2];
    struct recipe recipe;
    bool is_prepared;
};

/* A plan in the making. */
struct draft {
    struct plans *plans;
    const struct described_stretch *stretch;
    struct spot spot; /* Its instruction is the one that the events have reached. */
    struct plan plan;
    struct probe probes[MOST_STRETCH_ACCESSES];
};

void plans_free(struct plans *plans)
{
    free(plans->list.items);
    free(plans->probes.items);
    free(plans->calls.items);
    free(plans->events.items);
    sd3i_ledger_destroy(&plans->transfers);
}

static code_position position_of(const struct function *function, uint32_t instruction)
{
    return function ? (uint64_t)function->number << 32 |
                          function->routine->instructions.items[instruction].block
                    : NO_FUNCTION;
}

static struct recipe prepare_events(struct plans *plans, bool is_blamed)
{
    size_t count = plans->events.count;
    plans->events.count = 0;
    return outlet_prepare(plans->atlas->outlet, plans->events.items, count, is_blamed);
}

struct recipe plans_transfer(struct plans *plans, code_position from, code_position to)
{
    code_position ends[] = {from, to};
    plans->transfers.row_size = sizeof(struct transfer);
    struct transfer *transfer = ledger_at(&plans->transfers, ends, sizeof ends);
    if (!outlet_check(plans->atlas->outlet, transfer) || !transfer)
        return (struct recipe){0};
    if (transfer->is_prepared)
        return transfer->recipe;
    const struct function *left = function_at(plans->atlas, from),
                          *entered = function_at(plans->atlas, to);
    if (left && left != entered)
        add_edge_events(plans->atlas, left, (uint32_t)from, NO_INDEX, &plans->events);
    if (entered)
        add_edge_events(plans->atlas, entered, left == entered ? (uint32_t)from : NO_INDEX,
                        (uint32_t)to, &plans->events);
    transfer->is_prepared = true;
    return transfer->recipe = prepare_events(plans, false);
}

static void push(struct draft *draft, sd3_pattern_event event)
{
    add_event(draft->plans->atlas, &draft->plans->events, event);
}

static void take_edge(struct draft *draft, uint32_t to_instruction)
{
    const struct instruction *instructions = draft->spot.function->routine->instructions.items;
    add_edge_events(draft->plans->atlas, draft->spot.function,
                    instructions[draft->spot.instruction].block, instructions[to_instruction].block,
                    &draft->plans->events);
}

/* Runs on to the instruction at an address. */
static void advance(struct draft *draft, uint64_t address)
{
    if (!draft->spot.function)
        return;
    const struct instruction *instructions = draft->spot.function->routine->instructions.items;
    for (uint32_t *at = &draft->spot.instruction;
         instructions[*at].address < address - draft->spot.module->bias; ++*at)
        if (instructions[*at + 1].block != instructions[*at].block)
            take_edge(draft, *at + 1);
}

/* Whether the routine has the stretch as the tool read it. */
static bool agrees(struct spot spot, const struct described_stretch *stretch)
{
    const struct routine *routine = spot.function->routine;
    uint32_t last = instruction_at(routine, stretch->last - spot.module->bias);
    if (spot.instruction == NO_INDEX || last == NO_INDEX)
        return false;
    for (const struct instruction *at = &routine->instructions.items[spot.instruction];
         at < &routine->instructions.items[last]; at++)
        if (at->address + at->length != at[1].address)
            return false;
    return true;
}

static uint32_t current_site(struct draft *draft, const char *note)
{
    struct atlas *atlas = draft->plans->atlas;
    const struct module *module = draft->spot.module;
    if (draft->spot.function)
        return atlas_instruction_site(atlas, draft->spot.function, draft->spot.instruction, note);
    return atlas_site(atlas, &(sd3_site_info){module ? module->path : "code in no file",
                                              .variable = note, .needed_by = 1});
}

static void push_hazard(struct draft *draft, sd3_hazard_kind kind, const char *note)
{
    push(draft, (sd3_pattern_event){SD3_HAZARD, current_site(draft, note), .size = kind});
}

static bool is_left_out(const struct draft *draft, const struct described_access *access)
{
    const struct spot *spot = &draft->spot;
    if (spot->module && !access->address_operand &&
        image_is_constant(spot->module->image, access->address - spot->module->bias, access->size))
        return true;
    /* A library's frames hold no reported loop, and are gone when it returns. */
    if (spot->kind == CODE_SYSTEM)
        return access->base == BASE_STACK_POINTER;
    return spot->function && (spot->function->values->instructions[spot->instruction].flags &
                              (access->kind == ACCESS_READ ? SILENT_READ : SILENT_WRITE));
}

/* Code from a system header has the same kind as theirs, but acts for the program. */
static bool is_in_library(const struct draft *draft)
{
    const struct module *module = draft->spot.module;
    return module &&
           image_code_kind(module->image, draft->stretch->first - module->bias) == CODE_SYSTEM;
}

/* The libraries have no other int that is local to a thread and that a loop would meet. */
static bool is_errno(const struct draft *draft, const struct described_access *access)
{
    return access->base == BASE_THREAD_POINTER && access->size == sizeof(int) &&
           is_in_library(draft);
}

/* Each write makes a new errno, so only the program's own reads depend on it. */
static void renew_errno(struct draft *draft, const struct described_access *access)
{
    sd3_pattern_event event = {SD3_ALLOC, current_site(draft, NULL), access->address_operand,
                               0,         access->address,           access->size};
    push(draft, event);
    event.kind = SD3_WRITE;
    push(draft, event);
    draft->plan.sets_errno = true;
}

static void add_access(struct draft *draft, const struct described_access *access)
{
    bool is_program = !is_in_library(draft);
    advance(draft, draft->stretch->first + access->instruction);
    if (access->kind == ACCESS_HIDDEN_STATE)
        push_hazard(draft, SD3_HAZARD_HIDDEN_STATE, "the processor's clock or random bits");
    if (access->kind == ACCESS_ATOMIC && draft->spot.kind == CODE_PROGRAM)
        push_hazard(draft, SD3_HAZARD_SYNCHRONIZES, "an atomic instruction");
    else if (access->kind == ACCESS_ATOMIC && is_program)
        draft->plan.synchronizes = true;
    if (access->kind == ACCESS_RELEASE && draft->spot.function &&
        draft->spot.function->values->instructions[draft->spot.instruction].flags & RESTORES_STACK)
        push(draft,
             (sd3_pattern_event){SD3_FREE, 0, access->address_operand, access->size_operand});
    if (access->kind > ACCESS_WRITE || is_left_out(draft, access))
        return;
    if (is_errno(draft, access)) {
        if (access->kind == ACCESS_WRITE)
            renew_errno(draft, access);
        return;
    }
    if (access->base == BASE_THREAD_POINTER && is_program)
        push_hazard(draft, SD3_HAZARD_THREAD_LOCAL, NULL);
    uint32_t site = current_site(draft, NULL);
    push(draft, (sd3_pattern_event){access->kind == ACCESS_READ ? SD3_READ : SD3_WRITE, site,
                                    access->address_operand, access->size_operand, access->address,
                                    access->size});
    if (access->address_operand)
        draft->probes[draft->plan.probe_count++] = (struct probe){
            access->address, site, access->size, access->address_operand, access->size_operand};
}

static void add_probes(struct draft *draft)
{
    struct plan *plan = &draft->plan;
    bool is_led[MOST_STRETCH_OPERANDS + 1] = {0};
    for (size_t i = 0; i < plan->probe_count; i++) {
        struct probe probe = draft->probes[i];
        if (is_led[probe.address_operand])
            continue;
        is_led[probe.address_operand] = true;
        draft->probes[i] = draft->probes[plan->leading_probes];
        draft->probes[plan->leading_probes++] = probe;
    }
    plan->first_probe = (uint32_t)draft->plans->probes.count;
    for (size_t i = 0; i < plan->probe_count; i++)
        outlet_check(draft->plans->atlas->outlet,
                     ARRAY_PUSH(draft->plans->probes, draft->probes[i]));
}

/* Returns the callee's traits, if the stretch ends in a call or a tail call. */
static unsigned add_library_effects(struct draft *draft)
{
    const struct spot *spot = &draft->spot;
    unsigned traits = spot->function ? traits_of_callee(spot->function, spot->instruction)
                      : draft->stretch->way_out == OUT_CALL ? READS_ERRNO
                                                            : 0;
    if (traits & DOES_IO)
        push_hazard(draft, SD3_HAZARD_ORDERED_IO, NULL);
    if (traits & KEEPS_STATE)
        push_hazard(draft, SD3_HAZARD_HIDDEN_STATE, NULL);
    if (traits & READS_ERRNO)
        draft->plans->atlas->reads_errno = true;
    return traits;
}

static void add_call(struct draft *draft, unsigned traits)
{
    struct plans *plans = draft->plans;
    struct outlet *outlet = plans->atlas->outlet;
    struct call call = {current_site(draft, NULL)};
    if (!(traits & HANDLES_EXCEPTION))
        call.blame =
            outlet_prepare(outlet, &(sd3_pattern_event){SD3_READ, call.site}, 1, false).pattern;
    for (unsigned unwound = 0; unwound < 2 && plans->tells_calls; unwound++) {
        sd3_pattern_event events[] = {{SD3_WORK, .size_operand = EXTRA_WORK},
                                      {SD3_RETURN, call.site, .size = unwound}};
        call.returns[unwound] = outlet_prepare(outlet, events, COUNT_OF(events), false);
    }
    if (plans->tells_calls) {
        add_work(plans->atlas, &plans->events);
        push(draft, (sd3_pattern_event){SD3_CALL, call.site});
    }
    if (outlet_check(outlet, ARRAY_PUSH(plans->calls, call)))
        draft->plan.call = (uint32_t)plans->calls.count;
}

/* A stretch may also end inside a block, or go back to its own last instruction, as `rep` does. */
static void follow_target(struct draft *draft)
{
    const struct routine *routine = draft->spot.function->routine;
    uint32_t target = instruction_at(routine, draft->stretch->target - draft->spot.module->bias);
    if (target == NO_INDEX)
        return;
    uint32_t block = routine->instructions.items[target].block;
    if (block != routine->instructions.items[draft->spot.instruction].block ||
        (target == routine->blocks.items[block].first && target != draft->spot.instruction))
        take_edge(draft, target);
    draft->plan.next = position_of(draft->spot.function, target);
}

static bool is_valid(const struct described_stretch *stretch,
                     const struct described_access *accesses)
{
    if (stretch->last - stretch->first > UINT16_MAX || stretch->way_out > OUT_RETURN ||
        stretch->operand_count > MOST_STRETCH_OPERANDS ||
        stretch->stack_operand > stretch->operand_count ||
        (stretch->way_out != OUT_DIRECT && !stretch->stack_operand))
        return false;
    for (const struct described_access *at = accesses; at < accesses + stretch->access_count; at++)
        if (at->instruction > stretch->last - stretch->first || at->kind > ACCESS_HIDDEN_STATE ||
            at->address_operand > stretch->operand_count ||
            at->size_operand > stretch->operand_count)
            return false;
    return true;
}

bool plans_add(struct plans *plans, const struct described_stretch *stretch,
               const struct described_access *accesses)
{
    if (stretch->access_count > MOST_STRETCH_ACCESSES || !is_valid(stretch, accesses))
        return false;
    struct draft draft = {plans, stretch, atlas_find(plans->atlas, stretch->first)};
    if (draft.spot.function && !agrees(draft.spot, stretch))
        draft.spot.function = NULL;
    draft.plan = (struct plan){position_of(draft.spot.function, draft.spot.instruction),
                               .words = (uint8_t)(1 + stretch->operand_count),
                               .way_out = (uint8_t)stretch->way_out,
                               .stack_operand = stretch->stack_operand,
                               .kind = (uint8_t)draft.spot.kind,
                               .instruction_count =
                                   draft.spot.kind == CODE_LOADER ? 0 : stretch->instruction_count,
                               .came_from = UNSETTLED};
    draft.plan.synchronizes =
        is_in_library(&draft) && starts_locking(draft.spot.module, stretch->first);
    for (size_t i = 0; i < stretch->access_count && draft.spot.kind != CODE_LOADER; i++)
        add_access(&draft, &accesses[i]);
    advance(&draft, stretch->last);
    draft.plan.next = position_of(draft.spot.function, draft.spot.instruction);
    unsigned traits = draft.spot.kind == CODE_PROGRAM ? add_library_effects(&draft) : 0;
    if (stretch->way_out == OUT_DIRECT && draft.spot.function)
        follow_target(&draft);
    if (stretch->way_out == OUT_CALL && draft.spot.kind == CODE_PROGRAM)
        add_call(&draft, traits);
    if (stretch->way_out == OUT_RETURN && draft.spot.function)
        add_return_events(plans->atlas, draft.spot.function, &plans->events);
    add_probes(&draft);
    draft.plan.recipe = prepare_events(plans, draft.spot.kind == CODE_SYSTEM);
    outlet_check(plans->atlas->outlet, ARRAY_PUSH(plans->list, draft.plan));
    return true;
}
