/*
 * Hands blocks and references from thread to thread, so that only the right order of events gives
 * the right counts. Usage: handoff THREADS STEPS. A step of one thread makes eight events; one
 * step in a thousand keeps its parcel. Prints what the record must say.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <track.h>

enum { MOST_THREADS = 64, MAILBOXES = 64, KEEP_ONE_IN = 1000, PARCEL_BYTES = 48 };

struct parcel {
    struct parcel *next_kept;
    char *payload;
};

static struct parcel *_Atomic mailboxes[MAILBOXES];
static struct parcel *_Atomic kept;
static long steps;

__attribute__((noinline)) static struct parcel *make_parcel(void)
{
    struct parcel *parcel = malloc(PARCEL_BYTES);
    if (!parcel || !(parcel->payload = malloc(PARCEL_BYTES)))
        abort();
    track_create(parcel, "parcel", NULL, PARCEL_BYTES);
    track_ref(parcel, &parcel->payload);
    return parcel;
}

static void consume(struct parcel *parcel)
{
    if (!parcel)
        return;
    track_unref(parcel, &parcel->payload);
    track_destroy(parcel);
    free(parcel->payload);
    free(parcel);
}

static void *work(void *seed)
{
    unsigned random = (unsigned)(size_t)seed;
    for (long step = 1; step <= steps; step++) {
        struct parcel *parcel = make_parcel();
        if (step % KEEP_ONE_IN == 0)
            parcel->next_kept = atomic_exchange(&kept, parcel);
        else
            consume(atomic_exchange(&mailboxes[rand_r(&random) % MAILBOXES], parcel));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    steps = strtol(argv[2], NULL, 10);
    pthread_t threads[MOST_THREADS];
    for (long i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)(i + 1)) != 0)
            return 1;
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < MAILBOXES; i++)
        consume(mailboxes[i]);
    printf("%ld %ld\n", count * steps, count * (steps / KEEP_ONE_IN));
    return 0;
}
