#include "report/evidence.h"

#include "report/quote.h"

#include <string.h>

void sd3i_say_detail(struct page *page, const char *text)
{
    sd3i_new_line(page, DETAIL_INDENT);
    sd3i_say(page, "%-6s", text);
}

void sd3i_say_evidence(struct page *page, const char *what, struct place place)
{
    sd3i_say_detail(page, what);
    sd3i_say_place(page, &place);
    sd3i_quote_source(page, &place, QUOTE_INDENT);
}

/* Two places on one line share their quote. */
void sd3i_say_accesses(struct page *page, sd3_dependence_type type, struct place source,
                       struct place sink)
{
    sd3i_say_detail(page, source_verb(type));
    sd3i_say_place(page, &source);
    if (source.line != sink.line || !source.file || !sink.file ||
        strcmp(source.file, sink.file) != 0)
        sd3i_quote_source(page, &source, QUOTE_INDENT);
    sd3i_say_evidence(page, sink_verb(type), sink);
}
