/* A plugin that takes and returns references to its host's object, and has a table of its own. */
#include <track.h>

void plugin_take(const void *object);
void plugin_return(const void *object);

void plugin_take(const void *object)
{
    track_create(object, "Shared", NULL, 1);
    track_ref(object, NULL);
    track_table *table = track_table_new(&(track_table_desc){.size = sizeof(track_table_desc)});
    track_adopt(table, "effect", NULL, 1); /* leaked by a plugin */
    track_table_free(table);
    static void *block;
    block = track_malloc(700);
    __asm__ volatile("" : : "m"(block));
}

void plugin_return(const void *object)
{
    track_unref(object, NULL);
    track_destroy(object);
}
