#include "engine/routing/detector.h"

#include "resources/account.h"

enum {
    /* A loop's test, and the ends of its rows, break a body without saying much about the loop. */
    FAILURES_FORGIVEN = 3,
    LONGEST_REST_ORDER = 8,
    /* After a segment that saved little, a loop rests for up to 2^this times as long. */
    LONGEST_DISREGARD_ORDER = 5,
    LONGEST_DISREGARDED = 4096
};

bool sd3i_detector_init(struct detector *detector)
{
    detector->irregular = sd3i_malloc(MOST_IRREGULAR * sizeof *detector->irregular);
    return detector->irregular;
}

void sd3i_detector_destroy(struct detector *detector)
{
    sd3i_segmenter_destroy(&detector->segmenter);
    sd3i_free(detector->habits.items);
    sd3i_free(detector->irregular);
}

/* Starts a segment whose first iteration has so far made the first `length` streams' accesses. */
static void start_observing(struct detector *detector, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const sd3_stream *access = &detector->streams[i].access;
        detector->body[i] =
            (struct prediction){access->address, 0, site_and_kind(access->site, access->kind),
                                (uint32_t)access->size, NULL};
    }
    detector->length = length;
    detector->first = detector->body;
    detector->expected = &detector->body[length];
    detector->expected->size = 0;
    detector->iterations = detector->quick_iterations = 0;
    detector->irregular_count = 0;
}

/* The first iteration from which every position keeps to a stride, if that is early enough. */
static uint64_t find_regular_end(const struct detector *detector)
{
    uint64_t count = detector->iterations, first = 0;
    for (size_t i = 0; i < detector->length && count - first >= SEGMENT_ITERATIONS; i++) {
        const uint64_t *at = detector->body[i].recorded;
        uint64_t k = at ? count - 2 : first;
        while (k > first && at[k] - at[k - 1] == at[count - 1] - at[count - 2])
            k--;
        first = k;
    }
    return count - first >= SEGMENT_ITERATIONS && first <= count / 2 ? first : 0;
}

/* Holding accesses back costs about half as much as the point table does, so it must spare some. */
static void judge_segment(struct detector *detector, uint64_t points_sent)
{
    struct habit *habit = detector->habit;
    if (detector->iterations < SEGMENT_ITERATIONS)
        return;
    if (points_sent <= detector->iterations * detector->length / 4 * 3) {
        habit->vain_segments = 0;
        return;
    }
    if (habit->vain_segments < LONGEST_DISREGARD_ORDER)
        habit->vain_segments++;
    habit->rest = (uint32_t)min_u64(detector->iterations, LONGEST_DISREGARDED)
                  << habit->vain_segments;
}

/* Analyzes the whole bodies held back. The boundary after the last is the caller's to send. */
static void send_bodies(struct detector *detector, struct router *router)
{
    struct stream *streams = detector->streams;
    uint64_t sent_before = detector->segmenter.points_sent;
    for (size_t i = 0; i < detector->length; i++) {
        streams[i].access.step = (int64_t)detector->body[i].step;
        streams[i].addresses = detector->body[i].recorded;
    }
    /* An index that wraps around, or is clamped, is irregular only at first. */
    uint64_t first = detector->irregular_count ? find_regular_end(detector) : 0;
    if (first > 0) {
        sd3i_analyze_segment(&detector->segmenter, router, streams, detector->length, first);
        router_iterate(router, 1);
    }
    for (size_t i = 0; first > 0 && i < detector->length; i++) {
        const uint64_t *at = streams[i].addresses;
        streams[i].access.address =
            at ? at[first] : streams[i].access.address + first * detector->body[i].step;
        streams[i].access.step = at ? (int64_t)(at[first + 1] - at[first]) : streams[i].access.step;
        streams[i].addresses = NULL;
    }
    sd3i_analyze_segment(&detector->segmenter, router, streams, detector->length,
                         detector->iterations - first);
    judge_segment(detector, detector->segmenter.points_sent - sent_before);
}

/* Sends the whole bodies, and leaves the current iteration's accesses as the first streams.
   Returns their number. */
static size_t close_segment(struct detector *detector, struct router *router)
{
    size_t begun = (size_t)(detector->expected - detector->body);
    if (detector->iterations > 0) {
        send_bodies(detector, router);
        router_iterate(router, 1);
    }
    for (size_t i = 0; i < begun; i++) {
        const struct prediction *position = &detector->body[i];
        detector->streams[i].access.address = position->recorded
                                                  ? position->recorded[detector->iterations]
                                                  : position->address - position->step;
        detector->streams[i].addresses = NULL;
    }
    return begun;
}

/* Scores the segment that is ending, by its length. */
static void learn_habit(struct detector *detector)
{
    struct habit *habit = detector->habit;
    if (detector->iterations >= SEGMENT_ITERATIONS)
        habit->failures = 0;
    else if (habit->failures < LONGEST_REST_ORDER)
        habit->failures++;
    habit->rest = habit->failures > FAILURES_FORGIVEN ? 1u << habit->failures : 0;
}

static void start_resting(struct detector *detector, struct router *router, size_t begun)
{
    sd3i_analyze_one_by_one(&detector->segmenter, router, detector->streams, begun, 1);
    detector->expected = NULL;
}

void sd3i_detector_interrupt(struct detector *detector, struct router *router)
{
    if (!detector->expected)
        return;
    learn_habit(detector);
    start_resting(detector, router, close_segment(detector, router));
}

/* The current iteration is not like those before it, so it becomes the first of a new segment. */
static void break_segment(struct detector *detector, struct router *router)
{
    learn_habit(detector);
    size_t begun = close_segment(detector, router);
    if (detector->habit->rest == 0)
        start_observing(detector, begun);
    else
        start_resting(detector, router, begun);
}

static void make_irregular(struct detector *detector, struct prediction *position)
{
    uint64_t first = detector->streams[position - detector->body].access.address;
    position->recorded = detector->irregular[detector->irregular_count++];
    for (uint64_t k = 0; k < detector->iterations; k++)
        position->recorded[k] = first + k * position->step;
    detector->quick_iterations = IRREGULAR_ITERATIONS - 1;
}

/* Changes the prediction to fit an access that differs only in its address, if its state allows. */
static bool revise_prediction(struct detector *detector, const sd3_event *access)
{
    struct prediction *position = detector->expected;
    if (position->site_and_kind != site_and_kind(access->id, access->kind) ||
        position->size != access->size)
        return false;
    if (position->recorded || position->address == access->address)
        return true;
    if (detector->iterations == 1) {
        position->step = access->address - position->address;
        position->address = access->address;
        return true;
    }
    /* With no stride left, there would be nothing to gain. */
    if (detector->iterations >= SEGMENT_ITERATIONS || detector->irregular_count == MOST_IRREGULAR ||
        detector->irregular_count + 1 == detector->length)
        return false;
    make_irregular(detector, position);
    return true;
}

void sd3i_detector_access(struct detector *detector, struct router *router, const sd3_event *access)
{
    struct stream stream = {{access->kind, access->id, access->address, access->size, 0}, NULL};
    if (detector->expected && detector->iterations > 0) {
        if (revise_prediction(detector, access)) {
            detector_try_access(detector, access->id, access->kind, access->address, access->size);
            return;
        }
        break_segment(detector, router);
    }
    if (access->size >= WIDE_BYTES || detector->length == MOST_POSITIONS)
        sd3i_detector_interrupt(detector, router);
    if (!detector->expected) {
        sd3i_analyze_one_by_one(&detector->segmenter, router, &stream, 1, 1);
        return;
    }
    detector->streams[detector->length++] = stream;
    *detector->expected++ = (struct prediction){
        access->address, 0, site_and_kind(access->id, access->kind), (uint32_t)access->size, NULL};
    detector->expected->size = 0;
}

void sd3i_detector_observe(struct detector *detector)
{
    start_observing(detector, 0);
}

void sd3i_detector_iter(struct detector *detector, struct router *router)
{
    if (detector->expected && detector->expected->size != 0)
        break_segment(detector, router);
    if (!detector->expected) {
        router_iterate(router, 1);
        detector_rest_or_observe(detector);
        return;
    }

    detector->expected = detector->body;
    if (++detector->iterations == 1) {
        detector->quick_iterations = UINT64_MAX;
    } else if (detector->irregular_count && detector->iterations == IRREGULAR_ITERATIONS) {
        break_segment(detector, router);
    }
}

void sd3i_detector_finish_loop(struct detector *detector, struct router *router)
{
    if (detector->expected->size != 0) {
        sd3i_detector_interrupt(detector, router);
        return;
    }
    /* With `iter` at the top, no boundary follows the last body. */
    detector->iterations++;
    learn_habit(detector);
    send_bodies(detector, router);
    detector->expected = NULL;
}
