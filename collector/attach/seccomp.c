/* Reads the filters through ptrace, and runs them here on each system call that may be made. */
#include "attach/seccomp.h"

#include "capture/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Those from FOR_PATCHES on may fail, but must not kill. Any program may have an allocator to
 * patch. */
enum need { ALWAYS, FOR_STRANGERS, FOR_PATCHES, FOR_PROBES };

struct call {
    const char *name;
    int number;
    enum need need;
    uint64_t arguments[6];
};

enum { FILE_NUMBER = 100, SOME = 4096, RW = PROT_READ | PROT_WRITE, RX = PROT_READ | PROT_EXEC };
#define PLACE UINT64_C(0x7f0000000000)
#define HERE ((uint64_t)AT_FDCWD)
#define CALL(name, need, ...)    \
    {                            \
#name, SYS_##name, need, \
        {                        \
            __VA_ARGS__          \
        }                        \
    }

/* With the arguments by which filters are known to tell calls apart. */
static const struct call calls[] = {
    CALL(openat, ALWAYS, HERE, PLACE, O_RDONLY | O_CLOEXEC),
    CALL(openat, ALWAYS, HERE, PLACE, O_RDWR | O_CLOEXEC),
    CALL(prlimit64, ALWAYS, 0, RLIMIT_AS, 0, PLACE),
    CALL(read, ALWAYS, FILE_NUMBER, PLACE, SOME),
    CALL(pread64, ALWAYS, FILE_NUMBER, PLACE, SOME),
    CALL(newfstatat, ALWAYS, FILE_NUMBER, PLACE, PLACE, AT_EMPTY_PATH),
    CALL(newfstatat, ALWAYS, HERE, PLACE, PLACE),
    CALL(fstat, ALWAYS, FILE_NUMBER, PLACE),
    CALL(close, ALWAYS, FILE_NUMBER),
    CALL(readlinkat, ALWAYS, HERE, PLACE, PLACE, SOME),
    CALL(getcwd, ALWAYS, PLACE, SOME),
    CALL(flock, ALWAYS, FILE_NUMBER, LOCK_SH),
    CALL(mmap, ALWAYS, 0, SOME, PROT_READ, MAP_PRIVATE | MAP_DENYWRITE, FILE_NUMBER),
    CALL(mmap, ALWAYS, PLACE, SOME, RX, MAP_PRIVATE | MAP_FIXED | MAP_DENYWRITE, FILE_NUMBER),
    CALL(mmap, ALWAYS, PLACE, SOME, RW, MAP_SHARED | MAP_FIXED, FILE_NUMBER),
    CALL(mmap, ALWAYS, 0, SOME, RW, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX),
    CALL(mmap, ALWAYS, PLACE, SOME, RX, MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX),
    CALL(mprotect, ALWAYS, PLACE, SOME, PROT_READ),
    CALL(mprotect, ALWAYS, PLACE, SOME, RW),
    CALL(mprotect, ALWAYS, PLACE, SOME, PROT_NONE),
    CALL(mremap, ALWAYS, PLACE, 0, SOME, MREMAP_MAYMOVE),
    CALL(munmap, ALWAYS, PLACE, SOME),
    CALL(brk, ALWAYS, PLACE),
    CALL(madvise, ALWAYS, PLACE, SOME, MADV_WIPEONFORK),
    CALL(madvise, ALWAYS, PLACE, SOME, MADV_NOHUGEPAGE),
    CALL(futex, ALWAYS, PLACE, FUTEX_WAIT),
    CALL(futex, ALWAYS, PLACE, FUTEX_WAKE_PRIVATE),
    CALL(rt_sigprocmask, ALWAYS, SIG_SETMASK, PLACE, PLACE, sizeof(uint64_t)),
    CALL(rt_sigprocmask, ALWAYS, UINT64_MAX, PLACE, 0, sizeof(uint64_t)),
    CALL(rt_sigpending, ALWAYS, PLACE, sizeof(uint64_t)),
    CALL(rt_sigaction, ALWAYS, SIGTERM, 0, PLACE, sizeof(uint64_t)),
    CALL(sigaltstack, ALWAYS, 0, PLACE),
    CALL(prctl, ALWAYS, PR_GET_SECCOMP),
    CALL(getpid, ALWAYS, 0),
    CALL(getppid, ALWAYS, 0),
    CALL(gettid, ALWAYS, 0),
    CALL(getrandom, ALWAYS, PLACE, sizeof(uint64_t), 1),
    CALL(tgkill, ALWAYS, SOME, SOME, SIGURG),
    CALL(nanosleep, ALWAYS, PLACE),
    CALL(ppoll, ALWAYS, 0, 0, PLACE),
    CALL(clock_gettime, ALWAYS, CLOCK_MONOTONIC, PLACE),
    CALL(restart_syscall, ALWAYS, 0),
    CALL(socketpair, FOR_STRANGERS, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, PLACE),
    CALL(recvmsg, FOR_STRANGERS, FILE_NUMBER, PLACE, MSG_DONTWAIT | MSG_CMSG_CLOEXEC),
    CALL(getdents64, FOR_PROBES, FILE_NUMBER, PLACE, SOME),
    CALL(mprotect, FOR_PATCHES, PLACE, SOME, RX),
    CALL(mprotect, FOR_PROBES, PLACE, SOME, RX | PROT_WRITE),
};

/* A classic BPF machine. The kernel has checked the program, so it jumps only ahead, and ends. */
struct machine {
    const struct seccomp_data *data;
    uint32_t a, x, scratch[BPF_MEMWORDS];
};

static uint32_t load(const struct machine *machine, struct sock_filter step)
{
    uint32_t word = step.k;
    if (BPF_MODE(step.code) == BPF_ABS && step.k <= sizeof *machine->data - sizeof word)
        memcpy(&word, (const char *)machine->data + step.k, sizeof word);
    return BPF_MODE(step.code) == BPF_MEM   ? machine->scratch[step.k % BPF_MEMWORDS]
           : BPF_MODE(step.code) == BPF_LEN ? sizeof *machine->data
                                            : word;
}

static uint32_t calculate(unsigned operation, uint32_t a, uint32_t b)
{
    const uint32_t results[] = {[BPF_ADD >> 4] = a + b,       [BPF_SUB >> 4] = a - b,
                                [BPF_MUL >> 4] = a * b,       [BPF_DIV >> 4] = a / (b ?: 1),
                                [BPF_OR >> 4] = a | b,        [BPF_AND >> 4] = a & b,
                                [BPF_LSH >> 4] = a << b % 32, [BPF_RSH >> 4] = a >> b % 32,
                                [BPF_NEG >> 4] = -a,          [BPF_XOR >> 4] = a ^ b};
    return results[(operation >> 4) % G_N_ELEMENTS(results)];
}

static uint32_t distance_of_jump(struct sock_filter step, uint32_t a, uint32_t b)
{
    unsigned test = BPF_OP(step.code);
    bool holds = test == BPF_JEQ   ? a == b
                 : test == BPF_JGT ? a > b
                 : test == BPF_JGE ? a >= b
                                   : a & b;
    return test == BPF_JA ? step.k : holds ? step.jt : step.jf;
}

static uint32_t run_filter(const struct sock_filter *steps, size_t count,
                           const struct seccomp_data *data)
{
    struct machine machine = {.data = data};
    for (size_t at = 0; at < count; at++) {
        struct sock_filter step = steps[at];
        unsigned class = BPF_CLASS(step.code);
        uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;
        if (class == BPF_RET)
            return BPF_RVAL(step.code) == BPF_A ? machine.a : step.k;
        if (class == BPF_LD || class == BPF_LDX)
            *(class == BPF_LD ? &machine.a : &machine.x) = load(&machine, step);
        else if (class == BPF_ST || class == BPF_STX)
            machine.scratch[step.k % BPF_MEMWORDS] = class == BPF_ST ? machine.a : machine.x;
        else if (class == BPF_ALU)
            machine.a = calculate(BPF_OP(step.code), machine.a, operand);
        else if (class == BPF_JMP)
            at += distance_of_jump(step, machine.a, operand);
        else if (BPF_MISCOP(step.code) == BPF_TAX)
            machine.x = machine.a;
        else
            machine.a = machine.x;
    }
    return SECCOMP_RET_KILL_PROCESS;
}

struct trial {
    const struct target *target;
    bool has_probes, is_read;
    const struct call *forbidden;
    bool kills;
};

static void try_calls(struct trial *trial, const struct sock_filter *steps, size_t count)
{
    for (const struct call *call = calls; call < calls + G_N_ELEMENTS(calls); call++) {
        if ((call->need == FOR_STRANGERS && !trial->target->is_stranger) ||
            (call->need == FOR_PROBES && !trial->has_probes))
            continue;
        struct seccomp_data data = {call->number, AUDIT_ARCH_X86_64, PLACE, {0}};
        memcpy(data.args, call->arguments, sizeof data.args);
        uint32_t action = run_filter(steps, count, &data) & SECCOMP_RET_ACTION_FULL;
        bool is_allowed = action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG ||
                          (action == SECCOMP_RET_ERRNO && call->need >= FOR_PATCHES);
        if (!is_allowed && !trial->forbidden) {
            trial->forbidden = call;
            trial->kills = action != SECCOMP_RET_ERRNO;
        }
    }
}

static void try_filters(const struct threads *threads, void *context)
{
    struct trial *trial = context;
    pid_t tid = g_array_index(threads->all, struct thread, 0).tid;
    g_autofree struct sock_filter *steps = g_new(struct sock_filter, BPF_MAXINSNS);
    uintptr_t number = 0;
    for (long count; (count = ptrace(PTRACE_SECCOMP_GET_FILTER, tid, number, steps)) > 0; number++)
        try_calls(trial, steps, (size_t)count);
    trial->is_read = number > 0 && errno == ENOENT;
}

static bool check_thread(struct trial *trial, pid_t tid, GError **error)
{
    int64_t mode = thread_status_number(tid, "Seccomp");
    if (mode == SECCOMP_MODE_STRICT)
        return target_refuse(error, "it is in seccomp's strict mode, in which loading the recorder "
                                    "would kill it; run it without seccomp");
    /* As many as ours are those of our container, under which track itself works. */
    if (!mode || (thread_status_number(getpid(), "Seccomp") == mode &&
                  thread_status_number(tid, "Seccomp_filters") ==
                      thread_status_number(getpid(), "Seccomp_filters")))
        return true;
    trial->is_read = false;
    int refusal = threads_hold(trial->target->pid, tid, try_filters, trial);
    if (refusal == ESRCH)
        return true;
    if (refusal)
        return target_refuse_tracing(trial->target->pid, refusal, error);
    if (!trial->is_read)
        return target_refuse(error, "it has a seccomp filter that might kill it, and only root "
                                    "outside any filter may read that; run track with sudo, or "
                                    "the program without its filter");
    if (trial->forbidden)
        return target_refuse(error,
                             "its seccomp filter would %s %s, which the recorder calls; allow that "
                             "call, or run the program without its filter",
                             trial->kills ? "kill it for" : "refuse", trial->forbidden->name);
    return true;
}

bool seccomp_check(const struct target *target, bool has_probes, GError **error)
{
    struct trial trial = {target, .has_probes = has_probes};
    g_autoptr(GArray) tids = process_threads(target->pid);
    for (unsigned i = 0; i < tids->len; i++)
        if (!check_thread(&trial, g_array_index(tids, pid_t, i), error))
            return false;
    return true;
}
