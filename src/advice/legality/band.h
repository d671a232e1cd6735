/*
 * band.h - consecutive loops of a perfect nest, and what must hold before their vectors say all
 * there is to say about reordering them.
 *
 * Until sd3i_word_refusal has seen it, a refusal's reason is a phrase that lacks its subject.
 */
#ifndef SD3_ADVICE_LEGALITY_BAND_H
#define SD3_ADVICE_LEGALITY_BAND_H

#include <sd3/nests.h>

struct band {
    sd3_profile *profile;
    const sd3_loop *loops[SD3_MAX_NEST_DEPTH]; /* Outermost first. */
    uint32_t depth;
};

/* `depth` of the loops, from the one at `first`. */
struct band sd3i_part_of_band(const struct band *band, uint32_t first, uint32_t depth);

/* The one loop that ran directly inside this one, or NULL. */
const sd3_loop *sd3i_only_inner(const sd3_profile *profile, const sd3_loop *loop);

/* Refuses unless `inner` is the whole body of `outer`. */
sd3_refusal sd3i_check_perfect(const sd3_loop *outer, const sd3_loop *inner);

/* Refuses unless the run shows all that orders the loop's iterations, and that is no hazard. */
sd3_ruling sd3i_check_evidence(const sd3_profile *profile, const sd3_loop *loop);

/* That for each loop; and each must have an index that means the same throughout the band. */
sd3_ruling sd3i_check_shape(const struct band *band);

/* In how many of the band's loops around it the bounds of the loop at `place` do not change. */
uint32_t sd3i_fixed_levels(const struct band *band, uint32_t place);

/* Refuses unless the text shows that no bound changes within the band. */
sd3_refusal sd3i_check_rectangular(const struct band *band);

/* The part of the loop at `place` in a vector that the loop at `carrier` carries. */
sd3_component sd3i_component_at(const struct band *band, const sd3_vector *vector, uint32_t carrier,
                                uint32_t place);

/* A walk over the vectors that a band's loops carry, outermost first. It starts as all zero. */
struct carried {
    uint32_t carrier;
    const sd3_dependence *dependence;
    const sd3_vector *vector;
    size_t dependence_index, vectors_seen;
};

bool sd3i_next_carried(const struct band *band, struct carried *carried);

static inline sd3_refusal refuse_loop(sd3_refusal_kind kind, const sd3_loop *loop,
                                      const char *phrase)
{
    return (sd3_refusal){.kind = kind, .loop = loop->id, .reason = phrase};
}

static inline sd3_refusal refuse_variable(const sd3_loop *loop, const sd3_variable *variable,
                                          const char *phrase)
{
    return (sd3_refusal){SD3_REFUSAL_VARIABLE, loop->id, phrase, .variable = variable};
}

static inline sd3_refusal refuse_vector(sd3_refusal_kind kind, const struct carried *carried,
                                        const char *phrase)
{
    return (sd3_refusal){kind, carried->dependence->loop, phrase, carried->dependence,
                         carried->vector};
}

static inline sd3_ruling rule(sd3_refusal refusal, uint32_t notes)
{
    return (sd3_ruling){!refusal.kind, refusal.kind ? 0 : notes, refusal};
}

#endif
