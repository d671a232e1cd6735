/*
 * From the top down, a new stack has the program's path, the environment's strings, the arguments'
 * strings, and then a pointer to each. So both the bytes and the number of variables must be fixed.
 *
 * The strings start with a hash table: a short variable lies at the start of the slot that its name
 * chooses, and a filler takes the rest. The long ones follow, and fillers that make up both totals.
 */
#include "tools/addresses.h"

#include "base/compiler.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

#define FILLER_NAME "SD3_PAD_"

enum {
    SLOT_BYTES = 128,
    FILLER_BYTES = 16, /* The least. */
    FEWEST_SLOTS = 1024,
    /* The totals are multiples of these, and few environments need a second. */
    BYTES_STEP = 320 << 10,
    SPARE_VARIABLES = 256,
    LONGEST_NAME = 1024, /* That fewer pointers can make up for. */
    STACK_ALIGNMENT = 16
};

bool stop_randomizing_addresses(void)
{
    int persona = personality(UINT32_MAX);
    if (persona != -1 && personality((unsigned)persona | ADDR_NO_RANDOMIZE) != -1)
        return true;
    int error = errno;
    FILE *setting = fopen("/proc/sys/kernel/randomize_va_space", "re");
    bool is_off = setting && getc(setting) == '0';
    if (setting)
        (void)fclose(setting);
    errno = error;
    return is_off;
}

struct layout {
    char **variables;
    size_t count;
    char *next;
};

static void add_variable(struct layout *layout, const char *variable)
{
    layout->variables[layout->count++] = layout->next;
    layout->next = stpcpy(layout->next, variable) + 1;
}

static void add_filler(struct layout *layout, size_t size)
{
    int length = snprintf(layout->next, size, FILLER_NAME "%zx=", layout->count);
    memset(layout->next + length, '.', size - 1 - (size_t)length);
    layout->next[size - 1] = '\0';
    layout->variables[layout->count++] = layout->next;
    layout->next += size;
}

static bool is_filler(const char *variable)
{
    return starts_with(variable, FILLER_NAME);
}

static bool is_short(const char *variable)
{
    return strlen(variable) < SLOT_BYTES - FILLER_BYTES;
}

/* Of two that want one slot the shorter name wins, whatever their order: schedulers' are long. */
static void put_in_slot(const char **slots, size_t slot_count, const char *variable)
{
    uint64_t hash = 0;
    for (const char *letter = variable; *letter && *letter != '='; letter++)
        hash = hash_u64(hash + (unsigned char)*letter);
    size_t at = (hash >> 32) % slot_count;
    for (; slots[at]; at = (at + 1) % slot_count) {
        const char *other = slots[at];
        size_t length = strcspn(variable, "="), other_length = strcspn(other, "=");
        if (length != other_length ? length < other_length : memcmp(variable, other, length) < 0) {
            slots[at] = variable;
            variable = other;
        }
    }
    slots[at] = variable;
}

static bool add_table(struct layout *layout, size_t slot_count)
{
    const char **slots = (const char **)calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (char **variable = environ; *variable; variable++)
        if (is_short(*variable) && !is_filler(*variable))
            put_in_slot(slots, slot_count, *variable);
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i])
            add_variable(layout, slots[i]);
        add_filler(layout, SLOT_BYTES - (slots[i] ? strlen(slots[i]) + 1 : 0));
    }
    free((void *)slots);
    return true;
}

static size_t rounded_up(size_t number, size_t step)
{
    return (number + step - 1) / step * step;
}

char **padded_environment(const char *path, char *const *arguments)
{
    size_t own_count = 0, long_bytes = 0, argument_bytes = sizeof(void *),
           slot_count = FEWEST_SLOTS;
    for (char **variable = environ; *variable; variable++) {
        own_count += !is_filler(*variable);
        long_bytes += is_short(*variable) || is_filler(*variable) ? 0 : strlen(*variable) + 1;
    }
    while (own_count > slot_count / 2)
        slot_count *= 2;
    for (size_t i = 1; path && arguments[i]; i++)
        argument_bytes += strlen(arguments[i]) + 1;
    size_t name_bytes = path ? min_u64(strlen(arguments[0]), LONGEST_NAME) : 0;
    size_t name_pointers = (rounded_up(argument_bytes + name_bytes + 1, STACK_ALIGNMENT) -
                            rounded_up(argument_bytes, STACK_ALIGNMENT)) /
                           sizeof(void *);

    size_t most = slot_count + slot_count / 2 + SPARE_VARIABLES, count = most - name_pointers;
    size_t path_bytes = path ? strlen(path) + 1 : 0;
    size_t bytes =
        rounded_up(slot_count * SLOT_BYTES + long_bytes + most * FILLER_BYTES + path_bytes,
                   BYTES_STEP) -
        path_bytes;
    char **variables = (char **)calloc((count + 1) * sizeof *variables + bytes, 1);
    if (!variables)
        return NULL;
    struct layout layout = {variables, 0, (char *)(variables + count + 1)};
    const char *end = layout.next + bytes;
    if (!add_table(&layout, slot_count)) {
        free((void *)variables);
        return NULL;
    }
    for (char **variable = environ; *variable; variable++)
        if (!is_short(*variable) && !is_filler(*variable))
            add_variable(&layout, *variable);
    while (layout.count < count)
        add_filler(&layout, (size_t)(end - layout.next) / (count - layout.count));
    return variables;
}
