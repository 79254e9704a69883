/* Uses whichever allocator it is linked with, by the names in MALLOC, REALLOC and FREE. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef MALLOC
#define MALLOC(bytes) malloc(bytes)
#define REALLOC(block, bytes) realloc(block, bytes)
#define FREE(block) free(block)
#endif

enum { THREADS = 4, ROUNDS = 50, LARGE_BYTES = 1 << 20 };

struct level {
    long id;
    char *script;
};

static struct level *volatile kept;
static void *volatile latest;

static __attribute__((noinline)) void *work(void *leaks)
{
    for (int i = 0; i < ROUNDS; i++) {
        struct level *volatile level = MALLOC(sizeof *level);
        level->script = REALLOC(MALLOC(24), 200); /* guilty */
        if (!leaks || i % 5)
            FREE(level->script);
        FREE(level);
    }
    return NULL;
}

static __attribute__((noinline)) void load_map(int leaks)
{
    latest = MALLOC(LARGE_BYTES); /* large */
    if (!leaks)
        FREE(latest);
    latest = NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[THREADS];
    load_map(argc > 1);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, argv[1]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    kept = MALLOC(sizeof *kept);
    kept->script = strdup("kept");
    latest = reallocarray(strdup("moved"), 10, 10);
    free(latest);
    puts("done");
}
