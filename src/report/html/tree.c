/* tree.c - the tree of loops, with the functions that were called on the way to each. */
#include "report/html/writer.h"

#include "report/paths.h"

#include <string.h>

enum {
    LONGEST_CHAIN = 12,
    MOST_CONTEXTS = 64 /* A loop with more is shown under its own function alone. */
};

/* Callers, the innermost first. */
struct chain {
    const char *functions[LONGEST_CHAIN];
    size_t length;
};

static bool same_function(const char *a, const char *b)
{
    return is_known(a) && is_known(b) && strcmp(a, b) == 0;
}

enum reach {
    REACHED,
    ELSEWHERE,
    UNTOLD
};

/* Follows a context back to a call in the function of `outer`, or with none to the start. */
static enum reach follow_back(const sd3_profile *profile, uint32_t context, const sd3_loop *outer,
                              struct chain *chain)
{
    for (const sd3_site *call; (call = sd3i_last_call(profile, context)) != NULL;) {
        const sd3_context *step = &profile->regions->contexts[context];
        if (step->cut || !is_known(call->info.function))
            return UNTOLD;
        if (outer && same_function(call->info.function, outer->info.function))
            return REACHED;
        if (chain->length == LONGEST_CHAIN)
            return UNTOLD;
        chain->functions[chain->length++] = call->info.function;
        context = step->parent;
    }
    return outer ? ELSEWHERE : REACHED;
}

/* The tree does not tell paths of calls apart, so this is only the end that all of them share. */
static struct chain callers_between(const sd3_profile *profile, const sd3_loop *outer,
                                    const sd3_loop *loop)
{
    struct chain shared = {0};
    if (!loop->detail || loop->detail->context_count > MOST_CONTEXTS)
        return shared;
    bool is_first = true;
    for (size_t i = 0; i < loop->detail->context_count; i++) {
        struct chain chain = {0};
        if (follow_back(profile, loop->detail->contexts[i].context, outer, &chain) == ELSEWHERE)
            continue;
        if (is_first)
            shared = chain;
        is_first = false;
        size_t agreed = 0;
        while (agreed < shared.length && agreed < chain.length &&
               same_function(shared.functions[agreed], chain.functions[agreed]))
            agreed++;
        shared.length = agreed;
    }
    return shared;
}

static void put_functions(struct html *html, const sd3_loop *outer, const sd3_loop *loop)
{
    if (!is_known(loop->info.function) ||
        (outer && same_function(outer->info.function, loop->info.function)))
        return;
    struct chain callers = callers_between(html->profile, outer, loop);
    while (callers.length)
        sd3i_html_field(html, NULL, callers.functions[--callers.length]);
    sd3i_html_field(html, NULL, loop->info.function);
}

void sd3i_html_tree(struct html *html)
{
    const sd3_profile *profile = html->profile;
    const sd3_loop_tree *tree = profile->tree;
    bool by_work = html->report->ranking->by_work;
    uint64_t total = by_work ? profile->work : profile->accesses;
    sd3i_html_put(html, ",\"treeIsCut\":%d,\"tree\":[", tree && tree->cut);
    for (size_t i = 1; tree && i < tree->node_count; i++) {
        const sd3_loop_node *node = &tree->nodes[i];
        uint64_t weight = by_work ? node->work : node->accesses;
        sd3i_html_put(html, "%s[%zu,%u", separator(i - 1), loop_number(html, node->loop),
                      node->parent);
        sd3i_html_fraction(html, NULL, total ? (double)weight / (double)total : 0);
        put_functions(html, sd3_find_loop(profile, tree->nodes[node->parent].loop),
                      sd3_find_loop(profile, node->loop));
        sd3i_html_put(html, "]");
    }
    sd3i_html_put(html, "]");
}
