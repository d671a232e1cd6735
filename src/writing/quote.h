/* quote.h - lines of the program's source, as listings and graphs show them. */
#ifndef SD3_WRITING_QUOTE_H
#define SD3_WRITING_QUOTE_H

#include "writing/sources.h"

/* A line, trimmed and shortened, to be freed. NULL if it is blank or cannot be shown. */
char *sd3i_read_quote(const struct source_file *file, uint32_t number);

#endif
