/* What the classes of libstdc++ and libc++ mean for ownership. */
#ifndef COLLECTOR_TYPES_STANDARD_H
#define COLLECTOR_TYPES_STANDARD_H

#include "types/type.h"

enum standard_role {
    STANDARD_NONE,
    STANDARD_BUFFERED,  /* a container that keeps its elements in arrays */
    STANDARD_LINKED,    /* one that keeps them in nodes */
    STANDARD_STRING,    /* like the first, but it has no elements that could be named */
    STANDARD_OWNER,     /* a smart pointer */
    STANDARD_OBSERVER,  /* a weak pointer, a view or an iterator */
    STANDARD_PAIR,      /* whose members users name */
    STANDARD_LINKS,     /* the part of a node at which containers point */
    STANDARD_NODE,      /* holds one element, which is its first template argument */
    STANDARD_BOX,       /* likewise holds one object, for a smart pointer or a function */
    STANDARD_COUNTS,    /* of a shared object; a base of both kinds of control block */
    STANDARD_RAW_BYTES, /* stands for its first template argument */
};

enum standard_role standard_role(struct type *type);

enum member_role {
    MEMBER_PLAIN,
    MEMBER_SPARE,      /* points at the end of a buffer, or at the next block */
    MEMBER_USED_FROM,  /* the elements before where it points have been destroyed */
    MEMBER_USED_UNTIL, /* and those from there on */
    MEMBER_ARGUMENT,   /* bytes that stand for the class's first template argument */
    MEMBER_ERASED,     /* an object, or a pointer to one, whose type `_M_manager` tells */
    MEMBER_VIRTUAL,    /* bytes in which an object with a vtable may lie */
};

/* `leaf` is the name of the pointer itself, if the member is a struct around it; or NULL. */
enum member_role standard_member_role(struct type *holder, const char *member, const char *leaf);

/* What users see in a node or a box. Any other type gives itself. */
struct type *standard_content(struct type *type);

#endif
