#include "tracers/binary/source/entries.h"

Dwarf_Die first_child(Dwarf_Die *parent)
{
    Dwarf_Die child;
    return is_entry(parent) && dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){0};
}

Dwarf_Die next_sibling(Dwarf_Die *entry)
{
    Dwarf_Die next;
    return dwarf_siblingof(entry, &next) == 0 ? next : (Dwarf_Die){0};
}

int tag_of(Dwarf_Die entry)
{
    return is_entry(&entry) ? dwarf_tag(&entry) : 0;
}

static Dwarf_Attribute *find(Dwarf_Die *entry, unsigned attribute, Dwarf_Attribute *found)
{
    return is_entry(entry) ? dwarf_attr_integrate(entry, attribute, found) : NULL;
}

uint64_t number_of(Dwarf_Die entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(find(&entry, attribute, &found), &number) == 0 ? number : 0;
}

const char *text_of(Dwarf_Die entry, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(find(&entry, attribute, &found));
}

bool has_flag(Dwarf_Die entry, unsigned attribute)
{
    Dwarf_Attribute found;
    bool flag;
    return dwarf_formflag(find(&entry, attribute, &found), &flag) == 0 && flag;
}

Dwarf_Die declared_type(Dwarf_Die entry)
{
    Dwarf_Attribute found;
    Dwarf_Die type;
    return dwarf_formref_die(find(&entry, DW_AT_type, &found), &type) ? type : (Dwarf_Die){0};
}

Dwarf_Die type_of(Dwarf_Die entry)
{
    Dwarf_Die type = declared_type(entry), plain;
    return is_entry(&type) && dwarf_peel_type(&type, &plain) == 0 ? plain : (Dwarf_Die){0};
}

bool is_pointer(Dwarf_Die type)
{
    int tag = tag_of(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

uint64_t size_of(Dwarf_Die type)
{
    Dwarf_Word size;
    if (is_pointer(type))
        return sizeof(uint64_t);
    return is_entry(&type) && dwarf_aggregate_size(&type, &size) == 0 && size <= UINT64_C(1) << 47
               ? size
               : 0;
}

static uint64_t encoding_of(Dwarf_Die type)
{
    return tag_of(type) == DW_TAG_base_type ? number_of(type, DW_AT_encoding) : 0;
}

bool is_floating(Dwarf_Die type)
{
    return encoding_of(type) == DW_ATE_float || encoding_of(type) == DW_ATE_complex_float;
}

bool is_integer(Dwarf_Die type)
{
    uint64_t encoding = encoding_of(type);
    return encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ||
           encoding == DW_ATE_signed_char || encoding == DW_ATE_unsigned_char;
}

bool is_signed(Dwarf_Die type)
{
    return encoding_of(type) == DW_ATE_signed || encoding_of(type) == DW_ATE_signed_char;
}

bool is_truth(Dwarf_Die type)
{
    return encoding_of(type) == DW_ATE_boolean;
}

bool is_scalar(Dwarf_Die type)
{
    return is_pointer(type) || tag_of(type) == DW_TAG_enumeration_type ||
           (tag_of(type) == DW_TAG_base_type && encoding_of(type) != DW_ATE_complex_float);
}

size_t sole_expression(Dwarf_Die entry, unsigned attribute, Dwarf_Op **operations)
{
    Dwarf_Attribute found;
    size_t count;
    return dwarf_getlocation(find(&entry, attribute, &found), operations, &count) == 0 ? count : 0;
}

uint64_t static_address(Dwarf_Die variable)
{
    Dwarf_Op *operations;
    Dwarf_Attribute location, indexed;
    Dwarf_Addr address;
    if (sole_expression(variable, DW_AT_location, &operations) != 1)
        return 0;
    if (operations->atom == DW_OP_addr)
        return operations->number;
    return (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index) &&
                   dwarf_getlocation_attr(find(&variable, DW_AT_location, &location), operations,
                                          &indexed) == 0 &&
                   dwarf_formaddr(&indexed, &address) == 0
               ? address
               : 0;
}
