/*
 * A site keeps a *visit* for each of the innermost invocations around its latest access. Its first
 * access in an iteration is compared with its first in the last iteration in which it ran. So an
 * access costs time only for the loops that have moved on since the site's one before.
 */
#include "locality/locality.h"
#include "resources/account.h"

enum {
    WINDOW = SD3_MAX_NEST_DEPTH
};

/* An open invocation. Its counter is `origin + trip * step`, modulo 2^64. */
struct frame {
    uint64_t invocation; /* From 1. */
    uint64_t trip;
    uint64_t origin;
    uint64_t step;
    uint32_t loop;
};

struct visit {
    uint64_t invocation; /* 0 once it is over. */
    uint64_t trip;       /* The latest in which the site ran. */
    uint64_t address;    /* Of its first access there. */
    sd3_ref trail;
    uint32_t loop;
    uint64_t first_trip;
    uint64_t first_address;
    uint64_t earlier_accesses; /* The site's, before the visit. */
    uint64_t origin;           /* As in the frame. */
    uint64_t step;
    bool resumes; /* Its counter goes on from where that of the visit before stopped. */
    /* The loops between this one and the access at `address`, outermost first. */
    uint8_t inner_count;
    uint32_t inner_loops[WINDOW - 1];
    uint64_t inner_counters[WINDOW - 1];
};

struct site {
    uint64_t address; /* Of its latest access. */
    uint64_t distance;
    struct class_counts counts;
    struct visit *visits; /* By level from 0, modulo WINDOW. */
    uint32_t depth;       /* Of the open loops at its latest access. */
    uint32_t visit_count;
};

struct tracker {
    ARRAY_OF(struct site) sites; /* By id; it uses only its capacity. */
    ARRAY_OF(struct frame) frames;
    struct ledger trails;
    uint64_t invocations;
    uint32_t thread;
};

static uint64_t counter_of(const struct frame *frame)
{
    return frame->origin + frame->trip * frame->step;
}

static struct trail *trail_of(const struct tracker *tracker, const struct visit *visit)
{
    return trail_at(&tracker->trails, SD3_REF_ID(visit->trail));
}

static void add_visit(const struct tracker *tracker, const struct site *site,
                      const struct visit *visit, struct trail *trail)
{
    uint64_t trips = visit->trip - visit->first_trip;
    trail->accesses += site->counts.accesses - visit->earlier_accesses;
    trail->reach = max_u64(trail->reach, magnitude((int64_t)(trips * visit->step)));
    if (trips + 1 > trail->sweep.trips)
        trail->sweep =
            (struct sweep){trips + 1, visit->first_address, visit->invocation, tracker->thread};
}

static void end_visit(const struct tracker *tracker, const struct site *site, struct visit *visit)
{
    if (visit->invocation)
        add_visit(tracker, site, visit, trail_of(tracker, visit));
    visit->invocation = 0;
}

static ALWAYS_INLINE void note_iteration(const struct tracker *tracker, struct visit *visit,
                                         size_t level, uint64_t address)
{
    const struct frame *frame = &tracker->frames.items[level];
    visit->trip = frame->trip;
    visit->address = address;
    visit->inner_count = (uint8_t)(tracker->frames.count - level - 1);
    for (size_t i = 0; i < visit->inner_count; i++) {
        visit->inner_loops[i] = frame[i + 1].loop;
        visit->inner_counters[i] = counter_of(&frame[i + 1]);
    }
}

static bool begin_visit(struct tracker *tracker, const struct site *site, size_t level,
                        const sd3_event *access)
{
    const struct frame *frame = &tracker->frames.items[level];
    struct visit *visit = &site->visits[level % WINDOW];
    end_visit(tracker, site, visit);
    bool is_known = visit->trail && visit->loop == frame->loop;
    visit->resumes =
        is_known && counter_of(frame) == visit->origin + (visit->trip + 1) * visit->step;
    if (!is_known)
        visit->trail = sd3i_trail_of(&tracker->trails, access->id, frame->loop);
    if (!visit->trail)
        return false;
    trail_of(tracker, visit)->unmeasured++;
    visit->invocation = frame->invocation;
    visit->loop = frame->loop;
    visit->first_trip = frame->trip;
    visit->first_address = access->address;
    visit->earlier_accesses = site->counts.accesses;
    visit->origin = frame->origin;
    visit->step = frame->step;
    note_iteration(tracker, visit, level, access->address);
    return true;
}

static void take_step(struct trail *trail, int64_t step)
{
    if (step != trail->current.step) {
        trail->changes += trail->current.length > 0;
        sd3i_trail_end_streak(trail);
        trail->current.step = step;
    }
    trail->current.length++;
}

/*
 * Takes from `*distance` what the inner loops' counters account for. False if that is not known.
 * A counter that has gone on to new values, as in a tile or a sparse row, cannot be held equal, so
 * its effect belongs to the outer loop.
 */
static bool hold_counters_equal(const struct tracker *tracker, const struct site *site,
                                size_t level, uint64_t *distance)
{
    const struct visit *visit = &site->visits[level % WINDOW];
    const struct frame *frames = &tracker->frames.items[level + 1];
    if (visit->inner_count != tracker->frames.count - level - 1)
        return true;
    uint64_t accounted = 0;
    bool is_known = true;
    for (size_t i = 0; i < visit->inner_count; i++) {
        if (visit->inner_loops[i] != frames[i].loop)
            return true;
        int64_t shift = (int64_t)(counter_of(&frames[i]) - visit->inner_counters[i]);
        const struct visit *inner = &site->visits[(level + 1 + i) % WINDOW];
        if (shift == 0 || inner->resumes)
            continue;
        const struct trail *trail = trail_of(tracker, inner);
        if (trail->current.length == 0 || frames[i].step == 0)
            is_known = false;
        else if (magnitude(shift) <= trail->reach)
            accounted +=
                (uint64_t)((__int128_t)trail->current.step * shift / (int64_t)frames[i].step);
    }
    *distance -= accounted;
    return is_known;
}

/* The visits inside this one are up to date. */
static void go_on(const struct tracker *tracker, const struct site *site, size_t level,
                  uint64_t address)
{
    struct visit *visit = &site->visits[level % WINDOW];
    uint64_t trips = tracker->frames.items[level].trip - visit->trip;
    if (trips == 0)
        return;
    uint64_t distance = address - visit->address;
    if (!hold_counters_equal(tracker, site, level, &distance))
        trail_of(tracker, visit)->unmeasured++;
    else
        take_step(trail_of(tracker, visit),
                  trips == 1 ? (int64_t)distance : (int64_t)distance / (int64_t)trips);
    note_iteration(tracker, visit, level, address);
}

/* Makes room for the visits of a new depth, and ends those that it has no level for. */
static bool change_depth(const struct tracker *tracker, struct site *site)
{
    size_t depth = tracker->frames.count, needed = min_u64(depth, WINDOW);
    if (needed > site->visit_count) {
        struct visit *visits = sd3i_reallocarray(site->visits, needed, sizeof *visits);
        if (!visits)
            return false;
        site->visits = visits;
        while (site->visit_count < needed)
            visits[site->visit_count++] = (struct visit){0};
    }
    for (size_t i = needed; i < site->visit_count; i++)
        end_visit(tracker, site, &site->visits[i]);
    site->depth = (uint32_t)depth;
    return true;
}

static NOINLINE bool follow_loops(struct tracker *tracker, struct site *site,
                                  const sd3_event *access)
{
    size_t depth = tracker->frames.count;
    bool same_depth = depth == site->depth;
    if (!same_depth && !change_depth(tracker, site))
        return false;
    for (size_t level = depth; level-- > 0 && depth - level <= WINDOW;) {
        if (site->visits[level % WINDOW].invocation != tracker->frames.items[level].invocation) {
            if (!begin_visit(tracker, site, level, access))
                return false;
            continue;
        }
        go_on(tracker, site, level, access->address);
        if (same_depth)
            break;
    }
    return true;
}

/* Serves a site that is in the same innermost invocation as before, if it has missed no trip. */
static ALWAYS_INLINE bool try_innermost(const struct tracker *tracker, const struct site *site,
                                        const struct frame *frame, size_t depth, uint64_t address)
{
    if (site->depth != depth)
        return false;
    if (depth == 0)
        return true;
    struct visit *visit = &site->visits[(depth - 1) % WINDOW];
    if (visit->invocation != frame->invocation || frame->trip - visit->trip > 1)
        return false;
    if (frame->trip == visit->trip)
        return true;
    take_step(trail_of(tracker, visit), (int64_t)(address - visit->address));
    visit->trip++;
    visit->address = address;
    visit->inner_count = 0;
    return true;
}

static ALWAYS_INLINE void classify(struct site *site, uint64_t address)
{
    uint64_t distance = address - site->address;
    site->address = address;
    if (UNLIKELY(site->counts.accesses++ == 0)) {
        site->counts.bytes = SD3_CACHE_LINE;
        return;
    }
    site->counts.fixed += distance == 0;
    site->counts.strided += (distance == site->distance) & (distance != 0);
    site->counts.bytes += within_a_line((int64_t)distance);
    site->distance = distance;
}

static struct frame *innermost(const struct tracker *tracker, struct frame *outside)
{
    return tracker->frames.count ? &tracker->frames.items[tracker->frames.count - 1] : outside;
}

static bool apply_other(struct tracker *tracker, struct frame *frame, const sd3_event *event)
{
    switch (event->kind) {
    case SD3_BEGIN:
        return ARRAY_PUSH(tracker->frames,
                          (struct frame){++tracker->invocations, 0, 0, 1, event->id});
    case SD3_END_LOOP:
        tracker->frames.count--;
        break;
    case SD3_INDEX:
        frame->step = event->size;
        frame->origin = event->address - (frame->trip + 1) * event->size;
        break;
    case SD3_GAP: /* Iterations may be missing, so no step spans it. */
    case SD3_ACCESS_GAP:
        for (size_t level = 0; level < tracker->frames.count; level++)
            tracker->frames.items[level].invocation = ++tracker->invocations;
        break;
    default:
        break;
    }
    return true;
}

bool sd3i_tracker_apply(struct tracker *tracker, const sd3_event *events, size_t count)
{
    struct frame outside = {0}, *frame = innermost(tracker, &outside);
    for (const sd3_event *event = events; event < events + count; event++) {
        if (event->kind == SD3_ITER) {
            frame->trip++;
        } else if (event->kind > SD3_WRITE) {
            if (!apply_other(tracker, frame, event))
                return false;
            frame = innermost(tracker, &outside);
        } else if (event->size) {
            if (!ARRAY_RESERVE(tracker->sites, (size_t)event->id + 1))
                return false;
            struct site *site = &tracker->sites.items[event->id];
            if (!try_innermost(tracker, site, frame, tracker->frames.count, event->address) &&
                !follow_loops(tracker, site, event))
                return false;
            classify(site, event->address);
        }
    }
    return true;
}

static bool add_site(const struct tracker *tracker, uint32_t id, struct movements *sums)
{
    const struct site *site = &tracker->sites.items[id];
    for (const struct visit *visit = site->visits; visit < site->visits + site->visit_count;
         visit++) {
        if (!visit->invocation)
            continue;
        struct trail part = {.site = id, .loop = visit->loop};
        add_visit(tracker, site, visit, &part);
        if (!sd3i_trails_add(&sums->trails, &part))
            return false;
    }
    return sd3i_movements_add_site(sums, id, site->counts);
}

bool sd3i_tracker_add(const struct tracker *tracker, struct movements *sums)
{
    for (size_t i = 0; i < tracker->trails.count; i++)
        if (!sd3i_trails_add(&sums->trails, trail_at(&tracker->trails, i)))
            return false;
    for (uint32_t id = 0; id < tracker->sites.capacity; id++)
        if (tracker->sites.items[id].counts.accesses && !add_site(tracker, id, sums))
            return false;
    return true;
}

struct tracker *sd3i_tracker_create(uint32_t thread)
{
    struct tracker *tracker = sd3i_calloc(1, sizeof *tracker);
    if (tracker)
        tracker->thread = thread;
    return tracker;
}

void sd3i_tracker_destroy(struct tracker *tracker)
{
    for (size_t id = 0; id < tracker->sites.capacity; id++)
        sd3i_free(tracker->sites.items[id].visits);
    sd3i_free(tracker->sites.items);
    sd3i_free(tracker->frames.items);
    sd3i_ledger_destroy(&tracker->trails);
    sd3i_free(tracker);
}
