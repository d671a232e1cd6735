/* remarks.c - what was assumed, why there is no pragma, and what to beware of. */
#include "report/inquiry.h"

#include "base/compiler.h"
#include "report/formats.h"

#include <stdlib.h>
#include <string.h>

static void add_remark(const struct inquiry *inquiry, struct reason remark)
{
    inquiry->phrases->out_of_memory |= !ARRAY_PUSH(inquiry->diagnosis->remarks, remark);
}

static bool relies_on(const sd3_loop *loop, sd3_ref assumption)
{
    bool relies = false;
    for (size_t i = 0; i < loop->dependence_count; i++)
        relies |= loop->dependences[i].assumption == assumption;
    for (size_t i = 0; i < loop->variable_count; i++)
        relies |= loop->variables[i].assumption == assumption;
    for (size_t i = 0; i < loop->hazard_count; i++)
        relies |= loop->hazards[i].assumption == assumption;
    return relies;
}

static void add_assumptions(const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->profile->assumption_count; i++) {
        const sd3_assumption *assumption = &inquiry->profile->assumptions[i];
        if (!relies_on(inquiry->loop, SD3_REF(i)))
            continue;
        const char *message = sd3i_phrase(
            inquiry->phrases, "assuming that %s %s", assumption->name,
            assumption->kind == SD3_ASSUME_PURE ? "is pure" : "is taken out of the loop");
        add_remark(inquiry, (struct reason){RULE_ASSUMPTION, message});
    }
}

static void add_lack_of_pragma(const struct inquiry *inquiry)
{
    const sd3_loop *loop = inquiry->loop;
    /* A loop with no source has nowhere to paste one. */
    if (!loop->no_pragma || (loop->no_pragma == SD3_NO_PRAGMA_FORM && !is_known(loop->info.file) &&
                             !loop->clause_count))
        return;
    struct reason remark = {RULE_NO_PRAGMA, sd3i_phrase(inquiry->phrases, "no pragma: %s",
                                                        sd3_no_pragma_reason(loop->no_pragma))};
    const char *clauses = sd3i_phrase_words(inquiry->phrases, loop->clauses, loop->clause_count);
    if (loop->clause_count)
        add_note(&remark, sd3i_phrase(inquiry->phrases, "it is parallel given %s", clauses));
    add_remark(inquiry, remark);
}

static void add_cautions(const struct inquiry *inquiry, const sd3_variable *variable)
{
    if (variable->cautions & SD3_CAUTION_ROUNDING) {
        const char *message = sd3i_phrase(
            inquiry->phrases, "%s is a floating-point reduction, so its rounding will change",
            variable->info.name);
        add_remark(inquiry, (struct reason){RULE_ROUNDING, message});
    }
    if (variable->cautions & SD3_CAUTION_STACK) {
        const char *message = sd3i_phrase(inquiry->phrases,
                                          "each thread's copy of %s takes %s bytes of stack, which "
                                          "could overflow it; see OMP_STACKSIZE and ulimit -s",
                                          variable->info.name, sd3i_group(variable->size).text);
        add_remark(inquiry, (struct reason){RULE_STACK, message});
    }
}

static bool has_marked_line(const struct diagnosis *diagnosis, size_t first, const sd3_site *site)
{
    struct place place = sd3i_place_of_site(site);
    for (size_t i = first; i < diagnosis->remarks.count; i++)
        if (sd3i_share_line(&diagnosis->remarks.items[i].marks[0].place, &place))
            return true;
    return false;
}

/* One remark for each line. */
static void add_unexecuted(const struct inquiry *inquiry)
{
    const sd3_profile *profile = inquiry->profile;
    size_t first = inquiry->diagnosis->remarks.count, count = 0;
    for (size_t i = 0; i < inquiry->loop->unexecuted_count; i++) {
        const sd3_site *site = &profile->unexecuted[inquiry->loop->unexecuted[i]];
        if (has_marked_line(inquiry->diagnosis, first, site) || count++ >= inquiry->most)
            continue;
        struct reason remark = {
            RULE_UNEXECUTED, profile->input_count
                                 ? "no input ran this code, so the verdict may fail where it runs"
                                 : "this code never ran, so the verdict may fail where it does"};
        const char *name = site->info.variable;
        add_mark(&remark, sd3i_place_of_site(site),
                 is_known(name) ? sd3i_phrase(inquiry->phrases, "never ran: %s", name)
                                : "never ran");
        add_remark(inquiry, remark);
    }
    add_omission(inquiry, count, inquiry->most, "more place that never ran",
                 "more places that never ran");
}

void sd3i_find_remarks(const struct inquiry *inquiry)
{
    const sd3_loop *loop = inquiry->loop;
    add_assumptions(inquiry);
    if (loop->verdict >= SD3_RENAMABLE && loop->run_count && !inquiry->diagnosis->blocked_by)
        add_remark(inquiry, (struct reason){RULE_INPUTS_TOGETHER,
                                            sd3i_rule(RULE_INPUTS_TOGETHER)->description});
    if (loop->verdict != SD3_PARALLEL)
        return;
    add_lack_of_pragma(inquiry);
    for (size_t i = 0; i < loop->variable_count; i++)
        add_cautions(inquiry, &loop->variables[i]);
    add_unexecuted(inquiry);
}
