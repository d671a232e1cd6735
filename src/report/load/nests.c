/* nests.c - loading how each loop ran, and how its nest may be reordered. */
#include "report/load/parts.h"

#include "base/compiler.h"

static void read_listed_loop(const struct field *item, void *context)
{
    uint32_t *loops = context;
    loops[item->index] = sd3i_need_index(item, ITSELF, profile_of(item)->loop_count);
    for (size_t i = 0; i < item->index; i++)
        sd3i_demand(item, ITSELF, loops[i] != loops[item->index], "repeats a loop");
}

uint32_t sd3i_read_loop_list(const struct field *record, const char *key, uint32_t *loops,
                             size_t most)
{
    size_t count = sd3i_count_items(record, key, most);
    sd3i_visit_items(record, key, read_listed_loop, loops);
    return failed(record) ? 0 : (uint32_t)count;
}

static void load_order(const struct field *item, void *target, const void *context)
{
    const sd3_nest_legality *legality = context;
    sd3_order *order = target;
    uint32_t loops[SD3_MAX_NEST_DEPTH] = {0};
    bool fits = sd3i_read_loop_list(item, "loops", loops, SD3_MAX_NEST_DEPTH) == legality->depth;
    const uint32_t movable = (uint32_t)min_u64(legality->depth, SD3_MAX_ORDER_DEPTH);
    for (uint8_t i = 0; i < SD3_MAX_ORDER_DEPTH; i++) {
        uint8_t place = i < movable ? 0 : i;
        while (place < movable && legality->loops[place] != loops[i])
            place++;
        fits &= i >= movable || (place < movable && (item->index || place == i));
        order->places[i] = place;
    }
    sd3i_demand(item, "loops", fits, "must be the nest's loops, and in the first order as written");
    order->notes = sd3i_read_words(item, "notes", sd3_note_name);
}

static uint32_t read_depth(const struct field *record, uint32_t least, uint32_t most)
{
    uint32_t depth = sd3i_read_u32(record, "depth");
    sd3i_demand(record, "depth", depth >= least && depth <= most, "must be from %u to %u", least,
                most);
    return depth;
}

static sd3_band read_band(const struct field *record, uint32_t least, uint32_t most)
{
    sd3_band band = {read_depth(record, least, most)};
    band.notes = sd3i_read_words(record, "notes", sd3_note_name);
    band.pragma = sd3i_read_text(record, "pragma");
    band.refusal = sd3i_read_refusal(record);
    return band;
}

static void read_bands(const struct field *nest, sd3_nest_legality *legality)
{
    struct field tiling = sd3i_field(nest, "tiling"), collapse = sd3i_field(nest, "collapse");
    legality->tiling = read_band(&tiling, 1, legality->depth);
    legality->collapse = read_band(&collapse, 0, legality->depth);
    sd3i_demand(&collapse, ITSELF,
                legality->depth < 2 || legality->collapse.pragma || legality->collapse.refusal.kind,
                "needs a pragma or a refusal");
}

static void read_simd(const struct field *nest, sd3_simd *simd)
{
    struct field record = sd3i_field(nest, "simd");
    simd->ruling = sd3i_read_ruling(&record);
    simd->safelen = sd3i_read_u64(&record, simd->ruling.legal ? "safelen" : "least_distance");
    simd->pragma = sd3i_read_text(&record, "pragma");
}

static void read_factor(const struct field *item, void *factors)
{
    ((uint64_t *)factors)[item->index] = sd3i_need_u64(item, ITSELF);
}

static void read_pipelines(const struct field *nest, sd3_nest_legality *legality)
{
    struct field record = sd3i_field(nest, "doacross");
    sd3_doacross *doacross = &legality->doacross;
    doacross->ruling = sd3i_read_ruling(&record);
    doacross->depth = read_depth(&record, doacross->ruling.legal, legality->depth);
    const char *(*read)(const struct field *, const char *) =
        doacross->ruling.legal ? sd3i_need_text : sd3i_read_text;
    doacross->pragma = read(&record, "pragma");
    doacross->wait = read(&record, "wait");
    doacross->post = read(&record, "post");

    record = sd3i_field(nest, "wavefront");
    sd3_wavefront *wavefront = &legality->wavefront;
    wavefront->ruling = sd3i_read_ruling(&record);
    wavefront->depth = (uint32_t)sd3i_count_items(&record, "factors", legality->depth);
    sd3i_visit_items(&record, "factors", read_factor, wavefront->factors);
}

static void read_legality(const struct field *nest, const sd3_loop *loop,
                          sd3_nest_legality *legality)
{
    const size_t loop_count = profile_of(nest)->loop_count;
    legality->label = sd3i_need_text(nest, "label");
    legality->outer = sd3i_read_ref(nest, "outer", loop_count);
    legality->depth = sd3i_read_loop_list(nest, "loops", legality->loops, SD3_MAX_NEST_DEPTH);
    sd3i_demand(nest, "loops", legality->depth && legality->loops[0] == loop->id,
                "must start with the loop itself");
    struct field swap = sd3i_field(nest, "swap");
    if (swap.node) {
        legality->inner = SD3_REF(sd3i_need_index(&swap, "with", loop_count));
        legality->interchange = sd3i_read_ruling(&swap);
    }
    LOAD_ITEMS(nest, "orders", legality->orders, legality->order_count, load_order, legality);
    sd3i_demand(nest, "orders", legality->order_count > 0, "lacks the nest as it is written");
    read_bands(nest, legality);
    read_simd(nest, &legality->simd);
    if (loop->verdict >= SD3_RENAMABLE)
        read_pipelines(nest, legality);
}

static void read_run(const struct field *ran, sd3_loop_detail *detail)
{
    const size_t loop_count = profile_of(ran)->loop_count;
    detail->ran = sd3i_read_words(ran, "facts", sd3_ran_name);
    detail->step = sd3i_read_i64(ran, "step");
    detail->outer = sd3i_read_ref(ran, "outer", loop_count);
    detail->inner = sd3i_read_ref(ran, "inner", loop_count);
}

struct nests {
    sd3_loop_detail *details;
    sd3_nest_legality *legalities;
};

/* Where an older profile does not say how a loop ran, it may have done anything. */
static void infer_run(const sd3_loop *loop, const struct nests *nests)
{
    sd3_loop_detail *detail = &nests->details[loop->id];
    sd3_nest_legality *legality = &nests->legalities[loop->id];
    for (unsigned bit = 0; sd3_ran_name(bit); bit++)
        detail->ran |= UINT32_C(1) << bit;
    detail->step = 1;
    detail->inner = legality->inner;
    detail->outer = legality->outer = loop->info.parent ? loop->info.parent : detail->outer;
    if (legality->inner) {
        const uint32_t inner = SD3_REF_ID(legality->inner);
        nests->details[inner].outer = nests->legalities[inner].outer = SD3_REF(loop->id);
    }
}

static void load_nest(const struct field *item, void *context)
{
    const struct nests *nests = context;
    sd3_loop *loop = (sd3_loop *)&profile_of(item)->loops[item->index];
    sd3_loop_detail *detail = &nests->details[item->index];
    sd3_nest_legality *legality = &nests->legalities[item->index];
    loop->detail = detail;
    detail->legality = legality;
    sd3i_load_loop_contexts(item, loop, detail);
    struct field nest = sd3i_field(item, "nest"), ran = sd3i_field(item, "ran");
    if (sd3i_need_field(&nest, ITSELF))
        read_legality(&nest, loop, legality);
    if (ran.node)
        read_run(&ran, detail);
    else if (!failed(item))
        infer_run(loop, nests);
}

/* Refusals point into other loops, so this is a second pass over them. */
void sd3i_load_nests(const struct field *root)
{
    const sd3_profile *profile = profile_of(root);
    if (!profile->regions)
        return;
    struct nests nests = {sd3i_load_allocate(root, profile->loop_count, sizeof *nests.details)};
    nests.legalities = sd3i_load_allocate(root, profile->loop_count, sizeof *nests.legalities);
    sd3i_visit_items(root, "loops", load_nest, &nests);
}
