#include "report/nests.h"

#include "base/compiler.h"
#include "report/surroundings.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_VECTORS = 10,
    VECTORS_IN_A_LINE = 4,
    MOST_ORDERS = 6
};

const char *sd3i_loop_label(const struct page *page, uint32_t loop)
{
    return legality_of(sd3_find_loop(page->profile, loop))->label;
}

static void say_loops(struct page *page, const sd3_nest_legality *legality, uint32_t depth,
                      const sd3_order *order)
{
    for (uint32_t i = 0; i < depth; i++)
        sd3i_say(
            page, "%s%s", i ? ", " : "(",
            sd3i_loop_label(page, legality->loops[i < SD3_MAX_ORDER_DEPTH ? order->places[i] : i]));
    sd3i_say(page, ")");
}

void sd3i_say_notes(struct page *page, uint32_t notes)
{
    if (notes & SD3_NOTE_BOUNDS)
        sd3i_say(page, "; the bounds must be rewritten");
    if (notes & SD3_NOTE_ROUNDING)
        sd3i_say(page, "; rounding will change");
    if (notes & SD3_NOTE_ASSUMED)
        sd3i_say(page, "; it rests on the assumptions");
}

/* The different vectors of a loop, each with the types of dependence that have it. */
struct vector_list {
    struct {
        sd3_vector_text written;
        unsigned types;
    } items[MOST_VECTORS];
    size_t count;
    bool has_more;
    size_t longest;
};

static void add_vector(struct vector_list *list, sd3_dependence_type type, const sd3_vector *vector,
                       size_t zeros)
{
    sd3_vector_text written = sd3_write_vector(vector, zeros);
    size_t i = 0;
    while (i < list->count && strcmp(list->items[i].written.text, written.text) != 0)
        i++;
    if (i == MOST_VECTORS) {
        list->has_more = true;
        return;
    }
    list->count += i == list->count;
    list->items[i].written = written;
    list->items[i].types |= 1U << type;
    list->longest = max_u64(list->longest, zeros + vector->depth);
}

static void say_types(struct page *page, unsigned types)
{
    const char *separator = " ";
    for (unsigned type = SD3_RAW; type <= SD3_WAW; type++) {
        if (types >> type & 1) {
            sd3i_say(page, "%s%s", separator, sd3_dependence_type_name(type));
            separator = "/";
        }
    }
}

static void add_vectors(struct vector_list *standing, struct vector_list *removed,
                        const sd3_loop *loop, size_t zeros)
{
    const sd3_vector zero = {&(sd3_component){loop->id, SD3_DIRECTION_SAME}, 1};
    for (const sd3_dependence *dependence = loop->dependences;
         dependence < loop->dependences + loop->dependence_count; dependence++) {
        struct vector_list *list = sd3_remedy_removes(dependence->remedy) ? removed : standing;
        if (!dependence->carried)
            add_vector(list, dependence->type, &zero, zeros);
        for (size_t i = 0; dependence->detail && i < dependence->detail->vector_count; i++)
            add_vector(list, dependence->type, &dependence->detail->vectors[i], zeros);
    }
}

static void say_vector_list(struct page *page, const struct vector_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        sd3i_say(page, "%s", i ? "," : "");
        if (i && i % VECTORS_IN_A_LINE == 0)
            sd3i_new_line(page, DETAIL_INDENT - 1);
        say_types(page, list->items[i].types);
        sd3i_say(page, " %s", list->items[i].written.text);
    }
    sd3i_say(page, "%s", list->has_more ? ", and more" : "");
}

/* Those of the whole perfect nest, as they all bear on its order. */
static void say_vectors(struct page *page, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    struct surroundings around = surroundings_of(page->profile, loop);
    struct vector_list standing = {0}, removed = {0};
    for (uint32_t place = 0; place < legality->depth; place++)
        add_vectors(&standing, &removed, sd3_find_loop(page->profile, legality->loops[place]),
                    around.count + place);
    size_t longest = max_u64(standing.longest, removed.longest);
    if (!longest)
        return;

    sd3i_say_line(page, "vectors over (");
    for (size_t i = around.count; i--;)
        sd3i_say(page, "%s, ", legality_of(around.loops[i])->label);
    for (size_t i = 0; i < legality->depth; i++)
        sd3i_say(page, "%s%s", i ? ", " : "", sd3i_loop_label(page, legality->loops[i]));
    sd3i_say(page, "%s):", longest > around.count + legality->depth ? ", ..." : "");
    say_vector_list(page, &standing);
    if (removed.count)
        sd3i_say(page, "%s removed by %s:", standing.count ? ";" : "",
                 page->profile->assumption_count ? "a clause or an assumption" : "a clause");
    say_vector_list(page, &removed);
}

static void say_interchange(struct page *page, const sd3_nest_legality *legality)
{
    if (!legality->inner)
        return;
    sd3i_say_line(page, "interchange with ");
    sd3i_say(page, "%s: ", sd3i_loop_label(page, SD3_REF_ID(legality->inner)));
    if (legality->interchange.legal)
        sd3i_say(page, "legal");
    else
        sd3i_say(page, "no, %s", legality->interchange.refusal.reason);
    sd3i_say_notes(page, legality->interchange.notes);
}

static void say_orders(struct page *page, const sd3_nest_legality *legality)
{
    if (legality->depth < 3 || legality->order_count < 2)
        return;
    sd3i_say_line(page, "legal orders:");
    for (size_t i = 0; i < legality->order_count && i < MOST_ORDERS; i++) {
        sd3i_say(page, "%s ", i ? "," : "");
        say_loops(page, legality, legality->depth, &legality->orders[i]);
        sd3i_say(page, "%s", legality->orders[i].notes & SD3_NOTE_BOUNDS ? " with new bounds" : "");
    }
    if (legality->order_count > MOST_ORDERS)
        sd3i_say(page, ", and %zu more", legality->order_count - MOST_ORDERS);
    uint32_t notes = 0;
    for (size_t i = 0; i < legality->order_count; i++)
        notes |= legality->orders[i].notes;
    sd3i_say_notes(page, notes & ~(uint32_t)SD3_NOTE_BOUNDS);
}

/* Whether the loop is only the inner part of a band that the loop around it starts. */
static bool continues_band(const struct page *page, const sd3_loop *loop,
                           const sd3_band *(*band_of)(const sd3_nest_legality *))
{
    const sd3_nest_legality *own = legality_of(loop);
    const sd3_nest_legality *outer =
        legality_of(sd3_find_loop(page->profile, SD3_REF_ID(own->outer)));
    return outer && band_of(outer)->depth > band_of(own)->depth && outer->depth > 1 &&
           outer->loops[1] == loop->id;
}

static const sd3_band *tiling_of(const sd3_nest_legality *legality)
{
    return &legality->tiling;
}

static const sd3_band *collapse_of(const sd3_nest_legality *legality)
{
    return &legality->collapse;
}

static void say_tiling(struct page *page, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    if (legality->tiling.depth < 2 || continues_band(page, loop, tiling_of))
        return;
    sd3i_say_line(page, "tiling: ");
    say_loops(page, legality, legality->tiling.depth, &legality->orders[0]);
    sd3i_say(page, " are fully permutable");
    sd3i_say_notes(page, legality->tiling.notes);
    if (legality->tiling.refusal.kind) {
        sd3i_new_line(page, DETAIL_INDENT);
        sd3i_say(page, "no deeper: %s", legality->tiling.refusal.reason);
    }
}

static void say_collapse(struct page *page, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    if (legality->depth < 2 || legality->collapse.depth == 0 ||
        continues_band(page, loop, collapse_of))
        return;
    sd3i_say_line(page, "collapse: ");
    if (legality->collapse.pragma) {
        say_loops(page, legality, legality->collapse.depth, &legality->orders[0]);
        sd3i_say(page, " are parallel as one loop");
        sd3i_say_lines(page, DETAIL_INDENT, legality->collapse.pragma);
    } else {
        sd3i_say(page, "no, %s", legality->collapse.refusal.reason);
    }
}

/* The verdict already says why a loop that is not parallel cannot use the lanes. */
static void say_simd(struct page *page, const sd3_loop *loop)
{
    const sd3_simd *simd = &legality_of(loop)->simd;
    if (loop->detail->inner || (!simd->ruling.legal && loop->verdict != SD3_PARALLEL))
        return;
    sd3i_say_line(page, "simd: ");
    if (!simd->ruling.legal)
        sd3i_say(page, "no, %s", simd->ruling.refusal.reason);
    else if (simd->safelen)
        sd3i_say(page, "safe up to %s iterations at once", sd3i_group(simd->safelen).text);
    else
        sd3i_say(page, "safe at any length");
    sd3i_say_notes(page, simd->ruling.notes);
    sd3i_say_lines(page, DETAIL_INDENT, simd->pragma);
}

static void say_doacross(struct page *page, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    const sd3_doacross *doacross = &legality->doacross;
    if (!doacross->ruling.legal) {
        /* A loop with no source has nowhere to paste one. */
        if (legality->depth > 1 && doacross->ruling.refusal.kind && loop->info.line) {
            sd3i_say_line(page, "doacross: no, ");
            sd3i_say(page, "%s", doacross->ruling.refusal.reason);
        }
        return;
    }
    const char *last = sd3i_loop_label(page, legality->loops[doacross->depth - 1]);
    sd3i_say_line(page, "doacross: ");
    sd3i_say(page, "put this above loop %s", legality->label);
    sd3i_say_notes(page, doacross->ruling.notes);
    sd3i_say_lines(page, DETAIL_INDENT + 2, doacross->pragma);
    sd3i_new_line(page, DETAIL_INDENT);
    sd3i_say(page, "this first in the body of loop %s", last);
    sd3i_say_lines(page, DETAIL_INDENT + 2, doacross->wait);
    sd3i_say_lines(page, DETAIL_INDENT, "and this last, where every iteration reaches it");
    sd3i_say_lines(page, DETAIL_INDENT + 2, doacross->post);
    if (doacross->ruling.notes & SD3_NOTE_SINK_AHEAD)
        sd3i_say_lines(page, DETAIL_INDENT,
                       "note: clang 19 hangs on a sink past an inner loop's end; use gcc, or skip "
                       "it there with an `if`");
}

static void say_term(struct page *page, const sd3_loop *loop, uint64_t factor, bool is_first)
{
    int64_t step = loop->detail->step;
    uint64_t stride = step < 0 ? -(uint64_t)step : (uint64_t)step;
    if (is_first)
        sd3i_say(page, "%s", step < 0 ? "-" : "");
    else
        sd3i_say(page, " %c ", step < 0 ? '-' : '+');
    if (factor > 1)
        sd3i_say(page, "%" PRIu64 "*", factor);
    sd3i_say(page, "%s", legality_of(loop)->label);
    if (stride > 1)
        sd3i_say(page, "/%" PRIu64, stride);
}

/* With one factor there is no skew: the other loops are parallel as they stand. */
static void say_wavefront(struct page *page, const sd3_nest_legality *legality)
{
    const sd3_wavefront *wavefront = &legality->wavefront;
    unsigned terms = 0;
    for (uint32_t i = 0; i < wavefront->depth; i++)
        terms += wavefront->factors[i] > 0;
    if (terms < 2)
        return;
    sd3i_say_line(page, "wavefront: iterations with the same ");
    terms = 0;
    for (uint32_t i = 0; i < wavefront->depth; i++)
        if (wavefront->factors[i])
            say_term(page, sd3_find_loop(page->profile, legality->loops[i]), wavefront->factors[i],
                     terms++ == 0);
    sd3i_say(page, " are independent");
    sd3i_say_notes(page, wavefront->ruling.notes);
}

void sd3i_say_nest(struct page *page, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    if (!legality)
        return;
    say_vectors(page, loop);
    say_interchange(page, legality);
    if (!legality->inner && legality->tiling.refusal.kind) {
        sd3i_say_line(page, "imperfect nest: ");
        sd3i_say(page, "%s", legality->tiling.refusal.reason);
    }
    say_orders(page, legality);
    say_tiling(page, loop);
    say_collapse(page, loop);
    say_simd(page, loop);
    say_doacross(page, loop);
    say_wavefront(page, legality);
}
