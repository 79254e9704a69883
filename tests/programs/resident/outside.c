/* Mappings and threads that are dropped or pile up, and correct uses that look like that. */
#include "../scan/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <threads.h>
#include <track.h>
#include <unistd.h>

enum { PAGE = 4096, MIB = 1 << 20, ROUNDS = 30 };
enum { USABLE = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static char *volatile kept[ROUNDS];

static int own_file(void)
{
    return open("/proc/self/exe", O_RDONLY);
}

static void *job(void *unused)
{
    return unused;
}

static void *wait_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void await_threads(int left)
{
    for (int threads = -1; threads != left; usleep(1000)) {
        FILE *status = fopen("/proc/self/status", "r");
        for (char line[256]; fgets(line, sizeof line, status);)
            if (strncmp(line, "Threads:", 8) == 0)
                threads = (int)strtol(line + 8, NULL, 10) - 1;
        fclose(status);
    }
}

APART void lost_anonymous(void)
{
    for (int round = 0; round < ROUNDS; round++)
        memset(used(mmap(NULL, MIB, USABLE, ANONYMOUS, -1, 0)), 1, PAGE); /* lost_anonymous */
}

APART void lost_files(void)
{
    int file = own_file();
    for (int round = 0; round < ROUNDS; round++)
        used(mmap(NULL, MIB, PROT_READ, MAP_PRIVATE, file, 0)); /* lost_files */
}

APART void lost_with_guard(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *guard = mmap(NULL, PAGE + MIB, PROT_NONE, ANONYMOUS, -1, 0); /* lost_with_guard */
        used(mmap(guard + PAGE, MIB, USABLE, ANONYMOUS | MAP_FIXED, -1, 0));
    }
}

APART void lost_tails(void)
{
    for (int round = 0; round < ROUNDS; round++)
        munmap(mmap(NULL, PAGE + MIB, USABLE, ANONYMOUS, -1, 0), PAGE); /* lost_tails */
}

APART void lost_after_remap(void)
{
    int file = own_file();
    for (int round = 0; round < ROUNDS; round++) {
        void *small = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
        used(mremap(small, PAGE, MIB, MREMAP_MAYMOVE)); /* lost_after_remap */
    }
}

APART void lost_with_holder(void)
{
    for (int round = 0; round < ROUNDS; round++, track_cycle("round")) {
        void **holder = malloc(sizeof *holder); /* lost_with_holder */
        *holder = mmap(NULL, MIB, USABLE, ANONYMOUS, -1, 0);
        used(holder);
    }
}

APART void unjoined(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    pthread_t thread;
    for (int round = 0; round < ROUNDS; round++)
        pthread_create(&thread, &attributes, job, NULL); /* unjoined */
    await_threads(0);
}

APART void piled_files(void)
{
    int file = own_file();
    for (int round = 0; round < ROUNDS; round++, track_cycle("round"))
        kept[round] = mmap(NULL, MIB, PROT_READ, MAP_SHARED, file, 0); /* piled_files */
}

APART void piled_threads(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, MIB);
    pthread_t thread;
    for (int round = 0; round < ROUNDS; round++, track_cycle("round"))
        pthread_create(&thread, &attributes, wait_for_ever, NULL); /* piled_threads */
}

/* A window moves through a reservation: memory is taken ahead and given back behind. */
APART void sliding_window(void)
{
    char *all = kept[0] = mmap(NULL, 1L << 40, PROT_NONE, ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (int round = 0; round < ROUNDS; round++, track_cycle("round")) {
        char *at = all + 2L * MIB * round;
        memset(mmap(at, MIB, USABLE, ANONYMOUS | MAP_FIXED, -1, 0), 1, PAGE);
        used(mmap(at, MIB, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0));
    }
}

APART void cleared_and_holed(void)
{
    char *all = kept[0] = mmap(NULL, 4L * PAGE * ROUNDS, USABLE, ANONYMOUS, -1, 0);
    for (int round = 0; round < ROUNDS; round++, track_cycle("round")) {
        char *at = all + 4L * PAGE * round;
        used(mmap(at, PAGE, USABLE, ANONYMOUS | MAP_FIXED, -1, 0));
        munmap(at + 2L * PAGE, PAGE);
    }
}

APART void at_chosen_addresses(void)
{
    for (int round = 0; round < ROUNDS; round++)
        used(mmap((char *)0x2000000000 + 2L * MIB * round, MIB, USABLE,
                  ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
}

/* Ring buffers, each of which sees its file twice in a row. */
APART void mirrored(void)
{
    int file = memfd_create("ring", 0);
    for (int round = 0; round < ROUNDS; round++) {
        char *ring = kept[round] = mmap(NULL, 2L * PAGE, PROT_NONE, ANONYMOUS, -1, 0);
        for (long half = 0; half < 2; half++)
            used(mmap(ring + half * PAGE, PAGE, USABLE, MAP_SHARED | MAP_FIXED, file, 0));
    }
}

static int standard_job(void *unused)
{
    return job(unused) != NULL;
}

/* It may be gone, with the memory that held its handle, before pthread_create returns. */
static void *clean_up_after_itself(void *handle)
{
    pthread_detach(*(pthread_t *)handle);
    munmap(handle, PAGE);
    return job(NULL);
}

APART void released_threads(void)
{
    pthread_attr_t detached;
    pthread_attr_init(&detached);
    pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
    for (int round = 0; round < ROUNDS; round++, track_cycle("round")) {
        pthread_t threads[4];
        thrd_t standard[2];
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], i == 3 ? &detached : NULL, job, NULL);
        for (int i = 0; i < 2; i++)
            thrd_create(&standard[i], standard_job, NULL);
        pthread_t *own = mmap(NULL, PAGE, USABLE, ANONYMOUS, -1, 0);
        pthread_create(own, NULL, clean_up_after_itself, own);
        pthread_join(threads[0], NULL);
        pthread_detach(threads[1]);
        while (pthread_tryjoin_np(threads[2], NULL) != 0)
            usleep(100);
        thrd_join(standard[0], NULL);
        thrd_detach(standard[1]);
        await_threads(0);
    }
}

APART void running_at_exit(void)
{
    pthread_t thread;
    for (int round = 0; round < ROUNDS; round++)
        pthread_create(&thread, NULL, wait_for_ever, NULL);
}

APART void stopped_before_joins(void)
{
    unjoined();
    raise(SIGTERM);
}

// clang-format off
#define ALL(X) \
    X(lost_anonymous) X(lost_files) X(lost_with_guard) X(lost_tails) X(lost_after_remap) \
    X(unjoined) X(piled_files) X(piled_threads) X(sliding_window) X(cleared_and_holed) \
    X(at_chosen_addresses) X(mirrored) X(released_threads) X(running_at_exit) \
    X(stopped_before_joins) X(lost_with_holder)
// clang-format on
SCENARIO_MAIN(ALL)
