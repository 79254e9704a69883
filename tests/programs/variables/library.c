/* A library with a thread-local variable, whose name is given as CACHE. */
#include <stdlib.h>

void library_fill(void);

__thread struct {
    long uses;
    char *text;
} CACHE;

void library_fill(void)
{
    CACHE.text = calloc(1, 50);
}
