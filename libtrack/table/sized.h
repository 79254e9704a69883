/* Public structs that begin with their size, which may be that of an older or a newer release. */
#ifndef TABLE_SIZED_H
#define TABLE_SIZED_H

#include <stdbool.h>
#include <string.h>

static inline size_t size_of_sized(const void *sized)
{
    return sized ? *(const size_t *)sized : 0;
}

/* Fills all but the size of `to`; what `from` lacks becomes zero. False if it has no size. */
static inline bool copy_sized(void *to, const void *from)
{
    size_t to_size = size_of_sized(to), from_size = size_of_sized(from);
    if (to_size < sizeof(size_t))
        return false;
    memset(to, 0, to_size);
    memcpy(to, from, from_size < to_size ? from_size : to_size);
    *(size_t *)to = to_size;
    return true;
}

#endif
