/*
 * Every enum that a record holds, for both its writer and its readers. Old records must still open,
 * so add constants at the end and never change a word. scripts/sql.awk reads this file too.
 */
#ifndef RECORD_STORED_H
#define RECORD_STORED_H

#include <stdbool.h>
#include <stddef.h>

#define STORED_CONSTANT(constant, word) constant,
#define STORED_WORD(constant, word) word,

/* Defines `enum name`, which ends in its `count`, and name_words, which ends in NULL. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names that it declares. */
#define STORED_AS_WORDS(name, LIST, count)     \
    enum name { LIST(STORED_CONSTANT) count }; \
    __attribute__((unused)) static const char *const name##_words[] = {LIST(STORED_WORD) NULL}
/* NOLINTEND(bugprone-macro-parentheses) */

#define ENDING_LIST(X)                                                                           \
    X(ENDING_RUNNING, "running")                                                                 \
    X(ENDING_EXIT, "exit") /* the only one after which everything should have been given back */ \
    X(ENDING_IMMEDIATE_EXIT, "_exit")                                                            \
    X(ENDING_EXEC, "exec")                                                                       \
    X(ENDING_SIGNAL, "signal")                                                                   \
    X(ENDING_UNKNOWN, "unknown")
STORED_AS_WORDS(ending, ENDING_LIST, ENDINGS);

#define SNAPSHOT_LIST(X)       \
    X(SNAPSHOT_TICK, "tick")   \
    X(SNAPSHOT_MARK, "mark")   \
    X(SNAPSHOT_CYCLE, "cycle") \
    X(SNAPSHOT_END, "end")
STORED_AS_WORDS(snapshot_kind, SNAPSHOT_LIST, SNAPSHOT_KINDS);

/* What the windows of a process without marks are equal in. */
#define WINDOW_CLOCK_LIST(X)                                                                      \
    X(WINDOWS_BY_TROUGHS, "troughs")                                                              \
    X(WINDOWS_BY_FRAMES, "frames")                                                                \
    X(WINDOWS_BY_TIME, "time")                                                                    \
    X(WINDOWS_BY_CYCLES, "cycles")        /* found where the program returns to the same state */ \
    X(WINDOWS_AFTER_START, "after-start") /* troughs or time, from the end of a long start-up */
STORED_AS_WORDS(window_clock, WINDOW_CLOCK_LIST, WINDOW_CLOCKS);

/* What a site or a group counts. Those before the objects hold blocks. */
#define SPACE_LIST(X)                                              \
    X(SPACE_HEAP, "heap")                                          \
    X(SPACE_MAPPING, "mapping")                                    \
    X(SPACE_FILE, "file")                                          \
    X(SPACE_THREAD, "thread")                                      \
    X(SPACE_POOL, "pool")                                          \
    X(SPACE_OBJECTS, "objects")                                    \
    X(SPACE_RESIDENT, "resident") /* only in budgets and charts */ \
    X(SPACE_REFERENCES, "references")
STORED_AS_WORDS(space, SPACE_LIST, SPACES);
#define BLOCK_SPACES SPACE_OBJECTS

/* Its bytes are address space, of which little may be in memory. */
static inline bool space_is_mapped(enum space space)
{
    return space == SPACE_MAPPING || space == SPACE_FILE || space == SPACE_THREAD;
}

/* What a process has in memory. */
#define RESIDENT_LIST(X)             \
    X(RESIDENT_HEAP, "heap")         \
    X(RESIDENT_FREE, "free")         \
    X(RESIDENT_MAPPINGS, "mappings") \
    X(RESIDENT_STACKS, "stacks")     \
    X(RESIDENT_FILES, "files")       \
    X(RESIDENT_REST, "rest")
STORED_AS_WORDS(resident_part, RESIDENT_LIST, RESIDENT_PARTS);

/* What the members of a memory_group have in common. */
#define GROUP_LIST(X)     \
    X(GROUP_ALL, "all")   \
    X(GROUP_TYPE, "type") \
    X(GROUP_TAG, "tag")   \
    X(GROUP_POOL, "pool")
STORED_AS_WORDS(group_kind, GROUP_LIST, GROUP_KINDS);

#define COUNTS_LIST(X)                 \
    X(COUNTS_OBJECTS, "objects")       \
    X(COUNTS_REFERENCES, "references") \
    X(COUNTS_ANONYMOUS, "anonymous") /* references without a holder */
STORED_AS_WORDS(site_counts, COUNTS_LIST, SITE_COUNTS);

#define FRAME_ACTION_LIST(X)  \
    X(FRAME_CREATE, "create") \
    X(FRAME_DESTROY, "destroy")
STORED_AS_WORDS(frame_action, FRAME_ACTION_LIST, FRAME_ACTIONS);

/* The memory around a variable that holds a reference. */
#define PLACE_LIST(X)         \
    X(PLACE_GLOBAL, "global") \
    X(PLACE_BLOCK, "block")   \
    X(PLACE_POOL, "pool")
STORED_AS_WORDS(place_kind, PLACE_LIST, PLACE_KINDS);

/* Where a scan starts to follow pointers. */
#define ROOT_LIST(X)                                           \
    X(ROOT_NONE, "none") /* not a root, and never stored */    \
    X(ROOT_GLOBAL, "global")                                   \
    X(ROOT_MODULE, "module") /* a global without a name */     \
    X(ROOT_THREAD, "thread")                                   \
    X(ROOT_MAPPING, "mapping")                                 \
    X(ROOT_KERNEL, "kernel")                                   \
    X(ROOT_KEPT, "kept")                                       \
    X(ROOT_RUNTIME, "runtime")                                 \
    X(ROOT_PARENT, "parent")                                   \
    X(ROOT_LOCAL, "local") /* these three only among owners */ \
    X(ROOT_LOST, "lost")                                       \
    X(ROOT_CYCLE, "cycle") /* of smart pointers, which nothing else owns */
STORED_AS_WORDS(root_kind, ROOT_LIST, ROOT_KINDS);

/* How a field holds its blocks. */
#define GRIP_LIST(X)                                                     \
    X(GRIP_STRONG, "strong") /* by a smart pointer, or as a container */ \
    X(GRIP_RAW, "raw")                                                   \
    X(GRIP_UNKNOWN, "unknown")                                           \
    X(GRIP_WEAK, "weak") /* it keeps only their memory, as no owner is left */
STORED_AS_WORDS(grip, GRIP_LIST, GRIPS);

/* When a heap snapshot was taken. */
#define MOMENT_LIST(X)                                                          \
    X(MOMENT_MARK, "mark")                                                      \
    X(MOMENT_GROWTH, "growth")                                                  \
    X(MOMENT_EXIT, "exit") /* before its handlers and the static destructors */ \
    X(MOMENT_END, "end")
STORED_AS_WORDS(heap_moment, MOMENT_LIST, MOMENTS);

/* How a module kept blocks that look lost; schema/2_libraries.sql explains. */
#define HIDING_LIST(X)             \
    X(HIDING_UNLOADED, "unloaded") \
    X(HIDING_OFFSET, "offset")
STORED_AS_WORDS(hiding, HIDING_LIST, HIDINGS);

#define CUSTODY_LIST(X)         \
    X(CUSTODY_GIVEN, "given")   \
    X(CUSTODY_UNUSED, "unused") \
    X(CUSTODY_SKIPPED, "skipped")
STORED_AS_WORDS(custody_end, CUSTODY_LIST, CUSTODY_ENDS);

/* What a probe says about the functions or libraries that match a pattern. */
#define PATTERN_LIST(X)                               \
    X(PATTERN_WRAPPER, "wrapper")                     \
    X(PATTERN_INTERNAL_FUNCTION, "internal function") \
    X(PATTERN_INTERNAL_LIBRARY, "internal library")   \
    X(PATTERN_LIBRARY, "library")                     \
    X(PATTERN_ESTIMATED, "estimated type")            \
    X(PATTERN_BUILT_IN, "built-in")
STORED_AS_WORDS(pattern_role, PATTERN_LIST, PATTERN_ROLES);

#define MISUSE_LIST(X)                                               \
    X(MISUSE_DOUBLE_FREE, "double-free")                             \
    X(MISUSE_INVALID_FREE, "invalid-free")                           \
    X(MISUSE_POOL_DOUBLE_FREE, "pool-double-free")                   \
    X(MISUSE_POOL_INVALID_FREE, "pool-invalid-free")                 \
    X(MISUSE_RELEASED_UNBALANCED, "released-unbalanced")             \
    X(MISUSE_DESTROYED_EARLY, "destroyed-early")                     \
    X(MISUSE_EVICTED_CYCLE, "evicted-cycle")                         \
    X(MISUSE_RELEASED_AGAIN, "released-again")                       \
    X(MISUSE_RELEASED_BY_STRANGER, "released-by-stranger")           \
    X(MISUSE_HANDLE_RELEASED_AGAIN, "handle-released-again")         \
    X(MISUSE_DESTROYED_TWICE, "destroyed-twice")                     \
    X(MISUSE_TAKEN_AFTER_DESTROY, "taken-after-destroy")             \
    X(MISUSE_USED_AFTER_DESTROY, "used-after-destroy")               \
    X(MISUSE_HANDLE_USED_AFTER_RELEASE, "handle-used-after-release") \
    X(MISUSE_USED_BEFORE_READY, "used-before-ready")                 \
    X(MISUSE_USED_AFTER_FAILURE, "used-after-failure")               \
    X(MISUSE_NULL_OBJECT, "null-object")                             \
    X(MISUSE_UNKNOWN_OBJECT, "unknown-object")                       \
    X(MISUSE_RELEASED_UNKNOWN, "released-unknown")                   \
    X(MISUSE_CREATED_TWICE, "created-twice")                         \
    X(MISUSE_MOVED_NOTHING, "moved-nothing")                         \
    X(MISUSE_OWN_ANCESTOR, "own-ancestor")                           \
    X(MISUSE_UNKNOWN_STATE, "unknown-state")                         \
    X(MISUSE_POOL_ALLOCATED_TWICE, "pool-allocated-twice")           \
    X(MISUSE_UNBALANCED_SCOPE, "unbalanced-scope")                   \
    X(MISUSE_LONG_TEXT, "long-text")                                 \
    X(MISUSE_INVALID_TEXT, "invalid-text")
STORED_AS_WORDS(misuse_kind, MISUSE_LIST, MISUSE_KINDS);

/* The enums below are stored as numbers. Each ends in its count. */

enum object_origin {
    ORIGIN_CREATED,
    ORIGIN_REFERENCED, /* it lasts while it has references */
    ORIGIN_NAMED,      /* a parent that may yet be created */
    ORIGIN_INHERITED,  /* through fork */
    OBJECT_ORIGINS
};

/* What matches a release to its take. */
enum pairing { PAIRED_BY_NOTHING, PAIRED_BY_HOLDER, PAIRED_BY_HANDLE, PAIRINGS };

/* Among which of an object's holders it is a guess who is left. */
enum holder_guess { GUESSED_NOTHING, GUESSED_AMONG_ADDRESSES, GUESSED_AMONG_ALL, GUESSES };

enum call_action { CALL_TAKE, CALL_RELEASE, CALL_MOVE, CALL_ACTIONS };

/* The numbers of the public track_state. */
enum load_state {
    STATE_UNLOADED,
    STATE_QUEUED,
    STATE_READING,
    STATE_PROCESSING,
    STATE_READY,
    STATE_FAILED,
    STATE_IDLE,
    LOAD_STATES
};

static inline bool state_is_loading(enum load_state state)
{
    return state >= STATE_QUEUED && state <= STATE_PROCESSING;
}

static inline const char *state_name(enum load_state state)
{
    static const char *const names[LOAD_STATES] = {"unloaded", "queued", "reading", "processing",
                                                   "ready",    "failed", "idle"};
    return names[state];
}

/* Positions in the JSON arrays of object.held, which schema/1_objects.sql explains. */
enum held_field {
    HELD_SITE,
    HELD_COUNT,
    HELD_BORN_EPOCH,
    HELD_PAIRING,
    HELD_HOLDER,
    HELD_PLACE,
    HELD_MORE_HOLDERS,
    HELD_DIED,
    HELD_PARENT,
    HELD_COPIED_FROM,
    HELD_ENDED_EPOCH,
    HELD_FIELDS
};

/* The same for object.tally and balance.tally, for object.history and for residency.changes. */
enum tally_field { TALLY_STACK, TALLY_COUNT, TALLY_FIELDS };
enum history_field { HISTORY_ACTION, HISTORY_STACK, HISTORY_FRAME, HISTORY_FIELDS };
enum change_field { CHANGE_STATE, CHANGE_NS, CHANGE_FRAME, CHANGE_FIELDS };

/* The mark at which a program asked for its last leak check has the name of that call. */
#define FINAL_CHECK_MARK "__lsan_do_leak_check"

#endif
