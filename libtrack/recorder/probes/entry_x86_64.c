/* The way into and out of a hook on x86-64. */
#include "recorder/probes/entry.h"
#include "recorder/probes/hooks.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <stddef.h>

_Static_assert(offsetof(struct call, frame) == 336 && offsetof(struct call, before) == 160,
               "the assembly knows this layout");

/* clang-format off */
__asm__(
    ".macro save_at base\n"
    ".set place, \\base\n"
    ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n"
    "    mov %\\register, place(%rbp)\n"
    ".set place, place + 8\n"
    ".endr\n"
    ".endm\n"

    ".macro load_from base\n"
    ".set place, \\base\n"
    ".irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11\n"
    "    mov place(%rbp), %\\register\n"
    ".set place, place + 8\n"
    ".endr\n"
    ".endm\n"

    /* The stub has pushed the hook's number. Its place becomes part of an ordinary frame record. */
    ASSEMBLY_BEGIN(probe_entry)
    "    .cfi_personality 0x1b, heap_calls_unwind\n"
    "    .cfi_def_cfa_offset 16\n"
    "    endbr64\n"
    "    mov %rax, -8(%rsp)\n"
    "    mov (%rsp), %rax\n"
    "    mov %rax, -16(%rsp)\n"
    "    mov -8(%rsp), %rax\n"
    "    mov %rbp, (%rsp)\n"
    "    .cfi_offset %rbp, -16\n"
    "    mov %rsp, %rbp\n"
    "    .cfi_def_cfa_register %rbp\n"
    "    sub $336, %rsp\n"
    "    save_at -176\n"
    "    mov %rsp, %rdi\n"
    "    and $-16, %rsp\n"
    "    call probe_before\n"
    "    test %rax, %rax\n"
    "    jns 1f\n"
    "    load_from -176\n"
    "    .cfi_remember_state\n"
    "    leave\n"
    "    .cfi_def_cfa %rsp, 8\n"
    "    .cfi_restore %rbp\n"
    "    jmp *-16(%rsp)\n" /* in the red zone, which signals leave alone */
    "    .cfi_restore_state\n"

    /* The copy of the stack arguments is aligned as they are, for vectors among them. */
    "1:  lea 64(,%rax,8), %rcx\n"
    "    mov %rsp, %rdx\n"
    "    sub %rcx, %rdx\n"
    "    and $-64, %rdx\n"
    "    lea 16(%rbp), %rcx\n"
    "    and $63, %ecx\n"
    "    lea (%rdx,%rcx), %rsp\n"
    "    jmp 3f\n"
    "2:  mov 16(%rbp,%rax,8), %rcx\n"
    "    mov %rcx, (%rsp,%rax,8)\n"
    "3:  sub $1, %rax\n"
    "    jns 2b\n"
    "    load_from -176\n"
    "    call *-8(%rbp)\n"
    ASSEMBLY_LABEL(probe_returned)
    "    save_at -336\n"
    "    lea -336(%rbp), %rdi\n"
    "    and $-16, %rsp\n"
    "    call probe_after\n"
    "    load_from -336\n"
    /* A new block's address left here would hide its leak. */
    ".irp place, -336, -328, -320, -312, -304, -296, -288, -280, -272\n"
    "    movq $0, \\place(%rbp)\n"
    ".endr\n"
    "    leave\n"
    "    .cfi_def_cfa %rsp, 8\n"
    "    .cfi_restore %rbp\n"
    "    ret\n"
    ASSEMBLY_END(probe_entry)

    ASSEMBLY_BEGIN(probe_thunks)
    ".set number, 0\n"
    ".rept " ASSEMBLY_NUMBER(THUNK_COUNT) "\n"
    "    endbr64\n"
    "    push $number\n"
    "    .cfi_def_cfa_offset 16\n"
    "    jmp probe_entry\n"
    "    .cfi_def_cfa_offset 8\n"
    "    .balign " ASSEMBLY_NUMBER(THUNK_BYTES) "\n"
    ".set number, number + 1\n"
    ".endr\n"
    ASSEMBLY_END(probe_thunks));
/* clang-format on */

enum {
    VECTOR_PARTS = 0xe6, /* SSE, AVX and the three parts of AVX-512 */
    SSE_PART = 0x02,
    XGETBV_TELLS_USE = 1 << 2,
    XSAVE_LEAF = 13,
    XSAVE_HEADER = 512,
    XSAVE_HEADER_WORDS = 8,
    XSAVE_ALIGNMENT = 64,
};

static enum { SAVE_SSE, SAVE_STANDARD, SAVE_COMPACT } how_to_save;
static bool tells_parts_in_use;
static size_t save_bytes = XSAVE_HEADER + XSAVE_HEADER_WORDS * sizeof(uint64_t);

void entry_prepare(void)
{
    static bool is_prepared; /* cpuid is slow in a virtual machine */
    unsigned a, b, c, d;
    if (is_prepared)
        return;
    is_prepared = true;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return;
    bool has_avx = c & bit_AVX;
    __cpuid_count(XSAVE_LEAF, 1, a, b, c, d);
    how_to_save = a & bit_XSAVEC ? SAVE_COMPACT : SAVE_STANDARD;
    tells_parts_in_use = a & XGETBV_TELLS_USE && has_avx;
    for (unsigned part = 2; VECTOR_PARTS >> part; part++) {
        __cpuid_count(XSAVE_LEAF, part, a, b, c, d);
        if (VECTOR_PARTS >> part & 1 && a + b > save_bytes)
            save_bytes = a + b;
    }
}

#define WITH_AREA(instruction) \
    __asm__ volatile(instruction " (%0)" : : "r"(area), "a"(VECTOR_PARTS), "d"(0) : "memory")

__attribute__((noinline)) static void call_saving_all(void (*function)(void *), void *argument)
{
    char room[save_bytes + XSAVE_ALIGNMENT];
    char *area = room + (-(uintptr_t)room & (XSAVE_ALIGNMENT - 1));
    for (size_t i = 0; i < XSAVE_HEADER_WORDS; i++)
        ((volatile uint64_t *)(void *)(area + XSAVE_HEADER))[i] = 0;
    if (how_to_save == SAVE_COMPACT)
        WITH_AREA("xsavec64");
    else if (how_to_save == SAVE_STANDARD)
        WITH_AREA("xsave64");
    else
        WITH_AREA("fxsave64");
    function(argument);
    if (how_to_save == SAVE_SSE)
        WITH_AREA("fxrstor64");
    else
        WITH_AREA("xrstor64");
}

static unsigned parts_in_use(void)
{
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(1));
    return low & VECTOR_PARTS;
}

#define FOR_EACH_XMM(instruction)                                                                 \
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" instruction \
                     "\n.endr"                                                                    \
                     :                                                                            \
                     : "r"(area)                                                                  \
                     : "memory")

/* Between calls the wider registers are mostly unused, and sixteen moves beat xsave. */
void call_saving_vectors(void (*function)(void *), void *argument)
{
    if (!tells_parts_in_use || parts_in_use() & ~SSE_PART) {
        call_saving_all(function, argument);
        return;
    }
    char area[16 * 16];
    FOR_EACH_XMM("movups %%xmm\\n, 16 * \\n(%0)");
    function(argument);
    __asm__ volatile("vzeroupper");
    FOR_EACH_XMM("movups 16 * \\n(%0), %%xmm\\n");
}

#endif
