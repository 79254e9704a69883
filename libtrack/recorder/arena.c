/* Maps the shared header and claims rings, without keeping a descriptor. */
#include "recorder/arena.h"

#include "recorder/room.h"
#include "recorder/system.h"

#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { LONG_HOP_BYTES = 64 << 20, SHORT_HOP_BYTES = 512 << 10, ROUNDS_TO_FREE_RINGS = 4 };

struct arena arena;

static int open_arena(void)
{
    char path[ARENA_ADDRESS_BYTES], target[ARENA_ADDRESS_BYTES];
    memcpy(path, arena.address, sizeof path);
    char *name = strchr(path, ':');
    if (!name)
        return -1;
    *name++ = '\0';
    /* The variable can outlive its collector, and the pid may be someone else's by now. */
    if (!system_read_link(path, target, sizeof target) || !strstr(target, name) ||
        !strstr(name, WIRE_ARENA_NAME_PREFIX))
        return -1;
    return system_open(path, O_RDWR);
}

bool arena_attach(const char *address, int file)
{
    room_read_limit();
    stpcpy(arena.address, strlen(address) < sizeof arena.address ? address : "");
    file = file < 0 ? open_arena() : file;
    if (file < 0)
        return false;
    /* An earlier collector's is replaced where it lies, so that it can be read at any moment. */
    int flags = MAP_SHARED | (arena.shared ? MAP_FIXED : 0);
    struct wire_arena *shared = NULL;
    /* The lock lasts as long as the mapping, in forked children too. The collector stays for it. */
    if (TEMP_FAILURE_RETRY(syscall(SYS_flock, file, LOCK_SH)) == 0)
        shared = system_map(arena.shared, WIRE_ARENA_HEADER_BYTES, flags, file, 0);
    system_close(file);
    if (!shared)
        return false;
    arena.shared = shared;
    arena.settings = arena.shared->settings;
    arena.is_plain = arena.settings.uses_tsc && !arena.settings.heap_sample_bytes;
    arena.collector_id = wire_collector_id(arena.shared);
    return arena.shared->magic == WIRE_ARENA_MAGIC && arena.collector_id &&
           arena.settings.ring_count <= WIRE_MAX_RINGS;
}

bool arena_has_collector(void)
{
    return wire_collector_id(arena.shared) == arena.collector_id;
}

void arena_wake_collector(void)
{
    if (arena_has_collector())
        syscall(SYS_tgkill, arena.collector_id, arena.collector_id, WIRE_WAKE_SIGNAL);
}

/* The round under way may have missed the latest events. */
void arena_let_collector_catch_up(void)
{
    enum { ROUNDS = 2, MOST_NAPS = 1000 };
    uint64_t first_round = atomic_load(&arena.shared->rounds);
    for (int naps = 0; naps < MOST_NAPS && arena_has_collector() &&
                       atomic_load(&arena.shared->rounds) - first_round < ROUNDS;
         naps++) {
        arena_wake_collector();
        system_nap();
    }
}

bool arena_shares_pid_namespace(void)
{
    struct stat status;
    if (syscall(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0) != 0)
        return getppid() != 0;
    return status.st_ino == arena.settings.pid_namespace;
}

void arena_report_miss(enum wire_miss miss)
{
    atomic_fetch_add(&arena.shared->missed[miss], 1);
}

/* A new mapping of the file, from the part that `from` shows onwards. */
static char *extend(char *from, size_t bytes)
{
    long result = syscall(SYS_mremap, from, 0, bytes, MREMAP_MAYMOVE);
    return result == -1 ? NULL : (char *)result;
}

/*
 * Reaches the offset from the header's mapping. That works with no descriptors left, in a chroot
 * and after dropping privileges, and short hops stay within a limit on address space.
 */
static void *map_by_hops(size_t offset, size_t bytes)
{
    char *header = (char *)arena.shared, *window = header;
    size_t longest = room_is_limited() ? SHORT_HOP_BYTES : LONG_HOP_BYTES;
    while (window && offset) {
        size_t hop = offset < longest ? offset : longest;
        char *next = extend(window, hop + bytes);
        if (window != header)
            system_unmap(window, bytes);
        if (next)
            system_unmap(next, hop);
        window = next ? next + hop : NULL;
        offset -= hop;
    }
    return window;
}

/* For emulators and sandboxes, whose mremap cannot duplicate a mapping. */
static void *map_by_file(size_t offset, size_t bytes)
{
    int file = open_arena();
    if (file < 0)
        return NULL;
    void *start = system_map(NULL, bytes, MAP_SHARED, file, offset);
    system_close(file);
    return start;
}

static bool claim_index(uint32_t process, uint32_t *index)
{
    for (*index = 0; *index < arena.settings.ring_count; ++*index) {
        _Atomic uint32_t *owner = &arena.shared->owner[*index];
        uint32_t none = 0;
        if (atomic_load_explicit(owner, memory_order_relaxed) == 0 &&
            atomic_compare_exchange_strong(owner, &none, process))
            return true;
    }
    return false;
}

struct wire_ring *arena_map_more(struct wire_ring *ring, uint32_t index, size_t bytes)
{
    return (void *)extend((char *)ring, bytes)
               ?: map_by_file(wire_ring_offset(&arena.settings, index), bytes);
}

struct wire_ring *arena_claim_ring(uint32_t process, uint32_t *claimed)
{
    /* Rings of ended processes come free as soon as the collector catches up. */
    uint64_t first_round = atomic_load(&arena.shared->rounds);
    uint32_t index;
    while (!claim_index(process, &index)) {
        if (!arena_has_collector() ||
            atomic_load(&arena.shared->rounds) - first_round > ROUNDS_TO_FREE_RINGS)
            return NULL;
        system_nap();
    }
    size_t offset = wire_ring_offset(&arena.settings, index);
    struct wire_ring *ring =
        map_by_hops(offset, WIRE_PAGE_BYTES) ?: map_by_file(offset, WIRE_PAGE_BYTES);
    if (!ring) {
        atomic_store(&arena.shared->owner[index], 0);
        return NULL;
    }
    uint32_t used = atomic_load(&arena.shared->rings_used);
    while (used <= index &&
           !atomic_compare_exchange_weak(&arena.shared->rings_used, &used, index + 1)) {
    }
    atomic_store(&ring->seal, wire_ring_seal(index, process));
    *claimed = index;
    return ring;
}
