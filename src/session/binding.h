/* binding.h - chooses the quickest way for a step that accesses, allocates or frees. */
#ifndef SD3_SESSION_BINDING_H
#define SD3_SESSION_BINDING_H

#include "session/session.h"

/* The general path has just taken this event of the step's, whose size is constant. */
void sd3i_promote_step(const sd3_session *session, struct step *step, const sd3_event *event);

/* The step has just been at this address. It is bound if it was in this page, or one next to it,
   the last time too. */
void sd3i_consider_binding(sd3_session *session, struct step *step, uint64_t address);

/* The read is about to be sent after all. */
void sd3i_review_rereading(sd3_session *session, struct step *step, uint64_t address);

static ALWAYS_INLINE bool has_its_slot(const sd3_session *session, const struct step *step,
                                       uint64_t address)
{
    return address == step->first && step->context == session->tally.thread.context &&
           step->reread.slot->ticket == step->reread.ticket;
}

#endif
