/* similarity.c - how far the inputs of a merged profile agree on their dependences. */
#include <sd3/compare.h>

#include "base/compiler.h"

#include <stdlib.h>

static uint64_t count_common(const sd3_loop *loop, size_t inputs)
{
    uint64_t common = 0;
    for (size_t i = 0; i < loop->dependence_count; i++)
        common += loop->dependences[i].input_count >= inputs;
    return common;
}

/* For an input that showed so many dependences. */
static void take_off_own_share(sd3_similarity *similarity, uint64_t shown)
{
    double own =
        shown > similarity->common ? (double)(shown - similarity->common) / (double)shown : 0;
    similarity->value = own < similarity->value ? similarity->value - own : 0;
}

sd3_similarity sd3_loop_similarity(const sd3_loop *loop)
{
    if (!loop)
        return (sd3_similarity){1};
    sd3_similarity similarity = {1, count_common(loop, loop->run_count), loop->dependence_count, 1};
    for (size_t i = 0; i < loop->run_count; i++)
        take_off_own_share(&similarity, loop->runs[i].dependences);
    return similarity;
}

static bool is_hotter(const sd3_loop *a, const sd3_loop *b)
{
    return a->work != b->work ? a->work > b->work : a->accesses > b->accesses;
}

/* Returns how many there are. */
static size_t find_hottest(const sd3_profile *profile, const sd3_loop **hottest)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->loop_count; i++) {
        size_t place = count;
        for (; place > 0 && is_hotter(&profile->loops[i], hottest[place - 1]); place--)
            hottest[place] = hottest[place - 1];
        hottest[place] = &profile->loops[i];
        count += count < SD3_SIMILARITY_LOOPS;
    }
    return count;
}

sd3_status sd3_profile_similarity(const sd3_profile *profile, sd3_similarity *similarity)
{
    if (!profile || !similarity || !profile->input_count)
        return SD3_E_ARGUMENT;
    uint64_t *shown = calloc(profile->input_count, sizeof *shown);
    if (!shown)
        return SD3_E_MEMORY;
    const sd3_loop *hottest[SD3_SIMILARITY_LOOPS + 1];
    *similarity = (sd3_similarity){1, .loop_count = find_hottest(profile, hottest)};
    for (size_t i = 0; i < similarity->loop_count; i++) {
        const sd3_loop *loop = hottest[i];
        similarity->common += count_common(loop, profile->input_count);
        similarity->dependences += loop->dependence_count;
        for (size_t k = 0; k < loop->run_count; k++)
            shown[loop->runs[k].input] =
                saturating_sum(shown[loop->runs[k].input], loop->runs[k].dependences);
    }
    for (size_t i = 0; i < profile->input_count; i++)
        take_off_own_share(similarity, shown[i]);
    free(shown);
    return SD3_OK;
}
