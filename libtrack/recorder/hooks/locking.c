/* mlockall, without the recorder's memory. The kernel would count that against `ulimit -l`. */
#include "recorder/arena.h"
#include "recorder/hooks/next.h"
#include "recorder/lane.h"
#include "recorder/room.h"

#include <sys/resource.h>

typedef void range_visitor(struct address_range range, void *argument);

static void visit_own_ranges(range_visitor *visit, void *argument)
{
    visit((struct address_range){next.own_code.start, whole_pages(next.own_code.bytes)}, argument);
    visit((struct address_range){(uintptr_t)arena.shared, WIRE_ARENA_HEADER_BYTES}, argument);
    for (size_t i = 0; i < ROOM_LASTING_RANGES; i++)
        visit(own_room.lasting[i], argument);
    for (const struct lane *lane = newest_lane; lane; lane = lane->next) {
        visit((struct address_range){(uintptr_t)lane, whole_pages(sizeof *lane)}, argument);
        visit((struct address_range){(uintptr_t)lane->ring, lane->ring_mapped}, argument);
        visit((struct address_range){(uintptr_t)lane->memo.words, lane->memo_mapped}, argument);
    }
}

/* Shrinks a part of a mapping to what lies before the recorder's first range in it. */
struct part {
    uintptr_t start, end, resume;
};

static void cut_at(struct address_range own, void *argument)
{
    struct part *part = argument;
    if (own.bytes && own.start < part->end && own.start + own.bytes > part->start) {
        part->end = own.start > part->start ? own.start : part->start;
        part->resume = own.start + own.bytes;
    }
}

static void visit_parts(uintptr_t start, uintptr_t end, range_visitor *visit, void *argument)
{
    /* The kernel's own page, at the very top, is not the process's. */
    while (start < end && (intptr_t)start > 0) {
        struct part part = {start, end, end};
        visit_own_ranges(cut_at, &part);
        if (part.end > start)
            visit((struct address_range){start, part.end - start}, argument);
        start = part.resume;
    }
}

/* Each line begins "START-END ". stdio would allocate, and the program's stack may be small. */
static bool visit_program_ranges(range_visitor *visit, void *argument)
{
    int file = system_open("/proc/self/maps", O_RDONLY);
    uintptr_t bounds[2] = {0, 0};
    size_t field = 0;
    char text[512];
    for (long length; file >= 0 && (length = syscall(SYS_read, file, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + length; at++) {
            if (*at == '\n') {
                visit_parts(bounds[0], bounds[1], visit, argument);
                bounds[0] = bounds[1] = field = 0;
            } else if (*at == '-' || *at == ' ') {
                field++;
            } else if (field < 2) {
                bounds[field] =
                    bounds[field] * 16 + (uintptr_t)(*at - (*at < 'a' ? '0' : 'a' - 10));
            }
        }
    }
    if (file >= 0)
        system_close(file);
    return file >= 0;
}

static void add_bytes(struct address_range range, void *total)
{
    *(size_t *)total += range.bytes;
}

/* Like mlockall, this ignores the ranges that cannot be touched. */
static void lock(struct address_range range, void *flags)
{
    syscall(SYS_mlock2, range.start, range.bytes, *(int *)flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
}

static void unlock(struct address_range range, void *unused)
{
    (void)unused;
    if (range.bytes)
        syscall(SYS_munlock, range.start, range.bytes);
}

static bool lock_range_by_range(int flags)
{
    size_t total = 0;
    struct rlimit limit;
    if (!visit_program_ranges(add_bytes, &total) || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
        total > limit.rlim_cur)
        return false;
    if (flags & MCL_FUTURE)
        next.mlockall(flags & ~MCL_CURRENT);
    return visit_program_ranges(lock, &flags);
}

EXPORTED int mlockall(int flags)
{
    next_resolve();
    if (!arena.shared)
        return next.mlockall(flags);
    int saved_errno = errno;
    own_room.program_locks = true;
    if (next.mlockall(flags) == 0) {
        visit_own_ranges(unlock, NULL);
    } else if (errno != ENOMEM) {
        return -1;
    } else if (!lock_range_by_range(flags)) {
        errno = ENOMEM;
        return -1;
    }
    errno = saved_errno;
    return 0;
}
