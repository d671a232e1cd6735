#include "support/pack.h"

#include "base/compiler.h"
#include "base/kinds.h"
#include "support/harness.h"

#include <search.h>
#include <string.h>

enum {
    MOST_WORDS = 300, /* In one message. */
    RECORD_WORDS = 2 + 2 * LONGEST_PACK_PATTERN
};

struct draft {
    sd3_pattern_event events[LONGEST_PACK_PATTERN];
    uint32_t event_count;
    uint32_t operand_count;
    uint32_t site_operand;
    uint32_t id;
};

struct packer {
    void (*put)(void *context, const sd3_message *message);
    void *context;
    void *drafts;
    uint32_t next_id;
    size_t longest;
    size_t word_count;
    uint64_t words[MOST_WORDS + RECORD_WORDS];
};

static void flush(struct packer *packer)
{
    packer->put(packer->context, &(sd3_message){SD3_MESSAGE_PACKED,
                                                .as.packed = {packer->words, packer->word_count}});
    packer->word_count = 0;
}

static int compare_drafts(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct draft, id));
}

static uint32_t declare(struct packer *packer, const struct draft *draft)
{
    struct draft **known = tfind(draft, &packer->drafts, compare_drafts);
    if (known)
        return (*known)->id;
    struct draft *kept = memcpy(allocate_zeroed(1, sizeof *kept), draft, sizeof *kept);
    kept->id = packer->next_id++;
    REQUIRE(tsearch(kept, &packer->drafts, compare_drafts) != NULL);
    sd3_pattern pattern = {kept->events, kept->event_count, kept->operand_count,
                           kept->site_operand};
    packer->put(packer->context,
                &(sd3_message){SD3_MESSAGE_PATTERN, kept->id, .as.pattern = pattern});
    return kept->id;
}

/* Small addresses and sizes are often constants, and operands often have an offset. */
static void add_to_draft(struct draft *draft, uint64_t *record, const sd3_event *event)
{
    sd3_pattern_event *added = &draft->events[draft->event_count++];
    *added = (sd3_pattern_event){event->kind, event->id, 0, 0, event->address, event->size};
    if (event->address > 8) {
        added->address = event->id % 3 * UINT64_C(24) - 24;
        added->address_operand = ++draft->operand_count;
        record[draft->operand_count] = event->address - added->address;
    }
    if (event->kind != SD3_HAZARD && event->kind != SD3_RETURN &&
        (event->size > 80 || event->id % 11 == 10)) {
        added->size = 1;
        added->size_operand = ++draft->operand_count;
        record[draft->operand_count] = event->size - 1;
    }
}

static void borrow_site(struct packer *packer, struct draft *draft, uint64_t *record)
{
    const struct draft lender = {{{SD3_READ, draft->events[0].id}}, 1};
    draft->events[0].id = 0;
    draft->site_operand = ++draft->operand_count;
    record[draft->site_operand] = declare(packer, &lender);
}

static bool fits_a_pattern(const sd3_event *event)
{
    return event->kind < SD3_THREAD || is_annotation(event->kind);
}

/* Returns how many events it used. */
static size_t add_record(struct packer *packer, const sd3_event *events, size_t count)
{
    struct draft draft = {0};
    uint64_t *record = packer->words + packer->word_count;
    size_t most = min_u64(count, 1 + (events->id + events->kind) % packer->longest);
    while (draft.event_count < most && fits_a_pattern(&events[draft.event_count]))
        add_to_draft(&draft, record, &events[draft.event_count]);
    if (draft.event_count == 1 && events->kind <= SD3_WRITE)
        borrow_site(packer, &draft, record);
    record[0] = declare(packer, &draft);
    packer->word_count += 1 + draft.operand_count;
    return draft.event_count;
}

uint32_t pack_events(const sd3_event *events, size_t count, uint32_t first_id, size_t longest,
                     void (*put)(void *context, const sd3_message *message), void *context)
{
    struct packer packer = {put, context, .next_id = first_id, .longest = longest};
    for (size_t i = 0; i < count;) {
        bool packs =
            fits_a_pattern(&events[i]) && packer.next_id + 2 <= first_id + MOST_PACK_PATTERNS;
        if (packer.word_count > (packs ? MOST_WORDS : 0))
            flush(&packer);
        if (packs)
            i += add_record(&packer, events + i, count - i);
        else
            put(context, &(sd3_message){SD3_MESSAGE_EVENTS, .as.events = {&events[i++], 1}});
    }
    flush(&packer);
    tdestroy(packer.drafts, free);
    return packer.next_id;
}
