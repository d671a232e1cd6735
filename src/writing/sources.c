#include "writing/sources.h"

#include "base/text.h"
#include "writing/place.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <md5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct source_entry {
    struct source_file file;
    const char *directory; /* This and the name are the key. "" if it is unknown. */
    uint64_t hash;
    uint32_t last_line; /* The highest that the profile names. */
    bool was_sought;
    char key[];
};

static const struct source_file nameless = {"", .state = SOURCE_MISSING};
static const struct source_file forgotten = {"", .state = SOURCE_UNREADABLE};

static struct source_entry **find_slot(const struct sources *sources, uint64_t hash,
                                       const char *name, const char *directory)
{
    for (size_t i = (size_t)hash;; i++) {
        struct source_entry **slot = &sources->slots[i & (sources->slot_count - 1)];
        if (!*slot || ((*slot)->hash == hash && strcmp((*slot)->file.name, name) == 0 &&
                       strcmp((*slot)->directory, directory) == 0))
            return slot;
    }
}

static bool grow(struct sources *sources)
{
    struct sources grown = *sources;
    grown.slot_count = sources->slot_count ? 2 * sources->slot_count : 16;
    grown.slots = calloc(grown.slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < sources->slot_count; i++) {
        struct source_entry *entry = sources->slots[i];
        if (entry)
            *find_slot(&grown, entry->hash, entry->file.name, entry->directory) = entry;
    }
    free((void *)sources->slots);
    *sources = grown;
    return true;
}

/* NULL if memory ran out. */
static struct source_entry *enter(struct sources *sources, const char *name, const char *directory)
{
    uint64_t hash = hash_text(name, strlen(name));
    struct source_entry *known = sources->count ? *find_slot(sources, hash, name, directory) : NULL;
    if (known || (2 * (sources->count + 1) >= sources->slot_count && !grow(sources)))
        return known;
    size_t name_size = strlen(name) + 1, directory_size = strlen(directory) + 1;
    struct source_entry *entry = calloc(1, sizeof *entry + name_size + directory_size);
    if (!entry)
        return NULL;
    entry->file = (struct source_file){memcpy(entry->key, name, name_size), NULL, SOURCE_MISSING};
    entry->directory = memcpy(entry->key + name_size, directory, directory_size);
    entry->hash = hash;
    sources->count++;
    return *find_slot(sources, hash, name, directory) = entry;
}

static void note_line(struct sources *sources, const char *name, uint32_t line)
{
    if (!is_known(name))
        return;
    struct source_entry *entry = enter(sources, name, "");
    if (!entry)
        sources->out_of_memory = true;
    else if (entry->last_line < line)
        entry->last_line = line;
}

static void note_sites(struct sources *sources, const sd3_site *sites, size_t count)
{
    for (size_t i = 0; i < count; i++)
        note_line(sources, sites[i].info.file, sites[i].info.line);
}

static void note_last_lines(struct sources *sources)
{
    const sd3_profile *profile = sources->profile;
    if (!profile || sources->knows_profile)
        return;
    note_sites(sources, profile->sites, profile->site_count);
    note_sites(sources, profile->objects, profile->object_count);
    note_sites(sources, profile->unexecuted, profile->unexecuted_count);
    for (size_t i = 0; i < profile->loop_count; i++)
        note_line(sources, profile->loops[i].info.file, profile->loops[i].info.line);
    for (size_t i = 0; i < profile->pragma_count; i++)
        note_line(sources, profile->pragmas[i].file, profile->pragmas[i].line);
    sources->knows_profile = true;
}

static bool is_fit_to_read(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_size <= LARGEST_SOURCE;
}

/* Files of the kernel's claim to be empty and may block, so no more is read than is claimed. */
static bool read_bytes(struct sources *sources, int descriptor, struct source_file *file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !is_fit_to_read(&status))
        return false;
    size_t size = (size_t)status.st_size;
    char *bytes = malloc(size + 1);
    file->bytes = bytes;
    if (!bytes) {
        sources->out_of_memory = true;
        return false;
    }
    while (file->size < size) {
        ssize_t got = read(descriptor, bytes + file->size, size - file->size);
        if (got > 0)
            file->size += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    bytes[size] = '\0';
    return true;
}

/* Returns how many there are. `starts` may be NULL. */
static uint32_t find_lines(const struct source_file *file, uint32_t *starts)
{
    uint32_t count = 0;
    for (size_t at = file->mark_size; at < file->size; count++) {
        if (starts)
            starts[count] = (uint32_t)at;
        while (at < file->size && file->bytes[at] != '\n' && file->bytes[at] != '\r')
            at++;
        at += file->bytes[at] == '\r' && file->bytes[at + 1] == '\n' ? 2 : 1;
    }
    if (starts)
        starts[count] = (uint32_t)file->size;
    return count;
}

static enum source_state examine(struct sources *sources, const char *path, const char *md5,
                                 uint32_t last_line, struct source_file *file)
{
    /* The path comes from a trace, so it may name a device or a pipe, which must not be opened. */
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == EACCES ? SOURCE_UNREADABLE : SOURCE_MISSING;
    int descriptor =
        is_fit_to_read(&status) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (descriptor < 0)
        return SOURCE_UNREADABLE;
    bool was_read = read_bytes(sources, descriptor, file);
    (void)close(descriptor);
    if (!was_read)
        return SOURCE_UNREADABLE;

    char digest[MD5_DIGEST_STRING_LENGTH];
    if (md5 && strcmp(MD5Data((const uint8_t *)file->bytes, file->size, digest), md5) != 0)
        return SOURCE_CHANGED;
    file->mark_size = strncmp(file->bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    file->line_count = find_lines(file, NULL);
    if (!md5 && file->line_count < last_line)
        return SOURCE_CHANGED;
    uint32_t *starts = calloc((size_t)file->line_count + 1, sizeof *starts);
    file->starts = starts;
    if (!starts) {
        sources->out_of_memory = true;
        return SOURCE_UNREADABLE;
    }
    find_lines(file, starts);
    return md5 ? SOURCE_CURRENT : SOURCE_UNCHECKED;
}

static bool has_text(enum source_state state)
{
    return state == SOURCE_CURRENT || state == SOURCE_UNCHECKED;
}

static void drop_text(struct source_file *file)
{
    free((void *)file->bytes);
    free((void *)file->starts);
    *file = (struct source_file){file->name, file->path, file->state};
}

/* False if the name is too long for any file to have it. */
static bool join(char path[PATH_MAX], const char *directory, const char *name)
{
    if (!directory || *name == '/')
        directory = "";
    size_t length = strlen(directory);
    const char *separator = length && directory[length - 1] != '/' ? "/" : "";
    return (size_t)snprintf(path, PATH_MAX, "%s%s%s", directory, separator, name) < PATH_MAX;
}

struct search {
    struct sources *sources;
    struct source_entry *entry;
    const char *md5;
};

/* Returns whether the search is over. If it fails, the first file that it met gives the state. */
static bool try_place(const struct search *search, const char *directory, const char *name)
{
    char path[PATH_MAX];
    if (!join(path, directory, name))
        return false;
    struct source_file *best = &search->entry->file, found = {best->name};
    found.state = examine(search->sources, path, search->md5, search->entry->last_line, &found);
    if (has_text(found.state) || (found.state != SOURCE_MISSING && !best->path)) {
        found.path = strdup(path);
        if (!found.path) {
            search->sources->out_of_memory = true;
            found.state = SOURCE_UNREADABLE;
        }
        free((void *)best->path);
        if (!has_text(found.state))
            drop_text(&found);
        *best = found;
    } else {
        drop_text(&found);
    }
    /* Without a digest, nothing could show that a later file is the better one. */
    return has_text(best->state) || (!search->md5 && best->state == SOURCE_CHANGED);
}

/* Under the user's directory, by ever fewer of the path's last parts. */
static bool try_tails(const struct search *search, const char *directory, const char *name)
{
    char whole[PATH_MAX];
    if (!is_known(search->sources->directory) || !join(whole, directory, name))
        return false;
    for (const char *slash = strchr(whole, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash[1] && slash[1] != '/' && try_place(search, search->sources->directory, slash + 1))
            return true;
    return false;
}

/* A tail may be a namesake's, so without a digest to tell them apart the tails come last. */
static bool seek(const struct search *search, const char *directory, const char *name)
{
    const char *preferred = search->sources->directory;
    bool is_relative = *name != '/';
    return (is_known(preferred) && try_place(search, preferred, name + strspn(name, "/"))) ||
           (search->md5 && try_tails(search, directory, name)) ||
           (is_relative && is_known(directory) && try_place(search, directory, name)) ||
           try_place(search, NULL, name) || (!search->md5 && try_tails(search, directory, name));
}

static const struct source_file *find(struct sources *sources, const sd3_source_info *info,
                                      const char *key_directory)
{
    if (!is_known(info->file))
        return &nameless;
    int output_error = errno;
    note_last_lines(sources);
    struct source_entry *entry = enter(sources, info->file, key_directory);
    if (!entry) {
        sources->out_of_memory = true;
    } else if (!entry->was_sought) {
        struct search search = {sources, entry, is_known(info->md5) ? info->md5 : NULL};
        (void)seek(&search, info->directory, info->file);
        entry->was_sought = true;
    }
    errno = output_error;
    return entry ? &entry->file : &forgotten;
}

static int by_file(const void *name, const void *info)
{
    return strcmp(name, ((const sd3_source_info *)info)->file);
}

const sd3_source_info *sd3i_declared_source(const sd3_profile *profile, const char *name)
{
    return name && profile && profile->source_count
               ? bsearch(name, profile->sources, profile->source_count, sizeof *profile->sources,
                         by_file)
               : NULL;
}

size_t sd3i_count_named_files(struct sources *sources)
{
    note_last_lines(sources);
    return sources->count;
}

bool sd3i_visit_named_files(struct sources *sources, bool (*visit)(void *, const char *name),
                            void *context)
{
    note_last_lines(sources);
    for (size_t i = 0; i < sources->slot_count; i++)
        if (sources->slots[i] && !visit(context, sources->slots[i]->file.name))
            return false;
    return true;
}

const struct source_file *sd3i_find_source(struct sources *sources, const char *name)
{
    const sd3_source_info *info = sd3i_declared_source(sources->profile, name);
    return find(sources, info ? info : &(sd3_source_info){name}, "");
}

const struct source_file *sd3i_find_described_source(struct sources *sources,
                                                     const sd3_source_info *info)
{
    return find(sources, info, info->directory ? info->directory : "");
}

struct source_line sd3i_source_line(const struct source_file *file, uint32_t number)
{
    if (number == 0 || number > file->line_count)
        return (struct source_line){0};
    const char *text = file->bytes + file->starts[number - 1];
    size_t size = file->starts[number] - file->starts[number - 1], length = size;
    length -= text[length - 1] == '\n';
    length -= length && text[length - 1] == '\r';
    return (struct source_line){text, length, size - length};
}

const char *sd3i_source_state_name(enum source_state state)
{
    static const char *const names[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_UNCHECKED] = "unchecked",
        [SOURCE_MISSING] = "missing", [SOURCE_UNREADABLE] = "unreadable",
        [SOURCE_CHANGED] = "changed",
    };
    return names[state];
}

const char *sd3i_source_trouble(const struct source_file *file)
{
    static const char *const troubles[] = {
        [SOURCE_MISSING] = "is missing",
        [SOURCE_UNREADABLE] = "cannot be read",
        [SOURCE_CHANGED] = "has changed since the profiled program was built",
    };
    return troubles[file->state];
}

void sd3i_forget_sources(struct sources *sources)
{
    for (size_t i = 0; i < sources->slot_count; i++) {
        struct source_entry *entry = sources->slots[i];
        if (entry) {
            drop_text(&entry->file);
            free((void *)entry->file.path);
            free(entry);
        }
    }
    free((void *)sources->slots);
}
