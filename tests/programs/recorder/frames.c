/* Allocates under every order of several kinds of frame, twice, so that the memo answers too. */
#include <alloca.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define APART static __attribute__((noinline))

enum { KINDS = 6, DEPTH = 3, PATHS = KINDS * KINDS * KINDS };

struct route {
    unsigned path, depth;
};

static void descend(struct route route);

APART void pass(volatile char *room, struct route route)
{
    *room = 0;
    descend(route);
    *room = 1;
}

APART void small_frame(struct route route)
{
    pass((char[8]){0}, route);
}

APART void large_frame(struct route route)
{
    char room[70000];
    pass(room, route);
}

APART void growing_frame(struct route route)
{
    pass(alloca(16 + route.path), route);
}

APART void aligned_frame(struct route route)
{
    _Alignas(128) char room[128];
    pass(room, route);
}

static int compare(const void *left, const void *right)
{
    descend(*(const struct route *)left);
    return left < right;
}

APART void through_library(struct route route)
{
    qsort((struct route[]){route, route}, 2, sizeof route, compare);
}

static struct route signalled;

static void on_signal(int number)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler): it comes only from raise. */
    pass((char[]){(char)number}, signalled);
}

APART void through_signal(struct route route)
{
    signalled = route;
    raise(SIGUSR1);
}

static void descend(struct route route)
{
    static void (*const kinds[KINDS])(struct route) = {
        small_frame, large_frame, growing_frame, aligned_frame, through_library, through_signal};
    void *volatile block = malloc(8);
    if (route.depth)
        kinds[route.path % KINDS]((struct route){route.path / KINDS, route.depth - 1});
    free(block);
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER}, NULL);
    for (unsigned path = 0; path < 2 * PATHS; path++)
        descend((struct route){path % PATHS, DEPTH});
    puts("done");
    return 0;
}
