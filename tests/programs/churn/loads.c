/* Loads of a handle table that go wrong, each in its own way. The key says what the loader does. */
#include "cache.h"

static track_table *table;
static track_handle pending, part;

static void load(track_handle loading, const char *key, void *user)
{
    (void)user;
    if (strstr(key, "missing")) {
        track_fail(loading, "no such file");
        return;
    }
    if (strstr(key, "slow")) {
        track_set_stage(loading, TRACK_STATE_READING);
        pending = loading;
        return;
    }
    if (strstr(key, "hasty"))
        part = track_acquire(table, "slow.png");
    if (strstr(key, "broken")) {
        track_handle needed = track_acquire(table, "missing.png"); /* missing part */
        track_depend(loading, needed);
        track_release(needed);
    }
    track_publish(loading, strstr(key, "noisy") ? &part : NULL, 4 * KIB);
}

static void unload(void *data, void *user)
{
    (void)user;
    if (data)
        track_release(track_acquire(table, "farewell.wav")); /* in unload */
}

static void collect(int frames)
{
    for (int i = 0; i < frames; i++) {
        track_table_collect(table, SIZE_MAX);
        track_frame();
    }
}

static void failed(void)
{
    for (int i = 0; i < 6; i++) {
        track_release(track_acquire(table, "missing.wav")); /* failed */
        collect(1);
    }
}

static void failed_part(void)
{
    track_release(track_acquire(table, "broken.mat"));
}

static void stuck(void)
{
    track_handle handle = track_acquire(table, "slow.png"); /* stuck */
    collect(100);
    track_release(handle);
    track_cancel_if_unwanted(pending);
}

static void ended_at_exit(void)
{
    track_handle handle = track_acquire(table, "slow.png"); /* ended at exit */
    collect(100);
    track_publish(pending, NULL, KIB);
    track_release(handle);
}

static void early(void)
{
    track_handle handle = track_acquire(table, "hasty.mat"); /* early */
    collect(2);
    track_publish(pending, NULL, KIB);
    track_release(part);
    track_release(handle);
}

static void in_unload(void)
{
    track_release(track_acquire(table, "noisy.mesh"));
    collect(10);
}

static void unused_prefetch(void)
{
    track_handle wanted = track_prefetch(table, "next.png", 1);
    track_handle unwanted = track_prefetch(table, "never.png", 1); /* unused */
    collect(5);
    track_get(wanted);
    track_release(wanted);
    track_release(unwanted);
}

static void idle(void)
{
    track_release(track_acquire(table, "forgotten.png")); /* idle */
    play(400);
}

static void healthy(void)
{
    track_table_pin(table, "pinned.png");
    track_release(track_acquire(table, "pinned.png"));
    collect(5);
    track_release(track_acquire(table, "slow.png"));
    collect(100);
    track_cancel_if_unwanted(pending);
    track_handle handle = track_acquire(table, "slow.png"); /* on demand */
    collect(3);
    track_publish(pending, NULL, KIB);
    track_release(handle);
    collect(400);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"failed", failed},
        {"failed-part", failed_part},
        {"stuck", stuck},
        {"early", early},
        {"in-unload", in_unload},
        {"unused-prefetch", unused_prefetch},
        {"idle", idle},
        {"healthy", healthy},
        {"ended-at-exit", ended_at_exit},
        {0},
    };
    table = track_table_new(
        &(track_table_desc){sizeof(track_table_desc), "Asset", load, unload, .linger_frames = 2});
    track_handle logo = track_acquire(table, "logo.png");
    int status = run_scenario(scenarios, argv[argc - 1]);
    track_release(logo);
    track_table_free(table);
    return status;
}
