/* inquiry.h - a diagnosis in the making, and the steps that add to it. */
#ifndef SD3_REPORT_INQUIRY_H
#define SD3_REPORT_INQUIRY_H

#include "report/diagnosis.h"

struct inquiry {
    const sd3_profile *profile;
    const sd3_loop *loop;
    size_t most;
    struct diagnosis *diagnosis;
    struct phrases *phrases; /* The diagnosis's. It also records any other lack of memory. */
};

static inline void add_mark(struct reason *reason, struct place place, const char *label)
{
    reason->marks[reason->mark_count++] = (struct mark){place, label};
}

static inline void add_note(struct reason *reason, const char *note)
{
    reason->notes[reason->note_count++] = note;
}

static inline void add_omission(const struct inquiry *inquiry, size_t count, size_t shown,
                                const char *singular, const char *plural)
{
    if (count <= shown)
        return;
    struct omission omission = {
        count - shown, sd3i_phrase_count(inquiry->phrases, count - shown, singular, plural)};
    inquiry->phrases->out_of_memory |= !ARRAY_PUSH(inquiry->diagnosis->omissions, omission);
}

/* reasons.c */
void sd3i_find_reasons(const struct inquiry *inquiry);

/* remarks.c */
void sd3i_find_remarks(const struct inquiry *inquiry);

/* witnesses.c. Both add nothing for a profile without regions. */

/* The calls in the loop's body that lead to the reason's dependence, and one instance of it. */
void sd3i_add_witness(const struct inquiry *inquiry, struct reason *reason);

/* What stands in for the witness of a variable in a register. */
void sd3i_add_register_witness(const struct inquiry *inquiry, struct reason *reason);

#endif
