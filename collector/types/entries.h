/* Small steps through DWARF entries. */
#ifndef COLLECTOR_TYPES_ENTRIES_H
#define COLLECTOR_TYPES_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <string.h>

/* Bounds chains of references and nesting, which a damaged file can make endless. */
enum { DEEPEST_ENTRY = 64 };

#define EACH_CHILD(child, parent)                                                          \
    for (Dwarf_Die child, *child##_left = dwarf_child(parent, &(child)) ? NULL : &(child); \
         child##_left; child##_left = dwarf_siblingof(&(child), &(child)) ? NULL : &(child))

/* These two also look at what the entry is an instance or the definition of. */

static inline bool entry_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), target);
}

static inline Dwarf_Word entry_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

static inline bool is_record_tag(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Is this `head`, or an instance of the template `head`? `name` may be NULL. */
static inline bool has_head(const char *name, const char *head)
{
    size_t length = strlen(head);
    return name && strncmp(name, head, length) == 0 && (!name[length] || name[length] == '<');
}

#endif
