/* Mappings, and frees that are wrong. */
#include "scenario.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *map(size_t pages)
{
    return mmap(NULL, pages * (size_t)getpagesize(), PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Leaves 2 + 5 pages of the first mapping, and the 64 pages that the second grew to. */
static void mappings(void)
{
    size_t page = (size_t)getpagesize();
    char *holed = map(10), *growing = map(1), *gone = map(3);
    CHECK(munmap(holed + 2 * page, 3 * page) == 0 && munmap(gone, 3 * page) == 0);
    CHECK(mremap(growing, page, SIZE_MAX / 2, MREMAP_MAYMOVE) == MAP_FAILED);
    CHECK(mremap(growing, page, 64 * page, MREMAP_MAYMOVE) != MAP_FAILED);
    void *volatile large = malloc(1 << 25);
    free(large);
}

static void double_free(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    void *volatile block = malloc(24);
    free(block); /* FIRST FREE */
    free(block); /* SECOND FREE */
    say("survived");
}

static void double_free_in_child(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    void *volatile inherited = malloc(24);
    if (fork() == 0) {
        free(inherited); /* FIRST IN CHILD */
        free(inherited); /* SECOND IN CHILD */
        _exit(0);
    }
    wait(NULL);
    free(inherited);
}

/* What a child fails to grow is still its to free, and still holds what it points to. */
static void failed_realloc_in_child(void)
{
    static void **volatile holder;
    volatile size_t too_much = SIZE_MAX / 2;
    void *volatile other = malloc(24);
    holder = calloc(8, sizeof *holder);
    if (fork() == 0) {
        holder[4] = malloc(100);
        CHECK(!realloc(holder, too_much) && !realloc(other, too_much));
    }
    wait(NULL);
    free(other);
}

static void invalid_free(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    char *volatile block = calloc(1, 256);
    block += 64;
    free(block); /* INVALID FREE */
    say("survived");
}

static void totals(void)
{
    static void *blocks[500];
    unsigned seed = 1;
    for (int i = 0; i < 20000; i++) {
        void **block = &blocks[rand_r(&seed) % 500];
        size_t bytes = (size_t)rand_r(&seed) % 3000 + 1;
        if (i % 3) {
            free(*block);
            *block = i % 2 ? malloc(bytes) : calloc(2, bytes);
        } else {
            void *moved = realloc(*block, bytes);
            CHECK(moved);
            *block = moved;
        }
    }
}

MAIN(SCENARIO(leak), SCENARIO(mappings), SCENARIO(double_free), SCENARIO(invalid_free),
     SCENARIO(double_free_in_child), SCENARIO(failed_realloc_in_child), SCENARIO(totals))
