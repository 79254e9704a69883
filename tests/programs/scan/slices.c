/* Drops tables, which GLib before 2.76 would take from slabs of its own. */
#include <glib.h>
#include <track.h>

int main(void)
{
    track_mark("start");
    for (int i = 0; i < 100; i++)
        g_hash_table_insert(g_hash_table_new(NULL, NULL), NULL, g_malloc0(4000)); /* dropped */
    return 0;
}
