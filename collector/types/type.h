/* The types of a program, as far as they tell what lies where. Only one thread may use them. */
#ifndef COLLECTOR_TYPES_TYPE_H
#define COLLECTOR_TYPES_TYPE_H

#include "types/module.h"

/* An opaque type is only declared, or is a function. */
enum type_kind { TYPE_OPAQUE, TYPE_SCALAR, TYPE_POINTER, TYPE_ARRAY, TYPE_STRUCT, TYPE_UNION };

struct member {
    const char *name; /* NULL for a base class or an anonymous member */
    uint64_t offset;
    struct type *type;
    bool is_base;
};

/* Typedefs and qualifiers are seen through. A type has an entry for each unit that describes it. */
struct type {
    enum type_kind kind;
    uint64_t size;         /* 0 if it is unknown */
    const char *bare_name; /* without scopes, but with template arguments; or NULL */
    bool is_standard;      /* a class of the C++ library */
    struct type_module *module;
    Dwarf_Die die;

    /* Read when first asked for, by the functions below. */
    const char *name;
    struct type *target;
    GArray *members;
    bool has_name, has_target;
    uint8_t known_role; /* 1 + its standard_role */
};

/* The type that an entry has, such as a variable's or a function's result. NULL is void. */
struct type *type_of(struct type_module *module, Dwarf_Die *die);

/* The type that an entry describes. */
struct type *type_described_by(struct type_module *module, Dwarf_Die *die);
void type_free(void *pointer);

/* As users write it, and interned, so that equal names are one pointer. NULL if it has none. */
const char *type_name(struct type *type);

/* What a pointer points at, or an array's element. NULL is void. */
struct type *type_target(struct type *type);

/* Of a struct or union, by offset: struct member. Empty classes and bit fields are left out. */
const GArray *type_members(struct type *type);

/* Of a class or function: the type for a template parameter, or with NULL for the first. */
struct type *template_argument(struct type_module *module, Dwarf_Die *die, const char *parameter);

bool type_is_lambda(struct type *type);
bool type_has_destructor(struct type *type);
bool types_are_same(struct type *a, struct type *b);

/* Is `inner` the type itself, or a base class at its start, or with `members` also a member? */
bool type_starts_with(struct type *type, struct type *inner, bool members);

/* Does it end in an array that may be allocated longer than it was declared? */
bool type_has_open_end(struct type *type);

/* Has it, or a base, a member that is named like a reference count? `type` may be NULL. */
bool type_looks_counted(struct type *type);

#endif
