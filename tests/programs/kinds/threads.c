/* Allocation at awkward moments in a thread's life. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { CROWD = 200 };

static pthread_barrier_t gate;
static pthread_key_t key;

static void *run_thread(void *(*work)(void *), size_t stack_bytes)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    CHECK(pthread_create(&thread, &attributes, work, NULL) == 0);
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

static void *work_in_crowd(void *unused)
{
    churn(100);
    pthread_barrier_wait(&gate);
    leak();
    return unused;
}

static void crowd(void)
{
    pthread_t threads[CROWD];
    pthread_barrier_init(&gate, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        CHECK(pthread_create(&threads[i], NULL, work_in_crowd, NULL) == 0);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

/* Setting the key again makes the C library call this in each of its four rounds. */
static void destroy_again(void *value)
{
    leak();
    pthread_setspecific(key, value);
}

static void *set_key(void *unused)
{
    pthread_setspecific(key, &key);
    return unused;
}

static void key_destructors(void)
{
    pthread_key_create(&key, destroy_again);
    run_thread(set_key, 1 << 20);
}

/* More events than a ring holds, so that it also has to wait for the collector. */
static void *allocate_while_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    churn(100000);
    leak();
    pthread_testcancel();
    return unused;
}

static void cancellation_pending(void)
{
    CHECK(run_thread(allocate_while_cancelled, 1 << 20) == PTHREAD_CANCELED);
}

static void *just_leak(void *unused)
{
    leak();
    return unused;
}

static void smallest_stack(void)
{
    run_thread(just_leak, (size_t)PTHREAD_STACK_MIN);
}

static void *outlive_main(void *unused)
{
    usleep(50000);
    leak();
    say("done");
    return unused;
}

static void main_thread_exits(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, NULL);
    pthread_exit(NULL);
}

static void *allocate_for_ever(void *unused)
{
    for (;;)
        churn(1000);
    return unused;
}

static void exit_while_busy(void)
{
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, allocate_for_ever, NULL);
    usleep(20000);
    leak();
}

static void no_descriptors_left(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    run_thread(just_leak, 1 << 20);
}

static volatile sig_atomic_t handled;

/* mmap is safe in a handler, and is hooked like malloc. */
static void map_in_handler(int signal)
{
    (void)signal;
    munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
    handled++;
}

static void handler_inside_hook(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = map_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (handled < 300)
        churn(100);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    leak();
}

__attribute__((noinline)) static int descend(int depth)
{
    volatile char *scratch = __builtin_alloca((size_t)depth % 7 * 16 + 1);
    *scratch = 1;
    if (depth == 0)
        leak();
    return depth ? descend(depth - 1) + *scratch : 0;
}

static void deep_recursion(void)
{
    CHECK(descend(5000) == 5000);
}

static void *_Atomic baton;
static _Atomic int batons_left = 300;

/* Long enough alone for its events to need no clock; then it frees what the other thread made. */
static void *take_turns(void *unused)
{
    for (unsigned seed = (unsigned)gettid(); batons_left-- > 0;) {
        churn(rand_r(&seed) % 3000);
        free(atomic_exchange(&baton, malloc(64)));
        usleep(rand_r(&seed) % 200);
    }
    return unused;
}

static void turns(void)
{
    pthread_t other;
    CHECK(pthread_create(&other, NULL, take_turns, NULL) == 0);
    take_turns(NULL);
    pthread_join(other, NULL);
    leak();
}

MAIN(SCENARIO(turns), SCENARIO(crowd), SCENARIO(key_destructors), SCENARIO(cancellation_pending),
     SCENARIO(smallest_stack), SCENARIO(main_thread_exits), SCENARIO(exit_while_busy),
     SCENARIO(no_descriptors_left), SCENARIO(handler_inside_hook), SCENARIO(deep_recursion))
