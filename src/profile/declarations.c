/* declarations.c - the tally's copies of what a tracer or a user has declared. */
#include "profile/tally.h"
#include "resources/account.h"

#include <string.h>

/* Makes `*text` a copy of `from`, freeing the copy that it was. */
static bool replace_text(const char **text, const char *from)
{
    sd3i_free((char *)*text);
    *text = from ? sd3i_strdup(from) : NULL;
    return *text || !from;
}

static bool replace_site_info(sd3_site_info *info, const sd3_site_info *from)
{
    info->line = from->line;
    info->column = from->column;
    info->flags = from->flags;
    info->object = from->object;
    info->loop = from->loop;
    info->update = from->update;
    if (from->needed_by && (!info->needed_by || from->needed_by < info->needed_by))
        info->needed_by = from->needed_by;
    return replace_text(&info->name, from->name) && replace_text(&info->file, from->file) &&
           replace_text(&info->function, from->function) &&
           replace_text(&info->variable, from->variable);
}

/* What holds for a loop must hold for each copy of it. */
static void join_loop_facts(sd3_loop_info *info, const sd3_loop_info *from)
{
    bool was_read = info->flags & SD3_LOOP_READ;
    uint32_t doubts = (info->flags | from->flags) & SD3_LOOP_DOUBTS;
    info->flags = doubts | (was_read ? info->flags & (from->flags | SD3_LOOP_READ) : from->flags);
    if (!was_read || from->fixed_levels < info->fixed_levels)
        info->fixed_levels = from->fixed_levels;
    if (!was_read || from->affine_levels < info->affine_levels)
        info->affine_levels = from->affine_levels;
}

static bool replace_loop_info(sd3_loop_info *info, const sd3_loop_info *from)
{
    info->line = from->line;
    info->column = from->column;
    info->form = from->form;
    info->parent = from->parent;
    join_loop_facts(info, from);
    return replace_text(&info->name, from->name) && replace_text(&info->file, from->file) &&
           replace_text(&info->function, from->function);
}

static bool replace_openmp_texts(sd3_openmp_info *info, const sd3_openmp_info *from)
{
    return replace_text(&info->name, from->name) && replace_text(&info->file, from->file) &&
           replace_text(&info->detail, from->detail);
}

static bool replace_source_info(sd3_source_info *info, const sd3_source_info *from)
{
    return replace_text(&info->file, from->file) &&
           replace_text(&info->directory, from->directory) && replace_text(&info->md5, from->md5);
}

static void destroy_site(struct site_tally *site)
{
    replace_site_info(&site->info, &(sd3_site_info){0});
    sd3i_free(site->makers.items);
    sd3i_free(site);
}

/* It writes nothing to the loop, since the pages of unused ids have never been touched. */
static void destroy_loop(const struct loop_tally *loop)
{
    sd3i_free((char *)loop->totals.info.name);
    sd3i_free((char *)loop->totals.info.file);
    sd3i_free((char *)loop->totals.info.function);
    for (size_t i = 0; i < loop->variables.count; i++) {
        replace_text(&loop->variables.items[i].name, NULL);
        replace_text(&loop->variables.items[i].step, NULL);
    }
    sd3i_free(loop->variables.items);
    sd3i_free(loop->parents.items);
    sd3i_free(loop->threads.items);
    sd3i_free(loop->hazards.items);
    sd3i_free(loop->channels.items);
}

void sd3i_tally_destroy(struct tally *tally)
{
    for (size_t i = 0; i < tally->sites.capacity; i++)
        if (tally->sites.items[i])
            destroy_site(tally->sites.items[i]);
    for (size_t i = 0; i < tally->loops.capacity; i++)
        destroy_loop(&tally->loops.items[i]);
    for (size_t i = 0; i < tally->threads.capacity; i++)
        sd3i_free(tally->threads.items[i].stack.items);
    for (size_t i = 0; i < tally->assumptions.count; i++)
        replace_text(&tally->assumptions.items[i].name, NULL);
    for (size_t i = 0; i < tally->openmp.count; i++)
        replace_openmp_texts(&tally->openmp.items[i].info, &(sd3_openmp_info){0});
    sd3i_free(tally->openmp.items);
    for (size_t i = 0; i < tally->sources.count; i++)
        replace_source_info(&tally->sources.items[i], &(sd3_source_info){0});
    sd3i_free(tally->sources.items);
    sd3i_free(tally->code.items);
    sd3i_free(tally->thread.stack.items);
    sd3i_free(tally->uses.items);
    sd3i_free((void *)tally->sites.items);
    sd3i_free(tally->loops.items);
    sd3i_free(tally->channels.items);
    sd3i_tree_destroy(&tally->tree);
    sd3i_free(tally->threads.items);
    sd3i_free(tally->assumptions.items);
}

bool sd3i_tally_assume(struct tally *tally, sd3_assumption_kind kind, const char *name)
{
    if (!ARRAY_RESERVE(tally->assumptions, tally->assumptions.count + 1))
        return false;
    sd3_assumption *assumption = &tally->assumptions.items[tally->assumptions.count];
    assumption->kind = kind;
    if (!replace_text(&assumption->name, name))
        return false;
    tally->assumptions.count++;
    return true;
}

struct site_tally *sd3i_tally_need_site(struct tally *tally, uint32_t site)
{
    if (!ARRAY_RESERVE(tally->sites, (size_t)site + 1))
        return NULL;
    if (!tally->sites.items[site])
        tally->sites.items[site] = sd3i_calloc(1, sizeof(struct site_tally));
    return tally->sites.items[site];
}

bool sd3i_tally_name_site(struct tally *tally, uint32_t site, const sd3_site_info *info)
{
    struct site_tally *named = sd3i_tally_need_site(tally, site);
    return named && replace_site_info(&named->info, info);
}

bool sd3i_tally_name_loop(struct tally *tally, uint32_t loop, const sd3_loop_info *info)
{
    return ARRAY_RESERVE(tally->loops, (size_t)loop + 1) &&
           replace_loop_info(&tally->loops.items[loop].totals.info, info);
}

bool sd3i_tally_openmp(struct tally *tally, uint32_t pragma, const sd3_openmp_info *info)
{
    sd3_openmp_fact fact = {pragma, *info};
    fact.info.name = fact.info.file = fact.info.detail = NULL;
    if (replace_openmp_texts(&fact.info, info) && ARRAY_PUSH(tally->openmp, fact))
        return true;
    replace_openmp_texts(&fact.info, &(sd3_openmp_info){0});
    return false;
}

bool sd3i_tally_source(struct tally *tally, const sd3_source_info *info)
{
    sd3_source_info copy = {0};
    if (replace_source_info(&copy, info) && ARRAY_PUSH(tally->sources, copy))
        return true;
    replace_source_info(&copy, &(sd3_source_info){0});
    return false;
}

bool sd3i_tally_code(struct tally *tally, const sd3_code_info *info)
{
    struct site_tally *site =
        info->site ? sd3i_tally_need_site(tally, SD3_REF_ID(info->site)) : NULL;
    if ((info->site && !site) || !ARRAY_RESERVE(tally->loops, info->loop))
        return false;
    if (site)
        site->has_run |= info->ran;
    return (!info->loop && !info->routine) || ARRAY_PUSH(tally->code, *info);
}

void sd3i_join_variable(sd3_variable_info *variable, const sd3_variable_info *other)
{
    bool same_step =
        variable->role == SD3_ROLE_COUNTER ||
        strcmp(variable->step ? variable->step : "", other->step ? other->step : "") == 0;
    /* EXCLUSIVE is the one flag that promises rather than warns. */
    variable->flags =
        ((variable->flags ^ SD3_VARIABLE_EXCLUSIVE) | (other->flags ^ SD3_VARIABLE_EXCLUSIVE)) ^
        SD3_VARIABLE_EXCLUSIVE;
    if (variable->role == SD3_ROLE_RECURRENCE)
        return;
    if (other->role == SD3_ROLE_RECURRENCE) {
        variable->role = SD3_ROLE_RECURRENCE;
        variable->write_line = other->write_line;
        variable->read_line = other->read_line;
    } else if (variable->role != other->role || variable->op != other->op || !same_step) {
        variable->role = SD3_ROLE_UNKNOWN;
    }
}

sd3_status sd3i_tally_variable(struct tally *tally, uint32_t loop, const sd3_variable_info *info)
{
    if (!ARRAY_RESERVE(tally->loops, (size_t)loop + 1))
        return SD3_E_MEMORY;
    struct loop_tally *owner = &tally->loops.items[loop];
    for (size_t i = 0; i < owner->variables.count; i++) {
        if (owner->variables.items[i].object == info->object &&
            strcmp(owner->variables.items[i].name, info->name) == 0) {
            sd3i_join_variable(&owner->variables.items[i], info);
            return SD3_OK;
        }
    }
    if (owner->variables.count == SD3_MAX_VARIABLES)
        return SD3_E_LIMIT;

    owner->has_objects |= info->object != 0;
    sd3_variable_info copy = *info;
    copy.name = copy.step = NULL;
    if (replace_text(&copy.name, info->name) && replace_text(&copy.step, info->step) &&
        ARRAY_PUSH(owner->variables, copy))
        return SD3_OK;
    replace_text(&copy.name, NULL);
    replace_text(&copy.step, NULL);
    return SD3_E_MEMORY;
}
