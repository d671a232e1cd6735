#include "tracers/reader/loans.h"

#include <stdlib.h>
#include <string.h>

static bool copy_text(char **copy, const char *text)
{
    *copy = text ? strdup(text) : NULL;
    return *copy || !text;
}

bool loans_add_fact(struct loans *loans, enum loan_kind kind, const char *name, const char *other)
{
    if (!ARRAY_PUSH(loans->facts, (struct loan_fact){.kind = kind, .module = loans->module}))
        return false;
    struct loan_fact *fact = &loans->facts.items[loans->facts.count - 1];
    return copy_text(&fact->name, name) && copy_text(&fact->other, other);
}

bool loans_add_hope(struct loans *loans, enum loan_kind kind, const char *name,
                    const sd3_message *variable)
{
    if (!ARRAY_PUSH(loans->hopes, (struct hope){NULL, loans->module, *variable}))
        return false;
    struct hope *hope = &loans->hopes.items[loans->hopes.count - 1];
    sd3_variable_info *info = &hope->otherwise.as.variable;
    info->name = info->step = NULL;
    info->flags &= ~(uint32_t)SD3_VARIABLE_EXCLUSIVE;
    if (kind == LOAN_NAMEABLE_IF)
        info->flags |= SD3_VARIABLE_UNNAMEABLE;
    return copy_text(&hope->name, name) &&
           copy_text((char **)&info->name, variable->as.variable.name) &&
           copy_text((char **)&info->step, variable->as.variable.step);
}

static int compare_facts(const void *a, const void *b)
{
    return strcmp(((const struct loan_fact *)a)->name, ((const struct loan_fact *)b)->name);
}

/* The first of the sorted facts that is not before `name`. */
static struct loan_fact *first_fact(const struct loans *loans, const char *name)
{
    size_t low = 0, high = loans->facts.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(loans->facts.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return loans->facts.items + low;
}

/* Judges one name, and queues those that it is forwarded to. There is room for them. */
static bool is_safe(struct loans *loans, const char *name, const struct hope *hope, size_t visit)
{
    bool is_known = false;
    const struct loan_fact *end = loans->facts.items + loans->facts.count;
    for (struct loan_fact *fact = first_fact(loans, name); fact < end && !strcmp(fact->name, name);
         fact++) {
        bool is_own = fact->module == hope->module;
        /* A pointer that comes back to its module may arrive at the loop as a parameter. */
        if (fact->kind == LOAN_KEPT || (fact->kind == LOAN_LENT && !is_own) ||
            (fact->kind == LOAN_RECEIVED && is_own))
            return false;
        is_known |= fact->kind == LOAN_RECEIVED || fact->kind == LOAN_OWNED;
        if (fact->kind == LOAN_FORWARDS && fact->visit != visit)
            loans->pending.items[loans->pending.count++] = fact->other;
        fact->visit = visit;
    }
    return is_known;
}

static bool comes_true(struct loans *loans, const struct hope *hope, size_t visit)
{
    loans->pending.items[0] = hope->name;
    for (loans->pending.count = 1; loans->pending.count > 0;)
        if (!is_safe(loans, loans->pending.items[--loans->pending.count], hope, visit))
            return false;
    return true;
}

static void free_hope(struct hope *hope)
{
    free(hope->name);
    free((char *)hope->otherwise.as.variable.name);
    free((char *)hope->otherwise.as.variable.step);
}

bool loans_settle(struct loans *loans)
{
    if (loans->facts.count == 0)
        return true;
    if (!ARRAY_RESERVE(loans->pending, loans->facts.count + 1))
        return false;
    qsort(loans->facts.items, loans->facts.count, sizeof(struct loan_fact), compare_facts);
    size_t failed = 0;
    for (size_t i = 0; i < loans->hopes.count; i++) {
        if (comes_true(loans, &loans->hopes.items[i], i + 1))
            free_hope(&loans->hopes.items[i]);
        else
            loans->hopes.items[failed++] = loans->hopes.items[i];
    }
    loans->hopes.count = failed;
    return true;
}

void loans_free(struct loans *loans)
{
    for (size_t i = 0; i < loans->facts.count; i++) {
        free(loans->facts.items[i].name);
        free(loans->facts.items[i].other);
    }
    for (size_t i = 0; i < loans->hopes.count; i++)
        free_hope(&loans->hopes.items[i]);
    free(loans->facts.items);
    free(loans->hopes.items);
    free((void *)loans->pending.items);
}
