/* digests.c - what is known of the text that an image was built from. */
#include "tracers/binary/source/text.h"

#include <md5.h>

/* libdw does not give the digests of DWARF 5, so a file that is no newer than the image is taken
   to be the one that was compiled. */
static const char *digest_of(struct source *source, const char *path)
{
    char digest[MD5_DIGEST_STRING_LENGTH];
    size_t size;
    switch (examine_file(source, path, &size)) {
    case FILE_AS_BUILT:
        return MD5File(path, digest) ? source_print(source, "%s", digest) : NULL;
    case FILE_NEWER:
        return SD3_UNMATCHED_MD5;
    default:
        return NULL;
    }
}

bool source_take_new_file(struct source *source, sd3_source_info *info)
{
    if (source->new_files.count == 0)
        return false;
    const struct source_file *file = source->new_files.items[--source->new_files.count];
    *info = (sd3_source_info){file->shown, file->folder, digest_of(source, file->path)};
    return true;
}
