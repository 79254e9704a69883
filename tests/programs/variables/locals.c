/* Blocks that only locals and thread-local variables hold, at a call to checkpoint(). */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef ANNOTATED
#include <track.h>
#endif

#define SEPARATE __attribute__((noinline))

struct level {
    struct level *next;
    char tiles[100];
};

struct game {
    long score;
    struct level *levels;
};

struct pair {
    struct level *left, *right;
};

void library_fill(void);

__thread struct level *own_cache;
void *volatile hidden_source;
volatile unsigned steps;
static sem_t ready;

/* Hides from the optimizer what becomes of a pointer. */
SEPARATE void use(void *pointer)
{
    __asm__ volatile("" : : "r"(pointer) : "memory");
}

SEPARATE void checkpoint(void)
{
#ifdef ANNOTATED
    track_cycle("round");
#endif
    steps += getppid();
}

/* Its stack says nothing about the type. */
SEPARATE void *take(size_t bytes)
{
    void *block = calloc(1, bytes);
    use(block);
    return block;
}

SEPARATE void load(struct game *into)
{
    into->levels = take(sizeof *into->levels);
    into->levels->next = take(sizeof *into->levels);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    struct level *inner = take(sizeof *inner);
    checkpoint();
    free(inner);
}

SEPARATE void nested(struct level *given)
{
    struct pair split = {take(sizeof *given), take(sizeof *given)};
    inlined();
    free(split.left);
    free(split.right);
    free(given);
    use(NULL);
}

SEPARATE void soil_stack(void)
{
    void *words[64];
    for (int i = 0; i < 64; i++)
        words[i] = (char *)hidden_source - 1000000;
    use(words);
}

SEPARATE struct level *after_checkpoint(void)
{
    checkpoint();
    return NULL;
}

SEPARATE struct level *same(struct level *level)
{
    use(level);
    return level;
}

SEPARATE void not_yet_set(void)
{
    /* clang-format off */
    struct level *unfinished = same(
        after_checkpoint());
    /* clang-format on */
    struct level *later = NULL;
    use(&unfinished);
    use(&later);
}

SEPARATE void *work(void *unused)
{
    struct game job = {0};
    load(&job);
    own_cache = take(sizeof *own_cache);
    sem_post(&ready);
    for (;;)
        sleep(100);
    return unused;
}

static void on_fiber(void)
{
    struct game parked = {0};
    load(&parked);
    checkpoint();
    use(&parked);
}

static void run_fiber(void)
{
    enum { STACK_BYTES = 256 << 10 };
    ucontext_t home, fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
    fiber.uc_link = &home;
    makecontext(&fiber, on_fiber, 0);
    swapcontext(&home, &fiber);
}

static void start_worker(void)
{
    pthread_t thread;
    sem_init(&ready, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
    sem_wait(&ready);
}

int main(int argc, char **argv)
{
    struct game game;
    load(&game);
    if (strcmp(argv[1], "frames") == 0) {
        nested(take(sizeof(struct level)));
    } else if (strcmp(argv[1], "garbage") == 0) {
        hidden_source = (char *)take(sizeof(struct level)) + 1000000;
        soil_stack();
        not_yet_set();
    } else if (strcmp(argv[1], "fiber") == 0) {
        run_fiber();
    } else if (argc > 2) {
        start_worker();
        own_cache = take(sizeof *own_cache);
        library_fill();
        ((void (*)(void))dlsym(dlopen(argv[2], RTLD_NOW), "library_fill"))();
        /* The test waits until the worker is blocked. */
        dprintf(STDOUT_FILENO, "%d\n", getpid());
        if (read(STDIN_FILENO, &(char){0}, 1) < 0)
            return 1;
        checkpoint();
    }
    use(&game);
    exit(0);
}
