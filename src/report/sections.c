#include "report/sections.h"

#include "report/callers.h"
#include "report/diagnosis.h"
#include "report/footprints.h"
#include "report/locality.h"
#include "report/nests.h"

void sd3i_say_sections(struct page *page, const sd3_loop *loop)
{
    sd3i_say_nest(page, loop);
    sd3i_say_locality(page, loop);
    sd3i_say_callers(page, loop);
    sd3i_say_footprints(page, loop);
}

bool sd3i_write_loop_sections(const sd3_profile *profile, const sd3_loop *loop, FILE *output)
{
    struct page page = {.profile = profile, .output = output, .is_bare = true};
    sd3i_say_sections(&page, loop);
    if (page.line)
        (void)fputc('\n', output);
    return !page.out_of_memory;
}
