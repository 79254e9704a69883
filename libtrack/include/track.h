/*
 * libtrack: which line took the reference that never came back, who holds it and what it costs.
 *
 * A program records when `track run` starts it or TRACK_OUTPUT names a file. Otherwise an
 * annotation costs one branch. With -DTRACK_DISABLE annotations are type-checked, evaluate nothing
 * and need no library.
 *
 * Each call is a macro over an exported function of the same name (see the end of this file).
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
 * A `const void *` is only a name and is never read. Strings are copied. Annotations keep errno
 * and are safe on any thread, in constructors, in signal handlers and after fork.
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
/* A name for what has no address: stable, never NULL and never a real address. */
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
    TRACK_STATE_IDLE = 6 /* in memory with no references, awaiting its unload */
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

/* ---- The macros. Nothing below is for direct use. ---- */

/* Zero once the library knows that nothing is recorded. */
TRACK_API_ int track_may_record_;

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
/* clang-format on */

#pragma GCC diagnostic pop

#ifdef TRACK_DISABLE
TRACK_INLINE_ bool track_inline_disabled(void)
{
    return false;
}
#define TRACK_NOTE_(call) (0 ? call : (void)0)
#define track_enabled() track_inline_disabled()
#define track_id(...) (0 ? track_id(__VA_ARGS__) : (const void *)-1)
#else
#define TRACK_NOTE_(call) call
#endif

#define track_frame() TRACK_NOTE_(track_inline_frame(__LINE__))
#define track_cycle(...) TRACK_NOTE_(track_inline_cycle(__VA_ARGS__, __LINE__))
#define track_mark(...) TRACK_NOTE_(track_inline_mark(__VA_ARGS__, __LINE__))
#define track_loading_begin() TRACK_NOTE_(track_inline_loading_begin(__LINE__))
#define track_loading_end() TRACK_NOTE_(track_inline_loading_end(__LINE__))
#define track_create(...) TRACK_NOTE_(track_inline_create(__VA_ARGS__, __LINE__))
#define track_update(...) TRACK_NOTE_(track_inline_update(__VA_ARGS__, __LINE__))
#define track_destroy(...) TRACK_NOTE_(track_inline_destroy(__VA_ARGS__, __LINE__))
#define track_keep(...) TRACK_NOTE_(track_inline_keep(__VA_ARGS__, __LINE__))
#define track_parent(...) TRACK_NOTE_(track_inline_parent(__VA_ARGS__, __LINE__))
#define track_parent_push(...) TRACK_NOTE_(track_inline_parent_push(__VA_ARGS__, __LINE__))
#define track_parent_pop() TRACK_NOTE_(track_inline_parent_pop(__LINE__))
#define track_ref(...) TRACK_NOTE_(track_inline_ref(__VA_ARGS__, __LINE__))
#define track_unref(...) TRACK_NOTE_(track_inline_unref(__VA_ARGS__, __LINE__))
#define track_move(...) TRACK_NOTE_(track_inline_move(__VA_ARGS__, __LINE__))
#define track_pool_alloc(...) TRACK_NOTE_(track_inline_pool_alloc(__VA_ARGS__, __LINE__))
#define track_pool_free(...) TRACK_NOTE_(track_inline_pool_free(__VA_ARGS__, __LINE__))
#define track_pool_reset(...) TRACK_NOTE_(track_inline_pool_reset(__VA_ARGS__, __LINE__))
#define track_tag_push(...) TRACK_NOTE_(track_inline_tag_push(__VA_ARGS__, __LINE__))
#define track_tag_pop() TRACK_NOTE_(track_inline_tag_pop(__LINE__))
#define track_keep_begin() TRACK_NOTE_(track_inline_keep_begin(__LINE__))
#define track_keep_end() TRACK_NOTE_(track_inline_keep_end(__LINE__))
#define track_note_state(...) TRACK_NOTE_(track_inline_note_state(__VA_ARGS__, __LINE__))
#define track_note_failure(...) TRACK_NOTE_(track_inline_note_failure(__VA_ARGS__, __LINE__))
#define track_note_use(...) TRACK_NOTE_(track_inline_note_use(__VA_ARGS__, __LINE__))
#define track_note_gpu_bytes(...) TRACK_NOTE_(track_inline_note_gpu_bytes(__VA_ARGS__, __LINE__))
#define track_note_prefetch(...) TRACK_NOTE_(track_inline_note_prefetch(__VA_ARGS__, __LINE__))
#define track_note_dependency(...) TRACK_NOTE_(track_inline_note_dependency(__VA_ARGS__, __LINE__))

#ifdef __cplusplus
}
#endif

#endif
