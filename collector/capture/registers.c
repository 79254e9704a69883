/* What the scan must know about each architecture. */
#include "capture/registers.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static bool add_set(struct thread *thread, long set, void *buffer, size_t bytes)
{
    struct iovec place = {buffer, bytes};
    if (ptrace(PTRACE_GETREGSET, thread->tid, set, &place) != 0)
        return false;
    g_array_append_vals(thread->registers, buffer, (unsigned)(place.iov_len / sizeof(uint64_t)));
    return true;
}

#ifdef __x86_64__

enum { RED_ZONE_BYTES = 128, VECTOR_WORDS = 512 };

/* The kernel's own error numbers, which only a tracer sees. */
static const long restart_errors[] = {[RESTART_ALWAYS] = -513,
                                      [RESTART_IF_WANTED] = -512,
                                      [RESTART_UNLESS_HANDLED] = -514,
                                      [RESTART_WHERE_IT_WAS] = -516};

/* The calls that signal(7) says fail with EINTR after a mere stop, and are safe to repeat. */
static bool fails_after_stop(long call)
{
    static const long calls[] = {
        SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_rt_sigtimedwait, SYS_semop,
        SYS_semtimedop, SYS_accept,      SYS_accept4,      SYS_recvfrom,        SYS_recvmsg,
        SYS_recvmmsg,   SYS_sendto,      SYS_sendmsg,      SYS_sendmmsg,        SYS_read,
        SYS_readv,      SYS_write,       SYS_writev,       SYS_io_getevents,    SYS_io_uring_enter};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (call == calls[i])
            return true;
    return false;
}

struct wire_frame registers_frame(const struct user_regs_struct *general)
{
    return (struct wire_frame){.pc = general->rip,
                               .known = WIRE_GENERAL_REGISTERS,
                               .is_interrupted = true,
                               .registers = {general->rax, general->rdx, general->rcx, general->rbx,
                                             general->rsi, general->rdi, general->rbp, general->rsp,
                                             general->r8, general->r9, general->r10, general->r11,
                                             general->r12, general->r13, general->r14,
                                             general->r15}};
}

bool registers_read(struct thread *thread)
{
    struct user_regs_struct general;
    if (!add_set(thread, NT_PRSTATUS, &general, sizeof general))
        return false;
    thread->stack = general.rsp - RED_ZONE_BYTES;
    thread->frame = registers_frame(&general);
    long call = (long)general.orig_rax;
    /* In a system call the vector registers are dead, and often hold what the creator left. */
    uint64_t vectors[VECTOR_WORDS];
    if (call < 0 && !add_set(thread, NT_X86_XSTATE, vectors, sizeof vectors))
        add_set(thread, NT_PRFPREG, vectors, sizeof vectors);
    if ((long)general.rax == -EINTR && fails_after_stop(call)) {
        general.rax = (uint64_t)restart_errors[RESTART_UNLESS_HANDLED];
        ptrace(PTRACE_SETREGS, thread->tid, NULL, &general);
    }
    thread->call = call;
    for (enum restart kind = RESTART_ALWAYS; call >= 0 && kind <= RESTART_WHERE_IT_WAS; kind++)
        if ((long)general.rax == restart_errors[kind])
            thread->restart = kind;
    return true;
}

#else

bool registers_read(struct thread *thread)
{
    struct user_regs_struct general;
    struct user_fpsimd_struct vectors;
    if (!add_set(thread, NT_PRSTATUS, &general, sizeof general))
        return false;
    thread->stack = general.sp;
    thread->frame = (struct wire_frame){.pc = general.pc, .is_interrupted = true};
    for (unsigned i = 0; i < G_N_ELEMENTS(general.regs); i++)
        wire_frame_set(&thread->frame, i, general.regs[i]);
    wire_frame_set(&thread->frame, WIRE_STACK_REGISTER, general.sp);
    add_set(thread, NT_PRFPREG, &vectors, sizeof vectors);
    return true;
}

#endif
