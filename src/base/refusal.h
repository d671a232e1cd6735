/* refusal.h - why some input is not acceptable. */
#ifndef SD3_BASE_REFUSAL_H
#define SD3_BASE_REFUSAL_H

#include <sd3/status.h>

/* `cause` is static, and NULL with SD3_OK. */
struct refusal {
    sd3_status status;
    const char *cause;
};

#endif
