/*
 * Allocates on all threads until its input ends, also in the loader, in new threads, in forked
 * children and under a hail of signals. Every round must give the same sum, which it prints.
 */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3, SLOTS = 256, STEPS = 4000, LARGE_BYTES = 200000, SIGNAL_US = 3000 };

/* Between rounds, so that other tests get some of the machine. */
enum { REST_US = 4000 };

static atomic_bool is_over;
static uint64_t expected;

static uint64_t next_number(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

static unsigned char *replace(unsigned char *old, size_t bytes, uint64_t how)
{
    if (how == 0)
        return realloc(old, bytes);
    free(old);
    return how == 1   ? calloc(1, bytes)
           : how == 2 ? aligned_alloc(64, (bytes + 63) / 64 * 64)
                      : malloc(bytes);
}

static uint64_t play_round(void)
{
    unsigned char *blocks[SLOTS] = {0};
    size_t sizes[SLOTS] = {0};
    uint64_t state = 1, sum = 0;
    double share = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t slot = next_number(&state) % SLOTS;
        if (blocks[slot])
            sum = sum * 31 + blocks[slot][0] + blocks[slot][sizes[slot] - 1];
        sizes[slot] = step % 1000 ? next_number(&state) % 500 + 1 : LARGE_BYTES;
        blocks[slot] = replace(blocks[slot], sizes[slot], next_number(&state) % 6);
        memset(blocks[slot], step, sizes[slot]);
        share = share / 2 + (double)sizes[slot];
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        free(blocks[slot]);
    return sum + (uint64_t)share;
}

static void *check_round(void *unused)
{
    if (play_round() != expected)
        abort();
    return unused;
}

static void do_chore(unsigned turn)
{
    pthread_t thread;
    int status = 0;
    if (turn % 3 == 0) {
        void *library = dlopen("libm.so.6", RTLD_NOW);
        if (!library || dlsym(library, "no such name") || !dlerror() || dlclose(library))
            abort();
    } else if (turn % 3 == 1) {
        if (pthread_create(&thread, NULL, check_round, NULL) || pthread_join(thread, NULL))
            abort();
    } else if (turn % 30 == 2) {
        pid_t child = fork();
        if (child == 0)
            _exit(play_round() != expected);
        if (waitpid(child, &status, 0) != child || status)
            abort();
    }
}

static void *work(void *does_chores)
{
    for (unsigned turn = 0; !is_over; turn++) {
        check_round(NULL);
        if (does_chores)
            do_chore(turn);
        usleep(REST_US);
    }
    return NULL;
}

static void ignore(int number)
{
    (void)number;
}

int main(void)
{
    expected = play_round();
    signal(SIGALRM, ignore);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, SIGNAL_US}, {0, SIGNAL_US}}, NULL);
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, (void *)(intptr_t)(i == 0));
    puts("ready");
    fflush(stdout);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, REST_US / 1000) <= 0)
        check_round(NULL);
    is_over = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%llx\n", (unsigned long long)expected);
    return 0;
}
