/* Makes the shared memory, within the limits that the user's shell has set. */
#include "transport/arena.h"

#include "base/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_RING_BYTES = 2 << 20,
    LARGEST_RING_BYTES = 256 << 20,
    FEWEST_RINGS_WANTED = 256,
    KEPT_RING_BYTES = 256 << 10,
};

/* The kernel trusts the counter across cores only if it keeps time with it. */
static bool tsc_is_reliable(void)
{
#ifdef __x86_64__
    if (g_strcmp0(g_getenv("TRACK_CLOCK"), "monotonic") == 0)
        return false;
    g_autofree char *source = NULL;
    g_file_get_contents("/sys/devices/system/clocksource/clocksource0/current_clocksource", &source,
                        NULL, NULL);
    return g_strcmp0(source, "tsc\n") == 0;
#else
    return false;
#endif
}

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static uint64_t rings_within(const struct wire_settings *settings, uint64_t bytes)
{
    if (bytes < WIRE_ARENA_HEADER_BYTES)
        return 0;
    return MIN(WIRE_MAX_RINGS, (bytes - WIRE_ARENA_HEADER_BYTES) / wire_ring_span(settings));
}

static struct wire_settings choose_settings(const struct collector_options *options)
{
    struct stat pid_namespace = {0};
    stat("/proc/self/ns/pid", &pid_namespace);
    bool samples_objects = options->object_sample > 0 && options->object_sample < 1;
    struct wire_settings settings = {
        .ring_bytes = WIRE_SMALLEST_RING_BYTES,
        .uses_tsc = tsc_is_reliable(),
        .caller_only = options->caller_only,
        .object_threshold =
            samples_objects ? (uint64_t)(options->object_sample * 0x1p64) : UINT64_MAX,
        .heap_sample_bytes = options->heap_sample_bytes,
        .pid_namespace = pid_namespace.st_ino,
        .keeps_arguments = options->keeps_arguments,
    };
    /* A sample lacks the blocks through which the others are reached. */
    if (options->scan != COLLECTOR_SCAN_OFF && !options->heap_sample_bytes)
        settings.scans = WIRE_SCANS_ENDINGS |
                         (options->scan == COLLECTOR_SCAN_MARKS ? WIRE_SCANS_MARKS : 0) |
                         (yama_scope() == 1 ? WIRE_SCANS_NEED_CONSENT : 0);
    while (settings.ring_bytes < MIN(options->ring_bytes ?: DEFAULT_RING_BYTES, LARGEST_RING_BYTES))
        settings.ring_bytes *= 2;

    /* A memfd counts as a file, and the rings must leave the program its address space. */
    uint64_t file_limit = limit_of(RLIMIT_FSIZE);
    uint64_t limit = MIN(file_limit, limit_of(RLIMIT_AS) / 8);
    while (rings_within(&settings, limit) < FEWEST_RINGS_WANTED &&
           settings.ring_bytes > WIRE_SMALLEST_RING_BYTES)
        settings.ring_bytes /= 2;
    settings.ring_count = rings_within(&settings, file_limit);
    return settings;
}

static bool create_file(struct arena *arena)
{
    g_autofree char *token = g_uuid_string_random();
    g_autofree char *name = g_strconcat(WIRE_ARENA_NAME_PREFIX, token, NULL);
    arena->file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    arena->address = g_strdup_printf("/proc/%d/fd/%d:%s", getpid(), arena->file, name);
    off_t bytes = (off_t)wire_ring_offset(&arena->settings, MAX(arena->settings.ring_count, 1));
    if (arena->file < 0 || fchmod(arena->file, 0600) != 0 || ftruncate(arena->file, bytes) != 0 ||
        fcntl(arena->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return false;
    void *start =
        mmap(NULL, WIRE_ARENA_HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, arena->file, 0);
    arena->shared = start == MAP_FAILED ? NULL : start;
    return arena->shared;
}

static void take_office(struct arena *arena)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* Emulators have no robust futexes. There, a program cannot notice that we were killed. */
    if (pthread_mutex_init(&arena->shared->collector, &attributes) == 0)
        pthread_mutex_lock(&arena->shared->collector);
    else
        arena->shared->collector.__data.__lock = gettid();
    pthread_mutexattr_destroy(&attributes);
    arena->collector_id = wire_collector_id(arena->shared);
    arena->shared->settings = arena->settings;
    arena->shared->magic = WIRE_ARENA_MAGIC;
}

struct arena *arena_new(const struct collector_options *options, GError **error)
{
    struct arena *arena = g_new0(struct arena, 1);
    arena->settings = choose_settings(options);
    if (!create_file(arena)) {
        g_set_error(error, COLLECTOR_ERROR, 0, "cannot make the shared event buffers: %s%s",
                    g_strerror(errno), errno == EFBIG ? " (see ulimit -f)" : "");
        arena_free(arena);
        return NULL;
    }
    take_office(arena);
    return arena;
}

/* The header stays mapped: the C library's list of robust mutexes leads into it. */
void arena_free(struct arena *arena)
{
    if (arena->shared)
        arena_resign(arena);
    if (arena->file >= 0) {
        arena_unlock(arena);
        close(arena->file);
    }
    g_free(arena->address);
    g_free(arena);
}

bool arena_is_intact(const struct arena *arena)
{
    const struct wire_arena *shared = arena->shared;
    return shared->magic == WIRE_ARENA_MAGIC && wire_collector_id(shared) == arena->collector_id &&
           memcmp(&shared->settings, &arena->settings, sizeof arena->settings) == 0 &&
           shared->rings_used <= arena->settings.ring_count;
}

/* Unlocking properly would follow pointers that a program could have overwritten. */
void arena_resign(struct arena *arena)
{
    __atomic_store_n(&arena->shared->collector.__data.__lock, 0, __ATOMIC_SEQ_CST);
}

void arena_empty_rings(struct arena *arena)
{
    size_t end = wire_ring_offset(&arena->settings, arena->settings.ring_count);
    fallocate(arena->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, WIRE_ARENA_HEADER_BYTES,
              (off_t)(end - WIRE_ARENA_HEADER_BYTES));
}

bool arena_lock_if_unused(struct arena *arena)
{
    return flock(arena->file, LOCK_EX | LOCK_NB) == 0;
}

void arena_unlock(struct arena *arena)
{
    flock(arena->file, LOCK_UN);
}

struct wire_ring *arena_map_ring(struct arena *arena, uint32_t index)
{
    void *ring = mmap(NULL, wire_ring_span(&arena->settings), PROT_READ | PROT_WRITE, MAP_SHARED,
                      arena->file, (off_t)wire_ring_offset(&arena->settings, index));
    return ring == MAP_FAILED ? NULL : ring;
}

void arena_unmap_ring(struct arena *arena, struct wire_ring *ring)
{
    munmap(ring, wire_ring_span(&arena->settings));
}

void arena_free_ring(struct arena *arena, uint32_t index, struct wire_ring *ring, uint64_t words)
{
    if (words * sizeof(uint64_t) > KEPT_RING_BYTES)
        madvise(ring, wire_ring_span(&arena->settings), MADV_REMOVE);
    ring->seal = ring->head = ring->tail = 0;
    arena->shared->owner[index] = 0;
}
