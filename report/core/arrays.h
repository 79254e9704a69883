/* Loops over GLib's arrays. The body must not resize the array. */
#ifndef REPORT_CORE_ARRAYS_H
#define REPORT_CORE_ARRAYS_H

#include <glib.h>
#include <stdbool.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): they declare variables. */

/* `item` points at each element of a GArray in turn. */
#define EACH(type, item, array)                      \
    for (type *item = (type *)(void *)(array)->data; \
         item && item < (type *)(void *)(array)->data + (array)->len; item++)

/* `item` is each pointer of a GPtrArray in turn. */
#define EACH_POINTER(type, item, array)                                                 \
    for (type * item, **item##_slot = (type **)(void *)(array)->pdata;                  \
         item##_slot && item##_slot < (type **)(void *)(array)->pdata + (array)->len && \
         (item = *item##_slot, true);                                                   \
         item##_slot++)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
