/* ranking.c - estimates of what each loop would gain, from the tree of loops. */
#include <sd3/ranking.h>

#include "base/compiler.h"

#include <stdlib.h>

/* Sums over a loop's outer invocations. Savings are in the ranking's unit. */
struct outer {
    double weight;
    double invocations;
    double iterations;
    double saving;
};

struct node_facts {
    bool is_covered;     /* It, or a loop around it, is parallel. */
    double inner_saving; /* Of the outermost parallel loops inside it. */
};

struct ranker {
    const sd3_profile *profile;
    sd3_ranking *ranking;
    double total;
};

static double saving_of(const sd3_ranking *ranking, double weight, uint64_t iterations,
                        uint64_t invocations)
{
    double trips = invocations ? (double)iterations / (double)invocations : 0;
    double factor = trips < ranking->cores ? trips : ranking->cores;
    return factor > 1 ? weight - weight / factor : 0;
}

static double share_of(const struct ranker *ranker, double weight)
{
    return weight < ranker->total ? weight / ranker->total : weight > 0;
}

static double speedup_of(const struct ranker *ranker, double saving)
{
    double left = 1 - share_of(ranker, saving);
    return left * ranker->ranking->cores > 1 ? 1 / left : ranker->ranking->cores;
}

/* Returns the saving of all the outermost parallel loops. */
static double sum_outer(const struct ranker *ranker, struct node_facts *facts, struct outer *outers)
{
    const sd3_profile *profile = ranker->profile;
    const sd3_loop_node *nodes = profile->tree->nodes;
    for (size_t i = 1; i < profile->tree->node_count; i++)
        facts[i].is_covered = facts[nodes[i].parent].is_covered ||
                              sd3_find_loop(profile, nodes[i].loop)->verdict == SD3_PARALLEL;
    for (size_t i = profile->tree->node_count; i-- > 1;) {
        const sd3_loop_node *node = &nodes[i];
        if (facts[node->parent].is_covered || node->recursive)
            continue;
        double weight = (double)(ranker->ranking->by_work ? node->work : node->accesses);
        double saving = saving_of(ranker->ranking, weight, node->iterations, node->invocations);
        facts[node->parent].inner_saving += facts[i].is_covered ? saving : facts[i].inner_saving;

        struct outer *outer = &outers[sd3_find_loop(profile, node->loop) - profile->loops];
        outer->weight += weight;
        outer->invocations += (double)node->invocations;
        outer->iterations += (double)node->iterations;
        outer->saving += saving > facts[i].inner_saving ? saving - facts[i].inner_saving : 0;
    }
    return facts[0].inner_saving;
}

static sd3_prospect prospect_of(const struct ranker *ranker, const sd3_loop *loop,
                                const struct outer *outer, double combined_saving)
{
    const sd3_ranking *ranking = ranker->ranking;
    double weight = (double)(ranking->by_work ? loop->work : loop->accesses);
    double enough = ranking->by_work ? SD3_SHORT_WORK : SD3_SHORT_ACCESSES;
    double others = loop->verdict == SD3_PARALLEL ? 0 : combined_saving;
    return (sd3_prospect){
        .loop = loop,
        .share = share_of(ranker, weight),
        .speedup =
            speedup_of(ranker, saving_of(ranking, weight, loop->iterations, loop->invocations)),
        .outer_share = share_of(ranker, outer->weight),
        .outer_trips = outer->invocations > 0 ? outer->iterations / outer->invocations : 0,
        .is_short = outer->weight < enough * outer->invocations,
        .gain = share_of(ranker, outer->saving),
        .outer_speedup = speedup_of(ranker, others + outer->saving)};
}

static int parallel_first_by_gain(const void *first, const void *second)
{
    const sd3_prospect *a = *(const sd3_prospect *const *)first,
                       *b = *(const sd3_prospect *const *)second;
    int order = (b->loop->verdict == SD3_PARALLEL) - (a->loop->verdict == SD3_PARALLEL);
    if (!order)
        order = (b->gain > a->gain) - (b->gain < a->gain);
    return order ? order : compare_u64(a->loop->id, b->loop->id);
}

static void rank(const struct ranker *ranker, struct node_facts *facts, struct outer *outers,
                 sd3_prospect *prospects, const sd3_prospect **listed)
{
    sd3_ranking *ranking = ranker->ranking;
    double saving = sum_outer(ranker, facts, outers), weight = 0;
    size_t count = 0;
    for (size_t i = 0; i < ranker->profile->loop_count; i++) {
        const sd3_loop *loop = &ranker->profile->loops[i];
        prospects[i] = prospect_of(ranker, loop, &outers[i], saving);
        if (prospects[i].gain <= 0)
            continue;
        listed[count++] = &prospects[i];
        if (loop->verdict == SD3_PARALLEL) {
            ranking->parallel_count++;
            weight += outers[i].weight;
        }
    }
    qsort((void *)listed, count, sizeof *listed, parallel_first_by_gain);
    ranking->share = share_of(ranker, weight);
    ranking->speedup = speedup_of(ranker, saving);
    ranking->blocked = listed + ranking->parallel_count;
    ranking->blocked_count = count - ranking->parallel_count;
}

sd3_status sd3_rank_loops(const sd3_profile *profile, unsigned cores, sd3_ranking **ranking)
{
    if (ranking)
        *ranking = NULL;
    if (!profile || !profile->tree || !ranking || cores < 1 || cores > SD3_MAX_CORES)
        return SD3_E_ARGUMENT;
    sd3_ranking *made = calloc(1, sizeof *made);
    if (!made)
        return SD3_E_MEMORY;
    sd3_prospect *prospects = calloc(profile->loop_count + 1, sizeof *prospects);
    const sd3_prospect **listed =
        (const sd3_prospect **)calloc(profile->loop_count + 1, sizeof *listed);
    struct outer *outers = calloc(profile->loop_count + 1, sizeof *outers);
    struct node_facts *facts = calloc(profile->tree->node_count, sizeof *facts);
    /* A tracer may send a loop's work only as it ends, so those that a crash left
       open have none. */
    *made = (sd3_ranking){cores, profile->work && profile->complete, prospects, listed};
    if (prospects && listed && outers && facts) {
        double total = (double)(made->by_work ? profile->work : profile->accesses);
        rank(&(struct ranker){profile, made, total}, facts, outers, prospects, listed);
        *ranking = made;
    } else {
        sd3_ranking_destroy(made);
    }
    free(outers);
    free(facts);
    return *ranking ? SD3_OK : SD3_E_MEMORY;
}

void sd3_ranking_destroy(sd3_ranking *ranking)
{
    if (!ranking)
        return;
    free((void *)ranking->loops);
    free((void *)ranking->parallel);
    free(ranking);
}
