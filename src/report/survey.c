/* survey.c - building the tree of loops. */
#include "report/survey.h"

#include "base/compiler.h"
#include "base/loop_texts.h"

#include <stdlib.h>
#include <string.h>

/* Makes room for the item at `index`, zeroing the new room. False if memory ran out. */
#define REACH(items, capacity, index) \
    ((index) < (capacity) ||          \
     sd3i_array_grow((void *)&(items), &(capacity), (size_t)(index) + 1, sizeof *(items)))

sd3_status sd3_survey_create(sd3_survey **survey)
{
    if (!survey)
        return SD3_E_ARGUMENT;
    sd3_survey *made = *survey = calloc(1, sizeof *made);
    if (made && sd3i_tree_init(&made->tree) &&
        REACH(made->threads, made->thread_capacity, made->thread))
        return SD3_OK;
    sd3_survey_destroy(made);
    *survey = NULL;
    return SD3_E_MEMORY;
}

void sd3_survey_destroy(sd3_survey *survey)
{
    if (!survey)
        return;
    for (size_t i = 0; i < survey->loop_capacity; i++)
        free_loop_texts(&survey->loops[i]);
    for (size_t i = 0; i < survey->thread_capacity; i++)
        free(survey->threads[i].open);
    sd3i_tree_destroy(&survey->tree);
    free(survey->loops);
    free(survey->threads);
    free(survey);
}

static sd3_status name_loop(sd3_survey *survey, uint32_t loop, sd3_loop_info info)
{
    if (loop >= SD3_MAX_LOOPS)
        return SD3_E_LIMIT;
    if (!REACH(survey->loops, survey->loop_capacity, loop))
        return SD3_E_MEMORY;
    return keep_loop_info(&survey->loops[loop], info) ? SD3_OK : SD3_E_MEMORY;
}

/* Moves from a node to that of a loop inside it. */
static sd3_status descend(sd3_survey *survey, uint32_t loop, uint32_t *node)
{
    struct loop_tree *tree = &survey->tree;
    uint32_t from = *node;
    *node = sd3i_tree_find(tree, from, loop);
    if (*node)
        return SD3_OK;

    if (loop >= SD3_MAX_LOOPS || tree->nodes.count == UINT32_MAX)
        return SD3_E_LIMIT;
    if (!REACH(survey->loops, survey->loop_capacity, loop))
        return SD3_E_MEMORY;
    uint32_t same = from;
    while (same && tree->nodes.items[same].loop != loop)
        same = tree->nodes.items[same].parent;
    *node = sd3i_tree_add(tree, from, loop, same != 0);
    return *node ? SD3_OK : SD3_E_MEMORY;
}

sd3_status sd3_survey_add(sd3_survey *survey, const sd3_survey_counts *counts, uint32_t *node)
{
    if (!survey || !counts || !node || *node >= survey->tree.nodes.count)
        return SD3_E_ARGUMENT;
    sd3_status status = counts->loop ? descend(survey, SD3_REF_ID(counts->loop), node) : SD3_OK;
    if (status)
        return status;
    struct tree_node *counted = &survey->tree.nodes.items[*node];
    counted->invocations += counts->invocations;
    counted->iterations += counts->iterations;
    counted->work = saturating_sum(counted->work, counts->work);
    return SD3_OK;
}

static uint32_t innermost(const sd3_survey *survey)
{
    const struct survey_thread *thread = &survey->threads[survey->thread];
    return thread->depth ? thread->open[thread->depth - 1] : 0;
}

static sd3_status apply_event(sd3_survey *survey, const sd3_event *event)
{
    struct survey_thread *thread = &survey->threads[survey->thread];
    uint32_t node = innermost(survey);
    sd3_status status = SD3_OK;
    switch (event->kind) {
    case SD3_READ:
    case SD3_WRITE:
        survey->tree.nodes.items[node].accesses += event->size != 0;
        break;
    case SD3_ITER:
        survey->tree.nodes.items[node].iterations++;
        break;
    case SD3_WORK:
        return sd3_survey_add(survey, &(sd3_survey_counts){.work = event->size}, &node);
    case SD3_BEGIN:
        if (!REACH(thread->open, thread->capacity, thread->depth))
            return SD3_E_MEMORY;
        status = sd3_survey_add(survey, &(sd3_survey_counts){SD3_REF(event->id), 1}, &node);
        thread->open[thread->depth++] = node;
        break;
    case SD3_END_LOOP:
        if (thread->depth == 0)
            return SD3_E_UNBALANCED;
        thread->depth--;
        break;
    case SD3_THREAD:
        if (event->id >= SD3_MAX_THREADS)
            return SD3_E_LIMIT;
        if (!REACH(survey->threads, survey->thread_capacity, event->id))
            return SD3_E_MEMORY;
        survey->thread = event->id;
        break;
    case SD3_THREAD_END:
        survey->cut_short |= thread->depth > 0;
        thread->depth = 0;
        break;
    default:
        survey->cut_short |= event->kind == SD3_CUT_SHORT;
    }
    return status;
}

static sd3_status apply_strided_loop(sd3_survey *survey, const sd3_strided_loop *loop)
{
    uint32_t node = innermost(survey);
    sd3_survey_counts counts = {.work = loop->work};
    if (loop->loop != SD3_NO_LOOP)
        counts = (sd3_survey_counts){SD3_REF(loop->loop), 1, loop->iterations, loop->work};
    sd3_status status = sd3_survey_add(survey, &counts, &node);
    for (uint32_t i = 0; i < loop->stream_count && !status; i++)
        survey->tree.nodes.items[node].accesses += loop->streams[i].size ? loop->iterations : 0;
    return status;
}

static sd3_status apply_nest(sd3_survey *survey, const sd3_nest *nest)
{
    struct {
        uint32_t node;
        uint64_t times; /* That an event directly inside it happens. */
    } levels[SD3_MAX_NEST_DEPTH + 1] = {{innermost(survey), 1}}, *level = levels;
    sd3_status status = SD3_OK;
    for (const sd3_nest_event *event = nest->events; event < nest->events + nest->count && !status;
         event++) {
        if (level == (event->kind == SD3_BEGIN ? levels + SD3_MAX_NEST_DEPTH : levels))
            return SD3_E_UNBALANCED;
        if (event->kind == SD3_BEGIN) {
            level[1] = level[0];
            level++;
            sd3_survey_counts counts = {SD3_REF(event->id), level->times, 0, event->size};
            status = level->times ? sd3_survey_add(survey, &counts, &level->node) : SD3_OK;
        } else if (event->kind == SD3_ITER) {
            level->times *= event->size;
            survey->tree.nodes.items[level->node].iterations += level->times;
        } else if (event->kind == SD3_END_LOOP) {
            level--;
        } else if (event->kind <= SD3_WRITE && event->size) {
            survey->tree.nodes.items[level->node].accesses += level->times;
        }
    }
    return status;
}

sd3_status sd3_survey_apply(sd3_survey *survey, const sd3_message *message)
{
    if (!survey || !message)
        return SD3_E_ARGUMENT;
    sd3_status status = SD3_OK;
    switch (message->kind) {
    case SD3_MESSAGE_EVENTS:
        for (size_t i = 0; i < message->as.events.count && !status; i++)
            status = apply_event(survey, &message->as.events.items[i]);
        return status;
    case SD3_MESSAGE_STRIDED_LOOP:
        return apply_strided_loop(survey, &message->as.strided_loop);
    case SD3_MESSAGE_NEST:
        return apply_nest(survey, &message->as.nest);
    case SD3_MESSAGE_LOOP:
        return name_loop(survey, message->id, message->as.loop);
    case SD3_MESSAGE_PACKED:
    case SD3_MESSAGE_REPEAT:
        return SD3_E_ARGUMENT;
    default:
        return SD3_OK;
    }
}

bool sd3_survey_is_complete(const sd3_survey *survey)
{
    for (size_t i = 0; survey && i < survey->thread_capacity; i++)
        if (survey->threads[i].depth)
            return false;
    return survey && !survey->cut_short;
}
