/* query.c - cells of the matrix, and visits to its rows. */
#include "static/module.h"

#include <stdlib.h>

/* One source's rows, for the kinds that are wanted; the rest stay empty. */
struct rows {
    unsigned kinds;
    uint64_t *words;
    struct kind_row of[KINDS];
};

static sd3_status make_rows(sd3_ir *ir, uint32_t function, unsigned kinds, struct rows *rows)
{
    *rows = (struct rows){kinds};
    sd3_status status = sd3i_ir_select(ir, function, kinds);
    if (status != SD3_OK)
        return status;
    size_t words = row_words(ir->solved.sets.body);
    rows->words = calloc(words * 3 * KINDS, sizeof *rows->words);
    if (!rows->words)
        return SD3_E_MEMORY;
    for (size_t kind = 0; kind < KINDS; kind++) {
        uint64_t *first = rows->words + kind * 3 * words;
        rows->of[kind] = (struct kind_row){first, first + words, first + 2 * words};
    }
    return SD3_OK;
}

static void fill_rows(const sd3_ir *ir, uint32_t source, const struct rows *rows)
{
    for (unsigned kind = 0; kind < KINDS; kind++)
        if (rows->kinds >> kind & 1)
            sd3i_solved_row(&ir->solved, source, kind, &rows->of[kind]);
}

static unsigned bit_of(const uint64_t *row, uint32_t index)
{
    return row[index / 64] >> index % 64 & 1;
}

static sd3_ir_dependence cell_of(const struct rows *rows, uint32_t source, uint32_t sink)
{
    sd3_ir_dependence cell = {source, sink};
    for (unsigned kind = 0; kind < KINDS; kind++) {
        cell.kinds |= bit_of(rows->of[kind].all, sink) << kind;
        cell.may |= bit_of(rows->of[kind].may, sink) << kind;
        cell.across |= bit_of(rows->of[kind].across, sink) << kind;
    }
    return cell;
}

sd3_status sd3_ir_query(sd3_ir *ir, uint32_t function, uint32_t source, uint32_t sink,
                        sd3_ir_dependence *result)
{
    const struct body *body = sd3i_ir_body(ir, function);
    if (!body || !result || source >= body->instructions.count || sink >= body->instructions.count)
        return SD3_E_ARGUMENT;
    struct rows rows;
    sd3_status status = make_rows(ir, function, SD3_IR_ALL, &rows);
    if (status == SD3_OK) {
        fill_rows(ir, source, &rows);
        *result = cell_of(&rows, source, sink);
    }
    free(rows.words);
    return status;
}

static bool visit_row(const struct rows *rows, size_t words, uint32_t source,
                      sd3_ir_visitor *visitor, void *context)
{
    for (uint32_t word = 0; word < words; word++) {
        uint64_t sinks = 0;
        for (unsigned kind = 0; kind < KINDS; kind++)
            sinks |= rows->of[kind].all[word];
        for (; sinks; sinks &= sinks - 1) {
            uint32_t sink = word * 64 + (uint32_t)__builtin_ctzll(sinks);
            sd3_ir_dependence cell = cell_of(rows, source, sink);
            if (!visitor(context, &cell))
                return false;
        }
    }
    return true;
}

sd3_status sd3_ir_visit(sd3_ir *ir, uint32_t function, unsigned kinds, sd3_ir_visitor *visitor,
                        void *context)
{
    const struct body *body = sd3i_ir_body(ir, function);
    if (!body || !visitor || kinds > SD3_IR_ALL)
        return SD3_E_ARGUMENT;
    struct rows rows;
    sd3_status status = make_rows(ir, function, kinds, &rows);
    const struct body *outer = ir->visited;
    ir->visited = body;
    for (uint32_t source = 0; status == SD3_OK && source < body->instructions.count; source++) {
        /* A call from the visitor that failed has dropped the solution. */
        if (kinds &&
            (!ir->solved.has_direct || ((kinds & SD3_IR_TRANSITIVE) && !ir->solved.has_transitive)))
            status = sd3i_ir_select(ir, function, kinds);
        if (status != SD3_OK)
            break;
        fill_rows(ir, source, &rows);
        if (!visit_row(&rows, row_words(body), source, visitor, context))
            break;
    }
    ir->visited = outer;
    free(rows.words);
    return status;
}
