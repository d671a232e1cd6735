/* words.h - the names of each public enumeration as a `vocabulary`, such as verdict_word. */
#ifndef SD3_REPORT_LOAD_WORDS_H
#define SD3_REPORT_LOAD_WORDS_H

#include <sd3/locality.h>

#define DEFINE_WORDS(topic, type)                          \
    static inline const char *topic##_word(unsigned value) \
    {                                                      \
        return sd3_##topic##_name((type)value);            \
    }

DEFINE_WORDS(assumption, sd3_assumption_kind)
DEFINE_WORDS(conflict, sd3_conflict_kind)
DEFINE_WORDS(coverage, sd3_coverage)
DEFINE_WORDS(dependence_type, sd3_dependence_type)
DEFINE_WORDS(form, sd3_loop_form)
DEFINE_WORDS(hazard, sd3_hazard_kind)
DEFINE_WORDS(movement, sd3_movement)
DEFINE_WORDS(no_pragma, sd3_no_pragma)
DEFINE_WORDS(obstacle, sd3_obstacle)
DEFINE_WORDS(openmp_kind, sd3_openmp_kind)
DEFINE_WORDS(operator, sd3_operator)
DEFINE_WORDS(outcome, sd3_outcome)
DEFINE_WORDS(pair_verdict, sd3_pair_verdict)
DEFINE_WORDS(refusal, sd3_refusal_kind)
DEFINE_WORDS(remedy, sd3_remedy)
DEFINE_WORDS(role, sd3_variable_role)
DEFINE_WORDS(verdict, sd3_verdict)

#endif
