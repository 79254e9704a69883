/* Frees and allocates at random among 100,000 live blocks, from 384 call stacks 12-24 frames deep.
 * Build with -O2 -g -pthread. Run: storm THREADS OPERATIONS
 * It uses only 16 sizes, because heaptrack 1.4 ran out of memory with thousands. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Keeps each function a frame of its own. */
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

enum { PATHS = 384, LEAF = 16, LIVE = 100000, MAX_THREADS = 64 };

typedef struct {
    _Alignas(128) uint64_t seed;
    void **live;
    uint32_t slots;
    long operations;
} worker;

typedef int step(worker *, const uint8_t *path);
static step *steps[LEAF + 1];
static uint8_t paths[PATHS][32];

static uint64_t next(uint64_t *seed)
{
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

APART static int replace_block(worker *w, const uint8_t *path)
{
    (void)path;
    uint64_t r = next(&w->seed);
    uint32_t slot = (uint32_t)(r >> 32) % w->slots, class = r & 255;
    size_t size = class < 200   ? 16 + 16 * (r >> 8 & 7)
                  : class < 250 ? 192 + 256 * (r >> 8 & 3)
                                : 1024 + 2048 * (r >> 8 & 3);
    free(w->live[slot]);
    char *block = malloc(size);
    if (!block)
        abort();
    block[0] = 1;
    w->live[slot] = block;
    return 0;
}

// clang-format off
#define EACH_STEP(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
// clang-format on
#define DEFINE_STEP(N)                                        \
    APART static int step_##N(worker *w, const uint8_t *path) \
    {                                                         \
        volatile char frame[8 + 16 * (N)];                    \
        frame[0] = N;                                         \
        return steps[*path](w, path + 1) + frame[0];          \
    }
#define NAME_STEP(N) step_##N,
EACH_STEP(DEFINE_STEP)
static step *steps[LEAF + 1] = {EACH_STEP(NAME_STEP) replace_block};

static void *work(void *argument)
{
    worker *w = argument;
    w->live = calloc(w->slots, sizeof *w->live);
    if (!w->live)
        abort();
    for (long i = 0; i < w->operations; i++) {
        const uint8_t *path = paths[(next(&w->seed) >> 20) % PATHS];
        steps[*path](w, path + 1);
    }
    for (uint32_t i = 0; i < w->slots; i++)
        if (i % 1000) /* one block in a thousand leaks */
            free(w->live[i]);
    free(w->live);
    return NULL;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 1;
    long operations = argc > 2 ? atol(argv[2]) : 1000000;
    if (count < 1 || count > MAX_THREADS)
        return 2;
    uint64_t seed = 88172645463325252ull;
    for (int i = 0; i < PATHS; i++) {
        int depth = 8 + (int)(next(&seed) % 13);
        for (int j = 0; j < depth; j++)
            paths[i][j] = next(&seed) >> 30 & 15;
        paths[i][depth] = LEAF;
    }
    static worker workers[MAX_THREADS];
    pthread_t threads[MAX_THREADS];
    for (int i = 0; i < count; i++) {
        workers[i] = (worker){next(&seed), NULL, LIVE / count, operations / count};
        if (pthread_create(&threads[i], NULL, work, &workers[i]))
            return 1;
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    puts("done");
    return 0;
}
