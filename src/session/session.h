/* session.h - what a session holds. Events pass validation, then the tally, then one engine. */
#ifndef SD3_SESSION_SESSION_H
#define SD3_SESSION_SESSION_H

#include "base/validate.h"
#include "engine/engine.h"
#include "engine/pairwise/pairwise.h"
#include "profile/tally.h"

#include <sd3/sd3.h>

struct sd3_session {
    /* The quick paths serve sites below this. It is 0 after an error, and with `pairwise`. */
    size_t quick_sites;
    /* They serve `iter` while the tally's open iterations are below this: 0 outside every loop, and
       in the same two cases. */
    uint64_t quick_iterations;
    struct tally tally;
    struct engine engine;      /* Unused with `pairwise`. */
    struct pairwise *pairwise; /* NULL with the sd3 engine. */

    struct refusal error;
    bool lost; /* The error left the tables unfit for a profile. */
};

/* Both record the first error, and return it. A refusal leaves the earlier events standing. */
sd3_status sd3i_session_refuse(sd3_session *session, struct refusal refusal);
sd3_status sd3i_session_fail(sd3_session *session, sd3_status status);

#endif
