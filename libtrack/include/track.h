/*
 * libtrack: which line took the reference that never came back, who holds it and what it costs.
 *
 * A program records when `track run` starts it or TRACK_OUTPUT names a file. Otherwise an
 * annotation costs one branch. With -DTRACK_DISABLE annotations are type-checked, evaluate nothing
 * and need no library.
 *
 * Most calls are macros over exported functions of the same name (see the end of this file). Names
 * that end in an underscore or begin with track_inline_ are not for direct use. Later releases may
 * add constants to an enum, and fields to the end of a struct that begins with its size.
 */
#ifndef TRACK_H
#define TRACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TRACK_API_ extern __attribute__((__visibility__("default")))

/* Says that an argument is never read through, so GCC accepts fresh memory there. */
#if !defined(__clang__) && __GNUC__ >= 11
#define TRACK_NAME_(position) __attribute__((__access__(__none__, position)))
#else
#define TRACK_NAME_(position)
#endif
#define TRACK_NAMES_1_ TRACK_NAME_(1)
#define TRACK_NAMES_2_ TRACK_NAMES_1_ TRACK_NAME_(2)
#define TRACK_NAMES_3_ TRACK_NAMES_2_ TRACK_NAME_(3)

/* ---- Annotations ----
 *
 * A `const void *` is only a name and is never read. Strings are copied, and nothing changes its
 * owner. Annotations keep errno and are safe on any thread, in constructors, in signal handlers and
 * after fork.
 */

/* Is anything being recorded? */
TRACK_API_ bool track_enabled(void);

/* A frame, tick or request has ended. */
TRACK_API_ void track_frame(void);
/* The program is back in the same state as last time, such as "menu". */
TRACK_API_ void track_cycle(const char *name);
/* Any other moment worth a named snapshot. */
TRACK_API_ void track_mark(const char *name);
/* Heavy frames are expected until the matching end. */
TRACK_API_ void track_loading_begin(void);
TRACK_API_ void track_loading_end(void);

/* Begins a lifetime and takes no reference. `key` says which asset it is, and may be NULL. */
TRACK_API_ void track_create(const void *object, const char *type, const char *key,
                             size_t bytes) TRACK_NAMES_1_;
/* A NULL key keeps the old one. */
TRACK_API_ void track_update(const void *object, const char *key, size_t bytes) TRACK_NAMES_1_;
/* Call it before the real destruction. The name can then be used again. */
TRACK_API_ void track_destroy(const void *object) TRACK_NAMES_1_;
/* The object lives for ever on purpose; growth is still reported. */
TRACK_API_ void track_keep(const void *object) TRACK_NAMES_1_;
/*
 * A name for what has no address: stable, never NULL and never a real address. TRACK_DISABLE makes
 * all of them one, which track_bind refuses: name an owner with (track_id)(type, number).
 */
TRACK_API_ const void *track_id(const char *type, uint64_t number) __attribute__((__pure__));

/* On whose behalf an object was made. It takes no reference. */
TRACK_API_ void track_parent(const void *object, const void *parent) TRACK_NAMES_2_;
/* The parent of what this thread creates or takes, until the pop. */
TRACK_API_ void track_parent_push(const void *parent) TRACK_NAMES_1_;
TRACK_API_ void track_parent_pop(void);

/*
 * `holder` is a tracked object, the address of the variable that keeps the reference, or NULL.
 * Call track_ref after the real increment and track_unref before the real decrement.
 */
TRACK_API_ void track_ref(const void *object, const void *holder) TRACK_NAMES_2_;
TRACK_API_ void track_unref(const void *object, const void *holder) TRACK_NAMES_2_;
TRACK_API_ void track_move(const void *object, const void *from, const void *to) TRACK_NAMES_3_;

/* The program's own pools and arenas. Create the pool as an object to name it. */
TRACK_API_ void track_pool_alloc(const void *pool, const void *block, size_t bytes) TRACK_NAMES_2_;
TRACK_API_ void track_pool_free(const void *pool, const void *block) TRACK_NAMES_2_;
TRACK_API_ void track_pool_reset(const void *pool) TRACK_NAMES_1_;

/* The subsystem, such as "audio", of what this thread makes until the pop. Tags nest. */
TRACK_API_ void track_tag_push(const char *tag);
TRACK_API_ void track_tag_pop(void);
/* What this thread makes until the end is kept on purpose, as by track_keep. */
TRACK_API_ void track_keep_begin(void);
TRACK_API_ void track_keep_end(void);

typedef enum {
    TRACK_STATE_UNLOADED = 0,
    TRACK_STATE_QUEUED = 1, /* this and the next two are the stages of loading */
    TRACK_STATE_READING = 2,
    TRACK_STATE_PROCESSING = 3,
    TRACK_STATE_READY = 4,
    TRACK_STATE_FAILED = 5,
    TRACK_STATE_IDLE = 6, /* in memory with no references, awaiting its unload */
    TRACK_STATE_32_BITS_ = 0x7fffffff
} track_state;

/* For a program with its own resource manager. An object that never notes a state is ready. */
TRACK_API_ void track_note_state(const void *object, track_state state) TRACK_NAMES_1_;
/* TRACK_STATE_FAILED, with the reason. */
TRACK_API_ void track_note_failure(const void *object, const char *reason) TRACK_NAMES_1_;
/* The object's data is used now. Before it is ready or after its end, that is a stale use. */
TRACK_API_ void track_note_use(const void *object) TRACK_NAMES_1_;
/* The object's size on the GPU, kept apart from its other bytes. */
TRACK_API_ void track_note_gpu_bytes(const void *object, size_t bytes) TRACK_NAMES_1_;
/* The object is loaded ahead of need. A higher priority is more urgent. */
TRACK_API_ void track_note_prefetch(const void *object, unsigned priority) TRACK_NAMES_1_;
/* The object must not be ready before `needed` is. It takes no reference. */
TRACK_API_ void track_note_dependency(const void *object, const void *needed) TRACK_NAMES_2_;

/* ---- Allocator hooks ----
 *
 * The C library's functions, for libraries that accept an allocator. Their blocks are recorded
 * once, also where the rest of the heap cannot be seen. The caller owns a block until track_free,
 * or track_realloc to zero bytes. They are as safe as malloc: on any thread and after fork, but not
 * in a signal handler. With TRACK_DISABLE they need no library.
 */

#ifndef TRACK_DISABLE
TRACK_API_ void *track_malloc(size_t bytes) __attribute__((__malloc__, __alloc_size__(1)));
TRACK_API_ void *track_calloc(size_t count, size_t bytes)
    __attribute__((__malloc__, __alloc_size__(1, 2)));
TRACK_API_ void *track_realloc(void *block, size_t bytes) __attribute__((__alloc_size__(2)));
/* `alignment` is a power of two; `bytes` need not be a multiple of it. */
TRACK_API_ void *track_aligned_alloc(size_t alignment, size_t bytes)
    __attribute__((__malloc__, __alloc_size__(2)));
TRACK_API_ void track_free(void *block);
#else
extern void *track_memalign_(size_t alignment, size_t bytes) __asm__("memalign");

static __inline void *track_malloc(size_t bytes)
{
    return __builtin_malloc(bytes);
}

static __inline void *track_calloc(size_t count, size_t bytes)
{
    return __builtin_calloc(count, bytes);
}

static __inline void *track_realloc(void *block, size_t bytes)
{
    if (bytes || !block)
        return __builtin_realloc(block, bytes);
    __builtin_free(block);
    return NULL;
}

static __inline void *track_aligned_alloc(size_t alignment, size_t bytes)
{
    return track_memalign_(alignment, bytes);
}

static __inline void track_free(void *block)
{
    __builtin_free(block);
}
#endif

/* ---- Handle table ----
 *
 * A resource manager in which each reference has its own handle. It works the same whether or not
 * anything is recorded, and TRACK_DISABLE leaves it in.
 *
 * Every call is safe on any thread, from any callback and after fork, but not in a signal handler.
 * No lock is held while a callback runs; a callback must return, not throw or jump. A forked child
 * has its own copy of every table and handle, and must itself end the loads that were under way.
 *
 * Strings are copied. A handle that is passed in stays the caller's unless the call releases or
 * consumes it. Any handle may be passed: a bad one gives an error and touches no freed memory. A
 * table must not be used after track_table_free has returned.
 */

typedef struct track_table track_table;

/* One strong reference, to be released once. Zero is none. */
typedef struct {
    uint64_t bits;
} track_handle;

/* Keeps nothing alive, and is copied and dropped freely. Zero is none. */
typedef struct {
    uint64_t bits;
} track_weak;

typedef enum {
    TRACK_OK = 0,
    TRACK_INVALID_ARGUMENT = 1,
    TRACK_INVALID_HANDLE = 2, /* zero, or never given out */
    TRACK_STALE_HANDLE = 3,   /* released before */
    TRACK_TABLE_FREED = 4,
    TRACK_TABLE_FULL = 5, /* max_resources or max_handles */
    TRACK_NO_MEMORY = 6,
    TRACK_NOT_FOUND = 7,
    TRACK_NOT_LOADING = 8, /* not the handle of a load under way */
    TRACK_LOAD_FAILED = 9,
    TRACK_CIRCULAR = 10, /* the resource would wait for itself */
    TRACK_TIMED_OUT = 11,
    TRACK_UNSUPPORTED = 12, /* the descriptor sets a field of a later release */
    TRACK_STATUS_32_BITS_ = 0x7fffffff
} track_status;

/* A constant sentence for people, which may differ between releases. */
TRACK_API_ const char *track_status_text(track_status status);
/* Why this thread last got no handle or no table. Success does not clear it. */
TRACK_API_ track_status track_last_error(void);

/* Zero means the default in every field but `size`. */
typedef struct {
    size_t size; /* sizeof(track_table_desc) */
    const char *type;
    /*
     * Starts a load. It ends, now or later and on any thread, when track_publish or track_fail
     * consumes `loading`; `key` lasts until then, even past the table. Without it, only adopted
     * resources are found.
     */
    void (*load)(track_handle loading, const char *key, void *user);
    /* Called once for all published or adopted data, by collect, drain or track_table_free. */
    void (*unload)(void *data, void *user);
    void *user;
    size_t linger_frames; /* how many calls of track_table_collect an idle resource survives */
    size_t max_resources;
    size_t max_handles; /* counts those held for loads and dependencies too */
    /* Called by track_table_free for each resource that still has references. `key` may be NULL. */
    void (*still_held)(const char *key, size_t references, void *user);
} track_table_desc;

/* Copies the descriptor. Gives a table for the caller to free, or NULL. */
TRACK_API_ track_table *track_table_new(const track_table_desc *desc);
/* Unloads everything. Handles that are still held give no more data, and must still be released. */
TRACK_API_ void track_table_free(track_table *table);
/*
 * Call it once a frame. Unloads what has lingered long enough, oldest first, up to a budget of CPU
 * plus GPU bytes (SIZE_MAX for no limit), and gives the bytes unloaded. Unless the budget is zero,
 * the first resource may exceed it.
 */
TRACK_API_ size_t track_table_collect(track_table *table, size_t byte_budget);
/* Unloads everything idle now, and gives the bytes unloaded. */
TRACK_API_ size_t track_table_drain(track_table *table);
/* The key's resource, now or once it is loaded, stays with no references. Pins do not nest. */
TRACK_API_ track_status track_table_pin(track_table *table, const char *key);
TRACK_API_ track_status track_table_unpin(track_table *table, const char *key);

/* These give a new handle for the caller to release, or none and set track_last_error. */

/* Finds the key's resource or starts its load. Simultaneous requests share one load. */
TRACK_API_ track_handle track_acquire(track_table *table, const char *key);
/* The same, ahead of need. A higher priority is more urgent; the loader reads it in track_info. */
TRACK_API_ track_handle track_prefetch(track_table *table, const char *key, unsigned priority);
#define TRACK_PRIORITY_NOW (~0U) /* what track_acquire asks for */
/*
 * Makes a ready resource of `data`, which the table owns on success. `key` may be NULL. A resource
 * that had the key before lives on only for those who hold it.
 */
TRACK_API_ track_handle track_adopt(track_table *table, const char *key, void *data, size_t bytes);
/* Another reference, bound to no owner, which remembers what it was copied from. */
TRACK_API_ track_handle track_copy(track_handle handle);
/* Succeeds until the resource is unloaded, and revives an idle one. */
TRACK_API_ track_handle track_upgrade(track_weak weak);

/* The handle stays held. Gives none, and sets track_last_error, for a bad one. */
TRACK_API_ track_weak track_downgrade(track_handle handle);
/* Releasing no handle does nothing. Releasing a loader's handle fails its load. */
TRACK_API_ track_status track_release(track_handle handle);
/* Whether the handle has yet to be released. The one call for which a bad handle is no mistake. */
TRACK_API_ bool track_is_held(track_handle handle);

/*
 * The data, which lasts while the handle is held and its table lives; NULL unless ready. Asking
 * while it loads is recorded as a stale use. Lock-free.
 */
TRACK_API_ void *track_get(track_handle handle);
/* TRACK_STATE_UNLOADED for a bad handle. Lock-free. */
TRACK_API_ track_state track_poll(track_handle handle);
/* TRACK_OK once it is ready. A negative time has no limit. Not a cancellation point. */
TRACK_API_ track_status track_wait(track_handle handle, int milliseconds);

/* `state` is ready or failed. `handle` is the caller's own, not a new reference. */
typedef void track_loaded_fn(track_handle handle, track_state state, void *user);
/* Asks for one call by track_table_pump after the load ends. Releasing the handle cancels it. */
TRACK_API_ track_status track_when_loaded(track_handle handle, track_loaded_fn *function,
                                          void *user);
/* Runs the callbacks that are due, on this thread, and says how many. */
TRACK_API_ size_t track_table_pump(track_table *table);

/* For loaders. `loading` is the very handle that `load` was given. */

/* Consumes `loading`. The table owns `data` only if the result is TRACK_OK. */
TRACK_API_ track_status track_publish(track_handle loading, void *data, size_t bytes);
/* Consumes `loading`. Once the last reference is released, a request loads afresh. */
TRACK_API_ track_status track_fail(track_handle loading, const char *reason);
/* If nobody wants the result any more, ends the load, consumes `loading` and gives true. */
TRACK_API_ bool track_cancel_if_unwanted(track_handle loading);
/* Queued, as a load begins; reading; or processing. */
TRACK_API_ track_status track_set_stage(track_handle loading, track_state stage);
/*
 * The resource takes its own reference to `needed`, of any table, until it is unloaded; it becomes
 * ready only after `needed` and fails with it. Any error here fails a load that is under way.
 */
TRACK_API_ track_status track_depend(track_handle handle, track_handle needed);
/* The resource's name for annotations. On a loader thread, pass it to track_parent_push. */
TRACK_API_ const void *track_object(track_handle handle);
/* The resource's sizes, for reports and track_table_collect. Any of its handles will do. */
TRACK_API_ track_status track_set_bytes(track_handle handle, size_t bytes);
TRACK_API_ track_status track_set_gpu_bytes(track_handle handle, size_t bytes);

/* The strings last while the handle is held. */
typedef struct {
    size_t size;         /* set it to sizeof(track_info) */
    const char *key;     /* NULL if it was adopted without one */
    const char *failure; /* NULL unless the load has failed */
    size_t bytes;
    size_t gpu_bytes;
    size_t references;
    track_state state;
    unsigned priority; /* of the latest prefetch, or TRACK_PRIORITY_NOW once it has been acquired */
} track_info;

typedef struct {
    size_t size;      /* set it to sizeof(track_table_info) */
    size_t resources; /* all of them, the next three included */
    size_t loading;
    size_t failed;
    size_t idle;
    size_t references;
    size_t bytes;
    size_t gpu_bytes;
} track_table_info;

/* These fill in as much as `info->size` has room for. */
TRACK_API_ track_status track_inspect(track_handle handle, track_info *info);
/* Visits every resource of the table. */
TRACK_API_ track_status track_table_inspect(track_table *table, track_table_info *info);

/* Owners, such as entities. An owner is a name like any holder, and spans all tables. */

/* Replaces the handle's owner; NULL leaves it with none. It can still be released by itself. */
TRACK_API_ track_status track_bind(track_handle handle, const void *owner) TRACK_NAME_(2);
/* Releases every handle that is bound to the owner, and says how many. */
TRACK_API_ size_t track_release_owner(const void *owner) TRACK_NAMES_1_;

typedef void track_destroy_fn(void *owner, void *user);
/* Marks the owner for track_run_deferred. Asking again is harmless. `destroy` may be NULL. */
TRACK_API_ track_status track_defer_destroy(void *owner, track_destroy_fn *destroy, void *user);
/* Whether the owner is marked, or this thread is running its `destroy`. */
TRACK_API_ bool track_is_deferred(const void *owner) TRACK_NAMES_1_;
/*
 * Call it at the frame's end. For each marked owner in turn, also those marked meanwhile, releases
 * its handles and then calls its `destroy`. Says how many.
 */
TRACK_API_ size_t track_run_deferred(void);

/* ---- The macros. Nothing below is for direct use. ---- */

/* Zero once the library knows that nothing is recorded. */
TRACK_API_ int track_may_record_;

/* What track_id gives under TRACK_DISABLE. */
#define TRACK_NO_ID_ (UINT64_C(1) << 63)

#define TRACK_INLINE_ \
    extern __inline __attribute__((__gnu_inline__, __always_inline__, __artificial__))

/* Emits no code. On both sides of a call, it stops tail calls and the merging of two lines. */
#define TRACK_SITE_(line) __asm__ __volatile__("" : : "g"(line))

/* The line comes last, so that an argument has the same position as in the real function. */
#define TRACK_DEFINE_NOTE_(name, attributes, arguments, ...)                              \
    TRACK_INLINE_ attributes void track_inline_##name(__VA_ARGS__)                        \
    {                                                                                     \
        if (__builtin_expect(__atomic_load_n(&track_may_record_, __ATOMIC_RELAXED), 0)) { \
            TRACK_SITE_(line);                                                            \
            track_##name arguments;                                                       \
            TRACK_SITE_(line);                                                            \
        }                                                                                 \
    }

#define TRACK_DEFINE_CALL_(type, name, attributes, arguments, ...) \
    TRACK_INLINE_ attributes type track_inline_##name(__VA_ARGS__) \
    {                                                              \
        type result;                                               \
        TRACK_SITE_(line);                                         \
        result = track_##name arguments;                           \
        TRACK_SITE_(line);                                         \
        return result;                                             \
    }

#define TRACK_DEFINE_VOID_CALL_(name, arguments, ...)   \
    TRACK_INLINE_ void track_inline_##name(__VA_ARGS__) \
    {                                                   \
        TRACK_SITE_(line);                              \
        track_##name arguments;                         \
        TRACK_SITE_(line);                              \
    }

#pragma GCC diagnostic push
#if !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic ignored "-Wuse-after-free"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

/* clang-format off */
TRACK_DEFINE_NOTE_(frame, , (), int line)
TRACK_DEFINE_NOTE_(cycle, , (name), const char *name, int line)
TRACK_DEFINE_NOTE_(mark, , (name), const char *name, int line)
TRACK_DEFINE_NOTE_(loading_begin, , (), int line)
TRACK_DEFINE_NOTE_(loading_end, , (), int line)
TRACK_DEFINE_NOTE_(create, TRACK_NAMES_1_, (object, type, key, bytes),
                   const void *object, const char *type, const char *key, size_t bytes, int line)
TRACK_DEFINE_NOTE_(update, TRACK_NAMES_1_, (object, key, bytes),
                   const void *object, const char *key, size_t bytes, int line)
TRACK_DEFINE_NOTE_(destroy, TRACK_NAMES_1_, (object), const void *object, int line)
TRACK_DEFINE_NOTE_(keep, TRACK_NAMES_1_, (object), const void *object, int line)
TRACK_DEFINE_NOTE_(parent, TRACK_NAMES_2_, (object, parent),
                   const void *object, const void *parent, int line)
TRACK_DEFINE_NOTE_(parent_push, TRACK_NAMES_1_, (parent), const void *parent, int line)
TRACK_DEFINE_NOTE_(parent_pop, , (), int line)
TRACK_DEFINE_NOTE_(ref, TRACK_NAMES_2_, (object, holder),
                   const void *object, const void *holder, int line)
TRACK_DEFINE_NOTE_(unref, TRACK_NAMES_2_, (object, holder),
                   const void *object, const void *holder, int line)
TRACK_DEFINE_NOTE_(move, TRACK_NAMES_3_, (object, from, to),
                   const void *object, const void *from, const void *to, int line)
TRACK_DEFINE_NOTE_(pool_alloc, TRACK_NAMES_2_, (pool, block, bytes),
                   const void *pool, const void *block, size_t bytes, int line)
TRACK_DEFINE_NOTE_(pool_free, TRACK_NAMES_2_, (pool, block),
                   const void *pool, const void *block, int line)
TRACK_DEFINE_NOTE_(pool_reset, TRACK_NAMES_1_, (pool), const void *pool, int line)
TRACK_DEFINE_NOTE_(tag_push, , (tag), const char *tag, int line)
TRACK_DEFINE_NOTE_(tag_pop, , (), int line)
TRACK_DEFINE_NOTE_(keep_begin, , (), int line)
TRACK_DEFINE_NOTE_(keep_end, , (), int line)
TRACK_DEFINE_NOTE_(note_state, TRACK_NAMES_1_, (object, state),
                   const void *object, track_state state, int line)
TRACK_DEFINE_NOTE_(note_failure, TRACK_NAMES_1_, (object, reason),
                   const void *object, const char *reason, int line)
TRACK_DEFINE_NOTE_(note_use, TRACK_NAMES_1_, (object), const void *object, int line)
TRACK_DEFINE_NOTE_(note_gpu_bytes, TRACK_NAMES_1_, (object, bytes),
                   const void *object, size_t bytes, int line)
TRACK_DEFINE_NOTE_(note_prefetch, TRACK_NAMES_1_, (object, priority),
                   const void *object, unsigned priority, int line)
TRACK_DEFINE_NOTE_(note_dependency, TRACK_NAMES_2_, (object, needed),
                   const void *object, const void *needed, int line)

TRACK_DEFINE_VOID_CALL_(table_free, (table), track_table *table, int line)
TRACK_DEFINE_CALL_(size_t, table_collect, , (table, byte_budget),
                   track_table *table, size_t byte_budget, int line)
TRACK_DEFINE_CALL_(size_t, table_drain, , (table), track_table *table, int line)
TRACK_DEFINE_CALL_(track_status, table_pin, , (table, key),
                   track_table *table, const char *key, int line)
TRACK_DEFINE_CALL_(track_status, table_unpin, , (table, key),
                   track_table *table, const char *key, int line)
TRACK_DEFINE_CALL_(track_handle, acquire, , (table, key),
                   track_table *table, const char *key, int line)
TRACK_DEFINE_CALL_(track_handle, prefetch, , (table, key, priority),
                   track_table *table, const char *key, unsigned priority, int line)
TRACK_DEFINE_CALL_(track_handle, adopt, , (table, key, data, bytes),
                   track_table *table, const char *key, void *data, size_t bytes, int line)
TRACK_DEFINE_CALL_(track_handle, copy, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(track_handle, upgrade, , (weak), track_weak weak, int line)
TRACK_DEFINE_CALL_(track_weak, downgrade, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(track_status, release, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(void *, get, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(track_state, poll, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(track_status, wait, , (handle, milliseconds),
                   track_handle handle, int milliseconds, int line)
TRACK_DEFINE_CALL_(track_status, when_loaded, , (handle, function, user),
                   track_handle handle, track_loaded_fn *function, void *user, int line)
TRACK_DEFINE_CALL_(size_t, table_pump, , (table), track_table *table, int line)
TRACK_DEFINE_CALL_(track_status, publish, , (loading, data, bytes),
                   track_handle loading, void *data, size_t bytes, int line)
TRACK_DEFINE_CALL_(track_status, fail, , (loading, reason),
                   track_handle loading, const char *reason, int line)
TRACK_DEFINE_CALL_(bool, cancel_if_unwanted, , (loading), track_handle loading, int line)
TRACK_DEFINE_CALL_(track_status, set_stage, , (loading, stage),
                   track_handle loading, track_state stage, int line)
TRACK_DEFINE_CALL_(track_status, depend, , (handle, needed),
                   track_handle handle, track_handle needed, int line)
TRACK_DEFINE_CALL_(const void *, object, , (handle), track_handle handle, int line)
TRACK_DEFINE_CALL_(track_status, set_bytes, , (handle, bytes),
                   track_handle handle, size_t bytes, int line)
TRACK_DEFINE_CALL_(track_status, set_gpu_bytes, , (handle, bytes),
                   track_handle handle, size_t bytes, int line)
TRACK_DEFINE_CALL_(track_status, inspect, , (handle, info),
                   track_handle handle, track_info *info, int line)
TRACK_DEFINE_CALL_(track_status, bind, TRACK_NAME_(2), (handle, owner),
                   track_handle handle, const void *owner, int line)
TRACK_DEFINE_CALL_(size_t, release_owner, TRACK_NAMES_1_, (owner), const void *owner, int line)
TRACK_DEFINE_CALL_(size_t, run_deferred, , (), int line)
/* clang-format on */

#pragma GCC diagnostic pop

/* Each macro expands to a name first, so that C++ can put :: before it. */
#ifdef __cplusplus
typedef void track_void_;
#define TRACK_VOID_(...) track_void_((__VA_ARGS__, 0))
#else
#define TRACK_VOID_(...) (__VA_ARGS__)
#endif

#ifdef TRACK_DISABLE
TRACK_INLINE_ bool track_inline_disabled(void)
{
    return false;
}

TRACK_INLINE_ const void *track_inline_no_id(bool unused __attribute__((__unused__)))
{
    return (const void *)(uintptr_t)TRACK_NO_ID_;
}
#define TRACK_NOTE_(...) TRACK_VOID_(0 ? __VA_ARGS__ : (void)0)
#define track_enabled() track_inline_disabled()
#define track_id(...) track_inline_no_id(0 && track_id(__VA_ARGS__))
#else
#define TRACK_NOTE_(...) __VA_ARGS__
#endif

/* Where the optimizer can see it, a disabled track_id that is used as an owner draws a warning. */
#if defined(TRACK_DISABLE) && (!defined(__clang__) || __clang_major__ >= 14)
extern track_status track_no_id_is_bound_(void) __asm__("track_last_error")
    __attribute__((__warning__("with TRACK_DISABLE, name an owner with (track_id)(type, number)")));

TRACK_INLINE_ TRACK_NAME_(2) track_status
    track_inline_checked_bind(track_handle handle, const void *owner, int line)
{
    bool is_no_id = (uintptr_t)owner == TRACK_NO_ID_;
    if (__builtin_constant_p(is_no_id) && is_no_id)
        track_no_id_is_bound_();
    return track_inline_bind(handle, owner, line);
}
#define TRACK_BIND_ track_inline_checked_bind
#else
#define TRACK_BIND_ track_inline_bind
#endif

/*
 * For annotations that may be given freed memory, such as the old holder after realloc. GCC warns
 * about any use of such a pointer, unless the use is a statement of its own under this pragma.
 */
#if !defined(TRACK_DISABLE) && !defined(__clang__) && __GNUC__ >= 12
/* clang-format off */
#define TRACK_LATE_NOTE_(name, count, ...)                                                        \
    TRACK_VOID_(__extension__({                                                                    \
        _Pragma("GCC diagnostic push")                                                             \
        _Pragma("GCC diagnostic ignored \"-Wuse-after-free\"")                                     \
        const void *const track_names_[] = {__VA_ARGS__};                                          \
        _Pragma("GCC diagnostic pop")                                                              \
        (void)sizeof(char[sizeof track_names_ == count * sizeof(void *) ? 1 : -1]);               \
        name(TRACK_SPREAD_##count##_, __LINE__);                                                  \
    }))
/* clang-format on */
#define TRACK_SPREAD_1_ track_names_[0]
#define TRACK_SPREAD_2_ TRACK_SPREAD_1_, track_names_[1]
#define TRACK_SPREAD_3_ TRACK_SPREAD_2_, track_names_[2]
#else
#define TRACK_LATE_NOTE_(name, count, ...) TRACK_NOTE_(name(__VA_ARGS__, __LINE__))
#endif

#define track_frame() TRACK_NOTE_(track_inline_frame(__LINE__))
#define track_cycle(...) TRACK_NOTE_(track_inline_cycle(__VA_ARGS__, __LINE__))
#define track_mark(...) TRACK_NOTE_(track_inline_mark(__VA_ARGS__, __LINE__))
#define track_loading_begin() TRACK_NOTE_(track_inline_loading_begin(__LINE__))
#define track_loading_end() TRACK_NOTE_(track_inline_loading_end(__LINE__))
#define track_create(...) TRACK_NOTE_(track_inline_create(__VA_ARGS__, __LINE__))
#define track_update(...) TRACK_NOTE_(track_inline_update(__VA_ARGS__, __LINE__))
#define track_destroy(...) TRACK_LATE_NOTE_(track_inline_destroy, 1, __VA_ARGS__)
#define track_keep(...) TRACK_NOTE_(track_inline_keep(__VA_ARGS__, __LINE__))
#define track_parent(...) TRACK_NOTE_(track_inline_parent(__VA_ARGS__, __LINE__))
#define track_parent_push(...) TRACK_NOTE_(track_inline_parent_push(__VA_ARGS__, __LINE__))
#define track_parent_pop() TRACK_NOTE_(track_inline_parent_pop(__LINE__))
#define track_ref(...) TRACK_NOTE_(track_inline_ref(__VA_ARGS__, __LINE__))
#define track_unref(...) TRACK_LATE_NOTE_(track_inline_unref, 2, __VA_ARGS__)
#define track_move(...) TRACK_LATE_NOTE_(track_inline_move, 3, __VA_ARGS__)
#define track_pool_alloc(...) TRACK_NOTE_(track_inline_pool_alloc(__VA_ARGS__, __LINE__))
#define track_pool_free(...) TRACK_LATE_NOTE_(track_inline_pool_free, 2, __VA_ARGS__)
#define track_pool_reset(...) TRACK_LATE_NOTE_(track_inline_pool_reset, 1, __VA_ARGS__)
#define track_tag_push(...) TRACK_NOTE_(track_inline_tag_push(__VA_ARGS__, __LINE__))
#define track_tag_pop() TRACK_NOTE_(track_inline_tag_pop(__LINE__))
#define track_keep_begin() TRACK_NOTE_(track_inline_keep_begin(__LINE__))
#define track_keep_end() TRACK_NOTE_(track_inline_keep_end(__LINE__))
#define track_note_state(...) TRACK_NOTE_(track_inline_note_state(__VA_ARGS__, __LINE__))
#define track_note_failure(...) TRACK_NOTE_(track_inline_note_failure(__VA_ARGS__, __LINE__))
#define track_note_use(...) TRACK_LATE_NOTE_(track_inline_note_use, 1, __VA_ARGS__)
#define track_note_gpu_bytes(...) TRACK_NOTE_(track_inline_note_gpu_bytes(__VA_ARGS__, __LINE__))
#define track_note_prefetch(...) TRACK_NOTE_(track_inline_note_prefetch(__VA_ARGS__, __LINE__))
#define track_note_dependency(...) TRACK_NOTE_(track_inline_note_dependency(__VA_ARGS__, __LINE__))

#define track_table_free(...) track_inline_table_free(__VA_ARGS__, __LINE__)
#define track_table_collect(...) track_inline_table_collect(__VA_ARGS__, __LINE__)
#define track_table_drain(...) track_inline_table_drain(__VA_ARGS__, __LINE__)
#define track_table_pin(...) track_inline_table_pin(__VA_ARGS__, __LINE__)
#define track_table_unpin(...) track_inline_table_unpin(__VA_ARGS__, __LINE__)
#define track_acquire(...) track_inline_acquire(__VA_ARGS__, __LINE__)
#define track_prefetch(...) track_inline_prefetch(__VA_ARGS__, __LINE__)
#define track_adopt(...) track_inline_adopt(__VA_ARGS__, __LINE__)
#define track_copy(...) track_inline_copy(__VA_ARGS__, __LINE__)
#define track_upgrade(...) track_inline_upgrade(__VA_ARGS__, __LINE__)
#define track_downgrade(...) track_inline_downgrade(__VA_ARGS__, __LINE__)
#define track_release(...) track_inline_release(__VA_ARGS__, __LINE__)
#define track_get(...) track_inline_get(__VA_ARGS__, __LINE__)
#define track_poll(...) track_inline_poll(__VA_ARGS__, __LINE__)
#define track_wait(...) track_inline_wait(__VA_ARGS__, __LINE__)
#define track_when_loaded(...) track_inline_when_loaded(__VA_ARGS__, __LINE__)
#define track_table_pump(...) track_inline_table_pump(__VA_ARGS__, __LINE__)
#define track_publish(...) track_inline_publish(__VA_ARGS__, __LINE__)
#define track_fail(...) track_inline_fail(__VA_ARGS__, __LINE__)
#define track_cancel_if_unwanted(...) track_inline_cancel_if_unwanted(__VA_ARGS__, __LINE__)
#define track_set_stage(...) track_inline_set_stage(__VA_ARGS__, __LINE__)
#define track_depend(...) track_inline_depend(__VA_ARGS__, __LINE__)
#define track_object(...) track_inline_object(__VA_ARGS__, __LINE__)
#define track_set_bytes(...) track_inline_set_bytes(__VA_ARGS__, __LINE__)
#define track_set_gpu_bytes(...) track_inline_set_gpu_bytes(__VA_ARGS__, __LINE__)
#define track_inspect(...) track_inline_inspect(__VA_ARGS__, __LINE__)
#define track_bind(...) TRACK_BIND_(__VA_ARGS__, __LINE__)
#define track_release_owner(...) track_inline_release_owner(__VA_ARGS__, __LINE__)
#define track_run_deferred() track_inline_run_deferred(__LINE__)

#ifdef __cplusplus
}
#endif

#endif
