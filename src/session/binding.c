#include "session/binding.h"

#include "session/dispatch.h"

enum {
    /* Binding costs as much as a few lookups. A step that roams tries it more rarely still. */
    PATIENCE = 8,
    ROAMING_PATIENCE = 64,
    /* Credit, in ops. */
    FULL_CREDIT = 400,
    COST_OF_SLOT = 32,
    COST_OF_SENDING = 6 /* A reread that could not be counted often follows an anchor's end. */
};

static unsigned op_kind_of(const struct step *step)
{
    return step->kind <= SD3_WRITE ? step->kind : op_for_lifetime(step->kind);
}

/* False if the step cannot be bound here. */
static bool find_channel(sd3_session *session, const struct step *step, uint64_t address,
                         struct range *stretch, uint32_t *channel)
{
    if (step->action == ACTION_LIFETIME)
        return !watch_around(&session->lane->watch, address, stretch);
    return !session_conclude(session,
                             sd3i_channel_around(session, step->id, address, stretch, channel));
}

static bool start_rereading(sd3_session *session, struct step *step, uint32_t channel,
                            struct range bytes)
{
    struct router *router = &session->lane->engine.router;
    bool is_new;
    struct reread *slot = sd3i_rereads_open(&router->rereads, &router->points, &router->runs.nest,
                                            channel, bytes, &is_new);
    if (!slot)
        return false;
    if (is_new)
        sd3i_steps_unbind_range(&session->steps, bytes);
    step->credit -= is_new ? COST_OF_SLOT : 0;
    step->action = ACTION_REREAD;
    step->reread.slot = slot;
    step->reread.ticket = slot->ticket;
    step->reread.counted = 0;
    sd3i_steps_bind(&session->steps, step, bytes, session->tally.thread.context);
    return true;
}

void sd3i_review_rereading(sd3_session *session, struct step *step, uint64_t address)
{
    struct engine *engine = &session->lane->engine;
    int64_t credit = step->credit + step->reread.counted - COST_OF_SENDING;
    step->credit = (int32_t)(credit < FULL_CREDIT ? credit : FULL_CREDIT);
    step->reread.counted = 0;
    if (step->credit > 0 && has_its_slot(session, step, address)) {
        sd3i_rereads_note(&engine->router.rereads, step->reread.slot, &engine->router.runs.nest);
        return;
    }
    sd3i_steps_unbind(&session->steps, step);
    step->action = ACTION_ACCESS;
}

void sd3i_consider_binding(sd3_session *session, struct step *step, uint64_t address)
{
    struct engine *engine = &session->lane->engine;
    struct points *points = &engine->router.points;
    bool stays = address / PAGE_BYTES - step->seen / PAGE_BYTES + 1 <= 2;
    bool is_fixed = address == step->seen;
    sd3i_steps_unbind(&session->steps, step);
    step->seen = address;
    step->patience = stays ? PATIENCE : ROAMING_PATIENCE;
    struct range held = range_of(address - address % PAGE_BYTES, PAGE_BYTES), stretch;
    bool is_dropped = is_foreign(&points->share, address);
    uint32_t channel = 0;
    if (!stays || engine_expects_stride(engine) ||
        !(is_dropped || sd3i_points_held_around(points, address, &held)) ||
        !find_channel(session, step, address, &stretch, &channel))
        return;
    stretch = (struct range){max_u64(held.first, stretch.first), min_u64(held.last, stretch.last)};
    if (is_dropped) {
        step->shortcut = (struct shortcut){.outbox = &points->nowhere};
        sd3i_steps_bind(&session->steps, step, stretch, session->tally.thread.context);
        return;
    }
    struct range bytes = range_of(address, step->width);
    if (step->kind == SD3_READ && is_fixed && step->credit > 0 && bytes.last <= stretch.last &&
        address % LINE_BYTES <= step->last_offset && start_rereading(session, step, channel, bytes))
        return;
    if (step->kind != SD3_READ && !sd3i_rereads_avoid(&engine->router.rereads, address, &stretch))
        return;
    step->shortcut = points_shortcut(points, points_page(points, address),
                                     access_fields(op_kind_of(step), channel, step->width));
    sd3i_steps_bind(&session->steps, step, stretch, session->tally.thread.context);
}

void sd3i_promote_step(const sd3_session *session, struct step *step, const sd3_event *event)
{
    bool is_access = event->kind <= SD3_WRITE;
    step->action = is_access ? ACTION_ACCESS : ACTION_LIFETIME;
    step->channel = is_access ? session->tally.uses.items[event->id].channel : 0;
    step->seen = event->address;
    step->credit = FULL_CREDIT;
    step->changed = event->kind == SD3_READ ? 0 : guard_mask(event->size);
    step->patience = PATIENCE;
    step->width = (uint8_t)event->size;
    step->last_offset = LINE_BYTES - step->width;
    step->fields = access_fields(op_kind_of(step), step->channel, event->size);
}
