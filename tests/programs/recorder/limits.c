/*
 * Runs close to a limit that it sets itself, with threads that are busy enough to make every
 * buffer grow. Each thread keeps one block. Usage: limits space|lock|lock-too-much
 */
#include "descend.h"

#include <linux/capability.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_THREADS = 100, STACK_BYTES = 64 << 10, DEPTH = 10, MIB = 1 << 20 };

static pthread_barrier_t all_busy;
static void *volatile kept[MOST_THREADS];

static __attribute__((noinline)) void *keep_one(void *place)
{
    for (unsigned path = 0; path < 4 << DEPTH; path++)
        descend(path, DEPTH);
    *(void *volatile *)place = malloc(100);
    pthread_barrier_wait(&all_busy);
    return NULL;
}

static int run_threads(unsigned count)
{
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_barrier_init(&all_busy, NULL, count);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], &attributes, keep_one, (void *)&kept[i]) != 0)
            return 1;
    for (unsigned i = 0; i < count; i++)
        if (pthread_join(threads[i], NULL) != 0 || !kept[i])
            return 1;
    return 0;
}

static int limit_to(unsigned resource, rlim_t bytes)
{
    return setrlimit(resource, &(struct rlimit){bytes, bytes});
}

static int lock_as_ordinary_user(rlim_t limit)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct capabilities[2];
    syscall(SYS_capget, &header, capabilities);
    capabilities[0].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
    return syscall(SYS_capset, &header, capabilities) || limit_to(RLIMIT_MEMLOCK, limit) ||
           mlockall(MCL_CURRENT | MCL_FUTURE);
}

static void print_locked_size(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strstr(line, "VmLck:"))
            fputs(line, stdout);
    if (status)
        fclose(status);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (strcmp(argv[1], "space") == 0) {
        if (limit_to(RLIMIT_AS, 100UL * MIB) || run_threads(MOST_THREADS))
            return 1;
        return mmap(NULL, 64UL * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
    }
    int has_failed = strcmp(argv[1], "lock") == 0
                         ? lock_as_ordinary_user(5UL * MIB) || run_threads(16)
                         : lock_as_ordinary_user(MIB);
    print_locked_size();
    return has_failed;
}
