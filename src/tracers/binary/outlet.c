#include "tracers/binary/outlet.h"

#include <stdlib.h>

void outlet_free(struct outlet *outlet)
{
    free(outlet->picks.items);
    sd3i_patterns_destroy(&outlet->patterns);
}

bool outlet_check(struct outlet *outlet, bool done)
{
    if (!done && !outlet->status)
        outlet->status = READ_NO_MEMORY;
    return !outlet->status;
}

void outlet_declare(struct outlet *outlet, const sd3_message *message)
{
    if (outlet->status)
        return;
    if (outlet->unpacks && message->kind == SD3_MESSAGE_PATTERN)
        outlet_check(
            outlet,
            !sd3i_patterns_add(&outlet->patterns, message->id, &message->as.pattern).status);
    else
        outlet->status = sink_apply(outlet->sink, message);
}

static void send_unpacked(struct outlet *outlet)
{
    enum {
        BATCH = 1024
    };
    sd3_event events[BATCH + SD3_MAX_PATTERN_EVENTS];
    const uint64_t *record = outlet->words, *end = record + outlet->count;
    while (record < end && !outlet->status) {
        size_t count = 0;
        for (; record < end && count < BATCH; record += outlet->patterns.by_id.items[*record].words)
            count += sd3i_patterns_expand(&outlet->patterns, record, events + count);
        outlet->status = sink_apply(
            outlet->sink, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {events, count}});
    }
}

void outlet_flush(struct outlet *outlet)
{
    if (outlet->unpacks)
        send_unpacked(outlet);
    else if (outlet->count && !outlet->status)
        outlet->status =
            sink_apply(outlet->sink, &(sd3_message){SD3_MESSAGE_PACKED,
                                                    .as.packed = {outlet->words, outlet->count}});
    outlet->count = 0;
}

struct recipe outlet_prepare(struct outlet *outlet, sd3_pattern_event *events, size_t count,
                             bool is_blamed)
{
    if (!count ||
        !outlet_check(outlet, ARRAY_RESERVE(outlet->picks, outlet->picks.count + OPERAND_LIMIT)))
        return (struct recipe){0};
    uint32_t places[OPERAND_LIMIT] = {[EXTRA_BLAME] = is_blamed}, operands = 0;
    for (size_t i = 0; i < count; i++)
        places[events[i].address_operand] = places[events[i].size_operand] = true;
    places[0] = 0;

    struct recipe recipe = {.first_pick = (uint32_t)outlet->picks.count};
    for (unsigned operand = 1; operand < OPERAND_LIMIT; operand++) {
        if (!places[operand])
            continue;
        places[operand] = ++operands;
        if (operand >= EXTRA_WORK) {
            recipe.extras |= (uint8_t)(1u << (operand - EXTRA_WORK));
        } else {
            outlet->picks.items[outlet->picks.count++] = (uint8_t)operand;
            recipe.pick_count++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        events[i].address_operand = places[events[i].address_operand];
        events[i].size_operand = places[events[i].size_operand];
    }
    for (size_t done = 0; done < count; done += SD3_MAX_PATTERN_EVENTS) {
        sd3_message message = {
            SD3_MESSAGE_PATTERN,
            .as.pattern = {events + done, (uint32_t)min_u64(count - done, SD3_MAX_PATTERN_EVENTS),
                           operands, places[EXTRA_BLAME]}};
        outlet_check(outlet, catalog_number_pattern(outlet->catalog, &message.id));
        outlet_declare(outlet, &message);
        recipe.pattern = message.id - recipe.parts++;
    }
    return outlet->status ? (struct recipe){0} : recipe;
}
