/* What the collector reads from the recorder's own memory in order to scan a process. */
#ifndef WIRE_SCAN_H
#define WIRE_SCAN_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define WIRE_LAYOUT_MAGIC 0x3174756f79616c74U
#define WIRE_WAKE_SIGNAL SIGURG /* ends the collector's nap; any other process ignores it */

enum wire_scan_setting {
    WIRE_SCANS_ENDINGS = 1,
    WIRE_SCANS_MARKS = 2,
    WIRE_SCANS_NEED_CONSENT = 4, /* under Yama, a process must name its tracer */
};

/* Who has just taken or given up a range of addresses. */
enum wire_memory_user {
    WIRE_USED_BY_NOBODY,
    WIRE_USED_BY_ALLOCATOR,
    WIRE_USED_BY_PROGRAM,
    WIRE_USED_BY_RECORDER
};

struct wire_span {
    uint64_t start, end;
};

struct wire_layout {
    uint64_t magic;
    struct wire_span recorder, allocator, c_library, loader;
    uint64_t uses_slack;       /* the program asks how large its blocks really are */
    uint64_t has_size_classes; /* so that the slack may be a share of the block */
    /* The address of the first lane's pointer, and the offset of each one's pointer to the next. */
    uint64_t lanes, lane_link, lane_bytes;
    uint64_t lane_memo,
        lane_memo_bytes; /* the offsets of where its grown memo lies, and how long */
    /* The C library's lists of thread descriptors, and what is where in one. All 0 if unknown. */
    uint64_t own_stack_threads, user_stack_threads, ended_threads;
    uint64_t thread_link, thread_id, thread_bytes;
    /* Its list of modules with thread-local variables, and where one's are. All 0 if unknown. */
    uint64_t storage_list, module_storage_offset, thread_storage_table;
    uint64_t fiber_end; /* the return address in the outermost frame that makecontext sets up */
};

enum { WIRE_SAVED_REGISTERS = 32 };

/* By their DWARF numbers: the stack pointer, and masks of those a call preserves and of all. */
#if defined __x86_64__
enum { WIRE_STACK_REGISTER = 7 };
#define WIRE_PRESERVED_REGISTERS 0xf048U
#define WIRE_GENERAL_REGISTERS 0xffffU
#else
enum { WIRE_STACK_REGISTER = 31 };
#define WIRE_PRESERVED_REGISTERS 0x3ff80000U
#define WIRE_GENERAL_REGISTERS 0xffffffffU
#endif

/* One function's activation. */
struct wire_frame {
    uint64_t pc; /* inside its call, or of the instruction that it was about to run; 0 if unknown */
    uint32_t known; /* a mask of `registers` */
    uint32_t is_interrupted;
    uint64_t registers[WIRE_SAVED_REGISTERS]; /* by DWARF number */
};

static inline void wire_frame_set(struct wire_frame *frame, unsigned number, uint64_t value)
{
    frame->registers[number] = value;
    frame->known |= 1U << number;
}

static inline bool wire_frame_knows(const struct wire_frame *frame, uint64_t number)
{
    return number < WIRE_SAVED_REGISTERS && frame->known >> number & 1;
}

/* The thread that waits for a scan, as it stood when it made its call or met its signal. */
struct wire_caller {
    uint64_t stack;    /* nothing below is in use */
    uint64_t is_fiber; /* its stack may have been carved from another, which goes on below */
    uint64_t registers[WIRE_SAVED_REGISTERS];
    struct wire_span vectors;       /* where the kernel saved those registers, if they are in use */
    struct wire_span handler_stack; /* holds only our own signal handler */
    struct wire_frame frame;        /* from which its stack can be unwound */
    int32_t signal;                 /* that it met, or 0 */
    int32_t copy;                   /* the pid of the process's copy, once it has made one */
};

enum wire_scan_reason {
    WIRE_SCAN_AT_MARK,
    WIRE_SCAN_AFTER_TEARDOWN, /* exit has run its handlers and destructors */
    WIRE_SCAN_BEFORE_END,     /* of any other kind; only an exec can still fail */
    WIRE_SCAN_BEFORE_ABORT,   /* the program's handler comes next, and may carry on */

    /* A glance only explains. It stops no other thread, finds nothing lost, and may be declined. */
    WIRE_GLANCE_AT_MARK,
    WIRE_GLANCE_AT_GROWTH,
    WIRE_GLANCE_BEFORE_TEARDOWN,
};

static inline bool wire_scan_is_glance(enum wire_scan_reason reason)
{
    return reason >= WIRE_GLANCE_AT_MARK;
}

static inline bool wire_scan_is_last(enum wire_scan_reason reason)
{
    return reason != WIRE_SCAN_AT_MARK && !wire_scan_is_glance(reason);
}

/* Added to a reason: if access is denied, the process will allow it and ask again. */
enum { WIRE_SCAN_CAN_ALLOW = 0x100 };

/* Likewise: the collector has sent the thread to ask, for a user who waits. */
enum { WIRE_SCAN_IS_ORDERED = 0x200 };

/* Likewise: the program waits to hear whether anything is lost. */
enum { WIRE_SCAN_WANTS_VERDICT = 0x400 };

/* The mark at which the program has asked for its last check, and at which for any other. */
#define WIRE_FINAL_CHECK_MARK "__lsan_do_leak_check"
#define WIRE_CHECK_MARK "__lsan_do_recoverable_leak_check"

/* What a program may define for LeakSanitizer to call. */
enum wire_leak_hook { WIRE_HOOK_OPTIONS, WIRE_HOOK_RULES, WIRE_HOOK_TURNED_OFF, WIRE_LEAK_HOOKS };

static inline const char *wire_leak_hook_name(enum wire_leak_hook hook)
{
    return hook == WIRE_HOOK_OPTIONS ? "__lsan_default_options"
           : hook == WIRE_HOOK_RULES ? "__lsan_default_suppressions"
                                     : "__lsan_is_turned_off";
}

/* Tickets are multiples of WIRE_ANSWERS. The slot of one holds the ticket plus its latest answer.
 */
enum wire_answer {
    WIRE_ANSWER_DONE,
    WIRE_ANSWER_LOST,   /* done, and the verdict that was wanted is that blocks are lost */
    WIRE_ANSWER_DENIED, /* allow access, and ask again */
    WIRE_ANSWER_COPY,   /* see recorder/copy.h */
    WIRE_ANSWER_COPIED, /* from the process, whether it could or not */
    WIRE_ANSWERS
};

enum { WIRE_ANSWER_SLOTS = 1024 };

struct wire_scans {
    _Atomic uint32_t last_ticket;
    _Atomic uint32_t passes; /* rises each time that the collector has answered all it knew of */
    _Atomic uint32_t copy_ticket; /* of the request whose copy is being read, or 0 */
    _Atomic uint32_t answers[WIRE_ANSWER_SLOTS];
    _Alignas(128) _Atomic uint32_t awaited_pid; /* its threads should not begin a realloc */
};

static inline _Atomic uint32_t *wire_answer_slot(struct wire_scans *scans, uint32_t ticket)
{
    return &scans->answers[ticket / WIRE_ANSWERS % WIRE_ANSWER_SLOTS];
}

#endif
