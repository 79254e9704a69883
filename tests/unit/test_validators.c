/* Each of the collector's validators passes a sound structure, and names the damage done to it. */
#include "damage.h"

#include "blocks/blocks.h"
#include "objects/ledger.h"
#include "objects/sites.h"
#include "processes/dispatch.h"
#include "processes/lifecycle.h"
#include "store/store.h"

START_TEST(finds_damage_to_map)
{
    struct map map = MAP_OF(uint64_t);
    for (uint64_t key = 1; key <= 100; key++)
        map_insert(&map, key);
    uint64_t *entry = map_find(&map, 7);
    CHECK_DAMAGE(map_flaw(&map), map.count, 99, "count");
    CHECK_DAMAGE(map_flaw(&map), *entry, 8, "does not lead to its entry");
    map_clear(&map);
}
END_TEST

static struct record *record;
static struct process *process;

static void begin_process(void)
{
    static struct identity identity = {.executable = "test", .command = "test"};
    record = store_create(NULL, NULL);
    struct run *run = run_new(record, &(struct collector_options){.object_sample = 1}, "test");
    process = process_new(run, &identity, NULL, false, 0);
}

static void end_process(void)
{
    struct run *run = process->run;
    process_finish(process);
    run_free(run);
    record_close(record);
}

START_TEST(finds_damage_to_blocks)
{
    begin_process();
    struct blocks *blocks = process->blocks;
    struct site *site = sites_get(&blocks->sites, (struct site_key){.space = SPACE_HEAP});
    heap_allocate(&blocks->heap, 0x1000, 16, site);
    heap_allocate(&blocks->heap, 0x2000, 32, site);
    struct block *block = map_find(&blocks->heap.table.blocks, 0x1000);
    CHECK_DAMAGE(blocks_flaw(blocks), blocks->heap.table.live, 1, "table's counts");
    CHECK_DAMAGE(blocks_flaw(blocks), block->short_bytes, BLOCK_IS_HUGE, "no size");
    CHECK_DAMAGE(blocks_flaw(blocks), block->cohort, 99, "no cohort");
    CHECK_DAMAGE(blocks_flaw(blocks), block->short_bytes, 17, "sum of its blocks");
    CHECK_DAMAGE(blocks_flaw(blocks), site->live.count, 3, "sum of its cohorts");
    CHECK_DAMAGE(blocks_flaw(blocks), blocks->sites.usage[SPACE_POOL].live.bytes, 1, "its sites");
    end_process();
}
END_TEST

static void send(enum wire_kind kind, uint64_t object, uint64_t holder)
{
    uint64_t arguments[WIRE_MAX_ARGUMENTS] = {object, holder};
    process_apply(
        process, &(struct event){.kind = kind, .argument = arguments, .scope = &(struct scope){0}});
}

START_TEST(finds_damage_to_objects)
{
    begin_process();
    send(WIRE_CREATE, 0x1000, 16);
    send(WIRE_REF, 0x1000, 0x9000);
    send(WIRE_REF, 0x1000, 0x9008);
    struct objects *objects = process->objects;
    struct object *object = named_find(&objects->live, 0x1000);
    struct reference *reference = *reference_list(object, PAIRED_BY_HOLDER);
    CHECK_DAMAGE(objects_flaw(objects), object->references, 3, "object's count");
    CHECK_DAMAGE(objects_flaw(objects), object->ended, true, "wrong name or state");
    CHECK_DAMAGE(objects_flaw(objects), reference->of_object.next,
                 slab_id_of(&objects->reference_slab, reference), "list of references");
    CHECK_DAMAGE(objects_flaw(objects), reference->holder->is_indexed, true, "release cannot find");
    CHECK_DAMAGE(objects_flaw(objects), reference->holder->first, NULL, "those of its holder");
    CHECK_DAMAGE(objects_flaw(objects), reference->holder->died, 1,
                 "holder is listed that is dead");
    CHECK_DAMAGE(objects_flaw(objects), reference->site->live.count, 1, "site's count");
    end_process();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, finds_damage_to_map);
    tcase_add_test(tests, finds_damage_to_blocks);
    tcase_add_test(tests, finds_damage_to_objects);
}
