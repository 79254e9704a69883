/*
 * Spins with all that a thread owns filled with patterns, until a byte of the file `stop` changes:
 * the registers, the red zone, the rounding mode, errno, dlerror's message and the signal mask.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { RED_ZONE_WORDS = 16, GENERAL = 12, VECTORS = 16, DIRECTION_AND_CARRY = 0x401 };

struct state {
    uint64_t red_zone[RED_ZONE_WORDS], general[GENERAL], vectors[VECTORS][4];
    long double x87;
};

static struct state before, after;
static uint64_t flags;
static const volatile char *stop;

#define EACH_GENERAL ".irp r, rax, rbx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14\n"
#define EACH_OF_16 ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"

__attribute__((noinline)) static void spin(void)
{
    /* clang-format off */
    __asm__ volatile(
        EACH_OF_16 "mov 8 * \\n + %[before], %%rax; mov %%rax, 8 * \\n - 128(%%rsp)\n"
                   "vmovdqu 224 + 32 * \\n + %[before], %%ymm\\n\n.endr\n"
        ".set at, 128\n" EACH_GENERAL "mov at + %[before], %%\\r\n.set at, at + 8\n.endr\n"
        "fldt 736 + %[before]; mov %[stop], %%r15; std; stc\n"
        "1: movzbl (%%r15), %%ecx; jrcxz 1b\n"
        ".set at, 128\n" EACH_GENERAL "mov %%\\r, at + %[after]\n.set at, at + 8\n.endr\n"
        EACH_OF_16 "mov 8 * \\n - 128(%%rsp), %%rax; mov %%rax, 8 * \\n + %[after]\n"
                   "vmovdqu %%ymm\\n, 224 + 32 * \\n + %[after]\n.endr\n"
        "fstpt 736 + %[after]; pushf; popq %[flags]; cld\n"
        : [after] "+m"(after), [flags] "=m"(flags)
        : [before] "m"(before), [stop] "m"(stop)
        : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
          "r15", "memory");
    /* clang-format on */
}

int main(void)
{
    stop = mmap(NULL, 1, PROT_READ, MAP_SHARED, open("stop", O_RDONLY), 0);
    for (size_t i = 0; i < offsetof(struct state, x87); i++)
        ((uint8_t *)&before)[i] = (uint8_t)(i * 7 + i / 256 + 1);
    before.x87 = 1.0L / 3;
    sigset_t mask, found;
    sigemptyset(&mask);
    sigemptyset(&found);
    sigaddset(&mask, SIGUSR2);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    puts("ready");
    fflush(stdout);
    fesetround(FE_UPWARD);
    unsigned sse_control = __builtin_ia32_stmxcsr();
    (void)dlsym(RTLD_DEFAULT, "absent");
    errno = EDOM;
    spin();
    int error = errno;
    sigprocmask(SIG_SETMASK, NULL, &found);
    const char *message = dlerror();
    const char *changed =
        memcmp(&before, &after, offsetof(struct state, x87)) != 0 || before.x87 != after.x87
            ? "registers"
        : (flags & DIRECTION_AND_CARRY) != DIRECTION_AND_CARRY                 ? "flags"
        : fegetround() != FE_UPWARD || __builtin_ia32_stmxcsr() != sse_control ? "rounding"
        : error != EDOM                                                        ? "errno"
        : !message || !strstr(message, "absent")                               ? "dlerror"
        : !sigismember(&found, SIGUSR2) || sigismember(&found, SIGUSR1)        ? "signals"
                                                                               : "nothing";
    printf("%s changed\n", changed);
    return 0;
}
