#include "session/steady.h"

#include "session/quick.h"

enum {
    MOST_RECORDS = 16,
    FEWEST_ROUNDS = 4
};

/* The records from one place in an iteration to the same place in the next. */
struct round {
    const uint64_t *first;
    size_t words;
    uint64_t times; /* That it comes, with every word changing by a constant. */
    uint64_t accesses;
    uint64_t work;
};

static const struct opening *opening_of(const sd3_session *session, uint64_t id)
{
    const struct opening *opening =
        id < session->steps.openings.capacity ? &session->steps.openings.items[id] : NULL;
    return opening && opening->steps ? opening : NULL;
}

/* False unless there is nothing but familiar accesses, constant work and one boundary. */
static bool measure_round(const sd3_session *session, struct round *round, size_t available)
{
    size_t boundaries = 0;
    for (size_t records = 0; records < MOST_RECORDS && round->words < available; records++) {
        const uint64_t *record = round->first + round->words;
        const struct opening *opening = opening_of(session, *record);
        if (!opening || boundaries > 1)
            return false;
        if (boundaries == 1 && *record == *round->first)
            return true;
        for (const struct step *step = opening->steps; step->action != ACTION_DONE; step++) {
            if (step->action == ACTION_ACCESS || step->action == ACTION_REREAD)
                round->accesses++;
            else if (step->action == ACTION_ITER)
                boundaries++;
            else if (step->action != ACTION_WORK || step->size_operand ||
                     __builtin_add_overflow(round->work, step->size + *record, &round->work))
                return false;
        }
        round->words += opening->words;
    }
    return false;
}

static uint64_t count_rounds(const struct round *round, uint64_t most)
{
    const uint64_t *first = round->first, *second = first + round->words,
                   *third = second + round->words;
    size_t same = 0, limit = (most - 2) * round->words;
    while (same < limit && third[same] + first[same] == 2 * second[same])
        same++;
    return 2 + same / round->words;
}

/* Whether the detector expects the step's access now, and so in every round. */
static bool is_predicted(const sd3_session *session, const struct round *round,
                         const struct step *step, const uint64_t *record,
                         const struct prediction *prediction)
{
    const uint64_t *operand = &record[step->address_operand];
    uint64_t first = step->address + *operand, change = operand[round->words] - *operand, last;
    if (prediction->recorded || prediction->size != step->width || prediction->address != first ||
        prediction->step != change ||
        __builtin_add_overflow((__int128_t)(int64_t)change * (round->times - 1), first, &last))
        return false;
    struct range extent = {min_u64(first, last)}, stretch;
    if (__builtin_add_overflow(max_u64(first, last), step->width - 1, &extent.last))
        return false;
    uint32_t channel = step->channel;
    bool is_watched =
        watch_around(&session->lane->watch, extent.first, &stretch) || extent.last > stretch.last;
    return (!is_watched || recall_channel(session, session->lane, step->id, extent, &channel)) &&
           prediction->site_and_kind == site_and_kind(channel, step->kind);
}

/* The end of the body's predictions, if the round meets each of them once. Otherwise NULL. */
static const struct prediction *match_body(const sd3_session *session, const struct round *round)
{
    const struct detector *detector = &session->lane->engine.detector;
    const struct prediction *prediction = detector->expected, *end = NULL;
    for (const uint64_t *record = round->first; record < round->first + round->words;) {
        const struct opening *opening = opening_of(session, *record);
        if (record[round->words] != *record)
            return NULL;
        for (const struct step *step = opening->steps; step->action != ACTION_DONE; step++) {
            if (step->action == ACTION_ITER) {
                end = prediction;
                prediction = detector->first;
            } else if (step->action != ACTION_WORK &&
                       !is_predicted(session, round, step, record, prediction++)) {
                return NULL;
            }
        }
        record += opening->words;
    }
    return end && end->size == 0 && prediction == detector->expected ? end : NULL;
}

static uint64_t room_below(uint64_t limit, uint64_t count)
{
    return limit - min_u64(limit, count);
}

const uint64_t *sd3i_run_steady(sd3_session *session, const uint64_t *record, const uint64_t *end)
{
    struct detector *detector = &session->lane->engine.detector;
    struct thread_tally *thread = &session->tally.thread;
    struct round round = {record, .times = 2};
    size_t available = (size_t)(end - record);
    if (!measure_round(session, &round, available))
        return record;
    uint64_t most =
        min_u64(available / round.words,
                min_u64(room_below(detector->quick_iterations, detector->iterations),
                        room_below(session->quick_iterations, thread->open_iterations)));
    /* Matching twice is cheaper than counting many rounds in vain. */
    if (most < FEWEST_ROUNDS || !match_body(session, &round))
        return record;
    round.times = count_rounds(&round, most);
    const struct prediction *body_end = match_body(session, &round);
    uint64_t work;
    if (!body_end || __builtin_mul_overflow(round.work, round.times, &work))
        return record;

    for (struct prediction *prediction = detector->first; prediction < body_end; prediction++)
        prediction->address += round.times * prediction->step;
    detector->iterations += round.times;
    thread->open_iterations += round.times;
    thread->accesses += round.times * round.accesses;
    tally_work(&session->tally, work);
    return record + round.times * round.words;
}
