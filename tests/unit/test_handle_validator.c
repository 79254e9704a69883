/* The handle table's validator passes a sound table, and names the damage done to it. */
#include "damage.h"
#include "handle_fixture.h"

#include "table/model.h"

START_TEST(finds_damage_to_table)
{
    struct loader loader = {0};
    track_table *table = manual_table(&loader, (track_table_desc){0});
    track_handle held = adopt_text(table, "held", 1), released = adopt_text(table, "idle", 1);
    struct resource *resource = trk_resource_of(held), *idle = trk_resource_of(released);
    track_release(released);
    CHECK_DAMAGE(trk_table_flaw(table), table->resource_count, 1, "longer than its count");
    CHECK_DAMAGE(trk_table_flaw(table), idle->in_table.previous, NULL, "list of resources");
    CHECK_DAMAGE(trk_table_flaw(table), resource->anchor->resource, idle, "its anchor");
    CHECK_DAMAGE(trk_table_flaw(table), resource->entry.hash, 1, "does not find");
    CHECK_DAMAGE(trk_table_flaw(table), resource->is_discarded, true, "can still be had");
    CHECK_DAMAGE(trk_table_flaw(table), idle->anchor->references, 1, "idle resource has");
    CHECK_DAMAGE(trk_table_flaw(table), idle->anchor->state, TRACK_STATE_READY, "queue");
    CHECK_DAMAGE(trk_table_flaw(table), table->by_key.entry_count, 3, "other keys");
    track_release(held);
    track_table_free(table);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_damage_to_table);
}
