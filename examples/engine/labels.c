/* A singleton that keeps text once it is rendered. It is emptied at exit, so nothing is lost. */
#include "engine.h"

#include <string.h>

enum { GPU_BYTES_PER_LETTER = 32 * 32 * 4 };

static struct {
    track_table *table;
} cache;

void labels_start(void)
{
    cache.table =
        track_table_new(&(track_table_desc){.size = sizeof(track_table_desc), .type = "Label"});
    if (!cache.table)
        die("%s", track_status_text(track_last_error()));
    track_create(&cache, "LabelCache", NULL, 0);
}

/* What the program makes rather than loads is adopted. This lives on the GPU, and has no data. */
void label_render(const char *text)
{
    track_handle label = track_adopt(cache.table, NULL, NULL, 0); /* BUG: singleton-cache */
    track_set_gpu_bytes(label, strlen(text) * GPU_BYTES_PER_LETTER);
    track_bind(label, &cache);
}

void labels_clear(void)
{
    track_release_owner(&cache);
    track_table_drain(cache.table);
}

void labels_stop(void)
{
    labels_clear();
    track_destroy(&cache);
    track_table_free(cache.table);
}
