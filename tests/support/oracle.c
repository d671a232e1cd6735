#include "support/oracle.h"

#include "base/compiler.h"
#include "support/harness.h"

#include <sd3/ranking.h>

#include <search.h>
#include <string.h>

enum {
    BLOCK_SIZE = 64
};

/* A point in the nest. The invocation is NULL outside every loop. */
struct place {
    struct invocation *invocation;
    uint64_t iteration;
};

struct node {
    sd3_loop_node counts;
    struct node *parent;
    ARRAY_OF(struct node *) children; /* By loop. */
};

struct invocation {
    struct node *node;
    struct loop *loop;
    struct place parent; /* Where it began. */
    uint64_t iteration;
    bool open;
};

struct loop {
    sd3_loop totals;
    ARRAY_OF(sd3_hazard) hazards;
    uint64_t last_counted; /* The event last added to the totals. */
};

struct access {
    uint32_t site;
    struct place place;
};

struct byte {
    bool written;
    struct access write;
    ARRAY_OF(struct access) reads;
};

struct block {
    uint64_t number;
    struct byte bytes[BLOCK_SIZE];
};

/* Distinct items, found through a tsearch tree and listed in no particular order. */
struct set {
    void *tree;
    ARRAY_OF(void *) list;
    size_t item_size;
    int (*compare)(const void *, const void *);
};

/* How an earlier access stands to the present. */
struct relation {
    uint32_t site;
    const struct invocation *invocation; /* The innermost that holds both. */
    uint64_t distance;
};

struct oracle {
    struct set blocks, sites, loops, dependences;
    struct invocation *innermost;
    struct node root;
    size_t node_count; /* Without the root. */
    uint64_t events, work, accesses;
    bool cut_short;
    ARRAY_OF(struct relation) readers; /* Scratch. */
    ARRAY_OF(void *) kept;             /* Freed with the oracle. */
};

static int compare_blocks(const void *a, const void *b)
{
    return compare_u64(((const struct block *)a)->number, ((const struct block *)b)->number);
}

static int compare_sites(const void *a, const void *b)
{
    return compare_u64(((const sd3_site *)a)->id, ((const sd3_site *)b)->id);
}

/* Also orders `struct loop`, which starts with an sd3_loop. */
static int compare_loops(const void *a, const void *b)
{
    return compare_u64(((const sd3_loop *)a)->id, ((const sd3_loop *)b)->id);
}

static int compare_hazards(const void *left, const void *right)
{
    const sd3_hazard *a = left, *b = right;
    return a->kind != b->kind ? compare_u64(a->kind, b->kind) : compare_u64(a->site, b->site);
}

static int compare_dependences(const void *left, const void *right)
{
    const sd3_dependence *a = left, *b = right;
    if (a->loop != b->loop)
        return compare_u64(a->loop, b->loop);
    if (a->carried != b->carried)
        return a->carried ? -1 : 1;
    if (a->type != b->type)
        return compare_u64(a->type, b->type);
    if (a->source != b->source)
        return compare_u64(a->source, b->source);
    return compare_u64(a->sink, b->sink);
}

static void *keep(struct oracle *oracle, size_t count, size_t size)
{
    void *memory = allocate_zeroed(count, size);
    REQUIRE(ARRAY_PUSH(oracle->kept, memory));
    return memory;
}

/* The item that equals `start`. A new one begins with those `size` bytes and goes on with zeros. */
static void *enter(struct set *set, const void *start, size_t size)
{
    void **found = (void **)tfind(start, &set->tree, set->compare);
    if (found)
        return *found;
    void *item = memcpy(allocate_zeroed(1, set->item_size), start, size);
    REQUIRE(tsearch(item, &set->tree, set->compare) && ARRAY_PUSH(set->list, item));
    return item;
}

/* An array of the first `size` bytes of every item, in order. */
static void *sorted_copy(struct oracle *oracle, const struct set *set, size_t size)
{
    char *copy = keep(oracle, set->list.count, size);
    for (size_t i = 0; i < set->list.count; i++)
        memcpy(copy + i * size, set->list.items[i], size);
    qsort(copy, set->list.count, size, set->compare);
    return copy;
}

static void destroy_set(struct set *set)
{
    tdestroy(set->tree, free);
    free((void *)set->list.items);
}

struct oracle *oracle_create(void)
{
    struct oracle *oracle = allocate_zeroed(1, sizeof *oracle);
    oracle->blocks = (struct set){.item_size = sizeof(struct block), .compare = compare_blocks};
    oracle->sites = (struct set){.item_size = sizeof(sd3_site), .compare = compare_sites};
    oracle->loops = (struct set){.item_size = sizeof(struct loop), .compare = compare_loops};
    oracle->dependences =
        (struct set){.item_size = sizeof(sd3_dependence), .compare = compare_dependences};
    return oracle;
}

static void free_children(struct node *node)
{
    for (size_t i = 0; i < node->children.count; i++)
        free_children(node->children.items[i]);
    free((void *)node->children.items);
}

void oracle_destroy(struct oracle *oracle)
{
    free_children(&oracle->root);
    for (size_t i = 0; i < oracle->blocks.list.count; i++)
        for (size_t at = 0; at < BLOCK_SIZE; at++)
            free(((struct block *)oracle->blocks.list.items[i])->bytes[at].reads.items);
    for (size_t i = 0; i < oracle->loops.list.count; i++)
        free(((struct loop *)oracle->loops.list.items[i])->hazards.items);
    for (size_t i = 0; i < oracle->kept.count; i++)
        free(oracle->kept.items[i]);
    destroy_set(&oracle->blocks);
    destroy_set(&oracle->sites);
    destroy_set(&oracle->loops);
    destroy_set(&oracle->dependences);
    free(oracle->readers.items);
    free((void *)oracle->kept.items);
    free(oracle);
}

static struct place here(const struct oracle *oracle)
{
    return (struct place){oracle->innermost, oracle->innermost ? oracle->innermost->iteration : 0};
}

/* The present lies in every open invocation, so the innermost open one around the
   source has both. */
static struct relation relate(struct access source)
{
    struct place place = source.place;
    while (place.invocation && !place.invocation->open)
        place = place.invocation->parent;
    return (struct relation){source.site, place.invocation,
                             place.invocation ? place.invocation->iteration - place.iteration : 0};
}

static void depend(struct oracle *oracle, sd3_dependence_type type, struct relation source,
                   uint32_t sink)
{
    sd3_dependence fresh = {.type = type,
                            .source = source.site,
                            .sink = sink,
                            .loop = source.invocation ? source.invocation->loop->totals.id
                                                      : SD3_NO_LOOP,
                            .carried = source.distance > 0,
                            .min_distance = UINT64_MAX};
    sd3_dependence *record = enter(&oracle->dependences, &fresh, sizeof fresh);
    record->bytes++;
    record->min_distance = min_u64(record->min_distance, source.distance);
    record->max_distance = max_u64(record->max_distance, source.distance);
}

static void read_byte(struct oracle *oracle, struct byte *byte, uint32_t site)
{
    if (byte->written)
        depend(oracle, SD3_RAW, relate(byte->write), site);
    REQUIRE(ARRAY_PUSH(byte->reads, (struct access){site, here(oracle)}));
}

/* Reads by one site, in one invocation, both carried or both not, count once. */
static void count_reader(struct oracle *oracle, struct relation read)
{
    for (size_t i = 0; i < oracle->readers.count; i++) {
        struct relation *same = &oracle->readers.items[i];
        if (same->site == read.site && same->invocation == read.invocation &&
            (same->distance > 0) == (read.distance > 0)) {
            same->distance = min_u64(same->distance, read.distance);
            return;
        }
    }
    REQUIRE(ARRAY_PUSH(oracle->readers, read));
}

static void write_byte(struct oracle *oracle, struct byte *byte, uint32_t site)
{
    if (byte->written)
        depend(oracle, SD3_WAW, relate(byte->write), site);
    oracle->readers.count = 0;
    for (size_t i = 0; i < byte->reads.count; i++)
        count_reader(oracle, relate(byte->reads.items[i]));
    for (size_t i = 0; i < oracle->readers.count; i++)
        depend(oracle, SD3_WAR, oracle->readers.items[i], site);
    byte->written = true;
    byte->write = (struct access){site, here(oracle)};
    byte->reads.count = 0;
}

/* A loop that is open several times over counts each event once. */
static void add_to_totals(struct oracle *oracle, uint64_t work, uint64_t accesses)
{
    oracle->work += work;
    oracle->accesses += accesses;
    for (struct invocation *open = oracle->innermost; open; open = open->parent.invocation) {
        if (!open->node->counts.recursive) {
            open->node->counts.work += work;
            open->node->counts.accesses += accesses;
        }
        if (open->loop->last_counted == oracle->events)
            continue;
        open->loop->last_counted = oracle->events;
        open->loop->totals.work += work;
        open->loop->totals.accesses += accesses;
    }
}

static sd3_site *site_of(struct oracle *oracle, uint32_t id)
{
    return enter(&oracle->sites, &(sd3_site){.id = id}, sizeof(sd3_site));
}

static void access_range(struct oracle *oracle, const sd3_event *event)
{
    if (!event->size)
        return;
    sd3_site *site = site_of(oracle, event->id);
    if (!site->narrowest || event->size < site->narrowest)
        site->narrowest = event->size;
    add_to_totals(oracle, 0, 1);

    struct block *block = NULL;
    for (uint64_t i = 0; i < event->size; i++) {
        uint64_t address = event->address + i;
        uint64_t number = address / BLOCK_SIZE;
        if (!block || block->number != number)
            block = enter(&oracle->blocks, &number, sizeof number);
        if (event->kind == SD3_READ)
            read_byte(oracle, &block->bytes[address % BLOCK_SIZE], event->id);
        else
            write_byte(oracle, &block->bytes[address % BLOCK_SIZE], event->id);
    }
}

static void add_hazard(struct loop *loop, sd3_hazard hazard)
{
    for (size_t i = 0; i < loop->hazards.count; i++)
        if (compare_hazards(&loop->hazards.items[i], &hazard) == 0)
            return;
    REQUIRE(ARRAY_PUSH(loop->hazards, hazard));
    qsort(loop->hazards.items, loop->hazards.count, sizeof hazard, compare_hazards);
}

static void check_late_free(struct access used)
{
    struct relation relation = relate(used);
    if (relation.distance > 0)
        add_hazard(relation.invocation->loop, (sd3_hazard){SD3_HAZARD_LATE_FREE, used.site});
}

static void forget_byte(struct byte *byte, bool frees)
{
    if (frees && byte->written)
        check_late_free(byte->write);
    for (size_t i = 0; frees && i < byte->reads.count; i++)
        check_late_free(byte->reads.items[i]);
    byte->written = false;
    byte->reads.count = 0;
}

static void forget_range(struct oracle *oracle, const sd3_event *event)
{
    for (size_t i = 0; event->size && i < oracle->blocks.list.count; i++) {
        struct block *block = oracle->blocks.list.items[i];
        if (block->number < event->address / BLOCK_SIZE ||
            block->number > (event->address + (event->size - 1)) / BLOCK_SIZE)
            continue;
        for (uint64_t at = 0; at < BLOCK_SIZE; at++)
            if (block->number * BLOCK_SIZE + at - event->address < event->size)
                forget_byte(&block->bytes[at], event->kind == SD3_FREE);
    }
}

static void report_hazard(struct oracle *oracle, sd3_hazard hazard)
{
    /* Outside every loop it concerns nothing. */
    if (oracle->innermost)
        site_of(oracle, hazard.site);
    for (struct invocation *open = oracle->innermost; open; open = open->parent.invocation)
        if (hazard.kind != SD3_HAZARD_EARLY_EXIT || open == oracle->innermost)
            add_hazard(open->loop, hazard);
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_u64((*(struct node *const *)a)->counts.loop,
                       (*(struct node *const *)b)->counts.loop);
}

/* The node of a loop that begins now. */
static struct node *node_of(struct oracle *oracle, uint32_t loop)
{
    struct node *parent = oracle->innermost ? oracle->innermost->node : &oracle->root;
    parent = parent->counts.recursive ? parent->parent : parent;
    for (size_t i = 0; i < parent->children.count; i++)
        if (parent->children.items[i]->counts.loop == loop)
            return parent->children.items[i];
    struct node *node = keep(oracle, 1, sizeof *node);
    *node = (struct node){{.loop = loop}, parent};
    for (const struct invocation *open = oracle->innermost; open; open = open->parent.invocation)
        node->counts.recursive |= open->loop->totals.id == loop;
    REQUIRE(ARRAY_PUSH(parent->children, node));
    qsort((void *)parent->children.items, parent->children.count, sizeof(struct node *),
          compare_nodes);
    oracle->node_count++;
    return node;
}

static void begin_loop(struct oracle *oracle, uint32_t id)
{
    struct loop *loop = enter(&oracle->loops, &(sd3_loop){.id = id}, sizeof(sd3_loop));
    loop->totals.invocations++;
    struct invocation *invocation = keep(oracle, 1, sizeof *invocation);
    *invocation = (struct invocation){.loop = loop, .parent = here(oracle), .open = true};
    invocation->node = node_of(oracle, id);
    invocation->node->counts.invocations++;
    oracle->innermost = invocation;
}

static void next_iteration(struct invocation *invocation)
{
    sd3_loop *totals = &invocation->loop->totals;
    invocation->iteration++;
    totals->iterations++;
    invocation->node->counts.iterations++;
    totals->most_iterations = max_u64(totals->most_iterations, invocation->iteration);
}

void oracle_apply(struct oracle *oracle, const sd3_event *event)
{
    oracle->events++;
    switch ((sd3_event_kind)event->kind) {
    case SD3_THREAD: /* Scenarios have one thread. */
    case SD3_THREAD_END:
    case SD3_GAP:
    case SD3_ACCESS_GAP:
    case SD3_UNWATCHED:
    case SD3_INDEX:
    case SD3_CALL:
    case SD3_RETURN:
        break;
    case SD3_READ:
    case SD3_WRITE:
        access_range(oracle, event);
        break;
    case SD3_ITER:
        next_iteration(oracle->innermost);
        break;
    case SD3_BEGIN:
        begin_loop(oracle, event->id);
        break;
    case SD3_END_LOOP:
        oracle->innermost->open = false;
        oracle->innermost = oracle->innermost->parent.invocation;
        break;
    case SD3_ALLOC:
    case SD3_FREE:
        forget_range(oracle, event);
        break;
    case SD3_WORK:
        add_to_totals(oracle, event->size, 0);
        break;
    case SD3_HAZARD:
        report_hazard(oracle, (sd3_hazard){(sd3_hazard_kind)event->size, event->id});
        break;
    case SD3_CUT_SHORT:
        oracle->cut_short = true;
        break;
    }
}

static sd3_verdict verdict_of(const sd3_loop *loop, bool complete)
{
    bool untraced = false, reuses = false;
    for (size_t i = 0; i < loop->hazard_count; i++) {
        if (loop->hazards[i].kind != SD3_HAZARD_UNTRACED &&
            loop->hazards[i].kind != SD3_HAZARD_THREAD_LOCAL)
            return SD3_SERIAL;
        untraced = true;
    }
    for (size_t i = 0; i < loop->dependence_count; i++) {
        if (loop->dependences[i].carried && loop->dependences[i].type == SD3_RAW)
            return SD3_SERIAL;
        reuses |= loop->dependences[i].carried;
    }
    if (reuses)
        return SD3_RENAMABLE;
    return untraced || loop->most_iterations < 2 || !complete ? SD3_UNKNOWN : SD3_PARALLEL;
}

static void finish_loop(struct oracle *oracle, const sd3_profile *profile, sd3_loop *loop)
{
    const struct loop *source = enter(&oracle->loops, loop, sizeof *loop);
    sd3_hazard *hazards = keep(oracle, source->hazards.count, sizeof *hazards);
    for (size_t i = 0; i < source->hazards.count; i++)
        hazards[i] = source->hazards.items[i];
    loop->hazards = hazards;
    loop->hazard_count = source->hazards.count;

    for (size_t i = 0; i < profile->dependence_count; i++)
        if (profile->dependences[i].loop == loop->id && loop->dependence_count++ == 0)
            loop->dependences = &profile->dependences[i];
    loop->verdict = verdict_of(loop, profile->complete);
}

static const sd3_loop_tree *tree_of(struct oracle *oracle)
{
    sd3_loop_tree *tree = keep(oracle, 1, sizeof *tree);
    sd3_loop_node *nodes = keep(oracle, oracle->node_count + 1, sizeof *nodes);
    const struct node **queue =
        (const struct node **)keep(oracle, oracle->node_count + 1, sizeof *queue);
    *tree = (sd3_loop_tree){nodes, 1};
    nodes[0] = (sd3_loop_node){SD3_NO_LOOP, .work = oracle->work, .accesses = oracle->accesses};
    queue[0] = &oracle->root;
    for (uint32_t place = 0; place < tree->node_count; place++) {
        nodes[place].first_child = (uint32_t)tree->node_count;
        nodes[place].child_count = (uint32_t)queue[place]->children.count;
        for (size_t i = 0; i < nodes[place].child_count; i++, tree->node_count++) {
            queue[tree->node_count] = queue[place]->children.items[i];
            nodes[tree->node_count] = queue[tree->node_count]->counts;
            nodes[tree->node_count].parent = place;
        }
    }
    return tree;
}

const sd3_profile *oracle_profile(struct oracle *oracle)
{
    sd3_dependence *dependences = sorted_copy(oracle, &oracle->dependences, sizeof *dependences);
    sd3_loop *loops = sorted_copy(oracle, &oracle->loops, sizeof *loops);
    sd3_profile *profile = keep(oracle, 1, sizeof *profile);
    *profile = (sd3_profile){.complete = !oracle->cut_short && !oracle->innermost,
                             .work = oracle->work,
                             .accesses = oracle->accesses,
                             .sites = sorted_copy(oracle, &oracle->sites, sizeof(sd3_site)),
                             .site_count = oracle->sites.list.count,
                             .loops = loops,
                             .loop_count = oracle->loops.list.count,
                             .dependences = dependences,
                             .dependence_count = oracle->dependences.list.count};

    for (size_t i = 0; i < profile->dependence_count; i++) {
        uint64_t narrowest = min_u64(site_of(oracle, dependences[i].source)->narrowest,
                                     site_of(oracle, dependences[i].sink)->narrowest);
        dependences[i].count = (dependences[i].bytes + narrowest - 1) / narrowest;
    }
    for (size_t i = 0; i < profile->loop_count; i++)
        finish_loop(oracle, profile, &loops[i]);
    profile->tree = tree_of(oracle);
    return profile;
}
