#include "engine/routing/precedents.h"

static void leave_writer(const struct runs *runs, struct run *run, const struct effect *effect)
{
    if (effect->ending != SD3_READ)
        run->writer = effect->last_writer == NO_WRITER.site
                          ? NO_WRITER
                          : nest_present(&runs->nest, effect->last_writer);
}

static void meet_past_in_run(struct runs *runs, struct run *run, const struct effect *effect)
{
    struct visit now = nest_present(&runs->nest, 0);
    for (size_t i = 0; i < effect->probe_count && run_has_writer(run); i++) {
        now.site = effect->probes[i].site;
        sd3i_run_probe(runs, run, &now, effect->probes[i].times);
    }
    now.site = effect->first_writer;
    if (effect->ending == SD3_WRITE)
        sd3i_run_write(runs, run, &now, 1);
    else if (effect->ending != SD3_READ)
        sd3i_run_end_life(runs, run, effect->ending);
    leave_writer(runs, run, effect);
}

static void apply_afresh(struct runs *runs, struct run *run, const struct effect *effect)
{
    meet_past_in_run(runs, run, effect);
    if (!sd3i_run_make_room(runs, run, effect->reader_count, runs->nest.top->iteration))
        return;
    for (size_t i = 0; i < effect->reader_count; i++)
        run->readers->visits[run->readers->count++] = nest_present(&runs->nest, effect->readers[i]);
}

/* Records the dependences of the runs that followed a precedent. */
static void close_precedent(struct runs *runs, struct precedent *precedent,
                            const struct effect *effect)
{
    struct run all = {.stride = stride_of(0, 0, 1, precedent->bytes),
                      .writer = precedent->writer,
                      .readers = precedent->readers,
                      .stands_in = true};
    if (precedent->bytes > 0)
        meet_past_in_run(runs, &all, effect);
    readers_release(all.readers);
    readers_release(precedent->new_readers);
}

void sd3i_close_precedents(struct runs *runs, const struct effect *effect)
{
    struct precedents *precedents = effect->precedents;
    for (size_t i = 0; precedents && i < min_u64(precedents->count, MOST_PRECEDENTS); i++)
        close_precedent(runs, &precedents->items[i], effect);
    if (precedents)
        precedents->count = 0;
}

void sd3i_apply_to_run(struct runs *runs, struct run *run, const struct effect *effect)
{
    struct precedents *precedents = effect->precedents;
    nest_resolve(&runs->nest, &run->writer);
    if (!precedents || run->writer.slope) {
        apply_afresh(runs, run, effect);
        return;
    }
    if (readers_count(run->readers) == 0) {
        readers_release(run->readers);
        run->readers = NULL;
    }
    for (size_t i = 0; i < min_u64(precedents->count, MOST_PRECEDENTS); i++) {
        struct precedent *precedent = &precedents->items[i];
        if (precedent->readers != run->readers || precedent->writer.site != run->writer.site ||
            precedent->writer.node != run->writer.node ||
            precedent->writer.iteration != run->writer.iteration)
            continue;
        precedent->bytes += runs_owned_bytes(runs, &run->stride);
        readers_release(run->readers);
        run->readers = readers_share(precedent->new_readers);
        leave_writer(runs, run, effect);
        return;
    }
    /* No other run can have a list that is not shared. */
    if (run->readers && run->readers->users == 1) {
        apply_afresh(runs, run, effect);
        return;
    }
    struct precedent *precedent = &precedents->items[precedents->count % MOST_PRECEDENTS];
    if (precedents->count++ >= MOST_PRECEDENTS)
        close_precedent(runs, precedent, effect);
    *precedent = (struct precedent){.writer = run->writer, .readers = readers_share(run->readers)};
    apply_afresh(runs, run, effect);
    precedent->new_readers = readers_share(run->readers);
}
