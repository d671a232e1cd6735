#include "tracers/binary/source/designators.h"

#include <string.h>

enum {
    DEEPEST_MEMBER = 12,
    LONGEST_DESIGNATOR = 200
};

/* An allocatable or assumed-shape array of Fortran. */
static bool has_descriptor(Dwarf_Die type)
{
    return tag_of(type) == DW_TAG_array_type && dwarf_hasattr(&type, DW_AT_data_location);
}

static void enter_element(struct source *source, struct designator *place, Dwarf_Die element)
{
    int64_t size = (int64_t)size_of(element);
    if (!place->is_part)
        place->text = source_print(source, "%s[]", place->text);
    place->is_pointee = place->is_subscripted = false;
    place->type = element;
    place->offset = size ? (place->offset % size + size) % size : 0;
}

static Dwarf_Die member_at(Dwarf_Die record, int64_t offset, uint64_t size)
{
    Dwarf_Die found = {0};
    FOR_EACH_CHILD(member, &record)
    {
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            has_flag(member, DW_AT_declaration) || dwarf_hasattr(&member, DW_AT_bit_size))
            continue;
        uint64_t inside = (uint64_t)offset - number_of(member, DW_AT_data_member_location);
        uint64_t bytes = size_of(type_of(member));
        if (bytes ? inside < bytes && size <= bytes - inside : (int64_t)inside >= 0)
            if (!is_entry(&found) || bytes == size || !size_of(type_of(found)))
                found = member;
    }
    return found;
}

/* A subscript is then taken to be that array's. */
static bool has_array_at(Dwarf_Die record, int64_t offset, uint64_t size)
{
    return tag_of(type_of(member_at(record, offset, size))) == DW_TAG_array_type;
}

static void enter_member(struct source *source, struct designator *place, Dwarf_Die member)
{
    const char *name = text_of(member, DW_AT_name);
    /* Names that start so are reserved for the language's library. */
    place->is_part |= name && name[0] == '_' && (name[1] == '_' || name[1] == 'M');
    if (name && !place->is_part)
        place->text =
            source_print(source, "%s%s%s", place->text, place->is_pointee ? "->" : ".", name);
    place->is_pointee &= !name;
    place->type = type_of(member);
    place->offset -= (int64_t)number_of(member, DW_AT_data_member_location);
}

struct designator narrowed(struct source *source, struct designator place, uint64_t size)
{
    if (!place.text || strlen(place.text) > LONGEST_DESIGNATOR)
        return (struct designator){0};
    const char *array = place.is_pointee ? NULL : place.text;
    uint64_t whole = size_of(place.type);
    bool is_record = is_entry(&place.type) && !is_scalar(place.type);
    bool is_in_array_member = is_record && has_array_at(place.type, place.offset, size);
    if (place.is_pointee && !is_in_array_member &&
        (place.is_subscripted || (whole && (uint64_t)place.offset >= whole)))
        enter_element(source, &place, place.type);
    for (int depth = 0; place.text && depth < DEEPEST_MEMBER && !has_descriptor(place.type);
         depth++) {
        if (tag_of(place.type) == DW_TAG_array_type) {
            enter_element(source, &place, type_of(place.type));
            continue;
        }
        Dwarf_Die member = member_at(place.type, place.offset, size);
        if (!is_entry(&member))
            break;
        array = NULL;
        enter_member(source, &place, member);
    }
    if (array)
        place.text = array;
    else if (place.is_pointee && place.text && !place.is_part)
        place.text = source_print(source, "*%s", place.text);
    return place;
}

struct designator pointee_of(struct source *source, struct designator pointer)
{
    if (has_descriptor(pointer.type) && pointer.offset == 0)
        return (struct designator){pointer.text, type_of(pointer.type), .is_part = true};
    if (!pointer.text || (is_entry(&pointer.type) && !is_pointer(pointer.type)))
        return (struct designator){0};
    bool is_reference = is_pointer(pointer.type) && tag_of(pointer.type) != DW_TAG_pointer_type;
    if (pointer.text[0] == '*')
        pointer.text = source_print(source, "(%s)", pointer.text);
    return (struct designator){pointer.text, type_of(pointer.type), 0, !is_reference,
                               .is_part = pointer.is_part};
}
