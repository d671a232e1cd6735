/* document.h - from a file to the JSON object of a saved profile or survey. */
#ifndef SD3_REPORT_LOAD_DOCUMENT_H
#define SD3_REPORT_LOAD_DOCUMENT_H

#include "report/load/fields.h"

#include <stdio.h>

struct document_kind {
    const char *noun;   /* What messages say was wanted. */
    const char *recipe; /* The options that make one. */
    /* Fills an empty profile from the object, if that is in a format that this version reads. */
    void (*load_parts)(const struct field *root);
};

/* As sd3_load_profile. */
sd3_status sd3i_load_document(FILE *input, const char *name, const struct document_kind *kind,
                              sd3_profile **profile, sd3_problem *problem);

/* Fails for the file as a whole. The cause follows its name. */
__attribute__((format(printf, 3, 4))) void
sd3i_refuse_file(struct loader *loader, sd3_status status, const char *cause, ...);

#endif
