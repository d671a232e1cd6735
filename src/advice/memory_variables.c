#include "advice/memory_variables.h"

#include <stdlib.h>

/* No thread's stack would hold a copy of more bytes. */
enum {
    LARGEST_COPY = 16 << 20
};

/* A link that has an object on one side, by name or by address. */
struct mention {
    sd3_ref object;
    struct link *link;
};

/* One end of a link. */
struct end {
    uint32_t site;
    sd3_ref hit; /* The watched variable, if any. */
};

struct inquiry {
    const struct evidence *evidence;
    const sd3_profile *profile;
    ARRAY_OF(struct mention) mentions; /* By object. */
    bool *removed;                     /* By link. */

    const sd3_loop *loop;
    uint32_t *encloses; /* By loop: 1 + the id of the last loop found to have run inside it. */
    ARRAY_OF(uint32_t) queue;
    uint64_t *read_older; /* By site: the last `round` in which it read a value from before the
                             loop. */
    uint64_t round;       /* Counts the variables. */

    sd3_variable *variable;
    const sd3_variable_evidence *facts;
    uint32_t object_flags;
    bool watched; /* Every access to it in the loop is seen to hit it. */
};

/* What the members' links show. */
struct conduct {
    bool meets_others;       /* In the loop, a member and another access use the same byte. */
    bool carries;            /* The loop carries some dependence between members, */
    bool carries_value;      /* and one is a RAW. */
    bool reads_older;        /* A member reads a value from before the loop. */
    bool overwrites_older;   /* One of those values may be overwritten later in the iteration. */
    bool read_later;         /* A member's value is read after the loop. */
    bool changed_by_address; /* A member that does not spell the name is a write. */
    bool only_updates;       /* Every member is an update by `op`. */
    sd3_operator op;
    uint64_t first_writes; /* Bytes that an invocation wrote, summed over the invocations. */
    uint64_t rewrites;     /* Bytes that an iteration wrote which the one before had written too. */
    uint64_t updated;      /* The bytes of WARs less those of WAWs, in the loop. */
    uint64_t narrowest;
};

static struct end source_of(const struct link *link)
{
    return (struct end){link->is.source, link->is.source_object};
}

static struct end sink_of(const struct link *link)
{
    return (struct end){link->is.sink, link->is.sink_object};
}

static const sd3_site_info *site_of(const struct inquiry *inquiry, uint32_t site)
{
    return site_info(inquiry->profile, site);
}

static const sd3_loop_evidence *facts_of(const struct inquiry *inquiry, uint32_t loop)
{
    return evidence_of_loop(inquiry->profile, sd3_find_loop(inquiry->profile, loop));
}

static int compare_mentions(const void *a, const void *b)
{
    return compare_u64(((const struct mention *)a)->object, ((const struct mention *)b)->object);
}

static bool list_mentions(struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->evidence->link_count; i++) {
        struct link *link = &inquiry->evidence->links[i];
        const sd3_ref objects[] = {link->is_birth ? 0 : site_of(inquiry, link->is.source)->object,
                                   site_of(inquiry, link->is.sink)->object, link->is.source_object,
                                   link->is.sink_object};
        for (size_t k = 0; k < COUNT_OF(objects); k++) {
            bool is_new = objects[k] != 0;
            for (size_t earlier = 0; earlier < k; earlier++)
                is_new &= objects[earlier] != objects[k];
            if (is_new && !ARRAY_PUSH(inquiry->mentions, (struct mention){objects[k], link}))
                return false;
        }
    }
    if (inquiry->mentions.count)
        qsort(inquiry->mentions.items, inquiry->mentions.count, sizeof(struct mention),
              compare_mentions);
    return true;
}

/* The stretch of the mentions that have the variable's object. Returns its length. */
static size_t find_mentions(const struct inquiry *inquiry, const struct mention **first)
{
    const struct mention key = {inquiry->variable->info.object, NULL},
                         *all = inquiry->mentions.items;
    *first = all ? bsearch(&key, all, inquiry->mentions.count, sizeof key, compare_mentions) : NULL;
    if (!*first)
        return 0;
    const struct mention *end = *first;
    while (*first > all && (*first)[-1].object == key.object)
        --*first;
    while (end < all + inquiry->mentions.count && end->object == key.object)
        end++;
    return (size_t)(end - *first);
}

/* Marks the loops that this one has run inside, in any context. False if memory ran out. */
static bool find_enclosing_loops(struct inquiry *inquiry)
{
    inquiry->queue.count = 0;
    if (!ARRAY_PUSH(inquiry->queue, inquiry->loop->id))
        return false;
    while (inquiry->queue.count > 0) {
        const sd3_loop_evidence *ran =
            facts_of(inquiry, inquiry->queue.items[--inquiry->queue.count]);
        for (size_t i = 0; i < ran->parent_count; i++) {
            uint32_t *mark = &inquiry->encloses[ran->parents[i]];
            if (*mark != inquiry->loop->id + 1 && !ARRAY_PUSH(inquiry->queue, ran->parents[i]))
                return false;
            *mark = inquiry->loop->id + 1;
        }
    }
    return true;
}

/* Whether a dependence that belongs to `scope` can have one end outside the loop's invocation. */
static bool is_around(const struct inquiry *inquiry, uint32_t scope)
{
    return scope == SD3_NO_LOOP || inquiry->encloses[scope] == inquiry->loop->id + 1;
}

/* Whether a loop is this one, or lies in its text. The bound guards against a cycle of parents. */
static bool is_in_text(const struct inquiry *inquiry, sd3_ref loop)
{
    for (size_t steps = inquiry->profile->loop_count; steps > 0 && loop; steps--) {
        if (loop == SD3_REF(inquiry->loop->id))
            return true;
        loop = facts_of(inquiry, SD3_REF_ID(loop))->around;
    }
    return false;
}

static bool hits_in_loop(const struct inquiry *inquiry, uint32_t site)
{
    const id_set hits = {(uint32_t *)inquiry->facts->hits, inquiry->facts->hit_count};
    return sd3i_id_set_has(&hits, site);
}

static bool is_member(const struct inquiry *inquiry, struct end end)
{
    const sd3_variable_info *variable = &inquiry->variable->info;
    const sd3_site_info *site = site_of(inquiry, end.site);
    if (site->object == variable->object)
        return is_in_text(inquiry, site->loop);
    return inquiry->watched && end.hit == variable->object &&
           (variable->flags & SD3_VARIABLE_EXCLUSIVE) && hits_in_loop(inquiry, end.site);
}

static bool comes_from_member(const struct inquiry *inquiry, const struct link *link)
{
    return !link->is_birth && is_member(inquiry, source_of(link));
}

static void note_member(const struct inquiry *inquiry, uint32_t site, struct conduct *conduct)
{
    sd3_operator update = site_of(inquiry, site)->update;
    conduct->only_updates &= update != SD3_OP_NONE && (!conduct->op || conduct->op == update);
    conduct->op = update;
    conduct->narrowest = min_u64(conduct->narrowest, narrowest_at(inquiry->profile, site));
}

static void note_link(const struct inquiry *inquiry, const struct link *link,
                      struct conduct *conduct)
{
    const sd3_link *dependence = &link->is;
    bool from_member = comes_from_member(inquiry, link);
    bool to_member = is_member(inquiry, sink_of(link));
    if (from_member)
        note_member(inquiry, dependence->source, conduct);
    if (to_member)
        note_member(inquiry, dependence->sink, conduct);

    if (to_member && dependence->type != SD3_RAW)
        conduct->changed_by_address |=
            site_of(inquiry, dependence->sink)->object != inquiry->variable->info.object;
    if (from_member != to_member && !link->is_birth &&
        is_in_text(inquiry, SD3_REF(dependence->loop)))
        conduct->meets_others = true;
    if (is_around(inquiry, dependence->loop) || link->is_birth) {
        if (to_member && dependence->type == SD3_RAW) {
            conduct->reads_older = true;
            inquiry->read_older[dependence->sink] = inquiry->round;
        }
        conduct->read_later |= from_member && dependence->type == SD3_RAW;
        conduct->first_writes += to_member && dependence->type == SD3_WAW ? dependence->bytes : 0;
    }
    if (from_member && to_member && dependence->type != SD3_RAW &&
        is_in_text(inquiry, SD3_REF(dependence->loop)))
        conduct->updated += dependence->type == SD3_WAR ? dependence->bytes : -dependence->bytes;
    if (from_member && to_member && dependence->loop == inquiry->loop->id && dependence->carried) {
        conduct->carries = true;
        conduct->carries_value |= dependence->type == SD3_RAW;
        if (dependence->type == SD3_WAW && dependence->max_distance == 1)
            conduct->rewrites += dependence->bytes;
    }
}

static bool overwrites_older(const struct inquiry *inquiry, const struct link *link)
{
    const sd3_link *dependence = &link->is;
    return dependence->type == SD3_WAR && !link->is_birth &&
           inquiry->read_older[dependence->source] == inquiry->round &&
           (dependence->loop == inquiry->loop->id ? !dependence->carried
                                                  : !is_around(inquiry, dependence->loop));
}

static struct conduct observe(const struct inquiry *inquiry)
{
    struct conduct conduct = {.only_updates = true, .narrowest = UINT64_MAX};
    const struct mention *mentions;
    size_t count = find_mentions(inquiry, &mentions);
    for (size_t i = 0; i < count; i++)
        note_link(inquiry, mentions[i].link, &conduct);
    for (size_t i = 0; i < count; i++)
        conduct.overwrites_older |= overwrites_older(inquiry, mentions[i].link);

    /* Watching also shows accesses that share no byte with a member. */
    for (size_t i = 0; i < inquiry->facts->hit_count && inquiry->watched; i++)
        conduct.meets_others |= !is_member(
            inquiry, (struct end){inquiry->facts->hits[i], inquiry->variable->info.object});
    return conduct;
}

/* Whether nothing but members can have touched even the bytes that they leave alone. */
static bool is_sealed(const struct inquiry *inquiry)
{
    return inquiry->watched || ((inquiry->variable->info.flags & SD3_VARIABLE_EXCLUSIVE) &&
                                !(inquiry->object_flags & SD3_SITE_STATIC));
}

/*
 * A byte is rewritten at most once an iteration, and never in an invocation's first. So the count
 * of rewrites reaches these bounds only if all iterations write the same bytes: all of them, or
 * some.
 */
static bool always_writes_all(const struct inquiry *inquiry, const struct conduct *conduct)
{
    const sd3_loop *loop = inquiry->loop;
    __uint128_t size = inquiry->variable->size;
    uint64_t firsts = loop->invocations - loop->empty_invocations;
    /* An invocation of one iteration has no rewrite to show for it. */
    return conduct->rewrites == size * (loop->iterations - firsts) &&
           (loop->fewest_iterations > 1 || conduct->first_writes == size * firsts);
}

static bool always_writes_the_same(const struct inquiry *inquiry, const struct conduct *conduct)
{
    const sd3_loop *loop = inquiry->loop;
    return !inquiry->facts->unseen_birth && loop->fewest_iterations == loop->most_iterations &&
           conduct->rewrites == (__uint128_t)conduct->first_writes * (loop->most_iterations - 1);
}

/* The clauses for a variable that carries no value, or 0 if a copy would differ from it. */
static uint32_t privatize(const struct inquiry *inquiry, const struct conduct *conduct)
{
    bool copies_in = conduct->reads_older || inquiry->facts->unseen_birth;
    /* A static variable is never seen to die, and the reads of another thread, of untraced code
       or in a gap are not seen at all. */
    bool may_be_read_unseen =
        (inquiry->object_flags & SD3_SITE_STATIC) || inquiry->profile->threads > 1 ||
        inquiry->profile->evidence->ran_untraced_code || inquiry->profile->has_gaps;
    bool copies_out =
        conduct->read_later ||
        (may_be_read_unseen && (inquiry->variable->info.flags & SD3_VARIABLE_LIVE_AFTER));
    if (!copies_in && !copies_out)
        return SD3_CLAUSE_PRIVATE;

    /* Otherwise a thread's copy must not depend on which iterations the thread has run. */
    if (conduct->overwrites_older)
        return 0;
    if (!always_writes_all(inquiry, conduct)) {
        if (!always_writes_the_same(inquiry, conduct) || (copies_out && !is_sealed(inquiry)))
            return 0;
        copies_in = true;
    }
    return (copies_in ? SD3_CLAUSE_FIRSTPRIVATE : 0U) | (copies_out ? SD3_CLAUSE_LASTPRIVATE : 0U);
}

/* The tracer saw only the steps that the loop's own text takes. */
static bool confirm_steps(sd3_variable *variable, const struct conduct *conduct)
{
    if (variable->verdict != SD3_PARALLEL || conduct->changed_by_address)
        return false;
    if (variable->info.role == SD3_ROLE_COUNTER && conduct->read_later)
        variable->clauses = SD3_CLAUSE_LASTPRIVATE;
    return variable->info.role == SD3_ROLE_COUNTER || variable->info.role == SD3_ROLE_INDUCTION;
}

static bool is_one_element(const struct inquiry *inquiry, const struct conduct *conduct)
{
    const sd3_variable *variable = inquiry->variable;
    return variable->info.flags & SD3_VARIABLE_POINTEE ? !variable->info.step
                                                       : variable->size == conduct->narrowest;
}

/*
 * The clause reads and writes a whole section, so each invocation must show that it exists, and
 * that nothing else uses it. An arithmetic update makes one WAR, and a WAW unless it is the byte's
 * first.
 */
static bool is_all_updated(const struct inquiry *inquiry, const struct conduct *conduct)
{
    const sd3_variable_info *variable = &inquiry->variable->info;
    bool may_be_absent =
        (variable->flags & SD3_VARIABLE_CONDITIONAL) && inquiry->loop->invocations > 1;
    if (!variable->step && !may_be_absent)
        return true;
    uint64_t length = variable->step ? strtoull(variable->step, NULL, 10) : 1, bytes;
    bool may_only_read = conduct->op == SD3_OP_MIN || conduct->op == SD3_OP_MAX ||
                         conduct->op == SD3_OP_AND || conduct->op == SD3_OP_OR;
    return !may_only_read && !__builtin_mul_overflow(length, conduct->narrowest, &bytes) &&
           conduct->updated == (__uint128_t)bytes * inquiry->loop->invocations;
}

/* A reduction also combines the elements that no iteration touched. */
static bool can_reduce(const struct inquiry *inquiry, const struct conduct *conduct)
{
    bool changes_untouched = conduct->op == SD3_OP_AND || conduct->op == SD3_OP_OR;
    uint32_t flags = inquiry->variable->info.flags;
    if (!conduct->only_updates || conduct->op == SD3_OP_NONE || (flags & SD3_VARIABLE_MIXED))
        return false;
    if (flags & SD3_VARIABLE_POINTEE)
        return is_all_updated(inquiry, conduct);
    return is_one_element(inquiry, conduct) || (is_sealed(inquiry) && !changes_untouched);
}

/* Sets the variable's role and clauses. False if it must stay shared, or may. */
static bool choose_clauses(const struct inquiry *inquiry, const struct conduct *conduct)
{
    sd3_variable *variable = inquiry->variable;
    if (variable->info.role != SD3_ROLE_OBSERVED)
        return confirm_steps(variable, conduct);

    /* A maximum that this run never raised twice is a reduction all the same. */
    if (can_reduce(inquiry, conduct) && (conduct->carries || is_one_element(inquiry, conduct))) {
        variable->info.role = SD3_ROLE_REDUCTION;
        variable->info.op = conduct->op;
        variable->clauses = SD3_CLAUSE_REDUCTION;
        return true;
    }
    if (!conduct->carries || conduct->carries_value ||
        (variable->info.flags & SD3_VARIABLE_POINTEE))
        return false;
    variable->clauses = privatize(inquiry, conduct);
    if (variable->clauses)
        variable->info.role = SD3_ROLE_TEMPORARY;
    return variable->clauses;
}

static void remove_carried_links(struct inquiry *inquiry)
{
    const struct mention *mentions;
    size_t count = find_mentions(inquiry, &mentions);
    for (size_t i = 0; i < count; i++) {
        const struct link *link = mentions[i].link;
        if (link->is.loop == inquiry->loop->id && link->is.carried &&
            comes_from_member(inquiry, link) && is_member(inquiry, sink_of(link)))
            inquiry->removed[link - inquiry->evidence->links] = true;
    }
}

static bool can_be_covered(const struct inquiry *inquiry)
{
    const sd3_variable *variable = inquiry->variable;
    bool is_pointee = variable->info.flags & SD3_VARIABLE_POINTEE;
    /* In a recursion, a site in the loop's text may belong to an inner invocation, which would not
       see the outer one's copy. Only a local that no pointer reaches is safe from that. */
    bool outlives_the_call =
        is_pointee || (inquiry->object_flags & (SD3_SITE_STATIC | SD3_SITE_WATCHED));
    return !(variable->info.flags & SD3_VARIABLE_UNNAMEABLE) &&
           (is_pointee || (variable->size > 0 && variable->size <= LARGEST_COPY)) &&
           !(outlives_the_call && is_around(inquiry, inquiry->loop->id));
}

/* For a variable that gets no clause. */
static sd3_obstacle find_obstacle(const struct inquiry *inquiry, const struct conduct *conduct)
{
    if (!conduct->carries)
        return SD3_OBSTACLE_NONE;
    if (inquiry->variable->info.flags & SD3_VARIABLE_UNNAMEABLE)
        return SD3_OBSTACLE_UNNAMEABLE;
    if (conduct->meets_others)
        return SD3_OBSTACLE_OTHER_NAMES;
    if (conduct->carries_value && !conduct->only_updates)
        return SD3_OBSTACLE_CARRIES_VALUE;
    if (inquiry->variable->size > LARGEST_COPY)
        return SD3_OBSTACLE_TOO_LARGE;
    if (!can_be_covered(inquiry))
        return is_around(inquiry, inquiry->loop->id) ? SD3_OBSTACLE_RECURSION
                                                     : SD3_OBSTACLE_UNCLASSIFIED;
    if (conduct->carries_value)
        return is_sealed(inquiry) || is_one_element(inquiry, conduct) ? SD3_OBSTACLE_UNREDUCIBLE
                                                                      : SD3_OBSTACLE_OTHER_NAMES;
    return SD3_OBSTACLE_PARTLY_ASSIGNED;
}

static void cover_variable(struct inquiry *inquiry, sd3_variable *variable,
                           const sd3_variable_evidence *facts)
{
    bool is_pointee = variable->info.flags & SD3_VARIABLE_POINTEE;
    inquiry->variable = variable;
    inquiry->facts = facts;
    inquiry->round++;
    inquiry->object_flags = sd3_find_object(inquiry->profile, variable->info.object)->info.flags;
    inquiry->watched =
        !is_pointee && (inquiry->object_flags & SD3_SITE_WATCHED) && !facts->unseen_birth;

    struct conduct conduct = observe(inquiry);
    bool has_clauses =
        !conduct.meets_others && can_be_covered(inquiry) && choose_clauses(inquiry, &conduct);
    if (has_clauses && !facts->obstacle) {
        remove_carried_links(inquiry);
        variable->remedy = SD3_REMEDY_CLAUSE;
        variable->obstacle = SD3_OBSTACLE_NONE;
    } else {
        variable->info.role = facts->role;
        variable->info.op = facts->op;
        variable->clauses = 0;
        variable->remedy = SD3_REMEDY_NONE;
        variable->obstacle = has_clauses ? facts->obstacle : find_obstacle(inquiry, &conduct);
    }
    variable->verdict = SD3_PARALLEL;
}

static bool cover_loop(struct inquiry *inquiry, const sd3_loop *loop)
{
    const sd3_loop_evidence *facts = evidence_of_loop(inquiry->profile, loop);
    for (size_t i = 0; i < loop->variable_count && !facts->hearsay; i++) {
        if (!loop->variables[i].info.object)
            continue;
        if (inquiry->loop != loop) {
            inquiry->loop = loop;
            if (!find_enclosing_loops(inquiry))
                return false;
        }
        cover_variable(inquiry, (sd3_variable *)&loop->variables[i], &facts->variables[i]);
    }
    return true;
}

/* A record is removed only if each of its links is. */
static void mark_records(const struct inquiry *inquiry)
{
    const struct link *links = inquiry->evidence->links;
    for (size_t i = 0, count = inquiry->evidence->link_count; i < count && links[i].record;) {
        sd3_dependence *record = links[i].record;
        bool removed = true;
        for (; i < count && links[i].record == record; i++)
            removed &= inquiry->removed[i];
        if (removed)
            record->remedy = SD3_REMEDY_CLAUSE;
    }
}

bool sd3i_cover_memory_variables(const struct evidence *evidence)
{
    struct inquiry inquiry = {
        .evidence = evidence,
        .profile = evidence->profile,
        .removed = calloc(evidence->link_count + 1, sizeof(bool)),
        .read_older = calloc(site_id_limit(evidence->profile), sizeof(uint64_t)),
        .encloses = calloc(loop_id_limit(evidence->profile), sizeof(uint32_t))};
    bool done =
        inquiry.removed && inquiry.read_older && inquiry.encloses && list_mentions(&inquiry);
    for (size_t i = 0; done && i < evidence->profile->loop_count; i++)
        done = cover_loop(&inquiry, &evidence->profile->loops[i]);
    if (done)
        mark_records(&inquiry);
    free(inquiry.mentions.items);
    free(inquiry.queue.items);
    free(inquiry.read_older);
    free(inquiry.encloses);
    free(inquiry.removed);
    return done;
}
