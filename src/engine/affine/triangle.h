/*
 * triangle.h - reading a triangle by columns, analyzed as if by rows.
 *
 * A factorization reads its finished rows column by column. Each column would cross a run for every
 * row. But where nothing writes those bytes meanwhile, the order of the reads does not matter.
 */
#ifndef SD3_ENGINE_TRIANGLE_H
#define SD3_ENGINE_TRIANGLE_H

#include "engine/affine/member.h"
#include "engine/routing/effect.h"

/* The member is ragged, and meets no write. False, with nothing done, if it is no such read. */
bool sd3i_analyze_triangle(struct fitter *fitter, struct router *router,
                           const struct member *member, const struct position *position);

#endif
