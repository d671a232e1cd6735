#include "static/gpu/pipeline.h"

#include "base/compiler.h"

#include <string.h>

enum {
    MAX_BAND_BYTES = 16 << 20,
    MIN_BANDS = 2 * STREAMS,
    MAX_ALLOCATIONS = 16
};

/* The first failure sticks in `status`, and nothing more is queued after it. */
struct pipeline {
    const struct device *device;
    struct matrix *matrix;
    sd3_status status;
    struct launch launch;
    uint32_t band_tiles;
    struct lane {
        struct stream *stream;
        uint8_t *staging; /* Only pinned memory is copied while a kernel runs. */
        uint8_t *band;
        uint8_t *destination; /* Of what is on its way to `staging`. */
        size_t awaited;
    } lanes[STREAMS];
    struct allocation {
        enum memory_kind kind;
        void *memory;
    } allocations[MAX_ALLOCATIONS];
    unsigned allocation_count;
};

static void note(struct pipeline *pipeline, sd3_status status)
{
    if (!pipeline->status)
        pipeline->status = status;
}

static void *allocate(struct pipeline *pipeline, enum memory_kind kind, size_t size)
{
    void *memory = NULL;
    if (!pipeline->status)
        pipeline->status = pipeline->device->allocate(kind, size, &memory);
    if (!pipeline->status)
        pipeline->allocations[pipeline->allocation_count++] = (struct allocation){kind, memory};
    return memory;
}

static void open_pipeline(struct pipeline *pipeline, const struct device *device,
                          struct matrix *matrix)
{
    uint32_t count = matrix->solution.problem.instruction_count, tiles = (count + TILE - 1) / TILE;
    size_t tile_row = (size_t)TILE * max_u64(count, 1);
    *pipeline = (struct pipeline){
        device, matrix, .launch = {.count = count, .tiles = tiles},
        .band_tiles = (uint32_t)max_u64(1, min_u64(tiles / MIN_BANDS, MAX_BAND_BYTES / tile_row))};
    for (struct lane *lane = pipeline->lanes; !pipeline->status && lane < pipeline->lanes + STREAMS;
         lane++) {
        pipeline->status = device->open_stream(&lane->stream);
        lane->staging = allocate(pipeline, PINNED_MEMORY, pipeline->band_tiles * tile_row);
        lane->band = allocate(pipeline, DEVICE_MEMORY, pipeline->band_tiles * tile_row);
    }
}

static void drain(struct pipeline *pipeline, struct lane *lane)
{
    if (lane->stream)
        note(pipeline, pipeline->device->wait(lane->stream));
    if (!pipeline->status && lane->awaited)
        memcpy(lane->destination, lane->staging, lane->awaited);
    lane->awaited = 0;
}

static void drain_all(struct pipeline *pipeline)
{
    for (unsigned i = 0; i < STREAMS; i++)
        drain(pipeline, &pipeline->lanes[i]);
}

static sd3_status close_pipeline(struct pipeline *pipeline)
{
    drain_all(pipeline);
    for (unsigned i = 0; i < STREAMS; i++)
        if (pipeline->lanes[i].stream)
            note(pipeline, pipeline->device->close_stream(pipeline->lanes[i].stream));
    for (unsigned i = 0; i < pipeline->allocation_count; i++)
        note(pipeline, pipeline->device->release(pipeline->allocations[i].kind,
                                                 pipeline->allocations[i].memory));
    return pipeline->status;
}

static void launch(struct pipeline *pipeline, const struct lane *lane, enum kernel kernel,
                   uint32_t grid_x, uint32_t grid_y)
{
    pipeline->launch.kernel = kernel;
    pipeline->launch.grid_x = grid_x;
    pipeline->launch.grid_y = grid_y;
    pipeline->launch.band = lane->band;
    if (!pipeline->status && grid_x && grid_y)
        pipeline->status = pipeline->device->launch(lane->stream, &pipeline->launch);
}

/* Runs a kernel on every band. It begins once both streams are idle, and leaves them so. */
static void run_bands(struct pipeline *pipeline, enum kernel kernel)
{
    size_t count = pipeline->launch.count;
    uint32_t tiles = pipeline->launch.tiles;
    drain_all(pipeline);
    for (uint32_t start = 0; !pipeline->status && start < tiles; start += pipeline->band_tiles) {
        struct lane *lane = &pipeline->lanes[start / pipeline->band_tiles % STREAMS];
        uint32_t height = (uint32_t)min_u64(pipeline->band_tiles, tiles - start);
        size_t first_row = (size_t)start * TILE,
               size = min_u64((size_t)height * TILE, count - first_row) * count;
        drain(pipeline, lane);
        lane->destination = pipeline->matrix->cells + first_row * count;
        if (!pipeline->status && kernel != KERNEL_DIRECT) {
            memcpy(lane->staging, lane->destination, size);
            pipeline->status =
                pipeline->device->upload(lane->stream, lane->band, lane->staging, size);
        }
        pipeline->launch.band_start = start;
        launch(pipeline, lane, kernel, tiles, height);
        if (!pipeline->status && kernel != KERNEL_PACK) {
            pipeline->status =
                pipeline->device->download(lane->stream, lane->staging, lane->band, size);
            lane->awaited = size;
        }
    }
    drain_all(pipeline);
}

static const void *upload_array(struct pipeline *pipeline, const void *items, size_t size)
{
    void *copy = size ? allocate(pipeline, DEVICE_MEMORY, size) : NULL;
    if (!pipeline->status && size)
        pipeline->status = pipeline->device->upload(pipeline->lanes[0].stream, copy, items, size);
    return copy;
}

static void upload_tables(struct pipeline *pipeline)
{
    const struct problem *problem = &pipeline->matrix->solution.problem;
    struct pair_tables *tables = &pipeline->launch.tables;
    *tables = pipeline->matrix->tables;
#define UPLOAD(field, count) \
    (tables->field = upload_array(pipeline, tables->field, (count) * sizeof *tables->field))
    UPLOAD(access_starts, problem->instruction_count + 1);
    UPLOAD(accesses, problem->access_count);
    UPLOAD(locations, problem->location_count);
    UPLOAD(base_kinds, problem->base_count);
    UPLOAD(operand_starts, problem->instruction_count + 1);
    UPLOAD(operands, problem->use_count);
    UPLOAD(blocks, problem->instruction_count);
    UPLOAD(later_blocks, (size_t)problem->block_count * tables->block_words);
#undef UPLOAD
}

sd3_status sd3i_pipeline_direct(const struct device *device, struct matrix *matrix)
{
    if (!device)
        return SD3_E_IO;
    if (!sd3i_matrix_prepare(matrix))
        return SD3_E_MEMORY;
    struct pipeline pipeline;
    open_pipeline(&pipeline, device, matrix);
    upload_tables(&pipeline);
    run_bands(&pipeline, KERNEL_DIRECT);
    if (!close_pipeline(&pipeline))
        sd3i_matrix_count(matrix, SURE_FLOW, TRANSITIVE);
    return pipeline.status;
}

sd3_status sd3i_pipeline_transitive(const struct device *device, struct matrix *matrix)
{
    if (!device)
        return SD3_E_IO;
    struct pipeline pipeline;
    open_pipeline(&pipeline, device, matrix);
    uint32_t tiles = pipeline.launch.tiles;
    size_t size = max_u64((size_t)tiles * tiles, 1) * TILE * sizeof(uint64_t);
    pipeline.launch.flows = allocate(&pipeline, DEVICE_MEMORY, size);
    pipeline.launch.reach = allocate(&pipeline, DEVICE_MEMORY, size);
    pipeline.launch.chains = allocate(&pipeline, DEVICE_MEMORY, size);
    run_bands(&pipeline, KERNEL_PACK);
    for (; pipeline.launch.pivot < tiles; pipeline.launch.pivot++) {
        launch(&pipeline, pipeline.lanes, KERNEL_PIVOT, 1, 1);
        launch(&pipeline, pipeline.lanes, KERNEL_CROSS, tiles, 2);
        launch(&pipeline, pipeline.lanes, KERNEL_REST, tiles, tiles);
    }
    launch(&pipeline, pipeline.lanes, KERNEL_CHAINS, tiles, tiles);
    run_bands(&pipeline, KERNEL_MARK);
    if (!close_pipeline(&pipeline))
        sd3i_matrix_count(matrix, TRANSITIVE, RELATIONS);
    return pipeline.status;
}

static sd3_status solve_direct(struct solution *solution)
{
    return sd3i_pipeline_direct(sd3i_gpu_device(), (struct matrix *)solution);
}

static sd3_status solve_transitive(struct solution *solution)
{
    return sd3i_pipeline_transitive(sd3i_gpu_device(), (struct matrix *)solution);
}

const struct solver sd3i_gpu_solver = {sizeof(struct matrix), solve_direct,     solve_transitive,
                                       sd3i_matrix_release,   sd3i_matrix_cell, sd3i_matrix_row};
