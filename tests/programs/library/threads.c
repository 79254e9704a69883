/* For ThreadSanitizer: threads race through every call of a table, and check what they are given.
 */
#include <track.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, STEPS = 6000, KEYS = 6, SHARED = 8 };

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

struct data {
    int key;
    int uses[THREADS]; /* plain writes, which a release must order before the unload */
};

static track_table *table;
static atomic_int loads, unloads;
static _Atomic uint64_t pending[KEYS], shared_handles[SHARED], shared_weaks[SHARED];

static void fail(const char *condition)
{
    fprintf(stderr, "failed: %s\n", condition);
    abort();
}

/* Relaxed, so that the only order between threads is the one that the table gives. */
static uint64_t swap(_Atomic uint64_t *place, uint64_t value)
{
    return atomic_exchange_explicit(place, value, memory_order_relaxed);
}

static void count(atomic_int *counter)
{
    atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static track_handle acquire(int key)
{
    return track_acquire(table, (char[]){(char)('0' + key), '\0'});
}

static void load(track_handle loading, const char *text, void *user)
{
    (void)user;
    int key = *text - '0';
    if (key % 2) {
        track_handle needed = acquire(key - 1);
        CHECK(track_depend(loading, needed) == TRACK_OK);
        track_release(needed);
    }
    CHECK(swap(&pending[key], loading.bits) == 0); /* requests share one load */
}

static void finish_load(int key)
{
    track_handle loading = {swap(&pending[key], 0)};
    if (!loading.bits || track_cancel_if_unwanted(loading))
        return;
    struct data *data = calloc(1, sizeof *data);
    CHECK(data);
    data->key = key;
    count(&loads);
    CHECK(track_publish(loading, data, sizeof *data) == TRACK_OK);
}

static void unload(void *data, void *user)
{
    (void)user;
    count(&unloads);
    free(data);
}

static void use(track_handle handle, int thread)
{
    if (track_poll(handle) != TRACK_STATE_READY)
        return;
    struct data *data = track_get(handle);
    CHECK(data && data->key < KEYS);
    data->uses[thread]++;
}

static void on_loaded(track_handle handle, track_state state, void *user)
{
    (void)handle, (void)user;
    CHECK(state == TRACK_STATE_READY);
}

/* Whoever takes a handle out of its place releases it, while others may still be copying it. */
static void share(track_handle mine, int place, unsigned *seed)
{
    CHECK(track_release(track_copy((track_handle){shared_handles[place]})) == TRACK_OK);
    track_handle next = rand_r(seed) % 4 ? (track_handle){0} : track_copy(mine);
    track_handle previous = {atomic_exchange(&shared_handles[place], next.bits)};
    CHECK(track_release(previous) == TRACK_OK);
}

static void step(int thread, unsigned *seed, const int *owner)
{
    int key = rand_r(seed) % KEYS, place = rand_r(seed) % SHARED;
    track_handle mine = rand_r(seed) % 4
                            ? acquire(key)
                            : track_upgrade((track_weak){swap(&shared_weaks[place], 0)});
    finish_load(rand_r(seed) % KEYS);
    if (!mine.bits)
        return;
    track_handle copy = track_copy(mine);
    use(copy, thread);
    switch (rand_r(seed) % 8) {
    case 0:
        swap(&shared_weaks[place], track_downgrade(copy).bits);
        CHECK(track_when_loaded(copy, on_loaded, NULL) == TRACK_OK);
        track_table_pump(table);
        break;
    case 1:
        CHECK(track_bind(track_copy(copy), owner) == TRACK_OK);
        break;
    case 2:
        track_wait(copy, 0);
        track_release_owner(owner);
        break;
    default:
        track_table_collect(table, SIZE_MAX);
    }
    CHECK(track_release(copy) == TRACK_OK);
    CHECK(!track_get(copy) && track_release(copy) == TRACK_STALE_HANDLE);
    share(mine, place, seed);
    CHECK(track_release(mine) == TRACK_OK);
}

static void *run(void *number)
{
    int thread = (int)(intptr_t)number;
    unsigned seed = thread;
    for (int i = 0; i < STEPS; i++)
        step(thread, &seed, &thread);
    track_release_owner(&thread);
    return NULL;
}

int main(void)
{
    table = track_table_new(
        &(track_table_desc){.size = sizeof(track_table_desc), .load = load, .unload = unload});
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    for (int place = 0; place < SHARED; place++)
        CHECK(track_release((track_handle){shared_handles[place]}) == TRACK_OK);
    for (int key = 0; key < KEYS; key++)
        finish_load(key);
    track_table_drain(table);
    track_table_info info = {.size = sizeof info};
    track_table_inspect(table, &info);
    CHECK(info.resources == 0 && loads == unloads && loads > KEYS);
    track_table_free(table);
    return 0;
}
