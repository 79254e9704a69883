/* Loads, dependencies, waits, callbacks and prefetches, and the events that they send. */
#include "handle_fixture.h"

#include <errno.h>

static struct loader loader;
static track_table *table;
static char events[512];

static void open_table(track_table_desc desc)
{
    table = manual_table(&loader, desc);
}

static void publish_text(track_handle loading, const char *text)
{
    ck_assert_ok(track_publish(loading, (void *)text, 1));
}

START_TEST(a_failure_is_shared_and_then_retried)
{
    open_table((track_table_desc){0});
    track_handle loading, first = begin_load(table, &loader, "a", &loading);
    ck_assert_status(track_publish(first, NULL, 0), TRACK_NOT_LOADING);
    ck_assert_status(track_set_stage(loading, TRACK_STATE_READY), TRACK_INVALID_ARGUMENT);
    ck_assert_ok(track_set_stage(loading, TRACK_STATE_READING));
    ck_assert_int_eq(track_poll(first), TRACK_STATE_READING);
    ck_assert_status(track_wait(first, 1), TRACK_TIMED_OUT);
    ck_assert_ok(track_fail(loading, "no such file"));
    ck_assert_status(track_fail(loading, "again"), TRACK_STALE_HANDLE);

    track_handle second = track_acquire(table, "a");
    ck_assert_str_eq(info_of(second).failure, "no such file");
    ck_assert_status(track_wait(second, -1), TRACK_LOAD_FAILED);
    track_release(first);
    track_release(second);
    track_handle third = track_acquire(table, "a");
    ck_assert_int_eq(loader.loads, 2);
    ck_assert_ok(track_release(loader.latest));
    ck_assert_int_eq(track_poll(third), TRACK_STATE_FAILED);
    track_table_free(table);
    ck_assert_str_eq(loader.unloaded, "");
}

START_TEST(cancelling_a_load_frees_its_dependencies_to_be_cancelled)
{
    open_table((track_table_desc){0});
    track_handle loading_a, a = begin_load(table, &loader, "a", &loading_a);
    track_handle loading_b, b = begin_load(table, &loader, "b", &loading_b);
    ck_assert_ok(track_depend(loading_a, b));
    track_release(b);
    ck_assert(!track_cancel_if_unwanted(loading_a) && !track_cancel_if_unwanted(a));
    track_release(a);
    ck_assert(!track_cancel_if_unwanted(loading_b));
    ck_assert(track_cancel_if_unwanted(loading_a));
    ck_assert(track_cancel_if_unwanted(loading_b));
    ck_assert_uint_eq(table_info_of(table).resources, 0);
    track_table_free(table);
}

START_TEST(a_resource_follows_its_dependencies_in_another_table)
{
    open_table((track_table_desc){0});
    struct loader other_loader;
    track_table *other = manual_table(&other_loader, (track_table_desc){0});
    track_handle loading, material = begin_load(table, &loader, "m", &loading);
    track_handle loading_a, a = begin_load(other, &other_loader, "a", &loading_a);
    track_handle loading_b, b = begin_load(other, &other_loader, "b", &loading_b);
    ck_assert_ok(track_depend(loading, a));
    ck_assert_ok(track_depend(loading, b));
    publish_text(loading, "m");
    publish_text(loading_a, "a");
    ck_assert_ptr_null(track_get(material));

    if (_i == 0)
        publish_text(loading_b, "b");
    else if (_i == 1)
        track_fail(loading_b, "corrupt");
    else
        track_table_free(g_steal_pointer(&other));
    ck_assert_status(track_wait(material, 0), _i == 0 ? TRACK_OK : TRACK_LOAD_FAILED);
    if (_i == 1)
        ck_assert_str_eq(info_of(material).failure, "its dependency failed: b");

    track_release(a);
    track_release(b);
    track_release(material);
    ck_assert_uint_eq(track_table_drain(other), 0);
    ck_assert_uint_eq(track_table_drain(table), 1);
    ck_assert_uint_eq(track_table_drain(other), 2 - _i);
    track_table_free(table);
    track_table_free(other);
}

/* "abc" needs "bca", which needs "cab", which needs "abc". */
static void load_in_a_circle(track_handle loading, const char *key, void *user)
{
    struct loader *mode = user;
    track_handle needed = track_acquire(table, (char[]){key[1], key[2], key[0], 0});
    if (!mode->loads)
        track_depend(loading, needed);
    if (mode->loads && track_wait(needed, -1) != TRACK_OK)
        track_fail(loading, "waited in vain");
    else
        publish_text(loading, "x");
    track_release(needed);
}

START_TEST(a_circle_fails_and_does_not_hang)
{
    open_table((track_table_desc){.load = load_in_a_circle});
    loader.loads = _i;
    track_handle handle = track_acquire(table, "abc");
    ck_assert_str_eq(info_of(handle).failure, _i ? "waited in vain" : "circular dependency: bca");
    track_release(handle);
    track_table_drain(table);
    ck_assert_uint_eq(table_info_of(table).resources, 0);
    track_table_free(table);
}

START_TEST(a_long_chain_needs_no_stack)
{
    enum { LENGTH = 100000 };
    open_table((track_table_desc){0});
    track_handle loading, top = begin_load(table, &loader, "top", &loading);
    track_handle top_loading = loading;
    for (int i = 0; i < LENGTH; i++) {
        g_autofree char *key = g_strdup_printf("%d", i);
        track_handle needed = track_acquire(table, key);
        track_depend(loading, needed);
        track_release(needed);
        if (i > 0)
            track_publish(loading, (void *)"", 1);
        loading = loader.latest;
    }
    track_fail(loading, "the last link");
    ck_assert_int_eq(track_poll(top), TRACK_STATE_FAILED);
    publish_text(top_loading, "");
    track_release(top);
    ck_assert_uint_eq(track_table_drain(table), LENGTH);
    track_table_free(table);
}

static void count_and_ask_again(track_handle handle, track_state state, void *user)
{
    ck_assert_int_eq(state, TRACK_STATE_READY);
    ++*(int *)user;
    track_when_loaded(handle, count_and_ask_again, user);
}

START_TEST(callbacks_run_when_pumped_unless_released)
{
    open_table((track_table_desc){0});
    int calls = 0;
    track_handle loading, kept = begin_load(table, &loader, "a", &loading), gone = track_copy(kept);
    ck_assert_ok(track_when_loaded(kept, count_and_ask_again, &calls));
    ck_assert_ok(track_when_loaded(gone, count_and_ask_again, &calls));
    ck_assert_uint_eq(track_table_pump(table), 0);
    publish_text(loading, "a");
    track_release(gone);
    ck_assert_int_eq(calls, 0);
    ck_assert_uint_eq(track_table_pump(table), 1);
    ck_assert_uint_eq(track_table_pump(table), 1);
    ck_assert_int_eq(calls, 2);
    track_table_free(table);
}

static void spell_event(enum wire_kind kind, const struct wire_call *call)
{
    static const char *const names[WIRE_KIND_LIMIT] = {
#define X(name, number, arguments, traits) [number] = #name,
        WIRE_KINDS(X)
#undef X
    };
    size_t length = strlen(events);
    if (kind == WIRE_STATE || kind == WIRE_PREFETCH)
        g_snprintf(events + length, sizeof events - length, "%s=%d ", names[kind],
                   (int)call->argument[1]);
    else
        g_snprintf(events + length, sizeof events - length, "%s ", names[kind]);
}

static void expect_events(const char *expected)
{
    ck_assert_str_eq(g_strchomp(events), expected);
    events[0] = '\0';
}

START_TEST(a_prefetch_tells_its_whole_life)
{
    open_table((track_table_desc){0});
    listen_to_events(spell_event);
    track_handle ahead = track_prefetch(table, "a", 2);
    expect_events("CREATE STATE=1 PREFETCH=2 HANDLE_TAKE HANDLE_TAKE PARENT_PUSH PARENT_POP");
    track_release(track_prefetch(table, "a", 3));
    ck_assert_uint_eq(info_of(loader.latest).priority, 3);
    track_get(ahead);
    expect_events("HANDLE_TAKE PREFETCH=3 HANDLE_RELEASE USE");
    publish_text(loader.latest, "a");
    expect_events("UPDATE DATA STATE=4 HANDLE_RELEASE");
    track_get(ahead);
    track_get(ahead);
    track_release(ahead);
    track_get(ahead);
    expect_events("USE HANDLE_RELEASE STATE=6 HANDLE_MISUSE");

    track_handle again = track_acquire(table, "a");
    ck_assert_uint_eq(info_of(again).priority, TRACK_PRIORITY_NOW);
    track_get(again);
    track_get(again);
    track_table_pin(table, "a");
    expect_events("HANDLE_TAKE STATE=4 USE KEEP_BEGIN HANDLE_TAKE KEEP_END");
    track_table_free(table);
    expect_events("HANDLE_RELEASE DESTROY");
    track_get(again);
    track_release(again);
    expect_events("USE HANDLE_RELEASE");
}

START_TEST(allocator_hooks_send_blocks_when_the_heap_is_unseen)
{
    listen_to_events(spell_event);
    char *block = track_realloc(track_calloc(2, 8), 100);
    ck_assert_int_eq(block[15], 0);
    ck_assert_ptr_null(track_realloc(block, 0));
    expect_events("ALLOC REALLOC_BEGIN REALLOC_END FREE");
    block = track_aligned_alloc(256, 10);
    ck_assert_uint_eq((uintptr_t)block % 256, 0);
    track_free(block);
    track_free(NULL);
    ck_assert(track_aligned_alloc(3, 10) == NULL && errno == EINVAL);
    expect_events("ALLOC FREE");
}

START_TEST(ids_are_stable_and_no_addresses)
{
    ck_assert_ptr_eq(track_id("gl", 1), track_id((char[]){"gl"}, 1));
    ck_assert_ptr_ne(track_id("gl", 1), track_id("gl", 2));
    ck_assert_ptr_ne(track_id("gl", 1), track_id("gl", 1 | UINT64_C(1) << 63));
    ck_assert_ptr_ne(track_id("gl", 1), track_id("al", 1));
    ck_assert_int_lt((intptr_t)track_id(NULL, 0), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_failure_is_shared_and_then_retried);
    tcase_add_test(tests, cancelling_a_load_frees_its_dependencies_to_be_cancelled);
    tcase_add_loop_test(tests, a_resource_follows_its_dependencies_in_another_table, 0, 3);
    tcase_add_loop_test(tests, a_circle_fails_and_does_not_hang, 0, 2);
    tcase_add_test(tests, a_long_chain_needs_no_stack);
    tcase_add_test(tests, callbacks_run_when_pumped_unless_released);
    tcase_add_test(tests, a_prefetch_tells_its_whole_life);
    tcase_add_test(tests, allocator_hooks_send_blocks_when_the_heap_is_unseen);
    tcase_add_test(tests, ids_are_stable_and_no_addresses);
}
