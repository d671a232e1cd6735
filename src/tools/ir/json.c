/* json.c - dependences of IR, for programs: one record a line. */
#include "tools/ir/listing.h"
#include "writing/json_writer.h"

#include <inttypes.h>

struct document {
    struct json json;
    struct listing *listing;
    size_t link_count; /* Of the function at hand. */
};

static void emit_tally(struct json *json, const char *key, const sd3_ir_tally *tally)
{
    sd3i_emit(json,
              ", \"%s\": {\"flow\": %" PRIu64 ", \"anti\": %" PRIu64 ", \"output\": %" PRIu64
              ", \"transitive\": %" PRIu64 "}",
              key, tally->flow, tally->anti, tally->output, tally->transitive);
}

static void emit_counts(struct json *json, const sd3_ir_counts *counts)
{
    emit_tally(json, "counts", &counts->all);
    emit_tally(json, "may_counts", &counts->may);
    sd3i_emit(json, ", \"instruction_count\": %" PRIu64, counts->instructions);
}

static void emit_set(struct json *json, const char *key, const sd3_ir_location *set, size_t count)
{
    sd3i_emit(json, ", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        sd3i_emit(json, "%s", comma(i));
        sd3i_emit_string(json, set[i].name);
    }
    sd3i_emit(json, "]");
}

static void emit_line(struct document *document, const sd3_ir_instruction *instruction)
{
    sd3i_emit_text_if_known(&document->json, "file", instruction->file);
    sd3i_emit_number_if_known(&document->json, "line", instruction->line);
    sd3i_emit_text_if_known(&document->json, "source_text",
                            listing_quote(document->listing, instruction));
}

static void emit_instruction(struct document *document, uint32_t id)
{
    struct json *json = &document->json;
    struct listing *listing = document->listing;
    const sd3_ir_instruction *instruction = &listing->body.instructions.items[id];
    sd3i_emit(json, "{\"id\": %" PRIu32 ", \"block\": %" PRIu32, id, instruction->block);
    sd3i_emit_text_if_known(json, "opcode", instruction->opcode);
    sd3i_emit_text_if_known(json, "text", listing_text(listing, id));
    sd3i_emit_text_if_known(json, "variable", instruction->variable);
    emit_line(document, instruction);
    sd3i_emit_number_if_known(json, "column", instruction->column);
    sd3_ir_sets sets = listing_sets(listing, id);
    emit_set(json, "reads", sets.reads, sets.read_count);
    emit_set(json, "writes", sets.writes, sets.write_count);
    for (int direction = 0; is_sliced(listing) && direction < DIRECTIONS; direction++) {
        uint8_t membership = listing->slice.members[direction].items[id];
        if (membership != SD3_IR_OUTSIDE)
            sd3i_emit_text_if_known(json, direction_names[direction],
                                    membership == SD3_IR_MAYBE ? "may" : "certain");
    }
    sd3i_emit(json, "}");
}

static void emit_link(void *context, const struct link *link)
{
    struct document *document = context;
    struct json *json = &document->json;
    const sd3_ir_instruction *instructions = document->listing->body.instructions.items;
    sd3i_emit(json,
              "%s {\"type\": \"%s\", \"source\": %" PRIu32 ", \"sink\": %" PRIu32 ", \"may\": %s",
              new_line(document->link_count++), kind_name(link->kind), link->source, link->sink,
              boolean(link->may));
    if (link->across)
        sd3i_emit(json, ", \"across_calls\": true");
    sd3i_emit_number_if_known(json, "source_line", instructions[link->source].line);
    sd3i_emit_number_if_known(json, "sink_line", instructions[link->sink].line);
    if (document->listing->run)
        sd3i_emit(json, ", \"seen\": %s", boolean(link->sighting == SEEN));
    if (link->sighting > NEVER_SEEN)
        sd3i_emit(json, ", \"cannot_tell\": \"%s\"", sighting_words[link->sighting].key);
    sd3i_emit(json, "}");
}

static void emit_slice(struct document *document, int direction)
{
    const struct slice *slice = &document->listing->slice;
    sd3i_emit(&document->json, ",\n  \"%s\": [", direction_names[direction]);
    for (size_t i = 0; i < slice->lines[direction].count; i++) {
        const struct slice_line *line = &slice->lines[direction].items[i];
        sd3i_emit(&document->json, "%s {\"may\": %s", new_line(i), boolean(line->may));
        emit_line(document, line->instruction);
        sd3i_emit(&document->json, "}");
    }
    sd3i_emit(&document->json, "]");
}

static void emit_body(struct document *document)
{
    struct json *json = &document->json;
    struct listing *listing = document->listing;
    sd3i_emit(json, ",\n  \"instructions\": [");
    for (uint32_t i = 0, shown = 0; i < listing->body.instructions.count; i++) {
        if (listing_shows(listing, i)) {
            sd3i_emit(json, "%s ", new_line(shown++));
            emit_instruction(document, i);
        }
    }
    sd3i_emit(json, "],\n  \"dependences\": [");
    document->link_count = 0;
    listing_visit(listing, emit_link, document);
    sd3i_emit(json, "]");
}

static void emit_function(struct document *document, size_t index)
{
    struct json *json = &document->json;
    const struct listing *listing = document->listing;
    const sd3_ir_function *function = &listing->body.function;
    bool is_listed = listing->entries.items[index].is_listed;
    sd3i_emit(json, "%s{\"name\": ", new_line(index));
    sd3i_emit_string(json, function->name);
    sd3i_emit_text_if_known(json, "source_name", function->source_name);
    sd3i_emit_text_if_known(json, "file", function->file);
    sd3i_emit_number_if_known(json, "line", function->line);
    emit_counts(json, &listing->counts);
    sd3i_emit(json, ", \"listed\": %s", boolean(is_listed));
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (listing->options->directions[direction])
            emit_slice(document, direction);
    if (is_listed)
        emit_body(document);
    sd3i_emit(json, "}");
}

static void emit_sightings(struct json *json, const struct listing *listing)
{
    sd3i_emit(json, ",\n \"sightings\": {");
    for (size_t i = 0; i < SIGHTINGS; i++)
        sd3i_emit(json, "%s\"%s\": %" PRIu64, comma(i), sighting_words[i].key, listing->sighted[i]);
    sd3i_emit(json, "}");
}

void write_ir_json(struct listing *listing)
{
    struct document document = {{.output = listing->output}, listing};
    struct json *json = &document.json;
    sd3i_emit(json, "{\"format\": 1");
    emit_counts(json, &listing->totals);
    sd3i_emit_text_if_known(json, "slice", listing->options->slice.text);
    sd3i_emit(json, ",\n \"unlisted\": {\"functions\": %zu, \"dependences\": %" PRIu64 "}",
              listing->unlisted_functions, listing->unlisted_dependences);
    if (listing->unlisted_functions)
        sd3i_emit_text_if_known(json, "notice", limit_notice(listing).text);
    sd3i_emit(json, ",\n \"functions\": [");
    for (size_t i = 0;
         i < listing->entries.count && listing_enter(listing, &listing->entries.items[i]); i++)
        emit_function(&document, i);
    sd3i_emit(json, "]");
    if (listing->run)
        emit_sightings(json, listing);
    sd3i_emit(json, "}\n");
    if (json->out_of_memory)
        listing_note(listing, SD3_E_MEMORY);
}
