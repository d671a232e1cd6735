/* orders.h - interchange, permutation and tiling. */
#ifndef SD3_ADVICE_LEGALITY_ORDERS_H
#define SD3_ADVICE_LEGALITY_ORDERS_H

#include "advice/legality/band.h"

/* Of the first two loops. */
sd3_ruling sd3i_judge_interchange(const struct band *nest);

/* False if memory ran out. */
bool sd3i_list_orders(const struct band *nest, sd3_nest_legality *legality);

/* Whether the loops are fully permutable. */
sd3_ruling sd3i_judge_tiling(const struct band *band);

#endif
