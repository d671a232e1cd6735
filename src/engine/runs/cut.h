/* cut.h - dividing one stride into the strides that lie inside another and those that do not. */
#ifndef SD3_ENGINE_CUT_H
#define SD3_ENGINE_CUT_H

#include "base/array.h"
#include "engine/common/stride.h"

#include <sd3/status.h>

struct cut_piece {
    struct stride stride;
    bool inside;
};

/* All zero is ready for use; sd3i_free(pieces.items) releases it. */
struct cut {
    ARRAY_OF(struct cut_piece) pieces;
    size_t most;
    sd3_status status;
};

/*
 * Replaces the cut's pieces by a partition of `whole`. Every piece embeds in `whole`. Those inside
 * also embed in `knife`, and the others share no byte with it.
 *
 * @retval SD3_E_LIMIT  It takes more than `most` pieces.
 */
sd3_status sd3i_cut(struct cut *cut, const struct stride *whole, const struct stride *knife,
                    size_t most);

#endif
