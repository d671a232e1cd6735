#include "trace/attributes.h"

#include "trace/labels.h"

static const struct field id_field = {"id", FIELD_NUMBER, offsetof(sd3_message, id)};

static bool look_up(struct scanner *scanner, const struct field *field, struct word word,
                    uint32_t *value)
{
    for (*value = 0; sd3i_field_word(field->type, *value); ++*value)
        if (word_is(word, sd3i_field_word(field->type, *value)))
            return true;
    return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "unknown value '%s' for %s",
                     sd3i_show_word(scanner, word), field->key);
}

static bool parse_flags(struct scanner *scanner, const struct field *field, const char *text,
                        uint32_t *flags)
{
    for (*flags = 0; *text; text += *text == ',') {
        struct word word = {text, strcspn(text, ",")};
        uint32_t bit;
        if (!look_up(scanner, field, word, &bit))
            return false;
        *flags |= 1U << bit;
        text += word.length;
    }
    return true;
}

static bool parse_reference(struct scanner *scanner, const struct values *values,
                            const struct field *field, struct word label, sd3_ref *reference)
{
    uint32_t id;
    if (label.length == 0)
        return sd3i_fail(scanner->failure, SD3_E_SYNTAX, "%s needs a label", field->key);
    if (!values->resolve(values->context, kind_referred_to(field), label, &id))
        return false;
    *reference = SD3_REF(id);
    return true;
}

static bool parse_value(struct scanner *scanner, const struct values *values,
                        const struct field *field, const char *text, uint32_t *value)
{
    struct word word = {text, strlen(text)};
    if (holds_reference(field))
        return parse_reference(scanner, values, field, word, value);
    if (holds_flags(field))
        return parse_flags(scanner, field, text, value);
    if (field->type != FIELD_NUMBER)
        return look_up(scanner, field, word, value);

    uint64_t number;
    bool valid =
        sd3i_parse_number(scanner, word, field == &id_field ? NO_LABEL - 1 : UINT32_MAX, &number);
    *value = (uint32_t)number;
    return valid;
}

static const struct field *find_field(sd3_message_kind kind, struct word key)
{
    for (const struct field *field = sd3i_fields_of(kind); field->key; field++)
        if (word_is(key, field->key))
            return field;
    bool has_id =
        kind == SD3_MESSAGE_SITE || kind == SD3_MESSAGE_LOOP || kind == SD3_MESSAGE_OPENMP;
    return has_id && word_is(key, id_field.key) ? &id_field : NULL;
}

bool sd3i_scan_attributes(struct scanner *scanner, struct values *values, sd3_message *message)
{
    _Static_assert(sizeof *message <= 64 * sizeof(uint32_t), "a bit for each offset");
    uint64_t seen = 0;
    size_t texts = 0;
    while (sd3i_scan_more(scanner)) {
        struct word key;
        if (!sd3i_scan_key(scanner, &key))
            return false;
        const struct field *field = find_field(message->kind, key);
        if (!field)
            return sd3i_reject_word(scanner, "unknown attribute", key, "");
        uint64_t bit = UINT64_C(1) << field->offset / sizeof(uint32_t);
        if (seen & bit)
            return sd3i_reject_word(scanner, "the attribute", key, " is given twice");
        seen |= bit;

        uint32_t number = 0;
        if (!sd3i_scan_value(scanner, values->texts[texts]))
            return false;
        if (field->type == FIELD_TEXT)
            set_text(message, field, values->texts[texts++]);
        else if (parse_value(scanner, values, field, values->texts[texts], &number))
            set_number(message, field, number);
        else
            return false;
    }
    return true;
}

bool sd3i_scan_last_attribute(struct scanner *scanner, struct values *values, const char *key,
                              struct word *value)
{
    struct word found;
    if (!sd3i_scan_more(scanner))
        return true;
    if (!sd3i_scan_key(scanner, &found))
        return false;
    if (!word_is(found, key))
        return sd3i_reject_word(scanner, "unknown attribute", found, "");
    if (!sd3i_scan_value(scanner, values->texts[0]))
        return false;
    *value = (struct word){values->texts[0], strlen(values->texts[0])};
    return sd3i_scan_end(scanner);
}
