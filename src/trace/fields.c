#include "trace/fields.h"

#include "base/compiler.h"

#include <sd3/profile.h>

_Static_assert(sizeof(sd3_loop_form) == sizeof(uint32_t), "enumerations are stored as numbers");

#define AT(member) offsetof(sd3_message, as.member)

static const struct field site_fields[] = {
    {"name", FIELD_TEXT, AT(site.name)},
    {"file", FIELD_TEXT, AT(site.file)},
    {"line", FIELD_NUMBER, AT(site.line)},
    {"column", FIELD_NUMBER, AT(site.column)},
    {"function", FIELD_TEXT, AT(site.function)},
    {"variable", FIELD_TEXT, AT(site.variable)},
    {"flags", FIELD_SITE_FLAGS, AT(site.flags)},
    {"object", FIELD_SITE, AT(site.object)},
    {"loop", FIELD_LOOP, AT(site.loop)},
    {"update", FIELD_OPERATOR, AT(site.update)},
    {"needed-by", FIELD_NUMBER, AT(site.needed_by)},
    {0},
};

static const struct field loop_fields[] = {
    {"name", FIELD_TEXT, AT(loop.name)},
    {"file", FIELD_TEXT, AT(loop.file)},
    {"line", FIELD_NUMBER, AT(loop.line)},
    {"column", FIELD_NUMBER, AT(loop.column)},
    {"function", FIELD_TEXT, AT(loop.function)},
    {"form", FIELD_FORM, AT(loop.form)},
    {"parent", FIELD_LOOP, AT(loop.parent)},
    {"flags", FIELD_LOOP_FLAGS, AT(loop.flags)},
    {"fixed-levels", FIELD_NUMBER, AT(loop.fixed_levels)},
    {"affine-levels", FIELD_NUMBER, AT(loop.affine_levels)},
    {0},
};

static const struct field variable_fields[] = {
    {"name", FIELD_TEXT, AT(variable.name)},
    {"role", FIELD_ROLE, AT(variable.role)},
    {"op", FIELD_OPERATOR, AT(variable.op)},
    {"step", FIELD_TEXT, AT(variable.step)},
    {"flags", FIELD_VARIABLE_FLAGS, AT(variable.flags)},
    {"write-line", FIELD_NUMBER, AT(variable.write_line)},
    {"read-line", FIELD_NUMBER, AT(variable.read_line)},
    {"object", FIELD_SITE, AT(variable.object)},
    {0},
};

static const struct field openmp_fields[] = {
    {"name", FIELD_TEXT, AT(openmp.name)},
    {"kind", FIELD_OPENMP_KIND, AT(openmp.kind)},
    {"file", FIELD_TEXT, AT(openmp.file)},
    {"line", FIELD_NUMBER, AT(openmp.line)},
    {"column", FIELD_NUMBER, AT(openmp.column)},
    {"end-line", FIELD_NUMBER, AT(openmp.end_line)},
    {"end-column", FIELD_NUMBER, AT(openmp.end_column)},
    {"value", FIELD_NUMBER, AT(openmp.value)},
    {"detail", FIELD_TEXT, AT(openmp.detail)},
    {"flags", FIELD_OPENMP_FLAGS, AT(openmp.flags)},
    {0},
};

static const struct field source_fields[] = {
    {"file", FIELD_TEXT, AT(source.file)},
    {"directory", FIELD_TEXT, AT(source.directory)},
    {"md5", FIELD_TEXT, AT(source.md5)},
    {0},
};

static const struct field code_fields[] = {
    {"site", FIELD_SITE, AT(code.site)},         {"loop", FIELD_LOOP, AT(code.loop)},
    {"routine", FIELD_NUMBER, AT(code.routine)}, {"callee", FIELD_NUMBER, AT(code.callee)},
    {"ran", FIELD_NUMBER, AT(code.ran)},         {0},
};

const struct field *sd3i_fields_of(sd3_message_kind kind)
{
    if (kind == SD3_MESSAGE_SOURCE)
        return source_fields;
    if (kind == SD3_MESSAGE_CODE)
        return code_fields;
    if (kind == SD3_MESSAGE_OPENMP)
        return openmp_fields;
    if (kind == SD3_MESSAGE_VARIABLE)
        return variable_fields;
    return kind == SD3_MESSAGE_SITE ? site_fields : loop_fields;
}

const char *sd3i_field_word(enum field_type type, uint32_t value)
{
    switch (type) {
    case FIELD_FORM:
        return sd3_form_name((sd3_loop_form)value);
    case FIELD_ROLE:
        return sd3_role_name((sd3_variable_role)value);
    case FIELD_OPERATOR:
        return sd3_operator_name((sd3_operator)value);
    case FIELD_SITE_FLAGS:
        return sd3_site_flag_name(value);
    case FIELD_LOOP_FLAGS:
        return sd3_loop_flag_name(value);
    case FIELD_VARIABLE_FLAGS:
        return sd3_variable_flag_name(value);
    case FIELD_OPENMP_KIND:
        return sd3_openmp_kind_name((sd3_openmp_kind)value);
    case FIELD_OPENMP_FLAGS:
        return sd3_openmp_flag_name(value);
    default:
        return NULL;
    }
}
