/*
 * Every kind of event, with its arguments. The numbers are never reused or changed: a program
 * linked with an old libtrack.a passes them to a newer recorder.
 */
#ifndef WIRE_KINDS_H
#define WIRE_KINDS_H

enum wire_trait {
    WIRE_STACK = 1,   /* carries the caller's stack */
    WIRE_TEXT = 2,    /* carries up to two strings */
    WIRE_SAMPLED = 4, /* argument 0 is an object; the event is skipped if sampling leaves it out */
    WIRE_UNTIMED = 8, /* like a heap block's, its stamp gives its order but may be old */
};

/*
 * X(name, number, argument count, traits). Comments give the arguments; then the strings.
 * A new line does not build until the collector handles it: its switches have no default.
 */
#define WIRE_KINDS(X) WIRE_PROCESS_KINDS(X) WIRE_OBJECT_KINDS(X) WIRE_PROPERTY_KINDS(X)

#define WIRE_PROCESS_KINDS(X)                                                                      \
    /* Transport and processes: only the recorder sends these. */                                  \
    X(PADDING, 1, 0, 0)          /* fills the ring up to its end */                                \
    X(PROCESS, 2, 4, WIRE_TEXT)  /* pid, parent pid, forked from, fork; exe, argv */               \
    X(THREAD, 3, 1, 0)           /* tid */                                                         \
    X(MODULE, 4, 3, WIRE_TEXT)   /* start, end, bias; path, build id */                            \
    X(MODULE_GONE, 5, 1, 0)      /* start */                                                       \
    X(FRAMES, 6, 0, 0)           /* defines its stack id: any number of pcs */                     \
    X(FORK, 7, 2, 0)             /* its number in the process, whether it is over */               \
    X(EXEC, 8, 2, WIRE_TEXT)     /* pid, wire_program; path */                                     \
    X(EXEC_FAILED, 9, 1, 0)      /* pid; daemon() sends it too */                                  \
    X(SPAWNED, 10, 2, WIRE_TEXT) /* pid or 0 if unknown, wire_program; path */                     \
    X(REAPED, 11, 2, 0)          /* pid, wait status */                                            \
    X(EXIT, 12, 3, 0)            /* pid, status, whether exit handlers ran */                      \
    X(GAP, 13, 1, WIRE_TEXT)     /* wire_gap; detail */                                            \
    X(DETACHED, 19, 1, 0)        /* pid, which has started a session of its own */                 \
    X(MODULE_HELD, 31, 2, 0)     /* start, a word of its variables; just before it is gone */      \
    /* Probes; see probe.h. */                                                                     \
    X(PROBE, 24, 4, WIRE_STACK | WIRE_TEXT) /* wire_probe_word, object, bytes, other; type */      \
    X(PROBE_ASK, 25, 4, WIRE_TEXT)          /* key, inode, dynamic section, what it wants; path */ \
    X(PROBE_REFUSED, 26, 2, WIRE_TEXT)      /* wire_refusal, rule; function */                     \
    X(PROBE_DESCRIPTOR, 27, 2, WIRE_TEXT)   /* descriptor, wire_listing; what it is open on */     \
    /* The scan; see wire/scan.h. */                                                               \
    X(LAYOUT, 20, 1, 0)      /* address of the wire_layout */                                      \
    X(MEMORY_USER, 21, 3, 0) /* start, bytes, wire_memory_user */                                  \
    X(SCAN, 22, 4, 0)        /* address of a wire_caller, wire_scan_reason, ticket, tid */         \
    X(IGNORE, 23, 1, 0)      /* an address in a block that is leaked on purpose */                 \
    /* What LeakSanitizer would heed, and the name that other tools give a stack's first frame. */ \
    X(LEAK_SETTING, 44, 2, WIRE_TEXT)   /* wire_leak_setting, number; text, folder */              \
    X(ROOT_REGION, 45, 3, 0)            /* start, bytes, whether it is added */                    \
    X(ALLOCATOR_CALL, 46, 1, WIRE_TEXT) /* return address; the function that it called */          \
    /* Blocks. A free is sent before the real call and an allocation after it. */                  \
    X(ALLOC, 32, 2, WIRE_STACK)         /* block, bytes */                                         \
    X(FREE, 33, 1, WIRE_STACK)          /* block */                                                \
    X(REALLOC_BEGIN, 34, 1, WIRE_STACK) /* old block */                                            \
    X(REALLOC_END, 35, 2, 0)    /* new block, bytes; block 0 is a failure unless bytes is 0 */     \
    X(MAP, 36, 3, WIRE_STACK)   /* start, bytes, wire_mapping_traits */                            \
    X(UNMAP, 37, 2, WIRE_STACK) /* start, bytes */                                                 \
    X(REMAP_BEGIN, 38, 2, WIRE_STACK)    /* old start, old bytes */                                \
    X(REMAP_END, 39, 2, 0)               /* new start or 0 if it failed, bytes */                  \
    X(POOL_ALLOC, 40, 3, WIRE_STACK)     /* pool, block, bytes */                                  \
    X(POOL_FREE, 41, 2, WIRE_STACK)      /* pool, block */                                         \
    X(POOL_RESET, 42, 1, WIRE_STACK)     /* pool */                                                \
    X(THREAD_START, 48, 3, WIRE_STACK)   /* handle, bytes of its stack, whether it is detached */  \
    X(THREAD_RELEASE, 49, 1, WIRE_STACK) /* handle, after a join or detach */                      \
    /* The same for the program's own allocators; see heap_call.h. */                              \
    X(OWN_ALLOC, 56, 3, WIRE_STACK)         /* allocator, block, bytes */                          \
    X(OWN_FREE, 57, 3, WIRE_STACK)          /* allocator, block, whether it may be unknown */      \
    X(OWN_REALLOC_BEGIN, 58, 2, WIRE_STACK) /* allocator, old block */                             \
    X(OWN_REALLOC_END, 59, 3, 0)            /* allocator, new block, bytes */                      \
    X(LEFT_POINTER, 60, 2, 0)               /* address, value: in a block that is being freed */   \
    /* Time. */                                                                                    \
    X(FRAME, 64, 0, 0)                                                                             \
    X(CYCLE, 65, 0, WIRE_STACK | WIRE_TEXT) /* ; name */                                           \
    X(MARK, 66, 0, WIRE_STACK | WIRE_TEXT)  /* ; name */                                           \
    X(LOADING_BEGIN, 67, 0, WIRE_STACK)                                                            \
    X(LOADING_END, 68, 0, WIRE_STACK)                                                              \
    X(SWAP, 69, 0, 0) /* ends a frame, in a program that has marked none */                        \
    /* Scopes of one thread; they nest. */                                                         \
    X(PARENT_PUSH, 80, 1, WIRE_STACK) /* parent */                                                 \
    X(PARENT_POP, 81, 0, WIRE_STACK)                                                               \
    X(TAG_PUSH, 82, 0, WIRE_STACK | WIRE_TEXT) /* ; tag */                                         \
    X(TAG_POP, 83, 0, WIRE_STACK)                                                                  \
    X(KEEP_BEGIN, 84, 0, WIRE_STACK) /* what the thread makes is kept on purpose */                \
    X(KEEP_END, 85, 0, WIRE_STACK)

/* The lives of objects, and references to them. */
#define WIRE_OBJECT_KINDS(X)                                                                      \
    X(CREATE, 96, 2, WIRE_OBJECT | WIRE_TEXT) /* object, bytes; type, key */                      \
    X(DESTROY, 98, 1, WIRE_OBJECT)            /* object */                                        \
    X(REF, 128, 2, WIRE_HOLD)                 /* object, holder */                                \
    X(UNREF, 129, 2, WIRE_HOLD)               /* object, holder */                                \
    X(MOVE, 130, 3, WIRE_HOLD)                /* object, from, to */                              \
    X(HANDLE_TAKE, 131, 4, WIRE_HOLD)         /* object, handle, copied from or 0, holder or 0 */ \
    X(HANDLE_RELEASE, 132, 2, WIRE_HOLD)      /* object, handle */                                \
    X(HANDLE_BIND, 133, 3, WIRE_HOLD)         /* object, handle, new holder or 0 */               \
    X(HANDLE_MISUSE, 134, 2, WIRE_STACK)      /* handle, wire_misuse */

/* What is said of a live object. */
#define WIRE_PROPERTY_KINDS(X)                                                                \
    X(UPDATE, 97, 2, WIRE_OBJECT | WIRE_TEXT) /* object, bytes; key */                        \
    X(KEEP, 99, 1, WIRE_STACK)                /* object, even one that sampling leaves out */ \
    X(PARENT, 100, 2, WIRE_OBJECT)            /* object, parent */                            \
    X(STATE, 101, 2, WIRE_OBJECT | WIRE_TEXT) /* object, track_state; why it failed */        \
    X(USE, 102, 1, WIRE_OBJECT)               /* object */                                    \
    X(GPU_BYTES, 103, 2, WIRE_OBJECT)         /* object, bytes */                             \
    X(PREFETCH, 104, 2, WIRE_OBJECT)          /* object, priority */                          \
    X(DEPEND, 105, 2, WIRE_OBJECT)            /* object, what it needs before it is ready */  \
    X(DATA, 106, 2, WIRE_OBJECT)              /* object, the memory that it stands for */     \
    X(DISCARD, 107, 1, WIRE_OBJECT) /* object, which gives up its key and only awaits its end */

/* Makes a list of kinds into the labels of a switch. */
#define WIRE_CASE(name, number, arguments, traits) case WIRE_##name:

#define WIRE_OBJECT (WIRE_STACK | WIRE_SAMPLED)
#define WIRE_HOLD (WIRE_OBJECT | WIRE_UNTIMED)

enum wire_kind {
#define X(name, number, arguments, traits) WIRE_##name = (number),
    WIRE_KINDS(X)
#undef X
};

enum { WIRE_KIND_LIMIT = 256, WIRE_MAX_ARGUMENTS = 4 };

/* Set in a name that is made up. No user address has these bits, not even with an aarch64 tag. */
#define WIRE_NOT_AN_ADDRESS (1ULL << 63 | 1ULL << 55)

enum wire_mapping_trait {
    WIRE_MAPS_FILE = 1,
    WIRE_MAPS_FIXED = 2, /* the program chose the address */
    WIRE_MAPS_NO_ACCESS = 4,
};

enum wire_leak_setting {
    WIRE_LEAK_RULE,       /* a line of __lsan_default_suppressions, and its number */
    WIRE_LEAK_OPTIONS,    /* so many bytes of __lsan_default_options, and then LSAN_OPTIONS */
    WIRE_LEAK_TURNED_OFF, /* by __lsan_is_turned_off */
};

enum wire_misuse {
    WIRE_MISUSE_RELEASED_AGAIN = 1,
    WIRE_MISUSE_USED_AFTER_RELEASE = 2,
};

/* Why the recorder could not see something. */
enum wire_gap {
    WIRE_GAP_OWN_MALLOC = 1,
    WIRE_GAP_SANITIZER = 2,
    WIRE_GAP_LOADED_LATE = 3,
    WIRE_GAP_HOOK_REFUSED = 4,
    WIRE_GAP_BULK_FREE = 5,
    WIRE_GAP_NAMESPACE = 6,
    WIRE_GAP_NEWER_LIBRARY = 7,
    WIRE_GAP_UNKNOWN_CALL = 8,
};

#endif
