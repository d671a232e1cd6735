/* dot_text.h - users' text in Graphviz's language. */
#ifndef SD3_WRITING_DOT_TEXT_H
#define SD3_WRITING_DOT_TEXT_H

#include <stdio.h>

/* Within a quoted label. A long text is cut, so that a label has room for a dozen or more. */
void sd3i_draw_text(FILE *output, const char *text);

#endif
