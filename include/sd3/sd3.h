/*
 * sd3.h - a session: events go in, a profile comes out.
 *
 *     sd3_session *session;
 *     sd3_profile *profile;
 *
 *     sd3_session_create(NULL, &session);
 *     sd3_begin_loop(session, LOOP);
 *     for (size_t i = 1; i < n; i++) {
 *         sd3_iter(session);
 *         sd3_access(session, LOAD, SD3_READ, (uintptr_t)&a[i - 1], sizeof a[0]);
 *         sd3_access(session, STORE, SD3_WRITE, (uintptr_t)&a[i], sizeof a[0]);
 *     }
 *     sd3_end_loop(session);
 *     if (sd3_take_profile(session, &profile) != SD3_OK)
 *         puts(sd3_session_error(session));
 *
 * Errors stick. After the first, every call returns it and does nothing, so it is enough to check
 * sd3_take_profile. Arguments are borrowed for the call, and strings are copied. A null session
 * gives SD3_E_ARGUMENT.
 *
 * Threads. Sessions share nothing. Use each from one thread at a time, which need not always be the
 * same one; a repeat's block may use other sessions. Only sd3_cancel and sd3_memory_in_use may
 * overlap other calls, though not sd3_session_destroy. A call must return: no longjmp, exception or
 * pthread_cancel may cut it short.
 *
 * Signals. A handler may call those two, and no other. The library installs no handler, and its own
 * threads block every signal.
 *
 * Fork. The parent's sessions are not affected, and the child may create its own. Of those that it
 * inherits, it may use one that was not in a call:
 * - One that never started a thread, as with one job, is a full copy.
 * - Any other has lost its workers. No call hangs, but one that needs them fails with SD3_E_THREAD,
 *   as sd3_take_profile always does. sd3_session_destroy frees nothing.
 */
#ifndef SD3_SD3_H
#define SD3_SD3_H

#include <sd3/events.h>
#include <sd3/profile.h>
#include <sd3/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_JOBS 255u
#define SD3_MAX_SHARDS 65536u

typedef struct sd3_session sd3_session;

/** Both engines give the same profile. */
typedef enum sd3_engine {
    SD3_ENGINE_SD3 = 0,     /**< Strides, a point table and workers. */
    SD3_ENGINE_PAIRWISE = 1 /**< The plain baseline. It has no workers. */
} sd3_engine;

/**
 * Where a session gets all that it holds, which is all released by sd3_session_destroy. Profiles,
 * thread stacks and what lasts for one call are still the system's. Workers call these too,
 * possibly at the same time. They may call sd3_cancel, but must not otherwise use this session.
 */
typedef struct sd3_allocator {
    /** A block with that alignment, or NULL. It need not be zeroed.
        @param alignment  A power of two from 16 to 2 MiB. It need not divide @p size. */
    void *(*allocate)(void *context, size_t size, size_t alignment);
    /** @param size  As the block was asked for. */
    void (*release)(void *context, void *block, size_t size);
    void *context;
} sd3_allocator;

/** All zero gives the defaults. */
typedef struct sd3_options {
    sd3_engine engine;
    /** Workers. The calling thread is one of them, so 0 and 1 start no thread. */
    unsigned jobs;
    sd3_ref only_thread; /**< If set, other threads' events are passed over. */
    bool states; /**< Also count each loop's bytes by state. Every access then costs time. */
    /** Also find vectors, legal orders, contexts, witnesses and tasks. This costs more still. */
    bool nests;
    /** With a count above 1, only this share of the address space is analyzed, counted from 0.
        sd3_merge_profiles joins the shares. */
    uint32_t shard;
    uint32_t shard_count;
    /** In bytes, or 0 for none. A session that needs more stops with SD3_E_MEMORY_LIMIT. */
    uint64_t memory_limit;
    sd3_allocator allocator; /**< All zero for the system's. */
    SD3_ROOM(8);
} sd3_options;

/** How the engine did its work. Unlike a profile, this depends on the options. */
typedef struct sd3_statistics {
    uint64_t strided_bytes; /**< Bytes accessed that were analyzed as runs, not one by one. */
    uint64_t runs;          /**< Runs held now. */
    uint64_t run_splits;    /**< Times that a run was cut into pieces. */
    uint64_t run_merges;    /**< Times that two runs became one. */
    uint64_t point_lines;   /**< 64-byte lines in the point table now. */
    SD3_ROOM(8);
} sd3_statistics;

/**
 * @param options  NULL for the defaults.
 * @param session  Receives the session, or NULL on an error.
 * @retval SD3_E_ARGUMENT, SD3_E_LIMIT, SD3_E_MEMORY, SD3_E_MEMORY_LIMIT, SD3_E_THREAD
 */
SD3_API sd3_status sd3_session_create(const sd3_options *options, sd3_session **session);

/** Stops the workers and frees everything. NULL is fine. Profiles outlive their session. */
SD3_API void sd3_session_destroy(sd3_session *session);

/** The first error in words, or "" if there was none. Lasts as long as the session. */
SD3_API const char *sd3_session_error(const sd3_session *session);

/** The number of cores that this process may run on: a bound for a useful sd3_options.jobs. */
SD3_API unsigned sd3_available_cores(void);

/** Makes the session stop soon with SD3_E_CANCELLED, even in the middle of a long call. Any thread
    or signal handler may call it. NULL is fine. */
SD3_API void sd3_cancel(sd3_session *session);

/** The bytes that count against sd3_options.memory_limit now. Any thread may ask. */
SD3_API uint64_t sd3_memory_in_use(const sd3_session *session);

/** Opens an invocation of @p loop inside the current one. */
SD3_API sd3_status sd3_begin_loop(sd3_session *session, uint32_t loop);

/** Marks a boundary between iterations. Call it once an iteration, before or after the body. */
SD3_API sd3_status sd3_iter(sd3_session *session);

/** @param kind  SD3_READ or SD3_WRITE. An empty range is ignored. */
SD3_API sd3_status sd3_access(sd3_session *session, uint32_t site, sd3_event_kind kind,
                              uint64_t address, uint64_t size);

/** Closes the innermost invocation. */
SD3_API sd3_status sd3_end_loop(sd3_session *session);

/** Starts the life of an object made at @p site. Whatever the range held is forgotten. */
SD3_API sd3_status sd3_alloc(sd3_session *session, uint32_t site, uint64_t address, uint64_t size);

/** Ends the life of a range. A loop that frees what an earlier iteration used is serial. */
SD3_API sd3_status sd3_free(sd3_session *session, uint64_t address, uint64_t size);

/** Adds @p units of work, such as instructions executed, to the run and to every open loop. */
SD3_API sd3_status sd3_work(sd3_session *session, uint64_t units);

/** Reports a hazard at @p site. */
SD3_API sd3_status sd3_report_hazard(sd3_session *session, uint32_t site, sd3_hazard_kind kind);

/** Gives the innermost loop's counter: @p start after the next sd3_iter, and @p step more after
    each later one. This and the next two serve only sd3_options.nests. */
SD3_API sd3_status sd3_index(sd3_session *session, int64_t start, int64_t step);

/** Opens a call at @p site. */
SD3_API sd3_status sd3_call(sd3_session *session, uint32_t site);

/** Closes the latest open call at @p site in the innermost loop, if there is one.
    @param unwound  It did not return, but was left by an exception or a jump. */
SD3_API sd3_status sd3_return(sd3_session *session, uint32_t site, bool unwound);

/** Says that events are missing. Every later profile is incomplete. */
SD3_API sd3_status sd3_cut_short(sd3_session *session);

/** Makes the events from here on those of @p thread. The first is thread 0. */
SD3_API sd3_status sd3_switch_thread(sd3_session *session, uint32_t thread);

/** Forgets the current thread's past. Loops that it leaves open make the profile incomplete. */
SD3_API sd3_status sd3_end_thread(sd3_session *session);

/** Submits events in order, up to the first that is in error. */
SD3_API sd3_status sd3_submit(sd3_session *session, const sd3_event *events, size_t count);

/** Submits a whole invocation, at a cost that usually ignores its number of iterations. */
SD3_API sd3_status sd3_submit_strided_loop(sd3_session *session, const sd3_strided_loop *loop);

/** Submits a whole affine nest, at a cost that usually grows only with the rows that it touches. */
SD3_API sd3_status sd3_submit_nest(sd3_session *session, const sd3_nest *nest);

/** Submits a block of messages many times, usually at the cost of two. An error in the block may
    leave no profile to take. */
SD3_API sd3_status sd3_submit_repeat(sd3_session *session, const sd3_repeat *repeat);

/** Declares a pattern, once, before its first packed record. */
SD3_API sd3_status sd3_declare_pattern(sd3_session *session, uint32_t id,
                                       const sd3_pattern *pattern);

/**
 * Submits packed records, which is the quickest way to submit single accesses.
 *
 * @param taken  If NULL, a record that names no pattern, lacks operands or needs more loops than
 *               are open is an error. Otherwise the call stops before it, and this receives the
 *               number of words used; so a tracer can mix in records of its own.
 */
SD3_API sd3_status sd3_submit_packed(sd3_session *session, const uint64_t *words, size_t count,
                                     size_t *taken);

/** The invocations that the current thread has open; 0 if it is passed over. */
SD3_API size_t sd3_open_loops(const sd3_session *session);

/** Names a site, before or after its events. A second naming replaces the first, but the least
    `needed_by` that is not 0 stands. */
SD3_API sd3_status sd3_name_site(sd3_session *session, uint32_t site, const sd3_site_info *info);

/** Names a loop, before or after its events. A second naming replaces the first, but after one
    with SD3_LOOP_READ it can only clear the other flags and lower the levels. */
SD3_API sd3_status sd3_name_loop(sd3_session *session, uint32_t loop, const sd3_loop_info *info);

/**
 * Declares how @p loop uses a variable. Declaring one name twice, as for two copies of a loop,
 * joins the flags; if the roles, operators or steps differ, the worse of unknown and recurrence
 * stands.
 */
SD3_API sd3_status sd3_declare_variable(sd3_session *session, uint32_t loop,
                                        const sd3_variable_info *info);

/** States a fact about OpenMP code, before or after its events. @p pragma is any number that the
    facts of one pragma share. */
SD3_API sd3_status sd3_declare_openmp(sd3_session *session, uint32_t pragma,
                                      const sd3_openmp_info *info);

/** Describes a source file, before or after the sites and loops that name it. */
SD3_API sd3_status sd3_declare_source(sd3_session *session, const sd3_source_info *info);

/** Places a piece of code, before or after its events. A site may lie in several places. */
SD3_API sd3_status sd3_declare_code(sd3_session *session, const sd3_code_info *info);

/** Asks for verdicts under an assumption about a function or variable. Those that it improves are
    marked conditional. Dependences and hazards are reported all the same. */
SD3_API sd3_status sd3_assume(sd3_session *session, sd3_assumption_kind kind, const char *name);

/** Makes the call that @p message stands for. */
SD3_API sd3_status sd3_apply(sd3_session *session, const sd3_message *message);

/**
 * Takes the profile of the events so far. The session may go on. With loops open, the profile is
 * incomplete.
 *
 * @param profile  Receives a profile for sd3_profile_destroy, or NULL. After a refused event it
 *                 still receives the profile of the events before that, marked incomplete. After
 *                 SD3_E_MEMORY, SD3_E_MEMORY_LIMIT or SD3_E_CANCELLED it receives an incomplete one
 *                 with true dependences only, and without `states` and `nests`; the call first
 * frees most of the session, to make room.
 * @return The session's error, if it has one.
 */
SD3_API sd3_status sd3_take_profile(sd3_session *session, sd3_profile **profile);

/** How many accesses, `iter`, `begin` and `end` events it has taken, to show progress. */
SD3_API uint64_t sd3_events_so_far(const sd3_session *session);

/** Analyzes the current thread's events so far, then says how. */
SD3_API sd3_status sd3_get_statistics(sd3_session *session, sd3_statistics *statistics);

#ifdef __cplusplus
}
#endif

#endif
