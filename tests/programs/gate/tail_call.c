/* Loses blocks in a function that an optimizer takes off the stack. */
#include <stdlib.h>

static void *volatile latest;

__attribute__((noinline)) static void *make_buffer(size_t size)
{
    return malloc(size);
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 20; i++)
        latest = make_buffer((size_t)argc * 64);
    latest = NULL;
    return 0;
}
