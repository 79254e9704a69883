/* Threads, forks, odd roots and blocks that are leaked on purpose. */
#include "scenario.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <track.h>
#include <ucontext.h>
#include <unistd.h>

void __lsan_ignore_object(const void *address);
void __lsan_disable(void);
void __lsan_enable(void);

void **volatile registry;
static volatile uintptr_t tagged;
static sem_t started;

/* Leaves no copy of the pointer in the slots that a later frame may not overwrite. */
APART void wipe_stack(void)
{
    char junk[8192];
    used(memset(junk, 0, sizeof junk));
}

APART void lose(size_t bytes)
{
    used(malloc(bytes));
}

static void start(void *(*work)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    sem_wait(&started);
}

APART void lose_deep_down(void)
{
    void *volatile slots[4000];
    slots[0] = malloc(13);
    (void)slots[0];
}

static void *hold_and_poll(void *unused)
{
    pthread_setname_np(pthread_self(), "poller");
    void *volatile block = malloc(500); /* held by the poller */
    lose_deep_down();
    wipe_stack();
    struct epoll_event event;
    int poller = epoll_create1(0);
    sem_post(&started);
    epoll_wait(poller, &event, 1, -1);
    _exit(block ? 9 : 8);
    return unused;
}

/* The only pointer to the child is in a block that is nearly always being reallocated. */
static void *keep_reallocating(void *unused)
{
    void **table = calloc(1, 50000);
    table[0] = calloc(1, 17);
    wipe_stack();
    sem_post(&started);
    for (size_t i = 0; table; i++) {
        void **moved = realloc(table, i % 2 ? 50000 : 300000);
        table = moved;
    }
    return unused;
}

APART void busy_threads(void)
{
    start(hold_and_poll);
    start(keep_reallocating);
    start(keep_reallocating);
    for (int i = 0; i < 5; i++) {
        usleep(2000);
        track_mark("busy");
    }
}

APART void one_more_thread(void)
{
    start(hold_and_poll);
    lose(14);
}

static void *exit_after_main(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    lose(21);
    return NULL;
}

APART void main_ends_first(void)
{
    pthread_t thread;
    registry = calloc(1, 8);
    pthread_create(&thread, NULL, exit_after_main, (void *)pthread_self());
    pthread_exit(NULL);
}

static void *give_result(void *unused)
{
    (void)unused;
    return calloc(1, 33);
}

APART void unjoined(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, give_result, NULL);
    usleep(20000);
}

static void exit_now(void)
{
    exit(0);
}

APART void hold_while_switched(ucontext_t *fiber)
{
    void *volatile block = malloc(44);
    ucontext_t back;
    swapcontext(&back, fiber);
    free(block);
}

static sem_t is_on_fiber;

static void stay_on_fiber(void)
{
    sem_post(&is_on_fiber);
    pause();
}

static void *switch_to_fiber(void *function)
{
    char stack[65536];
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, (void (*)(void))function, 0);
    hold_while_switched(&fiber);
    return NULL;
}

APART void exit_on_fiber(void)
{
    switch_to_fiber(exit_now);
}

APART void thread_on_fiber(void)
{
    pthread_t thread;
    sem_init(&is_on_fiber, 0, 0);
    pthread_create(&thread, NULL, switch_to_fiber, stay_on_fiber);
    sem_wait(&is_on_fiber);
}

APART void left_with_the_kernel(void)
{
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, eventfd(0, 0), &(struct epoll_event){.data.ptr = malloc(20)});
    int closed = eventfd(0, 0);
    epoll_ctl(set, EPOLL_CTL_ADD, closed, &(struct epoll_event){.data.ptr = malloc(30)});
    close(closed);
    timer_t timer;
    struct sigevent event = {.sigev_signo = SIGALRM, .sigev_value.sival_ptr = malloc(40)};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    /* Not every kernel lists timers. */
    registry = access("/proc/self/timers", R_OK) == 0 ? NULL : event.sigev_value.sival_ptr;
}

static void page_out_a_pointer(size_t bytes, int file)
{
    void **shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                         MAP_SHARED | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
    shared[0] = registry;
    shared[1] = malloc(10);
    madvise(registry = shared, bytes, MADV_DONTNEED);
}

APART void much_paged_out(void)
{
    int file = memfd_create("sparse", 0);
    if (ftruncate(file, 1 << 30) == 0)
        page_out_a_pointer(1 << 30, file);
    page_out_a_pointer(20 << 20, -1);
    lose(15);
}

APART void too_much_paged_out(void)
{
    page_out_a_pointer(1 << 30, -1);
}

APART void hold_while_signalled(void)
{
    void *volatile block = malloc(45);
    raise(SIGUSR1);
    free(block);
}

APART void exit_on_signal_stack(void)
{
    char stack[65536];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exit, .sa_flags = SA_ONSTACK}, NULL);
    hold_while_signalled();
}

APART void odd_roots(void)
{
    const int access = PROT_READ | PROT_WRITE;
    const size_t reserved = (size_t)16 << 30;
    void **raw =
        (void **)syscall(SYS_mmap, NULL, 4096, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    raw[1] = malloc(1);
    mprotect(raw, 4096, PROT_READ);
    void **shared = mmap(NULL, 4096, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    shared[1] = malloc(2);
    void **vast = mmap(NULL, reserved, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (vast != MAP_FAILED)
        vast[reserved / sizeof *vast - 1] = malloc(3);
    void **in_break = sbrk(4096);
    in_break[1] = malloc(4);
    tagged = (uintptr_t)malloc(5) | (uintptr_t)0xbeef << 48;
    registry = aligned_alloc(4096, 4096);
    registry[1] = malloc(6);
    mprotect(registry, 4096, PROT_NONE);
    putenv(strdup("PATH=/nowhere"));
    lose(7);
}

APART void slack(void)
{
    registry = malloc(97);
    registry[malloc_usable_size(registry) / sizeof *registry - 1] = malloc(1);
}

APART void on_purpose(void)
{
    void **ignored = calloc(4, sizeof *ignored);
    ignored[0] = malloc(1);
    __lsan_ignore_object(ignored + 2);
    __lsan_disable();
    __lsan_disable();
    __lsan_enable();
    lose(2);
    __lsan_enable();
    track_keep_begin();
    lose(3);
    track_keep_end();
    void *object = malloc(4);
    track_create(object, "singleton", NULL, 4);
    track_keep(object);
    ((void (*)(const void *))dlsym(RTLD_DEFAULT, "__lsan_ignore_object"))(calloc(5, 1));

    void *freed = calloc(600, 1);
    __lsan_ignore_object(freed);
    free(freed);
    lose(600); /* at the same address */
}

APART void pool(void)
{
    char *slab = (char *)(registry = calloc(1, 4096));
    for (size_t i = 1; i < 4; i++)
        track_pool_alloc(slab, slab + 64 * i, 64);
    *(void **)(slab + 128) = malloc(10);
}

APART void forked(void)
{
    void **inherited = calloc(2, sizeof *inherited);
    void **freed_by_child = calloc(4, sizeof *inherited);
    lose(100);
    pid_t child = fork();
    if (child == 0) {
        inherited[1] = malloc(10);
        freed_by_child[3] = malloc(20);
        free(used(freed_by_child));
        registry = inherited;
        return;
    }
    free(inherited);
    free(freed_by_child);
    waitpid(child, NULL, 0);
}

APART void lose_table(void)
{
    void **table = malloc(900);
    for (int i = 4; i < 104; i++)
        table[i] = malloc(1000);
    free(used(table));
}

static void fork_from_large(int commands)
{
    for (int i = 0; i < 200000; i++) {
        void **link = malloc(16);
        *link = registry;
        registry = link;
    }
    for (int i = 0; i < commands; i++)
        if (fork() == 0)
            _exit(0);
    if (fork() == 0)
        lose_table();
    while (wait(NULL) > 0) {
    }
}

APART void large_parent(void)
{
    fork_from_large(0);
}

APART void large_parent_of_many(void)
{
    fork_from_large(20);
}

APART void fill_registry(void)
{
    registry = calloc(8, sizeof *registry); /* the registry */
    for (int i = 0; i < 8; i++)
        registry[i] = malloc(1000); /* an entry */
}

APART void marks(void)
{
    fill_registry();
    track_mark("whole");
    lose_deep_down();
    wipe_stack();
    track_cycle("menu");
    _exit(0);
}

APART void not_dumpable(void)
{
    lose(10);
    prctl(PR_SET_DUMPABLE, 0UL);
}

APART void await_input(void)
{
    lose(10);
    wipe_stack();
    puts("ready");
    fflush(stdout);
    getchar();
}

// clang-format off
#define ALL(X) \
    X(busy_threads) X(main_ends_first) X(unjoined) X(exit_on_fiber) X(exit_on_signal_stack) \
    X(odd_roots) X(slack) X(on_purpose) X(pool) X(forked) X(fill_registry) X(marks) \
    X(not_dumpable) X(await_input) X(one_more_thread) X(thread_on_fiber) X(left_with_the_kernel) \
    X(much_paged_out) X(too_much_paged_out) X(large_parent) X(large_parent_of_many)
// clang-format on
SCENARIO_MAIN(ALL)
