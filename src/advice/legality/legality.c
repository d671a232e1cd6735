#include "advice/legality.h"

#include "advice/legality/headings.h"
#include "advice/legality/orders.h"
#include "advice/legality/pipelines.h"
#include "advice/legality/pragmas.h"
#include "advice/legality/wording.h"
#include "profile/profile.h"

static bool holds(const struct band *band, const sd3_loop *loop)
{
    for (uint32_t place = 0; place < band->depth; place++)
        if (band->loops[place] == loop)
            return true;
    return false;
}

/* Extends a nest for as long as it is perfect. Returns what ends it, if a loop is inside. */
static sd3_refusal extend_nest(struct band *nest)
{
    for (;;) {
        const sd3_loop *last = nest->loops[nest->depth - 1];
        const sd3_loop *inner = sd3i_only_inner(nest->profile, last);
        if (last->detail->ran & SD3_RAN_SEVERAL_INNER)
            return refuse_loop(SD3_REFUSAL_IMPERFECT, last, "has several loops inside it");
        if (!inner)
            return (sd3_refusal){0};
        if (holds(nest, inner))
            return refuse_loop(SD3_REFUSAL_IMPERFECT, inner, "runs inside itself");
        if (nest->depth == SD3_MAX_NEST_DEPTH)
            return refuse_loop(SD3_REFUSAL_DISTANCE, inner, "lies deeper than vectors reach");
        sd3_refusal refusal = sd3i_check_perfect(last, inner);
        if (refusal.kind)
            return refusal;
        nest->loops[nest->depth++] = inner;
    }
}

/* Deepens a band of `depth` loops until `judge` refuses, or the nest comes to its `end`. */
static sd3_band grow_band(const struct band *nest, uint32_t depth,
                          sd3_ruling (*judge)(const struct band *), sd3_refusal end)
{
    sd3_band band = {.depth = depth, .refusal = end};
    for (; band.depth < nest->depth; band.depth++) {
        struct band deeper = sd3i_part_of_band(nest, 0, band.depth + 1);
        sd3_ruling ruling = judge(&deeper);
        if (!ruling.legal) {
            band.refusal = ruling.refusal;
            break;
        }
        band.notes = ruling.notes;
    }
    return band;
}

static bool find_pipelines(const struct band *nest, sd3_refusal end, sd3_nest_legality *legality)
{
    const sd3_loop *loop = nest->loops[0];
    if (loop->verdict < SD3_RENAMABLE)
        return true;
    if (nest->depth > 1)
        sd3i_find_wavefront(nest, &legality->wavefront);
    else
        legality->wavefront.ruling.refusal =
            end.kind ? end : refuse_loop(SD3_REFUSAL_IMPERFECT, loop, "has no loop inside it");
    return sd3i_find_doacross(nest, &legality->doacross);
}

static bool judge_nest(sd3_profile *profile, const sd3_loop *loop, sd3_nest_legality *legality)
{
    struct band nest = {profile, {loop}, 1};
    sd3_refusal end = extend_nest(&nest);
    legality->depth = nest.depth;
    for (uint32_t place = 0; place < nest.depth; place++)
        legality->loops[place] = nest.loops[place]->id;

    const sd3_loop *inner = sd3i_only_inner(profile, loop);
    if (inner) {
        legality->inner = SD3_REF(inner->id);
        legality->interchange = nest.depth > 1 ? sd3i_judge_interchange(&nest) : rule(end, 0);
    }
    legality->tiling = grow_band(&nest, 1, sd3i_judge_tiling, end);
    legality->collapse = grow_band(&nest, 0, sd3i_judge_collapse, end);
    bool done = sd3i_list_orders(&nest, legality) &&
                sd3i_write_collapse(&nest, &legality->collapse) &&
                sd3i_judge_simd(&nest, &legality->simd) && find_pipelines(&nest, end, legality);

    sd3_refusal *refusals[] = {
        &legality->interchange.refusal,     &legality->tiling.refusal,
        &legality->collapse.refusal,        &legality->simd.ruling.refusal,
        &legality->doacross.ruling.refusal, &legality->wavefront.ruling.refusal};
    for (size_t i = 0; done && i < COUNT_OF(refusals); i++)
        done = sd3i_word_refusal(profile, refusals[i]);
    return done;
}

static sd3_ref find_outer(const sd3_profile *profile, const sd3_loop *loop)
{
    sd3_ref outer = loop->info.parent;
    bool is_described = loop->info.flags & SD3_LOOP_READ || loop->info.form || loop->variable_count;
    if (!outer && !is_described && !(loop->detail->ran & SD3_RAN_SEVERAL_OUTER))
        outer = loop->detail->outer;
    return outer != SD3_REF(loop->id) && sd3_find_loop(profile, SD3_REF_ID(outer)) ? outer : 0;
}

bool sd3i_judge_nests(sd3_profile *profile)
{
    if (!profile->regions)
        return true;
    sd3_nest_legality *all = sd3_profile_allocate(profile, profile->loop_count, sizeof *all);
    bool done = all && sd3i_find_overwritten_headings(profile);
    for (size_t i = 0; done && i < profile->loop_count; i++) {
        const sd3_loop *loop = &profile->loops[i];
        ((sd3_loop_detail *)loop->detail)->legality = &all[i];
        all[i].outer = find_outer(profile, loop);
        all[i].label = sd3i_write_label(profile, loop);
        done = all[i].label;
    }
    for (size_t i = 0; done && i < profile->loop_count; i++)
        done = judge_nest(profile, &profile->loops[i], &all[i]);
    return done;
}
