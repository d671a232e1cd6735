/* nest.c - the different distance vectors of the perfect nest that a loop heads. */
#include "report/html/writer.h"

#include "base/compiler.h"
#include "report/surroundings.h"

#include <inttypes.h>
#include <stdlib.h>

struct nest_vector {
    const sd3_vector *vector;
    uint32_t place; /* Of the loop that carries it. Those before have distance 0. */
    sd3_dependence_type type;
    bool removed;
};

struct nest_vectors {
    ARRAY_OF(struct nest_vector) all;
};

static int compare_components(const sd3_component *a, const sd3_component *b)
{
    int order = compare_u64(a->loop, b->loop);
    order = order ? order : (a->least > b->least) - (a->least < b->least);
    order = order ? order : (a->greatest > b->greatest) - (a->greatest < b->greatest);
    return order ? order : compare_u64(a->directions, b->directions);
}

/* Those that stand come first, RAW before the rest. */
static int by_importance(const void *first, const void *second)
{
    const struct nest_vector *a = first, *b = second;
    int order = compare_u64(a->removed, b->removed);
    order = order ? order : compare_u64(a->type, b->type);
    order = order ? order : compare_u64(a->place, b->place);
    order = order ? order : compare_u64(a->vector->depth, b->vector->depth);
    for (size_t i = 0; !order && i < a->vector->depth; i++)
        order = compare_components(&a->vector->components[i], &b->vector->components[i]);
    return order;
}

static bool gather(struct nest_vectors *vectors, const sd3_loop *loop, uint32_t place)
{
    for (const sd3_dependence *dependence = loop->dependences;
         dependence < loop->dependences + loop->dependence_count; dependence++) {
        for (size_t i = 0; dependence->detail && i < dependence->detail->vector_count; i++) {
            struct nest_vector found = {&dependence->detail->vectors[i], place, dependence->type,
                                        sd3_remedy_removes(dependence->remedy)};
            if (!ARRAY_PUSH(vectors->all, found))
                return false;
        }
    }
    return true;
}

static void put_vector(struct html *html, const sd3_nest_legality *legality,
                       const struct nest_vector *found)
{
    sd3i_html_put(html, "{\"removed\":%d,\"components\":[", found->removed);
    for (size_t i = 0; i < found->place + found->vector->depth; i++) {
        sd3_component component = i < found->place ? (sd3_component){legality->loops[i]}
                                                   : found->vector->components[i - found->place];
        sd3i_html_put(html, "%s[%zu,%" PRId64 ",%" PRId64 "]", separator(i),
                      loop_number(html, component.loop), component.least, component.greatest);
    }
    sd3i_html_put(html, "]");
    sd3i_html_field(html, "type", sd3_dependence_type_name(found->type));
    sd3i_html_field(html, "text", sd3_write_vector(found->vector, found->place).text);
    sd3i_html_put(html, "}");
}

void sd3i_html_nest(struct html *html, const sd3_loop *loop)
{
    const sd3_nest_legality *legality = legality_of(loop);
    if (!legality)
        return;
    struct nest_vectors vectors = {0};
    sd3i_html_put(html, ",\"nest\":{\"loops\":[");
    for (uint32_t place = 0; place < legality->depth; place++) {
        size_t number = loop_number(html, legality->loops[place]);
        sd3i_html_put(html, "%s%zu", separator(place), number);
        html->out_of_memory |= !gather(&vectors, &html->profile->loops[number], place);
    }
    struct nest_vector *all = vectors.all.items;
    if (all)
        qsort(all, vectors.all.count, sizeof *all, by_importance);
    sd3i_html_put(html, "],\"vectors\":[");
    for (size_t i = 0; all && i < vectors.all.count; i++) {
        if (i == 0 || by_importance(&all[i - 1], &all[i]) != 0) {
            sd3i_html_put(html, "%s", separator(i));
            put_vector(html, legality, &all[i]);
        }
    }
    sd3i_html_put(html, "]}");
    free(all);
}
