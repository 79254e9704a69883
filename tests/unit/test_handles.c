/* Handles, tables, unloading and owners. */
#include "handle_fixture.h"
#include "table/slots.h"

static struct loader loader;
static track_table *table;

static void open_table(track_table_desc desc)
{
    table = manual_table(&loader, desc);
}

START_TEST(each_reference_has_its_own_handle)
{
    open_table((track_table_desc){0});
    track_handle first = adopt_text(table, "a", 1), second = track_copy(first);
    ck_assert_uint_ne(first.bits, second.bits);
    ck_assert_ok(track_release(first));
    track_handle third = track_copy(second); /* reuses the slot */
    ck_assert_status(track_release(first), TRACK_STALE_HANDLE);
    ck_assert_status(track_bind(first, &loader), TRACK_STALE_HANDLE);
    ck_assert_refused(track_copy(first), TRACK_STALE_HANDLE);
    ck_assert_ptr_null(track_get(first));
    ck_assert(!track_is_held(first) && track_is_held(third));
    ck_assert_str_eq(track_get(third), "a");
    ck_assert_uint_eq(info_of(second).references, 2);
    track_table_free(table);
}

START_TEST(forged_handles_and_missing_arguments_are_refused)
{
    open_table((track_table_desc){0});
    track_handle real = adopt_text(table, "a", 1);
    uint64_t forged[] = {1,
                         12345,
                         UINT64_MAX,
                         real.bits + ONE_GENERATION,
                         real.bits ^ INDEX_MASK,
                         real.bits + 100,
                         track_downgrade(real).bits};
    for (size_t i = 0; i < G_N_ELEMENTS(forged); i++) {
        ck_assert_ptr_null(track_get((track_handle){forged[i]}));
        ck_assert_int_ne(track_release((track_handle){forged[i]}), TRACK_OK);
        ck_assert_int_ne(track_publish((track_handle){forged[i]}, NULL, 0), TRACK_OK);
    }
    ck_assert_status(track_release((track_handle){1}), TRACK_INVALID_HANDLE);
    ck_assert_ok(track_release((track_handle){0}));
    ck_assert_refused(track_copy((track_handle){0}), TRACK_INVALID_HANDLE);
    ck_assert_refused(track_upgrade((track_weak){real.bits}), TRACK_NOT_FOUND);
    ck_assert_refused(track_acquire(NULL, "a"), TRACK_INVALID_ARGUMENT);
    ck_assert_refused(track_acquire(table, NULL), TRACK_INVALID_ARGUMENT);
    ck_assert_status(track_inspect(real, NULL), TRACK_INVALID_ARGUMENT);
    ck_assert_uint_eq(track_table_collect(NULL, 1) + track_release_owner(NULL), 0);
    ck_assert_uint_eq(info_of(real).references, 1);
    track_table_free(table);
    track_table_free(NULL);
}

START_TEST(a_slot_retires_before_its_generation_wraps)
{
    open_table((track_table_desc){0});
    track_handle first = adopt_text(table, "a", 1), last = track_copy(first);
    slot_of(last)->cell.bits |= ~INDEX_MASK;
    last.bits |= ~INDEX_MASK;
    ck_assert_ok(track_release(last));
    for (int i = 0; i < 10; i++)
        ck_assert_uint_ne(track_copy(first).bits & INDEX_MASK, last.bits & INDEX_MASK);
    track_table_free(table);
}

START_TEST(descriptors_of_other_releases_work)
{
    struct {
        track_table_desc desc;
        size_t later_field;
    } newer = {.desc.size = sizeof newer};
    table = track_table_new(&newer.desc);
    ck_assert_refused(track_acquire(table, "a"), TRACK_NOT_FOUND);
    track_table_free(table);
    newer.later_field = 1;
    ck_assert_ptr_null(track_table_new(&newer.desc));
    ck_assert_status(track_last_error(), TRACK_UNSUPPORTED);

    track_table_desc older = {.size = offsetof(track_table_desc, linger_frames), .max_handles = 1};
    table = track_table_new(&older);
    track_handle handle = track_copy(adopt_text(table, "a", 7));
    track_info info = {.size = offsetof(track_info, gpu_bytes), .references = 99};
    ck_assert_ok(track_inspect(handle, &info));
    ck_assert(info.bytes == 7 && info.references == 99);
    track_table_free(table);
    ck_assert_ptr_null(track_table_new(&(track_table_desc){0}));
    ck_assert_ptr_null(track_table_new(NULL));
}

START_TEST(caps_give_an_error_until_there_is_room)
{
    open_table((track_table_desc){.max_resources = 2, .max_handles = 3});
    track_handle a = adopt_text(table, "a", 1), copy = track_copy(a);
    ck_assert_refused(track_acquire(table, "needs two handles"), TRACK_TABLE_FULL);
    track_handle b = adopt_text(table, "b", 1);
    ck_assert_refused(track_copy(a), TRACK_TABLE_FULL);
    track_release(copy);
    track_release(b);
    ck_assert_refused(adopt_text(table, "c", 1), TRACK_TABLE_FULL);
    track_table_drain(table);
    ck_assert_str_eq(track_get(adopt_text(table, "c", 1)), "c");
    track_table_free(table);
}

START_TEST(the_table_grows)
{
    enum { COUNT = CHUNK_CELLS + 100 };
    table = track_table_new(&(track_table_desc){.size = sizeof(track_table_desc)});
    char key[16];
    for (uintptr_t i = 0; i < COUNT; i++) {
        g_snprintf(key, sizeof key, "%zu", i);
        track_bind(track_adopt(table, key, (void *)i, 1), &loader);
    }
    size_t found = 0;
    for (uintptr_t i = 0; i < COUNT; i++) {
        g_snprintf(key, sizeof key, "%zu", i);
        track_handle handle = track_acquire(table, key);
        found += track_get(handle) == (void *)i && track_release(handle) == TRACK_OK;
    }
    ck_assert_uint_eq(found, COUNT);
    ck_assert_uint_eq(track_release_owner(&loader), COUNT);
    ck_assert_uint_eq(track_table_drain(table), COUNT);
    track_table_free(table);
}

START_TEST(the_budget_counts_gpu_bytes_and_never_starves)
{
    open_table((track_table_desc){0});
    track_handle large = adopt_text(table, "a", 10);
    ck_assert_ok(track_set_gpu_bytes(large, 990));
    track_release(large);
    for (const char *const *key = (const char *[]){"b", "c", "d", NULL}; *key; key++)
        track_release(adopt_text(table, *key, 100));
    track_table_info info = table_info_of(table);
    ck_assert(info.idle == 4 && info.bytes == 310 && info.gpu_bytes == 990);
    ck_assert_uint_eq(track_table_collect(table, 0), 0);
    ck_assert_uint_eq(track_table_collect(table, 250), 1000);
    ck_assert_uint_eq(track_table_collect(table, 250), 200);
    ck_assert_str_eq(loader.unloaded, "abc");
    track_table_free(table);
    ck_assert_str_eq(loader.unloaded, "abcd");
}

START_TEST(adopting_a_key_again_replaces_it)
{
    open_table((track_table_desc){.linger_frames = 9});
    track_table_pin(table, "key");
    track_handle old = track_adopt(table, "key", (void *)"1", 1);
    track_release(track_adopt(table, "key", (void *)"2", 1));
    ck_assert_str_eq(track_get(old), "1");
    track_release(old);
    track_table_collect(table, SIZE_MAX);
    ck_assert_str_eq(loader.unloaded, "1");
    ck_assert_str_eq(track_get(track_acquire(table, "key")), "2");
    track_table_free(table);
}

static void note_held(const char *key, size_t references, void *user)
{
    struct loader *noted = user;
    g_autofree char *text = g_strdup_printf("(%s %zu)", key, references);
    g_strlcat(noted->unloaded, text, sizeof noted->unloaded);
}

START_TEST(handles_outlive_their_table)
{
    open_table((track_table_desc){.still_held = note_held});
    track_handle texture = adopt_text(table, "t", 1), material = adopt_text(table, "m", 1);
    track_depend(material, texture);
    track_release(texture);
    track_handle copy = track_copy(material), loading;
    track_release(begin_load(table, &loader, "l", &loading));
    track_weak weak = track_downgrade(material);
    track_bind(copy, &loader);
    track_table_free(table);

    ck_assert_str_eq(loader.unloaded, "(m 2)mt(l 1)");
    ck_assert_ptr_null(track_get(material));
    ck_assert_refused(track_copy(material), TRACK_TABLE_FREED);
    ck_assert_refused(track_upgrade(weak), TRACK_NOT_FOUND);
    ck_assert_status(track_wait(material, -1), TRACK_TABLE_FREED);
    ck_assert_status(track_publish(loading, NULL, 0), TRACK_TABLE_FREED);
    ck_assert(!track_is_held(loading));
    ck_assert_ok(track_release(material));
    ck_assert_uint_eq(track_release_owner(&loader), 1);
    ck_assert_status(track_release(copy), TRACK_STALE_HANDLE);
}

START_TEST(a_key_lasts_while_its_handle_is_held)
{
    open_table((track_table_desc){0});
    track_handle loading;
    track_release(begin_load(table, &loader, "on its way", &loading));
    const char *key = info_of(loading).key;
    track_table_free(table);
    open_table((track_table_desc){0});
    track_release(adopt_text(table, "newcomer..", 1)); /* would get the same memory */
    ck_assert_str_eq(key, "on its way");
    ck_assert(track_cancel_if_unwanted(loading));
    track_table_free(table);
}

static void free_the_table(void *data, void *user)
{
    (void)data;
    ((struct loader *)user)->loads++;
    track_table_free(table);
}

START_TEST(unload_may_free_the_table)
{
    open_table((track_table_desc){.unload = free_the_table});
    track_release(adopt_text(table, "a", 1));
    track_release(adopt_text(table, "b", 1));
    track_table_collect(table, SIZE_MAX);
    ck_assert_int_eq(loader.loads, 2);
}

struct entity {
    track_handle skin;
    struct entity *child;
    int destructions;
};

static void destroy_entity(void *owner, void *user)
{
    struct entity *entity = owner;
    ck_assert(!track_is_held(entity->skin));
    entity->destructions++;
    track_defer_destroy(entity, destroy_entity, user);
    if (entity->child)
        track_defer_destroy(entity->child, destroy_entity, user);
}

START_TEST(destruction_is_deferred_and_happens_once)
{
    open_table((track_table_desc){0});
    struct entity child = {.skin = adopt_text(table, "a", 1)};
    struct entity parent = {.skin = track_copy(child.skin), .child = &child};
    track_bind(child.skin, &child);
    track_bind(parent.skin, &parent);
    ck_assert_ok(track_defer_destroy(&parent, destroy_entity, NULL));
    ck_assert_ok(track_defer_destroy(&parent, destroy_entity, NULL));
    ck_assert(track_is_deferred(&parent) && !track_is_deferred(&child));
    ck_assert_str_eq(track_get(parent.skin), "a");
    ck_assert_uint_eq(track_run_deferred(), 2);
    ck_assert(parent.destructions == 1 && child.destructions == 1 && !track_is_deferred(&parent));
    ck_assert_uint_eq(table_info_of(table).references, 0);
    track_table_free(table);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_reference_has_its_own_handle);
    tcase_add_test(tests, forged_handles_and_missing_arguments_are_refused);
    tcase_add_test(tests, a_slot_retires_before_its_generation_wraps);
    tcase_add_test(tests, descriptors_of_other_releases_work);
    tcase_add_test(tests, caps_give_an_error_until_there_is_room);
    tcase_add_test(tests, the_table_grows);
    tcase_add_test(tests, the_budget_counts_gpu_bytes_and_never_starves);
    tcase_add_test(tests, adopting_a_key_again_replaces_it);
    tcase_add_test(tests, handles_outlive_their_table);
    tcase_add_test(tests, a_key_lasts_while_its_handle_is_held);
    tcase_add_test(tests, unload_may_free_the_table);
    tcase_add_test(tests, destruction_is_deferred_and_happens_once);
}
