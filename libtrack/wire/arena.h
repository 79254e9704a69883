/*
 * The memory that a run's processes share with its collector: one sparse memfd holding a header
 * and a ring for each thread. A process opens it once, through /proc, and keeps only mappings.
 * The program can scribble on any of it, so neither side trusts what it reads here.
 */
#ifndef WIRE_ARENA_H
#define WIRE_ARENA_H

#include "scan.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define WIRE_ARENA_MAGIC 0x31656e6172746b74U

/* TRACK_COLLECTOR is "PATH:NAME": where the memfd is, and the name that proves it is ours. */
#define WIRE_ARENA_NAME_PREFIX "libtrack-"

enum {
    WIRE_MAX_RINGS = 16384,
    WIRE_PAGE_BYTES = 65536, /* a multiple of every page size */
    WIRE_ARENA_HEADER_BYTES = 2 * WIRE_PAGE_BYTES,
    WIRE_SMALLEST_RING_BYTES = 16384,
};

struct wire_settings {
    uint64_t ring_bytes; /* a power of two */
    uint64_t ring_count;
    uint64_t uses_tsc;
    uint64_t caller_only;
    uint64_t object_threshold; /* an object is recorded if its hash is no greater */
    uint64_t heap_sample_bytes;
    uint64_t pid_namespace;
    uint64_t keeps_arguments;
    uint64_t scans;       /* wire_scan_settings */
    uint64_t probe_board; /* the collector's descriptor for it, or 0; see probe.h */
    uint64_t has_probes;  /* without any, the board only serves to hook the program's allocators */
};

/* What a process can report without having a ring. */
enum wire_miss { WIRE_MISS_NO_RING, WIRE_MISS_PID_NAMESPACE, WIRE_MISS_KINDS };

struct wire_arena {
    uint64_t magic;
    struct wire_settings settings;
    /* Robust and held for the collector's whole life, so the kernel marks it when that ends. */
    _Alignas(128) pthread_mutex_t collector;
    /* The mutex has 128 bytes to itself, since its size differs in an emulated program. */
    _Alignas(128) _Atomic uint32_t missed[WIRE_MISS_KINDS];
    _Atomic uint32_t last_process;
    _Atomic uint32_t rings_used; /* no ring from here on was ever claimed */
    _Alignas(128) _Atomic uint64_t rounds;
    _Alignas(128) _Atomic uint64_t last_stamp; /* only without the TSC */
    struct wire_scans scans;
    /* The process that claimed each ring, or 0. The collector frees it when the process ends. */
    _Alignas(128) _Atomic uint32_t owner[WIRE_MAX_RINGS];
};

_Static_assert(sizeof(struct wire_arena) <= WIRE_ARENA_HEADER_BYTES, "the header must fit");

/* Positions count words since the ring was claimed. */
struct wire_ring {
    _Alignas(128) _Atomic uint64_t seal; /* set once its owner is ready; see wire_ring_seal */
    _Alignas(128) _Atomic uint64_t head; /* released by the thread: all before it is written */
    _Alignas(128) _Atomic uint64_t tail; /* released by the collector: all before it is copied */
    _Alignas(128) uint64_t words[];
};

static inline uint64_t wire_ring_seal(uint32_t index, uint32_t owner)
{
    return ((uint64_t)index << 32 | owner) ^ WIRE_ARENA_MAGIC;
}

static inline size_t wire_ring_span(const struct wire_settings *settings)
{
    size_t bytes = sizeof(struct wire_ring) + settings->ring_bytes;
    return (bytes + WIRE_PAGE_BYTES - 1) / WIRE_PAGE_BYTES * WIRE_PAGE_BYTES;
}

static inline size_t wire_ring_offset(const struct wire_settings *settings, size_t index)
{
    return WIRE_ARENA_HEADER_BYTES + index * wire_ring_span(settings);
}

/* The owner's thread id, in the lock word of glibc's mutex. The kernel clears it at death. */
static inline uint32_t wire_collector_id(const struct wire_arena *arena)
{
    const uint32_t thread_id_bits = 0x3fffffff;
    return (uint32_t)__atomic_load_n(&arena->collector.__data.__lock, __ATOMIC_RELAXED) &
           thread_id_bits;
}

static inline uint64_t wire_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/*
 * Orders events across threads: if one was published before another's thread learned of its
 * effect, its stamp is the smaller. A coarse clock could tie, so its stamps are made unique.
 */
static inline uint64_t wire_stamp(struct wire_arena *arena, bool uses_tsc)
{
#ifdef __x86_64__
    if (__builtin_expect(uses_tsc, 1)) {
        uint32_t low, high;
        /* Without the fence the counter could be read before the load that got the block. */
        __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
        return (uint64_t)high << 32 | low;
    }
#endif
    (void)uses_tsc;
    uint64_t now = wire_monotonic_ns();
    uint64_t last = atomic_load(&arena->last_stamp);
    while (!atomic_compare_exchange_weak(&arena->last_stamp, &last, now > last ? now : last + 1)) {
    }
    return now > last ? now : last + 1;
}

#endif
