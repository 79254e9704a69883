/* Programs whose resident memory is known, and heaps with and without holes. */
#include "../scan/scenario.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>

enum { MIB = 1 << 20, PIECE = 2000, PIECES = 25000, KEPT_SHARE = 100 };
enum { USABLE = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static void *volatile pieces[PIECES], *volatile kept[PIECES];
static char globals[3L * MIB];
static pthread_barrier_t filled;

static void *touched(void *memory, size_t bytes)
{
    return used(memset(used(memory), 1, bytes));
}

static void *fill_stack_and_arena(void *unused)
{
    char frame[2L * MIB];
    touched(frame, sizeof frame);
    for (int i = 0; i < 4 * MIB / PIECE; i++)
        kept[PIECES - 1 - i] = touched(malloc(PIECE), PIECE);
    pthread_barrier_wait(&filled);
    pause();
    return unused;
}

/* For the test to hold against: "KEY: N kB" lines. */
static void print_kernels_count(void)
{
    FILE *rollup = fopen("/proc/self/smaps_rollup", "r");
    for (char line[256]; fgets(line, sizeof line, rollup);)
        fputs(line, stdout);
    fclose(rollup);
}

/* In MiB: 16 of heap, 6 free, 12 of mappings, 2 of stacks, 8 of a file and 3 of globals. */
APART void every_part(void)
{
    track_mark("before");
    pthread_t thread;
    pthread_barrier_init(&filled, NULL, 2);
    pthread_create(&thread, NULL, fill_stack_and_arena, NULL);
    pthread_barrier_wait(&filled);
    kept[0] = touched(calloc(128, MIB), 6L * MIB);
    kept[1] = touched(mmap(NULL, 1L << 36, USABLE, ANONYMOUS | MAP_NORESERVE, -1, 0), 8L * MIB);
    kept[2] = touched(mmap(NULL, 4L * MIB, USABLE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 4L * MIB);
    int file = open("data", O_RDONLY);
    kept[3] = mmap(NULL, 8L * MIB, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    touched(globals, sizeof globals);
    for (int i = 0; i < 12 * MIB / PIECE; i++)
        pieces[i] = touched(malloc(PIECE), PIECE);
    for (int i = 0; i < 12 * MIB / PIECE; i += 2)
        free(pieces[i]);
    track_mark("after");
    print_kernels_count();
}

APART void brief_peak(void)
{
    munmap(touched(mmap(NULL, 32L * MIB, USABLE, ANONYMOUS, -1, 0), 32L * MIB), 32L * MIB);
}

/* It sends no event while it grows. */
APART void touches_on_request(void)
{
    char *memory = kept[0] = mmap(NULL, 64L * MIB, USABLE, ANONYMOUS, -1, 0);
    for (char line[16]; fgets(line, sizeof line, stdin); memory += 16L * MIB) {
        touched(memory, 16L * MIB);
        puts("done");
        fflush(stdout);
    }
}

static void fill_heap(void)
{
    for (int i = 0; i < PIECES; i++)
        pieces[i] = touched(malloc(PIECE), PIECE); /* holes */
}

static void free_all_but_each(int stride)
{
    for (int i = 0; i < PIECES; i++)
        if ((i + 1) % stride)
            free(pieces[i]);
}

APART void holes(void)
{
    fill_heap();
    free_all_but_each(KEPT_SHARE);
}

APART void holes_in_child(void)
{
    kept[0] = malloc(PIECE);
    if (fork() == 0)
        holes();
    wait(NULL);
}

APART void two_kinds_of_survivor(void)
{
    for (int i = 0; i < PIECES; i++) {
        pieces[i] = touched(malloc(PIECE), PIECE);
        if (i % 40 == 0 && i % 160)
            kept[i] = malloc(24); /* often */
        if (i % 160 == 0)
            kept[i] = malloc(40); /* seldom */
    }
    free_all_but_each(PIECES + 1);
}

APART void trimmed(void)
{
    holes();
    malloc_trim(0);
}

APART void inherited_heap(void)
{
    fill_heap();
    if (fork() == 0)
        kept[0] = malloc(PIECE);
    wait(NULL);
}

APART void torn_down(void)
{
    fill_heap();
    kept[0] = malloc(PIECE); /* on top */
    free_all_but_each(PIECES + 1);
}

APART void idle_after_peak(void)
{
    torn_down();
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        if (strcmp(line, "fill\n") == 0)
            fill_heap();
        puts("done");
    }
}

// clang-format off
#define ALL(X) \
    X(every_part) X(brief_peak) X(touches_on_request) X(holes) X(holes_in_child) \
    X(two_kinds_of_survivor) X(trimmed) X(inherited_heap) X(torn_down) X(idle_after_peak)
// clang-format on
SCENARIO_MAIN(ALL)
