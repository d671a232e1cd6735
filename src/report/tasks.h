/* tasks.h - the calls that could run as tasks, and what blocks the heaviest others. */
#ifndef SD3_REPORT_TASKS_H
#define SD3_REPORT_TASKS_H

#include "writing/page.h"

/* A section of its own, if any pair of calls is worth one. */
void sd3i_say_tasks(struct page *page, bool by_work);

#endif
