/* loops.c - loading loops, with their hazards and footprints. */
#include "report/load/parts.h"

#include "base/compiler.h"
#include "report/load/words.h"
#include "writing/json_writer.h"

void sd3i_read_advice(const struct field *record, sd3_loop *loop)
{
    loop->verdict = sd3i_need_word(record, "verdict", verdict_word);
    loop->conditional = sd3i_read_boolean(record, "conditional");
    loop->clauses = sd3i_read_texts(record, "clauses", &loop->clause_count);
    loop->pragma = sd3i_read_text(record, "pragma");
    loop->no_pragma = sd3i_read_word(record, "no_pragma", no_pragma_word);
    if (loop->verdict != SD3_PARALLEL)
        sd3i_demand(record, ITSELF, !loop->pragma && !loop->clause_count,
                    "has a pragma or clauses, but is not parallel");
    else if (!loop->pragma && !loop->no_pragma)
        loop->no_pragma = SD3_NO_PRAGMA_FORM;
}

static void read_info(const struct field *record, sd3_loop_info *info)
{
    info->file = sd3i_read_text(record, "file");
    info->line = sd3i_read_u32(record, "line");
    info->column = sd3i_read_u32(record, "column");
    info->name = sd3i_read_name(record, info->file, info->line, info->column);
    info->function = sd3i_read_text(record, "function");
    info->form = sd3i_read_word(record, "form", form_word);
    info->parent = sd3i_read_ref(record, "parent", profile_of(record)->loop_count);
    info->flags = sd3i_read_words(record, "flags", sd3_loop_flag_name);
    if (sd3i_read_boolean(record, "machine_code"))
        info->flags |= SD3_LOOP_MACHINE_CODE;
    if (sd3i_read_boolean(record, "irreducible"))
        info->flags |= SD3_LOOP_IRREDUCIBLE;
    info->fixed_levels = sd3i_read_u32(record, "fixed_levels");
    info->affine_levels = sd3i_read_u32(record, "affine_levels");
}

/* What an older profile lacks gets the least value that the rest allows. */
static void read_counts(const struct field *record, sd3_loop *loop)
{
    loop->invocations = sd3i_need_u64(record, "invocations");
    loop->iterations = sd3i_need_u64(record, "iterations");
    loop->work = sd3i_read_u64(record, "work");
    loop->accesses = sd3i_read_u64(record, "accesses");
    loop->threads = sd3i_has_field(record, "threads") ? sd3i_read_u32(record, "threads") : 1;
    sd3i_demand(record, "invocations", loop->invocations > 0, "must be at least 1");
    if (!loop->invocations)
        return;
    uint64_t mean = loop->iterations / loop->invocations;
    bool is_even = loop->iterations % loop->invocations == 0;
    if (sd3i_has_field(record, "most_iterations"))
        loop->most_iterations = sd3i_read_u64(record, "most_iterations");
    else
        loop->most_iterations = max_u64(
            mean + !is_even, loop->verdict == SD3_PARALLEL ? min_u64(loop->iterations, 2) : 0);
    /* Without its hazards, an unknown loop may be so for a cause that other runs cannot outvote. */
    bool is_unexplained =
        !sd3i_has_field(record, "hazards") || sd3i_read_boolean(record, "unexplained");
    loop->too_short =
        loop->most_iterations < 2 && !(loop->verdict == SD3_UNKNOWN && is_unexplained);
    if (sd3i_has_field(record, "fewest_iterations")) {
        loop->fewest_iterations = sd3i_read_u64(record, "fewest_iterations");
        loop->empty_invocations = sd3i_read_u64(record, "empty_invocations");
    } else {
        loop->fewest_iterations = is_even && mean == loop->most_iterations ? mean : 0;
        loop->empty_invocations = loop->iterations ? !loop->fewest_iterations : loop->invocations;
    }
}

static void load_hazard(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_hazard *hazard = target;
    hazard->kind = sd3i_need_word(item, "kind", hazard_word);
    hazard->site = sd3i_need_index(item, "site", profile_of(item)->site_count);
    hazard->remedy = sd3i_read_remedy(item, &hazard->assumption);
    hazard->input = sd3i_read_ref(item, "input", profile_of(item)->input_count);
    sd3i_demand(item, "remedy", !hazard->remedy || hazard->assumption, "can only be \"assumed\"");
    sd3i_demand(item, ITSELF,
                !item->index || hazard[-1].kind < hazard->kind ||
                    (hazard[-1].kind == hazard->kind && hazard[-1].site < hazard->site),
                "is out of order: hazards go by kind, then site");
}

static void load_footprint(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_footprint *footprint = target;
    footprint->object = sd3i_read_object(item, "object");
    footprint->site = sd3i_need_index(item, "site", profile_of(item)->site_count);
    footprint->blocks = sd3i_read_u64(item, "blocks");
    for (size_t state = 0; state < SD3_BYTE_STATES; state++)
        footprint->bytes[state] = sd3i_read_u64(item, key_of_state(state));
}

/* The loop before has its own. */
static void find_dependences(const sd3_profile *profile, sd3_loop *loop)
{
    const sd3_dependence *end = profile->dependences + profile->dependence_count;
    loop->dependences =
        loop->id ? loop[-1].dependences + loop[-1].dependence_count : profile->dependences;
    for (const sd3_dependence *at = loop->dependences; at < end && at->loop == loop->id; at++)
        loop->dependence_count++;
}

/* With only the basic fields, a parallel loop's clauses are all that explains what it carries. */
static void infer_remedies(const struct field *record, const sd3_loop *loop)
{
    if (sd3i_has_field(record, "variables") || (!loop->clause_count && !loop->pragma))
        return;
    sd3_dependence *dependences = (sd3_dependence *)loop->dependences;
    for (size_t i = 0; i < loop->dependence_count && dependences[i].carried; i++)
        if (!dependences[i].remedy)
            dependences[i].remedy = SD3_REMEDY_CLAUSE;
}

static sd3_stated_interchange read_interchange(const struct field *record)
{
    if (sd3i_has_field(record, "interchange"))
        return sd3i_read_boolean(record, "interchange") ? SD3_INTERCHANGE_LEGAL
                                                        : SD3_INTERCHANGE_ILLEGAL;
    return sd3i_is_null_field(record, "interchange") ? SD3_INTERCHANGE_NO_PAIR
                                                     : SD3_INTERCHANGE_UNSTATED;
}

static void load_loop(const struct field *item, void *target, const void *context)
{
    (void)context;
    sd3_profile *profile = profile_of(item);
    sd3_loop *loop = target;
    sd3i_check_id(item);
    loop->id = (uint32_t)item->index;
    read_info(item, &loop->info);
    sd3i_read_advice(item, loop);
    if (loop->pragma && !loop->info.form)
        loop->info.form = *loop->pragma == '!' ? SD3_FORM_FORTRAN_DO : SD3_FORM_C_FOR;
    read_counts(item, loop);
    loop->coverage = sd3i_read_word(item, "coverage", coverage_word);
    if (!profile->regions)
        loop->stated_interchange = read_interchange(item);
    find_dependences(profile, loop);
    infer_remedies(item, loop);
    LOAD_ITEMS(item, "hazards", loop->hazards, loop->hazard_count, load_hazard, NULL);
    sd3i_load_runs(item, loop);
    sd3i_load_variables(item, loop);
    sd3i_load_unexecuted(item, loop);
    if (sd3i_has_field(item, "states")) {
        profile->has_states = true;
        LOAD_ITEMS(item, "states", loop->footprints, loop->footprint_count, load_footprint, NULL);
    }
}

void sd3i_load_loops(const struct field *root)
{
    sd3_profile *profile = profile_of(root);
    LOAD_ITEMS(root, "loops", profile->loops, profile->loop_count, load_loop, NULL);
}
