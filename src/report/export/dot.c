/* dot.c - the dependence graph, for Graphviz. Nothing is told by colour alone. */
#include "report/diagnosis.h"
#include "report/export/figure.h"
#include "report/warnings.h"
#include "writing/dot_text.h"
#include "writing/quote.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    ABRIDGED_REASONS = 4,
    MOST_PRAGMA_LINES = 8
};

#define FAINT "color=\"#a8a8a8\", fontcolor=\"#808080\""

struct drawing {
    const struct report *report;
    const sd3_profile *profile;
    FILE *output;
    struct figure figure;
    size_t note_count;
    bool out_of_memory;
};

static const struct {
    const char *line, *color;
} edge_looks[] = {[SD3_RAW] = {"style=solid, arrowhead=normal", "#b2182b"},
                  [SD3_WAR] = {"style=dashed, arrowhead=empty", "#2166ac"},
                  [SD3_WAW] = {"style=dotted, arrowhead=diamond", "#762a83"}};

__attribute__((format(printf, 2, 3))) static void draw(struct drawing *drawing, const char *format,
                                                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(drawing->output, format, arguments);
    va_end(arguments);
}

/* `before` is DOT, and `text` the user's. Draws neither if that is not known. */
static void draw_text(struct drawing *drawing, const char *before, const char *text)
{
    if (is_known(text)) {
        draw(drawing, "%s", before);
        sd3i_draw_text(drawing->output, text);
    }
}

static void draw_location(struct drawing *drawing, const char *before, const struct place *place)
{
    if (!is_known(place->file) && is_known(place->name)) {
        draw_text(drawing, before, place->name);
        return;
    }
    char *location = sd3i_locate(place);
    drawing->out_of_memory |= !location;
    draw_text(drawing, before, location);
    free(location);
}

/* The place and its line of source, or why that is not shown. */
static void draw_place(struct drawing *drawing, const char *before, const struct place *place)
{
    draw_location(drawing, before, place);
    draw_text(drawing, " in ", place->function);
    if (!is_known(place->file))
        return;
    const struct source_file *file = sd3i_find_source(drawing->report->sources, place->file);
    char *quote = sd3i_read_quote(file, place->line);
    draw_text(drawing, "\\n", quote);
    free(quote);
    if (sd3i_source_trouble(file))
        draw(drawing, "\\n(the file %s)", sd3i_source_trouble(file));
}

static void draw_access(struct drawing *drawing, uint32_t number)
{
    const struct access *access = &drawing->figure.accesses[number];
    const sd3_site *site = &drawing->profile->sites[number - 1];
    struct place place = sd3i_place_of_site(site);
    draw(drawing, "  s%" PRIu32 " [%slabel=\"%s", number - 1,
         access->is_written ? "style=filled, " : "",
         !access->is_written ? "read"
         : access->is_read   ? "read and write"
                             : "write");
    draw_text(drawing, " ", site->info.variable);
    draw_place(drawing, "\\n", &place);
    draw(drawing, "\"];\n");
}

static void open_note(struct drawing *drawing, const char *look)
{
    draw(drawing, "  n%zu [%s, label=\"", drawing->note_count++, look);
}

/* A variable in a register has no accesses, so what it carries goes from its note to its note. */
static void draw_self_edge(struct drawing *drawing, const char *removed_by)
{
    size_t note = drawing->note_count - 1;
    draw(drawing, "  n%zu -> n%zu [%s, ", note, note, edge_looks[SD3_RAW].line);
    if (removed_by)
        draw(drawing, FAINT ", label=\" RAW carried\\n removed by %s\"];\n", removed_by);
    else
        draw(drawing, "color=\"%s\", penwidth=2.5, label=\" RAW carried\"];\n",
             edge_looks[SD3_RAW].color);
}

static void draw_reason(struct drawing *drawing, const struct reason *reason, const char *look)
{
    open_note(drawing, look);
    draw_text(drawing, "", reason->message);
    if (reason->mark_count)
        draw_place(drawing, "\\n", &reason->marks[reason->main_mark].place);
    draw(drawing, "\"];\n");
    if (reason->rule == RULE_CARRIED_VARIABLE)
        draw_self_edge(drawing, NULL);
}

static const char *remover_of(sd3_remedy remedy)
{
    if (!sd3_remedy_removes(remedy))
        return NULL;
    return remedy == SD3_REMEDY_CLAUSE ? "a clause" : "an assumption";
}

static void draw_covered_registers(struct drawing *drawing, const sd3_loop *loop, size_t most)
{
    for (size_t i = 0, drawn = 0; i < loop->variable_count && drawn < most; i++) {
        const sd3_variable *variable = &loop->variables[i];
        sd3_variable_role role = variable->info.role;
        if (variable->info.object || !sd3_remedy_removes(variable->remedy) ||
            role == SD3_ROLE_COUNTER || role == SD3_ROLE_TEMPORARY)
            continue;
        open_note(drawing, "style=rounded, " FAINT);
        draw(drawing, "%s", sd3_role_name(role));
        draw_text(drawing, " ", variable->info.name);
        draw(drawing, "\"];\n");
        draw_self_edge(drawing, remover_of(variable->remedy));
        drawn++;
    }
}

/* All that bears on the verdict and is no edge. */
static void draw_notes(struct drawing *drawing, const sd3_loop *loop)
{
    size_t most = drawing->figure.is_abridged
                      ? ABRIDGED_REASONS
                      : ABRIDGED_REASONS + loop->variable_count + 2 * loop->hazard_count;
    sd3_loop without_edges = *loop;
    without_edges.dependence_count = 0;
    struct diagnosis diagnosis;
    drawing->out_of_memory |= !sd3i_diagnose(drawing->profile, &without_edges, most, &diagnosis);
    for (size_t i = 0; i < diagnosis.reasons.count; i++)
        draw_reason(drawing, &diagnosis.reasons.items[i],
                    "shape=note, style=\"filled,bold\", fillcolor=white");
    for (size_t i = 0; i < diagnosis.remarks.count; i++)
        draw_reason(drawing, &diagnosis.remarks.items[i], "shape=note, style=solid, " FAINT);
    for (size_t i = 0; i < diagnosis.omissions.count; i++) {
        open_note(drawing, "shape=plaintext, style=solid");
        draw_text(drawing, "... and ", diagnosis.omissions.items[i].message);
        draw(drawing, "\"];\n");
    }
    sd3i_forget_diagnosis(&diagnosis);
    draw_covered_registers(drawing, loop, most);
}

static void draw_heading(struct drawing *drawing, const sd3_loop *loop, const struct box *box)
{
    static const char *const colors[] = {[SD3_PARALLEL] = "#eaf6ea",
                                         [SD3_UNKNOWN] = "#f2f2f2",
                                         [SD3_RENAMABLE] = "#fff6dd",
                                         [SD3_SERIAL] = "#fdecea"};
    struct place place = sd3i_place_of_loop(loop);
    double share = drawing->report->ranking->loops[loop - drawing->profile->loops].share;
    draw(drawing, "  style=\"rounded,filled\"; fillcolor=\"%s\"; labelloc=t; label=\"%s%s, %.1f%%",
         colors[loop->verdict], sd3_verdict_name(loop->verdict),
         loop->conditional ? " (conditional)" : "", 100 * share);
    draw_place(drawing, ": ", &place);
    const char *line = loop->pragma;
    for (size_t i = 0; is_known(line) && i < MOST_PRAGMA_LINES; i++) {
        size_t length = strcspn(line, "\n");
        char *text = strndup(line, length);
        drawing->out_of_memory |= !text;
        draw_text(drawing, "\\n", text);
        free(text);
        line += length + (line[length] == '\n');
    }
    if (box->left_out)
        draw(drawing, "\\nnot drawn: %s of its dependences", sd3i_group(box->left_out).text);
    draw(drawing, "\";\n");
}

/* It recurses no further than DEEPEST_BOX. */
static void draw_contents(struct drawing *drawing, const struct box *box)
{
    const struct figure *figure = &drawing->figure;
    for (uint32_t i = box->first_access; i; i = figure->accesses[i].next)
        draw_access(drawing, i);
    for (uint32_t i = box->first_box; i; i = figure->boxes[i].next_box) {
        const sd3_loop *loop = &drawing->profile->loops[i - 1];
        const struct box *inner = &figure->boxes[i];
        size_t notes_before = drawing->note_count;
        draw(drawing, "  subgraph cluster_%" PRIu32 " {\n", i - 1);
        draw_heading(drawing, loop, inner);
        draw_notes(drawing, loop);
        draw_contents(drawing, inner);
        /* Graphviz leaves out an empty cluster. */
        if (drawing->note_count == notes_before && !inner->first_access && !inner->first_box) {
            open_note(drawing, "shape=plaintext, style=solid");
            draw(drawing, "%s\"];\n",
                 loop->dependence_count ? "its accesses are drawn elsewhere"
                                        : "no dependences of its own");
        }
        draw(drawing, "  }\n");
    }
}

static void draw_carrier(struct drawing *drawing, const sd3_loop *loop)
{
    struct place place = sd3i_place_of_loop(loop);
    draw_location(drawing, "\\n by the loop at ", &place);
}

static void draw_edge(struct drawing *drawing, const sd3_dependence *edge)
{
    const sd3_profile *profile = drawing->profile;
    uint32_t source = access_of(profile, edge->source), sink = access_of(profile, edge->sink);
    const char *remover = edge->carried ? remover_of(edge->remedy) : NULL;
    draw(drawing, "  s%" PRIu32 " -> s%" PRIu32 " [%s, ", source - 1, sink - 1,
         edge_looks[edge->type].line);
    if (remover)
        draw(drawing, FAINT);
    else
        draw(drawing, "color=\"%s\"%s", edge_looks[edge->type].color,
             edge->carried ? ", penwidth=2.5" : "");
    draw(drawing, ", label=\" %s \u00D7%s", sd3_dependence_type_name(edge->type),
         sd3i_group(edge->count).text);
    if (edge->carried) {
        uint32_t box = box_of(profile, edge->loop);
        draw(drawing, "\\n carried, distance %" PRIu64, edge->min_distance);
        if (edge->max_distance != edge->min_distance)
            draw(drawing, " to %" PRIu64, edge->max_distance);
        if (box && (drawing->figure.accesses[source].box != box ||
                    drawing->figure.accesses[sink].box != box))
            draw_carrier(drawing, &profile->loops[box - 1]);
    }
    if (remover)
        draw(drawing, "\\n removed by %s", remover);
    draw(drawing, "\"];\n");
}

static void draw_caption(struct drawing *drawing)
{
    const struct figure *figure = &drawing->figure;
    const sd3_profile *profile = drawing->profile;
    draw(drawing, "  labelloc=t; label=\"");
    struct phrases phrases = {0};
    struct warnings warnings = sd3i_find_warnings(profile, &phrases);
    for (size_t i = 0; i < warnings.count; i++)
        draw(drawing, "%s %s\\l", warnings.items[i].word, warnings.items[i].text);
    drawing->out_of_memory |= phrases.out_of_memory;
    sd3i_forget_phrases(&phrases);
    if (figure->is_abridged) {
        draw(drawing, "ABRIDGED: %s of the loops and %s of the dependences are not drawn. ",
             sd3i_group(figure->loops_left_out).text,
             sd3i_group(figure->dependences_left_out).text);
        draw(drawing, "--loop FILE:LINE or --function NAME draws all of one.\\l");
    }
    if (!figure->edges.count && !figure->boxes[0].first_box)
        draw(drawing, "There is no loop or dependence to draw.\\l");
    draw(drawing,
         "Arrows go from the earlier access to the later. "
         "Solid: RAW. Dashed: WAR. Dotted: WAW.\\l"
         "Thick: carried by a loop. Thin: not carried. Grey: carried, but removed.\\l\";\n");
}

bool sd3i_write_dot(const struct report *report)
{
    struct drawing drawing = {report, report->profile, report->output};
    bool made = sd3i_make_figure(report, &drawing.figure);
    if (made) {
        draw(&drawing,
             "digraph dependences {\n"
             "  graph [fontname=\"Helvetica\", fontsize=11, labeljust=l, newrank=true, "
             "rankdir=LR];\n"
             "  node [fontname=\"Helvetica\", fontsize=10, shape=box, style=\"rounded,filled\", "
             "fillcolor=white];\n"
             "  edge [fontname=\"Helvetica\", fontsize=9];\n");
        draw_caption(&drawing);
        draw_contents(&drawing, &drawing.figure.boxes[0]);
        for (size_t i = 0; i < drawing.figure.edges.count && !ferror(report->output); i++)
            draw_edge(&drawing, drawing.figure.edges.items[i]);
        draw(&drawing, "}\n");
    }
    sd3i_destroy_figure(&drawing.figure);
    return made && !drawing.out_of_memory;
}
