/* module.c - opening and closing a module, and solving and counting its functions. */
#include "static/module.h"

#include "resources/workers.h"
#include "static/read/load.h"
#include "static/read/values.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static sd3_status take_options(sd3_ir *ir, const sd3_ir_options *options, sd3_ir_error *error)
{
    bool has_names = options->functions || !options->function_count;
    for (size_t i = 0; has_names && i < options->function_count; i++)
        has_names = options->functions[i] != NULL;
    if ((unsigned)options->method > SD3_IR_GPU || (unsigned)options->calls > SD3_IR_MANY_CALLS ||
        !has_names)
        return sd3i_ir_fail(error, SD3_E_ARGUMENT, "an option has a value that is not defined");
    const char *obstacle = options->method == SD3_IR_GPU ? sd3i_gpu_obstacle() : NULL;
    if (obstacle)
        return sd3i_ir_fail(error, SD3_E_ARGUMENT, "cannot use the GPU: %s", obstacle);

    ir->method = options->method == SD3_IR_BASELINE ? SOLVE_BASELINE
                 : options->method == SD3_IR_GPU    ? SOLVE_GPU
                                                    : SOLVE_CPU;
    cpu_set_t cores;
    ir->jobs = ir->method == SOLVE_BASELINE ? 1 : options->jobs;
    if (!ir->jobs)
        ir->jobs = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (unsigned)CPU_COUNT(&cores);
    return SD3_OK;
}

static bool read_bodies(sd3_ir *ir, sd3_ir_calls calls)
{
    for (LLVMValueRef at = LLVMGetFirstFunction(ir->module); at; at = LLVMGetNextFunction(at))
        if (!LLVMIsDeclaration(at) && (!ARRAY_RESERVE(ir->bodies, ir->bodies.count + 1) ||
                                       !sd3i_body_read(&ir->bodies.items[ir->bodies.count++], at)))
            return false;
    if (calls == SD3_IR_AS_CALLED)
        return sd3i_find_reentries(ir->bodies.items, (uint32_t)ir->bodies.count);
    for (size_t i = 0; i < ir->bodies.count; i++)
        ir->bodies.items[i].runs_again = ir->bodies.items[i].is_recursive =
            calls == SD3_IR_MANY_CALLS;
    return true;
}

static bool is_named(const struct body *body, const char *name)
{
    return strcmp(sd3i_value_name(body->function), name) == 0 ||
           strcmp(sd3i_source_name(body->function), name) == 0;
}

static sd3_status choose_functions(sd3_ir *ir, const sd3_ir_options *options, const char *name,
                                   sd3_ir_error *error)
{
    for (size_t i = 0; i < options->function_count; i++) {
        bool is_found = false;
        for (size_t j = 0; j < ir->bodies.count && !is_found; j++)
            is_found = is_named(&ir->bodies.items[j], options->functions[i]);
        if (!is_found)
            return sd3i_ir_fail(error, SD3_E_ARGUMENT, "%s defines no function named '%s'", name,
                                options->functions[i]);
    }
    for (uint32_t i = 0; i < ir->bodies.count; i++) {
        const struct body *body = &ir->bodies.items[i];
        bool is_kept = !options->function_count;
        for (size_t j = 0; j < options->function_count && !is_kept; j++)
            is_kept = is_named(body, options->functions[j]);
        if (is_kept && body->instructions.count > MAX_INSTRUCTIONS)
            return sd3i_ir_fail(
                error, SD3_E_LIMIT, "%s: function %s has %zu instructions, and the limit is %d",
                name, sd3i_value_name(body->function), body->instructions.count, MAX_INSTRUCTIONS);
        if (is_kept && !ARRAY_PUSH(ir->functions, (struct function){i}))
            return SD3_E_MEMORY;
    }
    return SD3_OK;
}

static sd3_status load(sd3_ir *ir, const char *bytes, size_t size, const char *name,
                       const sd3_ir_options *options, sd3_ir_error *error)
{
    sd3_status status = take_options(ir, options, error);
    if (status != SD3_OK)
        return status;
    double start = sd3i_seconds();
    ir->context = LLVMContextCreate();
    status =
        sd3i_load_module(ir->context, bytes, size, name, options->is_trusted, &ir->module, error);
    if (status != SD3_OK)
        return status;
    ir->times.parse = sd3i_seconds() - start;
    if (!read_bodies(ir, options->calls))
        return SD3_E_MEMORY;
    ir->times.sets = sd3i_seconds() - start - ir->times.parse;
    return choose_functions(ir, options, name, error);
}

sd3_status sd3_ir_open_buffer(const void *bytes, size_t size, const char *name,
                              const sd3_ir_options *options, sd3_ir **ir, sd3_ir_error *error)
{
    static const sd3_ir_options defaults = {SD3_IR_DEFAULT};
    sd3_ir_error unwanted;
    error = error ? error : &unwanted;
    *error = (sd3_ir_error){0};
    if (ir)
        *ir = NULL;
    if (!ir || (!bytes && size))
        return sd3i_ir_fail(error, SD3_E_ARGUMENT, "a pointer is null");

    name = name ? name : "<buffer>";
    sd3_ir *opened = malloc(sizeof *opened);
    sd3_status status = SD3_E_MEMORY;
    if (opened) {
        *opened = (sd3_ir){.lock = PTHREAD_MUTEX_INITIALIZER};
        status = load(opened, bytes, size, name, options ? options : &defaults, error);
    }
    if (status == SD3_OK)
        *ir = opened;
    else
        sd3_ir_close(opened);
    return status == SD3_E_MEMORY ? sd3i_ir_fail(error, status, "%s: out of memory", name) : status;
}

sd3_status sd3_ir_open(const char *path, const sd3_ir_options *options, sd3_ir **ir,
                       sd3_ir_error *error)
{
    if (!path || !ir)
        return sd3_ir_open_buffer(NULL, 1, path, options, ir, error);
    bool is_standard = strcmp(path, "-") == 0;
    LLVMMemoryBufferRef buffer;
    char *message = NULL;
    if (is_standard ? LLVMCreateMemoryBufferWithSTDIN(&buffer, &message)
                    : LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
        *ir = NULL;
        if (error) {
            *error = (sd3_ir_error){0};
            sd3i_ir_fail(error, SD3_E_IO, "cannot read %s: %s", path, message);
        }
        LLVMDisposeMessage(message);
        return SD3_E_IO;
    }
    sd3_status status = sd3_ir_open_buffer(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
                                           is_standard ? "<stdin>" : path, options, ir, error);
    LLVMDisposeMemoryBuffer(buffer);
    return status;
}

void sd3_ir_close(sd3_ir *ir)
{
    if (!ir)
        return;
    sd3i_ir_forget_members(ir);
    free(ir->members.items);
    sd3i_solved_free(&ir->solved);
    sd3i_names_free(&ir->names);
    sd3i_listing_free(&ir->listing);
    for (size_t i = 0; i < ir->bodies.count; i++)
        sd3i_body_free(&ir->bodies.items[i]);
    free(ir->bodies.items);
    free(ir->functions.items);
    if (ir->context)
        LLVMContextDispose(ir->context);
    pthread_mutex_destroy(&ir->lock);
    free(ir);
}

uint32_t sd3_ir_function_count(const sd3_ir *ir)
{
    return ir ? (uint32_t)ir->functions.count : 0;
}

const struct body *sd3i_ir_body(const sd3_ir *ir, uint32_t function)
{
    if (function >= sd3_ir_function_count(ir))
        return NULL;
    return &ir->bodies.items[ir->functions.items[function].body];
}

/* `solved` is empty, or this body's. It is left empty on a failure. */
static sd3_status solve(sd3_ir *ir, struct solved *solved, const struct body *body, unsigned kinds)
{
    bool has_sets = solved->sets.body != NULL;
    if (!has_sets) {
        pthread_mutex_lock(&ir->lock);
        double start = sd3i_seconds();
        has_sets = sd3i_sets_find(&solved->sets, body);
        ir->times.sets += sd3i_seconds() - start;
        pthread_mutex_unlock(&ir->lock);
    }
    sd3_ir_times times = {0};
    sd3_status status =
        has_sets ? sd3i_solved_reach(solved, kinds, ir->method, &times) : SD3_E_MEMORY;
    pthread_mutex_lock(&ir->lock);
    ir->times.direct += times.direct;
    ir->times.transitive += times.transitive;
    pthread_mutex_unlock(&ir->lock);
    if (status != SD3_OK)
        sd3i_solved_free(solved);
    return status;
}

sd3_status sd3i_ir_select(sd3_ir *ir, uint32_t function, unsigned kinds)
{
    const struct body *body = sd3i_ir_body(ir, function);
    if (!body || (ir->visited && ir->visited != body))
        return SD3_E_ARGUMENT;
    if (ir->solved.sets.body != body)
        sd3i_solved_free(&ir->solved);
    return solve(ir, &ir->solved, body, kinds);
}

static sd3_status keep_counts(struct function *function, const struct solved *solved)
{
    sd3_status status = sd3i_solved_count(solved, &function->counts);
    function->is_counted = status == SD3_OK;
    return status;
}

sd3_status sd3_ir_count_function(sd3_ir *ir, uint32_t function, sd3_ir_counts *counts)
{
    if (!sd3i_ir_body(ir, function) || !counts)
        return SD3_E_ARGUMENT;
    struct function *kept = &ir->functions.items[function];
    sd3_status status = kept->is_counted ? SD3_OK : sd3i_ir_select(ir, function, SD3_IR_ALL);
    if (status == SD3_OK && !kept->is_counted)
        status = keep_counts(kept, &ir->solved);
    *counts = kept->counts;
    return status;
}

static sd3_status count_one(void *context, size_t function)
{
    sd3_ir *ir = context;
    if (ir->functions.items[function].is_counted)
        return SD3_OK;
    struct solved solved = {0};
    sd3_status status = solve(ir, &solved, sd3i_ir_body(ir, (uint32_t)function), SD3_IR_ALL);
    if (status == SD3_OK)
        status = keep_counts(&ir->functions.items[function], &solved);
    sd3i_solved_free(&solved);
    return status;
}

static void add_tally(sd3_ir_tally *sum, const sd3_ir_tally *part)
{
    sum->flow += part->flow;
    sum->anti += part->anti;
    sum->output += part->output;
    sum->transitive += part->transitive;
}

sd3_status sd3_ir_count_module(sd3_ir *ir, sd3_ir_counts *counts)
{
    if (!ir || !counts)
        return SD3_E_ARGUMENT;
    *counts = (sd3_ir_counts){0};
    sd3_status status = sd3i_workers_spread(ir->jobs, ir->functions.count, count_one, ir);
    for (size_t i = 0; status == SD3_OK && i < ir->functions.count; i++) {
        const sd3_ir_counts *part = &ir->functions.items[i].counts;
        counts->instructions += part->instructions;
        add_tally(&counts->all, &part->all);
        add_tally(&counts->may, &part->may);
    }
    return status;
}

sd3_status sd3_ir_get_times(const sd3_ir *ir, sd3_ir_times *times)
{
    if (!ir || !times)
        return SD3_E_ARGUMENT;
    *times = ir->times;
    return SD3_OK;
}
