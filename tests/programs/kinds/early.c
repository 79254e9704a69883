/* A library whose fork handler is older than the recorder's, and so runs after it. */
#include "scenario.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void **queue;

static void add_node(void)
{
    queue = calloc(1, 200);
}

__attribute__((constructor)) static void register_handler(void)
{
    pthread_atfork(add_node, NULL, NULL);
}

static void child_fills_node(void)
{
    if (fork() == 0) {
        *queue = malloc(10);
        exit(0);
    }
    CHECK(wait(NULL) > 0);
}

MAIN(SCENARIO(child_fills_node))
