/*
 * The few system calls that the recorder makes. They go through syscall(), since the C library's
 * wrappers are cancellation points and may be hooked, by us or by the program. They set errno.
 * A sixth argument must be 64 bits wide: on the stack, an int leaves its upper half stale.
 */
#ifndef RECORDER_SYSTEM_H
#define RECORDER_SYSTEM_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define INTERNAL __attribute__((visibility("hidden"))) /* spares a hot variable the GOT */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

/* Without this model, a thread's first access would call malloc. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

static inline void *system_map(void *at, size_t bytes, int flags, int file, size_t offset)
{
    long result = syscall(SYS_mmap, at, bytes, PROT_READ | PROT_WRITE, flags, file, offset);
    return result == -1 ? NULL : (void *)result;
}

static inline void system_unmap(void *start, size_t bytes)
{
    syscall(SYS_munmap, start, bytes);
}

static inline int system_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
}

static inline void system_close(int file)
{
    syscall(SYS_close, file);
}

static inline bool system_read_link(const char *path, char *target, size_t size)
{
    long length = syscall(SYS_readlinkat, AT_FDCWD, path, target, size - 1);
    target[length > 0 ? length : 0] = '\0';
    return length > 0;
}

/* The kernel reads the signal set before it rejects the request. */
static inline bool system_page_is_readable(uintptr_t page)
{
    enum { KERNEL_SIGSET_BYTES = 8 };
    return page && syscall(SYS_rt_sigprocmask, -1, page, NULL, KERNEL_SIGSET_BYTES) != 0 &&
           errno == EINVAL;
}

/* On a thread whose own sleep was interrupted, nanosleep would make the kernel forget that one. */
extern THREAD_LOCAL bool is_visiting; /* see attach/visit.c */

static inline void system_nap(void)
{
    struct timespec moment = {.tv_nsec = 100000};
    if (is_visiting)
        syscall(SYS_ppoll, NULL, 0, &moment, NULL, 0);
    else
        syscall(SYS_nanosleep, &moment, NULL);
}

static inline size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) / page * page;
}

/* Writes a number and its terminator, and gives the terminator's place. */
static inline char *write_number(char *at, uint64_t number, unsigned base)
{
    char *end = at + 1;
    for (uint64_t rest = number / base; rest; rest /= base)
        end++;
    *end = '\0';
    for (char *digit = end; digit > at; number /= base)
        *--digit = "0123456789abcdef"[number % base];
    return end;
}

static inline uint64_t mix(uint64_t word)
{
    return word * 0x9e3779b97f4a7c15U;
}

static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = mix(hash ^ hash >> 32) + (unsigned char)*text;
    return hash;
}

#endif
