#include "report/paths.h"

#include "report/evidence.h"
#include "report/quote.h"

#include <inttypes.h>

enum {
    OUTER_CALLS_SHOWN = 2,
    INNER_CALLS_SHOWN = 4,
    MOST_PASSAGES = 2
};

const sd3_site *sd3i_last_call(const sd3_profile *profile, uint32_t context)
{
    sd3_ref call = profile->regions->contexts[context].call;
    return call ? sd3_find_call(profile, SD3_REF_ID(call)) : NULL;
}

static uint32_t ancestor(const sd3_regions *regions, uint32_t context, size_t levels)
{
    while (levels--)
        context = regions->contexts[context].parent;
    return context;
}

void sd3i_say_path(struct page *page, uint32_t context, size_t length)
{
    const sd3_regions *regions = page->profile->regions;
    size_t count = 0;
    for (uint32_t at = context; at && count < length; at = regions->contexts[at].parent)
        count++;
    if (!count)
        sd3i_say(page, "outside every call");

    for (size_t level = count; level--;) {
        if (level + OUTER_CALLS_SHOWN < count && level > INNER_CALLS_SHOWN) {
            sd3i_say(page, "(%s calls) > ", sd3i_group(level + 1 - INNER_CALLS_SHOWN).text);
            level = INNER_CALLS_SHOWN - 1;
        }
        uint32_t at = ancestor(regions, context, level);
        struct place place = sd3i_place_of_site(sd3i_last_call(page->profile, at));
        sd3i_say_place(page, &place);
        sd3i_say(page, "%s%s", regions->contexts[at].recursive ? " (recursive)" : "",
                 level ? " > " : "");
    }
    if (regions->contexts[context].cut)
        sd3i_say(page, " (or deeper)");
}

static void say_call(struct page *page, sd3_ref call, const char *leads_to, const char *verb)
{
    if (!call)
        return;
    struct place place = sd3i_place_of_site(sd3_find_call(page->profile, SD3_REF_ID(call)));
    sd3i_say_detail(page, "call");
    sd3i_say_place(page, &place);
    sd3i_say(page, ", in the loop, leads to %s%s", leads_to, verb);
    sd3i_quote_source(page, &place, QUOTE_INDENT);
}

static void say_passages(struct page *page, const sd3_dependence *dependence)
{
    const sd3_dependence_detail *detail = dependence->detail;
    for (size_t i = 0; i < detail->passage_count && i < MOST_PASSAGES; i++) {
        const sd3_passage *passage = &detail->passages[i];
        if (passage->source_call == passage->sink_call) {
            say_call(page, passage->sink_call, "both", "");
            continue;
        }
        say_call(page, passage->source_call, "the earlier ", source_verb(dependence->type));
        say_call(page, passage->sink_call, "the later ", sink_verb(dependence->type));
    }
    if (detail->passage_count > MOST_PASSAGES) {
        sd3i_say_detail(page, "... and ");
        sd3i_say_count(page, detail->passage_count - MOST_PASSAGES, "more way", "more ways");
        sd3i_say(page, " through the loop's calls");
    }
}

/* NULL unless the loop's indices are the values of one known variable. */
static const char *name_of_counter(const sd3_loop *loop)
{
    const char *name = NULL;
    size_t count = 0;
    for (size_t i = 0; i < loop->variable_count; i++) {
        if (loop->variables[i].info.role == SD3_ROLE_COUNTER) {
            name = loop->variables[i].info.name;
            count++;
        }
    }
    return count == 1 && !(loop->detail->ran & SD3_RAN_UNINDEXED) ? name : NULL;
}

static void say_occasion(struct page *page, const sd3_loop *loop, const char *verb,
                         const sd3_occasion *occasion)
{
    const char *counter = name_of_counter(loop);
    sd3i_new_line(page, DETAIL_INDENT + 2);
    sd3i_say(page, "%-6s", verb);
    if (counter)
        sd3i_say(page, "at %s = %" PRId64, counter, occasion->index);
    else
        sd3i_say(page, "in iteration %" PRId64, occasion->index);
    if (occasion->context) {
        sd3i_say(page, ", called from ");
        sd3i_say_path(page, occasion->context, WHOLE_PATH);
    }
}

void sd3i_say_witness(struct page *page, const sd3_loop *loop, const sd3_dependence *dependence)
{
    if (!dependence->detail)
        return;
    say_passages(page, dependence);
    const sd3_witness *witness = &dependence->detail->witness;
    sd3i_say_detail(page, "witness: ");
    sd3i_say(page, "address 0x%" PRIx64, witness->address);
    if (page->profile->threads > 1)
        sd3i_say(page, ", on thread %" PRIu32, witness->thread);
    say_occasion(page, loop, source_verb(dependence->type), &witness->source);
    say_occasion(page, loop, sink_verb(dependence->type), &witness->sink);
}

void sd3i_say_register_witness(struct page *page, const sd3_loop *loop)
{
    if (!loop->detail || !loop->detail->context_count)
        return;
    const sd3_loop_context *longest = loop->detail->contexts;
    for (size_t i = 1; i < loop->detail->context_count; i++)
        if (loop->detail->contexts[i].most_iterations > longest->most_iterations)
            longest = &loop->detail->contexts[i];
    sd3i_say_detail(page, "witness: ");
    sd3i_say(page, "the loop's text, as a register has no address");
    sd3i_new_line(page, DETAIL_INDENT + 2);
    sd3i_say(page, "it ran ");
    sd3i_say_count(page, longest->most_iterations, "iteration", "iterations");
    if (longest->context) {
        sd3i_say(page, ", called from ");
        sd3i_say_path(page, longest->context, WHOLE_PATH);
    }
}
