/*
 * events.h - the vocabulary that tracers, traces and sessions share.
 *
 * A tracer numbers its own sites and loops, from 0 and reasonably densely. Naming them is optional.
 * In every struct here, zero or NULL means "not known" or "none".
 */
#ifndef SD3_EVENTS_H
#define SD3_EVENTS_H

#include <sd3/status.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SD3_MAX_SITES 4000000u                  /**< Site ids are below this. */
#define SD3_MAX_LOOPS 500000u                   /**< Loop ids are below this. */
#define SD3_MAX_DEPTH 1000000u                  /**< Invocations open at once. */
#define SD3_MAX_ACCESS_SIZE (UINT64_C(1) << 48) /**< Bytes in one read or write. */
#define SD3_MAX_ITERATIONS (UINT64_C(1) << 40)  /**< Summed over the open invocations. */
#define SD3_MAX_STREAMS 4096u                   /**< Streams in one strided loop. */
#define SD3_MAX_NEST_DEPTH 8u                   /**< Loops around one event of a nest. */
#define SD3_MAX_NEST_EVENTS 8192u               /**< Events written out in one nest. */
#define SD3_MAX_NEST_TRIPS (UINT64_C(1) << 50)  /**< Of one loop of a nest, in all. */
#define SD3_MAX_PATTERNS 64000000u              /**< Pattern ids are below this. */
#define SD3_MAX_PATTERN_EVENTS 128u             /**< Events in one pattern. */
#define SD3_MAX_OPERANDS 256u                   /**< Operands of one pattern. */
#define SD3_MAX_VARIABLES 4096u                 /**< Variables declared for one loop. */
#define SD3_MAX_TEXT 65535u                     /**< Bytes in one name or path. */
#define SD3_MAX_THREADS 1000000u                /**< Thread ids are below this. */

/** An optional site or loop: SD3_REF(id), or 0 for none. */
typedef uint32_t sd3_ref;
#define SD3_REF(id) ((sd3_ref)(id) + 1)
#define SD3_REF_ID(ref) ((uint32_t)(ref) - 1)

/** What an event is, and the fields of sd3_event that it uses. New kinds are appended. */
typedef enum sd3_event_kind {
    SD3_READ = 0,      /**< id: site; address; size. */
    SD3_WRITE = 1,     /**< id: site; address; size. */
    SD3_ITER = 2,      /**< A boundary between iterations of the innermost loop. */
    SD3_BEGIN = 3,     /**< id: loop. Opens an invocation. */
    SD3_END_LOOP = 4,  /**< Closes the innermost invocation. */
    SD3_ALLOC = 5,     /**< id: site; address; size. A new object: the range has no past. */
    SD3_FREE = 6,      /**< address; size. The range's life ends and its past is forgotten. */
    SD3_WORK = 7,      /**< size: units of work, such as instructions, since the last SD3_WORK. */
    SD3_HAZARD = 8,    /**< id: site; size: an sd3_hazard_kind. */
    SD3_CUT_SHORT = 9, /**< Events are missing, so the profile is incomplete. */
    /** id: the thread that makes the events from here on; at first it is thread 0. Each thread has
        its own open loops and its own past, so no dependence joins two threads. */
    SD3_THREAD = 10,
    SD3_THREAD_END = 11, /**< The current thread's past is forgotten, and its memory is freed. */
    /** The thread has run on unwatched, by design. Its open loops are never parallel, and any
        variable may be read in a gap. Before or just after a loop next begins, repeat the SD3_ALLOC
        of each variable that it declares, unless that is static or was made since the gap. */
    SD3_GAP = 12,
    /** The same, but no SD3_ALLOC or SD3_FREE is missing, so none need be repeated. */
    SD3_ACCESS_GAP = 13,
    /** id: loop. It also ran in a gap, so its other invocations cannot make it parallel. */
    SD3_UNWATCHED = 14,
    /** The innermost loop's counter is `address` after the next SD3_ITER, and each later one adds
        `size`. Both are signed. Send it right after SD3_BEGIN. This and the next two serve only
        sd3_options.nests, and change nothing else in a profile. */
    SD3_INDEX = 15,
    /** id: the site of a call, whose `variable` is the callee. An SD3_ITER or SD3_END_LOOP
     *unwinds* the calls that are still open in its loop. */
    SD3_CALL = 16,
    /** id: the site. Closes its latest open call in the innermost loop, and unwinds the calls in
        that one; without such a call it does nothing. size: 1 if that one is unwound too. */
    SD3_RETURN = 17
} sd3_event_kind;

/** Fields that a kind does not use are ignored; set them to zero, as later versions may use them.
 */
typedef struct sd3_event {
    uint32_t kind; /**< An sd3_event_kind. */
    uint32_t id;
    uint64_t address;
    uint64_t size;
} sd3_event;

/** Something other than a dependence that keeps loops from being parallel. */
typedef enum sd3_hazard_kind {
    SD3_HAZARD_EARLY_EXIT = 0,   /**< The innermost loop is being left early: it is serial. */
    SD3_HAZARD_ORDERED_IO = 1,   /**< Input or output: every open loop is serial. */
    SD3_HAZARD_HIDDEN_STATE = 2, /**< A library's own state: every open loop is serial. */
    SD3_HAZARD_UNTRACED = 3, /**< Code that the tracer cannot see: every open loop is unknown. */
    SD3_HAZARD_SYNCHRONIZES = 4, /**< Meets another thread: every open loop is serial. */
    /** Names a variable of which other threads have their own: every open loop is unknown. */
    SD3_HAZARD_THREAD_LOCAL = 5,
    /** Found by the analysis, never submitted: the loop frees what the site accessed in an earlier
        iteration. */
    SD3_HAZARD_LATE_FREE = 6
} sd3_hazard_kind;

typedef enum sd3_operator {
    SD3_OP_NONE = 0,
    SD3_OP_ADD,
    SD3_OP_MULTIPLY,
    SD3_OP_MIN,
    SD3_OP_MAX,
    SD3_OP_BIT_AND,
    SD3_OP_BIT_OR,
    SD3_OP_BIT_XOR,
    SD3_OP_AND,
    SD3_OP_OR
} sd3_operator;

/** A site that makes SD3_ALLOC events stands for an object. Name it before its first. */
enum {
    /** The object is a variable that a loop may declare, so reads of its first value are tracked.
     */
    SD3_SITE_VARIABLE = 1 << 0,
    /** Accesses to the variable are also recognized by their address, which costs a little time.
        Set it if a loop passes the address on. */
    SD3_SITE_WATCHED = 1 << 1,
    SD3_SITE_STATIC = 1 << 2, /**< The object lasts as long as the program. */
    /** Of a call: it begins once its arguments are evaluated, so its statement may not be safe as a
        task. */
    SD3_SITE_MACHINE_CODE = 1 << 3
};

typedef struct sd3_site_info {
    const char *name;
    const char *file;
    const char *function;
    const char *variable; /**< What is accessed or allocated; for a hazard, what is called. */
    uint32_t line;
    uint32_t column;

    uint32_t flags; /**< SD3_SITE_ bits. */
    sd3_ref object; /**< The object through whose name the access goes. */
    sd3_ref loop;   /**< The innermost loop in whose own text that name is evaluated. */
    /** The access is the read or the write of `x = x op e`, whose old and new values have no other
        use, and where e does not depend on x. */
    sd3_operator update;
    /** Of a call: its result may be used before so many more of the caller's calls have returned.
        With 1 it overlaps none. 0 if it has no result, or that is never used. */
    uint32_t needed_by;
    SD3_ROOM(2);
} sd3_site_info;

/** The directive that can be pasted above a loop. */
typedef enum sd3_loop_form {
    SD3_FORM_OTHER = 0,     /**< None: OpenMP cannot take the loop as it is written. */
    SD3_FORM_C_FOR = 1,     /**< A canonical `for` of C or C++. */
    SD3_FORM_FORTRAN_DO = 2 /**< A counted `do` of Fortran. */
} sd3_loop_form;

enum {
    /** The tracer has read the loop's text, so a flag or a level that is absent means "no". */
    SD3_LOOP_READ = 1 << 0,
    SD3_LOOP_WHOLE_BODY = 1 << 1, /**< It is all that its parent's body has. */
    /** It is entered in each iteration of its parent, and left only by its own test. */
    SD3_LOOP_UNCONDITIONAL = 1 << 2,
    /** It was found in optimized machine code, so its verdict need not hold for the source. */
    SD3_LOOP_MACHINE_CODE = 1 << 3,
    SD3_LOOP_IRREDUCIBLE = 1 << 4, /**< A cycle with several entries. It is never parallel. */
    /** What it evaluates once, as it begins, may have an effect or read what the loop assigns. */
    SD3_LOOP_UNSTEADY_START = 1 << 5,
    SD3_LOOP_DECLARED_APART = 1 << 6, /**< A statement in its parent's body declares its counter. */
    SD3_LOOP_ALL_FLAGS = (1 << 7) - 1,
    /** These stand if any naming of the loop has them, and the others only if all do. */
    SD3_LOOP_DOUBTS = SD3_LOOP_MACHINE_CODE | SD3_LOOP_IRREDUCIBLE | SD3_LOOP_UNSTEADY_START |
                      SD3_LOOP_DECLARED_APART
};

typedef struct sd3_loop_info {
    const char *name;
    const char *file;
    const char *function;
    uint32_t line;
    uint32_t column;
    sd3_loop_form form;
    sd3_ref parent; /**< The innermost loop whose own text holds this one. */
    uint32_t flags; /**< SD3_LOOP_ bits. */
    /** Its start, bound and step do not change in so many loops around it, from its parent out. */
    uint32_t fixed_levels;
    /** In so many its step does not change, and its start and bound are affine in their counters,
        or the greatest or least of such values. */
    uint32_t affine_levels;
    SD3_ROOM(2);
} sd3_loop_info;

/** How a loop uses a variable that it assigns. */
typedef enum sd3_variable_role {
    SD3_ROLE_UNKNOWN = 0,    /**< The tracer could not tell. */
    SD3_ROLE_COUNTER = 1,    /**< The loop's own counter. */
    SD3_ROLE_INDUCTION = 2,  /**< Changes by the same step in every iteration. */
    SD3_ROLE_REDUCTION = 3,  /**< Only updated, by one operator; no other use in the loop. */
    SD3_ROLE_TEMPORARY = 4,  /**< No iteration reads a value from an earlier one. */
    SD3_ROLE_RECURRENCE = 5, /**< Carries any other value between iterations. */
    SD3_ROLE_OBSERVED = 6    /**< It is in memory, and its accesses will tell. */
} sd3_variable_role;

enum {
    SD3_VARIABLE_LIVE_AFTER = 1 << 0,  /**< Its value may be read after the loop. */
    SD3_VARIABLE_CONDITIONAL = 1 << 1, /**< Some iterations may not assign it. */
    SD3_VARIABLE_FLOATING = 1 << 2,    /**< It has a floating-point type. */
    SD3_VARIABLE_UNNAMEABLE = 1 << 3,  /**< No clause can name it: a member, or out of scope. */
    /** No pointer to it from before the loop can be used in the loop. */
    SD3_VARIABLE_EXCLUSIVE = 1 << 4,
    /** It is an element or section, such as `p[0:1]`, that a name leads to. Its object need not
        allocate, and only a reduction can cover it. If CONDITIONAL, it may not always exist. */
    SD3_VARIABLE_POINTEE = 1 << 5,
    /** It is not just numbers of one type, so no reduction can name it: a struct, say. */
    SD3_VARIABLE_MIXED = 1 << 6,
    /** An induction of 64 bits, such as a pointer. In C its clause gives the step as a `long`. */
    SD3_VARIABLE_WIDE = 1 << 7,
    SD3_VARIABLE_UNSIGNED = 1 << 8, /**< A counter of an unsigned type. */
    SD3_VARIABLE_ALL_FLAGS = (1 << 9) - 1
};

/**
 * A variable that outlives an iteration, and that a loop may assign.
 *
 * One in a register makes no events, so its role is taken on trust. One in memory has an object.
 * Its role is SD3_ROLE_OBSERVED, or a counter or an induction as far as the loop's own text shows,
 * and it gets a clause only where the events bear that out.
 */
typedef struct sd3_variable_info {
    const char *name; /**< As a clause would spell it. */
    /** Of an induction: an expression in the source's terms. Of a section: its length, in decimal.
        Of a C counter: the loop's test, which starts or ends with the name, as in `j < n - 1`. */
    const char *step;
    sd3_variable_role role;
    sd3_operator
        op; /**< Of a reduction, or of a recurrence that would be one if it were not used. */
    uint32_t flags;      /**< SD3_VARIABLE_ bits. */
    uint32_t write_line; /**< Where the loop assigns it, in the loop's file. */
    uint32_t read_line;  /**< Where the loop reads the carried value. */
    sd3_ref object;      /**< None if it is in a register. */
    SD3_ROOM(2);
} sd3_variable_info;

/** What a fact about OpenMP code states. A range runs from line:column to end_line:end_column. */
typedef enum sd3_openmp_kind {
    /** A loop directive. name: its text; value: its `safelen`. The facts up to SD3_OPENMP_BUFFER
        belong to the pragma that has their id. */
    SD3_OPENMP_PRAGMA = 0,
    SD3_OPENMP_LOOP = 1, /**< The range of a loop that it divides, outermost first. */
    /** This and the next three: each thread has a copy of `name`, declared at line:column. */
    SD3_OPENMP_COUNTER = 2,
    SD3_OPENMP_PRIVATE = 3,   /**< detail: "conditional", if `lastprivate` says so. */
    SD3_OPENMP_LINEAR = 4,    /**< detail: the step. */
    SD3_OPENMP_REDUCTION = 5, /**< value: an sd3_operator. */
    /** A reduction on the elements of `name`, which are updated in place. value: an sd3_operator;
        detail: a variable that is written on this line if an index is outside the section. */
    SD3_OPENMP_SECTION = 6,
    SD3_OPENMP_BUFFER = 7,        /**< `name` points to a block that the thread allocated. */
    SD3_OPENMP_THREADPRIVATE = 8, /**< In the range, `name` is the thread's own. */
    SD3_OPENMP_CRITICAL = 9,      /**< The range is a critical section called `name`. */
    SD3_OPENMP_ORDERED = 10,      /**< The range is `ordered`. value: its pragma's line. */
    SD3_OPENMP_ATOMIC = 11        /**< Accesses in the range are atomic. */
} sd3_openmp_kind;

/** "Assigned" means by the pragma's loop. */
enum {
    SD3_OPENMP_THREADS = 1 << 0, /**< Pragma: iterations go to different threads. */
    SD3_OPENMP_LANES = 1 << 1,   /**< Pragma: to SIMD lanes. */
    SD3_OPENMP_TEAMS = 1 << 2,   /**< Pragma: to teams, which share no critical section. */
    /** Pragma: a pointer may differ between threads. Copy: an object that may own memory. */
    SD3_OPENMP_PER_THREAD = 1 << 3,
    SD3_OPENMP_NUMBERED = 1 << 4, /**< Pragma: its loop may use the thread's number. */
    SD3_OPENMP_CALLS = 1 << 5,    /**< The pragma's loop, or the range, calls the program. */
    /** The run cannot show what it does. Of a range: other code may have the same place. */
    SD3_OPENMP_OPAQUE = 1 << 6,
    SD3_OPENMP_ORPHANED = 1 << 7,    /**< Range: it is in the text of no other construct. */
    SD3_OPENMP_FIRST = 1 << 8,       /**< Copy: it starts with the original's value. */
    SD3_OPENMP_LAST = 1 << 9,        /**< Copy: its last value goes to the original. */
    SD3_OPENMP_INHERITED = 1 << 10,  /**< Copy: it belongs to the enclosing parallel region. */
    SD3_OPENMP_UNSET = 1 << 11,      /**< Copy: it is read, and nothing assigns it. */
    SD3_OPENMP_READ_NEXT = 1 << 12,  /**< Copy: assigned, and the same block then reads the name. */
    SD3_OPENMP_USED_LATER = 1 << 13, /**< Copy: assigned, and later code may read the name. */
    SD3_OPENMP_MERGED = 1 << 14,     /**< Copy: later code uses it under `critical` or `atomic`. */
    SD3_OPENMP_GLOBAL = 1 << 15,     /**< Copy: assigned, and the original is global. */
    SD3_OPENMP_ALIASED = 1 << 16,    /**< Copy: assigned, and a pointer may lead to the original. */
    SD3_OPENMP_POINTER = 1 << 17,    /**< It is about what `name` points to, not `name` itself. */
    SD3_OPENMP_ALL_FLAGS = (1 << 18) - 1
};

/** One fact about OpenMP code that runs serially. It meets sites and loops by their places. */
typedef struct sd3_openmp_info {
    const char *name;
    const char *file;
    const char *detail;
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t end_column;
    sd3_openmp_kind kind;
    uint32_t value;
    uint32_t flags; /**< SD3_OPENMP_ bits. */
    SD3_ROOM(2);
} sd3_openmp_info;

/** The digest of a file whose compiled text cannot be known. Reports do not quote it. */
#define SD3_UNMATCHED_MD5 "00000000000000000000000000000000"

/** A source file as it was compiled, so that reports can find it and tell whether it has changed.
    One that is declared with two digests gets SD3_UNMATCHED_MD5. */
typedef struct sd3_source_info {
    const char *file;      /**< As sites and loops name it. */
    const char *directory; /**< Where a relative `file` starts. */
    const char *md5;       /**< Of its bytes, as 32 lower-case hex digits. */
    SD3_ROOM(2);
} sd3_source_info;

/**
 * Where a piece of code lies, so that a profile can say which of it a loop could reach and never
 * ran. A *routine* is a compiled function; a tracer numbers them from 1, below SD3_MAX_SITES.
 */
typedef struct sd3_code_info {
    /** It has run once this site makes an access or a hazard, or is declared with `ran`. Code with
        no site only gives the routine of a loop, or a call that may have run. */
    sd3_ref site;
    sd3_ref loop;     /**< The innermost loop whose own text holds it. */
    uint32_t routine; /**< The one that holds it. */
    uint32_t callee;  /**< One that it calls. */
    uint32_t ran;     /**< 1 to say that the site has run, though no event shows it. */
    SD3_ROOM(1);
} sd3_code_info;

/** An access that iteration k (from 0) of a strided loop makes at `address + k * step`. */
typedef struct sd3_stream {
    uint32_t kind; /**< SD3_READ or SD3_WRITE. */
    uint32_t site;
    uint64_t address;
    uint64_t size;
    int64_t step;
} sd3_stream;

/** For a strided loop that the source does not show, such as an array assignment's. It has no
    begin, iter or end, so its accesses lie in the current iteration of the loop around it. */
#define SD3_NO_LOOP UINT32_MAX

/** Stands for: begin; `iterations` times (iter; each stream in order); work; end. */
typedef struct sd3_strided_loop {
    uint32_t loop;
    uint32_t stream_count;
    const sd3_stream *streams;
    uint64_t iterations;
    uint64_t work; /**< Of the whole invocation. */
} sd3_strided_loop;

/**
 * An event of a nest, written once for all the times that it happens.
 *
 * - SD3_BEGIN. id: loop; size: the work of all its invocations, but for inner loops'.
 * - SD3_ITER. size: trips. The events from here to the loop's end happen so many times.
 * - SD3_END_LOOP.
 * - SD3_READ or SD3_WRITE. id: site; address; size; steps.
 * - SD3_INDEX. address; size; steps, which move the address.
 * - SD3_CALL and SD3_RETURN. id: site.
 *
 * Each loop has one SD3_ITER. What precedes it, such as a first test, happens once an invocation.
 */
typedef struct sd3_nest_event {
    uint32_t kind;
    uint32_t id;
    uint64_t address; /**< In the first trip of every loop around it. */
    uint64_t size;
    /** What each further trip of the loops around it adds to the address, outermost first. It is 0
        for a loop that does not repeat the event, and past the innermost. */
    int64_t steps[SD3_MAX_NEST_DEPTH];
} sd3_nest_event;

/** One whole invocation, from its SD3_BEGIN to its SD3_END_LOOP, with all the loops inside it. */
typedef struct sd3_nest {
    const sd3_nest_event *events;
    size_t count;
} sd3_nest;

/** An event whose address and size are each a constant plus an operand, modulo 2^64. Operands are
    numbered from 1, and 0 is none. It is no thread event, and a hazard's kind has no operand. */
typedef struct sd3_pattern_event {
    uint32_t kind;
    uint32_t id;
    uint32_t address_operand;
    uint32_t size_operand;
    uint64_t address;
    uint64_t size;
} sd3_pattern_event;

/**
 * Events that always come together, such as those of a basic block. A *packed record* stands for
 * them: the pattern's id and then its operands, a 64-bit word each.
 */
typedef struct sd3_pattern {
    const sd3_pattern_event *events;
    uint32_t event_count; /**< At least 1. */
    uint32_t operand_count;
    /** For library code that is blamed on its caller. If this operand holds the id of a declared
        pattern, accesses and allocations take the id of that one's first event as their site. */
    uint32_t site_operand;
} sd3_pattern;

struct sd3_message;
typedef sd3_status sd3_receiver(void *target, const struct sd3_message *message);

/**
 * Stands for a *block* of messages, so many times over.
 *
 * It costs about two blocks if the block is one or two whole iterations of the innermost loop, each
 * starting with its SD3_ITER, and has no declaration, gap or thread event. Repeats may nest.
 */
typedef struct sd3_repeat {
    uint64_t times; /**< At most SD3_MAX_ITERATIONS. */
    /** Gives `receive` the block, with the same events at each call. It stops at the first error,
        and returns it. It must not call the session or the writer in any other way. */
    sd3_status (*play)(void *context, sd3_receiver *receive, void *target);
    void *context;
} sd3_repeat;

typedef enum sd3_message_kind {
    SD3_MESSAGE_EVENTS = 0,
    SD3_MESSAGE_STRIDED_LOOP = 1,
    SD3_MESSAGE_SITE = 2,
    SD3_MESSAGE_LOOP = 3,
    SD3_MESSAGE_VARIABLE = 4,
    SD3_MESSAGE_OPENMP = 5,
    SD3_MESSAGE_NEST = 6,
    SD3_MESSAGE_PATTERN = 7,
    SD3_MESSAGE_PACKED = 8,
    SD3_MESSAGE_REPEAT = 9,
    SD3_MESSAGE_SOURCE = 10,
    SD3_MESSAGE_CODE = 11
} sd3_message_kind;

/** Anything that a tracer can say: the unit that traces store and sessions apply. */
typedef struct sd3_message {
    sd3_message_kind kind;
    uint32_t id; /**< The site, loop or pattern, the variable's loop, or the fact's pragma. */
    union {
        struct {
            const sd3_event *items;
            size_t count;
        } events;
        sd3_strided_loop strided_loop;
        sd3_nest nest;
        sd3_repeat repeat;
        sd3_pattern pattern;
        struct {
            const uint64_t *words; /**< Whole records. */
            size_t count;
        } packed;
        sd3_site_info site;
        sd3_loop_info loop;
        sd3_variable_info variable;
        sd3_openmp_info openmp;
        sd3_source_info source;
        sd3_code_info code;
        SD3_ROOM(12);
    } as;
} sd3_message;

#ifdef __cplusplus
}
#endif

#endif
