/* Jobs whose atomic counts several threads change. One kind of job keeps a reference. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { JOBS = 400, WORKERS = 3 };

struct job {
    atomic_long references;
    int number;
};

static struct job *jobs[JOBS];
static int leaks;

static inline struct job *job_hold(struct job *job)
{
    long seen = atomic_load(&job->references);
    while (!atomic_compare_exchange_weak(&job->references, &seen, seen + 1)) {
    }
    return job;
}

static inline void job_drop(struct job *job)
{
    if (atomic_fetch_sub(&job->references, 1) == 1)
        free(job);
}

__attribute__((noinline)) static void retry(struct job *job)
{
    atomic_fetch_add(&job->references, 1); /* GUILTY */
    if (job->number % 20 || !leaks)
        job_drop(job);
}

static void *work(void *argument)
{
    for (int i = 0; i < JOBS; i++) {
        struct job *job = job_hold(jobs[i]);
        if (job->number % 2 == 0)
            retry(job);
        job_drop(job);
    }
    return argument;
}

int main(int argc, char **argv)
{
    (void)argv;
    leaks = argc > 1;
    for (int i = 0; i < JOBS; i++) {
        jobs[i] = malloc(sizeof *jobs[i]);
        *jobs[i] = (struct job){1, i};
    }
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    for (int i = 0; i < JOBS; i++) {
        job_drop(jobs[i]);
        jobs[i] = NULL;
    }
    return 0;
}
