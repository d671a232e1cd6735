/* loop_texts.h - keeping a loop's name, file and function beyond the message that brought them. */
#ifndef SD3_BASE_LOOP_TEXTS_H
#define SD3_BASE_LOOP_TEXTS_H

#include <sd3/events.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline void free_loop_texts(const sd3_loop_info *info)
{
    free((char *)info->name);
    free((char *)info->file);
    free((char *)info->function);
}

static inline bool replace_by_copy(const char **text)
{
    return !*text || (*text = strdup(*text));
}

/* Replaces `kept`, which may be all zero. False if memory ran out; some texts are then NULL. */
static inline bool keep_loop_info(sd3_loop_info *kept, sd3_loop_info info)
{
    bool copied = replace_by_copy(&info.name);
    copied &= replace_by_copy(&info.file);
    copied &= replace_by_copy(&info.function);
    free_loop_texts(kept);
    *kept = info;
    return copied;
}

#endif
