/* A module that is loaded at run time. Where it is installed decides whose it is. */
#include <stdlib.h>

void driver_fill_cache(void);
void driver_lose(void);
void driver_make(void **block);

static void *volatile cache;

void driver_fill_cache(void)
{
    void **entry = malloc(88);
    *entry = malloc(104);
    cache = entry + 1;
}

void driver_lose(void)
{
    cache = malloc(120);
    cache = NULL;
}

void driver_make(void **block)
{
    *block = calloc(1, 152);
}

static __attribute__((constructor)) void construct(void)
{
    if (getenv("DRIVER_LOSES_AT_START"))
        driver_lose();
}
