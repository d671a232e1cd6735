/*
 * Each function is a loop around four others, and each loop has an array of its own. An iteration
 * writes a row a cell at a time, and reads a whole row as often; which row decides the verdict.
 */
#include "large_profile.h"

#include "support/harness.h"

#include <sd3/report.h>
#include <sd3/sd3.h>

enum {
    CELLS = 10,
    ROW_BYTES = CELLS * sizeof(double),
    LOOPS_PER_FUNCTION = 5,
    LOOPS_PER_FILE = 100,
    OUTER_TRIPS = 3
};

struct program {
    sd3_session *session;
    uint32_t loop_count;
    uint64_t next_address;
    FILE *source;
    uint32_t line;
    char file[32];
    char function[32];
};

/* From the row that an iteration writes to the one that it reads. */
static int offset_of(uint32_t loop)
{
    static const int offsets[] = {0, -1, 0, 1, -1, 0, 0};
    return offsets[loop % (sizeof offsets / sizeof *offsets)];
}

static uint32_t site_of(uint32_t loop, sd3_event_kind kind, uint32_t cell)
{
    return (2 * loop + (kind == SD3_READ)) * CELLS + cell;
}

static void write_line(struct program *program, int indent, const char *text)
{
    fprintf(program->source, "%*s%s\n", indent, "", text);
    program->line++;
}

static void write_accesses(struct program *program, uint32_t loop, int indent, const char *counter)
{
    char array[32], text[128];
    snprintf(array, sizeof array, "grid%u", loop);
    for (uint32_t i = 0; i < 2 * CELLS; i++) {
        if (i < CELLS)
            snprintf(text, sizeof text, "%s[%s][%u] = next_value();", array, counter, i);
        else
            snprintf(text, sizeof text, "check_row(%s[%s + %d]);", array, counter, offset_of(loop));
        write_line(program, indent, text);
        sd3_name_site(program->session, site_of(loop, i < CELLS ? SD3_WRITE : SD3_READ, i % CELLS),
                      &(sd3_site_info){NULL, program->file, program->function, array, program->line,
                                       (uint32_t)indent + (i < CELLS ? 1 : 11)});
    }
}

/* Leaves its body open. */
static void write_loop(struct program *program, uint32_t loop, sd3_ref parent)
{
    const char *counter = parent ? "j" : "i";
    int indent = parent ? 8 : 4;
    char text[128];
    snprintf(text, sizeof text, "for (int %s = 1; %s < n; %s++) {", counter, counter, counter);
    write_line(program, indent, text);
    sd3_name_loop(program->session, loop,
                  &(sd3_loop_info){NULL, program->file, program->function, program->line,
                                   (uint32_t)indent + 1, SD3_FORM_C_FOR, parent});
    write_accesses(program, loop, indent + 4, counter);
}

static bool is_in_function(const struct program *program, uint32_t outer, uint32_t loop)
{
    return loop < outer + LOOPS_PER_FUNCTION && loop < program->loop_count;
}

static void write_function(struct program *program, uint32_t outer)
{
    char text[128];
    snprintf(program->function, sizeof program->function, "step%u", outer / LOOPS_PER_FUNCTION);
    snprintf(text, sizeof text, "void %s(int n)", program->function);
    write_line(program, 0, text);
    write_line(program, 0, "{");
    write_loop(program, outer, 0);
    for (uint32_t inner = outer + 1; is_in_function(program, outer, inner); inner++) {
        write_loop(program, inner, SD3_REF(outer));
        write_line(program, 8, "}");
    }
    write_line(program, 4, "}");
    write_line(program, 0, "}");
}

/* Returns the address of the first row of a new array. */
static uint64_t begin_loop(struct program *program, uint32_t loop, uint64_t trips)
{
    sd3_begin_loop(program->session, loop);
    program->next_address += (trips + 2) * ROW_BYTES;
    return program->next_address - (trips + 1) * ROW_BYTES;
}

static void iterate(const struct program *program, uint32_t loop, uint64_t row)
{
    sd3_iter(program->session);
    for (uint32_t cell = 0; cell < CELLS; cell++)
        sd3_access(program->session, site_of(loop, SD3_WRITE, cell), SD3_WRITE,
                   row + cell * sizeof(double), sizeof(double));
    for (uint32_t cell = 0; cell < CELLS; cell++)
        sd3_access(program->session, site_of(loop, SD3_READ, cell), SD3_READ,
                   row + (uint64_t)offset_of(loop) * ROW_BYTES, ROW_BYTES);
    sd3_work(program->session, 100 + 10000000 / (1 + loop));
}

static void run_function(struct program *program, uint32_t outer)
{
    uint64_t rows = begin_loop(program, outer, OUTER_TRIPS);
    for (uint64_t i = 0; i < OUTER_TRIPS; i++) {
        iterate(program, outer, rows + i * ROW_BYTES);
        for (uint32_t inner = outer + 1; is_in_function(program, outer, inner); inner++) {
            uint64_t trips = 2 + inner % 3, inner_rows = begin_loop(program, inner, trips);
            for (uint64_t j = 0; j < trips; j++)
                iterate(program, inner, inner_rows + j * ROW_BYTES);
            sd3_end_loop(program->session);
        }
    }
    sd3_end_loop(program->session);
}

static void add_file(struct program *program, uint32_t first)
{
    snprintf(program->file, sizeof program->file, "part%u.c", first / LOOPS_PER_FILE);
    program->source = fopen(program->file, "w");
    program->line = 0;
    REQUIRE(program->source != NULL);
    for (uint32_t outer = first; outer < first + LOOPS_PER_FILE && outer < program->loop_count;
         outer += LOOPS_PER_FUNCTION) {
        write_function(program, outer);
        run_function(program, outer);
    }
    REQUIRE(fclose(program->source) == 0);
}

void write_large_profile(const char *path, uint32_t loop_count, bool nests)
{
    struct program program = {.loop_count = loop_count};
    REQUIRE(sd3_session_create(&(sd3_options){.nests = nests}, &program.session) == SD3_OK);
    for (uint32_t first = 0; first < loop_count; first += LOOPS_PER_FILE)
        add_file(&program, first);
    sd3_profile *profile;
    REQUIRE(sd3_take_profile(program.session, &profile) == SD3_OK);
    sd3_session_destroy(program.session);
    REQUIRE(profile->dependence_count == (size_t)loop_count * DEPENDENCES_PER_LOOP);
    FILE *output = fopen(path, "w");
    REQUIRE(output != NULL && sd3_save_profile(profile, output) == SD3_OK && fclose(output) == 0);
    sd3_profile_destroy(profile);
}
