/*
 * A thread is safe if it is in the program's own code, or waits in the kernel on its behalf, and
 * was not called from the C library, the loader, an allocator or a signal handler.
 */
#include "attach/safety.h"

#include "attach/visitor.h"

#include <Zydis/Decoder.h>
#include <linux/futex.h>
#include <linux/rseq.h>
#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

enum { MOST_FRAMES = 4096, CONTENDED_LOCK = 2, WIDE_VECTOR_BITS = 256 };

/* The length of _start, and how many frames of the C library lie outside of main. */
enum { START_BYTES = 64, STARTING_FRAMES = 2 };

/* By their DWARF numbers. */
enum { THIRD_ARGUMENT = 1, SECOND_ARGUMENT = 4, FOURTH_ARGUMENT = 10 };

GArray *safety_frames(struct unwinder *unwinder, const struct thread *thread)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct graph_frame));
    unwinder_walk(unwinder, thread->frame, MOST_FRAMES, frames);
    return frames;
}

static bool is_in_c_library(const struct target *target, uint64_t pc)
{
    return span_contains(target->c_library.span, pc) || span_contains(target->kernel_code, pc);
}

static bool is_forbidden(const struct target *target, uint64_t pc)
{
    unsigned index = spans_first_after(target->allocators, pc);
    return span_contains(target->loader.span, pc) || span_contains(target->recorder.span, pc) ||
           span_contains(visitor_place(target), pc) ||
           (index < target->allocators->len &&
            span_contains(g_array_index(target->allocators, struct wire_span, index), pc));
}

bool safety_is_awaiting_news(const struct thread *thread)
{
    return thread->restart != RESTART_NOT &&
           (thread->call == SYS_futex || thread->call == SYS_restart_syscall) &&
           (thread->frame.registers[SECOND_ARGUMENT] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

/* With one of its locks held, the C library waits only for another lock, and in fork. */
static bool waits_for_program(const struct thread *thread)
{
    const uint64_t *registers = thread->frame.registers;
    bool waits_for_lock =
        thread->call == SYS_futex && (registers[SECOND_ARGUMENT] & FUTEX_CMD_MASK) == FUTEX_WAIT &&
        (uint32_t)registers[THIRD_ARGUMENT] == CONTENDED_LOCK && !registers[FOURTH_ARGUMENT];
    return thread->restart != RESTART_NOT && thread->restart != RESTART_ALWAYS && !waits_for_lock;
}

/* Others return twice, or may be made from the very function that holds a lock. */
static bool has_made_plain_call(const struct thread *thread)
{
    static const long calls[] = {SYS_read,        SYS_write,       SYS_readv,    SYS_writev,
                                 SYS_pread64,     SYS_pwrite64,    SYS_recvfrom, SYS_sendto,
                                 SYS_sched_yield, SYS_epoll_pwait, SYS_ppoll,    SYS_pselect6,
                                 SYS_fsync,       SYS_fdatasync,   SYS_ioctl};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (thread->call == calls[i])
            return thread->restart == RESTART_NOT;
    return false;
}

/* A program that mostly copies memory is hardly ever found outside memcpy and its like. */
static bool is_in_bulk_loop(struct target *target, const struct thread *thread)
{
    uint8_t code[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return memory_read(&target->memory, thread->frame.pc, code, sizeof code) &&
           ZYAN_SUCCESS(
               ZydisDecoderDecodeInstruction(&decoder, NULL, code, sizeof code, &instruction)) &&
           (instruction.attributes & ZYDIS_ATTRIB_HAS_REP ||
            instruction.avx.vector_length >= WIDE_VECTOR_BITS);
}

/* The kernel would abort such a sequence when the thread goes on, but not if it goes elsewhere. */
static bool is_in_restartable_sequence(struct target *target, const struct thread *thread)
{
    struct __ptrace_rseq_configuration where = {0};
    struct rseq state;
    struct rseq_cs sequence;
    ptrace(PTRACE_GET_RSEQ_CONFIGURATION, thread->tid, sizeof where, &where);
    return where.rseq_abi_pointer &&
           memory_read(&target->memory, where.rseq_abi_pointer, &state, sizeof state) &&
           state.rseq_cs &&
           memory_read(&target->memory, state.rseq_cs, &sequence, sizeof sequence) &&
           thread->frame.pc - sequence.start_ip < sequence.post_commit_offset;
}

static bool is_free(struct target *target, uint64_t address)
{
    pthread_mutex_t lock;
    return memory_read(&target->memory, address, &lock, sizeof lock) && !lock.__data.__lock;
}

bool safety_is_possible(struct target *target, const struct thread *thread)
{
    uint64_t pc = thread->frame.pc;
    return !is_forbidden(target, pc) && thread->restart != RESTART_ALWAYS &&
           (!is_in_c_library(target, pc) || waits_for_program(thread) ||
            has_made_plain_call(thread) || is_in_bulk_loop(target, thread)) &&
           thread_has_stopped_for_us(thread) && is_free(target, target->load_lock) &&
           is_free(target, target->list_lock) && !is_in_restartable_sequence(target, thread);
}

static bool is_start(struct unwinder *unwinder, uint64_t pc)
{
    const struct unwound_module *module = unwinder_module(unwinder, pc);
    return module && pc - module->entry < START_BYTES;
}

bool safety_is_sure(struct target *target, struct unwinder *unwinder, const struct thread *thread)
{
    g_autoptr(GArray) list = safety_frames(unwinder, thread);
    const struct graph_frame *frames = (const struct graph_frame *)(const void *)list->data;
    unsigned count = list->len, inner = 0, outer = count;
    for (unsigned i = 0; i < count; i++)
        if (is_forbidden(target, frames[i].state.pc) || (i && frames[i].state.is_interrupted))
            return false;
    while (inner < count && is_in_c_library(target, frames[inner].state.pc))
        inner++;
    if (inner == count || count == MOST_FRAMES)
        return false;
    /* Outermost, the C library only starts main, a thread or a fiber. Before main comes _start. */
    if (outer - inner > 2 && is_in_c_library(target, frames[outer - 2].state.pc) &&
        is_start(unwinder, frames[outer - 1].state.pc))
        outer--;
    for (unsigned i = 0; i < STARTING_FRAMES && is_in_c_library(target, frames[outer - 1].state.pc);
         i++)
        outer--;
    for (unsigned i = inner; i < outer; i++)
        if (is_in_c_library(target, frames[i].state.pc))
            return false;
    if (!inner || waits_for_program(thread))
        return true;
    uint64_t frame_bytes = frames[0].cfa - thread->frame.registers[WIRE_STACK_REGISTER];
    return inner == 1 && (has_made_plain_call(thread) || frame_bytes == sizeof(uint64_t));
}
