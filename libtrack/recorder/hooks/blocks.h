/* What every allocator hook does around the real call. All of it must inline into the hook. */
#ifndef RECORDER_BLOCKS_H
#define RECORDER_BLOCKS_H

#include "recorder/glances.h"
#include "recorder/hooks/next.h"
#include "recorder/sampling.h"
#include "recorder/scan.h"
#include "recorder/stacks/modules.h"
#include "recorder/stale_pointers.h"

/* Using it gives the hook a frame pointer: the caller's rbp, and then the return address. */
#define HOOK_FRAME ((const uint64_t *)__builtin_frame_address(0))

extern THREAD_LOCAL bool inside_allocator;

/* The hook's frame, or NULL if the call is not the program's own and is only passed on. */
typedef const uint64_t *hook;

/* Gives true for the first block from a stack, and seldom otherwise. */
bool send_alloc(const void *block, size_t bytes, hook frame);
bool send_unwritten_alloc(void *block, size_t bytes, hook frame); /* and spoils stale pointers */
void send_allocator_name(const char *function, hook frame);
void send_free(const void *block, hook frame);
void send_realloc_begin(const void *block, hook frame);
void send_realloc_end(const void *block, size_t bytes, hook frame);

/* The stack is walked from the hook's frame, so the hook must not end in a tail call. */
ALWAYS_INLINE void keep_frame(void)
{
    __asm__ volatile("" ::: "memory");
}

ALWAYS_INLINE bool hook_is_passed_over(const uint64_t *frame)
{
    if (glance_awaits_own_call) {
        glance_awaits_own_call = false;
        return true;
    }
    return range_contains(next.allocator_code, frame[1]) ||
           range_contains(next.own_code, frame[1]) || range_contains(next.detoured_code, frame[1]);
}

/*
 * An allocator may call its own entry points through ours. The flag alone would also swallow a
 * signal handler's calls, and would stick after an exception or a longjmp.
 */
ALWAYS_INLINE hook hook_begin(const uint64_t *frame)
{
    next_resolve();
    if (UNLIKELY(next.passes_through))
        return NULL;
    if (UNLIKELY(inside_allocator) && hook_is_passed_over(frame)) {
        sampling_note_nested_call();
        return NULL;
    }
    inside_allocator = true;
    return frame;
}

ALWAYS_INLINE void hook_end(hook frame)
{
    if (LIKELY(frame))
        inside_allocator = false;
    keep_frame();
}

/* Signals, swapcontext and lazy binding save these, and a block's address left there would hide its
 * leak. */
ALWAYS_INLINE void clear_scratch_registers(void)
{
#ifdef __x86_64__
    __asm__ volatile("xor %%edi, %%edi; xor %%esi, %%esi; xor %%edx, %%edx; xor %%ecx, %%ecx;"
                     "xor %%r8d, %%r8d; xor %%r9d, %%r9d; xor %%r10d, %%r10d; xor %%r11d, %%r11d"
                     :
                     :
                     : "rdi", "rsi", "rdx", "rcx", "r8", "r9", "r10", "r11", "cc");
#endif
}

enum contents { CONTENTS_DEFINED, CONTENTS_UNWRITTEN };

ALWAYS_INLINE void *hook_end_alloc_in(const char *function, hook frame, void *block, size_t bytes,
                                      enum contents contents)
{
    /* Wiping costs too much for every block, and only a lone leak can hide behind one stale copy.
     */
    if (LIKELY(frame && block) &&
        UNLIKELY(contents == CONTENTS_UNWRITTEN ? send_unwritten_alloc(block, bytes, frame)
                                                : send_alloc(block, bytes, frame))) {
        send_allocator_name(function, frame);
        wipe_dead_frames();
    }
    hook_end(frame);
    clear_scratch_registers();
    return block;
}

#define hook_end_alloc(frame, block, bytes) \
    hook_end_alloc_in(__func__, frame, block, bytes, CONTENTS_DEFINED)
#define hook_end_unwritten(frame, block, bytes) \
    hook_end_alloc_in(__func__, frame, block, bytes, CONTENTS_UNWRITTEN)

/* True if the hook has nothing to do but to pass the call on. */
ALWAYS_INLINE bool hook_skips_free(const void *caller, const void *block)
{
    return sampling_skips_free(block) && !range_contains(next.loader_code, (uintptr_t)caller);
}

ALWAYS_INLINE hook hook_begin_free(const uint64_t *frame, const void *block)
{
    /* Most allocators read the word before a block. That miss can pass while we take the stack. */
    __builtin_prefetch((const void *)((uintptr_t)block - sizeof(size_t)), 1);
    hook own = hook_begin(frame);
    if (UNLIKELY(range_contains(next.loader_code, frame[1])) && block)
        modules_loader_freed(block);
    if (LIKELY(own && block))
        send_free(block, own);
    return own;
}

ALWAYS_INLINE hook hook_begin_realloc(const uint64_t *frame, const void *old)
{
    hook own = hook_begin(frame);
    if (own && old)
        send_realloc_begin(old, own);
    return own;
}

ALWAYS_INLINE void *hook_end_realloc(hook frame, const void *old, void *block, size_t bytes)
{
    if (!old)
        return hook_end_alloc_in("realloc", frame, block, bytes, CONTENTS_UNWRITTEN);
    if (frame)
        send_realloc_end(block, bytes, frame);
    hook_end(frame);
    return block;
}

#endif
