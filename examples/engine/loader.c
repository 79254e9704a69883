/*
 * The loader thread. It reads the most urgent file first and otherwise keeps to the order of the
 * queue, in which an asset comes after all that it needs.
 *
 * A headless game has no display to wait for, so the loader gets its time at the end of each
 * frame, while the game waits. Every run is then the same, on any machine.
 */
#include "engine.h"

#include <pthread.h>
#include <stdlib.h>

enum { DISK_BYTES_PER_FRAME = 96 * KIB, GPU_BYTES_PER_FILE_BYTE = 16 };

struct job {
    struct job *next;
    const struct manifest_entry *entry;
    track_handle loading, request;
};

static pthread_t thread;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static const char *asset_folder;
static struct job *queue;
static size_t queued_bytes, finished_bytes;
static bool is_loaders_turn, is_stopping;

void loader_enqueue(track_handle loading, const struct manifest_entry *entry, track_handle request)
{
    struct job *job = allocate(sizeof *job);
    *job = (struct job){.entry = entry, .loading = loading, .request = request};
    pthread_mutex_lock(&mutex);
    if (!queue)
        queued_bytes = finished_bytes = 0;
    queued_bytes += entry->bytes;
    struct job **end = &queue;
    while (*end)
        end = &(*end)->next;
    *end = job;
    pthread_mutex_unlock(&mutex);
}

static track_info inspect(track_handle handle)
{
    track_info info = {.size = sizeof info};
    track_inspect(handle, &info);
    return info;
}

/* Priorities are read late, because a prefetch can be raised while it waits. */
static struct job *take_most_urgent(void)
{
    struct job **best = &queue;
    for (struct job **job = &queue; *job; job = &(*job)->next)
        if (inspect((*job)->request).priority > inspect((*best)->request).priority)
            best = job;
    struct job *job = *best;
    *best = job->next;
    return job;
}

static struct asset *read_asset(const struct manifest_entry *entry)
{
    FILE *file = asset_file(asset_folder, entry->key.text, "r");
    if (!file)
        return NULL;
    struct asset *asset = allocate(sizeof *asset + entry->bytes);
    asset->bytes = fread(asset->data, 1, entry->bytes, file);
    fclose(file);
    if (asset->bytes == entry->bytes)
        return asset;
    free(asset);
    return NULL;
}

/* Every load must end in track_publish, track_fail or a cancellation. Each consumes `loading`. */
static void load(track_handle loading, const struct manifest_entry *entry)
{
    if (has_bug(CANCELLED_LOAD) && inspect(loading).references == 1)
        return; /* nobody wants it, so the job is dropped, and `loading` with it */
    if (track_cancel_if_unwanted(loading))
        return;

    track_set_stage(loading, TRACK_STATE_READING);
    struct asset *asset = read_asset(entry);
    if (!asset) {
        track_fail(loading, "the file is missing or too short");
        return;
    }
    track_set_stage(loading, TRACK_STATE_PROCESSING);
    if (entry->type == TEXTURE)
        track_set_gpu_bytes(loading, asset->bytes * GPU_BYTES_PER_FILE_BYTE);
    if (track_publish(loading, asset, asset->bytes) != TRACK_OK)
        free(asset);
}

static void use_the_disk(void)
{
    for (size_t read = 0; queue && read < DISK_BYTES_PER_FRAME;) {
        struct job *job = take_most_urgent();
        pthread_mutex_unlock(&mutex);
        load(job->loading, job->entry);
        pthread_mutex_lock(&mutex);
        read += job->entry->bytes;
        finished_bytes += job->entry->bytes;
        free(job);
    }
}

static void *run(void *unused)
{
    track_tag_push("streaming");
    pthread_mutex_lock(&mutex);
    while (!is_stopping) {
        if (is_loaders_turn) {
            use_the_disk();
            is_loaders_turn = false;
            pthread_cond_broadcast(&turn_changed);
        }
        pthread_cond_wait(&turn_changed, &mutex);
    }
    pthread_mutex_unlock(&mutex);
    track_tag_pop();
    return unused;
}

void loader_run_one_frame(void)
{
    pthread_mutex_lock(&mutex);
    is_loaders_turn = queue != NULL;
    if (is_loaders_turn)
        pthread_cond_broadcast(&turn_changed);
    while (is_loaders_turn)
        pthread_cond_wait(&turn_changed, &mutex);
    pthread_mutex_unlock(&mutex);
}

double loader_progress(void)
{
    pthread_mutex_lock(&mutex);
    double progress = queued_bytes ? (double)finished_bytes / (double)queued_bytes : 1;
    pthread_mutex_unlock(&mutex);
    return progress;
}

void loader_start(const char *folder)
{
    asset_folder = folder;
    if (pthread_create(&thread, NULL, run, NULL) != 0)
        die("cannot start the loader thread");
}

void loader_stop(void)
{
    while (loader_progress() < 1)
        loader_run_one_frame();
    pthread_mutex_lock(&mutex);
    is_stopping = true;
    pthread_cond_broadcast(&turn_changed);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}
