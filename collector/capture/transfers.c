/* One change of registers sends the thread to a few instructions that need no tracer. */
#include "capture/transfers.h"

#ifdef __x86_64__

#include "capture/unwinder.h"

#include <limits.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

enum { SYSCALL_BYTES = 2, RED_ZONE_BYTES = 128, MOST_PIECES = 64, MOST_NESTED = 4096 };

/* The stack pointer leads to a word with the address of this, which ends at the red zone. */
struct saved {
    uint64_t done, rsi, rdx, pc;
};

static const uint8_t code[] = {
    0x0f, 0x05,       /* syscall */
    0x5c,             /* pop %rsp */
    0x59,             /* pop %rcx: what was done before */
    0x48, 0x85, 0xc0, /* test %rax, %rax */
    0x79, 0x02,       /* jns over the next: an error would only have ended the call */
    0x31, 0xc0,       /* xor %eax, %eax */
    0x48, 0x01, 0xc8, /* add %rcx, %rax */
    0x5e, 0x5a,       /* pop %rsi; pop %rdx */
    0xc2, 0x80, 0x00, /* ret $128 */
};
_Static_assert(sizeof code + sizeof(long) <= TRANSFER_CODE_ROOM, "it is written in whole words");

static bool has_code(struct memory *memory, uint64_t address, size_t bytes)
{
    uint8_t found[sizeof code];
    return memory_read(memory, address, found, bytes) && memcmp(found, code, bytes) == 0;
}

/* A thread that is stopped again while it sends the rest may be sent on once more. */
static void find_own_frame(struct memory *memory, struct wire_frame *frame)
{
    uint64_t *stack = &frame->registers[WIRE_STACK_REGISTER], place;
    struct saved saved;
    for (int i = 0; i < MOST_NESTED && has_code(memory, frame->pc - SYSCALL_BYTES, sizeof code) &&
                    memory_read(memory, *stack, &place, sizeof place) &&
                    memory_read(memory, place, &saved, sizeof saved);
         i++) {
        frame->pc = saved.pc;
        *stack = place + sizeof saved + RED_ZONE_BYTES;
    }
}

/* A datagram is whole however short it is. */
static bool is_stream(pid_t pid, int descriptor)
{
    int copy = process_copy_descriptor(pid, descriptor), type = 0;
    getsockopt(copy, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (copy >= 0)
        close(copy);
    return type == SOCK_STREAM;
}

/* The pieces that are left after `done` bytes. */
static GArray *rest_of_pieces(struct memory *memory, uint64_t address, size_t count, uint64_t done)
{
    GArray *rest = g_array_new(FALSE, FALSE, sizeof(struct iovec));
    struct iovec piece;
    for (size_t i = 0; i < MIN(count, IOV_MAX) && rest->len < MOST_PIECES &&
                       memory_read(memory, address + i * sizeof piece, &piece, sizeof piece);
         i++) {
        uint64_t sent = MIN(done, piece.iov_len);
        done -= sent;
        piece = (struct iovec){(char *)piece.iov_base + sent, piece.iov_len - sent};
        g_array_append_vals(rest, &piece, piece.iov_len > 0);
    }
    return rest;
}

/* Sets the call's arguments for the rest, and prepends to `frame` what they point to. */
static bool ask_for_rest(struct memory *memory, pid_t pid, struct user_regs_struct *registers,
                         GByteArray *frame, uint64_t top)
{
    uint64_t call = registers->orig_rax, done = registers->rax;
    if (call == SYS_write || call == SYS_sendto || call == SYS_recvfrom) {
        bool is_cut =
            done < registers->rdx &&
            (call != SYS_recvfrom || ((registers->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
                                      is_stream(pid, (int)registers->rdi)));
        registers->rsi += done;
        registers->rdx -= done;
        return is_cut;
    }
    struct msghdr message = {.msg_iov = (struct iovec *)registers->rsi,
                             .msg_iovlen = registers->rdx};
    if (call == SYS_sendmsg && !memory_read(memory, registers->rsi, &message, sizeof message))
        return false;
    g_autoptr(GArray) rest =
        rest_of_pieces(memory, (uintptr_t)message.msg_iov, message.msg_iovlen, done);
    if (!rest->len)
        return false;
    g_byte_array_prepend(frame, (const guint8 *)rest->data, rest->len * sizeof(struct iovec));
    message =
        (struct msghdr){.msg_iov = (struct iovec *)(top - frame->len), .msg_iovlen = rest->len};
    if (call == SYS_sendmsg)
        g_byte_array_prepend(frame, (const guint8 *)&message, sizeof message);
    else
        registers->rdx = rest->len;
    registers->rsi = top - frame->len;
    return true;
}

static uint64_t place_for_code(struct memory *memory, uint64_t pc)
{
    if (has_code(memory, pc - SYSCALL_BYTES, sizeof code))
        return pc - SYSCALL_BYTES;
    struct unwinder *unwinder = unwinder_new(memory);
    const struct unwound_module *module = unwinder_module(unwinder, pc);
    uint64_t end = module && module->path ? module->code_end : 0;
    unwinder_free(unwinder);
    return -end % (uint64_t)getpagesize() >= TRANSFER_CODE_ROOM ? end : 0;
}

static void send_on(struct memory *memory, struct thread *thread, pid_t pid)
{
    struct user_regs_struct registers;
    /* The second test is for a call that the kernel has just set to be repeated. */
    if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &registers) != 0 || (long)registers.rax <= 0 ||
        (registers.rax == registers.orig_rax && has_code(memory, registers.rip, SYSCALL_BYTES)) ||
        !thread_has_stopped_for_us(thread))
        return;
    struct saved saved = {registers.rax, registers.rsi, registers.rdx, registers.rip};
    uint64_t top = registers.rsp - RED_ZONE_BYTES, saved_at = top - sizeof saved;
    g_autoptr(GByteArray) frame =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)&saved, sizeof saved);
    if (!ask_for_rest(memory, pid, &registers, frame, top))
        return;
    g_byte_array_prepend(frame, (const guint8 *)&saved_at, sizeof saved_at);
    registers.rip = place_for_code(memory, saved.pc);
    registers.rsp = top - frame->len;
    registers.rax = registers.orig_rax;
    registers.orig_rax = UINT64_MAX;
    if (registers.rip && thread_write(thread, registers.rip, code, sizeof code) &&
        thread_write(thread, registers.rsp, frame->data, frame->len) &&
        ptrace(PTRACE_SETREGS, thread->tid, NULL, &registers) == 0)
        thread->stack = registers.rsp - RED_ZONE_BYTES;
}

void transfer_carry_on(struct thread *thread, pid_t pid)
{
    long call = thread->call;
    if (call != SYS_write && call != SYS_writev && call != SYS_sendto && call != SYS_sendmsg &&
        call != SYS_recvfrom)
        return;
    struct memory memory;
    memory_open(&memory, thread->tid);
    send_on(&memory, thread, pid);
    find_own_frame(&memory, &thread->frame);
    memory_close(&memory);
}

#else

void transfer_carry_on(G_GNUC_UNUSED struct thread *thread, G_GNUC_UNUSED pid_t pid) {}

#endif
