/* Looks for a safe thread, sends it off with one change of its registers, and waits for news. */
#include "attach/visit.h"

#include "attach/safety.h"
#include "attach/visitor.h"
#include "capture/registers.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_US = 100, LONGEST_ERRAND_US = 10 * G_USEC_PER_SEC, LONGEST_MESSAGE = 400 };

struct visit {
    struct target *target;
    const struct errand *errand;
    struct unwinder *unwinder;
    uint64_t ticket; /* the visit's first state */
    uint64_t frame;  /* its address, once the thread is off */
};

#ifdef __x86_64__

enum { SYSCALL_BYTES = 2, DIRECTION_FLAG = 1 << 10, LONG_MODE = 0x33, SETXID_SIGNAL = 33 };

/* Does in the frame what the kernel does to repeat a system call. */
static void plan_return(struct visitor_frame *frame, const struct thread *thread,
                        const struct user_regs_struct *registers)
{
    struct wire_visit *visit = &frame->visit;
    memcpy(visit->registers, registers_frame(registers).registers, sizeof visit->registers);
    visit->pc = registers->rip;
    visit->flags = registers->eflags;
    if (thread->restart == RESTART_NOT)
        return;
    /* The kernel knows how much of a sleep is left, and forgets it by itself after a handler. */
    bool is_resumed = thread->restart == RESTART_WHERE_IT_WAS;
    frame->after_call = is_resumed ? 0 : visit->pc;
    frame->restarting_flags = thread->restart == RESTART_IF_WANTED ? SA_RESTART : 0;
    visit->registers[0] = (uint64_t)(is_resumed ? SYS_restart_syscall : thread->call);
    visit->pc -= SYSCALL_BYTES;
}

static uint64_t add_text(GByteArray *texts, const char *text)
{
    uint64_t offset = texts->len;
    g_byte_array_append(texts, (const guint8 *)text, (guint)strlen(text) + 1);
    return offset;
}

/* A thread that the C library did not start has no variables of its own. */
static bool has_descriptor(struct target *target, const struct user_regs_struct *registers)
{
    uint64_t self = 0;
    return registers->cs == LONG_MODE &&
           memory_read(&target->memory, registers->fs_base, &self, sizeof self) &&
           self == registers->fs_base;
}

static bool is_one_writable_area(const struct areas *areas, struct wire_span span)
{
    unsigned index = spans_first_after(areas->all, span.start);
    const struct area *area =
        index < areas->all->len ? &g_array_index(areas->all, struct area, index) : NULL;
    /* The main thread's stack grows when it is written to. */
    return area && area->writable && span.end <= area->span.end &&
           (area->span.start <= span.start || g_str_equal(area->name, "[stack]"));
}

/* Up to the change of registers, it writes only to memory that is not in use. */
static void send_off(struct visit *visit, const struct thread *thread)
{
    struct target *target = visit->target;
    const struct errand *errand = visit->errand;
    struct user_regs_struct registers;
    struct visitor_frame frame = {
        target->functions, .entry = target->visit, .lock = target->load_lock,
        .dlerror_offset = target->dlerror_offset,
        /* While setuid waits for this one to be handled, it holds a lock that dlopen needs. */
        .blocked = ~(UINT64_C(1) << (SETXID_SIGNAL - 1)),
        .visit = {visit->ticket, errand->what, .uses_door = target->is_stranger,
                  .c_library = target->functions.dlopen}};
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers) != 0 ||
        ptrace(PTRACE_GETSIGMASK, thread->tid, sizeof frame.mask, &frame.mask) != 0 ||
        !has_descriptor(target, &registers))
        return;
    plan_return(&frame, thread, &registers);

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    frame.visit.address = add_text(bytes, errand->address);
    frame.entry_name = add_text(bytes, WIRE_VISIT_SYMBOL);
    frame.path = add_text(bytes, target->visit ? "" : errand->recorder);
    uint64_t address = thread->stack - sizeof frame, lowest = address - bytes->len;
    frame.visit.address += lowest;
    frame.entry_name += lowest;
    frame.path += lowest;
    g_byte_array_append(bytes, (const guint8 *)&frame, sizeof frame);

    struct wire_span place = visitor_place(target);
    registers.rip = place.start;
    registers.rbx = address;
    registers.rsp = lowest;
    registers.orig_rax = UINT64_MAX; /* or the kernel would repeat the system call from here */
    registers.eflags &= ~(uint64_t)DIRECTION_FLAG;
    if (!is_one_writable_area(unwinder_areas(visit->unwinder),
                              (struct wire_span){lowest, thread->stack}) ||
        !thread_write(thread, place.start, visitor_code,
                      (uintptr_t)visitor_code_end - (uintptr_t)visitor_code) ||
        !thread_write(thread, lowest, bytes->data, bytes->len) ||
        ptrace(PTRACE_SETREGS, thread->tid, NULL, &registers) != 0)
        return;
    /* The visitor does this too, but a signal that is pending now would come first. */
    ptrace(PTRACE_SETSIGMASK, thread->tid, sizeof frame.blocked, &frame.blocked);
    visit->frame = address;
}

#else
static void send_off(G_GNUC_UNUSED struct visit *visit, G_GNUC_UNUSED const struct thread *thread)
{
}
#endif

static void try_thread(const struct threads *threads, void *context)
{
    struct visit *visit = context;
    const struct thread *thread = &g_array_index(threads->all, struct thread, 0);
    if (!target_is_there(visit->target) || !safety_is_possible(visit->target, thread))
        return;
    unwinder_forget_memory(visit->unwinder);
    if (safety_is_sure(visit->target, visit->unwinder, thread))
        send_off(visit, thread);
}

static bool is_asleep(pid_t tid)
{
    g_autofree char *state = thread_status(tid, "State");
    return state && *state == 'S';
}

/*
 * Those that sleep lose nothing by the errand, and so come first. One that has refused is hardly
 * ever tried again, since each stop makes some timeouts start over.
 */
static int try_each_thread(struct visit *visit, bool wants_sleepers)
{
    g_autoptr(GArray) tids = process_threads(visit->target->pid);
    int refusal = tids->len ? 0 : ESRCH;
    bool has_held = false;
    for (unsigned i = 0; i < tids->len && !visit->frame; i++) {
        pid_t tid = g_array_index(tids, pid_t, i);
        if (is_asleep(tid) != wants_sleepers)
            continue;
        int cause = threads_hold(visit->target->pid, tid, try_thread, visit);
        has_held |= !cause;
        refusal = cause == ESRCH || cause == ETIMEDOUT ? refusal : cause;
    }
    return has_held ? 0 : refusal;
}

static bool borrow_thread(struct visit *visit, GError **error)
{
    struct target *target = visit->target;
    int64_t began = g_get_monotonic_time(), sleepers_due = began;
    for (int64_t now = began; !visit->frame; now = g_get_monotonic_time()) {
        if (now > began + visit->errand->patience_us)
            return target_refuse(error,
                                 "none of its threads came out of the C library, the loader, "
                                 "the allocator or a signal handler; try again when it is "
                                 "idle, or start the program with track run");
        if (!target_is_there(target))
            return target_refuse(error, "it has ended, or has started another program");
        int refusal = 0;
        if (now >= sleepers_due) {
            g_clear_pointer(&visit->unwinder, unwinder_free);
            visit->unwinder = unwinder_new(&target->memory);
            refusal = try_each_thread(visit, true);
            sleepers_due = now + (now - began) / 4 + POLL_US;
        }
        refusal = refusal ?: try_each_thread(visit, false);
        if (refusal)
            return target_refuse_tracing(target->pid, refusal, error);
        if (!visit->frame) {
            visit->errand->serve(visit->errand->context);
            g_usleep(POLL_US);
        }
    }
    return true;
}

static uint64_t word_of_frame(const struct visit *visit, size_t offset)
{
    uint64_t word = 0;
    memory_read(&visit->target->memory, visit->frame + offset, &word, sizeof word);
    return word;
}

#define WORD_OF_FRAME(visit, member) word_of_frame(visit, offsetof(struct visitor_frame, member))

static void pass_files(const struct visit *visit)
{
    int door = process_copy_descriptor(visit->target->pid, (int)WORD_OF_FRAME(visit, visit.door));
    const int files[] = {visit->errand->arena_file, visit->errand->board_file};
    size_t bytes = (files[1] < 0 ? 1 : 2) * sizeof *files;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof files)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = CMSG_SPACE(bytes)};
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), files, bytes);
    /* Had it given up meanwhile, the number could be that of one of the program's sockets. */
    if (door >= 0 && WORD_OF_FRAME(visit, visit.state) == visit->ticket + WIRE_VISIT_AT_DOOR)
        sendmsg(door, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (door >= 0)
        close(door);
}

/* The thread has gone on, and has used that part of its stack again. */
static enum wire_outcome recover_outcome(const struct visit *visit)
{
    struct target *target = visit->target;
    uint64_t state = 0;
    if (target->attachment || (target_read_modules(target, NULL) && target->attachment))
        memory_read(&target->memory, target->attachment + offsetof(struct wire_attachment, state),
                    &state, sizeof state);
    return state - visit->ticket < WIRE_OUTCOMES ? state - visit->ticket : WIRE_VISIT_TOO_EARLY;
}

static enum wire_outcome await_outcome(const struct visit *visit)
{
    int64_t deadline = g_get_monotonic_time() + LONGEST_ERRAND_US;
    for (bool has_passed = false;;) {
        uint64_t outcome = WORD_OF_FRAME(visit, visit.state) - visit->ticket;
        if (outcome >= WIRE_OUTCOMES)
            return recover_outcome(visit);
        if (outcome >= WIRE_VISIT_DONE || g_get_monotonic_time() > deadline)
            return outcome;
        if (outcome == WIRE_VISIT_AT_DOOR && !has_passed)
            pass_files(visit);
        has_passed |= outcome == WIRE_VISIT_AT_DOOR;
        g_usleep(POLL_US);
        /* A scan may take any time. */
        deadline -= g_get_monotonic_time();
        visit->errand->serve(visit->errand->context);
        deadline += g_get_monotonic_time();
    }
}

static void explain(const struct visit *visit, enum wire_outcome outcome, GError **error)
{
    if (outcome == WIRE_VISIT_NOT_LOADED) {
        uint64_t start = WORD_OF_FRAME(visit, message);
        const char *text = (const char *)memory_window(
            &visit->target->memory, (struct wire_span){start, start + LONGEST_MESSAGE});
        g_autofree char *message = g_utf8_make_valid(text, -1);
        target_refuse(error, "it could not load the recorder: %s", message);
    } else if (outcome == WIRE_VISIT_TAKEN) {
        target_refuse(error, "it is already being recorded; let the other track finish first");
    } else if (outcome == WIRE_VISIT_UNREACHABLE) {
        target_refuse(error, "it could not open libtrack's shared memory; it may be out of "
                             "descriptors, or in a sandbox");
    } else if (outcome == WIRE_VISIT_NO_MEMORY) {
        target_refuse(error, "it has no memory to spare for the recorder; see its ulimit -v");
    } else if (outcome < WIRE_VISIT_DONE) {
        target_refuse(error, "the thread that was to load the recorder did not get to run");
    }
}

enum wire_outcome visit_make(struct target *target, const struct errand *errand, GError **error)
{
    uint64_t ticket = ((uint64_t)g_random_int() << 32 | g_random_int()) * WIRE_OUTCOMES;
    struct visit visit = {target, errand, .ticket = ticket};
    bool is_off = borrow_thread(&visit, error);
    g_clear_pointer(&visit.unwinder, unwinder_free);
    if (!is_off)
        return WIRE_VISIT_BEGUN;
    enum wire_outcome outcome = await_outcome(&visit);
    explain(&visit, outcome, error);
    return outcome;
}
