/* document.h - from a file to the JSON object of a saved profile or survey. */
#ifndef SD3_REPORT_LOAD_DOCUMENT_H
#define SD3_REPORT_LOAD_DOCUMENT_H

#include "report/load/fields.h"

#include <stdio.h>

/* What messages say was wanted. */
struct document_kind {
    const char *noun;
    const char *recipe; /* The options that make one. */
};

/*
 * Visits the object, if it is in a format that this version reads. The loader needs only its name,
 * and gets an empty profile to allocate from, which the caller destroys. After an error it has a
 * problem.
 */
void sd3i_load_document(struct loader *loader, FILE *input, const struct document_kind *kind,
                        item_visitor *visit, void *context);

/* Fails for the file as a whole. The cause follows its name. */
__attribute__((format(printf, 3, 4))) void
sd3i_refuse_file(struct loader *loader, sd3_status status, const char *cause, ...);

#endif
