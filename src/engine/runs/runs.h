/*
 * runs.h - the past of every byte that the point table does not hold, as strides.
 *
 * A run is a stride whose elements share one history but for the iteration, which is affine in the
 * element. Runs share no byte with each other or with the point table, so each byte has exactly
 * one last write and one list of reads, as in a cell. Their extents may overlap, as columns do.
 */
#ifndef SD3_ENGINE_RUNS_H
#define SD3_ENGINE_RUNS_H

#include "engine/common/interval_tree.h"
#include "engine/common/share.h"
#include "engine/runs/readers.h"

#define NO_WRITER ((struct visit){.site = SITE_MASK})

enum {
    MOST_RUNS_KEPT_WHOLE = 1 << 14
};

struct run {
    struct interval interval;
    struct stride stride;
    struct visit writer;
    struct readers *readers;
    struct run *next_in_bucket;
    uint32_t crossings; /* By sweeps that met many runs, since one met few. */
    bool stands_in;     /* It has no place, and its width counts owned bytes that lie elsewhere. */
};

typedef ARRAY_OF(struct run *) run_list;

struct runs {
    struct interval *tree;
    struct run **buckets; /* A hash table by base, of `UINT64_MAX >> shift` + 1 chains. */
    unsigned shift;
    struct nest nest;
    struct records records; /* Its status is that of the runs. After an error they may be wrong. */
    size_t count;
    uint64_t splits;
    uint64_t merges;

    size_t tidy_at;              /* The count at which to merge next. */
    uint64_t effort;             /* Work on runs since the last merge, which pays for the next. */
    uint64_t patience;           /* Runs for sweeps to meet before one tries a merge of its own. */
    ARRAY_OF(uint64_t) absorbed; /* A bit, by hash, for the base of each run that it absorbed. */
    size_t count_after_merge;
    uint64_t regrets;             /* Runs that have since been made there again. */
    run_list found;               /* What the last search found. */
    ARRAY_OF(uint32_t) kept_span; /* By site, while readers are thinned. Otherwise 0. */

    struct share share;
    struct stride measured; /* The last whose portion was needed. */
    struct portion portion;
};

/* Shown a part of a run that is about to be forgotten. */
typedef void run_part_visitor(void *context, struct run *run, const struct stride *part);

/* False if memory ran out; sd3i_runs_destroy is needed either way. */
bool sd3i_runs_init(struct runs *runs, struct share share);
void sd3i_runs_destroy(struct runs *runs);

/* Leaves only the records fit for use. */
void sd3i_runs_free_all(struct runs *runs);

/* Lists in `found`, ascending, the runs whose extents overlap the range. False if there are more
   than `most`. */
bool sd3i_runs_search(struct runs *runs, struct range range, size_t most);

/* Adds a run over bytes that no other will cover. It has the past that `parent`, if any, has for
   them; then the stride must embed in the parent's. NULL if memory ran out. */
struct run *sd3i_runs_add(struct runs *runs, const struct stride *stride, const struct run *parent);

/* A run is taken out of the tree before its pieces are added, and freed after. */
void sd3i_runs_detach(struct runs *runs, struct run *run);
void sd3i_run_free(struct run *run);

/* Gives a run other bytes, with the same base and visits. */
void sd3i_runs_reshape(struct runs *runs, struct run *run, struct stride stride);

/* Removes the range from every run, after showing each part to `visit`, if given. */
void sd3i_runs_remove(struct runs *runs, struct range range, run_part_visitor *visit,
                      void *context);

/* Cuts a run down to a piece that embeds in it and has its base. */
void sd3i_runs_shorten(struct runs *runs, struct run *run, const struct stride *piece);

/* Brings a run's visits up to date. If all bytes of its extent then share one past, it becomes a
   single element, which can be cut in any direction. */
void sd3i_run_simplify(struct runs *runs, struct run *run);

static inline struct run **runs_bucket(const struct runs *runs, uint64_t base)
{
    return &runs->buckets[hash_u64(base) >> runs->shift];
}

/* The run with this base, or NULL. */
static inline struct run *runs_at(const struct runs *runs, uint64_t base)
{
    struct run *run = *runs_bucket(runs, base);
    while (run && run->stride.base != base)
        run = run->next_in_bucket;
    return run;
}

/* The word of `absorbed`, which must not be empty, for a base, and its bit there. */
static inline uint64_t *runs_absorbed_word(const struct runs *runs, uint64_t base, uint64_t *bit)
{
    uint64_t hash = hash_u64(base ^ base >> 7);
    *bit = UINT64_C(1) << (hash >> 26 & 63);
    return &runs->absorbed.items[(hash >> 32) * runs->absorbed.count >> 32];
}

/* As sd3i_readers_thin. */
static inline void run_thin_readers(struct runs *runs, struct run *run, uint64_t present)
{
    sd3i_readers_thin(run->readers, &runs->nest, runs->kept_span.items, present);
}

static inline bool run_has_writer(const struct run *run)
{
    return run->writer.site != NO_WRITER.site;
}

/* A run's writer, present or not, then its readers. */
static inline size_t run_visit_count(const struct run *run)
{
    return 1 + readers_count(run->readers);
}

static inline struct visit *run_visit(struct run *run, size_t index)
{
    return index == 0 ? &run->writer : &run->readers->visits[index - 1];
}

/* The visit as a piece of its run sees it. */
static inline struct visit visit_of_piece(const struct visit *visit, const struct stride *piece,
                                          struct embedding embedding)
{
    return (struct visit){visit->site, visit->node, visit_iteration(visit, embedding.first),
                          piece->count > 1 ? visit->slope * embedding.slope : 0};
}

/* The stride's bytes that are not foreign, modulo 2^64. */
static inline uint64_t runs_owned_bytes(const struct runs *runs, const struct stride *stride)
{
    return UNLIKELY(share_is_partial(&runs->share)) ? sd3i_share_bytes(&runs->share, stride)
                                                    : stride->count * stride->width;
}

/* Whether the stride is foreign, and not worth keeping. While runs are few, they are kept whole so
   that they merge and are cut as those of a regular program should be. */
static inline bool runs_pass_over(const struct runs *runs, const struct stride *stride)
{
    return runs->count > MOST_RUNS_KEPT_WHOLE && is_foreign_stride(&runs->share, stride);
}

static inline void runs_out_of_memory(struct runs *runs)
{
    sd3i_records_fail(&runs->records, SD3_E_MEMORY);
}

#endif
