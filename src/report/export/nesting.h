/* nesting.h - which loops ran inside or around those that have threads, through calls too. */
#ifndef SD3_REPORT_EXPORT_NESTING_H
#define SD3_REPORT_EXPORT_NESTING_H

#include <sd3/ranking.h>

struct nesting {
    const sd3_profile *profile;
    uint32_t *first_nodes; /* Of each loop, by its place in the profile. 0 for none. */
    struct nesting_node *nodes;
    uint32_t *pending;
};

/* How one loop lies among the claimed ones. */
struct neighbours {
    const sd3_loop *around; /* One that it ran inside, or NULL. */
    const sd3_loop *within; /* One that ran inside it, or NULL. */
    bool is_ever_free;      /* It also ran inside none. */
    bool is_whole;          /* The tree has all its invocations. */
    uint32_t depth;         /* The fewest loops that it ran inside. */
};

/* False if memory ran out. It must be destroyed either way. */
bool sd3i_start_nesting(const sd3_profile *profile, struct nesting *nesting);
void sd3i_destroy_nesting(struct nesting *nesting);

/* Says that the loop has threads. All claims together take time linear in the tree. */
void sd3i_claim_loop(struct nesting *nesting, const sd3_loop *loop);

struct neighbours sd3i_find_neighbours(const struct nesting *nesting, const sd3_loop *loop);

#endif
