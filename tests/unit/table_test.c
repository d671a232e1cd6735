/* The point table's cells, against a past for every byte. */
#include "engine/points/table.h"
#include "unit.h"

#include <string.h>

enum {
    LINES = 4, /* They share a slab, so one may spoil another. */
    MOST_READERS = 70,
    STEPS = 20000
};

struct past {
    uint64_t writer;
    size_t reader_count;
    uint64_t readers[MOST_READERS];
};

struct model {
    struct line line;
    struct past bytes[LINE_BYTES];
};

static struct cell *cell_of_byte(const struct line *line, unsigned byte)
{
    return line_cell(line, line_cells_before(line, byte) + (line->starts >> byte & 1) - 1);
}

static void check_line(const struct model *model)
{
    for (unsigned b = 0; b < LINE_BYTES; b++) {
        struct cell *cell = cell_of_byte(&model->line, b);
        struct marks older = cell_spilled(cell, line_room(&model->line));
        struct marks newer = cell_newest(cell, line_room(&model->line));
        assert_int_equal(cell->writer, model->bytes[b].writer);
        assert_int_equal(older.count + newer.count, model->bytes[b].reader_count);
        for (size_t i = 0; i < model->bytes[b].reader_count; i++)
            REQUIRE(model->bytes[b].readers[i] ==
                    (i < older.count ? older.items[i] : newer.items[i - older.count]));
    }
}

static void write_bytes(struct slab *slab, struct model *model, unsigned offset, unsigned size,
                        uint64_t mark)
{
    struct line *line = &model->line;
    for (unsigned b = offset; b < offset + size; b++) {
        cell_of_byte(line, b)->writer = mark;
        cell_drop_readers(slab, cell_of_byte(line, b), line_room(line));
        model->bytes[b] = (struct past){.writer = mark};
    }
    assert_true(sd3i_line_join(slab, line, offset, size));
    assert_int_equal(line_width_at(line, offset), size);
}

static bool make_room(struct slab *slab, struct line *line, struct cell *cell)
{
    if (line_room(line) < MOST_ROOM)
        return sd3i_line_widen(slab, line);
    const struct reader_list *list = cell_list(cell, MOST_ROOM);
    return sd3i_cell_spill(slab, cell, !list || list->capacity - list->count < MOST_ROOM - 1);
}

static void read_bytes(struct slab *slab, struct model *model, unsigned offset, unsigned size,
                       uint64_t mark)
{
    struct line *line = &model->line;
    for (unsigned b = offset; b < offset + size; b++) {
        struct past *past = &model->bytes[b];
        if (past->reader_count == MOST_READERS)
            continue;
        past->readers[past->reader_count++] = mark;
        if (!(line->starts >> b & 1) || cell_try_append(cell_of_byte(line, b), mark))
            continue;
        assert_true(make_room(slab, line, cell_of_byte(line, b)));
        assert_true(cell_try_append(cell_of_byte(line, b), mark));
    }
}

TEST(bytes_keep_their_past_as_cells_split_join_and_grow)
{
    struct random random = seeded_random();
    struct slab slab = {0};
    struct model *models = allocate_zeroed(LINES, sizeof *models);
    for (uint64_t step = 1; step <= STEPS; step++) {
        size_t which = random_below(&random, LINES);
        struct model *model = &models[which];
        if (random_one_in(&random, 10 << 2 * which)) {
            sd3i_line_clear(&slab, &model->line);
            assert_int_equal(model->line.starts, 0);
            memset(model->bytes, 0, sizeof model->bytes);
        }
        unsigned size = RANDOM_PICK(&random, 1, 2, 3, 4, 4, 8, 8, 16, 41, LINE_BYTES);
        unsigned offset = random_below(&random, LINE_BYTES - size + 1);
        offset -= random_one_in(&random, 4) ? 0 : offset % size;
        assert_true(sd3i_line_isolate(&slab, &model->line, offset, size));
        bool writes = random_one_in(&random, 2 << 2 * which);
        (writes ? write_bytes : read_bytes)(&slab, model, offset, size, step * TICK);
        check_line(model);
    }
    sd3i_slab_destroy(&slab);
    free(models);
}

TEST(blocks_keep_apart_and_empty_shelves_serve_other_sizes)
{
    enum {
        BLOCKS = 3000
    };
    struct random random = seeded_random();
    struct slab slab = {0};
    struct {
        unsigned char *bytes;
        size_t size;
    } *blocks = allocate_zeroed(BLOCKS, sizeof *blocks);
    for (size_t usual = 1; usual < 3 * (size_t)LARGEST_SHELVED / 2; usual += 1 + usual / 2) {
        for (size_t i = 0; i < BLOCKS; i++) {
            size_t which = i * 7 % BLOCKS;
            for (size_t b = 0; b < blocks[which].size; b += SLAB_GRAIN)
                REQUIRE(blocks[which].bytes[b] == (unsigned char)which);
            if (blocks[which].bytes)
                sd3i_slab_give(&slab, blocks[which].bytes, blocks[which].size);
            blocks[which].size = 1 + random_below(&random, usual);
            blocks[which].bytes = sd3i_slab_take(&slab, blocks[which].size);
            REQUIRE(blocks[which].bytes != NULL);
            memset(blocks[which].bytes, (unsigned char)which, blocks[which].size);
        }
    }
    assert_in_range(slab.chunks.count << 21, 0, 2 * slab.live_bytes);
    sd3i_slab_destroy(&slab);
    free(blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_keep_their_past_as_cells_split_join_and_grow),
        cmocka_unit_test(blocks_keep_apart_and_empty_shelves_serve_other_sizes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
