/* witnesses.c - one instance of a reason, and the calls that lead to it. */
#include "report/inquiry.h"

#include "report/paths.h"

#include <inttypes.h>

enum {
    MOST_PASSAGES = (MOST_MARKS - 2) / 2
};

static void mark_call(const struct inquiry *inquiry, struct reason *reason, sd3_ref call,
                      const char *leads_to, const char *verb)
{
    if (call)
        add_mark(reason, sd3i_place_of_site(sd3_find_call(inquiry->profile, SD3_REF_ID(call))),
                 sd3i_phrase(inquiry->phrases, "call that leads to %s%s", leads_to, verb));
}

static void mark_passages(const struct inquiry *inquiry, struct reason *reason)
{
    const sd3_dependence *dependence = reason->dependence;
    const sd3_dependence_detail *detail = dependence->detail;
    for (size_t i = 0; i < detail->passage_count && i < MOST_PASSAGES; i++) {
        const sd3_passage *passage = &detail->passages[i];
        if (passage->source_call == passage->sink_call) {
            mark_call(inquiry, reason, passage->sink_call, "both", "");
            continue;
        }
        mark_call(inquiry, reason, passage->source_call, "the earlier ",
                  source_verb(dependence->type));
        mark_call(inquiry, reason, passage->sink_call, "the later ", sink_verb(dependence->type));
    }
    if (detail->passage_count > MOST_PASSAGES)
        add_note(reason, sd3i_phrase_count(inquiry->phrases, detail->passage_count - MOST_PASSAGES,
                                           "more way leads through the loop's calls",
                                           "more ways lead through the loop's calls"));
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

static const char *phrase_callers(const struct inquiry *inquiry, uint32_t context)
{
    if (!context)
        return "";
    return sd3i_phrase(inquiry->phrases, ", called from %s",
                       sd3i_phrase_path(inquiry->phrases, inquiry->profile, context, WHOLE_PATH));
}

static const char *phrase_occasion(const struct inquiry *inquiry, const sd3_occasion *occasion)
{
    const char *counter = name_of_counter(inquiry->loop);
    const char *callers = phrase_callers(inquiry, occasion->context);
    if (counter)
        return sd3i_phrase(inquiry->phrases, "at %s = %" PRId64 "%s", counter, occasion->index,
                           callers);
    return sd3i_phrase(inquiry->phrases, "in iteration %" PRId64 "%s", occasion->index, callers);
}

void sd3i_add_witness(const struct inquiry *inquiry, struct reason *reason)
{
    const sd3_dependence *dependence = reason->dependence;
    if (!dependence->detail)
        return;
    mark_passages(inquiry, reason);
    const sd3_witness *witness = &dependence->detail->witness;
    const char *thread =
        inquiry->profile->threads > 1
            ? sd3i_phrase(inquiry->phrases, ", on thread %" PRIu32, witness->thread)
            : "";
    reason->witness[0] =
        sd3i_phrase(inquiry->phrases, "address 0x%" PRIx64 "%s", witness->address, thread);
    reason->witness[1] = sd3i_phrase(inquiry->phrases, "%-6s%s", source_verb(dependence->type),
                                     phrase_occasion(inquiry, &witness->source));
    reason->witness[2] = sd3i_phrase(inquiry->phrases, "%-6s%s", sink_verb(dependence->type),
                                     phrase_occasion(inquiry, &witness->sink));
}

void sd3i_add_register_witness(const struct inquiry *inquiry, struct reason *reason)
{
    const sd3_loop *loop = inquiry->loop;
    if (!loop->detail || !loop->detail->context_count)
        return;
    const sd3_loop_context *longest = loop->detail->contexts;
    for (size_t i = 1; i < loop->detail->context_count; i++)
        if (loop->detail->contexts[i].most_iterations > longest->most_iterations)
            longest = &loop->detail->contexts[i];
    reason->witness[0] = "the loop's text, as a register has no address";
    reason->witness[1] = sd3i_phrase(
        inquiry->phrases, "it ran %s%s",
        sd3i_phrase_count(inquiry->phrases, longest->most_iterations, "iteration", "iterations"),
        phrase_callers(inquiry, longest->context));
}
