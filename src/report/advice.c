#include "report/advice.h"

#include "report/formats.h"

static void say_clauses(struct page *page, const sd3_loop *loop)
{
    if (loop->clause_count)
        sd3i_say_line(page, "given");
    for (size_t i = 0; i < loop->clause_count; i++)
        sd3i_say(page, " %s", loop->clauses[i]);
    /* A loop with no source has nowhere to paste one. */
    if (loop->no_pragma != SD3_NO_PRAGMA_FORM || is_known(loop->info.file)) {
        sd3i_say_line(page, "no pragma: ");
        sd3i_say(page, "%s", sd3_no_pragma_reason(loop->no_pragma));
    }
}

static void say_cautions(struct page *page, const sd3_variable *variable)
{
    if (variable->cautions & SD3_CAUTION_ROUNDING) {
        sd3i_say_line(page, "note: ");
        sd3i_say(page, "%s is a floating-point reduction, so its rounding will change",
                 variable->info.name);
    }
    if (variable->cautions & SD3_CAUTION_STACK) {
        sd3i_say_line(page, "note: ");
        sd3i_say(page,
                 "each thread's copy of %s takes %s bytes of stack, which could overflow it; see "
                 "OMP_STACKSIZE and ulimit -s",
                 variable->info.name, sd3i_group(variable->size).text);
    }
}

void sd3i_say_pragma(struct page *page, const sd3_loop *loop)
{
    /* A long Fortran directive has continuation lines. */
    sd3i_say_lines(page, LOOP_INDENT, loop->pragma);
    if (!loop->pragma)
        say_clauses(page, loop);
    for (size_t i = 0; i < loop->variable_count; i++)
        say_cautions(page, &loop->variables[i]);
}

static bool relies_on(const sd3_loop *loop, sd3_ref assumption)
{
    bool relies = false;
    for (size_t i = 0; i < loop->dependence_count; i++)
        relies |= loop->dependences[i].assumption == assumption;
    for (size_t i = 0; i < loop->variable_count; i++)
        relies |= loop->variables[i].assumption == assumption;
    for (size_t i = 0; i < loop->hazard_count; i++)
        relies |= loop->hazards[i].assumption == assumption;
    return relies;
}

void sd3i_say_assumptions(struct page *page, const sd3_loop *loop)
{
    for (size_t i = 0; i < page->profile->assumption_count; i++) {
        const sd3_assumption *assumption = &page->profile->assumptions[i];
        if (!relies_on(loop, SD3_REF(i)))
            continue;
        sd3i_say_line(page, "assuming that ");
        sd3i_say(page, "%s %s", assumption->name,
                 assumption->kind == SD3_ASSUME_PURE ? "is pure" : "is taken out of the loop");
    }
}
