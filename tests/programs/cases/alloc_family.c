/* Calls each C allocation function, including realloc from null, to zero, and
 * failing; free must keep errno. Answer: 8 blocks, 307232 bytes. */
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *volatile blocks[8];

__attribute__((noinline)) void leak_each_kind(void)
{
    volatile size_t too_large = SIZE_MAX / 4;
    void *volatile none = NULL;
    void *aligned;
    if (posix_memalign(&aligned, 64, 1091))
        exit(1);
    blocks[0] = aligned;
    blocks[1] = aligned_alloc(128, 1152);
    blocks[2] = memalign(256, 1093);
    blocks[3] = valloc(1097);
    blocks[4] = reallocarray(none, 3, 563);
    blocks[5] = realloc(none, 10);
    blocks[5] = realloc(blocks[5], 300007);
    blocks[6] = malloc(1103);
    if (realloc(blocks[6], too_large) || errno != ENOMEM)
        exit(1);
    blocks[7] = malloc(0); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    none = malloc(77);
    if (realloc(none, 0))
        exit(1);
    for (int i = 0; i < 8; i++) {
        if (!blocks[i])
            exit(1);
        blocks[i] = NULL;
    }
}

int main(void)
{
    void *volatile scratch = malloc(40);
    volatile int *error = &errno;
    leak_each_kind();
    *error = EDOM;
    free(scratch);
    if (*error != EDOM)
        return 1;
    puts("done");
    return 0;
}
