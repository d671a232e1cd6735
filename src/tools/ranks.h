/*
 * ranks.h - sd3-replay as one of the ranks of an MPI job. Without a launcher, it is the only rank.
 *
 * The ranks meet twice: to agree that all can start, and to give rank 0 their profiles. Until then
 * their messages are held, so that rank 0 can print each one once.
 */
#ifndef SD3_TOOLS_RANKS_H
#define SD3_TOOLS_RANKS_H

#include <sd3/profile.h>

/* Call it first. False, after complaining, if this is a rank of a job that it cannot join. */
bool ranks_join(char **arguments);

unsigned own_rank(void);
unsigned rank_count(void);

/* Whether every rank has come this far. Unless `will_gather`, that is their last meeting. */
bool ranks_are_ready(bool will_gather);

/*
 * Every rank offers its shard, or NULL. Rank 0 merges them into `*profile`, or keeps what it can if
 * some are missing; with `keeps_own`, it takes none. The other ranks' `*profile` becomes NULL.
 *
 * False on rank 0, after complaining, unless it has merged them all.
 */
bool ranks_gather(sd3_profile **profile, bool keeps_own);

/* Call it last, however far the command came. Returns this rank's exit status: only rank 0 has one
   to tell, since launchers combine them. */
int ranks_leave(int status);

#endif
