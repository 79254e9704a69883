/* The functions that the program would have called without us. */
#ifndef RECORDER_NEXT_H
#define RECORDER_NEXT_H

#include "recorder/image.h"
#include "recorder/system.h"
#include "wire/heap_call.h"
#include "wire/kinds.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

/* The C library's second names, by which a program gets past any other allocator. */
EXPORTED void *__libc_malloc(size_t size);
EXPORTED void *__libc_calloc(size_t count, size_t size);
EXPORTED void *__libc_realloc(void *old, size_t size);
EXPORTED void *__libc_memalign(size_t alignment, size_t size);
EXPORTED void __libc_free(void *block);

EXPORTED int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module);

// clang-format off
#define NEXT_ALLOCATOR_FUNCTIONS(X) \
    X(malloc) X(calloc) X(realloc) X(free) X(posix_memalign) X(aligned_alloc) X(memalign) \
    X(valloc) X(pvalloc)
#define NEXT_OTHER_FUNCTIONS(X) \
    X(mmap) X(munmap) X(mremap) X(sbrk) X(malloc_usable_size) X(execve) X(execveat) X(execvpe) \
    X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(wait4) X(waitid) X(_exit) \
    X(quick_exit) X(setsid) X(daemon) X(sigaction) X(signal) X(sysv_signal) X(sigset) \
    X(sigaltstack) X(__libc_malloc) X(__libc_calloc) X(__libc_realloc) X(__libc_memalign) \
    X(__libc_free) X(__cxa_thread_atexit_impl) X(mlockall) X(setrlimit) X(prlimit) \
    X(pthread_create) X(pthread_detach) X(pthread_join) X(pthread_tryjoin_np) \
    X(pthread_timedjoin_np) X(pthread_clockjoin_np) X(thrd_create) X(thrd_detach) X(thrd_join)
// clang-format on

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* sigset */
struct next {
    bool resolved;
    enum wire_gap blindness;     /* why the heap is not seen whole, or 0 */
    bool passes_through;         /* the hooks record nothing */
    bool has_own_malloc;         /* the first of all, and it is hooked where it lies */
    uint16_t own_allocators;     /* a bit for each wire_allocator that is hooked in that way */
    const bool *command_is_gate; /* NULL unless this process is the track command */
    const struct link_map *c_library, *allocator, *last_at_start;
    struct address_range allocator_code; /* empty for the C library's, which calls no hook */
    struct address_range loader_code, own_code;
    struct address_range detoured_code; /* the C library's, if its own calls reach our hooks */
    const struct r_debug_extended *_Atomic last_namespace; /* NULL once another is reported */
#define X(name) __typeof__(name) *(name);
    NEXT_ALLOCATOR_FUNCTIONS(X)
    NEXT_OTHER_FUNCTIONS(X)
    /* What a call by name reaches if our hook is left out: the program's own version, if any. */
    struct {
        NEXT_ALLOCATOR_FUNCTIONS(X)
    } direct;
#undef X
};
#pragma GCC diagnostic pop

extern INTERNAL struct next next;

void next_resolve_once(void);

ALWAYS_INLINE void next_resolve(void)
{
    if (UNLIKELY(!next.resolved))
        next_resolve_once();
}

/* Whether a general allocator such as jemalloc is linked into the program. */
ALWAYS_INLINE bool next_has_own_heap(void)
{
    return next.own_allocators & 1U << WIRE_ALLOCATOR_HEAP;
}

/* At start-up, once the program's malloc is hooked where it lies. */
void next_accept_own_malloc(void);

/* For `track attach`: what comes first is next, since the recorder is last in the search order. */
void next_resolve_attached(const struct link_map *c_library);

struct definition {
    const struct link_map *image;
    void *function;
};

/* The first definition after ours, or of all, in the loader's search order. For start-up only. */
struct definition next_definition(const char *name);
struct definition first_definition(const char *name);

/* Whether the program, or a library loaded ahead of us, has a function of this name. */
bool next_is_overridden(const char *name);

#endif
