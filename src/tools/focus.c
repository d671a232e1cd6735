#include "tools/focus.h"

#include "base/compiler.h"
#include "base/loop_texts.h"
#include "tools/complain.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CANDIDATES = 5
};

bool known_loop_set(struct known_loop *loop, sd3_loop_info info)
{
    return keep_loop_info(&loop->info, info) || complain("%s", sd3_status_text(SD3_E_MEMORY));
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* A survey calls a loop with no name and no file by its id. */
static bool is_surveyed_as(const sd3_loop_info *surveyed, uint32_t id, const sd3_loop_info *loop)
{
    if (surveyed->file && surveyed->line)
        return surveyed->line == loop->line && surveyed->column == loop->column &&
               is_same_text(surveyed->file, loop->file);
    char by_id[sizeof "loop4294967295"];
    (void)snprintf(by_id, sizeof by_id, "loop%u", id);
    return is_same_text(surveyed->name, loop->name ? loop->name : loop->file ? loop->file : by_id);
}

static bool is_hot(const struct focus *focus, uint32_t id, const sd3_loop_info *loop)
{
    for (size_t i = 0; i < focus->hottest.count; i++)
        if (is_surveyed_as(&focus->hottest.items[i].info, id, loop))
            return true;
    return false;
}

bool focus_hear(struct focus *focus, const sd3_message *message)
{
    if (message->kind != SD3_MESSAGE_LOOP || !wants_focus(focus->options) ||
        message->id >= SD3_MAX_LOOPS)
        return true;
    if (!ARRAY_RESERVE(focus->loops, (size_t)message->id + 1))
        return complain("%s", sd3_status_text(SD3_E_MEMORY));
    struct known_loop *loop = &focus->loops.items[message->id];
    loop->is_chosen = is_hot(focus, message->id, &message->as.loop);
    for (size_t i = 0; i < focus->options->place_count; i++)
        loop->is_chosen |= loop_place_names(&focus->options->places[i], &message->as.loop);
    loop->is_named = true;
    return known_loop_set(loop, message->as.loop);
}

bool focus_has_chosen(const struct focus *focus, uint32_t loop)
{
    if (loop < focus->loops.capacity && focus->loops.items[loop].is_named)
        return focus->loops.items[loop].is_chosen;
    return is_hot(focus, loop, &(sd3_loop_info){0});
}

static void list_loop(const sd3_loop_info *loop)
{
    char line[sizeof ":4294967295"] = "", column[sizeof line] = "";
    if (loop->file)
        (void)snprintf(line, sizeof line, ":%u", loop->line);
    if (loop->column)
        (void)snprintf(column, sizeof column, ":%u", loop->column);
    tell("  %s%s%s%s%s", loop->file ? loop->file : loop->name, line, column,
         loop->function ? " in " : "", loop->function ? loop->function : "");
}

/* The loops of the place's own file come first, and then those of files with a similar name. */
static uint64_t distance_to(const struct loop_place *place, const sd3_loop_info *loop)
{
    struct loop_place own = loop_place_of(loop);
    uint64_t here = own.line + own.offset, there = place->line + place->offset;
    uint64_t lines = min_u64(max_u64(here, there) - min_u64(here, there), UINT32_MAX);
    if (loop_place_shares_file(place, loop))
        return lines;
    const char *slash = memrchr(place->text, '/', place->file_length);
    const char *wanted = slash ? slash + 1 : place->text, *name = basename(own.text);
    uint64_t shared = 0;
    while (shared < UINT8_MAX && name[shared] && name[shared] == wanted[shared])
        shared++;
    return (UINT8_MAX + 1 - shared) << 32 | lines;
}

static void explain_absence(const struct focus *focus, const struct loop_place *place)
{
    const sd3_loop_info *nearest[MOST_CANDIDATES + 1];
    size_t count = 0;
    for (size_t id = 0; id < focus->loops.capacity; id++) {
        const sd3_loop_info *loop = &focus->loops.items[id].info;
        if (!loop_place_of(loop).file_length)
            continue;
        size_t at = count;
        for (; at && distance_to(place, nearest[at - 1]) > distance_to(place, loop); at--)
            nearest[at] = nearest[at - 1];
        nearest[at] = loop;
        count = min_u64(count + 1, MOST_CANDIDATES);
    }
    bool has_file = count && loop_place_shares_file(place, nearest[0]);
    complain("--loop %s: %s%s", place->text,
             has_file ? "no loop starts there" : "no traced loop is in that file",
             count ? "; the nearest are:" : "");
    for (size_t i = 0; i < count && has_file == loop_place_shares_file(place, nearest[i]); i++)
        list_loop(nearest[i]);
}

/* A loop that lies in another on the same line is analyzed with it anyway. */
static bool is_meant(const struct focus *focus, const struct loop_place *place,
                     const sd3_loop_info *loop)
{
    return loop_place_names(place, loop) &&
           !(loop->parent && loop->parent <= focus->loops.capacity &&
             loop_place_names(place, &focus->loops.items[SD3_REF_ID(loop->parent)].info));
}

/* Loops that share even their column, as those of one macro do, count as one. */
static enum focus_result check_place(const struct focus *focus, const struct loop_place *place)
{
    const sd3_loop_info *first = NULL;
    bool is_ambiguous = false;
    for (size_t id = 0; id < focus->loops.capacity; id++) {
        const sd3_loop_info *loop = &focus->loops.items[id].info;
        if (!is_meant(focus, place, loop))
            continue;
        first = first ? first : loop;
        is_ambiguous |=
            first->column != loop->column || (loop->file && !is_same_text(first->file, loop->file));
    }
    if (!first) {
        explain_absence(focus, place);
        return FOCUS_EMPTY;
    }
    if (!is_ambiguous)
        return FOCUS_FOUND;
    complain("--loop %s is ambiguous; name one of:", place->text);
    for (size_t id = 0; id < focus->loops.capacity; id++) {
        const sd3_loop_info *loop = &focus->loops.items[id].info;
        if (is_meant(focus, place, loop))
            list_loop(loop);
    }
    return FOCUS_FLAWED;
}

static enum focus_result check_hot(const struct focus *focus, const sd3_loop_info *surveyed)
{
    if (!surveyed->file || !surveyed->line)
        return FOCUS_FOUND; /* It need never be named. */
    for (size_t id = 0; id < focus->loops.capacity; id++) {
        const sd3_loop_info *loop = &focus->loops.items[id].info;
        if (is_surveyed_as(surveyed, 0, loop))
            return FOCUS_FOUND;
    }
    complain("the survey is out of date: no loop starts at %s:%u", surveyed->file, surveyed->line);
    return FOCUS_EMPTY;
}

enum focus_result focus_check(const struct focus *focus)
{
    size_t places = focus->options->place_count, all = places + focus->hottest.count;
    size_t counts[FOCUS_EMPTY + 1] = {0};
    for (size_t i = 0; i < all; i++)
        counts[i < places ? check_place(focus, &focus->options->places[i])
                          : check_hot(focus, &focus->hottest.items[i - places].info)]++;
    if (counts[FOCUS_FOUND] == all)
        return FOCUS_FOUND;
    return counts[FOCUS_EMPTY] == all ? FOCUS_EMPTY : FOCUS_FLAWED;
}

void focus_forget_loops(struct focus *focus)
{
    for (size_t i = 0; i < focus->loops.capacity; i++)
        free_loop_texts(&focus->loops.items[i].info);
    free(focus->loops.items);
    memset(&focus->loops, 0, sizeof focus->loops);
}

void focus_free(struct focus *focus)
{
    for (size_t i = 0; i < focus->hottest.count; i++)
        free_loop_texts(&focus->hottest.items[i].info);
    free(focus->hottest.items);
    focus_forget_loops(focus);
}
