/* details.c - loading what --nests adds to a dependence, and a loop's contexts. */
#include "report/load/parts.h"

static size_t count_contexts(const struct field *field)
{
    return profile_of(field)->regions->context_count;
}

static sd3_occasion need_occasion(const struct field *witness, const char *key)
{
    struct field record = sd3i_field(witness, key);
    sd3_occasion occasion = {sd3i_read_i64(&record, "index")};
    occasion.context = sd3i_need_index(&record, "context", count_contexts(witness));
    return occasion;
}

sd3_witness sd3i_need_witness(const struct field *record)
{
    struct field field = sd3i_field(record, "witness");
    sd3_witness witness = {sd3i_need_u64(&field, "address")};
    witness.thread = sd3i_read_u32(&field, "thread");
    witness.source = need_occasion(&field, "source");
    witness.sink = need_occasion(&field, "sink");
    return witness;
}

/* From 0 on, the words for ever fewer SD3_DIRECTION_ bits; so `*` is first found as all three. */
enum {
    ANY_DIRECTION = SD3_DIRECTION_LATER | SD3_DIRECTION_SAME | SD3_DIRECTION_EARLIER
};

static const char *direction_word(unsigned lacking)
{
    return lacking < ANY_DIRECTION ? sd3_direction_name(ANY_DIRECTION - lacking) : NULL;
}

struct components {
    sd3_component *items;
    size_t zeros; /* The JSON starts with so many, for the loops around the carrier. */
};

static void load_component(const struct field *item, void *context)
{
    const struct components *components = context;
    if (item->index < components->zeros)
        return;
    sd3_component *component = &components->items[item->index - components->zeros];
    component->loop = sd3i_need_index(item, "loop", profile_of(item)->loop_count);
    component->directions = ANY_DIRECTION - sd3i_need_word(item, "direction", direction_word);
    if (component->directions == ANY_DIRECTION && sd3i_read_boolean(item, "never_same"))
        component->directions -= SD3_DIRECTION_SAME;
    bool is_constant = sd3i_has_field(item, "distance");
    component->least = sd3i_read_i64(item, is_constant ? "distance" : "min");
    component->greatest = is_constant ? component->least : sd3i_read_i64(item, "max");
    sd3i_demand(item, ITSELF, is_constant || component->least < component->greatest,
                "needs a distance, or a min below its max");
}

struct carrier {
    uint32_t loop;
    size_t level;
};

static void load_vector(const struct field *item, void *target, const void *context)
{
    const struct carrier *carrier = context;
    size_t zeros = carrier->level - 1;
    size_t length = sd3i_count_items(item, ITSELF, zeros + SD3_MAX_NEST_DEPTH);
    if (!sd3i_demand(item, ITSELF, length > zeros, "does not reach the dependence's level"))
        return;
    sd3_component *components = sd3i_load_allocate(item, length - zeros, sizeof *components);
    sd3i_visit_items(item, ITSELF, load_component, &(struct components){components, zeros});
    if (!failed(item))
        sd3i_demand(item, ITSELF, components->loop == carrier->loop,
                    "has another loop at the dependence's level");
    *(sd3_vector *)target = (sd3_vector){components, length - zeros};
}

static void load_passage(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_passage *passage = target;
    passage->source_call = sd3i_read_call(item, "source_call");
    passage->sink_call = sd3i_read_call(item, "sink_call");
    sd3i_demand(item, ITSELF, passage->source_call || passage->sink_call, "has no call");
}

const sd3_dependence_detail *sd3i_read_dependence_detail(const struct field *record,
                                                         const sd3_dependence *dependence)
{
    sd3_dependence_detail *detail =
        sd3i_has_field(record, "witness") ? sd3i_load_allocate(record, 1, sizeof *detail) : NULL;
    if (!detail)
        return NULL;
    const struct carrier carrier = {dependence->loop, sd3i_read_u32(record, "level")};
    sd3i_demand(record, "level", carrier.level || !sd3i_has_field(record, "vectors"),
                "must be at least 1");
    LOAD_ITEMS(record, "vectors", detail->vectors, detail->vector_count, load_vector, &carrier);
    LOAD_ITEMS(record, "passages", detail->passages, detail->passage_count, load_passage, NULL);
    detail->witness = sd3i_need_witness(record);
    return detail;
}

struct carried {
    const sd3_loop *loop;
    const sd3_dependence **dependences;
    sd3_witness *witnesses;
};

static void load_carried(const struct field *item, void *context)
{
    const struct carried *carried = context;
    const sd3_dependence *found = sd3i_read_dependence(item, "dependence");
    carried->dependences[item->index] = found;
    carried->witnesses[item->index] = sd3i_need_witness(item);
    sd3i_demand(item, "dependence",
                found && found->loop == carried->loop->id && found->detail &&
                    (!item->index || carried->dependences[item->index - 1] < found),
                "must be one that the loop carries, with a witness, and after the one before");
}

static void load_hazard(const struct field *item, void *target, const void *context)
{
    const sd3_loop *loop = context;
    const sd3_hazard **hazard = (const sd3_hazard **)target;
    *hazard = loop->hazards + sd3i_need_index(item, ITSELF, loop->hazard_count);
    sd3i_demand(item, ITSELF, !item->index || hazard[-1] < *hazard, "is out of order");
}

static void read_evidence(const struct field *record, const sd3_loop *loop, sd3_loop_context *part)
{
    size_t count = part->carried_count = sd3i_count_items(record, "carried", SIZE_MAX);
    struct carried carried = {loop};
    carried.dependences =
        (const sd3_dependence **)sd3i_load_allocate(record, count, sizeof *carried.dependences);
    carried.witnesses = sd3i_load_allocate(record, count, sizeof *carried.witnesses);
    sd3i_visit_items(record, "carried", load_carried, &carried);
    part->carried = carried.dependences;
    part->witnesses = carried.witnesses;
    part->hazards = (const sd3_hazard **)sd3i_load_items(record, "hazards", sizeof *part->hazards,
                                                         &part->hazard_count, load_hazard, loop);
}

static void load_loop_context(const struct field *item, void *target, const void *context)
{
    sd3_loop advice = {0};
    sd3i_read_advice(item, &advice);
    sd3_loop_context *part = target;
    *part = (sd3_loop_context){.verdict = advice.verdict,
                               .conditional = advice.conditional,
                               .clauses = advice.clauses,
                               .clause_count = advice.clause_count,
                               .pragma = advice.pragma,
                               .no_pragma = advice.no_pragma};
    part->context = sd3i_need_index(item, "context", count_contexts(item));
    sd3i_demand(item, "context", !item->index || part[-1].context < part->context,
                "is out of order");
    part->invocations = sd3i_need_u64(item, "invocations");
    part->iterations = sd3i_need_u64(item, "iterations");
    part->most_iterations = sd3i_need_u64(item, "most_iterations");
    read_evidence(item, context, part);
}

void sd3i_load_loop_contexts(const struct field *record, const sd3_loop *loop,
                             sd3_loop_detail *detail)
{
    LOAD_ITEMS(record, "contexts", detail->contexts, detail->context_count, load_loop_context,
               loop);
}
