/*
 * What calls and returns do to registers.
 *
 * A callee in the same image is read, since gcc keeps values in the registers that it leaves alone.
 * Of any other, every argument register that may have been set on purpose is guessed to be read.
 */
#include "tracers/binary/values/conventions.h"
#include "tracers/binary/values/lifter.h"

#include "base/compiler.h"

static const uint8_t integer_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};

enum {
    FLOAT_ARGUMENTS = 8,
    LONGEST_FORMAT = 1024,
    ARGUMENT_REGISTERS = 0x00ff07c6 /* With r10, which has a nested function's static chain. */
};

void read_routine(struct dataflow *flow, struct conventions *conventions, unsigned depth)
{
    static void (*const passes[])(struct dataflow *) = {find_idioms, find_liveness};
    build_dataflow(flow, conventions, depth);
    for (size_t i = 0; i < COUNT_OF(passes) && !has_failed(flow); i++)
        passes[i](flow);
}

static uint32_t results_of(struct source *source, const struct routine *routine)
{
    static const uint32_t registers[] = {[RESULT_ANY] = RESULT_REGISTERS,
                                         [RESULT_INTEGER] = 1u << RAX,
                                         [RESULT_FLOATING] = 1u << XMM0};
    return registers[source_result(source, address_of_block(routine, 0))];
}

static struct summary summarize(struct lifter *lifter, const struct routine *callee)
{
    struct dataflow flow = {callee, lifter->flow->source};
    read_routine(&flow, lifter->conventions, lifter->depth - 1);
    lifter->flow->is_out_of_memory |= flow.is_out_of_memory;
    struct summary summary = {lifter->depth, .written = flow.written & CALLERS_REGISTERS,
                              .may_write_more = flow.may_write_more || has_failed(&flow),
                              .results = results_of(flow.source, callee)};
    /* The first nodes are the registers' entries. */
    for (uint32_t i = 0; i < REGISTER_COUNT; i++) {
        if (!(ARGUMENT_REGISTERS >> i & 1))
            continue;
        summary.read[i] = has_failed(&flow) ? WHOLE : node_at(&flow, i)->demand;
        summary.surely_read |= (uint32_t)(!has_failed(&flow) && node_at(&flow, i)->is_sure) << i;
    }
    free_dataflow(&flow);
    return summary;
}

static bool find_summary(struct lifter *lifter, const struct routine *callee,
                         struct summary *summary)
{
    struct conventions *conventions = lifter->conventions;
    if (!ARRAY_RESERVE(conventions->summaries, (size_t)callee->number + 1)) {
        lifter->flow->is_out_of_memory = true;
        return false;
    }
    *summary = conventions->summaries.items[callee->number];
    if (summary->depth < lifter->depth) {
        *summary = summarize(lifter, callee);
        conventions->summaries.items[callee->number] = *summary;
    }
    return summary->depth > 0;
}

static void pass_arguments(struct lifter *lifter, enum node_kind kind, struct signature signature)
{
    struct input inputs[FLOAT_ARGUMENTS];
    struct node node = {(uint8_t)kind, .constant = line_of(lifter->flow, lifter->instruction)};
    for (unsigned i = 0; i < signature.integers; i++)
        inputs[i] = (struct input){lifter->held[integer_arguments[i]], 8};
    emit(lifter, node, inputs, signature.integers);
    for (unsigned i = 0; i < signature.floats; i++)
        inputs[i] = (struct input){lifter->held[XMM0 + i], signature.float_size};
    emit(lifter, node, inputs, signature.floats);
}

static void pass_register(struct lifter *lifter, enum node_kind kind, uint32_t location,
                          uint8_t size, uint32_t line)
{
    emit_unary(lifter, (struct node){(uint8_t)kind, size, .constant = line},
               lifter->held[location]);
}

/* What it leaves elsewhere than in `results` is nobody's argument. If the caller reads it all the
   same, then it knows that the callee kept it. */
static void clobber(struct lifter *lifter, uint32_t written, uint32_t results)
{
    for (uint32_t i = 0; i < REGISTER_COUNT; i++) {
        if (!(written >> i & 1))
            continue;
        uint32_t node =
            results >> i & 1
                ? emit(lifter, (struct node){NODE_VARYING, i < XMM0 ? 8 : WHOLE}, NULL, 0)
                : emit_unary(lifter, (struct node){NODE_FOREIGN, WHOLE, 1}, lifter->held[i]);
        node_at(lifter->flow, node)->spent_after = results >> i & 1 ? NEVER_SPENT : 0;
        node_at(lifter->flow, node)->constant = results >> i & 1 && (i == RAX || i == XMM0);
        assign(lifter, i, node);
    }
}

static const struct node *constant_in(const struct lifter *lifter, uint32_t location)
{
    const struct node *node =
        node_at(lifter->flow, original_of(lifter->flow, lifter->held[location]));
    return node->kind == NODE_CONSTANT ? node : NULL;
}

/* At most how many arguments a format takes, or SIZE_MAX. */
static size_t count_conversions(const struct image *image, const struct node *format)
{
    size_t size = 0, count = 0;
    const uint8_t *text = format && image_is_constant(image, (uint64_t)format->constant, 1)
                              ? image_bytes(image, (uint64_t)format->constant, &size)
                              : NULL;
    for (size_t i = 0; text && i < size && i < LONGEST_FORMAT; i++) {
        if (!text[i])
            return count;
        count += text[i] == '%' || text[i] == '*';
    }
    return SIZE_MAX;
}

/* The caller says in `al` how many arguments are in vector registers. */
static void pass_formatted(struct lifter *lifter, struct signature signature)
{
    const struct node *floats = constant_in(lifter, RAX);
    size_t count =
        count_conversions(lifter->flow->routine->image,
                          constant_in(lifter, integer_arguments[signature.integers - 1]));
    signature.float_size = 8;
    signature.floats = FLOAT_ARGUMENTS;
    if (floats && (uint64_t)floats->constant <= FLOAT_ARGUMENTS) {
        signature.floats = (uint8_t)floats->constant;
        count -= signature.floats;
    }
    size_t room = COUNT_OF(integer_arguments) - signature.integers;
    signature.integers = (uint8_t)(signature.integers + (count < room ? count : room));
    pass_arguments(lifter, NODE_GUESS, signature);
}

static void call_library(struct lifter *lifter, struct signature signature)
{
    uint32_t left = lifter->held[XMM0], right = lifter->held[XMM1];
    if (signature.has_format)
        pass_formatted(lifter, signature);
    else if (!signature.op)
        pass_arguments(lifter, NODE_USE, signature);
    clobber(lifter, CALLERS_REGISTERS, signature.returns_float ? 1u << XMM0 : 1u << RAX);
    struct node node = {NODE_OPERATOR, signature.float_size, signature.float_size, FLOATING,
                        .constant = signature.op};
    if (signature.op)
        assign(lifter, XMM0, emit_binary(lifter, node, left, right));
}

/* A result may be the callee's, or a value that the caller kept there. */
static void doubt_results(struct lifter *lifter, uint32_t results)
{
    lifter->flow->may_write_more = true;
    for (uint32_t i = 0; i < REGISTER_COUNT; i++)
        if (results >> i & 1)
            lifter->held[i] = emit_unary(
                lifter, (struct node){NODE_FOREIGN, WHOLE, 1, .constant = 1}, lifter->held[i]);
}

static void call_routine(struct lifter *lifter, struct summary summary)
{
    uint32_t line = line_of(lifter->flow, lifter->instruction);
    for (uint32_t i = 0; i < REGISTER_COUNT; i++)
        if (summary.read[i])
            pass_register(lifter, summary.surely_read >> i & 1 ? NODE_ARGUMENTS : NODE_GUESS, i,
                          summary.read[i], line);
    clobber(lifter, summary.written, summary.results);
    if (summary.may_write_more)
        doubt_results(lifter, summary.results & ~summary.written);
}

static void call_stranger(struct lifter *lifter)
{
    pass_arguments(lifter, NODE_GUESS,
                   (struct signature){COUNT_OF(integer_arguments), FLOAT_ARGUMENTS, WHOLE});
    clobber(lifter, CALLERS_REGISTERS, RESULT_REGISTERS);
}

static void call_neighbour(struct lifter *lifter, uint64_t address)
{
    struct dataflow *flow = lifter->flow;
    const struct routine *callee = NULL;
    struct summary summary;
    flow->is_out_of_memory |= !routine_at(lifter->conventions->routines, address, &callee);
    if (callee && address_of_block(callee, 0) != address)
        callee = NULL;
    if (!callee || !find_summary(lifter, callee, &summary)) {
        /* A call to itself writes nothing that the routine does not. */
        summary = (struct summary){.may_write_more = callee != flow->routine,
                                   .results = callee ? results_of(flow->source, callee)
                                                     : RESULT_REGISTERS};
        for (uint32_t i = 0; i < REGISTER_COUNT; i++)
            summary.read[i] = ARGUMENT_REGISTERS >> i & 1 ? WHOLE : 0;
    }
    call_routine(lifter, summary);
}

static void lift_call(struct lifter *lifter, const struct block *block)
{
    struct signature signature;
    if (block->import && find_signature(block->import, &signature)) {
        call_library(lifter, signature);
        if (signature.returns_float && !signature.integers)
            return; /* It stores nothing that the program reads. */
    } else if (block->import || !block->callee ||
               image_code_kind(lifter->flow->routine->image, block->callee) != CODE_PROGRAM) {
        call_stranger(lifter);
    } else {
        call_neighbour(lifter, block->callee);
    }
    assign(lifter, MEMORY, emit(lifter, (struct node){NODE_VARYING}, NULL, 0));
}

static void lift_return(struct lifter *lifter)
{
    static const uint8_t results[] = {RAX, RDX, XMM0, XMM1};
    uint32_t returned = results_of(lifter->flow->source, lifter->flow->routine);
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        /* The first result may be computed lines before the return. */
        bool is_first = results[i] == RAX || results[i] == XMM0;
        if (returned >> results[i] & 1 &&
            node_at(lifter->flow, lifter->held[results[i]])->kind != NODE_ENTRY)
            pass_register(lifter, returned == RESULT_REGISTERS ? NODE_GUESS : NODE_USE, results[i],
                          results[i] < XMM0 ? 8 : WHOLE,
                          is_first ? 0 : line_of(lifter->flow, lifter->instruction));
    }
}

static void lift_tail_call(struct lifter *lifter, const struct block *block)
{
    const struct dataflow *flow = lifter->flow;
    uint32_t kept[FIRST_SLOT];
    for (uint32_t i = 0; i < FIRST_SLOT; i++)
        kept[i] = lifter->held[i];
    for (uint32_t i = flow->location_count;
         i-- > FIRST_SLOT && slot_of(flow, i)->range.offset >= 0;)
        pass_register(lifter, NODE_GUESS, i, WHOLE, 0);
    lift_call(lifter, block);
    lift_return(lifter);
    /* If it is conditional, the routine goes on as though it were not there. */
    for (uint32_t i = 0; i < FIRST_SLOT; i++)
        lifter->held[i] = kept[i];
}

/* Only calls lead to one, and not just by returning. */
static bool is_landing_pad(const struct routine *routine, uint32_t block)
{
    const index_list *callers = &routine->blocks.items[block].predecessors;
    bool is_thrown_to = false;
    for (size_t i = 0; i < callers->count; i++) {
        if (routine->blocks.items[callers->items[i]].end != ENDS_IN_CALL)
            return false;
        is_thrown_to |= is_unwinding(routine, callers->items[i], block);
    }
    return is_thrown_to;
}

void lift_block_start(struct lifter *lifter)
{
    const struct routine *routine = lifter->flow->routine;
    uint32_t handed = 1u << RAX | 1u << RDX;
    if (is_landing_pad(routine, lifter->block))
        clobber(lifter, handed, handed);
}

void lift_block_end(struct lifter *lifter)
{
    const struct block *block = &lifter->flow->routine->blocks.items[lifter->block];
    if (block->end == ENDS_IN_CALL)
        lift_call(lifter, block);
    else if (block->end == ENDS_IN_TAIL_CALL)
        lift_tail_call(lifter, block);
    else if (block->end == ENDS_IN_RETURN)
        lift_return(lifter);
}

void find_unused_results(struct dataflow *flow)
{
    for (size_t b = 0; b < flow->routine->blocks.count; b++) {
        const struct block *block = &flow->routine->blocks.items[b];
        uint32_t call = last_of(flow->routine, (uint32_t)b);
        bool is_unused = block->end == ENDS_IN_CALL;
        for (uint32_t n = flow->block_starts[b]; n < flow->block_starts[b + 1]; n++) {
            const struct node *node = node_at(flow, n);
            bool is_result = node->kind == NODE_VARYING || node->kind == NODE_FOREIGN;
            if (node->instruction == call && node->demand &&
                (is_result ? node->constant : node->arithmetic == FLOATING))
                is_unused = false;
        }
        if (is_unused)
            flow->instructions[call].flags |= RESULT_UNUSED;
    }
}
