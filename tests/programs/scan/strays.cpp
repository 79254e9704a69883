/* Pool blocks and mappings that were dropped, and some that only seem so. */
#include "scenario.h"

#include <sys/mman.h>
#include <track.h>
#include <unistd.h>

namespace
{

const size_t PAGE = 4096;
const int MANY = 20, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS;
void *volatile root;

char *map(size_t bytes, int protection = PROT_READ | PROT_WRITE, void *at = nullptr)
{
    int flags = ANONYMOUS | (at ? MAP_FIXED : 0);
    return static_cast<char *>(used(mmap(at, bytes, protection, flags, -1, 0)));
}

/* Its first block is left out, since the pointer to the arena would keep it. */
struct Arena {
    char *memory;
    size_t taken = 16;

    void *take(size_t bytes)
    {
        memory = memory ?: static_cast<char *>(calloc(1, 1 << 20));
        char *block = memory + taken;
        taken += (bytes + 15) / 16 * 16;
        track_pool_alloc(this, block, bytes);
        return used(block);
    }
} arena;

struct Node {
    Node *next;
    long payload[3];
};

struct Particle {
    long position[4];

    static void *operator new(size_t bytes) { return arena.take(bytes); }
    static void operator delete(void *block) { track_pool_free(&arena, block); }
};

} // namespace

void *operator new(size_t bytes)
{
    return arena.take(bytes);
}

void operator delete(void *block) noexcept
{
    track_pool_free(&arena, block);
}

void operator delete(void *block, size_t) noexcept
{
    track_pool_free(&arena, block);
}

APART void dropped_by_new()
{
    Node *list = nullptr;
    for (int i = 0; i < MANY; i++)
        list = new Node{list, {}}; /* dropped_by_new */
    void **freed = static_cast<void **>(malloc(64));
    freed[4] = list;
    free(used(freed));
}

APART void kept_from_new()
{
    Node **holder = static_cast<Node **>(root = calloc(1, sizeof(Node *)));
    for (int i = 0; i < MANY; i++)
        *holder = new Node{*holder, {}};
    delete static_cast<Node *>(used(new Node));
    track_keep(new Node);
}

APART void dropped_by_class()
{
    for (int i = 0; i < MANY; i++)
        used(new Particle); /* dropped_by_class */
}

APART void addressed_by_index()
{
    for (int i = 0; i < MANY; i++)
        arena.take(32);
}

APART void dropped_mappings()
{
    for (int i = 0; i < MANY; i++)
        used(mmap(nullptr, PAGE, PROT_WRITE, ANONYMOUS, -1, 0)); /* dropped_mappings */
}

APART void dropped_break()
{
    for (int i = 0; i < MANY; i++)
        used(sbrk(1000));
}

APART void harmless_mappings()
{
    static char *volatile starts[2 * MANY + 1];
    char *reserved = starts[2 * MANY] = map(MANY * PAGE, PROT_NONE);
    root = sbrk(0);
    for (int i = 0; i < MANY; i++) {
        map(PAGE, PROT_READ | PROT_EXEC);
        map(PAGE, PROT_NONE);
        map(PAGE, PROT_READ | PROT_WRITE, reserved + i * PAGE);
        char *padded = map(3 * PAGE), *holed = starts[i] = map(3 * PAGE);
        munmap(padded, PAGE);
        munmap(padded + 2 * PAGE, PAGE);
        starts[MANY + i] = padded + PAGE;
        munmap(holed + PAGE, PAGE);
        track_keep(map(PAGE));
        used(sbrk(1000));
    }
    used(const_cast<char **>(starts));
}

// clang-format off
#define ALL(X) \
    X(dropped_by_new) X(kept_from_new) X(dropped_by_class) X(addressed_by_index) \
    X(dropped_mappings) X(dropped_break) X(harmless_mappings)
// clang-format on
SCENARIO_MAIN(ALL)
