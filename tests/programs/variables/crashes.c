/* Dies in the way that its argument names. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noinline))

int *volatile nowhere;
void (*volatile no_function)(void);
void *volatile block;
volatile int steps;

SEPARATE void by_write(void)
{
    *nowhere = 1; /* the write */
    steps++;
}

SEPARATE void by_null_call(void)
{
    no_function(); /* the call */
    steps++;
}

SEPARATE void by_abort(void)
{
    steps++;
    abort(); /* the abort */
}

SEPARATE void by_smashed_stack(void)
{
    memset(__builtin_frame_address(0), 0x41, 64);
    *nowhere = steps; /* after the damage */
    __asm__ volatile("" ::: "memory");
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(number);
    steps++;
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    block = malloc(10);
    if (strcmp(way, "by_handler") == 0)
        signal(SIGSEGV, raise_again);
    if (strcmp(way, "by_null_call") == 0)
        by_null_call();
    else if (strcmp(way, "by_abort") == 0)
        by_abort();
    else if (strcmp(way, "by_smashed_stack") == 0)
        by_smashed_stack();
    else if (strcmp(way, "by_exit") != 0)
        by_write();
    return steps;
}
