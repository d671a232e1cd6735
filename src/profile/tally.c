/* tally.c - counting events. */
#include "profile/tally.h"

static sd3_status add_channel(struct tally *tally, struct channel channel, uint32_t *id)
{
    if (tally->channels.count == SD3_MAX_SITES)
        return SD3_E_LIMIT;
    *id = (uint32_t)tally->channels.count;
    return ARRAY_PUSH(tally->channels, channel) ? SD3_OK : SD3_E_MEMORY;
}

sd3_status sd3i_tally_accesses(struct tally *tally, uint32_t site, uint64_t size, uint64_t count)
{
    if (!ARRAY_RESERVE(tally->uses, (size_t)site + 1))
        return SD3_E_MEMORY;
    struct site_use *use = &tally->uses.items[site];
    if (use->narrowest == 0) {
        sd3_status status = add_channel(tally, (struct channel){.site = site}, &use->channel);
        if (status)
            return status;
        use->narrowest = size;
    }
    use->narrowest = min_u64(use->narrowest, size);
    tally->thread.accesses += count;
    return SD3_OK;
}

/* Finds or makes one of a site's other channels, and moves it to the front of their list. */
static sd3_status find_channel(struct tally *tally, struct channel wanted, uint32_t *id)
{
    uint32_t *first = &tally->uses.items[wanted.site].others;
    for (uint32_t *link = first; *link; link = &tally->channels.items[*id].next) {
        *id = *link - 1;
        struct channel *channel = &tally->channels.items[*id];
        if (channel->object == wanted.object && channel->is_birth == wanted.is_birth) {
            *link = channel->next;
            channel->next = *first;
            *first = *id + 1;
            return SD3_OK;
        }
    }
    wanted.next = *first;
    sd3_status status = add_channel(tally, wanted, id);
    if (!status)
        *first = *id + 1;
    return status;
}

/* The lowest level whose invocation began at `*time` or later. Sets `*time` to the present. */
static size_t first_level_since(const struct tally *tally, uint64_t *time)
{
    size_t level = tally->thread.stack.count;
    while (level > 0 && tally->thread.stack.items[level - 1].invocations >= *time)
        level--;
    *time = tally->invocations;
    return level;
}

static struct loop_tally *loop_at(const struct tally *tally, size_t level)
{
    return &tally->loops.items[tally->thread.stack.items[level].loop];
}

sd3_status sd3i_tally_watched(struct tally *tally, uint32_t site, sd3_ref object, uint32_t *channel)
{
    sd3_status status =
        find_channel(tally, (struct channel){.site = site, .object = object}, channel);
    if (status)
        return status;
    for (size_t level = first_level_since(tally, &tally->channels.items[*channel].time);
         level < tally->thread.stack.count; level++)
        if (loop_at(tally, level)->has_objects &&
            !sd3i_id_set_add(&loop_at(tally, level)->channels, *channel))
            return SD3_E_MEMORY;
    return SD3_OK;
}

sd3_status sd3i_tally_birth(struct tally *tally, uint32_t site, uint64_t size, uint32_t *channel)
{
    struct site_tally *named = tally->sites.items[site];
    if (!ARRAY_RESERVE(tally->uses, (size_t)site + 1) ||
        !sd3i_id_set_add(&named->makers, tally->thread.id))
        return SD3_E_MEMORY;
    named->largest = max_u64(named->largest, size);
    return find_channel(tally, (struct channel){.site = site, .is_birth = true}, channel);
}

/* CUT_NODE is no loop's, so nothing finds it. */
bool sd3i_tally_need_tree(struct loop_tree *tree)
{
    return tree->nodes.count >= FIRST_LOOP_NODE ||
           (sd3i_tree_init(tree) && sd3i_tree_add(tree, 0, SD3_NO_LOOP, false) == CUT_NODE);
}

uint32_t sd3i_tally_find_node(struct tally *tally, uint32_t loop)
{
    struct loop_tree *tree = &tally->tree;
    uint32_t node = sd3i_tree_find(tree, tally->thread.node, loop);
    if (node)
        return node;
    if (tree->nodes.count > SD3_MAX_TREE_NODES || tally->tree_is_lost)
        return CUT_NODE;
    node = sd3i_tree_add(tree, tally->thread.node, loop, tally->loops.items[loop].open > 0);
    tally->tree_is_lost = !node;
    return node ? node : CUT_NODE;
}

bool sd3i_tally_begin(struct tally *tally, uint32_t loop)
{
    struct thread_tally *thread = &tally->thread;
    if (!sd3i_tally_need_tree(&tally->tree) || !ARRAY_RESERVE(tally->loops, (size_t)loop + 1) ||
        !ARRAY_RESERVE(thread->stack, thread->stack.count + 1))
        return false;
    struct loop_tally *begun = &tally->loops.items[loop];
    sd3_ref parent = innermost_loop(thread);
    if ((parent && !sd3i_id_set_add(&begun->parents, SD3_REF_ID(parent))) ||
        (begun->last_thread != thread->id + 1 && !sd3i_id_set_add(&begun->threads, thread->id)))
        return false;
    begun->last_parent = parent;
    begun->last_thread = thread->id + 1;
    tally_begin(tally, loop);
    return true;
}

bool sd3i_tally_unwatched(struct tally *tally, uint32_t loop)
{
    if (!ARRAY_RESERVE(tally->loops, (size_t)loop + 1))
        return false;
    sd3_loop *totals = &tally->loops.items[loop].totals;
    if (totals->coverage == SD3_WATCHED)
        totals->coverage = SD3_WATCHED_SOMETIMES;
    tally->has_gaps = true;
    return true;
}

bool sd3i_tally_hazard(struct tally *tally, sd3_hazard_kind kind, uint32_t site)
{
    struct site_tally *place = sd3i_tally_need_site(tally, site);
    if (!place)
        return false;
    place->has_run = true;
    tally->ran_untraced_code |= kind == SD3_HAZARD_UNTRACED;
    size_t depth = tally->thread.stack.count;
    size_t level = kind == SD3_HAZARD_EARLY_EXIT
                       ? depth - 1
                       : first_level_since(tally, &place->hazard_time[kind]);
    for (; level < depth; level++)
        if (!sd3i_id_set_add(&loop_at(tally, level)->hazards, hazard_key(kind, site)))
            return false;
    return true;
}

bool sd3i_tally_switch_thread(struct tally *tally, uint32_t thread)
{
    if (!ARRAY_RESERVE(tally->threads, max_u64(thread, tally->thread.id) + 1))
        return false;
    for (size_t level = 0; level < tally->thread.stack.count; level++)
        loop_at(tally, level)->open--;
    tally->threads.items[tally->thread.id] = tally->thread;
    tally->thread = tally->threads.items[thread];
    tally->thread.id = thread;
    tally->threads.items[thread] = (struct thread_tally){0};

    /* What was noted in the open loops meanwhile was not noted in these, so they count as new. */
    for (size_t level = 0; level < tally->thread.stack.count; level++) {
        loop_at(tally, level)->open++;
        tally->thread.stack.items[level].invocations = tally->invocations++;
    }
    return true;
}

static uint64_t events_of_thread(const struct thread_tally *thread)
{
    return thread->accesses + thread->open_iterations + thread->stack.count;
}

uint64_t sd3i_tally_events(const struct tally *tally)
{
    uint64_t events = events_of_thread(&tally->thread);
    for (size_t id = 0; id < tally->threads.capacity; id++)
        events += events_of_thread(&tally->threads.items[id]);
    for (size_t id = 0; id < tally->loops.capacity; id++) {
        const sd3_loop *totals = &tally->loops.items[id].totals;
        events += totals->iterations + 2 * totals->invocations;
    }
    return events;
}
