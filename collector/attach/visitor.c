/* The visitor's machine code, which is only data here. */
#include "attach/visitor.h"

#include "capture/transfers.h"

#include <stddef.h>
#include <unistd.h>

#ifdef __x86_64__

#include <cpuid.h>

enum {
    STACK_BYTES = 512 << 10,
    VECTOR_BYTES = 4096,
    VECTOR_PARTS = 0x800e7, /* x87, SSE, AVX, AVX-512 and APX; nothing here touches the others */
    MESSAGE_NS = 20000000,  /* the time that the collector has to read dlerror's */
};

#define AT(member) "i"(offsetof(struct visitor_frame, member))

/* Only a function's assembly can have operands. rbx holds the frame throughout. */
/* NOLINTNEXTLINE(readability-function-size): several statements could be laid out in any order. */
__attribute__((used)) static void assemble(void)
{
    /* clang-format off */
    __asm__(
        ".pushsection .rodata\n"
        ".globl visitor_code, visitor_code_end\n"
        ".hidden visitor_code, visitor_code_end\n"
        ".macro kernel number\n"
        "    mov $\\number, %%eax\n"
        "    syscall\n"
        ".endm\n"
        ".macro set_signal_mask from\n"
        "    mov $2, %%edi\n" /* SIG_SETMASK */
        "    lea \\from(%%rbx), %%rsi\n"
        "    xor %%edx, %%edx\n"
        "    mov $8, %%r10d\n"
        "    kernel 14\n" /* rt_sigprocmask */
        ".endm\n"
        ".macro vectors instruction\n"
        "    mov $%c[parts], %%eax\n"
        "    xor %%edx, %%edx\n"
        "    \\instruction (%%rsp)\n"
        ".endm\n"

        "visitor_code:\n"
        "    set_signal_mask %c[blocked]\n"
        "    xor %%edi, %%edi\n"
        "    mov $%c[stack], %%esi\n"
        "    mov $3, %%edx\n"       /* PROT_READ | PROT_WRITE */
        "    mov $0x4022, %%r10d\n" /* MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE */
        "    or $-1, %%r8\n"
        "    xor %%r9d, %%r9d\n"
        "    kernel 9\n" /* mmap */
        "    mov $%c[no_memory], %%ecx\n"
        "    test %%rax, %%rax\n"
        "    js 4f\n"
        "    mov %%rax, %%r12\n"
        "    lea %c[vectors_at](%%rax), %%rsp\n"
        "    vectors xsave64\n"
        "    fninit\n"
        "    movl $0x1f80, -8(%%rsp)\n" /* no floating-point exception traps */
        "    ldmxcsr -8(%%rsp)\n"

        /* The thread may be about to look at errno, or to call dlerror. */
        "    call *%c[errno_location](%%rbx)\n"
        "    mov %%rax, %%r13\n"
        "    mov (%%rax), %%r14d\n"
        "    add %c[dlerror_offset](%%rbx), %%rax\n"
        "    mov %%rax, %%rbp\n"
        "    xor %%r15d, %%r15d\n"
        "    xchg %%r15, (%%rbp)\n"

        /* To wait for the loader could be a deadlock: the thread may hold the program's locks. */
        "    mov %c[lock](%%rbx), %%rdi\n"
        "    call *%c[trylock](%%rbx)\n"
        "    mov $%c[too_early], %%ecx\n"
        "    test %%eax, %%eax\n"
        "    jnz 3f\n"
        "    mov %c[entry](%%rbx), %%rax\n"
        "    test %%rax, %%rax\n"
        "    jnz 1f\n"
        "    mov %c[path](%%rbx), %%rdi\n"
        "    mov $2, %%esi\n" /* RTLD_NOW */
        "    call *%c[dlopen](%%rbx)\n"
        "    test %%rax, %%rax\n"
        "    jz 0f\n"
        "    mov %%rax, %%rdi\n"
        "    mov %c[entry_name](%%rbx), %%rsi\n"
        "    call *%c[dlsym](%%rbx)\n"
        "    test %%rax, %%rax\n"
        "    jnz 1f\n"
        "0:  call *%c[dlerror](%%rbx)\n"
        "    mov %%rax, %c[message](%%rbx)\n"
        "    orb $%c[not_loaded], %c[visit](%%rbx)\n"
        "    xor %%edi, %%edi\n"
        "    xor %%esi, %%esi\n"
        "    lea %c[scratch](%%rbx), %%rdx\n"
        "    movl $%c[message_ns], 8(%%rdx)\n"
        "    xor %%r10d, %%r10d\n"
        "    kernel 271\n" /* ppoll */
        "    mov %c[dlerror](%%rbx), %%rax\n" /* a second call frees the message */
        "1:  lea %c[visit](%%rbx), %%rdi\n"
        "    call *%%rax\n"
        "    mov %c[lock](%%rbx), %%rdi\n"
        "    call *%c[unlock](%%rbx)\n"
        "    xor %%ecx, %%ecx\n"

        "3:  or %%cl, %c[visit](%%rbx)\n"
        "    mov %%r15, (%%rbp)\n"
        "    mov %%r14d, (%%r13)\n"
        "    vectors xrstor64\n"
        "    mov %%rbx, %%rsp\n"
        "    mov %%r12, %%rdi\n"
        "    mov $%c[stack], %%esi\n"
        "    kernel 11\n" /* munmap */
        "    xor %%ecx, %%ecx\n"
        "4:  or %%cl, %c[visit](%%rbx)\n"

        /* A handler that is about to run would have made the program's call fail with EINTR. */
        "    mov %c[after_call](%%rbx), %%r12\n"
        "    test %%r12, %%r12\n"
        "    jz 6f\n"
        "    lea %c[scratch](%%rbx), %%rdi\n"
        "    mov %%rdi, %%rdx\n"
        "    mov $8, %%esi\n"
        "    mov %%esi, %%r10d\n"
        "    kernel 127\n" /* rt_sigpending */
        "    mov %c[mask](%%rbx), %%rbp\n"
        "    not %%rbp\n"
        "    and (%%rdx), %%rbp\n"
        "    xor %%esi, %%esi\n"
        "5:  bsf %%rbp, %%rdi\n"
        "    jz 6f\n"
        "    btr %%rdi, %%rbp\n"
        "    inc %%edi\n"
        "    kernel 13\n" /* rt_sigaction */
        "    cmpq $1, (%%rdx)\n" /* SIG_DFL or SIG_IGN */
        "    jbe 5b\n"
        "    mov %c[restarting_flags](%%rbx), %%eax\n"
        "    test %%eax, 8(%%rdx)\n"
        "    jnz 5b\n"
        "    mov %%r12, %c[pc](%%rbx)\n"
        "    movq $-4, %c[registers](%%rbx)\n" /* -EINTR */

        "6:  set_signal_mask %c[mask]\n"
        "    lea %c[registers](%%rbx), %%rsp\n"
        ".irp register, rax, rdx, rcx, rbx, rsi, rdi, rbp, r8, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "    pop %%\\register\n" /* the first r8 passes over rsp */
        ".endr\n"
        "    popfq\n"
        "    ret $128\n" /* and back across the red zone */
        "visitor_code_end:\n"
        ".popsection\n"
        :
        : [errno_location] AT(functions.__errno_location),
          [trylock] AT(functions.pthread_mutex_trylock), [unlock] AT(functions.pthread_mutex_unlock),
          [dlopen] AT(functions.dlopen), [dlsym] AT(functions.dlsym), [dlerror] AT(functions.dlerror),
          [entry] AT(entry), [path] AT(path), [entry_name] AT(entry_name), [lock] AT(lock),
          [dlerror_offset] AT(dlerror_offset), [blocked] AT(blocked), [mask] AT(mask),
          [after_call] AT(after_call), [restarting_flags] AT(restarting_flags),
          [message] AT(message), [scratch] AT(scratch), [visit] AT(visit),
          [registers] AT(visit.registers), [pc] AT(visit.pc),
          [stack] "i"(STACK_BYTES), [vectors_at] "i"(STACK_BYTES - VECTOR_BYTES),
          [parts] "i"(VECTOR_PARTS), [message_ns] "i"(MESSAGE_NS),
          [no_memory] "i"(WIRE_VISIT_NO_MEMORY), [too_early] "i"(WIRE_VISIT_TOO_EARLY),
          [not_loaded] "i"(WIRE_VISIT_NOT_LOADED));
    /* clang-format on */
}

bool visitor_can_run(void)
{
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
}

#else
bool visitor_can_run(void)
{
    return false;
}

__asm__(".globl visitor_code, visitor_code_end\nvisitor_code:\nvisitor_code_end:\n");
#endif

/* These modules are never unloaded. */
struct wire_span visitor_place(const struct target *target)
{
    const struct unwound_module *hosts[] = {&target->loader, &target->c_library, &target->program};
    uint64_t bytes = ((uintptr_t)visitor_code_end - (uintptr_t)visitor_code + 7) / 8 * 8;
    for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++) {
        uint64_t room = -hosts[i]->code_end % (uint64_t)getpagesize();
        if (room >= bytes + TRANSFER_CODE_ROOM)
            return (struct wire_span){hosts[i]->code_end + room - bytes, hosts[i]->code_end + room};
    }
    return (struct wire_span){0, 0};
}
