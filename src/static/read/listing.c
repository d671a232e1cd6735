#include "static/read/listing.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_debug_note(const char *line)
{
    line += strspn(line, " ");
    if (starts_with(line, "tail "))
        line += strlen("tail ");
    return starts_with(line, "#dbg_") || starts_with(line, "call void @llvm.dbg.");
}

/* The length of a line up to its metadata and attribute group, whose numbers are LLVM's own. */
static size_t plain_length(const char *line, size_t length)
{
    bool is_quoted = false;
    for (size_t i = 0; i < length; i++) {
        is_quoted ^= line[i] == '"';
        if (!is_quoted && ((starts_with(line + i, ", !") && isalpha((unsigned char)line[i + 3])) ||
                           starts_with(line + i, " #")))
            return i;
    }
    return length;
}

/* Moves the instructions to the front of the text. One that takes several lines is joined. */
static bool compact(struct listing *listing, char *text, size_t *size)
{
    size_t end = 0;
    bool is_in_body = false;
    for (char *line = text, *next; *line; line = next) {
        char *line_end = strchrnul(line, '\n');
        next = line_end + (*line_end != '\0');
        if (starts_with(line, "define ")) {
            is_in_body = true;
            if (!ARRAY_PUSH(listing->firsts, listing->lines.count))
                return false;
        }
        is_in_body &= *line != '}';
        if (!is_in_body || *line != ' ' || is_debug_note(line))
            continue;
        size_t indent = strspn(line, " ");
        size_t length = plain_length(line + indent, (size_t)(line_end - line) - indent);
        if (end && (indent > 2 || line[indent] == ']'))
            text[end - 1] = ' ';
        else if (!ARRAY_PUSH(listing->lines, end))
            return false;
        memmove(text + end, line + indent, length);
        end += length;
        text[end++] = '\0';
    }
    *size = end;
    return true;
}

bool sd3i_listing_make(struct listing *listing, LLVMModuleRef module)
{
    char *text = LLVMPrintModuleToString(module);
    size_t size;
    if (text && compact(listing, text, &size) && (listing->text = malloc(size + 1)))
        memcpy(listing->text, text, size);
    else
        sd3i_listing_free(listing);
    LLVMDisposeMessage(text);
    return listing->text != NULL;
}

void sd3i_listing_free(struct listing *listing)
{
    free(listing->text);
    free(listing->lines.items);
    free(listing->firsts.items);
    *listing = (struct listing){0};
}
