/* Calls track_keep on blocks of every kind, and with an argument also on what is no block. */
#include <stdlib.h>
#include <sys/mman.h>
#include <track.h>

static char pool[64], nothing;
static void *volatile sink;

static char *allocate(size_t bytes)
{
    sink = malloc(bytes); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */
    return sink;
}

int main(int argc, char **argv)
{
    (void)argv;
    track_keep(allocate(10));
    track_keep(allocate(0));
    track_keep(allocate(100) + 51);
    track_keep(allocate(1 << 20) + 500000);
    char *brief = allocate(50000);
    track_keep(brief + 40000);
    free(brief);
    track_keep((char *)mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 5000);
    track_pool_alloc(pool, pool + 16, 16);
    track_keep(pool + 20);
    if (argc > 1) {
        track_keep(&nothing);             /* a variable */
        track_keep(track_id("Level", 1)); /* an id */
        free(allocate(24));
        track_keep(sink); /* a freed block */
        free(allocate(24));
    }
    track_pool_reset(pool);
    return 0;
}
