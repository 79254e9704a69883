/*
 * The board: a memfd in which the collector publishes what the probes ask for, and how to hook
 * each module. Programs map it read-only. What is published is never changed.
 */
#ifndef WIRE_PROBE_H
#define WIRE_PROBE_H

#include "heap_call.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define WIRE_BOARD_MAGIC 0x316472616f626b74U

enum {
    WIRE_MAX_RULES = 1024,
    WIRE_MAX_STEPS = 16384,
    WIRE_MAX_NAMES = 2048,
    WIRE_MAX_PLANS = 16384,
    WIRE_MAX_PATCHES = 131072,
    WIRE_MAX_HELPERS = 64,
    WIRE_MAX_TYPES = 255,
    WIRE_MAX_CLASSES = 4096,
    WIRE_MAX_OPERANDS = 16, /* how deep an expression's stack may get */
    WIRE_PROBE_ARGUMENTS = 16,
    WIRE_RULES_PER_HOOK = 8,
    WIRE_NAME_BYTES = 126,
    WIRE_MAX_DETAILS = 10,
    WIRE_RATION = 30000,
};

/* Expressions run on a stack of 64-bit numbers. */
enum wire_operation {
    WIRE_OP_END,
    WIRE_OP_NUMBER,
    WIRE_OP_ARGUMENT,
    WIRE_OP_RESULT,
    WIRE_OP_OBJECT,
    WIRE_OP_INDEX,
    /* These mix with no other operation. */
    WIRE_OP_FIELD,   /* the `key` bytes at `operand` in the object, or in the field before */
    WIRE_OP_COUNTER, /* the object's count, where the recorder has learned that it is kept */
    /* These replace the top. */
    WIRE_OP_READ, /* `operand` bytes */
    WIRE_OP_SIGNED,
    WIRE_OP_UNSIGNED,
    WIRE_OP_CALL,    /* helper number `operand` */
    WIRE_OP_LOOK_UP, /* among the `key` steps from `operand` on; the step after is the default */
    /* These go to step `operand`. */
    WIRE_OP_JUMP,
    WIRE_OP_JUMP_IF_ZERO,
    /* These replace the top two. */
    WIRE_OP_ADD,
    WIRE_OP_SUBTRACT,
    WIRE_OP_MULTIPLY,
    WIRE_OP_DIVIDE,
    WIRE_OP_AND,
    WIRE_OP_EQUAL,
    WIRE_OP_UNEQUAL,
    WIRE_OP_LESS,
    WIRE_OP_LESS_OR_EQUAL,
    WIRE_OP_GREATER,
    WIRE_OP_GREATER_OR_EQUAL,
    WIRE_OP_LUA_REGISTRY, /* of a state and an index; see recorder/probes/lua.h */
};

/* The helpers that ask Lua, counted from the board's first_lua_helper. */
enum wire_lua_helper { WIRE_LUA_TOPOINTER, WIRE_LUA_GETSTACK, WIRE_LUA_GETINFO, WIRE_LUA_HELPERS };

struct wire_step {
    uint32_t operation;
    uint32_t key;
    int64_t operand;
};

/* The number of its first step; 0 is none. */
typedef uint16_t wire_expression;

enum wire_rule_kind {
    WIRE_RULE_REPORT, /* sends WIRE_PROBE, whose meaning only the collector knows */
    WIRE_RULE_FRAME,
    WIRE_RULE_CYCLE,
    WIRE_RULE_LOOKUP, /* the function gives the address of the one that `text` names */
    WIRE_RULE_LOADER, /* the list of modules has changed */
};

/* What to do when a function is called. */
struct wire_rule {
    uint8_t kind;
    bool is_after;      /* once it has returned */
    bool is_sampled;    /* skipped for objects that sampling leaves out */
    bool needs_object;  /* skipped for the object 0, which helpers may not survive */
    bool is_descriptor; /* a vfork child has descriptors of its own */
    bool is_rationed;   /* each of its updates is sent only WIRE_RATION times */
    bool is_anywhere;   /* its updates are sent also where they are not in the heap */
    bool learns;        /* the function reveals where its type keeps the count */
    uint8_t type;
    uint16_t name; /* of a cycle, in `names` */
    wire_expression when, repeat, object, count, bytes, other, text;
    wire_expression class_id; /* for each of its values, `text` is sent only once */
    /* Either of these gives the event's second text. */
    wire_expression script;                    /* a Lua state: the line that it is running */
    wire_expression details[WIRE_MAX_DETAILS]; /* if the first is there: all, as 32-bit decimals */
};

/* A name that a lookup function may be asked for, or that of a cycle. */
struct wire_name {
    char text[WIRE_NAME_BYTES];
    uint16_t rule;
};

enum wire_method {
    WIRE_METHOD_PATCH,
    WIRE_METHOD_INTERPOSE,
    WIRE_METHOD_HELPER,    /* not hooked: expressions call it, as helper number rules[0] */
    WIRE_METHOD_LEAK_HOOK, /* not hooked: it is wire_leak_hook number rules[0] */
    WIRE_METHOD_UPDATE,    /* not a function: an instruction that may change a count */
};

enum wire_update_form {
    WIRE_UPDATE_ADD_NUMBER,
    WIRE_UPDATE_SET_NUMBER, /* as a constructor does. The number is sent as the change. */
    WIRE_UPDATE_ADD,        /* these three use the register `source` */
    WIRE_UPDATE_SUBTRACT,
    WIRE_UPDATE_STORE,
    WIRE_UPDATE_EXCHANGE, /* it compares with rax. It alone is reported afterwards, as it may fail.
                           */
};

enum { WIRE_NO_REGISTER = 16, WIRE_LARGEST_STEP = 4, WIRE_LARGEST_COUNT = 1 << 24 };
enum { WIRE_LARGEST_SHIFT = 16 };

/* In a short word, the count may be a bit-field above some flags. */
static inline bool wire_is_step(int64_t change, unsigned word_bytes)
{
    uint64_t size = change < 0 ? -(uint64_t)change : (uint64_t)change;
    return size &&
           (size <= WIRE_LARGEST_STEP || (word_bytes < sizeof(uint64_t) &&
                                          size <= 1 << WIRE_LARGEST_SHIFT && !(size & (size - 1))));
}

/* What such an instruction does. Registers have the processor's own numbers. */
struct wire_update {
    int32_t displacement, number;
    uint8_t base, index, scale, bytes;
    uint8_t form, source;
    uint8_t offset; /* from the patch's address */
    /* Updates that lie close together share one jump. The code of each runs on into the next. */
    bool is_continued, is_continuation;
};

enum { WIRE_JUMP_BYTES = 5, WIRE_MOVED_BYTES = 80, WIRE_MAX_FIXUPS = 8 };

struct wire_patch {
    uint64_t address; /* in the ELF file */
    uint16_t rules[WIRE_RULES_PER_HOOK];
    uint8_t method, rule_count;
    bool is_plain; /* a helper that calls nothing and keeps to the general registers */
    uint8_t original[WIRE_JUMP_BYTES]; /* what the jump overwrites */
    /*
     * Does what the overwritten instructions did, and goes on. It is assembled as if it lay at the
     * function's address; `fixups` are the places of its 32-bit displacements.
     */
    uint8_t moved[WIRE_MOVED_BYTES], moved_bytes;
    uint8_t fixups[WIRE_MAX_FIXUPS], fixup_count;
    char symbol[WIRE_NAME_BYTES];
    struct wire_heap_call heap_call;
    struct wire_update update; /* `moved` then calls through the word before it */
};

/* Writes to `code`, which may be the patch's own, the moved code for the address `at`. */
static inline bool wire_patch_place(const struct wire_patch *patch, uint64_t function, uint64_t at,
                                    uint8_t *code)
{
    __builtin_memmove(code, patch->moved, patch->moved_bytes);
    for (unsigned i = 0; i < patch->fixup_count; i++) {
        int32_t displacement;
        __builtin_memcpy(&displacement, code + patch->fixups[i], sizeof displacement);
        if (__builtin_add_overflow(displacement, (int64_t)(function - at), &displacement))
            return false;
        __builtin_memcpy(code + patch->fixups[i], &displacement, sizeof displacement);
    }
    return true;
}

struct wire_plan {
    uint64_t key; /* as in WIRE_PROBE_ASK */
    uint32_t first_patch, patch_count;
};

struct wire_board {
    uint64_t magic;
    uint32_t name_count;
    bool lists_descriptors;
    uint8_t first_lua_helper;
    _Atomic bool is_full;        /* no further plan will come */
    _Atomic uint32_t plan_count; /* released after each plan is written; also a futex */
    struct wire_rule rules[WIRE_MAX_RULES];
    struct wire_step steps[WIRE_MAX_STEPS];
    struct wire_name names[WIRE_MAX_NAMES];
    struct wire_plan plans[WIRE_MAX_PLANS];
    struct wire_patch patches[WIRE_MAX_PATCHES];
};

/*
 * The first argument of WIRE_PROBE. For an update, `count` is the old value, and the others are its
 * address, the change and the number of the patch.
 */
union wire_probe_word {
    uint64_t bits;
    struct {
        uint64_t rule : 15;
        uint64_t is_update : 1;
        uint64_t class_number : 15; /* stands for the text that it last came with; 0 is none */
        uint64_t has_count : 1;
        uint64_t count : 32; /* the library's own */
    };
};

/* Why a function that the collector planned for was not hooked. */
enum wire_refusal {
    WIRE_REFUSAL_CHANGED,
    WIRE_REFUSAL_NO_ROOM,
    WIRE_REFUSAL_PROTECTED,
    WIRE_REFUSAL_TOO_MANY,
    WIRE_REFUSAL_NO_BOARD,
    WIRE_REFUSAL_KINDS,
};

/* The second argument of WIRE_PROBE_DESCRIPTOR. */
enum wire_listing { WIRE_LISTING_AT_START, WIRE_LISTING_AT_EXIT, WIRE_LISTING_DONE };

#endif
