#include "report/tasks.h"

#include "base/compiler.h"
#include "report/evidence.h"
#include "report/formats.h"
#include "report/task_groups.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

static bool is_fortran(const sd3_site *call)
{
    static const char *const endings[] = {".f",   ".for", ".ftn", ".f77",
                                          ".f90", ".f95", ".f03", ".f08"};
    const char *ending = call->info.file ? strrchr(call->info.file, '.') : NULL;
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static void say_heading(struct page *page, const struct task_group *group, uint64_t total,
                        bool by_work)
{
    static const char *const verdicts[] = {[SD3_PAIR_UNKNOWN] = "unknown",
                                           [SD3_PAIR_INDEPENDENT] = "tasks",
                                           [SD3_PAIR_INDEPENDENT_WHERE_WATCHED] = "tasks",
                                           [SD3_PAIR_CONFLICTING] = "ordered",
                                           [SD3_PAIR_RESULT_NEEDED] = "ordered"};
    struct place place = sd3i_place_of_site(group->calls[0]);
    enum style blocked = group->pair->verdict == SD3_PAIR_UNKNOWN ? STYLE_DOUBTFUL : STYLE_BAD;
    sd3i_start_heading(page, &place, may_overlap(group->pair) ? STYLE_GOOD : blocked,
                       verdicts[group->pair->verdict]);
    sd3i_set_style(page, STYLE_STRONG);
    sd3i_say(page, "%zu %s%scalls", group->count, may_overlap(group->pair) ? "independent " : "",
             group->recursive ? "recursive " : "");
    if (is_known(group->calls[0]->info.function))
        sd3i_say(page, " in %s", group->calls[0]->info.function);
    sd3i_say(page, ", run ");
    sd3i_say_count(page, group->pair->runs, "time", "times");
    sd3i_say(page, ", with %.1f%% of the %s", 100 * (double)group->weight / (double)total,
             by_work ? "work" : "accesses");
    sd3i_set_style(page, STYLE_PLAIN);
}

static void say_call(struct page *page, const sd3_site *call)
{
    struct phrases phrases = {0};
    struct mark mark = {sd3i_place_of_site(call), "call"};
    if (is_known(call->info.variable))
        mark.label = sd3i_phrase(&phrases, "call to %s", call->info.variable);
    sd3i_say_marks(page, &mark, 1);
    sd3i_release_phrases(page, &phrases);
}

static void say_directives(struct page *page, const struct task_group *group)
{
    bool fortran = is_fortran(group->calls[0]), has_result = false;
    for (size_t i = 0; i + 1 < group->count; i++) {
        struct place place = sd3i_place_of_site(group->calls[i]);
        sd3i_say_insertion(page, &place,
                           fortran ? "!$omp task default(shared)"
                                   : "#pragma omp task default(shared)");
        say_call(page, group->calls[i]);
        if (fortran)
            sd3i_say_insertion(page, &place, "!$omp end task");
        has_result |= group->calls[i]->info.needed_by > 0;
    }
    struct place last = sd3i_place_of_site(group->calls[group->count - 1]);
    say_call(page, group->calls[group->count - 1]);
    sd3i_say_insertion(page, &last, fortran ? "!$omp taskwait" : "#pragma omp taskwait");
    if (has_result)
        sd3i_say_line(page, "note: a task must be a statement of its own; for a result, write "
                            "`x = f(...)` with x declared above it");
}

static void say_machine_calls(struct page *page, const struct task_group *group)
{
    for (size_t i = 0; i < group->count; i++)
        say_call(page, group->calls[i]);
    sd3i_say_line(page, "no pragma: this holds for the machine code, where a call's arguments are "
                        "already evaluated");
}

static void say_independent(struct page *page, const struct task_group *group)
{
    if (group->calls[0]->info.flags & SD3_SITE_MACHINE_CODE)
        say_machine_calls(page, group);
    else
        say_directives(page, group);
    if (group->pair->verdict == SD3_PAIR_INDEPENDENT_WHERE_WATCHED)
        sd3i_say_line(page, "note: only where they were watched; if this code also runs elsewhere, "
                            "keep a copy without tasks for that");
    if (group->parts)
        sd3i_say_line(page, "note: a later call was sometimes not made; a path that skips it "
                            "needs a taskwait where it turns off");
    if (group->recursive)
        sd3i_say_line(page, "note: below some size, plain calls will be faster than tasks");
}

static const sd3_site *site_in_conflict(const sd3_profile *profile, sd3_ref site)
{
    const sd3_site *found = sd3_find_site(profile, SD3_REF_ID(site));
    return found ? found : sd3_find_call(profile, SD3_REF_ID(site));
}

static struct place place_in_conflict(const sd3_profile *profile, sd3_ref site)
{
    return sd3i_place_of_site(site_in_conflict(profile, site));
}

static void say_name(struct page *page, const char *before, sd3_ref site)
{
    const char *name = site_in_conflict(page->profile, site)->info.variable;
    if (is_known(name))
        sd3i_say(page, "%s%s", before, name);
}

static void say_conflict(struct page *page, const sd3_call_pair *pair)
{
    static const char *const meanings[] = {[SD3_RAW] = "what the first call wrote is read",
                                           [SD3_WAR] = "what the first call read is overwritten",
                                           [SD3_WAW] = "what the first call wrote is overwritten"};
    const sd3_conflict *conflict = &pair->conflict;
    const sd3_profile *profile = page->profile;
    if (conflict->kind == SD3_CONFLICT_DEPENDENCE) {
        sd3i_say_line(page, sd3_dependence_type_name(conflict->type));
        say_name(page, " on ", conflict->source);
        sd3i_say(page, ": %s before the second returns", meanings[conflict->type]);
    } else if (conflict->kind == SD3_CONFLICT_FREE) {
        sd3i_say_line(page, "what the first call used is freed before the second returns");
    } else if (conflict->kind == SD3_CONFLICT_HAZARD) {
        sd3i_say_line(page, sd3i_rule(sd3i_rule_of_hazard(conflict->hazard))->description);
        say_name(page, ": ", conflict->source);
    } else {
        sd3i_say_line(page, "a call did not return to its caller, or was only partly watched");
    }
    if (pair->conflicts < pair->runs)
        sd3i_say(page, " (%s of the runs had no conflict)",
                 sd3i_group(pair->runs - pair->conflicts).text);

    if (conflict->kind == SD3_CONFLICT_DEPENDENCE) {
        sd3i_say_accesses(page, conflict->type, place_in_conflict(profile, conflict->source),
                          place_in_conflict(profile, conflict->sink));
    } else if (conflict->source) {
        bool is_free = conflict->kind == SD3_CONFLICT_FREE;
        struct mark marks[2] = {
            {place_in_conflict(profile, conflict->source), is_free ? "use" : "earlier effect"}};
        size_t count = 1;
        if (conflict->sink && conflict->sink != conflict->source)
            marks[count++] = (struct mark){place_in_conflict(profile, conflict->sink),
                                           is_free ? "free" : "later effect"};
        else if (!is_free)
            marks[0].label = "effect";
        sd3i_say_marks(page, marks, count);
    }
    if (conflict->kind == SD3_CONFLICT_DEPENDENCE || conflict->kind == SD3_CONFLICT_FREE) {
        sd3i_say_line(page, "witness: ");
        sd3i_say(page, "address 0x%" PRIx64, conflict->address);
    }
}

static void say_blocked(struct page *page, const struct task_group *group)
{
    say_call(page, group->calls[0]);
    say_call(page, group->calls[1]);
    if (group->pair->verdict == SD3_PAIR_RESULT_NEEDED) {
        sd3i_say_line(page, "the first call's result may be used, or its arguments change, before "
                            "the second's statement ends");
        sd3i_say_line(page, "it may help to give each argument and result a local of its own");
    } else if (group->pair->conflicts) {

        say_conflict(page, group->pair);
    } else if (group->pair->unfinished) {
        sd3i_say_line(page, "a call once did not return, or was only partly watched");
    } else {
        sd3i_say_line(page, "part of the run was not seen, so a conflict may have been missed");
    }
}

static void say_how(struct page *page)
{
    sd3i_new_line(page, 0);
    sd3i_say_paragraph(
        page, "Tasks need a team: make the outermost call under `omp parallel`, `omp single`.");
    sd3i_say_paragraph(
        page, "Calls are independent for the inputs that were run; others may show conflicts.");
}

void sd3i_say_tasks(struct page *page, bool by_work)
{
    struct task_groups groups;
    if (!page->profile->regions)
        return;
    page->out_of_memory |= !sd3i_find_task_groups(page->profile, by_work, &groups);
    if (!groups.count)
        return;
    sd3i_new_line(page, 0);
    sd3i_say_paragraph(page, "Calls that could overlap, or why not:");
    for (size_t i = 0; i < groups.count; i++) {
        say_heading(page, &groups.items[i], groups.total, by_work);
        if (i < groups.independent)
            say_independent(page, &groups.items[i]);
        else
            say_blocked(page, &groups.items[i]);
        if (i + 1 == groups.independent)
            sd3i_say_left_out(page, groups.left_out, 0, "more independent pair",
                              "more independent pairs");
        sd3i_new_line(page, 0);
        if (i + 1 == groups.independent)
            say_how(page);
    }
}
