// Replaces operator new in the way that WAY names. With LIBRARY or USER, only one half is compiled.
#include <new>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <track.h>

#ifndef USER
namespace
{
constexpr size_t ARENA_BYTES = 1 << 20;
alignas(16) char storage[ARENA_BYTES];
size_t used;
char *next, *end;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void *volatile latest;

size_t rounded(size_t size)
{
    return (size + 15) & ~size_t(15);
}

__attribute__((noinline)) char *map_chunk()
{
    return static_cast<char *>(
        mmap(nullptr, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

template <bool maps>
inline void *carve(size_t size)
{
    pthread_mutex_lock(&mutex);
    if (size_t(end - next) < rounded(size)) {
        next = maps ? map_chunk() : static_cast<char *>(malloc(ARENA_BYTES));
        end = next + ARENA_BYTES;
    }
    void *block = next;
    next += rounded(size);
    pthread_mutex_unlock(&mutex);
    return block;
}

__attribute__((noinline)) void *checked_malloc(size_t size)
{
    return size > SIZE_MAX / 2 ? nullptr : malloc(size);
}
} // namespace

// The ways that hide blocks.
inline void *static_arena(size_t size)
{
    return storage + __atomic_fetch_add(&used, rounded(size), __ATOMIC_RELAXED);
}

inline void *mapped_arena(size_t size)
{
    return carve<true>(size);
}

inline void *heap_arena(size_t size)
{
    return carve<false>(size);
}

inline void *small_arena(size_t size)
{
    return size > 256 ? malloc(size) : static_arena(size);
}

template <void *(*function)(size_t)>
inline void *by_pointer(size_t size)
{
    static void *(*volatile pointer)(size_t) = function;
    return pointer(size);
}

template <void *(*function)(size_t)>
inline void *set_late(size_t size)
{
    static void *(*volatile pointer)(size_t);
    if (!pointer)
        pointer = function;
    return pointer(size);
}

// The ways that do not.
inline void *annotated(size_t size)
{
    void *block = heap_arena(size);
    track_pool_alloc(storage, block, size);
    return block;
}

inline void *handler_loop(size_t size)
{
    void *block = nullptr;
    for (used++; !block; block = checked_malloc(size)) {
        if (std::new_handler handler = std::get_new_handler())
            handler();
    }
    return block;
}

inline void *with_header(size_t size)
{
    auto *header = static_cast<size_t *>(by_pointer<malloc>(size + 16));
    if (!header)
        throw std::bad_alloc();
    used += *header = size;
    latest = header + 2;
    return latest;
}

inline void *aligned(size_t size)
{
    void *block;
    return posix_memalign(&block, 64, size) ? nullptr : block;
}

#ifdef CLASS_WAY
struct Particle {
    static void *operator new(size_t size);
};

void *Particle::operator new(size_t size)
{
    return CLASS_WAY(size);
}
#endif

#ifdef WAY
#ifdef OUT_OF_LINE
__attribute__((noinline))
#endif
void *
operator new(size_t size)
{
    return WAY(size);
}

void *operator new[](size_t size)
{
    return operator new(size);
}

void operator delete(void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
#endif
#endif

#ifndef LIBRARY
void *volatile kept;

int main()
{
#ifndef NEVER_CALLED
    kept = new char[100];
#endif
}
#endif
