/* The start of each thread, and the join or detach that lets its stack go. */
#include "recorder/hooks/blocks.h"
#include "recorder/send.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/uio.h>

/*
 * By now the new thread may have freed the memory that holds its handle, so the kernel reads it.
 * A seccomp filter may forbid that call; there a bad sigprocmask only tests the address. 0 if gone.
 */
static pthread_t read_handle(const pthread_t *place)
{
    enum { NO_ACTION = -1 };
    pthread_t handle = 0;
    struct iovec to = {&handle, sizeof handle}, from = {(void *)place, sizeof handle};
    if (syscall(SYS_prctl, PR_GET_SECCOMP, 0UL, 0UL, 0UL, 0UL) == 0 &&
        (syscall(SYS_process_vm_readv, gettid(), &to, 1UL, &from, 1UL, 0UL) > 0 || errno == EFAULT))
        return handle;
    syscall(SYS_rt_sigprocmask, NO_ACTION, place, NULL, sizeof handle);
    return errno == EFAULT ? 0 : *place;
}

/* Its arguments, without the handle. A stack that the program gives is already counted. */
static struct wire_call describe_start(const pthread_attr_t *given)
{
    pthread_attr_t defaults;
    pthread_attr_init(&defaults);
    const pthread_attr_t *attributes = given ?: &defaults;
    void *own_stack;
    size_t own_bytes, bytes;
    int state;
    pthread_attr_getstack(attributes, &own_stack, &own_bytes);
    pthread_attr_getstacksize(attributes, &bytes);
    pthread_attr_getdetachstate(attributes, &state);
    bool has_own_stack = own_stack && (uintptr_t)own_stack + own_bytes;
    return (struct wire_call){
        .argument = {0, has_own_stack ? 0 : bytes, state == PTHREAD_CREATE_DETACHED}};
}

static void send_start(struct wire_call *call, const pthread_t *handle, hook frame)
{
    int saved_errno = errno;
    call->argument[0] = read_handle(handle);
    errno = saved_errno;
    send_call(WIRE_THREAD_START, call, frame);
}

EXPORTED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *argument)
{
    next_resolve();
    if (next.passes_through)
        return next.pthread_create(handle, attributes, start, argument);
    struct wire_call call = describe_start(attributes);
    int error = next.pthread_create(handle, attributes, start, argument);
    if (!error)
        send_start(&call, handle, HOOK_FRAME);
    return error;
}

EXPORTED int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
    next_resolve();
    int error = next.thrd_create(handle, start, argument);
    if (!error && !next.passes_through) {
        struct wire_call call = describe_start(NULL);
        send_start(&call, handle, HOOK_FRAME);
    }
    return error;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists in parentheses. */
#define RELEASE_HOOK(name, parameters, arguments)                                                  \
    EXPORTED int name parameters                                                                   \
    {                                                                                              \
        next_resolve();                                                                            \
        int error = next.name arguments;                                                           \
        if (!error && !next.passes_through)                                                        \
            send_call(WIRE_THREAD_RELEASE, &(struct wire_call){.argument = {handle}}, HOOK_FRAME); \
        return error;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RELEASE_HOOK(pthread_detach, (pthread_t handle), (handle))
RELEASE_HOOK(pthread_join, (pthread_t handle, void **result), (handle, result))
RELEASE_HOOK(pthread_tryjoin_np, (pthread_t handle, void **result), (handle, result))
RELEASE_HOOK(pthread_timedjoin_np, (pthread_t handle, void **result, const struct timespec *until),
             (handle, result, until))
RELEASE_HOOK(pthread_clockjoin_np,
             (pthread_t handle, void **result, clockid_t clock, const struct timespec *until),
             (handle, result, clock, until))
RELEASE_HOOK(thrd_detach, (thrd_t handle), (handle))
RELEASE_HOOK(thrd_join, (thrd_t handle, int *result), (handle, result))
