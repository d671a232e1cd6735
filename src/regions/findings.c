#include "regions/findings.h"

#include "regions/regions.h"
#include "resources/account.h"

struct findings *sd3i_findings_create(void)
{
    struct findings *findings = sd3i_malloc(sizeof *findings);
    if (!findings)
        return NULL;
    *findings = (struct findings){.edges = {sizeof(struct edge)},
                                  .places = {sizeof(struct place)},
                                  .hazards = {sizeof(struct place_hazard)},
                                  .crossings = {sizeof(struct crossing)},
                                  .pairs = {sizeof(struct pair)}};
    if (ARRAY_PUSH(findings->contexts, (sd3_context){0}))
        return findings;
    sd3i_free(findings);
    return NULL;
}

void sd3i_findings_destroy(struct findings *findings)
{
    if (!findings)
        return;
    sd3i_free(findings->contexts.items);
    sd3i_free(findings->descendants.items);
    sd3i_free(findings->loops.items);
    sd3i_free(findings->calls.items);
    sd3i_ledger_destroy(&findings->edges);
    sd3i_ledger_destroy(&findings->places);
    sd3i_ledger_destroy(&findings->hazards);
    sd3i_ledger_destroy(&findings->crossings);
    sd3i_ledger_destroy(&findings->pairs);
    sd3i_free(findings);
}

static bool lead(struct findings *findings, struct edge *edge)
{
    sd3_context *contexts = findings->contexts.items;
    uint32_t from = edge->key.context, length = 0;
    if (!ARRAY_RESERVE(findings->descendants, findings->contexts.count))
        return false;
    /* A function that calls itself from k sites has k! paths, which must not crowd out others. */
    bool is_crowded = false;
    for (uint32_t at = from; at; at = contexts[at].parent, length++) {
        if (contexts[at].call == SD3_REF(edge->key.site)) {
            contexts[at].recursive = true;
            edge->to = at + 1;
            return true;
        }
        is_crowded |=
            contexts[at].recursive && findings->descendants.items[at] >= SD3_MAX_RECURSION_CONTEXTS;
    }
    if (is_crowded || findings->contexts.count == SD3_MAX_CONTEXTS ||
        length == SD3_MAX_CONTEXT_LENGTH) {
        contexts[from].cut = true;
        edge->to = from + 1;
        return true;
    }
    for (uint32_t at = from; at; at = contexts[at].parent)
        findings->descendants.items[at]++;
    edge->to = (uint32_t)findings->contexts.count + 1;
    return ARRAY_PUSH(findings->contexts, (sd3_context){from, SD3_REF(edge->key.site)});
}

bool sd3i_findings_enter(struct findings *findings, uint32_t context, uint32_t site,
                         uint32_t *entered)
{
    if (!ARRAY_RESERVE(findings->calls, (size_t)site + 1))
        return false;
    findings->calls.items[site].made++;
    struct edge_key key = {context, site};
    struct edge *edge = ledger_at(&findings->edges, &key, sizeof key);
    if (!edge || (!edge->to && !lead(findings, edge)))
        return false;
    *entered = edge->to - 1;
    return true;
}
