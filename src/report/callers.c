#include "report/callers.h"

#include "base/compiler.h"
#include "report/conflicts.h"
#include "report/evidence.h"
#include "report/explanation.h"
#include "report/paths.h"

#include <stdlib.h>

enum {
    MOST_CALLERS_OF_A_KIND = 3
};

/* A context, read from its last call outwards. */
struct member {
    const sd3_loop_context *context;
    uint32_t unread;
    const sd3_site *next_call; /* The last of `unread`, if it has one. */
    bool past_recursion;       /* Other calls than that one led to the call just read. */
};

/* Contexts that end in the same `length` calls. */
struct group {
    struct member *members;
    size_t count;
    size_t length;
    bool anchored; /* Only whole paths can tell its members apart. */
    bool whole;    /* The calls are all that its members have. */
    const sd3_loop_context *worst;
    uint64_t iterations;
};

sd3_loop sd3i_loop_in_context(const sd3_loop *loop, const sd3_loop_context *context)
{
    sd3_loop part = *loop;
    part.verdict = context->verdict;
    part.conditional = context->conditional;
    part.clauses = context->clauses;
    part.clause_count = context->clause_count;
    part.pragma = context->pragma;
    part.no_pragma = context->no_pragma;
    return part;
}

/* Contexts of one kind get the same advice. The best kind is the least. */
static unsigned kind_of(const sd3_loop_context *context)
{
    return (unsigned)context->verdict << 2 | (unsigned)context->conditional << 1 |
           (context->no_pragma == SD3_NO_PRAGMA_ASSUMPTION);
}

/* A reader cannot tell compiled copies of one call apart, so they are equal. */
static int by_next_call(const void *first, const void *second)
{
    const sd3_site *a = ((const struct member *)first)->next_call;
    const sd3_site *b = ((const struct member *)second)->next_call;
    if (a == b || !a || !b)
        return compare_u64(a != NULL, b != NULL);
    int order = sd3i_compare_lines(a, b);
    return order ? order : compare_u64(a->info.column, b->info.column);
}

static int by_kind_and_size(const void *first, const void *second)
{
    const struct group *a = first, *b = second;
    int order = compare_u64(kind_of(a->worst), kind_of(b->worst));
    order = order ? order : compare_u64(b->iterations, a->iterations);
    return order ? order : compare_u64(a->worst->context, b->worst->context);
}

/* Sums up the members, and returns whether the group's calls say enough. */
static bool settle(struct group *group)
{
    bool agree = true;
    group->worst = group->members[0].context;
    group->iterations = 0;
    for (size_t i = 0; i < group->count; i++) {
        const sd3_loop_context *context = group->members[i].context;
        int order = compare_u64(kind_of(context), kind_of(group->worst));
        agree &= order == 0;
        if (order > 0 || (order == 0 && context->context < group->worst->context))
            group->worst = context;
        group->iterations += context->iterations;
    }
    return group->whole || (agree && !group->anchored);
}

/* Reads one more call of each member. Returns the new end of the groups. */
static struct group *split(const sd3_profile *profile, struct group group, struct group *end)
{
    const sd3_context *contexts = profile->regions->contexts;
    for (struct member *member = group.members; member < group.members + group.count; member++) {
        const sd3_context *unread = &contexts[member->unread];
        /* Such a context also stands for paths that would seem to be a sibling's. */
        group.anchored |= member->past_recursion || unread->cut;
        member->next_call = sd3i_last_call(profile, member->unread);
        member->past_recursion = unread->recursive;
        member->unread = member->next_call ? unread->parent : 0;
    }
    qsort(group.members, group.count, sizeof *group.members, by_next_call);
    for (size_t i = 0; i < group.count; i++) {
        struct member *member = &group.members[i];
        if (i == 0 || by_next_call(member - 1, member) != 0)
            *end++ = (struct group){.members = member,
                                    .length = group.length + (member->next_call != NULL),
                                    .anchored = group.anchored,
                                    .whole = !member->next_call};
        end[-1].count++;
    }
    return end;
}

/* By the shortest suffixes that tell the kinds apart. Groups never outnumber members. */
static size_t find_groups(const sd3_profile *profile, struct member *members, size_t count,
                          struct group *groups)
{
    groups[0] = (struct group){.members = members, .count = count};
    struct group *settled = groups, *end = groups + 1;
    while (settled < end) {
        if (settle(settled)) {
            settled++;
        } else {
            struct group mixed = *settled;
            *settled = *--end;
            end = split(profile, mixed, end);
        }
    }
    qsort(groups, (size_t)(end - groups), sizeof *groups, by_kind_and_size);
    return (size_t)(end - groups);
}

static void say_group(struct page *page, const struct group *group)
{
    sd3i_say_line(page, sd3_verdict_name(group->worst->verdict));
    sd3i_say(page, "%s %s", group->worst->conditional ? " (conditional)" : "",
             group->length ? "when called from " : "");
    struct phrases phrases = {0};
    sd3i_say(page, "%s",
             sd3i_phrase_path(&phrases, page->profile, group->worst->context, group->length));
    sd3i_release_phrases(page, &phrases);
    sd3i_say(page, "%s (", group->whole && group->length ? " as the whole path" : "");
    sd3i_say_count(page, group->iterations, "iteration", "iterations");
    sd3i_say(page, ")");

    /* The outermost call is the one that makes the difference. */
    uint32_t outermost = group->worst->context;
    for (size_t level = 1; level < group->length; level++)
        outermost = page->profile->regions->contexts[outermost].parent;
    if (group->length) {
        struct place place = sd3i_place_of_site(sd3i_last_call(page->profile, outermost));
        (void)sd3i_quote_mark(page, (struct mark){place});
    }
}

static void say_kind(struct page *page, const sd3_loop *loop, const struct group *groups,
                     size_t count)
{
    for (size_t i = 0; i < count && i < MOST_CALLERS_OF_A_KIND; i++)
        say_group(page, &groups[i]);
    sd3i_say_left_out(page, count, MOST_CALLERS_OF_A_KIND, "more such caller", "more such callers");
    if (groups->worst->verdict == SD3_PARALLEL) {
        sd3_loop part = sd3i_loop_in_context(loop, groups->worst);
        sd3i_say_line(page, "only a copy of the function for those callers may run in parallel");
        sd3i_say_advice(page, &part);
    }
}

/* To be unknown, perhaps for want of iterations, is no news. */
static bool has_better_caller(const sd3_loop *loop)
{
    for (size_t i = 0; loop->detail && i < loop->detail->context_count; i++) {
        sd3_verdict verdict = loop->detail->contexts[i].verdict;
        if (verdict < loop->verdict && verdict != SD3_UNKNOWN)
            return true;
    }
    return false;
}

void sd3i_say_callers(struct page *page, const sd3_loop *loop)
{
    if (!has_better_caller(loop))
        return;
    size_t count = loop->detail->context_count;
    struct member *members = calloc(count, sizeof *members);
    struct group *groups = calloc(count, sizeof *groups);
    if (members && groups) {
        for (size_t i = 0; i < count; i++)
            members[i] = (struct member){.context = &loop->detail->contexts[i],
                                         .unread = loop->detail->contexts[i].context};
        count = find_groups(page->profile, members, count, groups);
        for (size_t first = 0, next = 1; first < count; next++) {
            if (next == count || kind_of(groups[next].worst) != kind_of(groups[first].worst)) {
                say_kind(page, loop, groups + first, next - first);
                first = next;
            }
        }
    } else {
        page->out_of_memory = true;
    }
    free(members);
    free(groups);
}
