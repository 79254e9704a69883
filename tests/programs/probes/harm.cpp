/* Checks that hooked functions behave as ever. All that begin with "hooked_" are hooked. */
#include "scenario.h"

#include <cerrno>
#include <csetjmp>
#include <cstdarg>
#include <pthread.h>
#include <stdexcept>
#include <unistd.h>

/* The compiler must keep their arguments as they are written. */
#if defined __clang__
#define WHOLE extern "C" __attribute__((noinline, optnone))
#else
#define WHOLE extern "C" __attribute__((noipa))
#endif

struct matrix {
    double cells[64];
};

struct pair {
    double real, imaginary;
};

static jmp_buf escape;
static int unwound;

struct guard {
    ~guard() { unwound++; }
};

WHOLE long hooked_many(long a, long b, long c, long d, long e, long f, long g, long h, long i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

WHOLE pair hooked_floats(double a, float b, double c, double d, double e, double f, double g,
                         double h, double i)
{
    return {a + b + c + d, e * f * g * h * i};
}

WHOLE long double hooked_wide(long double x, matrix m)
{
    return x * (m.cells[0] + m.cells[63]);
}

WHOLE int hooked_variadic(char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

WHOLE void hooked_throws(int how)
{
    errno = EDOM;
    if (how == 1)
        throw std::runtime_error("thrown");
    if (how == 2)
        longjmp(escape, 1);
    if (how == 3)
        pause();
}

WHOLE void *hooked_allocates(void)
{
    static void *volatile block;
    return block = malloc(4321);
}

WHOLE void unhooked(void) {}

#ifdef __x86_64__
/* Prologues that are awkward to move. */
extern "C" long hooked_short(long), hooked_calls_first(long), hooked_branches(long),
    hooked_relative(), hooked_keeps_registers(), refused_loops(long), refused_tiny();
__asm__(".macro function name\n"
        ".globl \\name\n.type \\name, @function\n\\name: .cfi_startproc\n"
        ".endm\n"
        ".macro end name\n.cfi_endproc\n.size \\name, . - \\name\n.endm\n"
        ".pushsection .data\nanswer: .long 42\n.popsection\n"
        ".pushsection .text\n.p2align 4\n"
        "function hooked_short\n mov %edi, %eax; ret\n end hooked_short\n.p2align 4\n"
        "function hooked_calls_first\n push %rax; .cfi_def_cfa_offset 16; call hooked_throws\n"
        " pop %rax; .cfi_def_cfa_offset 8; ret\n end hooked_calls_first\n"
        "function hooked_branches\n test %edi, %edi; jz 1f; mov $7, %eax; ret\n"
        "1: mov $9, %eax; ret\n end hooked_branches\n"
        "function hooked_relative\n cmpl $42, answer(%rip); sete %al; movzbl %al, %eax; ret\n"
        " end hooked_relative\n"
        "function hooked_keeps_registers\n nopl 0(%rax, %rax); nop; ret\n"
        " end hooked_keeps_registers\n"
        "function refused_loops\n xor %eax, %eax; 1: inc %eax; dec %edi; jnz 1b; ret\n"
        " end refused_loops\n"
        "function refused_tiny\n xor %eax, %eax; ret\n end refused_tiny\n"
        "function neighbour\n ret\n end neighbour\n"
        ".popsection");

/* As a caller does when the compiler knows which registers the function leaves alone. */
__attribute__((noinline)) static void check_scratch_registers()
{
    long r10, r11, rax, xmm;
    __asm__ volatile("mov $10, %%r10d; mov $11, %%r11d; mov $12, %%eax; movq %%rax, %%xmm15\n"
                     "call hooked_keeps_registers\n"
                     "mov %%r10, %0; mov %%r11, %1; movq %%xmm15, %3"
                     : "=r"(r10), "=r"(r11), "=a"(rax), "=r"(xmm)
                     :
                     : "r10", "r11", "xmm15", "memory");
    REQUIRE(r10 == 10 && r11 == 11 && rax == 12 && xmm == 12);
}

static void check_prologues()
{
    REQUIRE(hooked_short(5) == 5 && hooked_relative() == 1);
    REQUIRE(hooked_branches(1) == 7 && hooked_branches(0) == 9);
    REQUIRE(refused_loops(3) == 3 && refused_tiny() == 0);
    check_scratch_registers();
    try {
        hooked_calls_first(1);
        REQUIRE(false);
    } catch (const std::runtime_error &) {
        unwound++;
    }
}
#else
static void check_prologues() {}
#endif

static void check_arguments()
{
    REQUIRE(hooked_many(1, 1, 1, 1, 1, 1, 1, 1, 100) == 936);
    pair result = hooked_floats(1, 2, 3, 4, 1, 2, 3, 4, 0.5);
    REQUIRE(result.real == 10 && result.imaginary == 12);
    matrix m = {};
    m.cells[0] = 1;
    m.cells[63] = 2;
    REQUIRE(hooked_wide(1.5L, m) == 4.5L);
    char text[64];
    hooked_variadic(text, "%d %d %d %d %d %.1f", 1, 2, 3, 4, 5, 6.5);
    REQUIRE(strcmp(text, "1 2 3 4 5 6.5") == 0);
}

static void *wait_for_ever(void *)
{
    guard until_cancelled;
    hooked_throws(3);
    return nullptr;
}

static void check_unwinding()
{
    unwound = 0;
    hooked_throws(0);
    REQUIRE(errno == EDOM);
    try {
        guard until_thrown;
        hooked_throws(1);
    } catch (const std::runtime_error &) {
        REQUIRE(unwound == 1);
    }
    if (!setjmp(escape))
        hooked_throws(2);
    pthread_t thread;
    pthread_create(&thread, nullptr, wait_for_ever, nullptr);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
    REQUIRE(unwound == 2);
}

int main()
try {
    /* The first call of each takes the slow path, and the later ones the quick one. */
    for (int round = 0; round < 3; round++) {
        check_arguments();
        check_unwinding();
        check_prologues();
        free(hooked_allocates());
    }
    puts("unharmed");
} catch (...) {
    return 1;
}
