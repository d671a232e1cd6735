/* fields.h - the fields of the messages that name things, listed once for both forms of trace. */
#ifndef SD3_TRACE_FIELDS_H
#define SD3_TRACE_FIELDS_H

#include <sd3/events.h>

#include <stdbool.h>
#include <string.h>

/* All but FIELD_TEXT are stored in 32 bits. */
enum field_type {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_FORM,
    FIELD_ROLE,
    FIELD_OPERATOR,
    FIELD_SITE_FLAGS,
    FIELD_LOOP_FLAGS,
    FIELD_VARIABLE_FLAGS,
    FIELD_OPENMP_KIND,
    FIELD_OPENMP_FLAGS,
    FIELD_SITE, /* An sd3_ref, which a text trace gives by its label. */
    FIELD_LOOP
};

struct field {
    const char *key; /* In a text trace. NULL ends a list. */
    enum field_type type;
    size_t offset; /* In an sd3_message. */
};

enum {
    MOST_TEXT_FIELDS = 4
};

/* The fields of a declaration in the order of a binary trace, any name first. */
const struct field *sd3i_fields_of(sd3_message_kind kind);

/* The word for the value of an enumeration, or for that bit of the flags. NULL past the last. */
const char *sd3i_field_word(enum field_type type, uint32_t value);

static inline bool holds_flags(const struct field *field)
{
    return field->type == FIELD_SITE_FLAGS || field->type == FIELD_LOOP_FLAGS ||
           field->type == FIELD_VARIABLE_FLAGS || field->type == FIELD_OPENMP_FLAGS;
}

static inline bool holds_reference(const struct field *field)
{
    return field->type == FIELD_SITE || field->type == FIELD_LOOP;
}

static inline sd3_message_kind kind_referred_to(const struct field *field)
{
    return field->type == FIELD_SITE ? SD3_MESSAGE_SITE : SD3_MESSAGE_LOOP;
}

static inline const char *get_text(const sd3_message *message, const struct field *field)
{
    return *(const char *const *)((const char *)message + field->offset);
}

static inline void set_text(sd3_message *message, const struct field *field, const char *text)
{
    *(const char **)((char *)message + field->offset) = text;
}

static inline uint32_t get_number(const sd3_message *message, const struct field *field)
{
    uint32_t number;
    memcpy(&number, (const char *)message + field->offset, sizeof number);
    return number;
}

static inline void set_number(sd3_message *message, const struct field *field, uint32_t number)
{
    memcpy((char *)message + field->offset, &number, sizeof number);
}

/* An initializer would zero only the first member of the union. */
static inline void clear_message(sd3_message *message, sd3_message_kind kind, uint32_t id)
{
    memset(message, 0, sizeof *message);
    message->kind = kind;
    message->id = id;
}

#endif
