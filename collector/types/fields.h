/* What lies at an offset in a type, named as its users would name it. */
#ifndef COLLECTOR_TYPES_FIELDS_H
#define COLLECTOR_TYPES_FIELDS_H

#include "types/type.h"

enum field_role {
    FIELD_NONE,   /* nothing is known */
    FIELD_BYTES,  /* no place for a pointer: characters, small numbers or padding */
    FIELD_WORD,   /* a number, or a class that is only declared, in which one may be */
    FIELD_RAW,    /* a plain pointer or a reference */
    FIELD_STRONG, /* a smart pointer */
    FIELD_WEAK,
    FIELD_LINK,   /* of a container, to one of its nodes */
    FIELD_BUFFER, /* of a container, to an array of its elements */
    FIELD_SPARE,  /* these three are as in enum member_role */
    FIELD_USED_FROM,
    FIELD_USED_UNTIL,
    FIELD_ERASED, /* see `erased` */
};

/* Equal fields are one pointer. */
struct field {
    uint32_t id;
    enum field_role role;
    const char *label;      /* as heap_field.name in the record */
    struct type *pointee;   /* or the class that is only declared */
    bool may_be_unused;     /* it lies in a union, as in an optional or a variant */
    bool is_named_previous; /* like the link that leads back in a list; follows from the label */

    /* Of a function object that lies in the field itself: its type, and the label in there. */
    struct type *closure;
    const char *closure_label;

    struct {
        int32_t tag_distance;  /* from this word to the one that tells the type */
        uint32_t offset, room; /* of this word in the bytes that hold the object, and their size */
        uint32_t is_virtual;   /* the tag is a vtable, and not a manager function */
    } erased;

    /* For fields.c: the pointer's own name, while classes around it may still change its role. */
    const char *leaf;
    uint32_t is_settled;

    const struct field *other; /* in a union: the next that may be meant */
};

struct fields *fields_new(struct type_commons *commons);
void fields_free(struct fields *fields);

/* Id 0 is the field of which nothing is known. */
const struct field *fields_by_id(const struct fields *fields, uint32_t id);
const struct field *fields_intern(struct fields *fields, struct field field);

const struct field *fields_at(struct fields *fields, struct type *type, uint64_t offset);

/* The same as an element of an array, which puts "[]" first. */
const struct field *fields_in_array(struct fields *fields, const struct field *field);

/* What all the members of a union have in common. */
const struct field *fields_undecided(struct fields *fields, const struct field *field);

#endif
