/* Patterns are shell patterns for symbols. */
#include "probes/allocator_list.h"

#include <stddef.h>
#include <wire/extensions.h>

#define ENTRY(pattern, what, block_at, size_at, count_at) \
    {pattern, {WIRE_HEAP_##what, .block = (block_at), .size = (size_at), .count = (count_at)}},
#define X(name, ...) ENTRY(#name, __VA_ARGS__)
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

// clang-format off
const struct entry_point malloc_entry_points[] = {
    X(malloc, ALLOC, 0, 1, 0)
    X(calloc, ALLOC, 0, 2, 1)
    X(aligned_alloc, ALLOC, 0, 2, 0)
    X(memalign, ALLOC, 0, 2, 0)
    X(valloc, ALLOC, 0, 1, 0)
    X(pvalloc, ALLOC_PAGES, 0, 1, 0)
    X(posix_memalign, ALLOC_INTO, 1, 3, 0)
    X(realloc, REALLOC, 1, 2, 0)
    X(reallocf, REALLOC, 1, 2, 0)
    X(reallocarray, REALLOC, 1, 3, 2)
    X(malloc_usable_size, GRANT, 0, 0, 0)
    X(free, FREE, 1, 0, 0)
    WIRE_C_EXTENSIONS(X)
    {0},
};

const struct entry_point operator_entry_points[] = {
    ENTRY("_Zn[wa]m", ALLOC, 0, 1, 0)
    ENTRY("_Zn[wa]mRKSt9nothrow_t", ALLOC, 0, 1, 0)
    ENTRY("_Zn[wa]mSt11align_val_t", ALLOC, 0, 1, 0)
    ENTRY("_Zn[wa]mSt11align_val_tRKSt9nothrow_t", ALLOC, 0, 1, 0)
    ENTRY("_Zd[la]Pv", FREE, 1, 0, 0)
    ENTRY("_Zd[la]Pvm", FREE, 1, 0, 0)
    ENTRY("_Zd[la]PvRKSt9nothrow_t", FREE, 1, 0, 0)
    ENTRY("_Zd[la]PvSt11align_val_t", FREE, 1, 0, 0)
    ENTRY("_Zd[la]PvmSt11align_val_t", FREE, 1, 0, 0)
    ENTRY("_Zd[la]PvSt11align_val_tRKSt9nothrow_t", FREE, 1, 0, 0)
    {0},
};

static const struct entry_point jemalloc[] = {WIRE_JEMALLOC_EXTENSIONS(X) {0}};
static const struct entry_point tcmalloc[] = {WIRE_TCMALLOC_EXTENSIONS(X) {0}};
static const struct entry_point mimalloc[] = {WIRE_MIMALLOC_EXTENSIONS(X) {0}};
static const struct entry_point rpmalloc[] = {WIRE_RPMALLOC_EXTENSIONS(X) {0}};

#define JEMALLOC(prefix, message) \
    {"jemalloc", prefix, "mallocx", message, jemalloc, \
     LIST("*je_pages_map", "*je_extent_alloc_dss"), LIST(NULL), \
     LIST("*je_*", "_Z*fallback_impl*", "_Z*handleOOM*")}

const struct known_allocator known_allocators[] = {
    JEMALLOC("", "<jemalloc>: "),
    JEMALLOC("je_", NULL),
    JEMALLOC("_rjem_", NULL),
    {"tcmalloc", "", "tc_malloc", NULL, tcmalloc,
     LIST("_Z*TCMalloc_SystemAlloc*", "_ZN15MallocExtension8Register*", "_ZN13TCMallocGuardC*"), LIST(NULL),
     LIST("tc_*", "*tcmalloc*", "*TCMalloc*")},
    {"mimalloc", "", "mi_malloc", "mimalloc: ", mimalloc,
     LIST("_mi_prim_alloc*", "_mi_os_alloc*", "mi_heap_new*", "mi_heap_delete", "mi_thread_done",
          "_mi_thread_done", "mi_process_done"),
     LIST("mi_*[mzce]alloc", "mi_*[mzce]alloc_aligned*", "mi_*[mzce]alloc_small",
          "mi_*realloc[nfa]*", "mi_*dup", "mi_*dupenv_s", "mi_*heap_realpath"),
     LIST("mi_*", "_mi_*")},
    {"rpmalloc", "", "rpfree", NULL, rpmalloc,
     LIST("rpmalloc_initialize*", "rpmalloc_thread_initialize", "rpmalloc_heap_acquire"),
     LIST(NULL),
     LIST("rp*alloc*", "_rpmalloc*", "pthread_create", "thread_starter")},
    {0},
};
// clang-format on
