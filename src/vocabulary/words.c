/* words.c - the names of the public enumerations. */
#include "base/compiler.h"

#include <sd3/nests.h>
#include <sd3/profile.h>
#include <sd3/regions.h>

#define WORD(words, index) ((size_t)(index) < COUNT_OF(words) ? (words)[index] : NULL)

const char *sd3_version(void)
{
    return SD3_VERSION;
}

const char *sd3_status_text(sd3_status status)
{
    switch (status) {
    case SD3_OK:
        return "no error";
    case SD3_END:
        return "end of the trace";
    case SD3_E_ARGUMENT:
        return "invalid argument";
    case SD3_E_UNBALANCED:
        return "event outside every loop";
    case SD3_E_RANGE:
        return "range leaves the address space";
    case SD3_E_LIMIT:
        return "input is past a limit";
    case SD3_E_MEMORY:
        return "out of memory";
    case SD3_E_THREAD:
        return "cannot start a worker thread";
    case SD3_E_IO:
        return "input or output failed";
    case SD3_E_SYNTAX:
        return "syntax error";
    case SD3_E_CORRUPT:
        return "input is corrupt";
    case SD3_E_TRUNCATED:
        return "trace is truncated";
    case SD3_E_VERSION:
        return "format is too new";
    case SD3_E_MISMATCH:
        return "profiles do not belong together";
    case SD3_E_MEMORY_LIMIT:
        return "the memory limit was reached";
    case SD3_E_CANCELLED:
        return "cancelled";
    }
    return "unknown status";
}

const char *sd3_dependence_type_name(sd3_dependence_type type)
{
    static const char *const words[] = {"RAW", "WAR", "WAW"};
    return WORD(words, type);
}

const char *sd3_verdict_name(sd3_verdict verdict)
{
    static const char *const words[] = {"parallel", "unknown", "renamable", "serial"};
    return WORD(words, verdict);
}

const char *sd3_pair_verdict_name(sd3_pair_verdict verdict)
{
    static const char *const words[] = {"unknown", "independent", "conflicting", "result-needed",
                                        "independent-where-watched"};
    return WORD(words, verdict);
}

const char *sd3_conflict_name(sd3_conflict_kind kind)
{
    static const char *const words[] = {"none", "dependence", "free", "hazard", "unwound"};
    return WORD(words, kind);
}

const char *sd3_hazard_name(sd3_hazard_kind kind)
{
    static const char *const words[] = {"early-exit",   "ordered-io",   "hidden-state", "untraced",
                                        "synchronizes", "thread-local", "late-free"};
    return WORD(words, kind);
}

const char *sd3_role_name(sd3_variable_role role)
{
    static const char *const words[] = {"unknown",   "counter",    "induction", "reduction",
                                        "temporary", "recurrence", "observed"};
    return WORD(words, role);
}

const char *sd3_operator_name(sd3_operator op)
{
    static const char *const words[] = {"none", "+", "*", "min", "max", "&", "|", "^", "&&", "||"};
    return WORD(words, op);
}

const char *sd3_remedy_name(sd3_remedy remedy)
{
    static const char *const words[] = {"none",          "clause", "assumed", "buffer-per-thread",
                                        "threadprivate", "copy",   "atomic",  "scan"};
    return WORD(words, remedy);
}

const char *sd3_form_name(sd3_loop_form form)
{
    static const char *const words[] = {"other", "for", "do"};
    return WORD(words, form);
}

const char *sd3_site_flag_name(unsigned bit)
{
    static const char *const words[] = {"variable", "watched", "static", "machine-code"};
    return WORD(words, bit);
}

const char *sd3_loop_flag_name(unsigned bit)
{
    static const char *const words[] = {"read",          "whole-body",  "unconditional",
                                        "machine-code",  "irreducible", "unsteady-start",
                                        "declared-apart"};
    _Static_assert((1 << COUNT_OF(words)) - 1 == SD3_LOOP_ALL_FLAGS, "each flag needs a word");
    return WORD(words, bit);
}

const char *sd3_clause_name(unsigned bit)
{
    static const char *const words[] = {"private", "firstprivate", "lastprivate", "linear",
                                        "reduction"};
    return WORD(words, bit);
}

const char *sd3_ran_name(unsigned bit)
{
    static const char *const words[] = {
        "unindexed",    "upward",        "downward",      "varied-step",  "varied-start",
        "varied-trips", "several-inner", "inner-twice",   "inner-never",  "own-reads",
        "own-writes",   "own-calls",     "several-outer", "receding-end", "heading-overwritten"};
    _Static_assert(1 << (COUNT_OF(words) - 1) == SD3_RAN_HEADING_OVERWRITTEN,
                   "each bit needs a word");
    return WORD(words, bit);
}

const char *sd3_variable_flag_name(unsigned bit)
{
    static const char *const words[] = {"live-after", "conditional", "floating",
                                        "unnameable", "exclusive",   "pointee",
                                        "mixed",      "wide",        "unsigned"};
    _Static_assert((1 << COUNT_OF(words)) - 1 == SD3_VARIABLE_ALL_FLAGS, "each flag needs a word");
    return WORD(words, bit);
}

const char *sd3_assumption_name(sd3_assumption_kind kind)
{
    static const char *const words[] = {"pure", "without"};
    return WORD(words, kind);
}

const char *sd3_obstacle_name(sd3_obstacle obstacle)
{
    static const char *const words[] = {
        "none",        "unclassified", "carries-value", "unnameable", "step", "partly-assigned",
        "other-names", "recursion",    "too-large",     "unreducible"};
    return WORD(words, obstacle);
}

const char *sd3_no_pragma_name(sd3_no_pragma cause)
{
    static const char *const words[] = {"none",  "form",  "assumption",  "copies-differ",
                                        "empty", "stack", "machine-code"};
    return WORD(words, cause);
}

const char *sd3_no_pragma_reason(sd3_no_pragma cause)
{
    static const char *const words[] = {
        [SD3_NO_PRAGMA_NONE] = "",
        [SD3_NO_PRAGMA_FORM] = "its form might not suit OpenMP, or it does not start its line",
        [SD3_NO_PRAGMA_ASSUMPTION] = "the code must first be changed to match the assumption",
        [SD3_NO_PRAGMA_COPIES_DIFFER] = "its compiled copies need different clauses",
        [SD3_NO_PRAGMA_EMPTY] = "OpenMP would not set its counter when it has no iteration",
        [SD3_NO_PRAGMA_STACK] = "its copies need a larger stack than threads usually have",
        [SD3_NO_PRAGMA_MACHINE_CODE] =
            "the verdict holds for the machine code, which the optimizer may have changed",
    };
    return WORD(words, cause);
}

const char *sd3_coverage_name(sd3_coverage coverage)
{
    static const char *const words[] = {"whole", "sometimes", "in-part"};
    return WORD(words, coverage);
}

const char *sd3_caution_name(unsigned bit)
{
    static const char *const words[] = {"rounding", "stack"};
    return WORD(words, bit);
}

const char *sd3_refusal_name(sd3_refusal_kind kind)
{
    static const char *const words[] = {"none",      "dependence", "imperfect",  "bounds",
                                        "variable",  "hazard",     "incomplete", "unwatched",
                                        "too-short", "no-counter", "pragma",     "distance"};
    return WORD(words, kind);
}

const char *sd3_note_name(unsigned bit)
{
    static const char *const words[] = {"rounding", "bounds", "assumed", "sink-ahead"};
    return WORD(words, bit);
}

const char *sd3_direction_name(uint32_t directions)
{
    static const char *const words[] = {"*", "<", "=", "<=", ">", "*", ">=", "*"};
    return words[directions % COUNT_OF(words)];
}

const char *sd3_outcome_name(sd3_outcome outcome)
{
    static const char *const words[] = {"confirmed", "undecided", "refuted"};
    return WORD(words, outcome);
}

const char *sd3_openmp_kind_name(sd3_openmp_kind kind)
{
    static const char *const words[] = {"pragma",        "loop",      "counter", "private",
                                        "linear",        "reduction", "section", "buffer",
                                        "threadprivate", "critical",  "ordered", "atomic"};
    return WORD(words, kind);
}

const char *sd3_openmp_flag_name(unsigned bit)
{
    static const char *const words[] = {
        "threads",   "lanes",      "teams",  "per-thread", "numbered",  "calls",
        "opaque",    "orphaned",   "first",  "last",       "inherited", "unset",
        "read-next", "used-later", "merged", "global",     "aliased",   "pointer"};
    return WORD(words, bit);
}
