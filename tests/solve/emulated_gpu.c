#include "solve/emulated_gpu.h"

#include "static/gpu/pipeline.h"
#include "support/harness.h"

#include <string.h>

enum {
    RUBBISH = 0xa5
};

struct stream {
    ARRAY_OF(struct command {
        void *to; /* Null for a launch. */
        const void *from;
        size_t size;
        struct launch launch;
    })
    queue;
    unsigned copies;
};

_Thread_local struct emulation emulation;
static _Thread_local unsigned pending_copies;

static sd3_status next_call(void)
{
    return ++emulation.calls == emulation.failing_call ? SD3_E_IO : SD3_OK;
}

static sd3_status open_stream(struct stream **stream)
{
    if (next_call())
        return SD3_E_IO;
    *stream = calloc(1, sizeof **stream);
    emulation.held += *stream != NULL;
    return *stream ? SD3_OK : SD3_E_MEMORY;
}

static sd3_status close_stream(struct stream *stream)
{
    REQUIRE(stream->queue.count == 0);
    free(stream->queue.items);
    free(stream);
    emulation.held--;
    return next_call();
}

static sd3_status allocate(enum memory_kind kind, size_t size, void **memory)
{
    (void)kind;
    REQUIRE(size > 0);
    if (next_call())
        return SD3_E_IO;
    *memory = malloc(size);
    if (!*memory)
        return SD3_E_MEMORY;
    memset(*memory, RUBBISH, size);
    emulation.held++;
    return SD3_OK;
}

static sd3_status release(enum memory_kind kind, void *memory)
{
    (void)kind;
    free(memory);
    emulation.held--;
    return next_call();
}

static sd3_status queue_copy(struct stream *stream, void *to, const void *from, size_t size)
{
    REQUIRE(ARRAY_PUSH(stream->queue, (struct command){to, from, size}));
    stream->copies++;
    pending_copies++;
    return next_call();
}

static sd3_status queue_launch(struct stream *stream, const struct launch *launch)
{
    REQUIRE(launch->grid_x > 0 && launch->grid_y > 0 && launch->grid_y <= UINT16_MAX);
    REQUIRE(ARRAY_PUSH(stream->queue, (struct command){.launch = *launch}));
    emulation.overlaps += pending_copies > stream->copies;
    return next_call();
}

static void run_grid(const struct launch *launch)
{
    uint32_t blocks = launch->grid_x * launch->grid_y;
    for (uint32_t i = 0; i < blocks; i++) {
        uint32_t block = launch->count % 2 ? blocks - 1 - i : i;
        union shared_memory shared;
        memset(&shared, RUBBISH, sizeof shared);
        for (uint32_t phase = 0; phase < kernel_phases(launch->kernel, launch->tiles); phase++) {
            for (uint32_t j = 0; j < TILE; j++) {
                uint32_t thread = (j * (2 * (phase + block) + 37) + launch->count) % TILE;
                struct grid_place at = {block % launch->grid_x, block / launch->grid_x, thread};
                kernel_phase(launch->kernel, launch, at, phase, &shared);
            }
        }
    }
}

static sd3_status run_queue(struct stream *stream)
{
    for (size_t i = 0; i < stream->queue.count; i++) {
        const struct command *command = &stream->queue.items[i];
        if (command->to)
            memcpy(command->to, command->from, command->size);
        else
            run_grid(&command->launch);
    }
    pending_copies -= stream->copies;
    stream->copies = 0;
    stream->queue.count = 0;
    return next_call();
}

static const struct device device = {open_stream, close_stream, allocate,     release,
                                     queue_copy,  queue_copy,   queue_launch, run_queue};

static sd3_status solve_direct(struct solution *solution)
{
    return sd3i_pipeline_direct(&device, (struct matrix *)solution);
}

static sd3_status solve_transitive(struct solution *solution)
{
    return sd3i_pipeline_transitive(&device, (struct matrix *)solution);
}

const struct solver emulated_gpu_solver = {sizeof(struct matrix), solve_direct,
                                           solve_transitive,      sd3i_matrix_release,
                                           sd3i_matrix_cell,      sd3i_matrix_row};
