/* What a function's name says about it, for where counts cannot tell a helper from a cause. */
#ifndef REPORT_NAMES_H
#define REPORT_NAMES_H

#include <stdbool.h>

enum name_role {
    NAME_PLAIN,
    NAME_MAY_COUNT,     /* texture_acquire */
    NAME_COUNTS,        /* texture_retain, Resource::AddRef */
    NAME_SMART_POINTER, /* any member of RefPtr<T> */
};

/* `function` may be NULL. */
enum name_role name_role(const char *function);

/* texture_get, Cache::findOrLoad */
bool name_is_lookup(const char *function);

/* texture_new, Mesh::create, Mesh::Mesh */
bool name_is_constructor(const char *function);

/* The class of a member that is taken for a smart pointer's only by its shape, or NULL. Free it. */
char *name_doubtful_pointer(const char *function);

/* "Hud::showIcon(int)" gives "hud", "show" and "icon". Free it with g_strfreev. */
char **name_words(const char *function);

#endif
