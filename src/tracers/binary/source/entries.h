/* entries.h - reads the attributes and types of debug data's entries. */
#ifndef SD3_BINARY_SOURCE_ENTRIES_H
#define SD3_BINARY_SOURCE_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

enum {
    DEEPEST_ENTRY = 200, /* Debug data is not trusted, so no walk goes deeper. */
    DWARF_RBP = 6
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument.
#define FOR_EACH_CHILD(child, parent)                               \
    for (Dwarf_Die child = first_child(parent); is_entry(&(child)); \
         (child) = next_sibling(&(child)))

// NOLINTEND(bugprone-macro-parentheses)

/* An entry that is all zero is none. Each function takes that too. */
static inline bool is_entry(const Dwarf_Die *entry)
{
    return entry->addr;
}

Dwarf_Die first_child(Dwarf_Die *parent);
Dwarf_Die next_sibling(Dwarf_Die *entry);
int tag_of(Dwarf_Die entry);

/* These look in the entry's declaration and abstract origin too. Absent is 0, NULL or false. */
uint64_t number_of(Dwarf_Die entry, unsigned attribute);
const char *text_of(Dwarf_Die entry, unsigned attribute);
bool has_flag(Dwarf_Die entry, unsigned attribute);
Dwarf_Die declared_type(Dwarf_Die entry);

/* The same without typedefs and qualifiers. */
Dwarf_Die type_of(Dwarf_Die entry);

uint64_t size_of(Dwarf_Die type); /* 0 if it is not fixed. */
bool is_pointer(Dwarf_Die type);  /* Or a reference. */
bool is_floating(Dwarf_Die type);
bool is_integer(Dwarf_Die type);
bool is_signed(Dwarf_Die type);
bool is_truth(Dwarf_Die type);
bool is_scalar(Dwarf_Die type);

/* The number of operations in an attribute that is one expression everywhere, or else 0. */
size_t sole_expression(Dwarf_Die entry, unsigned attribute, Dwarf_Op **operations);

/* A static variable's address, or 0. */
uint64_t static_address(Dwarf_Die variable);

#endif
