/* An allocator in which only calloc calls another of its functions, and so passes two hooks. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *malloc(size_t size)
{
    static void *(*next)(size_t);
    next = next ?: (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    return next(size);
}

void *calloc(size_t count, size_t size)
{
    void *block = malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}
