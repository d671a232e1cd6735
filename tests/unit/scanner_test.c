/* Whatever the loader's scanner takes, json-c takes too, to the same nodes. */
#include "report/load/outline.h"
#include "unit/unit.h"

#include <inttypes.h>
#include <string.h>

#define PICK_TEXT(random, ...) \
    ((const char *const[]){    \
        __VA_ARGS__}[random_below(random, COUNT_OF(((const char *const[]){__VA_ARGS__})))])

enum {
    LEVELS = 3
};

static void write_blank(FILE *out, struct random *random)
{
    fputs(PICK_TEXT(random, "", "", " ", "\n  ", "\r\n", "\t"), out);
}

static void write_number(FILE *out, struct random *random)
{
    uint64_t bits = random_next(random);
    fputs(random_one_in(random, 4) ? "-" : "", out);
    fprintf(out, "%" PRIu64, bits >> random_below(random, 64));
    if (random_one_in(random, 3))
        fprintf(out, ".%06" PRIu64, random_below(random, 1000000));
    if (random_one_in(random, 30))
        fputs("e-3", out);
}

static void write_value(FILE *out, struct random *random, unsigned levels, bool is_object)
{
    uint64_t choice = is_object ? 0 : random_below(random, 6) + (levels ? 0 : 2);
    write_blank(out, random);
    if (choice < 2) {
        fputc("{["[choice], out);
        for (uint64_t i = 0, count = random_below(random, 5); i < count; i++) {
            fputs(i ? "," : "", out);
            write_blank(out, random);
            /* No one change makes two keys of a text equal, as json-c would keep only one. */
            if (choice == 0 && levels == LEVELS && i == 0)
                fputs("\"\":", out);
            else if (choice == 0)
                fprintf(out, "\"%ldk%ld\":", ftell(out), ftell(out));
            write_value(out, random, levels - 1, false);
        }
        fputc("}]"[choice], out);
    } else if (choice < 4) {
        write_number(out, random);
    } else {
        fputs(PICK_TEXT(random, "true", "false", "null", "0", "\"\"", "\"RAW\"", "\"a]},\"",
                        "\"\xC3\xA9\xFF\"", "\"a\"", "\"a\\\"\\u00e9\\n\""),
              out);
    }
    write_blank(out, random);
}

/* Often with one byte changed. The caller frees it. */
static char *random_text(struct random *random, size_t *size)
{
    char *text;
    FILE *out = open_memstream(&text, size);
    write_value(out, random, LEVELS, true);
    REQUIRE(fclose(out) == 0);
    static const char letters[] = "{}[],:\"\\0.-e t\x01";
    char letter = letters[random_below(random, sizeof letters)];
    if (random_one_in(random, 2))
        text[random_below(random, *size)] = letter;
    return text;
}

/* Returns the number of nodes that `plain` spans. */
static size_t expect_same_node(const struct node *node, const struct node *plain)
{
    assert_int_equal(node->key_length, plain->key_length);
    assert_true(!node->key_length || memcmp(node->key, plain->key, node->key_length) == 0);
    assert_int_equal(node->kind == NODE_UNREAD_ARRAY ? NODE_ARRAY : node->kind, plain->kind);
    assert_int_equal(node->count, plain->count);
    if (node->kind == NODE_STRING)
        assert_memory_equal(node->as.text, plain->as.text, node->count);
    else if (node->kind != NODE_UNREAD_ARRAY)
        assert_int_equal(node->as.whole, plain->as.whole);
    return plain->span;
}

static size_t expect_same_value(const struct node *nodes, const struct node *plain)
{
    for (size_t i = 0; i < plain->span; i++)
        assert_int_equal(nodes[i].span, expect_same_node(&nodes[i], &plain[i]));
    return plain->span;
}

static void expect_same_outline(const struct node *root, const struct node *plain, const char *end)
{
    struct tape item = {0};
    expect_same_node(root, plain++);
    for (const struct node *member = root + 1; member < root + root->span; member += member->span) {
        if (member->kind != NODE_UNREAD_ARRAY) {
            plain += expect_same_value(member, plain);
            continue;
        }
        expect_same_node(member, plain++);
        struct cursor cursor = {member->as.text, end};
        for (size_t i = 0; i < member->count; i++) {
            assert_int_equal(sd3i_outline_next_item(&item, &cursor), SD3_OK);
            plain += expect_same_value(item.nodes.items, plain);
        }
    }
    sd3i_tape_free(&item);
}

TEST(the_scanner_and_the_outline_agree_with_json_c)
{
    struct random random = seeded_random();
    size_t scanned = 0, outlined = 0, refused = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size;
        char *text = random_text(&random, &size);
        struct tape plain = {0}, quick = {0}, outline = {0};
        const struct cursor start = {past_blanks(text), text + size};
        struct cursor after_plain = start, after_quick = start, after_outline = start;
        bool is_json = sd3i_tape_parse_plainly(&plain, &after_plain) == SD3_OK;
        if (sd3i_tape_scan(&quick, &after_quick)) {
            assert_true(is_json);
            assert_ptr_equal(past_blanks(after_quick.at), past_blanks(after_plain.at));
            expect_same_value(quick.nodes.items, plain.nodes.items);
            scanned++;
        }
        is_json &= *start.at == '{' && past_blanks(after_plain.at) == start.end;
        if (*start.at == '{' && (sd3i_outline(&outline, &after_outline) == SD3_OK) != is_json)
            fail_msg("only one of them takes %s", text);
        if (is_json)
            expect_same_outline(outline.nodes.items, plain.nodes.items, start.end);
        outlined += is_json;
        refused += !is_json;
        sd3i_tape_free(&plain);
        sd3i_tape_free(&quick);
        sd3i_tape_free(&outline);
        free(text);
    }
    assert_true(scanned > 5000 && outlined > scanned && refused > 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scanner_and_the_outline_agree_with_json_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
