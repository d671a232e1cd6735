/* dot.c - dependences of IR, for Graphviz. An instruction is an ellipse: "writes = reads". */
#include "tools/ir/listing.h"
#include "writing/dot_text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Graphviz limits the size of a label. */
enum {
    LARGEST_SET = 6
};

enum {
    IS_LINKED = 1,
    IS_FED = 2 /* By a flow dependence. */
};

struct drawing {
    struct listing *listing;
    FILE *output;
    uint8_t *roles; /* Of each instruction of the function at hand. */
};

__attribute__((format(printf, 2, 3))) static void draw(struct drawing *drawing, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(drawing->output, format, arguments);
    va_end(arguments);
}

static void draw_set(struct drawing *drawing, const sd3_ir_location *set, size_t count)
{
    for (size_t i = 0; i < count && i < LARGEST_SET; i++) {
        draw(drawing, "%s", i ? ", " : "");
        sd3i_draw_text(drawing->output, set[i].name);
    }
    if (count > LARGEST_SET)
        draw(drawing, " and %zu more", count - LARGEST_SET);
}

static void draw_instruction(struct drawing *drawing, uint32_t id)
{
    struct listing *listing = drawing->listing;
    const sd3_ir_instruction *instruction = &listing->body.instructions.items[id];
    uint32_t function = listing->body.index;
    sd3_ir_sets sets = listing_sets(listing, id);
    draw(drawing, "    f%" PRIu32 "_%" PRIu32 " [label=\"#%" PRIu32 " ", function, id, id);
    draw_set(drawing, sets.writes, sets.write_count);
    draw(drawing, "%s%s%s", sets.write_count ? " = " : "", instruction->opcode,
         sets.read_count ? " " : "");
    draw_set(drawing, sets.reads, sets.read_count);
    if (has_place(instruction)) {
        draw(drawing, "\\n");
        sd3i_draw_text(drawing->output, instruction->file);
        draw(drawing, ":%" PRIu32, instruction->line);
    }
    const char *quote = listing_quote(listing, instruction);
    if (quote) {
        draw(drawing, "\\n");
        sd3i_draw_text(drawing->output, quote);
    }
    draw(drawing, "\"];\n");
    if (!(drawing->roles[id] & IS_FED))
        draw(drawing, "    f%" PRIu32 " -> f%" PRIu32 "_%" PRIu32 " [color=gray];\n", function,
             function, id);
}

/* Only flow orders the nodes, so values run down the page. */
static const char *style_of(unsigned kind)
{
    switch (kind) {
    case SD3_IR_FLOW:
        return "style=dashed";
    case SD3_IR_ANTI:
        return "style=dotted, color=firebrick, constraint=false";
    case SD3_IR_OUTPUT:
        return "color=royalblue, constraint=false";
    default:
        return "style=dashed, color=gray, constraint=false";
    }
}

static void draw_link(void *context, const struct link *link)
{
    struct drawing *drawing = context;
    uint32_t function = drawing->listing->body.index;
    drawing->roles[link->source] |= IS_LINKED;
    drawing->roles[link->sink] |= link->kind == SD3_IR_FLOW ? IS_LINKED | IS_FED : IS_LINKED;
    draw(drawing, "    f%" PRIu32 "_%" PRIu32 " -> f%" PRIu32 "_%" PRIu32 " [%s, xlabel=\"%s%s",
         function, link->source, function, link->sink, style_of(link->kind), kind_name(link->kind),
         link_mark(link));
    if (drawing->listing->run)
        draw(drawing, "\\n%s\", tooltip=\"%s",
             link->sighting > NEVER_SEEN ? "cannot tell" : sighting_words[link->sighting].phrase,
             sighting_words[link->sighting].phrase);
    draw(drawing, "\"];\n");
}

/* Instructions without a dependence are left out, except in a slice. */
static void draw_body(struct drawing *drawing)
{
    struct listing *listing = drawing->listing;
    drawing->roles = calloc(listing->body.instructions.count + 1, sizeof *drawing->roles);
    if (!drawing->roles) {
        listing_note(listing, SD3_E_MEMORY);
        return;
    }
    listing_visit(listing, draw_link, drawing);
    for (uint32_t i = 0; i < listing->body.instructions.count; i++)
        if (is_sliced(listing) ? listing_shows(listing, i) : drawing->roles[i] != 0)
            draw_instruction(drawing, i);
    free(drawing->roles);
}

static void draw_function(struct drawing *drawing, const struct entry *entry)
{
    draw(drawing, "  subgraph cluster_%" PRIu32 " {\n    label=\"", entry->function);
    sd3i_draw_text(drawing->output, drawing->listing->body.function.source_name);
    draw(drawing, "\";\n    f%" PRIu32 " [label=\"%s\"];\n", entry->function,
         entry->is_listed ? "Entry" : "Not listed");
    if (entry->is_listed)
        draw_body(drawing);
    draw(drawing, "  }\n");
}

void write_ir_dot(struct listing *listing)
{
    struct drawing drawing = {listing, listing->output};
    draw(&drawing,
         "digraph dependences {\n  node [shape=ellipse, fontsize=11];\n  edge [fontsize=9];\n");
    if (listing->unlisted_functions)
        draw(&drawing, "  label=\"%s\";\n", limit_notice(listing).text);
    for (size_t i = 0;
         i < listing->entries.count && listing_enter(listing, &listing->entries.items[i]); i++)
        draw_function(&drawing, &listing->entries.items[i]);
    draw(&drawing, "}\n");
}
