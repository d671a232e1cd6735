/* quote.h - lines of the program's source, read when the report is written. */
#ifndef SD3_REPORT_QUOTE_H
#define SD3_REPORT_QUOTE_H

#include "base/array.h"
#include "report/page.h"

struct source_file {
    char *path;
    ARRAY_OF(uint32_t) starts; /* Of its lines, as far as they have been read. */
};

/* What makes many quotes from one file cheap. All zero is empty. */
struct sources {
    ARRAY_OF(struct source_file) files;
};

/* A line, trimmed and shortened, to be freed. NULL if it is blank or cannot be read. */
char *sd3i_read_quote(struct sources *sources, const char *path, uint32_t number);

void sd3i_forget_sources(struct sources *sources);

/* On a line of its own, if the file can be read. */
void sd3i_quote_source(struct page *page, const struct place *place, int indent);

#endif
