/* text.c - dependences of IR, for people. */
#include "tools/ir/listing.h"

#include <inttypes.h>
#include <string.h>

enum {
    LINE_INDENT = 2,
    INSTRUCTION_INDENT = 4,
    LINK_INDENT = 8
};

struct text {
    struct page page;
    struct listing *listing;
    uint32_t next;                  /* The first instruction that has not been shown. */
    const sd3_ir_instruction *last; /* The last that was, or NULL. */
};

static void say_tally(struct page *page, const sd3_ir_tally *tally)
{
    sd3i_say(page, "%s flow, %s anti, %s output, %s transitive", sd3i_group(tally->flow).text,
             sd3i_group(tally->anti).text, sd3i_group(tally->output).text,
             sd3i_group(tally->transitive).text);
}

static void say_counts(struct page *page, const sd3_ir_counts *counts)
{
    sd3i_say_count(page, counts->instructions, "instruction", "instructions");
    sd3i_say(page, ". Dependences: ");
    say_tally(page, &counts->all);
    sd3i_say(page, ".");
}

static void say_summary(struct page *page, const struct listing *listing)
{
    const sd3_ir_tally *may = &listing->totals.may;
    sd3i_say_count(page, sd3_ir_function_count(listing->ir), "function, ", "functions, ");
    say_counts(page, &listing->totals);
    if (may->flow || may->anti || may->output) {
        sd3i_say_lines(page, 0, "Of these, marked \"may\": ");
        say_tally(page, may);
        sd3i_say(page, ".");
    }
    if (!listing->options->lists_transitive && listing->totals.all.transitive)
        sd3i_say_lines(page, 0, "--transitive lists the transitive ones.");
}

static void say_line(struct text *text, const sd3_ir_instruction *instruction, int indent, bool may)
{
    sd3i_new_line(&text->page, indent);
    if (!has_place(instruction)) {
        sd3i_say(&text->page, "(no line)");
        return;
    }
    const char *quote = listing_quote(text->listing, instruction);
    sd3i_say(&text->page, "%s:%" PRIu32 "%s%s%s", instruction->file, instruction->line,
             may ? " (may)" : "", quote ? " | " : "", quote ? quote : "");
}

static void say_instructions_before(struct text *text, uint32_t end)
{
    for (; text->next < end; text->next++) {
        const sd3_ir_instruction *instruction = &text->listing->body.instructions.items[text->next];
        if (!listing_shows(text->listing, text->next))
            continue;
        if (text->last ? !on_same_line(text->last, instruction) : has_place(instruction))
            say_line(text, instruction, LINE_INDENT, false);
        text->last = instruction;
        sd3i_new_line(&text->page, INSTRUCTION_INDENT);
        sd3i_say(&text->page, "#%" PRIu32 " %s", text->next,
                 listing_text(text->listing, text->next));
    }
}

static void say_link(void *context, const struct link *link)
{
    struct text *text = context;
    struct page *page = &text->page;
    const sd3_ir_instruction *sink = &text->listing->body.instructions.items[link->sink];
    say_instructions_before(text, link->source + 1);
    sd3i_new_line(page, LINK_INDENT);
    sd3i_say(page, "%-6s -> #%" PRIu32 " %s%s%s", kind_name(link->kind), link->sink, sink->opcode,
             *sink->variable ? " " : "", sink->variable);
    if (has_place(sink))
        sd3i_say(page, " at %s:%" PRIu32, sink->file, sink->line);
    sd3i_say(page, "%s", link_mark(link));
    if (text->listing->run)
        sd3i_say(page, " [%s]", sighting_words[link->sighting].phrase);
}

static void say_slice(struct text *text, int direction)
{
    const struct slice *slice = &text->listing->slice;
    sd3i_new_line(&text->page, LINE_INDENT);
    sd3i_say(&text->page, "The %s slice of %s has ", direction_names[direction],
             text->listing->options->slice.text);
    sd3i_say_count(&text->page, slice->lines[direction].count, "line:", "lines:");
    for (size_t i = 0; i < slice->lines[direction].count; i++) {
        const struct slice_line *line = &slice->lines[direction].items[i];
        say_line(text, line->instruction, INSTRUCTION_INDENT, line->may);
    }
}

/* A slice is its lines, unless an option asks about dependences. */
static bool lists_links(const struct listing *listing)
{
    return !is_sliced(listing) || listing->run || listing->options->lists_transitive;
}

static void say_function(struct text *text, const struct entry *entry)
{
    struct page *page = &text->page;
    struct listing *listing = text->listing;
    const sd3_ir_function *function = &listing->body.function;
    sd3i_new_line(page, 0);
    sd3i_new_line(page, 0);
    sd3i_say(page, "%s", function->source_name);
    if (strcmp(function->name, function->source_name) != 0)
        sd3i_say(page, " (%s)", function->name);
    if (*function->file && !is_sliced(listing))
        sd3i_say(page, " at %s:%" PRIu32, function->file, function->line);
    sd3i_say(page, ": ");
    say_counts(page, &listing->counts);

    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (listing->options->directions[direction])
            say_slice(text, direction);
    if (!lists_links(listing))
        return;
    if (!entry->is_listed) {
        sd3i_say(page, " Not listed.");
        return;
    }
    if (is_sliced(listing))
        sd3i_say_lines(page, LINE_INDENT, "The instructions of the slice:");
    text->next = 0;
    text->last = NULL;
    listing_visit(listing, say_link, text);
    say_instructions_before(text, function->instruction_count);
}

static void say_sightings(struct page *page, const struct listing *listing)
{
    sd3i_new_line(page, 0);
    sd3i_say_lines(page, 0, "The listed dependences, in the profiled run:");
    for (int sighting = 0; sighting < SIGHTINGS; sighting++) {
        if (sighting > NEVER_SEEN && !listing->sighted[sighting])
            continue;
        sd3i_new_line(page, LINE_INDENT);
        sd3i_say(page, "%7s %s", sd3i_group(listing->sighted[sighting]).text,
                 sighting_words[sighting].phrase);
    }
}

void write_ir_text(struct listing *listing)
{
    struct text text = {{.output = listing->output}, listing};
    say_summary(&text.page, listing);
    if (listing->unlisted_functions && lists_links(listing))
        sd3i_say_lines(&text.page, 0, limit_notice(listing).text);
    for (size_t i = 0;
         i < listing->entries.count && listing_enter(listing, &listing->entries.items[i]); i++)
        say_function(&text, &listing->entries.items[i]);
    if (listing->run)
        say_sightings(&text.page, listing);
    sd3i_new_line(&text.page, 0);
    if (text.page.out_of_memory)
        listing_note(listing, SD3_E_MEMORY);
}
