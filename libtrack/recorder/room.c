/* Maps the recorder's private memory, and decides whether its buffers may grow. */
#include "recorder/room.h"

#include "recorder/system.h"

#include <sys/resource.h>

enum { PARTS_OF_LIMIT = 64 }; /* growth gets one */

struct room own_room;

void room_read_limit(void)
{
    struct rlimit limit;
    own_room.limit = getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

bool room_is_limited(void)
{
    return own_room.limit != RLIM_INFINITY;
}

bool room_grant(size_t bytes)
{
    if (own_room.grown + bytes > own_room.limit / PARTS_OF_LIMIT)
        return false;
    own_room.grown += bytes;
    return true;
}

void *room_map(size_t bytes)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (!own_room.program_locks)
        return system_map(NULL, bytes, flags, -1, 0);
    /* After MCL_FUTURE a new mapping is locked, but an unlocked one stays so as it grows. */
    void *page = system_map(NULL, 1, flags, -1, 0);
    if (!page)
        return NULL;
    syscall(SYS_munlock, page, 1);
    long grown = syscall(SYS_mremap, page, 1, bytes, MREMAP_MAYMOVE);
    if (grown != -1)
        return (void *)grown;
    system_unmap(page, 1);
    return NULL;
}

void *room_map_lasting(size_t bytes)
{
    static _Atomic size_t count;
    void *start = room_map(bytes);
    size_t place = start ? count++ : ROOM_LASTING_RANGES;
    if (place < ROOM_LASTING_RANGES)
        own_room.lasting[place] = (struct address_range){(uintptr_t)start, whole_pages(bytes)};
    return start;
}
