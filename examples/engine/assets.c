/* The resource manager: a handle table for each type of asset. Start reading here. */
#include "engine.h"

#include <stdlib.h>

enum { LINGER_FRAMES = 2, UNLOAD_BYTES_PER_FRAME = 256 * KIB };

track_table *assets[ASSET_TYPES];

/* The load on whose behalf others are being started. Only the game's thread asks for assets. */
static track_handle outermost;

/* A table calls this for a key that it does not have. It only queues the work. */
static void start_load(track_handle loading, const char *key, void *user)
{
    (void)user;
    const struct manifest_entry *entry = manifest_find(key);
    if (!entry) {
        track_fail(loading, "it is not in the manifest");
        return;
    }
    bool is_outermost = !outermost.bits;
    if (is_outermost)
        outermost = loading;
    for (int i = 0; i < entry->need_count; i++) {
        const struct manifest_entry *needed = entry->needs[i];
        track_handle part = track_acquire(assets[needed->type], needed->key.text);
        track_depend(loading, part); /* takes a reference of its own, and waits for the part */
        track_release(part);
    }
    loader_enqueue(loading, entry, outermost);
    if (is_outermost)
        outermost = (track_handle){0};
}

static void unload(void *asset, void *user)
{
    (void)user;
    free(asset);
}

void assets_start(void)
{
    for (int type = 0; type < ASSET_TYPES; type++) {
        assets[type] = track_table_new(&(track_table_desc){.size = sizeof(track_table_desc),
                                                           .type = type_names[type],
                                                           .load = start_load,
                                                           .unload = unload,
                                                           .linger_frames = LINGER_FRAMES});
        if (!assets[type])
            die("%s", track_status_text(track_last_error()));
    }
}

/* Types need only those before them, so these loops go backwards: users go before their parts. */

void assets_end_frame(void)
{
    size_t budget = UNLOAD_BYTES_PER_FRAME;
    for (int type = ASSET_TYPES - 1; type >= 0; type--) {
        track_table_pump(assets[type]);
        size_t unloaded = track_table_collect(assets[type], budget);
        budget -= unloaded < budget ? unloaded : budget;
    }
}

void assets_drain(void)
{
    for (int type = ASSET_TYPES - 1; type >= 0; type--)
        track_table_drain(assets[type]);
}

void assets_stop(void)
{
    for (int type = ASSET_TYPES - 1; type >= 0; type--)
        track_table_free(assets[type]);
}
